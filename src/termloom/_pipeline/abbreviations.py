"""The senses and abbreviations stages: what the corpus's short forms can mean, and what each use of one does."""

from __future__ import annotations

import polars as pl

from termloom._abbreviations.definitions import count_definitions
from termloom._abbreviations.learning import learn_senses
from termloom._corpus.word_lists import read_abbreviations
from termloom._pipeline.job import Job
from termloom._pipeline.loading import load_counted, load_senses, load_speller, load_tokens, with_bases
from termloom._pipeline.text import sample_tokens, word_counts
from termloom._store.stage import Stage
from termloom._text.counts import add_up


def learn_abbreviations(job: Job) -> None:
    settings, method, edits = job.settings.terms, job.settings.preset.senses, job.edits
    text, words = job.stages["text"], job.stages["words"]
    keyed = settings.acronyms, settings.min_acronym_frequency, settings.abbreviations
    stage = job.stage("senses", words, method, keyed, edits.acronyms, edits.senses)
    if stage.finished:
        return
    job.progress("Finding acronyms", 0, 0)
    defined = (count_definitions(text.read("brackets", at), load_counted(text, at)) for at in range(job.shards))
    definitions = add_up(defined, "acronym", "long_form")
    listed = read_abbreviations(settings.abbreviations) if settings.abbreviations else []
    senses = learn_senses(
        sample_tokens(job), word_counts(job), load_speller(words), definitions, listed, edits, settings, method
    )
    stage.write("senses", senses.table)
    stage.write("spellings", senses.spellings)
    stage.write("profiles", senses.profiles.table)
    stage.finish()


def resolve_abbreviations(job: Job) -> None:
    sources = job.stages["text"], job.stages["words"], job.stages["senses"]
    stage = job.stage("abbreviations", *sources)
    if not stage.finished:
        stage.write("sense_counts", add_up(job.map_shards("Resolving acronyms", _resolve, *sources, stage), "row"))
        stage.finish()


def _resolve(shard: int, text: Stage, words: Stage, senses: Stage, stage: Stage) -> pl.DataFrame:
    tokens = with_bases(load_tokens(text, shard), words)
    spans = load_senses(words, senses).resolve(tokens, text.read("brackets", shard))
    document = tokens.document[spans.first]
    uses = pl.DataFrame({"first": spans.first, "stop": spans.stop, "row": spans.value, "document": document})
    stage.write("uses", uses, shard)
    uses = uses.filter(load_counted(text, shard)[document])
    return uses.group_by("row").agg(frequency=pl.len(), document_frequency=pl.col("document").n_unique())

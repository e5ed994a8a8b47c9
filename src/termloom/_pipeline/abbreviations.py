"""The senses and abbreviations stages: what the corpus's short forms can mean, and what each use of one does."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from termloom._abbreviations.audit import COUNTED_BY, count_uses
from termloom._abbreviations.definitions import count_definitions
from termloom._abbreviations.learning import Corpus, learn_senses
from termloom._abbreviations.names import name_of, singular
from termloom._corpus.word_lists import read_abbreviations
from termloom._pipeline.job import Job
from termloom._pipeline.loading import load_counted, load_resolver, load_speller, load_tokens, with_bases
from termloom._pipeline.text import sample_texts, sample_tokens, word_counts
from termloom._settings.edits import Edits, unmatched
from termloom._store.stage import Stage
from termloom._terms.lexicon import listed_acronyms
from termloom._text.counts import add_up


def learn_abbreviations(job: Job) -> None:
    settings, method, edits = job.settings.terms, job.settings.preset.senses, job.edits
    text, words = job.stages["text"], job.stages["words"]
    summary = {
        "min_confidence": 0.0 if method.one_sense_in_a_corpus else settings.min_confidence,
        "min_frequency": settings.min_acronym_frequency,
        "reads_definitions": settings.acronyms != "implicit" and not method.one_sense_in_a_corpus,
        "corrections": edits.senses,
    }
    keyed = settings.acronyms, settings.glossary, settings.abbreviations
    stage = job.stage("senses", job.stages["lexicon"], method, keyed, summary, edits.acronyms)
    if stage.finished:
        return
    job.progress("Finding abbreviations", 0, 0)
    defined = (count_definitions(text.read("brackets", at), load_counted(text, at)) for at in range(job.shards))
    sample, speller = sample_tokens(job), load_speller(words)
    sample = replace(sample, lemmas=speller.bases(sample.lemmas))
    acronyms = listed_acronyms(job.stages["lexicon"].read("relevant_entries"))
    corpus = Corpus(
        sample, sample_texts(job), word_counts(job), add_up(defined, "acronym", "long_form"), speller, acronyms
    )
    listed = read_abbreviations(settings.abbreviations) if settings.abbreviations else []
    senses, uses_glossary = learn_senses(corpus, listed, edits, settings, method)
    stage.write("senses", senses.table)
    stage.write("profiles", senses.profiles.table)
    stage.finish(summary | {"glossary": uses_glossary})


def resolve_abbreviations(job: Job) -> None:
    sources = job.stages["text"], job.stages["words"], job.stages["senses"]
    stage = job.stage("abbreviations", *sources, job.edits.acronyms, job.edits.senses)
    if not stage.finished:
        found = job.map_shards("Resolving abbreviations", _resolve, job.stages["corpus"], *sources, stage)
        counts = add_up(found, *COUNTED_BY)
        stage.write("sense_counts", counts)
        stage.finish(private_warnings=_unused_edits(job.edits, counts))


def _resolve(shard: int, corpus: Stage, text: Stage, words: Stage, senses: Stage, stage: Stage) -> pl.DataFrame:
    tokens, texts = with_bases(load_tokens(text, shard), words), corpus.read("texts", shard)["text"].to_list()
    uses = load_resolver(words, senses).resolve(tokens, texts, text.read("brackets", shard))
    stage.write("uses", uses, shard)
    return count_uses(uses.filter(load_counted(text, shard)[uses["document"].to_numpy()]))


def _unused_edits(edits: Edits, counts: pl.DataFrame) -> Iterator[str]:
    for acronym in edits.acronyms:
        if name_of(singular(acronym)) not in counts["name"]:
            yield unmatched("acronym", acronym)
    for number, edit in enumerate(edits.senses):
        if number not in counts["correction"]:
            yield unmatched("sense", f"{edit['acronym']} as {edit['was'] or 'unresolved'}")

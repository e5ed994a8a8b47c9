"""The senses and abbreviations stages: what the corpus's short forms can mean, and what each use of one does."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

import numpy as np
import polars as pl

from termloom._abbreviations.audit import COUNTED_BY, count_uses
from termloom._abbreviations.definitions import count_definitions
from termloom._abbreviations.learning import Corpus, learn_senses, sense_weights
from termloom._abbreviations.names import name_of, singular
from termloom._abbreviations.senses import Odds, Senses
from termloom._corpus.word_lists import read_abbreviations
from termloom._pipeline.job import Job
from termloom._pipeline.loading import (
    load_counted,
    load_originals,
    load_resolver,
    load_speller,
    load_tokens,
    with_bases,
)
from termloom._pipeline.text import sample_with_bases, sampled_shards, word_counts
from termloom._settings.edits import Edits, unmatched
from termloom._store.stage import Stage
from termloom._terms.lexicon import listed_acronyms
from termloom._text.counts import add_up
from termloom._text.tokens import Tokens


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
    acronyms = listed_acronyms(job.stages["lexicon"].read("relevant_entries"))
    definitions = add_up(defined, "acronym", "long_form")
    corpus = Corpus(sample_with_bases(job), word_counts(job), definitions, load_speller(words), acronyms)
    listed = read_abbreviations(settings.abbreviations) if settings.abbreviations else []
    senses, uses_glossary = learn_senses(corpus, listed, edits, settings, method)
    stage.write("senses", senses.table.with_columns(weight=_weights(job, senses)))
    stage.write("profiles", senses.profiles.table)
    stage.finish(summary | {"glossary": uses_glossary})


def _weights(job: Job, senses: Senses) -> np.ndarray:
    """The odds do not depend on the weights, so the job keeps them for resolving these shards."""
    corpus, text, screen, words = (job.stages[name] for name in ("corpus", "text", "screen", "words"))
    shards = sampled_shards(job)
    odds = list(job.threads.map(lambda shard: senses.weigh(*_read(shard, corpus, text, words)), shards))
    job.weighed = dict(zip(shards, odds, strict=True))
    return sense_weights(senses, [(job.weighed[shard], load_originals(text, screen, shard)) for shard in shards])


def _read(shard: int, corpus: Stage, text: Stage, words: Stage) -> tuple[Tokens, list[str]]:
    return with_bases(load_tokens(text, shard), words), corpus.read("texts", shard)["text"].to_list()


def resolve_abbreviations(job: Job) -> None:
    sources = job.stages["text"], job.stages["words"], job.stages["senses"]
    stage = job.stage("abbreviations", *sources, job.edits.acronyms, job.edits.senses)
    weighed, job.weighed = job.weighed, {}
    if stage.finished:
        return
    arguments = job.stages["corpus"], *sources, stage
    here = job.threads.map(lambda shard: _resolve(shard, *arguments, weighed[shard]), weighed)
    others = [shard for shard in range(job.shards) if shard not in weighed]
    counts = add_up(
        chain(job.map_shards("Resolving abbreviations", _resolve, *arguments, only=others), here), *COUNTED_BY
    )
    stage.write("sense_counts", counts)
    stage.finish(private_warnings=_unused_edits(job.edits, counts))


def _resolve(
    shard: int, corpus: Stage, text: Stage, words: Stage, senses: Stage, stage: Stage, odds: Odds | None = None
) -> pl.DataFrame:
    tokens, texts = _read(shard, corpus, text, words)
    uses = load_resolver(words, senses).resolve(tokens, texts, text.read("brackets", shard), odds)
    stage.write("uses", uses, shard)
    return count_uses(uses.filter(load_counted(text, shard)[uses["document"].to_numpy()]))


def _unused_edits(edits: Edits, counts: pl.DataFrame) -> Iterator[str]:
    for acronym in edits.acronyms:
        if name_of(singular(acronym)) not in counts["name"]:
            yield unmatched("acronym", acronym)
    for number, edit in enumerate(edits.senses):
        if number not in counts["correction"]:
            yield unmatched("sense", f"{edit['acronym']} as {edit['was'] or 'unresolved'}")

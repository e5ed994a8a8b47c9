"""The lexicon, senses and abbreviations stages: what short forms can mean, and what each use of one does."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import polars as pl

from termloom._abbreviations.audit import COUNTED_BY, count_uses
from termloom._abbreviations.definitions import count_definitions
from termloom._abbreviations.learning import Corpus, learn_senses, sense_weights
from termloom._abbreviations.names import name_of, singular
from termloom._abbreviations.senses import Odds
from termloom._corpus.lexicons import lexicon_files, read_lexicons
from termloom._corpus.records import Log
from termloom._corpus.word_lists import read_abbreviations
from termloom._english.glossary import glossary
from termloom._english.words import lemma
from termloom._pipeline.job import Job
from termloom._settings.edits import Edits, unmatched
from termloom._store import StoredShard, empty
from termloom._terms.lexicon import listed_acronyms, relevant_entries
from termloom._text.counts import add_up


def read_lexicon(job: Job) -> None:
    """Keep the few entries of a perhaps huge lexicon that bear on these documents."""
    settings, edits = job.settings.terms, job.edits
    long_forms = [*edits.acronyms.values(), *(edit["means"] for edit in edits.senses)]
    keyed = [lexicon_files(settings.lexicon), settings.abbreviations, long_forms] if settings.lexicon else None
    stage = job.stage("lexicon", keyed)
    if stage.finished:
        return
    entries, log = empty("relevant_entries"), Log()
    if settings.lexicon:
        job.progress("Reading the lexicon", 0, 0)
        # An entry may stand in the notes only as an abbreviation.
        long_forms += [wording for entry in glossary() for wording in entry.wordings]
        long_forms += [pair[1] for pair in read_abbreviations(settings.abbreviations)] if settings.abbreviations else []
        written = job.word_counts["text"].append(pl.Series(long_forms)).str.extract_all(r"[\p{L}\p{M}\p{N}]+")
        speller = job.model.speller
        bases = set(speller.bases(map(lemma, written.explode().drop_nulls().unique())))
        entries = relevant_entries(read_lexicons(settings.lexicon, log), speller, bases)
    stage.write("relevant_entries", entries)
    stage.finish(private_warnings=log.warnings())


def learn_abbreviations(job: Job) -> None:
    settings, method, edits = job.settings.terms, job.settings.preset.senses, job.edits
    summary = {
        "min_confidence": 0.0 if method.one_sense_in_a_corpus else settings.min_confidence,
        "min_frequency": settings.min_acronym_frequency,
        "reads_definitions": settings.acronyms != "implicit" and not method.one_sense_in_a_corpus,
        "corrections": [*edits.senses, *({"acronym": word} for word in edits.not_abbreviations)],
    }
    keyed = settings.acronyms, settings.glossary, settings.abbreviations
    stage = job.stage("senses", method, keyed, summary, edits.acronyms)
    if stage.finished:
        return
    job.progress("Finding abbreviations", 0, 0)
    _ = job.kind_contexts  # the dictionary will need them, and the other workers would be idle now
    defined = (count_definitions(shard["brackets"], shard.counted) for shard in job.shards)
    acronyms = listed_acronyms(job.stages["lexicon"].read("relevant_entries"))
    definitions = add_up(defined, "acronym", "long_form")
    corpus = Corpus(
        job.shards.spelled_sample, job.word_counts, job.base_counts, definitions, job.model.speller, acronyms
    )
    log = Log()
    listed = read_abbreviations(settings.abbreviations, log) if settings.abbreviations else []
    senses, uses_glossary = learn_senses(corpus, listed, edits, settings, method)
    stage.write("senses", senses.table.with_columns(weight=1.0))
    stage.write("profiles", senses.profiles.table)
    odds = list(job.map_shards("Finding abbreviations", _weigh, only=job.shards.sampled))
    stage.write("senses", senses.table.with_columns(weight=sense_weights(senses, odds)))
    stage.finish(summary | {"glossary": uses_glossary}, private_warnings=log.warnings())


def _weigh(shard: StoredShard) -> tuple[Odds, np.ndarray]:
    return shard.odds, shard.originals


def resolve_abbreviations(job: Job) -> None:
    stage = job.stage("abbreviations", job.edits.acronyms, job.edits.senses)
    if not stage.finished:
        parts, names = zip(*job.map_shards("Resolving abbreviations", _resolve), strict=True)
        counts = add_up(parts, *COUNTED_BY)
        stage.write("sense_counts", counts)
        stage.finish(private_warnings=_unused_edits(job.edits, counts, set().union(*names)))


def _resolve(shard: StoredShard) -> tuple[pl.DataFrame, set[str]]:
    """Gives the counts of the uses, and the names of all that looked like short forms before any edit."""
    uses = shard.model.annotate(shard, ["abbreviations"])["uses"]
    return count_uses(uses.filter(shard.counted[uses["document"].to_numpy()])), set(shard.odds.uses["name"].unique())


def _unused_edits(edits: Edits, counts: pl.DataFrame, seen: set[str]) -> Iterator[str]:
    yield from (unmatched("acronym", word) for word in edits.not_abbreviations if name_of(singular(word)) not in seen)
    for acronym in edits.acronyms:
        if name_of(singular(acronym)) not in counts["name"]:
            yield unmatched("acronym", acronym)
    for number, edit in enumerate(edits.senses):
        if number not in counts["correction"]:
            yield unmatched("sense", f"{edit['acronym']} as {edit['was'] or 'unresolved'}")

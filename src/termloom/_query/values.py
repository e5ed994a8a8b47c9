"""The values of a run by subject: those that a name means, and the patients' own numbers."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

import polars as pl
from rapidfuzz import process
from rapidfuzz.distance import OSA

from termloom._model import IS_PRESENT, Shard, values_in
from termloom._query.meanings import Meanings
from termloom._query.result import Result
from termloom._query.search import in_context
from termloom._settings.edits import spelling_key
from termloom._store import StoredShard
from termloom._values import AGE, DOSE, SEX, VALUE, measured_as

_IS_AMOUNT = pl.col("attribute").is_in([VALUE, DOSE])
_MEASURE_WORD = re.compile(r" (level|score|count|concentration|titer|titre|dose)s?$")
_NEAR, _MOST_SUGGESTED = 0.6, 3


@dataclass(frozen=True)
class Measure:
    """What a user means by the name of a value."""

    written: str  # in lower case, for subjects that are neither concepts nor terms
    concept: str | None = None  # the key of the one that is named, or "age" or "sex"
    concepts: list[str] = field(default_factory=list)  # it and those below it
    term_ids: list[int] = field(default_factory=list)


def measure_named(meanings: Meanings, name: str) -> Measure:
    if (written := spelling_key(name)) in (AGE, SEX):
        return Measure(written, written, [written])
    if concept := meanings.of(name).concept:
        return Measure(written, *measured_as(concept))
    return Measure(written, term_ids=sorted(meanings.terms_of(name)))


def find_measure(result: Result, measure: Measure) -> pl.DataFrame:
    """A measure's values and doses in reading order, with their sentences. Tokens are numbered as for mentions."""
    wanted = pl.col("concept").is_in(measure.concepts)
    if not measure.concepts:
        # The subject of "copeptin level was 12" is copeptin, whichever way it is asked for.
        written = [measure.written, _MEASURE_WORD.sub("", measure.written)]
        wanted = pl.col("term_id").is_in(measure.term_ids) | pl.col("subject").is_in(written)

    def find(shard: StoredShard) -> pl.DataFrame:
        found = in_context(values_in(shard, _IS_AMOUNT & wanted), shard)
        return found.with_columns(pl.col("first", "stop").cast(pl.Int64) + (shard.number << 32))

    return pl.concat(result.map_shards(find))


def nearest_measured(result: Result, name: str) -> list[str]:
    """The names that have values in a run and are most like a name: by their spelling, or by a word in common."""
    counts = pl.concat(part.filter(_IS_AMOUNT)["name"] for part in result.parts("values")).value_counts()
    names = counts.sort(-pl.col("count").cast(pl.Int64), "name")["name"].to_list()
    alike = process.extract(name, names, scorer=OSA.normalized_similarity, processor=str.lower, score_cutoff=_NEAR)
    sharing = [one for one in names if set(one.lower().split()) & set(name.lower().split())]
    return list(dict.fromkeys([*(one for one, _, _ in alike), *sharing]))[:_MOST_SUGGESTED]


def own_numbers(values: pl.DataFrame, shard: Shard) -> pl.DataFrame:
    """The measurements and doses that are the patient's own, in documents that repeat no other.

    A range has its middle for its `number`. A bound, such as "under 5", is left out.
    """
    is_plain = _IS_AMOUNT & pl.col("number").is_not_null() & pl.col("comparator").is_null()
    own = values.filter(is_plain, IS_PRESENT, shard.counted[values["document"].to_numpy()])
    return own.with_columns(number=pl.mean_horizontal("number", "high"))


def measured_subjects(result: Result) -> pl.DataFrame:
    """By `name`, `attribute` and `unit`: how many `values` are among `own_numbers`, their `median` and `concept`."""
    result.require("values")
    subject = "name", "attribute", "unit"

    def read(shard: StoredShard) -> pl.DataFrame:
        return own_numbers(values_in(shard, _IS_AMOUNT), shard).select(*subject, "number", "concept")

    subjects = pl.concat(result.map_shards(read)).group_by(subject)
    return subjects.agg(pl.min("concept"), values=pl.len().cast(pl.Int64), median=pl.median("number")).sort(subject)

"""The concepts of a run: how many documents and patients have each, and what lies below one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
import polars as pl

from termloom._concepts import DENIES, vocabulary
from termloom._model import IS_NAMED, IS_PRESENT, Shard, concept_spans, with_attributes
from termloom._query.concept_levels import stands_alone, with_levels
from termloom._query.counts import count_patients
from termloom._text.counts import add_up

LIST_MARK = "; "  # between the keys in `broader`
_Key = TypeVar("_Key", str, int)


class ConceptCounts(NamedTuple):
    """One shard's counts. A concept goes by its `row` in the vocabulary."""

    frequencies: pl.DataFrame
    patients: np.ndarray  # packed as for terms


def count_concepts(shard: Shard, patients: pl.Series) -> ConceptCounts:
    """A document or patient has a concept just where a cohort would say so: if it or one below it is present."""
    spans = _spans_by_row(shard)
    own = spans.group_by("row").agg(frequency=IS_NAMED.sum(), denials=(pl.col("use") == DENIES).sum())
    alone = spans.filter(IS_NAMED).filter(stands_alone()).group_by("row").agg(alone=pl.len())
    having = _having(spans)
    documents = having.group_by("row").agg(present_documents=pl.len())
    packed = having.select(pl.col("row").cast(pl.Int64) * 2**33 + 2 * patients.gather(having["document"]) + 1)
    counts = pl.concat([own, alone, documents], how="diagonal").fill_null(0)
    return ConceptCounts(counts, packed.to_series().drop_nulls().unique().sort().to_numpy())


def concepts_in(shard: Shard) -> pl.DataFrame:
    """Each `document` with each `concept` that it is counted as having."""
    having = _having(_spans_by_row(shard))
    return having.select("document", vocabulary().concepts["concept"].gather(having["row"]))


def _spans_by_row(shard: Shard) -> pl.DataFrame:
    rows = vocabulary().concepts.select("concept").with_row_index("row")
    return with_attributes(concept_spans(shard), shard).join(rows, on="concept", maintain_order="left")


def _having(spans: pl.DataFrame) -> pl.DataFrame:
    present = spans.filter(IS_NAMED & IS_PRESENT).select("row", "document").unique()
    above = vocabulary().ancestry(present["row"].unique())
    return present.join(above, on="row").select("document", row="above").unique()


def concepts_table(shards: Iterable[ConceptCounts], knows_patients: bool) -> pl.DataFrame:
    """The concepts that were found and those above them, commonest first."""
    frequencies, patients = zip(*shards, strict=True)
    counts = add_up(frequencies, "row")
    having = count_patients(patients).select(
        row=pl.col("term_id").cast(pl.UInt32), present_patients="patient_frequency"
    )
    table = vocabulary().with_broader(counts["row"]).join(counts, on="row", how="left").join(having, "row", "left")
    table = table.with_columns(
        pl.col("frequency", "denials", "alone", "present_documents").fill_null(0),
        pl.col("present_patients").fill_null(0 if knows_patients else pl.lit(None)),
        pl.col("broader").list.join(LIST_MARK).replace("", None),
    )
    return with_levels(table).sort(
        -pl.col("present_documents").cast(pl.Int64), -pl.col("frequency").cast(pl.Int64), "concept"
    )


def broader_keys() -> pl.Expr:
    """The concepts table's `broader`, as a list."""
    return pl.col("broader").str.split(LIST_MARK).fill_null([])


class ConceptTree:
    """A run's own links, so that its answers stay the same when a later release has another vocabulary."""

    def __init__(self, concepts: pl.DataFrame) -> None:
        self.table = concepts
        self._links = concepts.select("concept", broader_keys()).explode("broader", empty_as_null=False)

    def with_narrower(self, keys: Sequence[str]) -> list[str]:
        return sorted(reached(keys, self._links["broader", "concept"]))

    def with_broader(self, keys: Sequence[str]) -> list[str]:
        return sorted(reached(keys, self._links["concept", "broader"]))


def reached(starts: Iterable[_Key], links: pl.DataFrame) -> set[_Key]:
    """The starts, and all that they lead to in any number of steps. A link leads from its first column to its last."""
    found, newest = set[_Key](), set(starts)
    while newest:
        found |= newest
        newest = set(links.filter(pl.first().is_in(newest)).to_series(-1)) - found
    return found


def mentioned_concepts(concepts: pl.DataFrame) -> pl.DataFrame:
    """The stored table without those that were only met inside the names of other things."""
    mentioned = concepts.filter(pl.col("frequency") + pl.col("denials") > 0)["concept"].to_list()
    return concepts.filter(pl.col("concept").is_in(ConceptTree(concepts).with_broader(mentioned)))

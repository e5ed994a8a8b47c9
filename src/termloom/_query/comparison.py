"""Any two groups or periods, side by side. The report's page makes the same test of the same counts."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import polars as pl

from termloom._errors import TermloomError
from termloom._query.groups import two_proportion_z
from termloom._query.result import Result
from termloom._store import empty

Group = dict[str, Any]  # a row of the groups table, with its number as `group`
_FEWEST_DOCUMENTS = 2  # of one of the groups, that have a term


@dataclass(frozen=True)
class Comparison:
    """`topics` has the largest difference first. `terms` runs from the first group's own to the second's."""

    __module__ = "termloom"
    topics: pl.DataFrame
    terms: pl.DataFrame


def compare(result: Result, first: object, second: object) -> Comparison:
    """Two groups or periods, each given by its value or as (`by`, value)."""
    groups = result.table("groups").with_row_index("group")
    pair = [_find_group(groups, first, "first"), _find_group(groups, second, "second")]
    if pair[0] == pair[1]:
        raise TermloomError("Both values name the same group. Give two different ones.")
    topics = result.table("topics") if result.has("topics") else empty("topics")
    return Comparison(
        _compare_topics(result.table("group_topics"), topics, pair),
        _compare_terms(result.table("group_counts"), result.model.terms, pair),
    )


def _find_group(groups: pl.DataFrame, wanted: object, place: str) -> Group:
    """The group that a value, or its `by` and value, names. `place` is its argument, for messages."""
    if isinstance(wanted, tuple) and len(wanted) == 2:
        groups, wanted = groups.filter(by=str(wanted[0])), wanted[1]
    found = groups.filter(pl.col("value").str.to_lowercase() == str(wanted).lower())
    if found.is_empty():
        raise TermloomError(f"The {place} value is no group or period of this run. The groups table lists them.")
    if found.height > 1:
        raise TermloomError(
            f'The {place} value is both a group and a period. Give ("group", value) or ("period", value).'
        )
    return found.row(0, named=True)


def _compare_topics(group_topics: pl.DataFrame, topics: pl.DataFrame, pair: list[Group]) -> pl.DataFrame:
    """Each topic's mean share in the two groups, with its 95% intervals, and the first less the second."""
    table = topics.select("topic_id", "label", "title")
    for side, group in zip(("first", "second"), pair, strict=True):
        figures = {f"{side}_{name}": name for name in ("share", "low", "high")}
        shares = group_topics.filter(by=group["by"], value=group["value"]).select("topic_id", **figures)
        table = table.join(shares, on="topic_id", maintain_order="left")
    table = table.with_columns(difference=(pl.col("first_share") - pl.col("second_share")).round(6))
    return table.sort(pl.col("difference").abs(), descending=True, maintain_order=True)


def _compare_terms(counts: pl.DataFrame, terms: pl.DataFrame, pair: list[Group]) -> pl.DataFrame:
    """The terms by a two-proportion z test, given the group_counts table."""
    documents, sizes = pl.col("document_frequency"), [group["documents"] for group in pair]
    table = counts.group_by("key").agg(
        first_documents=documents.filter(pl.col("group") == pair[0]["group"]).sum(),
        second_documents=documents.filter(pl.col("group") == pair[1]["group"]).sum(),
    )
    first, second = pl.col("first_documents"), pl.col("second_documents")
    table = terms.select("term_id", "term", "key").join(table, on="key").drop("key")
    table = table.filter(pl.max_horizontal(first, second) >= _FEWEST_DOCUMENTS)
    table = table.with_columns(first_share=first / sizes[0], second_share=second / sizes[1])
    z = two_proportion_z(first, sizes[0], second, sizes[1])
    table = table.with_columns(z_score=z).sort("z_score", "term_id", descending=[True, False])
    return table.with_columns(pl.col("first_share", "second_share").round(6), pl.col("z_score").round(3))

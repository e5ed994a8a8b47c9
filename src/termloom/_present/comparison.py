"""Any two groups or periods, side by side. The report's views/compare.js works out the same figures."""

from __future__ import annotations

from dataclasses import dataclass

import polars as pl

from termloom._errors import TermloomError
from termloom._present.proportions import two_proportion_z

_FEWEST_DOCUMENTS = 2  # of one of the groups, that have a term


@dataclass(frozen=True)
class Comparison:
    """`topics` has the largest difference first. `terms` runs from the first group's own to the second's."""

    __module__ = "termloom"
    topics: pl.DataFrame
    terms: pl.DataFrame


def find_group(groups: pl.DataFrame, wanted: object, place: str) -> tuple[str, str]:
    """The `by` and `value` of the group that a value, or such a pair, names. `place` is its argument, for messages."""
    if isinstance(wanted, tuple) and len(wanted) == 2:
        groups, wanted = groups.filter(by=str(wanted[0])), wanted[1]
    found = groups.filter(pl.col("value").str.to_lowercase() == str(wanted).lower())
    if found.is_empty():
        raise TermloomError(f"The {place} value is no group or period of this run. The groups table lists them.")
    if found.height > 1:
        raise TermloomError(
            f'The {place} value is both a group and a period. Give ("group", value) or ("period", value).'
        )
    return found["by"].item(), found["value"].item()


def compare_topics(group_topics: pl.DataFrame, topics: pl.DataFrame, pair: list[tuple[str, str]]) -> pl.DataFrame:
    """Each topic's mean share in the two groups, with its 95% intervals, and the first less the second."""
    table = topics.select("topic_id", "label")
    for side, (by, value) in zip(("first", "second"), pair, strict=True):
        figures = {f"{side}_{name}": name for name in ("share", "low", "high")}
        shares = group_topics.filter(by=by, value=value).select("topic_id", **figures)
        table = table.join(shares, on="topic_id", maintain_order="left")
    table = table.with_columns(difference=(pl.col("first_share") - pl.col("second_share")).round(6))
    return table.sort(pl.col("difference").abs(), descending=True, maintain_order=True)


def compare_terms(counts: pl.DataFrame, terms: pl.DataFrame, sizes: list[int]) -> pl.DataFrame:
    """The terms by a two-proportion z test.

    `counts` has the `document_frequency` of each `term_id` in `group` 0 and 1, which have `sizes` documents.
    """
    documents = pl.col("document_frequency")
    table = counts.group_by("term_id").agg(
        first_documents=documents.filter(pl.col("group") == 0).sum().cast(pl.Int64),
        second_documents=documents.filter(pl.col("group") == 1).sum().cast(pl.Int64),
    )
    first, second = pl.col("first_documents"), pl.col("second_documents")
    table = terms.select("term_id", "term").join(table, on="term_id")
    table = table.filter(pl.max_horizontal(first, second) >= _FEWEST_DOCUMENTS)
    table = table.with_columns(first_share=first / sizes[0], second_share=second / sizes[1])
    z = two_proportion_z(first, sizes[0], second, sizes[1])
    table = table.with_columns(z_score=z).sort("z_score", "term_id", descending=[True, False])
    return table.with_columns(pl.col("first_share", "second_share").round(6), pl.col("z_score").round(3))

"""The wordings in which a cohort's conditions were found, and those that they may have missed."""

from __future__ import annotations

from collections.abc import Sequence

import polars as pl

from termloom._query.cohorts.judging import PERHAPS_MISSED, PRESENT
from termloom._query.meanings import Meanings
from termloom._query.result import Result
from termloom._settings.conditions import Condition

_COLUMNS = {
    "condition": pl.String,
    "wording": pl.String,
    "counted": pl.Boolean,
    "mentions": pl.Int64,
    "present_documents": pl.Int64,
    "reason": pl.String,
    "example": pl.String,
}
_MOST_MISSES = 10  # for a condition


def wordings_table(conditions: Sequence[Condition], evidence: pl.DataFrame, misses: pl.DataFrame) -> pl.DataFrame:
    rows = evidence.group_by("condition", "wording", "counted").agg(
        mentions=pl.len(),
        present_documents=pl.col("document_id").filter(pl.col("status") == PRESENT).n_unique(),
        reason=pl.col("reason").first(),
        example=pl.col("sentence").sort_by(pl.col("status").ne_missing(PRESENT), maintain_order=True).first(),
    )
    rows = pl.concat([rows, misses.join(rows, on=["condition", "wording"], how="anti")], how="diagonal_relaxed")
    order = pl.col("condition").cast(pl.Enum([condition.name for condition in conditions]))
    return rows.cast(pl.Schema(_COLUMNS)).sort(order, -pl.col("mentions"), "wording", "counted").select(list(_COLUMNS))


def likely_misses(result: Result, meanings: Meanings, conditions: Sequence[Condition]) -> pl.DataFrame:
    """The terms that the run suggests as synonyms of a condition's own, where no concept of ours says what they are."""
    parts = [pl.DataFrame(schema=_COLUMNS)]
    if not result.has("synonyms"):
        return parts[0]
    terms, pairs = result.table("terms"), result.table("synonyms")
    pairs = pl.concat([pairs, pairs.with_columns(term_id="other_id", other_id="term_id")])
    for condition in (one for one in conditions if one.terms):
        concepts = [concept for phrase in condition.terms for concept in meanings.of(phrase, condition.exact).concepts]
        named = [term for phrase in condition.terms for term in meanings.terms_of(phrase)]
        is_own = pl.col("term_id").is_in(named) | pl.col("concept").is_in(concepts).fill_null(False)
        is_own_kind = pl.col("broader_concept").is_in(concepts).fill_null(False)
        others = terms.filter(~is_own, ~is_own_kind, pl.col("concept").is_null() | pl.lit(not concepts))
        near = pairs.join(terms.filter(is_own).select("term_id", own="term"), on="term_id", maintain_order="left")
        near = near.unique("other_id", keep="first").join(others, left_on="other_id", right_on="term_id")
        rows = near.sort(-pl.col("frequency"), "term").head(_MOST_MISSES)
        parts.append(
            rows.select(
                condition=pl.lit(condition.name),
                wording=pl.Series([meanings.lookup.words(term) for term in rows["term"]], dtype=pl.String),
                counted=False,
                mentions="frequency",
                present_documents=0,
                reason=pl.format(PERHAPS_MISSED + ": it may be a synonym of {} ({})", "own", "evidence"),
            )
        )
    return pl.concat(parts, how="diagonal_relaxed")

"""The wordings in which a cohort's conditions were found, and those that they may have missed."""

from __future__ import annotations

from collections.abc import Sequence

import polars as pl

from termloom._concepts import roots_of, vocabulary
from termloom._query.cohorts.judging import PERHAPS_MISSED, PRESENT
from termloom._query.meanings import Meaning, Meanings
from termloom._query.result import Result
from termloom._settings.conditions import Condition
from termloom._store import empty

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
_VAGUE = frozenset(["disease", "syndrome", "pain", "surgery", "of"])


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
    """The terms that a condition does not count, and that may yet mean it."""
    parts, terms = [pl.DataFrame(schema=_COLUMNS)], result.table("terms")
    for condition in (one for one in conditions if one.terms):
        meant = [meanings.of(phrase, condition.exact) for phrase in condition.terms]
        concepts = [concept for meaning in meant for concept in meaning.concepts]
        named = [term for phrase in condition.terms for term in meanings.terms_of(phrase)]
        is_own = pl.col("term_id").is_in(named) | pl.col("concept").is_in(concepts).fill_null(False)
        others = terms.filter(~is_own, ~pl.col("broader_concept").is_in(concepts).fill_null(False))
        near = [_suggested(result, terms.filter(is_own), others), *(_vaguer(one, meanings, others) for one in meant)]
        rows = pl.concat(near).unique("term", keep="first").sort(-pl.col("frequency"), "term").head(_MOST_MISSES)
        wordings = pl.Series("wording", [meanings.lookup.words(term) for term in rows["term"]], dtype=pl.String)
        parts.append(
            rows.select(
                wordings,
                condition=pl.lit(condition.name),
                counted=False,
                mentions="frequency",
                present_documents=0,
                reason=f"{PERHAPS_MISSED}: " + pl.col("why"),
            )
        )
    return pl.concat(parts, how="diagonal_relaxed").unique(["condition", "wording"], keep="first", maintain_order=True)


def _suggested(result: Result, own: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    """The run's suggested synonyms of a condition's `own` terms, unless the vocabulary knows both to differ."""
    pairs = result.table("synonyms") if result.has("synonyms") else empty("synonyms")
    pairs = pl.concat([pairs, pairs.with_columns(term_id="other_id", other_id="term_id")])
    near = pairs.join(own.select("term_id", own="term", known="concept"), on="term_id", maintain_order="left")
    near = near.join(others, left_on="other_id", right_on="term_id", maintain_order="left")
    near = near.filter(pl.col("concept").is_null() | pl.col("known").is_null())
    return near.select("term", "frequency", why=pl.format("it may be a synonym of {} ({})", "own", "evidence"))


def _vaguer(meaning: Meaning, meanings: Meanings, others: pl.DataFrame) -> pl.DataFrame:
    """The terms of the concepts just above one, where they share a word with it: "diabetes" for type 2 diabetes."""
    words = set(roots_of(meanings.lookup.words(meaning.name or "").split())) - _VAGUE
    above = others.filter(pl.col("concept").is_in(vocabulary().nearest_broader(meaning.concept or "")))
    sharing = [not words.isdisjoint(roots_of(meanings.lookup.words(term).split())) for term in above["term"]]
    why = pl.lit(f"it does not say whether it is {meaning.name}")
    return above.filter(pl.Series(sharing, dtype=pl.Boolean)).select("term", "frequency", why=why)

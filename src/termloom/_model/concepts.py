"""A shard's concepts as users see them: the vocabulary's wordings, and the run's terms that belong to a concept."""

from __future__ import annotations

import numpy as np
import polars as pl

from termloom._concepts import MEASURES, NAMES, NAMES_LACK, OTHER_THING
from termloom._model.shard import Shard
from termloom._terms.matching import in_reading_order

_PLACE = "first", "stop"
IS_NAMED = pl.col("use").is_in([NAMES, NAMES_LACK, MEASURES])  # the span is a mention of its concept


def concept_spans(shard: Shard, wanted: pl.Series | None = None, keys: pl.DataFrame | None = None) -> pl.DataFrame:
    """The spans of all the concepts, or of those with some keys, in reading order and with the user's edits.

    A term brings all its spellings into its concept, but not where it is part of the name of another thing.
    `keys` may stand in for the model's `key_concepts`.
    """
    spans, keys = shard["concept_spans"], shard.model.key_concepts if keys is None else keys
    overruling = keys.select("key", concept="overruled").explode("concept", empty_as_null=False).drop_nulls()
    joining = keys.select("key", "concept").drop_nulls()
    if wanted is not None:
        spans, overruling, joining = (
            table.filter(pl.col("concept").is_in(wanted.implode())) for table in (spans, overruling, joining)
        )
    if overruling.is_empty() and joining.is_empty():
        return spans
    terms = shard.spans.filter(~pl.col("in_abbreviation"))
    joined = terms.join(joining, on="key", maintain_order="left")
    if overruling.height:
        overruled = terms.join(overruling, on="key")
        spans = spans.filter(~_lie_within(spans, overruled))
        joined = joined.filter(pl.col("key").is_in(overruling["key"].implode()) | ~_lie_within(joined, overruled))
    joined = joined.join(spans, on=[*_PLACE, "concept"], how="anti", maintain_order="left")
    joined = joined.filter(~_lie_within(joined, spans)).with_columns(use=pl.lit(NAMES))
    return in_reading_order([spans, joined.select(spans.columns)]) if joined.height else spans


def _lie_within(spans: pl.DataFrame, others: pl.DataFrame) -> np.ndarray:
    """For each span, whether one of the `others` with the same concept holds it."""
    numbers = pl.concat([spans["concept"], others["concept"]]).rank("dense").to_numpy().astype(np.int64) << 32
    ours, theirs = numbers[: spans.height], numbers[spans.height :]
    firsts, stops = (theirs + others[bound].to_numpy() for bound in _PLACE)
    order = np.argsort(firsts)
    reach = np.append(np.maximum.accumulate(stops[order]), 0)  # the last stands for "none so far"
    return ours + spans["stop"].to_numpy() <= reach[np.searchsorted(firsts[order], ours + spans["first"], "right") - 1]


def count_coincidences(spans: pl.DataFrame, concepts: pl.DataFrame) -> pl.DataFrame:
    """By `key`, `concept` and `relation`: how many of a shard's terms' spans stand so to a concept's.

    A term is the "same" as a concept, a "kind" of one that is its head, or an "other thing". Rows with no concept
    count all of a key's spans.
    """
    terms = spans.filter(~pl.col("in_abbreviation")).select("key", *_PLACE, "longest")
    concepts = concepts.select(*_PLACE, "concept", "use", "in_abbreviation")
    named = concepts.filter(use=NAMES)
    same = terms.join(named.filter(~pl.col("in_abbreviation")), on=_PLACE)
    heads = terms.join(same, on=["key", *_PLACE], how="anti").join(named.filter(~pl.col("in_abbreviation")), on="stop")
    heads = heads.filter(pl.col("first_right") > pl.col("first")).sort("first_right", "concept")
    parts = {
        "all": terms,
        "same": same,
        "kind": heads.unique(["key", *_PLACE], keep="first"),
        OTHER_THING: terms.join(concepts.filter(use=OTHER_THING), on=_PLACE),
    }
    rows = pl.concat((part.with_columns(relation=pl.lit(name)) for name, part in parts.items()), how="diagonal")
    return rows.group_by("key", "concept", "relation").agg(spans=pl.len(), whole=pl.sum("longest"))


def concepts_of_keys(counts: pl.DataFrame, listed: pl.Series) -> pl.DataFrame:
    """Each key's `concept`, or else its `broader_concept`; and the one whose words it holds as an `other_thing`.

    Each must hold for most of its spans. "Depression" is a concept where it stands whole, however many of its spans
    are in "ST depression". The user's lexicon has said that all the spellings of a `listed` key mean the same.
    """
    totals = counts.filter(relation="all").select("key", all_spans="spans", all_whole="whole")
    usual = (2 * pl.col("spans") > pl.col("all_spans")) | (2 * pl.col("whole") > pl.col("all_whole"))
    usual |= pl.col("key").is_in(listed.implode()) & (pl.col("relation") == "same")
    ranked = counts.drop_nulls("concept").join(totals, on="key").filter(usual).sort(-pl.col("spans"), "concept")

    def first(relation: str) -> pl.Expr:
        return pl.col("concept").filter(pl.col("relation") == relation).first()

    table = ranked.group_by("key").agg(concept=first("same"), broader=first("kind"), other_thing=first(OTHER_THING))
    return table.with_columns(broader_concept=pl.when(pl.col("concept").is_null()).then("broader")).sort("key")

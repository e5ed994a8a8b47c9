"""From a shard's spans, which go by key, to the mentions of the terms that users see."""

from __future__ import annotations

import numpy as np
import polars as pl

from termloom._model.attributes import with_attributes
from termloom._model.shard import Shard
from termloom._terms.matching import in_reading_order, with_text
from termloom._text.spans import Spans


def mentions_in(shard: Shard, wanted: pl.Expr | None = None) -> pl.DataFrame:
    """A shard's mentions in reading order, each with its `term_id`, its `text` and its attributes.

    `wanted` may choose among them by the columns of `edited_spans`.
    """
    spans = edited_spans(shard.spans, shard.model.members)
    return with_attributes(with_text(spans if wanted is None else spans.filter(wanted), shard.texts), shard)


def edited_spans(spans: pl.DataFrame, members: pl.DataFrame) -> pl.DataFrame:
    """Spans with the `term_id` of their key among `members`. Those of a rejected term are left out."""
    terms = members.select("key", "term_id", edited=pl.col("merged") | pl.col("added").is_not_null())
    spans = spans.join(terms, on="key", how="left", maintain_order="left")
    edited = spans["edited"].fill_null(True)
    spans = spans.drop("edited")
    if not edited.any():
        return spans

    # Only in a sentence that an edit touches can another mention become the longest.
    is_touched = spans["sentence"].is_in(spans["sentence"].filter(edited).implode())
    touched = spans.filter(is_touched).drop_nulls("term_id").sort("first", -pl.col("stop"), "in_abbreviation")
    places = Spans(*(touched[name].to_numpy().astype(np.int64) for name in ("first", "stop", "term_id")))
    distinct = ~places.repeated()  # once "knee" is merged into "knee joint", they are one mention
    written_out = distinct & ~touched["in_abbreviation"].to_numpy()
    longest = np.zeros(touched.height, bool)
    longest[written_out] = places.where(written_out).longest()
    return in_reading_order([spans.filter(~is_touched), touched.with_columns(longest=longest).filter(distinct)])


def in_sentences_with(spans: pl.DataFrame, keys: pl.Series) -> pl.DataFrame:
    """The spans that an edit of some keys can change."""
    touched = spans["sentence"].filter(spans["key"].is_in(keys.implode()))
    return spans.filter(pl.col("sentence").is_in(touched.implode()))

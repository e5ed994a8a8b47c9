"""From a shard's spans, which go by key, to the mentions of the terms that users see."""

from __future__ import annotations

import numpy as np
import polars as pl

from termloom._concepts import NAMES_LACK
from termloom._model.attributes import with_attributes
from termloom._model.concepts import IS_NAMED, concept_spans
from termloom._model.shard import Shard
from termloom._terms.matching import in_reading_order, with_text
from termloom._text.spans import Spans
from termloom._text.tokens import count_in


def mentions_in(shard: Shard, wanted: pl.Expr | None = None) -> pl.DataFrame:
    """A shard's mentions in reading order, each with its `term_id`, its `text` and its attributes.

    `wanted` may choose among them by the columns of `edited_spans`.
    """
    spans = edited_spans(shard.spans, shard.model.members)
    return with_attributes(with_text(spans if wanted is None else spans.filter(wanted), shard.texts), shard)


def mentions_with_concepts(shard: Shard) -> pl.DataFrame:
    """Those, each with its `concept`; and with no `term_id`, the mentions of concepts in words that are no term."""
    spans = edited_spans(shard.spans, shard.model.members)
    if "concept_spans" not in shard:
        spans = spans.with_columns(concept=pl.lit(None, pl.String))
    else:
        spans = in_reading_order(_with_concepts(spans, shard))
    return with_attributes(with_text(spans, shard.texts), shard)


def _with_concepts(spans: pl.DataFrame, shard: Shard) -> list[pl.DataFrame]:
    """The terms' spans, and the other spans of concepts."""
    place, concepts = ["first", "stop"], concept_spans(shard).filter(IS_NAMED, pl.col("use") != NAMES_LACK).drop("use")
    whole = concepts.filter(~pl.col("in_abbreviation")).unique(place, keep="last", maintain_order=True)
    # Several terms may stand inside one abbreviation, so there the place alone does not say which concept is whose.
    own = spans.join(shard.model.key_concepts["key", "concept"], on="key", how="left", maintain_order="left")
    confirmed = concepts.select(*place, "concept", own="concept").unique()
    own = own.join(confirmed, on=[*place, "concept"], how="left", maintain_order="left")
    own = own.join(whole.select(*place, there="concept"), on=place, how="left", maintain_order="left")
    own = own.with_columns(concept=pl.coalesce("own", pl.when(~pl.col("in_abbreviation")).then("there")))

    # The "hip" and the "fracture" of "hip fracture" add nothing to it.
    outermost = whole.filter(pl.col("stop") > pl.col("stop").cum_max().shift(fill_value=0))
    others = outermost.join(shard.spans, on=place, how="anti", maintain_order="left")
    taken = Spans.of(spans.filter("longest")).covers(
        max(one["stop"].to_numpy().max(initial=0) for one in (spans, others))
    )
    free = count_in(taken, others["first"].to_numpy(), others["stop"].to_numpy()) == 0
    longest = np.zeros(others.height, bool)
    longest[free] = Spans.of(others).where(free).longest()
    return [own.drop("own", "there"), others.with_columns(longest=longest)]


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

"""From bare mentions, which go by key, to the mentions of the terms that users see."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import polars as pl

from termloom._text.spans import Spans

_BARE = "document", "first", "stop", "start", "end", "key", "text", "sentence", "section", "longest"


def added_phrases(members: pl.DataFrame) -> pl.DataFrame:
    """The `key` and `words` of the phrases that only an edit made terms. The markup stage does not know them."""
    return members.select("key", words="added").drop_nulls("words")


def named_mentions(spans: Sequence[pl.DataFrame], members: pl.DataFrame) -> pl.DataFrame:
    """Bare mentions with their `term_id`, by start and longer first. Those of rejected terms are left out."""
    terms = members.select("key", "term_id", edited=pl.col("merged") | pl.col("added").is_not_null())
    mentions = pl.concat(part.select(_BARE) for part in spans).join(terms, on="key", how="left", maintain_order="left")
    if len(spans) == 1 and not mentions["edited"].fill_null(True).any():
        return mentions.drop("edited")

    # Only in a sentence that an edit touches can another mention become the longest.
    mentions = mentions.with_columns(edited=pl.col("edited").fill_null(True).any().over("sentence"))
    mentions = mentions.drop_nulls("term_id").sort("first", -pl.col("stop"), maintain_order=True)
    touched = mentions.filter("edited")
    places = Spans(*(touched[name].to_numpy().astype(np.int64) for name in ("first", "stop", "term_id")))
    distinct = ~places.repeated()  # once "knee" is merged into "knee joint", they are one mention
    touched = touched.filter(distinct).with_columns(longest=pl.Series(places.where(distinct).longest()))
    mentions = pl.concat([mentions.filter(~pl.col("edited")), touched])
    return mentions.sort("first", -pl.col("stop"), maintain_order=True).drop("edited")

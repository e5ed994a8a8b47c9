"""The phrases of the user's themes, and the tokens that stand for them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import polars as pl

from termloom._text.spelling import Speller


def phrases_of(themes: Mapping[str, Sequence[str]], speller: Speller) -> pl.DataFrame:
    """A row for each `theme` and distinct `phrase`, with its `words` as bases."""
    pairs = [(theme, phrase) for theme, phrases in themes.items() for phrase in phrases]
    table = pl.DataFrame(pairs, schema=["theme", "phrase"], orient="row")
    table = table.with_columns(words=_bases(table["phrase"], speller))
    return table.unique(["theme", "words"], keep="first", maintain_order=True)


def tokens_of(phrases: pl.DataFrame, items: pl.DataFrame, forms: pl.DataFrame, speller: Speller) -> pl.DataFrame:
    """The `theme` and `id` of each token that is one of `phrases`, by its name or by another form of its term."""
    ids = items.with_row_index("id")
    by_name = ids.select("id", words=_bases(items["term"], speller))
    by_form = ids.filter(~pl.col("negated")).join(forms["key", "words"], on="key").select("id", "words")
    return pl.concat([by_name, by_form]).join(phrases, on="words").select("theme", "id").unique().sort("id", "theme")


def _bases(phrases: pl.Series, speller: Speller) -> pl.Series:
    return pl.Series(speller.forms_of(phrases.to_list()), dtype=pl.String)

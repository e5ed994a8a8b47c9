"""The phrases of the user's themes, and the tokens that stand for them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import polars as pl

from termloom._concepts import vocabulary
from termloom._text.spelling import Speller
from termloom._topics.subjects import rows_of


def phrases_of(themes: Mapping[str, Sequence[str]], speller: Speller) -> pl.DataFrame:
    """A row for each `theme` and distinct `phrase`, with its `words` as bases."""
    pairs = [(theme, phrase) for theme, phrases in themes.items() for phrase in phrases]
    table = pl.DataFrame(pairs, schema=["theme", "phrase"], orient="row")
    table = table.with_columns(words=_bases(table["phrase"], speller))
    return table.unique(["theme", "words"], keep="first", maintain_order=True)


def concepts_of(phrases: pl.DataFrame, found: pl.Series) -> pl.DataFrame:
    """The `words` of each phrase that names one concept, beside each `concept` `found` that is it or below it."""
    known = vocabulary()
    named = {words: known.named(phrase) for phrase, words in phrases["phrase", "words"].rows()}
    pairs = [(words, keys[0]) for words, keys in named.items() if len(keys) == 1]
    table = pl.DataFrame(pairs, schema={"words": pl.String, "concept": pl.String}, orient="row")
    links = known.ancestry(rows_of(found.unique()).drop_nulls())
    below = table.select("words", above=rows_of(table["concept"])).join(links, on="above")
    return below.select("words", concept=known.concepts["concept"].gather(below["row"]))


def tokens_of(phrases: pl.DataFrame, items: pl.DataFrame, forms: pl.DataFrame, speller: Speller) -> pl.DataFrame:
    """The `theme` and `id` of each token that is one of `phrases`: by its name, a form of its term, or its concept."""
    ids = items.with_row_index("id")
    by_name = ids.select("id", words=_bases(items["term"], speller))
    by_form = ids.filter(~pl.col("negated")).join(forms["key", "words"], on="key").select("id", "words")
    named = ids.filter(~pl.col("negated")).drop_nulls("concept")
    by_concept = named.join(concepts_of(phrases, named["concept"]), on="concept").select("id", "words")
    return (
        pl.concat([by_name, by_form, by_concept])
        .join(phrases, on="words")
        .select("theme", "id")
        .unique()
        .sort("id", "theme")
    )


def _bases(phrases: pl.Series, speller: Speller) -> pl.Series:
    return pl.Series(speller.forms_of(phrases.to_list()), dtype=pl.String)

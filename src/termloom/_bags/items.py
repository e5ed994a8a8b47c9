"""A document as a sequence of items: its longest terms, and the words that they leave."""

from __future__ import annotations

import numpy as np
import polars as pl

from termloom._abbreviations.names import spelled_out
from termloom._english.words import LONGEST_WORD
from termloom._text import tags
from termloom._text.spans import Spans
from termloom._text.tokens import BOILERPLATE, HEADING, Tokens

_CONTENT = (*tags.NOUNS, *tags.VERBS, tags.JJ, tags.FW)


def items_of(tokens: Tokens, mentions: pl.DataFrame, content_words_only: bool) -> pl.DataFrame:
    """A row for each item in reading order: `document`, `start`, and either a term's `key` or a `word`'s base.

    `mentions` has `first`, `stop` and `key` for the terms that may be items.
    """
    first, stop = (mentions[name].to_numpy().astype(np.int64) for name in ("first", "stop"))
    spans = Spans(first, stop, np.arange(len(first)))
    spans = spans.where(spans.longest())

    words = pl.Series([_word(base) for base in tokens.lemmas], dtype=pl.String)
    is_word = words.is_not_null().to_numpy()[tokens.type] & ~spans.covers(len(tokens))
    mention = np.full(len(tokens), -1)
    mention[spans.first] = spans.value
    if content_words_only:
        kept = ((is_word & tokens.tagged(*_CONTENT)) | (mention >= 0)) & ~tokens.flagged(HEADING | BOILERPLATE)
    else:
        kept = is_word | (mention >= 0)

    items = pl.DataFrame({"document": tokens.document[kept], "start": tokens.start[kept]})
    keys = mentions["key"].gather(pl.Series(mention[kept]).replace(-1, None))
    return items.with_columns(key=keys, word=pl.when(keys.is_null()).then(words.gather(tokens.type[kept])))


def _word(base: str) -> str | None:
    """A base as a word of the topic model, if it can be one. An abbreviation of one word stands for that word."""
    word = " ".join(spelled_out([base]))
    return word if 1 < len(word) <= LONGEST_WORD and word[0].isalpha() and word.isalnum() else None


def count_items(items: pl.DataFrame) -> pl.DataFrame:
    """The `frequency` and `document_frequency` of each `key` and `word`."""
    return items.group_by("key", "word").agg(frequency=pl.len(), document_frequency=pl.col("document").n_unique())


def bags_of(items: pl.DataFrame, vocabulary: pl.DataFrame, documents: int) -> pl.DataFrame:
    """A row for each document, with the ids of its `tokens` in reading order."""
    ids = vocabulary.select("key", "word").with_row_index("tokens")
    known = items.join(ids, on=["key", "word"], nulls_equal=True, maintain_order="left")
    lists = known.group_by("document", maintain_order=True).agg("tokens")
    everyone = pl.select(document=pl.int_range(documents, dtype=pl.Int32))
    return everyone.join(lists, on="document", how="left", maintain_order="left").select(pl.col("tokens").fill_null([]))

"""A document as a sequence of items: its longest terms, and the words that they leave."""

from __future__ import annotations

from collections.abc import Collection
from functools import lru_cache

import numpy as np
import polars as pl

from termloom._abbreviations.names import spelled_out
from termloom._concepts import NAMES
from termloom._english.words import LONGEST_WORD
from termloom._text import tags
from termloom._text.spans import Spans
from termloom._text.tokens import BOILERPLATE, HEADING, Tokens, count_in

IDENTITY = ["key", "word", "negated"]  # the columns that tell one item from another
_CONTENT = (*tags.NOUNS, *tags.VERBS, tags.JJ, tags.FW)


def items_of(tokens: Tokens, mentions: pl.DataFrame, content_words_only: bool, barred: np.ndarray) -> pl.DataFrame:
    """A row for each item in reading order: its place, a term's `key` or a `word`'s base, and `noun`.

    `mentions` has `first`, `stop` and `key` for the terms that may be items. No item holds a `barred` token: a term
    that does gives way to the terms and words within it.
    """
    spans = Spans.of(mentions)
    spans = spans.where(count_in(barred, spans.first, spans.stop) == 0)
    spans = spans.where(spans.longest())

    words = pl.Series([_word(base) for base in tokens.lemmas], dtype=pl.String)
    is_word = words.is_not_null().to_numpy()[tokens.type] & ~spans.covers(len(tokens)) & ~barred
    mention = np.full(len(tokens), -1)
    mention[spans.first] = spans.value
    if content_words_only:
        kept = ((is_word & tokens.tagged(*_CONTENT)) | (mention >= 0)) & ~tokens.flagged(HEADING | BOILERPLATE)
    else:
        kept = is_word | (mention >= 0)

    noun = tokens.tagged(*tags.NOUNS) | (mention >= 0)
    last = np.arange(len(tokens))
    last[spans.first] = spans.stop - 1
    places = {"document": tokens.document[kept], "start": tokens.start[kept], "end": tokens.end[last[kept]]}
    items = pl.DataFrame(places | {"noun": noun[kept]})
    keys = mentions["key"].gather(pl.Series(mention[kept]).replace(-1, None))
    return items.with_columns(key=keys, word=pl.when(keys.is_null()).then(words.gather(tokens.type[kept])))


@lru_cache(maxsize=1 << 18)
def _word(base: str) -> str | None:
    """A base as a word of the topic model, if it can be one. An abbreviation of one word stands for that word."""
    word = " ".join(spelled_out([base]))
    return word if 1 < len(word) <= LONGEST_WORD and word[0].isalpha() and word.isalnum() else None


def listed_tokens(tokens: Tokens, listed: Collection[str]) -> np.ndarray:
    """For each token, whether it is a `listed` word or base, or abbreviates a phrase that holds one."""
    if not listed:
        return np.zeros(len(tokens), bool)
    by_base = np.array([any(word in listed for word in spelled_out([base])) for base in tokens.lemmas], bool)
    return by_base[tokens.type] | tokens.among(listed)


def count_items(items: pl.DataFrame) -> pl.DataFrame:
    """The `frequency` and `document_frequency` of each item, and its uses as `nouns`."""
    documents = pl.col("document").n_unique()
    return items.group_by(IDENTITY).agg(frequency=pl.len(), document_frequency=documents, nouns=pl.sum("noun"))


def count_concepts_named(items: pl.DataFrame, concept_spans: pl.DataFrame) -> pl.DataFrame:
    """How many of each item's uses are `naming` each `concept`, with just the item's words."""
    named = concept_spans.filter(~pl.col("in_abbreviation"), use=NAMES).select("document", "start", "end", "concept")
    return items.join(named, on=["document", "start", "end"]).group_by(*IDENTITY, "concept").agg(naming=pl.len())


def bags_of(items: pl.DataFrame, vocabulary: pl.DataFrame, documents: int) -> pl.DataFrame:
    """A row for each document, with the ids of its `tokens` in reading order, and whether each is `copied`."""
    ids = vocabulary.select(IDENTITY).with_row_index("tokens")
    known = items.join(ids, on=IDENTITY, nulls_equal=True, maintain_order="left")
    lists = known.group_by("document", maintain_order=True).agg("tokens", "copied")
    everyone = pl.select(document=pl.int_range(documents, dtype=pl.Int32))
    lists = everyone.join(lists, on="document", how="left", maintain_order="left")
    return lists.select(pl.col("tokens", "copied").fill_null([]))

"""Putting the senses into the tokens, so that an abbreviation and its long form can meet in one term."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import polars as pl

from termloom._abbreviations.names import sense_key
from termloom._abbreviations.shapes import is_word
from termloom._english.lists import word_list
from termloom._text import tags
from termloom._text.spans import Spans
from termloom._text.tokens import ABBREVIATION, Tokens

_NO_NOUNS = {"adjective": tags.JJ, "unit": tags.RB, "other": tags.RB}  # by type; an adverb is no part of a term


def names_a_thing(senses: pl.DataFrame) -> pl.Series:
    """Which senses, given their `type` and `words`, could be terms. "No acute distress" is a statement."""
    denial = senses["words"].str.split(" ").list.first().is_in(word_list("abbreviations.negations"))
    return (~senses["type"].is_in(list(_NO_NOUNS)) & ~denial).fill_null(False)


def stays_in_capitals(acronym: str) -> bool:
    """Whether an unresolved acronym is its own base, because in small letters it would be taken for a word."""
    return acronym.isupper() and acronym.isalpha() and is_word(acronym.lower())


def integrate(tokens: Tokens, uses: pl.DataFrame) -> Tokens:
    """Make each resolved use one token, whose base is its sense's key.

    An unresolved one keeps its parts, so that it still meets its other spellings, unless it spells a common word.
    """
    uses = uses.filter(~pl.col("attached"))
    kinds = uses.select("acronym", "words", "type").unique(maintain_order=True)
    bases, kind_tags = [], []
    for (acronym, words, kind), is_thing in zip(kinds.rows(), names_a_thing(kinds), strict=True):
        bases.append(sense_key(words) if words else acronym if stays_in_capitals(acronym) else None)
        kind_tags.append(tags.NN if is_thing or not words else _NO_NOUNS.get(kind, tags.RB))
    kinds = kinds.with_columns(base=pl.Series(bases, dtype=pl.String), tag=pl.Series(kind_tags, dtype=pl.UInt8))
    uses = uses.join(
        kinds.with_row_index("kind"), on=["acronym", "words", "type"], nulls_equal=True, maintain_order="left"
    )

    types, tag, ends = tokens.type.copy(), tokens.tag.copy(), tokens.end.copy()
    retagged = uses.filter(pl.col("words").is_not_null() | pl.col("acronym").str.contains("^[A-Z][A-Za-z0-9]+$"))
    at, wanted = retagged["first"].to_numpy(), retagged["tag"].to_numpy()
    tag[at] = np.where((tag[at] == tags.NNS) & (wanted == tags.NN), tags.NNS, wanted)

    whole = uses.drop_nulls("base")
    spans = Spans.of(whole)
    types[spans.first], ends[spans.first] = len(tokens.texts) + whole["kind"].to_numpy(), tokens.end[spans.stop - 1]
    texts, lemmas = kinds["acronym"].to_list(), kinds["base"].fill_null(kinds["acronym"]).to_list()
    merged = replace(tokens, type=types, tag=tag, end=ends, texts=tokens.texts + texts, lemmas=tokens.lemmas + lemmas)
    resolved = np.zeros(len(tokens), bool)
    resolved[spans.first] = whole["words"].is_not_null().to_numpy()
    absorbed = spans._replace(first=spans.first + 1).covers(len(tokens))
    return merged.with_flag(ABBREVIATION, resolved).where(~absorbed)

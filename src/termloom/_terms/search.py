"""Finding phrases that a user gives, whether or not they are terms."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from termloom._abbreviations.senses import Senses
from termloom._terms.matching import Matcher, describe_spans
from termloom._text.spans import Spans, expand
from termloom._text.tokens import SENTENCE_START, Tokens


def find_phrases(tokens: Tokens, texts: Sequence[str], senses: Senses, phrases: pl.DataFrame) -> pl.DataFrame:
    """Bare mentions, with `key`, of `phrases` (`key` and `words`), spelled out or abbreviated."""
    spelled, origin = _spelled_out(tokens, senses)
    matcher = Matcher(phrases["words"], phrases["key"])
    found = matcher.find(spelled)
    # A phrase that is only part of a long form is not mentioned by its acronym.
    edge = np.diff(origin, prepend=-1, append=-1) != 0
    found = found.where(edge[found.first] & edge[found.stop])
    spans = Spans(origin[found.first], origin[found.stop - 1] + 1, found.value)
    return describe_spans(tokens, spans, texts).with_columns(key=matcher.keys.gather(spans.value))


def _spelled_out(tokens: Tokens, senses: Senses) -> tuple[Tokens, np.ndarray]:
    """The tokens with each resolved abbreviation replaced by its long form's words; and each new token's origin."""
    by_type = [senses.spelled_out([base]) for base in tokens.lemmas]
    sizes = np.array(list(map(len, by_type)), np.int64)
    origin, word = expand((np.cumsum(sizes) - sizes)[tokens.type], sizes[tokens.type])
    lemmas = [base for bases in by_type for base in bases]
    texts = [text for text, bases in zip(tokens.texts, by_type, strict=True) for _ in bases]
    spelled = tokens.where(origin)
    continues = np.diff(origin, prepend=-1) == 0
    flags = np.where(continues, spelled.flags & ~np.uint8(SENTENCE_START), spelled.flags)
    return replace(spelled, type=word, flags=flags, texts=texts, lemmas=lemmas), origin

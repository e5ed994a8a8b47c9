"""The sentences around some places, as tokens or as evidence to show."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import polars as pl

from termloom._text.spans import expand
from termloom._text.tokens import SENTENCE_START, Tokens

_MOST_CONTEXT = 400  # characters on each side


def sentences_around(tokens: Tokens, places: np.ndarray) -> np.ndarray:
    """The indexes of the tokens of the sentences with the tokens at some `places`, and of those on either side."""
    first, stop = tokens.run_bounds(tokens.flagged(SENTENCE_START))
    hits = np.searchsorted(first, places, "right") - 1
    chosen = np.zeros(len(first), bool)
    chosen[np.clip([hits - 1, hits, hits + 1], 0, len(first) - 1)] = True
    return expand(first[chosen], (stop - first)[chosen])[1]


def sentences_of(tokens: Tokens, texts: Sequence[str], mentions: pl.DataFrame) -> pl.Series:
    """On one line each. `mentions` has `document`, `start` and `end`."""
    first, stop = tokens.run_bounds(tokens.flagged(SENTENCE_START))
    at = np.searchsorted(first, tokens.at(mentions), "right") - 1
    bounds = zip(tokens.start[first[at]].tolist(), tokens.end[stop[at] - 1].tolist(), strict=True)
    sentences = []
    for (document, start, end), (opens, closes) in zip(
        mentions["document", "start", "end"].rows(), bounds, strict=True
    ):
        text = texts[document][max(opens, start - _MOST_CONTEXT) : min(closes, end + _MOST_CONTEXT)]
        sentences.append(" ".join(text.split()).lstrip(", "))
    return pl.Series("sentence", sentences, dtype=pl.String)

"""The sentence around a mention, to show as evidence."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import polars as pl

from termloom._text.tokens import SENTENCE_START, Tokens

_MOST_CONTEXT = 400  # characters on each side


def sentences_of(tokens: Tokens, texts: Sequence[str], mentions: pl.DataFrame) -> pl.Series:
    """On one line each. `mentions` has `document`, `start` and `end`."""
    first, last = tokens.runs(tokens.flagged(SENTENCE_START))
    places = mentions["document"].to_numpy().astype(np.int64) << 32 | mentions["start"].to_numpy()
    at = np.searchsorted(tokens.document.astype(np.int64) << 32 | tokens.start, places, "right") - 1
    bounds = zip(tokens.start[first[at]].tolist(), tokens.end[last[at]].tolist(), strict=True)
    sentences = []
    for (document, start, end), (opens, closes) in zip(
        mentions["document", "start", "end"].rows(), bounds, strict=True
    ):
        text = texts[document][max(opens, start - _MOST_CONTEXT) : min(closes, end + _MOST_CONTEXT)]
        sentences.append(" ".join(text.split()).lstrip(", "))
    return pl.Series("sentence", sentences, dtype=pl.String)

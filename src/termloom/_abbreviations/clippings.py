"""Local clippings, such as "devel" for "developed": rare letters that are used just as a word that they start is."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Collection, Mapping

import numpy as np
import polars as pl

from termloom._abbreviations.contexts import context_vectors, row_cosines
from termloom._abbreviations.implicit import INFERRED
from termloom._abbreviations.names import meaning
from termloom._english.lists import data_file
from termloom._english.words import in_dictionary, zipf
from termloom._text.spans import Spans
from termloom._text.tokens import JOINED, Tokens

_SHAPE = "^[a-z]{3,8}$"
_ENDINGS = tuple(data_file("spelling")["derivations"])  # "calcific" is a word of its own, though a rare one
_FEWEST_USES, _FEWEST_CUT = 3, 2  # of a clipping and of its word; letters that a clipping leaves out
_COMMONEST = 2.9  # Zipf frequency in general English
_CHANCE_COSINE, _SURE_COSINE = 0.03, 0.2


def infer_clippings(
    tokens: Tokens, words: pl.DataFrame, frequency: Mapping[str, int], known: Collection[str]
) -> pl.DataFrame:
    """INFERRED rows. `words` has the `count` of each `text`, `frequency` that of each base; `known` are names."""
    counts = words.filter(pl.col("count") >= _FEWEST_USES, pl.col("text").str.contains(_SHAPE))["text"].to_list()
    longer = sorted(base for base, count in frequency.items() if count >= _FEWEST_USES and base.isalpha())
    pairs = []
    for short in counts:
        if zipf(short) >= _COMMONEST or short in known or (len(short) > 5 and short.endswith(_ENDINGS)):
            continue
        starting = longer[bisect_left(longer, short) : bisect_left(longer, short + "~")]
        starting = [word for word in starting if len(word) >= len(short) + _FEWEST_CUT]
        if starting and not in_dictionary(short):
            pairs += [(short, word) for word in starting if in_dictionary(word)]
    if not pairs:
        return pl.DataFrame(schema=INFERRED)

    numbers = {word: number for number, word in enumerate(dict.fromkeys(word for pair in pairs for word in pair))}
    of_token = np.array([numbers.get(base, -1) for base in tokens.lemmas], np.int64)[tokens.type]
    prefix = tokens.after(tokens.flagged(JOINED))  # the "cardio" of "cardio-thoracic" stands for nothing
    at = np.flatnonzero((of_token >= 0) & ~prefix)
    vectors, _ = context_vectors(tokens, Spans(at, at + 1, of_token[at]), len(numbers))
    left, right = (np.array([numbers[word] for word in side]) for side in zip(*pairs, strict=True))
    table = pl.DataFrame(pairs, ["acronym", "long_form"], orient="row").with_columns(
        cosine=row_cosines(vectors, left, right), stem=pl.Series([meaning([word]) for _, word in pairs])
    )
    # The best word must fit well, and better than any that is not a form of it.
    table = table.sort("acronym", "cosine", "long_form", descending=[False, True, False])
    rival = pl.col("cosine").filter(pl.col("stem") != pl.col("stem").first()).max().fill_null(0)
    best = table.group_by("acronym", maintain_order=True).agg(pl.col("long_form", "cosine").first(), rival=rival)
    fit = ((pl.col("cosine") - _CHANCE_COSINE) / (_SURE_COSINE - _CHANCE_COSINE)).clip(0, 0.95)
    confidence = fit * pl.col("cosine") ** 2 / (pl.col("cosine") ** 2 + pl.col("rival") ** 2 + 1e-9)
    evidence = pl.format("it starts this word; context similarity {}", pl.col("cosine").round(2))
    return (
        best.with_columns(confidence=confidence, evidence=evidence).filter(pl.col("confidence") > 0.3).select(*INFERRED)
    )

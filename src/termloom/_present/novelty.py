"""How unlike the fitted documents each new one is, by its words alone."""

from __future__ import annotations

import numpy as np
import polars as pl

from termloom._text.hashing import hash_strings
from termloom._text.tokens import Tokens

FEWEST_DOCUMENTS = 5  # a word in fewer is unknown; a model keeps nothing of it
UNUSUAL = 0.05  # the summary counts documents from this novelty on
_PRIOR_DOCUMENTS = 1000  # the fitted documents outweigh a small batch, whose words would all look common
_UNKNOWN_WEIGHT = 0.5
_PRIOR_WORDS = 5  # of no novelty, so that a note of a few words does not lead the list


def is_word(text: str) -> bool:
    return len(text) > 1 and text.isalpha()


def words_in(tokens: Tokens) -> pl.DataFrame:
    """Each `document` with the hash of each distinct `word` in it."""
    hashes, of_type = np.unique(hash_strings(tokens.lemmas), return_inverse=True)
    kept = tokens.written(is_word)
    pairs = (
        pl.Series(tokens.document[kept].astype(np.int64) << 32 | of_type[tokens.type[kept]]).unique().sort().to_numpy()
    )
    return pl.DataFrame({"document": pairs >> 32, "word": hashes[pairs & 0xFFFFFFFF]})


def unknown_share(counts: pl.DataFrame) -> float:
    """How many of a typical document's words would be unknown without it, given the `documents` of every `word`."""
    documents = counts["documents"].to_numpy()
    return float(documents[documents <= FEWEST_DOCUMENTS].sum() / max(documents.sum(), 1))


def novelty_of(
    words: pl.DataFrame, documents: int, counts: pl.DataFrame, sizes: tuple[int, int], usual_unknown: float
) -> pl.Series:
    """The novelty of each of some `documents`, given their `words_in`. It is null for one with no words.

    `counts` has each `word`'s documents `before` and `after`: among the fitted and among the new, of which there are
    `sizes`. A word counts by how much commoner the other new documents make it, and for being unknown.
    """
    rows = words.join(counts, on="word", how="left", maintain_order="left")
    unknown = rows["before"].is_null().to_numpy()
    rate = (rows["before"].fill_null(FEWEST_DOCUMENTS // 2).to_numpy() + 1) / (sizes[0] + 1)
    others, prior = np.maximum(rows["after"].fill_null(0).to_numpy() - 1, 0), min(max(sizes[0], 1), _PRIOR_DOCUMENTS)
    rise = np.log((others / rate + prior) / (max(sizes[1] - 1, 0) + prior))
    owner = rows["document"].to_numpy()
    totals = np.bincount(owner, rise + _UNKNOWN_WEIGHT * (unknown - usual_unknown), documents)
    lengths = np.bincount(owner, minlength=documents)
    return pl.Series("novelty", np.where(lengths > 0, totals / (lengths + _PRIOR_WORDS), np.nan).round(4)).fill_nan(
        None
    )

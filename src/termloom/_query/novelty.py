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
    # A document and a word are packed into one number, as those are the quickest to make distinct.
    packed = (tokens.document[kept].astype(np.int64) << 32) | of_type[tokens.type[kept]]
    pairs = pl.Series(packed).unique().sort().to_numpy()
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
    fitted_documents, new_documents = sizes
    rows = words.join(counts, on="word", how="left", maintain_order="left")
    unknown = rows["before"].is_null().to_numpy()
    fitted_rate = (rows["before"].fill_null(FEWEST_DOCUMENTS // 2).to_numpy() + 1) / (fitted_documents + 1)

    # The log of a word's rate in the other new documents over its fitted rate. The prior draws that ratio towards 1.
    others = max(new_documents - 1, 0)
    others_with_word = np.maximum(rows["after"].fill_null(0).to_numpy() - 1, 0)
    prior = min(max(fitted_documents, 1), _PRIOR_DOCUMENTS)
    rise = np.log((others_with_word / fitted_rate + prior) / (others + prior))
    word_novelty = rise + _UNKNOWN_WEIGHT * (unknown - usual_unknown)

    document = rows["document"].to_numpy()
    totals = np.bincount(document, weights=word_novelty, minlength=documents)
    lengths = np.bincount(document, minlength=documents)
    novelty = np.where(lengths > 0, totals / (lengths + _PRIOR_WORDS), np.nan)
    return pl.Series("novelty", novelty.round(4)).fill_nan(None)

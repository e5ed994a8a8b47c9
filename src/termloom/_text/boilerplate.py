"""Sentences that many documents repeat word for word: disclaimers, signatures, template text."""

from __future__ import annotations

import numpy as np

from termloom._text.hashing import hash_ranges
from termloom._text.tokens import BOILERPLATE, SENTENCE_START, Tokens, count_in, opens_with_letter

_FEWEST_WORDS, _FEWEST_DOCUMENTS, _SHARE_OF_DOCUMENTS = 6, 10, 0.02
_MOST_TEXT = 0.85  # where nearly everything repeats, the repeats are the content


def learn_boilerplate(tokens: Tokens) -> np.ndarray:
    """The sorted hashes of such sentences."""
    hashes, first, stop = _sentences(tokens)
    long = count_in(tokens.written(opens_with_letter), first, stop) >= _FEWEST_WORDS
    distinct, number = np.unique(hashes[long], return_inverse=True)
    documents = np.unique(tokens.document[first[long]].astype(np.int64) << 32 | number)
    spread = np.bincount(documents & 0xFFFFFFFF, minlength=len(distinct))
    found = distinct[spread >= max(_FEWEST_DOCUMENTS, _SHARE_OF_DOCUMENTS * tokens.opens_document.sum())]
    return found if (stop - first)[np.isin(hashes, found)].sum() <= _MOST_TEXT * len(tokens) else found[:0]


def flag_boilerplate(tokens: Tokens, boilerplate: np.ndarray) -> Tokens:
    """The tokens, with those of the sentences that `learn_boilerplate` found flagged."""
    if not len(boilerplate):
        return tokens
    return tokens.with_flag(BOILERPLATE, np.isin(_sentences(tokens)[0], boilerplate)[tokens.sentence])


def sentences_with(tokens: Tokens, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each sentence's hash, and whether it has any of the `chosen` tokens."""
    hashes, first, stop = _sentences(tokens)
    return hashes, count_in(chosen, first, stop) > 0


def _sentences(tokens: Tokens) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    first = np.flatnonzero(tokens.flagged(SENTENCE_START))
    stop = np.append(first, len(tokens))[1:]
    words = tokens.hashed(["0" if word[0].isdigit() else word for word in tokens.words])  # dates and times vary
    return hash_ranges(words, first, stop), first, stop

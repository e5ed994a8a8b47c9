"""Finding every occurrence of many phrases in one pass over an array of word hashes."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from termloom._jit import inner, kernel
from termloom._text.hashing import SEED, bounds_of, hash_strings, mix
from termloom._text.spans import Spans

SKIPPED = np.uint64(0)  # a token that a phrase may run across, such as a possessive 's
_EMPTY, _PREFIX = -2, -1


class PhraseIndex:
    """A hash table of the phrases and all their prefixes. Of equal phrases, the first is the one found."""

    def __init__(self, phrases: Sequence[Sequence[str]]) -> None:
        self._fill(hash_strings([word for phrase in phrases for word in phrase]), bounds_of(phrases))

    @classmethod
    def of_hashes(cls, words: np.ndarray, bounds: np.ndarray) -> PhraseIndex:
        """From the hashes of all the phrases' words, laid end to end."""
        index = cls.__new__(cls)
        index._fill(words, bounds)
        return index

    def _fill(self, words: np.ndarray, bounds: np.ndarray) -> None:
        size = 1 << (2 * len(words) + 1).bit_length()
        self._keys, self._values = np.zeros(size, np.uint64), np.full(size, _EMPTY, np.int32)
        _insert(words, bounds, self._keys, self._values)

    def find(self, words: np.ndarray, breaks: np.ndarray) -> Spans:
        """Occurrences by start, shorter first, valued by phrase number. None runs on into a token in `breaks`."""
        found = np.empty((3, len(words) // 2), np.int32)
        count = _find(words, breaks, self._keys, self._values, found)
        if count > found.shape[1]:
            found = np.empty((3, count), np.int32)
            _find(words, breaks, self._keys, self._values, found)
        return Spans(*found[:, :count].astype(np.int64))


@inner
def _slot(key: np.uint64, keys: np.ndarray, values: np.ndarray) -> np.int64:
    slot = np.int64(key & np.uint64(len(keys) - 1))
    while values[slot] != _EMPTY and keys[slot] != key:
        slot = (slot + 1) & (len(keys) - 1)
    return slot


@kernel
def _insert(words: np.ndarray, bounds: np.ndarray, keys: np.ndarray, values: np.ndarray) -> None:
    for phrase in range(len(bounds) - 1):
        key = SEED
        for at in range(bounds[phrase], bounds[phrase + 1]):
            key = mix(key, words[at])
            slot = _slot(key, keys, values)
            keys[slot] = key
            if values[slot] < 0:
                values[slot] = phrase if at + 1 == bounds[phrase + 1] else _PREFIX


@kernel
def _find(words: np.ndarray, breaks: np.ndarray, keys: np.ndarray, values: np.ndarray, found: np.ndarray) -> int:
    count = 0
    for first in range(len(words)):
        key = SEED
        for at in range(first, len(words)):
            if at > first and breaks[at]:
                break
            if words[at] == SKIPPED:
                if at == first or words[at - 1] == SKIPPED:
                    break
                continue
            key = mix(key, words[at])
            value = values[_slot(key, keys, values)]
            if value == _EMPTY:
                break
            if value != _PREFIX:
                if count < found.shape[1]:
                    found[0, count], found[1, count], found[2, count] = first, at + 1, value
                count += 1
    return count

"""C-value over sets of words. Supersets are found by looking up each set's subsets, never by comparing pairs."""

from __future__ import annotations

import numpy as np

from termloom._jit import kernel
from termloom._terms.phrase_array import PhraseArray

_LARGEST_SET = 10  # a set has 2**size subsets; larger ones, from expanded acronyms, nest nothing


def c_values(sets: PhraseArray, own: np.ndarray) -> np.ndarray:
    """ln|a| * (f(a) - mean f(b)), where f adds to a set's `own` count those of its supersets b."""
    words, bounds = sets.word_hashes, sets.bounds
    running = np.concatenate([np.zeros(1, np.uint64), np.cumsum(words)])
    hashes, first, number = np.unique(
        running[bounds[1:]] - running[bounds[:-1]], return_index=True, return_inverse=True
    )
    own = np.bincount(number, own, len(hashes))
    starts, sizes = bounds[first], np.diff(bounds)[first]
    # Hashes are spread evenly, so a hash's leading bits say nearly where it stands among them.
    shift = np.uint64(63 - len(hashes).bit_length())
    near = np.searchsorted(hashes >> shift, np.arange(1 << 64 - int(shift), dtype=np.uint64))
    nested, supersets = _over_supersets(hashes, near, shift, words, starts, sizes, own, own)
    frequency = own + nested
    total, _ = _over_supersets(hashes, near, shift, words, starts, sizes, own, frequency)
    values = np.log(np.maximum(sizes, 1)) * (frequency - total / np.maximum(supersets, 1))
    return values[number]


@kernel
def _over_supersets(
    hashes: np.ndarray,
    near: np.ndarray,
    shift: np.uint64,
    words: np.ndarray,
    starts: np.ndarray,
    sizes: np.ndarray,
    own: np.ndarray,
    values: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """For each set, the sum of `values` over its proper supersets that occur, and their number."""
    totals, counts = np.zeros(len(hashes)), np.zeros(len(hashes))
    subsets = np.zeros(1 << _LARGEST_SET, np.uint64)
    for superset in range(len(hashes)):
        size = sizes[superset]
        if own[superset] == 0 or size > _LARGEST_SET:
            continue
        for word in range(size):
            for earlier in range(1 << word):
                subsets[(1 << word) + earlier] = subsets[earlier] + words[starts[superset] + word]
        for subset in range(1, (1 << size) - 1):
            at = near[subsets[subset] >> shift]
            while at < len(hashes) and hashes[at] < subsets[subset]:
                at += 1
            if at < len(hashes) and hashes[at] == subsets[subset]:
                totals[at] += values[superset]
                counts[at] += 1
    return totals, counts

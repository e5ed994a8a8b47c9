"""64-bit hashes of strings and sequences that are the same in every process and release."""

from __future__ import annotations

from collections.abc import Sequence, Sized

import numpy as np

from termloom._jit import inner, kernel

SEED = np.uint64(0xCBF29CE484222325)
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@inner
def mix(state: np.uint64, value: int | np.integer) -> np.uint64:
    state = (state ^ np.uint64(value)) * _MULTIPLIER
    return state ^ (state >> np.uint64(29))


@inner
def hash_range(values: np.ndarray, start: int, end: int) -> np.uint64:
    state = SEED
    for index in range(start, end):
        state = mix(state, values[index])
    return state


@kernel
def hash_ranges(values: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    hashes = np.empty(len(starts), np.uint64)
    for index in range(len(starts)):
        hashes[index] = hash_range(values, starts[index], ends[index])
    return hashes


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def bounds_of(items: Sequence[Sized]) -> np.ndarray:
    """Where each item starts once they are laid end to end, and where the last one ends."""
    bounds = np.zeros(len(items) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, items), np.int64, len(items)), out=bounds[1:])
    return bounds


def hash_strings(strings: Sequence[str]) -> np.ndarray:
    bounds = bounds_of(strings)
    return hash_ranges(code_points("".join(strings)), bounds[:-1], bounds[1:])

"""Ranges of tokens, many at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from termloom._jit import interpreted, kernel

_FEW_SPANS = 2_000


class Spans(NamedTuple):
    """Token ranges, each with a value. `stop` is one past the last token."""

    first: np.ndarray
    stop: np.ndarray
    value: np.ndarray

    @classmethod
    def of(cls, rows: pl.DataFrame) -> Spans:
        """From a frame with `first` and `stop`, valued by row."""
        first, stop = (rows[name].to_numpy().astype(np.int64) for name in ("first", "stop"))
        return cls(first, stop, np.arange(rows.height))

    @classmethod
    def joined(cls, parts: Iterable[Spans]) -> Spans:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def where(self, chosen: np.ndarray) -> Spans:
        return Spans(self.first[chosen], self.stop[chosen], self.value[chosen])

    def longest(self) -> np.ndarray:
        """Which spans survive when the longer of two that overlap wins, or else the later: it holds the head."""
        order = np.argsort(((self.first - self.stop).astype(np.int64) << 32) - self.first, kind="stable")
        claim = interpreted(_claim) if len(order) < _FEW_SPANS else _claim
        return claim(self.first, self.stop, order, int(self.stop.max(initial=0)))

    def covers(self, size: int) -> np.ndarray:
        """For each of `size` tokens, whether a span holds it."""
        covered = np.zeros(size, bool)
        covered[expand(self.first, self.stop - self.first)[1]] = True
        return covered

    def repeated(self) -> np.ndarray:
        """Which spans lie within an earlier one of the same value. They must be ordered by start, longer first."""
        order = np.argsort(self.value, kind="stable")
        ends = self.value[order].astype(np.int64) * (self.stop.max(initial=0) + 1) + self.stop[order]
        within = np.zeros(len(order), bool)
        within[order[1:]] = ends[1:] <= np.maximum.accumulate(ends)[:-1]
        return within


def expand(starts: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For ranges laid end to end: each entry's range, and the index that it stands for."""
    owner = np.repeat(np.arange(len(sizes)), sizes)
    return owner, np.arange(len(owner)) + (starts - np.cumsum(sizes) + sizes)[owner]


def ranges(sizes: np.ndarray, wanted: int) -> Iterator[tuple[int, int]]:
    """The start and stop of runs of `sizes` that each sum to about what is `wanted`."""
    cuts = np.flatnonzero(np.diff(np.cumsum(sizes, dtype=np.int64) // wanted, prepend=-1))
    return pairwise([*cuts.tolist(), len(sizes)])


@kernel
def _claim(first: np.ndarray, stop: np.ndarray, order: np.ndarray, size: int) -> np.ndarray:
    """Let each span in turn take its tokens, if they are all still free."""
    taken, kept = np.zeros(size, np.bool_), np.zeros(len(first), np.bool_)
    for span in order:
        free = True
        for at in range(first[span], stop[span]):
            free = free and not taken[at]
        if free:
            kept[span] = True
            for at in range(first[span], stop[span]):  # a slice takes longer to compile
                taken[at] = True
    return kept

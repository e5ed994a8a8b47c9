"""Nearest neighbours by cosine, a block of rows at a time."""

from __future__ import annotations

from concurrent.futures import Executor

import numpy as np
import polars as pl

from termloom._jit import IN_PLACE, compiled

_BLOCK = 4_000_000  # similarities held at a time, by each thread


def nearest(
    vectors: np.ndarray,
    threshold: float,
    most: int,
    threads: Executor,
    second: np.ndarray | None = None,
    second_threshold: float = -1,
) -> pl.DataFrame:
    """Each `source` row of unit `vectors` with its `most` nearest `target` rows, at a cosine of `threshold` or more.

    With a `second` embedding, a pair must be close in both, and is ranked by the sum of its two cosines.
    A row of zeros is in no pair.
    """
    known = np.flatnonzero(vectors.any(axis=1))
    vectors = vectors[known]
    other = np.zeros((len(known), 0), np.float32) if second is None else second[known]
    rows = max(1, _BLOCK // max(len(known), 1))

    def block(start: int) -> np.ndarray:
        similarity = vectors[start : start + rows] @ vectors.T
        best, scores = np.full((len(similarity), most), -1, np.int32), np.empty(most, np.float32)
        _best(similarity, start, float(threshold), other, float(second_threshold), best, scores)
        return best

    found = np.vstack([np.zeros((0, most), np.int32), *threads.map(block, range(0, len(known), rows))])
    source, place = np.nonzero(found >= 0)
    return pl.DataFrame({"source": known[source], "target": known[found[source, place]]})


@compiled(fastmath=True, **IN_PLACE)
def _best(
    similarity: np.ndarray,
    start: int,
    threshold: float,
    other: np.ndarray,
    other_threshold: float,
    found: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Put in `found` the best columns, in order, for each row of a block that begins at row `start`."""
    most = len(scores)
    for row in range(len(similarity)):
        count = 0
        for column in range(similarity.shape[1]):
            if similarity[row, column] < threshold or column == start + row:
                continue
            second = np.float32(0)
            for dimension in range(other.shape[1]):
                second += other[start + row, dimension] * other[column, dimension]
            score = similarity[row, column] + second
            if second < other_threshold or (count == most and score <= scores[most - 1]):
                continue
            # Insert it among the best so far. If they are full, the worst drops out.
            count = min(count + 1, most)
            at = count - 1
            while at and scores[at - 1] < score:
                scores[at], found[row, at] = scores[at - 1], found[row, at - 1]
                at -= 1
            scores[at], found[row, at] = score, column

"""Which documents hold each term or sense, so that the page opens only those."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from termloom._report.chunks import Chunk, by_column
from termloom._text.spans import ranges

_PLACES_TOGETHER = 150_000  # in one chunk
_PLACES_MERGED = 4_000_000  # at a time; merging them all at once would double the memory that they take


class _Part(NamedTuple):
    """One shard's places, by rising id. Those of `ids[n]` are from `bounds[n]` up to `bounds[n + 1]`."""

    ids: np.ndarray
    bounds: np.ndarray
    places: np.ndarray

    def between(self, low: int, high: int) -> tuple[np.ndarray, np.ndarray]:
        """The id and the value of each place, for the ids from `low` up to `high`."""
        start, stop = np.searchsorted(self.ids, [low, high])
        ids = np.repeat(self.ids[start:stop], np.diff(self.bounds[start : stop + 1]))
        return ids, self.places[self.bounds[start] : self.bounds[stop]]


class Postings:
    """Lists of documents by id. A place is the step from the list's last document, times `scale`, plus its flags."""

    def __init__(self, name: str, scale: int = 1) -> None:
        self.name, self._scale = name, scale
        self.starts: list[int] = []  # after `chunks`, the first id of each
        self._last = np.zeros(0, np.int64)
        self._parts: list[_Part] = []

    def add(self, uses: pl.DataFrame) -> None:
        """Take one shard, after the earlier ones: a row for each `id` and document `number`, perhaps with `flags`."""
        if uses.is_empty():
            return
        uses = uses.sort(pl.col("id").cast(pl.Int64) * 2**32 + pl.col("number"))
        ids, numbers = uses["id"].to_numpy(), uses["number"].to_numpy().astype(np.int64)
        self._last = np.pad(self._last, (0, max(0, int(ids[-1]) + 1 - len(self._last))))
        first = np.flatnonzero(np.diff(ids, prepend=-1))
        last = np.append(first[1:], len(ids)) - 1
        steps = np.diff(numbers, prepend=0)
        steps[first] = numbers[first] - self._last[ids[first]]
        self._last[ids[last]] = numbers[last]
        places = steps * self._scale + (uses["flags"].to_numpy() if "flags" in uses.columns else 0)
        bounds = np.append(first, len(ids))
        self._parts.append(_Part(ids[first].astype(np.int32), bounds.astype(np.int32), places.astype(np.uint32)))

    def chunks(self) -> Iterator[Chunk]:
        parts, self._parts = self._parts, []
        sizes = np.zeros(len(self._last), np.int64)
        for part in parts:
            sizes[part.ids] += np.diff(part.bounds)
        for low, high in ranges(sizes, _PLACES_MERGED):
            ids, places = map(np.concatenate, zip(*(part.between(low, high) for part in parts), strict=True))
            table = pl.DataFrame({"id": ids, "places": places}).group_by("id").agg("places").sort("id")
            for start, stop in ranges(table["places"].list.len().to_numpy(), _PLACES_TOGETHER):
                yield f"{self.name}-places-{len(self.starts)}", by_column(table[start:stop])
                self.starts.append(table["id"][start])

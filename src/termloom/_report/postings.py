"""Which documents hold each term, sense or word, so that the page opens only those."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import polars as pl

from termloom._report.chunks import Chunk, by_column

_PLACES_TOGETHER = 150_000


class Postings:
    """Lists of documents by id. A place is the step from the list's last document, times `scale`, plus its flags."""

    def __init__(self, name: str, scale: int = 1) -> None:
        self.name, self._scale = name, scale
        self.starts: list[int] = []  # after `chunks`, the first id of each
        self._last = np.zeros(0, np.int64)
        self._parts: list[pl.DataFrame] = []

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
        table = pl.DataFrame({"id": ids, "places": places.astype(np.uint32)})
        self._parts.append(table.set_sorted("id").group_by("id").agg("places"))

    def chunks(self) -> Iterator[Chunk]:
        if not self._parts:
            return
        table = pl.concat(self._parts).group_by("id").agg(pl.col("places").explode()).sort("id")
        self._parts = []
        sizes = table["places"].list.len().to_numpy()
        cuts = np.flatnonzero(np.diff(np.cumsum(sizes, dtype=np.int64) // _PLACES_TOGETHER, prepend=-1))
        for start, stop in pairwise([*cuts.tolist(), table.height]):
            yield f"{self.name}-places-{len(self.starts)}", by_column(table[start:stop])
            self.starts.append(table["id"][start])

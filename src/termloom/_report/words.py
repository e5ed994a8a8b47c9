"""An index of the notes' words, for a report too large for the page to read through."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import polars as pl

from termloom._report.chunks import Chunk, by_column
from termloom._report.postings import Postings

FEWEST_WORDS = 2_000_000  # the page reads a smaller corpus in under a second
_COMPOUND = r"[\p{L}\p{N}\p{M}]+(?:[-‐‑–][\p{L}\p{N}\p{M}]+)*"  # as in spelling.js
_HYPHEN = re.compile("[-‐‑–]")
_LONGEST_WORD = 40


class WordIndex:
    def __init__(self) -> None:
        self.postings = Postings("word")
        self._ids: dict[str, int] = {}
        self._documents = np.zeros(0, np.int64)

    def add(self, notes: pl.DataFrame) -> None:
        """Take one shard's distinct documents, as `number` and `text`."""
        # Cutting at spaces is quick, and leaves the slow pattern to the few pieces that are distinct.
        pieces = notes.select("number", piece=pl.col("text").str.split(" ")).explode("piece").drop_nulls()
        distinct = pieces.select(pl.col("piece").unique())
        found = distinct.with_columns(compound=pl.col("piece").str.to_lowercase().str.extract_all(_COMPOUND))
        found = found.explode("compound").drop_nulls()
        compounds = found["compound"].unique().sort()
        pairs = [(one, self._id(word)) for one in compounds.to_list() for word in _words(one)]
        ids = pl.DataFrame(pairs, {"compound": pl.String, "id": pl.Int64}, orient="row")
        uses = pieces.join(found.join(ids, on="compound"), on="piece")
        packed = (uses["id"] * 2**32 + uses["number"]).unique()
        uses = pl.DataFrame({"id": packed // 2**32, "number": packed % 2**32})
        self.postings.add(uses)
        counts = np.bincount(uses["id"].to_numpy(), minlength=len(self._ids))
        counts[: len(self._documents)] += self._documents
        self._documents = counts

    def chunks(self) -> Iterator[Chunk]:
        words = pl.Series(list(self._ids), dtype=pl.String)
        yield "words", by_column(pl.DataFrame({"word": words, "documents": self._documents}))
        yield from self.postings.chunks()

    def _id(self, word: str) -> int:
        return self._ids.setdefault(word, len(self._ids))


def _words(compound: str) -> list[str]:
    """What finds a word with hyphens: its parts, and these joined. So "xray" finds "x-ray-guided"."""
    if compound.isalnum():
        words = [compound]
    else:
        parts = _HYPHEN.split(compound)
        words = [*parts, *map("".join, pairwise(parts)), "".join(parts)]
    return [word for word in words if len(word) <= _LONGEST_WORD]

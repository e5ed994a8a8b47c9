"""Each use of an abbreviation, with its row in the acronyms table."""

from __future__ import annotations

import polars as pl

from termloom._abbreviations.names import name_of
from termloom._store.result import Result


class SenseUses:
    """A row stands for all the spellings of a short form and its long form, so uses find it by `name` and `words`."""

    def __init__(self, result: Result, acronyms: pl.DataFrame) -> None:
        self._stage = result.require("uses")
        counts = result.table("sense_counts")
        words = counts.select("name", "long_form", "words").unique(["name", "long_form"], maintain_order=True)
        rows = _named(acronyms.select("acronym", "long_form")).with_row_index("id")
        self._rows = rows.join(words, on=["name", "long_form"], nulls_equal=True).select("id", "name", "words")

    def of_shard(self, shard: int, numbers: pl.DataFrame) -> pl.DataFrame:
        """`start`, `end` and the row as `id`, beside the columns of `numbers`, which has a row for each document."""
        uses = _named(self._stage.read("uses", shard, ["document", "start", "end", "acronym", "words"]))
        uses = uses.join(self._rows, on=["name", "words"], nulls_equal=True, maintain_order="left")
        return uses.select("start", "end", "id").hstack(numbers[uses["document"]])


def _named(table: pl.DataFrame) -> pl.DataFrame:
    spellings = table["acronym"].unique().to_list()
    return table.with_columns(name=pl.col("acronym").replace(spellings, list(map(name_of, spellings))))

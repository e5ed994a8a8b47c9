"""How a stage's tables, arrays and summary are declared."""

from __future__ import annotations

from dataclasses import dataclass

import polars as pl

TEXT, COUNT, REAL, FLAG = pl.String(), pl.Int64(), pl.Float64(), pl.Boolean()
PLACE, BYTE = pl.Int32(), pl.UInt8()  # a place is an offset, or the number of a token or document in its shard


@dataclass(frozen=True)
class Table:
    columns: dict[str, pl.DataType]
    sharded: bool = False
    further: str | None = None  # a pattern for columns whose names depend on the run
    stepwise: tuple[str, ...] = ()  # columns that are stored as steps from row to row, which pack far smaller


@dataclass(frozen=True)
class StageLayout:
    tables: dict[str, Table]
    summary: tuple[str, ...] = ()  # the names of its figures
    arrays: tuple[str, ...] = ()
    after: tuple[str, ...] = ()  # the stages that it is made from, whose keys are part of its own
    in_model: bool = False  # `apply` needs it. Such a stage holds no document, id or metadata.

"""A stage as an older format wrote it, and one whose tables are converted as they are read."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from termloom._store import Stage
from termloom._store.layout import TABLES, conform, table_file

Source = Callable[[Any], pl.DataFrame]  # takes the number of a shard, or None for a table that is not sharded


class OldStage(Stage):
    """Its files are decoded as formats 1 and 2 wrote them, whatever the layout says today."""

    def read(self, table: str, shard: int | None = None) -> pl.DataFrame:
        frame = pl.read_parquet(self.content(table_file(table, shard)))
        stepwise = ["first", "stop", "start", "end", "sentence"] if table == "spans" else []
        return frame.with_columns(pl.col(stepwise).cum_sum())


@dataclass(frozen=True)
class Converted(Stage):
    """It has no folder. A column or figure that the older format did not have is null: its value is not known."""

    origin: Stage = field(compare=False)  # the old stage that has its arrays
    sources: Mapping[str, Source] = field(compare=False)
    figures: Mapping[str, Any] = field(compare=False)
    warnings: list[str] = field(compare=False)
    private_warnings: list[str] = field(compare=False)
    shards: int = field(compare=False)

    @property
    def finished(self) -> bool:
        return True

    @cached_property
    def record(self) -> dict[str, Any]:
        summary = {name: self.figures.get(name) for name in self.layout.summary}
        return {"summary": summary, "warnings": self.warnings, "private_warnings": self.private_warnings}

    def holds(self, table: str) -> bool:
        return table in self.sources

    def read(self, table: str, shard: int | None = None) -> pl.DataFrame:
        frame = self.sources[table](shard)
        unknown = [pl.lit(None).alias(name) for name in TABLES[table].columns if name not in frame.columns]
        return conform(table, frame.with_columns(unknown))

    def read_array(self, name: str) -> np.ndarray:
        return self.origin.read_array(name)

    def copy_to(self, target: Stage) -> None:
        for table in self.sources:
            for shard in range(self.shards) if TABLES[table].sharded else [None]:
                target.write(table, self.read(table, shard), shard)
        for name in self.layout.arrays:
            target.write_array(name, self.read_array(name))
        target.finish(**self.record)


def unchanged(stage: Stage, *tables: str) -> dict[str, Source]:
    return {table: lambda shard, table=table: stage.read(table, shard) for table in tables}  # type: ignore[misc]


def path_for(name: str, old: Iterable[Stage]) -> Path:
    """The folder that a converted stage would have. Its key follows from all the run's old stages."""
    paths = [stage.path for stage in old]
    key = hashlib.sha256(" ".join(path.name for path in paths).encode()).hexdigest()[:16]
    return paths[0].with_name(f"{name}-{key}")

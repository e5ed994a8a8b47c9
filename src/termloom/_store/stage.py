"""One stage's folder: files that appear whole or not at all, and a record that seals them."""

from __future__ import annotations

import io
import json
import shutil
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from termloom._disk import PARTIAL_FILES, move, remove, write_atomically
from termloom._errors import TermloomError
from termloom._forks import refuse_if_stuck
from termloom._lazy import lazy
from termloom._store.layout import LAYOUT, STAGE_RECORD, TABLES, conform, table_file
from termloom._store.schema import StageLayout


def damaged(path: Path) -> TermloomError:
    return TermloomError(f"The saved run is damaged: {path} is missing or altered. Restore it, or make the run again.")


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        raise damaged(path) from None
    if not isinstance(content, dict):
        raise damaged(path)
    return content


def _checksum(path: Path) -> int:
    return zlib.crc32(path.read_bytes())


def _record_checksum(record: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(record, sort_keys=True).encode())


@dataclass(frozen=True)
class Stage:
    """Writing is idempotent, so an interrupted stage goes on from the files that it has."""

    path: Path  # the stage's name, a hyphen, and its key

    @property
    def layout(self) -> StageLayout:
        return LAYOUT[self.path.name.partition("-")[0]]

    @property
    def record_path(self) -> Path:
        return self.path / STAGE_RECORD

    @property
    def finished(self) -> bool:
        return self.record_path.exists()

    @cached_property
    def record(self) -> dict[str, Any]:
        record = read_json(self.record_path)
        if record.pop("checksum", None) != _record_checksum(record) or any(Path(n).name != n for n in record["files"]):
            raise damaged(self.record_path)
        return record

    @property
    def summary(self) -> dict[str, Any]:
        return self.record["summary"]

    def finish(
        self, summary: dict[str, Any] | None = None, warnings: Iterable[str] = (), private_warnings: Iterable[str] = ()
    ) -> None:
        """Seal the stage. `warnings` hold only counts, and may be shared; `private_warnings` quote the user's edits."""
        summary = summary or {}
        assert summary.keys() == set(self.layout.summary), f"{self.path.name} must have its declared summary"
        for leftover in self.path.glob(PARTIAL_FILES):
            remove(leftover)
        files = {path.name: _checksum(path) for path in sorted(self.path.iterdir())}
        record = {
            "summary": summary,
            "warnings": list(warnings),
            "private_warnings": list(private_warnings),
            "files": files,
        }
        write_atomically(
            self.record_path, json.dumps(record | {"checksum": _record_checksum(record)}, indent=1).encode()
        )

    def verify(self) -> None:
        for name in self.record["files"]:
            self.content(name)

    def content(self, name: str) -> bytes:
        """A file's bytes; in a finished stage, only if they are as they were written."""
        refuse_if_stuck()
        try:
            content = (self.path / name).read_bytes()
        except FileNotFoundError:
            raise (damaged(self.path / name) if self.path.is_dir() else self._replaced()) from None
        if self.finished and zlib.crc32(content) != self.record["files"].get(name):
            raise damaged(self.path / name)
        return content

    def _replaced(self) -> TermloomError:
        run = self.path.parent.parent
        return TermloomError(f"{run} was run again or removed after it was opened. Open it again with termloom.load.")

    def holds(self, table: str) -> bool:
        """Whether this finished stage has a table. Some are made only with topics or groups."""
        return table_file(table, 0 if TABLES[table].sharded else None) in self.record["files"]

    def has_written(self, table: str, shard: int | None = None) -> bool:
        return (self.path / table_file(table, shard)).exists()

    def write(self, table: str, frame: pl.DataFrame, shard: int | None = None) -> pl.DataFrame:
        """Write the columns of `frame` that the layout declares for a table, and give what reading it would."""
        assert self.layout.tables[table].sharded == (shard is not None)
        buffer, frame = io.BytesIO(), conform(table, frame)
        steps = (pl.col(name) - pl.col(name).shift(fill_value=0) for name in TABLES[table].stepwise)
        frame.with_columns(steps).write_parquet(buffer, compression_level=3, statistics=False)
        write_atomically(self.path / table_file(table, shard), buffer.getbuffer())
        if shard is None:
            self._parsed[table] = frame.rechunk()
        return frame

    def take(self, table: str, shard: int, other: Stage) -> None:
        """Move a shard here from an unfinished stage."""
        move(other.path / table_file(table, shard), self.path / table_file(table, shard))

    def borrow(self, table: str, shard: int, other: Stage, other_shard: int) -> None:
        """Copy a shard here from a finished stage."""
        write_atomically(self.path / table_file(table, shard), other.content(table_file(table, other_shard)))

    def copy_to(self, target: Stage) -> None:
        """Fill an empty stage with all that this one holds."""
        for name in self.record["files"]:
            (target.path / name).write_bytes(self.content(name))
        shutil.copyfile(self.record_path, target.record_path)

    def read(self, table: str, shard: int | None = None) -> pl.DataFrame:
        """A whole table that is finished, or was written here, is kept once parsed. Its file is checked each time."""
        content = self.content(table_file(table, shard))
        if table in self._parsed:
            return self._parsed[table].clone()
        frame = pl.read_parquet(content)
        if TABLES[table].stepwise:
            frame = frame.with_columns(pl.col(TABLES[table].stepwise).cum_sum())
        if shard is None and self.finished:
            self._parsed[table] = frame.clone()
        return frame

    @lazy
    def _parsed(self) -> dict[str, pl.DataFrame]:
        return {}

    def __getstate__(self) -> dict[str, Any]:
        """A worker reads for itself what it needs. A record lists every shard, and so is too long for each task."""
        return {"path": self.path}

    def write_array(self, name: str, array: np.ndarray) -> None:
        assert name in self.layout.arrays
        buffer = io.BytesIO()
        np.save(buffer, array, allow_pickle=False)
        write_atomically(self.path / f"{name}.npy", buffer.getbuffer())

    def read_array(self, name: str) -> np.ndarray:
        return np.load(io.BytesIO(self.content(f"{name}.npy")), allow_pickle=False)

"""Typed tables: Parquet, and pandas or Polars frames."""

from __future__ import annotations

import io
import json
from collections.abc import Iterable, Iterator
from datetime import datetime, time
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from termloom._corpus.decoding import decoded_lines
from termloom._corpus.files import File
from termloom._corpus.names import column_key, unique_names
from termloom._corpus.records import LARGEST_UNSTREAMED, Row, Unreadable

_BATCH = 5000


def read_parquet(file: File) -> Iterator[Row]:
    source: Path | io.BytesIO = file.path
    if file.is_gzipped():
        source = io.BytesIO(file.read_bytes(LARGEST_UNSTREAMED))
    try:
        yield from read_frames([pl.scan_parquet(source, glob=False, hive_partitioning=False)], file.name)
    except pl.exceptions.PolarsError:
        raise Unreadable(f"{file.name} is damaged or no Parquet file. Write it again.") from None


def is_frame(source: object) -> bool:
    is_pandas = hasattr(type(source), "itertuples")
    return is_pandas or isinstance(source, pl.DataFrame | pl.LazyFrame)


def read_frames(frames: Iterable[Any], name: str, id_column: str | None = None) -> Iterator[Row]:
    """The rows of frames that are parts of one table. `id_column` may name a pandas index."""
    number = 0
    for frame in frames:
        for columns, rows in _parts(frame, id_column):
            names = unique_names(map(str, columns))
            for values in rows:
                number += 1
                yield Row(f"{name}, row {number}", dict(zip(names, map(as_text, values), strict=True)))


def _parts(frame: Any, id_column: str | None) -> Iterator[tuple[Iterable[Any], Iterable[tuple[Any, ...]]]]:
    if isinstance(frame, pl.LazyFrame):
        for batch in frame.collect_batches(chunk_size=_BATCH):
            yield batch.columns, batch.iter_rows()
    elif isinstance(frame, pl.DataFrame):
        yield frame.columns, frame.iter_rows()
    else:
        frame = _with_index(frame, id_column)
        yield frame.columns, frame.itertuples(index=False, name=None)


def _with_index(frame: Any, id_column: str | None) -> Any:
    """A pandas index that has a name is a column like any other. Any index answers to id_column="index"."""
    columns = {column_key(str(column)) for column in frame.columns}
    if id_column == "index" and "index" not in columns:
        return frame.assign(index=frame.index.to_flat_index())
    levels = [level for level in frame.index.names if level is not None and column_key(str(level)) not in columns]
    return frame.reset_index(levels) if levels else frame


def is_missing(value: Any) -> bool:
    """None, NaN, and pandas' NA and NaT, which are known by name so that pandas is not imported."""
    if isinstance(value, float | np.floating | Decimal):
        return bool(value != value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def as_text(value: Any) -> str | None:
    """A typed cell as a CSV file would hold it."""
    if isinstance(value, str):
        return value
    if is_missing(value):
        return None
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    if isinstance(value, Decimal):  # a database's NUMBER, which is padded with zeros to its scale
        digits = f"{value:f}"
        return digits.rstrip("0").removesuffix(".") if "." in digits else digits
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, np.bool_):
        return json.dumps(bool(value))
    if isinstance(value, bool | list | dict):
        return json.dumps(value, default=str, ensure_ascii=False)
    if isinstance(value, bytes):
        return "".join(line for line, _ in decoded_lines(io.BytesIO(value), None, "replace", len(value) + 1))
    return str(value)

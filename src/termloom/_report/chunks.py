"""A report's data comes in named pieces of JSON, which the page opens as it needs them."""

from __future__ import annotations

import polars as pl

Chunk = tuple[str, str]
INDEX_ROWS = 20_000  # of a searchable list, in one chunk


def by_column(frame: pl.DataFrame) -> str:
    return frame.select(pl.all().implode()).write_ndjson()


def nested(frame: pl.DataFrame, key: str, name: str, *columns: str) -> pl.DataFrame:
    """For each value of `key`, its rows as one list."""
    return frame.group_by(key).agg(pl.struct(columns).alias(name))

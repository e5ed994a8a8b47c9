"""The frames that users are given."""

from __future__ import annotations

from typing import Any

import polars as pl


class Table(pl.DataFrame):
    """A Polars frame. Its `to_pandas` needs no pyarrow, which is larger than any library that termloom needs."""

    def to_pandas(self, **options: Any) -> Any:
        if options:
            return super().to_pandas(**options)
        import pandas

        return pandas.DataFrame({column.name: column.to_numpy() for column in self})

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle must not name this class, which is no public one."""
        return pl.DataFrame, (), self.__getstate__()

"""Choosing rows by --where."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from termloom._corpus.names import column_key, find_column
from termloom._corpus.records import Log
from termloom._errors import TermloomError


class Selection:
    """Keeps a row that has any of the values in each of the columns. Case and outer spaces do not count."""

    def __init__(self, where: Mapping[str, Sequence[str]] | None, log: Log) -> None:
        self._where, self._log = where or {}, log
        self._wanted: dict[str, set[str]] = {}
        for column, values in self._where.items():
            self._wanted.setdefault(column_key(column), set()).update(map(_comparable, values))
        self._keys: dict[str, str] = {}  # of every column met
        self._matched: set[tuple[str, str]] = set()
        self._kept = 0

    def keeps(self, cells: Mapping[str, str | None]) -> bool:
        """Whether to read this row. One that is left out is counted."""
        if not self._wanted:
            return True
        values = dict.fromkeys(self._wanted, "")
        for column, cell in cells.items():
            if column not in self._keys:
                self._keys[column] = column_key(column)
            if self._keys[column] in values:
                values[self._keys[column]] = _comparable(cell)
        matches = {(key, value) for key, value in values.items() if value in self._wanted[key]}
        self._matched |= matches
        if len(matches) < len(self._wanted):
            self._log.left_out += 1
            return False
        self._kept += 1
        return True

    def check(self) -> None:
        """After the last row, refuse a column or a value that no row had: it is likely to be mistyped."""
        if not (self._kept or self._log.left_out):
            return
        for column, values in self._where.items():
            find_column(column, list(self._keys), "--where", "the input")
            for value in values:
                if (column_key(column), _comparable(value)) not in self._matched:
                    raise TermloomError(
                        f"--where: no row has {value!r} in column {column!r}. The whole cell must match, in any case."
                    )
        if not self._kept:
            raise TermloomError("--where: each value is in some row, but no row matches in all the columns. Drop one.")


def _comparable(value: str | None) -> str:
    return (value or "").strip().casefold()

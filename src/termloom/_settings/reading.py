"""Settings of reading the input."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from numbers import Real
from typing import Any, Literal

from termloom._errors import TermloomError
from termloom._settings.spec import setting


def _several(given: Any) -> list[Any]:
    if isinstance(given, set | frozenset):
        return sorted(given, key=str)
    return list(given) if isinstance(given, list | tuple) else [given]


def _checked_columns(given: Any) -> str | list[str] | None:
    """One name stays a string, as does a list of one."""
    names = _several(given)
    if not all(isinstance(name, str) for name in names):
        raise TermloomError("--text-column must be a column's name, or a list of names.")
    if len(names) > 1:
        return names
    return names[0] if names else None


def _checked_where(given: Any) -> dict[str, list[str]]:
    """Each column's values, from "COLUMN=VALUE", a list of those, or a dict of columns and their values."""
    pairs = []
    if isinstance(given, Mapping):
        for column, values in given.items():
            if not _several(values):
                raise TermloomError(f"--where: give at least one value for column {column!r}.")
            pairs += [(str(column), _as_cell(value)) for value in _several(values)]
    else:
        for condition in _several(given):
            column, equals, value = str(condition).partition("=")
            if not (column.strip() and equals):
                raise TermloomError("--where must be COLUMN=VALUE, as in --where specialty=Cardiology.")
            pairs.append((column.strip(), value))
    where: dict[str, list[str]] = {}
    for column, value in pairs:
        where.setdefault(column, []).append(value)
    return where


def _as_cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    if not isinstance(value, str | Real | date):
        raise TermloomError("--where: a value must be text, a number, a date, or true or false.")
    return str(value)


@dataclass(frozen=True)
class ReadSettings:
    """Input"""

    text_column: str | list[str] | None = setting(
        None,
        "The column that holds the text. Repeat it, and each becomes a section under its name.",
        metavar="COLUMN",
        check=_checked_columns,
    )
    id_column: str | None = setting(None, "The column that names each document.", metavar="COLUMN")
    patient_column: str | None = setting(
        None, "The column that says whose note each is. Found by itself if it has a usual name.", metavar="COLUMN"
    )
    where: dict[str, list[str]] | None = setting(
        None,
        "Read only these rows. Repeatable: any value of one column, and all the columns.",
        metavar="COLUMN=VALUE",
        check=_checked_where,
    )
    group_by: str | None = setting(None, "A column to compare terms and topics by.", metavar="COLUMN")
    date_column: str | None = setting(None, "A column of dates, to compare periods.", metavar="COLUMN")
    date_order: Literal["day-first", "month-first", "year-first"] | None = setting(
        None, "How to read a date such as 01/02/2024 or 240102."
    )
    encoding: str | None = setting(None, "The files' encoding, if not UTF-8, UTF-16 or Windows-1252.", metavar="NAME")

    @property
    def text_columns(self) -> list[str]:
        """The text columns that the user named, if any."""
        return _several(self.text_column) if self.text_column else []

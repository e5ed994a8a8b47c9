"""Dates in the spellings that exports use."""

from __future__ import annotations

import re
from collections.abc import Mapping
from datetime import date, datetime, timedelta
from typing import Literal, NamedTuple

import polars as pl
from dateutil import parser

from termloom._errors import TermloomError

_YEAR_LAST = re.compile(r"(?<![\d:/.-])(\d\d?)([-/.]| (?=\d\d? \d{4})) ?(\d\d?)\2 ?(\d{4}|\d\d)\b")
_MISSING = re.compile(r"#?n/?a|<na>|null|none|nan|nat|unknown|[-.?]|\\n|0000-00-00[ 0:]*", re.IGNORECASE)
_YEAR_MONTH = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])")
_DIGITS_OF_A_TIME = re.compile(_YEAR_MONTH.pattern + r"(0[1-9]|[12]\d|3[01])([01]\d|2[0-3])([0-5]\d){0,2}")
_QUARTERS = (
    re.compile(r"(?P<year>\d{4})[-/ ]?Q(?P<quarter>[1-4])", re.IGNORECASE),
    re.compile(r"Q(?P<quarter>[1-4])[-/ ]?(?P<year>\d{4})", re.IGNORECASE),
)
_SAS_TIME = re.compile(r"(?<=\d[A-Za-z]{3}\d{4}):|(?<=\d[A-Za-z]{3}\d\d):")  # the first colon of 31MAR2024:10:30:00
_EXCEL_EPOCH, _UNIX_EPOCH = date(1899, 12, 30), date(1970, 1, 1)


class When(NamedTuple):
    first_day: date
    precision: Literal["day", "month", "quarter", "year"] = "day"


class _Pair(NamedTuple):
    """The numbers before the year in 01/02/2024, of which either may be the day."""

    first: int
    second: int


def parse_dates(places: Mapping[str, str], order: str | None) -> dict[str, When | None]:
    """Each distinct value's date, or None for a missing one such as "n/a".

    `places` has the first place where each value stands, for messages. One column has one `order` of day and month,
    which is read off the values unless it is given.
    """
    pairs = {value: _Pair(int(found[1]), int(found[3])) for value in places if (found := _YEAR_LAST.search(value))}
    order = order or _evident_order(pairs, places)
    # 201103 is a month, unless the column's other six-digit values show that they are days.
    months = all(_YEAR_MONTH.fullmatch(value) for value in places if re.fullmatch(r"\d{6}", value))
    dates: dict[str, When | None] = {}
    for value, place in places.items():
        try:
            dates[value] = _parse_date(value, pairs.get(value), order, months)
        except (ValueError, OverflowError):
            reading = f" with the {order.replace('-', ' ')}" if value in pairs else ""
            raise TermloomError(f"{place}: the date cannot be read{reading}. Write it as 2024-03-31.") from None
    return dates


def _evident_order(pairs: Mapping[str, _Pair], places: Mapping[str, str]) -> str:
    """The order that a column's dates show: a number over 12 can only be the day."""
    day_first = next((value for value, pair in pairs.items() if pair.first > 12), None)
    month_first = next((value for value, pair in pairs.items() if pair.second > 12), None)
    if day_first and month_first:
        raise TermloomError(
            f"{places[day_first]} puts the day first, and {places[month_first]} the month. Write all dates one way."
        )
    if day_first:
        return "day-first"
    unclear = next((value for value, pair in pairs.items() if pair.first != pair.second), None)
    if unclear and not month_first:
        raise TermloomError(
            f"{places[unclear]}: the date could have its day or its month first. "
            "Give --date-order day-first or month-first."
        )
    return "month-first"


def _parse_date(value: str, pair: _Pair | None, order: str, months: bool) -> When | None:
    """One value's date. Raises ValueError or OverflowError if it cannot be read."""
    if _MISSING.fullmatch(value):
        return None
    day_first = False
    if pair is not None:
        day_first = order == "day-first"
        month = pair.second if day_first else pair.first
        if month > 12:  # dateutil would swap the two without a word
            raise ValueError
    return _numeric(value, months) or _spelled(value, day_first)


def with_dates(
    rows: pl.DataFrame, dates: Mapping[str, When | None], column: str, precision_column: str | None
) -> pl.DataFrame:
    """`rows` with each value of `column` replaced by its first day, and if asked, a column of its precision."""
    found = [dates.get(value) for value in rows[column]]
    if precision_column:
        rows = rows.with_columns(pl.Series(precision_column, [when and when.precision for when in found], pl.String))
    return rows.with_columns(pl.Series(column, [when and when.first_day for when in found], pl.Date))


def _numeric(value: str, months: bool) -> When | None:
    """A date that is one number, or None. With `months`, six digits are a year and a month."""
    number = re.fullmatch(r"(-?(\d+))(\.\d+)?", value)
    if not number:
        return None
    whole, digits = number[1], len(number[2])
    if digits == 4 and number[3] in (None, ".0") and int(whole) >= 1000:
        return When(date(int(whole), 1, 1), "year")
    if digits == 5:
        return When(_EXCEL_EPOCH + timedelta(days=int(whole)))
    if months and _YEAR_MONTH.fullmatch(whole):
        return When(date(int(whole[:4]), int(whole[4:]), 1), "month")
    if _DIGITS_OF_A_TIME.fullmatch(whole):
        return When(date.fromisoformat(whole[:8]))
    if digits < 9:
        return None
    # Unix time, in seconds up to ten digits, then in milliseconds, microseconds and nanoseconds.
    per_second = 1000 ** ((digits - 8) // 3)
    return When(_UNIX_EPOCH + timedelta(days=int(whole) // per_second // 86_400))


def _spelled(value: str, day_first: bool) -> When:
    for pattern in _QUARTERS:
        if quarter := pattern.fullmatch(value):
            return When(date(int(quarter["year"]), 3 * int(quarter["quarter"]) - 2, 1), "quarter")

    def parsed(default: datetime) -> date:
        return parser.parse(_SAS_TIME.sub(" ", value), default=default, dayfirst=day_first, ignoretz=True).date()

    first_day = parsed(datetime(1, 1, 1))
    if first_day.year < 1000:
        raise ValueError
    if first_day.day > 1:
        return When(first_day)
    # What the value leaves out comes from the default, and so changes with it.
    other = parsed(datetime(1, 12, 28))
    if other.month != first_day.month:
        return When(first_day, "year")
    return When(first_day, "day" if other == first_day else "month")

"""Dates in the spellings that exports use."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Literal, NamedTuple

import polars as pl
from dateutil import parser

from termloom._corpus.names import NO_VALUE
from termloom._errors import TermloomError

_THREE_NUMBERS = re.compile(r"(?<![\d:/.-])(\d\d?)([-/.]| (?=\d\d? \d{4})) ?(\d\d?)\2 ?(\d{4}|\d\d)\b")
_UNPARTED = re.compile(r"(\d\d)(\d\d)((?:19|20)\d\d|\d\d)(?:\.0|[ T]\d\d?:.*)?")  # 240304 and 04032024
_ORDERS = {"day-first": (2, 1, 0), "month-first": (2, 0, 1), "year-first": (0, 1, 2)}  # places of year, month and day
_MISSING = re.compile(rf"{NO_VALUE}|0000-00-00[ 0:]*", re.IGNORECASE)
_YEAR_MONTH = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])")
_DIGITS_OF_A_TIME = re.compile(_YEAR_MONTH.pattern + r"(0[1-9]|[12]\d|3[01])([01]\d|2[0-3])([0-5]\d){0,2}")
_QUARTERS = (
    re.compile(r"(?P<year>\d{4})[-/ ]?Q(?P<quarter>[1-4])", re.IGNORECASE),
    re.compile(r"Q(?P<quarter>[1-4])[-/ ]?(?P<year>\d{4})", re.IGNORECASE),
)
_SAS_TIME = re.compile(r"(?<=\d[A-Za-z]{3}\d{4}):|(?<=\d[A-Za-z]{3}\d\d):")  # the first colon of 31MAR2024:10:30:00
_YEARS = parser.parserinfo()  # puts a year of two digits within fifty years of this one
_EXCEL_EPOCH, _UNIX_EPOCH = date(1899, 12, 30), date(1970, 1, 1)


class When(NamedTuple):
    first_day: date
    precision: Literal["day", "month", "quarter", "year"] = "day"


_Numbers = tuple[str, str, str]  # of a date such as 01/02/24, in the order in which they are written


def parse_dates(places: Mapping[str, str], order: str | None) -> dict[str, When | None]:
    """Each distinct value's date, or None for a missing one such as "n/a".

    `places` has the first place where each value stands, for messages. One column has one `order` of day, month and
    year, which is read off the values unless it is given.
    """
    # 201103 is a month, unless the column's other six-digit values show that they are days.
    months = all(_YEAR_MONTH.match(value) for value in places if re.fullmatch(r"\d{6}(\.0)?", value))
    unordered = {value: numbers for value in places if (numbers := _numbers(value, months))}
    order = order or _evident_order(unordered, places)
    dates: dict[str, When | None] = {}
    for value, place in places.items():
        try:
            if value in unordered:
                dates[value] = When(_in_order(unordered[value], order))
            else:
                dates[value] = None if _MISSING.fullmatch(value) else _numeric(value, months) or _spelled(value)
        except (ValueError, OverflowError):
            reading = f" with the {order.replace('-', ' ')}" if value in unordered else ""
            raise TermloomError(f"{place}: the date cannot be read{reading}. Write it as 2024-03-31.") from None
    return dates


def _numbers(value: str, months: bool) -> _Numbers | None:
    """The numbers of a date that does not show their order."""
    if found := _THREE_NUMBERS.search(value):
        return found[1], found[3], found[4]
    if not months and re.fullmatch(r"\d{5}(\.0)?", value):  # among days of six digits, it has lost its first zero
        value = "0" + value
    if (found := _UNPARTED.fullmatch(value)) and not (months and re.fullmatch(r"\d{6}(\.0)?", value)):
        return found[1], found[2], found[3]
    return None


def _in_order(numbers: _Numbers, order: str) -> date:
    """Raises ValueError if the numbers are no date in this order."""
    year, month, day = (numbers[at] for at in _ORDERS[order])
    if len(year) == 1:
        raise ValueError
    return date(_YEARS.convertyear(int(year), century_specified=len(year) == 4), int(month), int(day))


def _evident_order(unordered: Mapping[str, _Numbers], places: Mapping[str, str]) -> str:
    """The one order in which all of a column's values are dates."""
    readings: dict[str, dict[str, date]] = {order: {} for order in _ORDERS}
    for order, days in readings.items():
        for value, numbers in unordered.items():
            with suppress(ValueError):
                days[value] = _in_order(numbers, order)
    whole = [order for order, days in readings.items() if len(days) == len(unordered)]
    if not whole:
        usual, *others = sorted(readings, key=lambda order: -len(readings[order]))
        odd = next(value for value in unordered if value not in readings[usual])
        for other in others:
            plain = next((value for value in readings[usual] if value not in readings[other]), None)
            if plain and odd in readings[other]:
                raise TermloomError(
                    f"{places[plain]} puts the {usual.replace('-', ' ')}, and {places[odd]} the "
                    f"{other.removesuffix('-first')}. Write all dates one way."
                )
        return usual  # the odd value is then reported as no date
    # No note is written in the future, so 31/03/24 is not in 2031 while it can be in 2024.
    past = [order for order in whole if all(day <= date.today() for day in readings[order].values())]
    if past and "year-first" in whole and "year-first" not in past:
        whole.remove("year-first")
    for value in unordered:
        if len({readings[order][value] for order in whole}) > 1:
            parts = " or its ".join(order.removesuffix("-first") for order in whole)
            raise TermloomError(
                f"{places[value]}: the date could have its {parts} first. Give --date-order {' or '.join(whole)}."
            )
    return whole[0]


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


def _spelled(value: str) -> When:
    for pattern in _QUARTERS:
        if quarter := pattern.fullmatch(value):
            return When(date(int(quarter["year"]), 3 * int(quarter["quarter"]) - 2, 1), "quarter")

    def parsed(default: datetime) -> date:
        return parser.parse(_SAS_TIME.sub(" ", value), default=default, ignoretz=True).date()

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

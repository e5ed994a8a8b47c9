"""Periods on a scale of time, for the page's charts and the exported ones."""

from __future__ import annotations

import numpy as np
import polars as pl

from termloom._query.groups import NO_VALUE

_TAIL = 0.1  # of the documents, at either end; the periods between those are never stray
_LEAST_GAP = 3  # years


def in_years(period: str) -> float:
    """Months, quarters and years on one scale."""
    year, _, part = period.partition("-")
    if part.startswith("Q"):
        return int(year) + (int(part[1:]) - 1) / 4
    return int(year) + (int(part or 1) - 1) / 12


def dated_periods(groups: pl.DataFrame) -> pl.DataFrame:
    """The periods among some rows with `by` and `value`, in order of time."""
    return groups.filter(pl.col("value") != NO_VALUE, by="period").sort("value")


def stray_periods(groups: pl.DataFrame) -> list[str]:
    """The periods that a long gap parts from most of the documents, as when a date of birth is taken for a note's."""
    periods = dated_periods(groups)
    if periods.is_empty():
        return []
    years, total = np.array([in_years(value) for value in periods["value"]]), periods["documents"].cum_sum().to_numpy()
    first, last = np.searchsorted(total, total[-1] * np.array([_TAIL, 1 - _TAIL]))
    gaps = np.diff(years, prepend=years[0]) > max(_LEAST_GAP, 2 * (years[last] - years[first]))
    stretch = gaps.cumsum()
    return periods["value"].filter(stretch != stretch[first]).to_list()

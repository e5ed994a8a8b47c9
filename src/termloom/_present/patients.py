"""Counting patients. Their notes may lie in any shard, so these counts do not add up as the others do."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import polars as pl

from termloom._qualify.scopes import IS_PRESENT

_PAIRS_AT_ONCE = 20_000_000  # of a term and a patient


def patient_numbers(patients: pl.Series) -> pl.Series:
    """A number for each patient; null where the cell is empty."""
    return patients.cast(pl.String).rank("dense").cast(pl.UInt32).alias("patient")


def count_patients(mentions: Callable[[], Iterable[pl.DataFrame]], total: int) -> pl.DataFrame:
    """By `term_id`: `patient_frequency`, and the `present_patient_frequency` who have or had it.

    `mentions` gives the shards anew each time, with flags and `patient`. `total` is their length, which decides
    in how many passes the terms are taken.
    """
    passes, counts = total // _PAIRS_AT_ONCE + 1, []
    for turn in range(passes):
        wanted = (pl.col("term_id") % passes == turn) & pl.col("patient").is_not_null()
        pairs = pl.concat(
            part.filter(wanted).group_by("term_id", "patient").agg(present=IS_PRESENT.any()) for part in mentions()
        )
        pairs = pairs.group_by("term_id", "patient").agg(pl.col("present").any())
        counts.append(
            pairs.group_by("term_id").agg(patient_frequency=pl.len(), present_patient_frequency=pl.sum("present"))
        )
    return pl.concat(counts)

"""What is marked in each document of a shard: mentions, abbreviations, sections, and the scopes of the flags."""

from __future__ import annotations

import numpy as np
import polars as pl

from termloom._settings.cues import ABSENT, FLAGS
from termloom._store.result import Result

# One bit for each flag, and then these. The page gets the same names.
_BIT_NAMES = *FLAGS, "present", "outermost", "longest", "copied", "in_abbreviation"
BITS = {name: 1 << place for place, name in enumerate(_BIT_NAMES)}
POSTED_BITS = BITS["longest"]  # postings keep those below it


def flag_bits() -> pl.Expr:
    """A mention's bits. `outermost` marks one that is both present and longest, as comparisons count them."""
    conditions = {flag: pl.col(flag).fill_null(False) for flag in FLAGS}
    present = ~pl.any_horizontal(conditions[flag] for flag in ABSENT)
    conditions |= {"present": present, "outermost": present & pl.col("longest"), "longest": pl.col("longest")}
    return pl.sum_horizontal(condition.cast(pl.Int64) * BITS[name] for name, condition in conditions.items())


def flattened(spans: pl.DataFrame, name: str, *columns: str) -> pl.DataFrame:
    """By document `number`, one list: for each span its step from the last `start`, its length, and these columns.

    The spans must be in the order of their documents.
    """
    start, end = pl.col("start").cast(pl.Int64), pl.col("end").cast(pl.Int64)
    step = pl.when(pl.col("number") == pl.col("number").shift()).then(start.diff()).otherwise(start)
    values = spans.select(step, end - start, *(pl.col(column).cast(pl.Int64) for column in columns))
    numbers = np.repeat(spans["number"].to_numpy(), values.width)
    return (
        pl.DataFrame({"number": numbers, name: values.to_numpy().ravel()})
        .set_sorted("number")
        .group_by("number")
        .agg(name)
    )


def stretches(result: Result, shard: int, numbers: pl.DataFrame) -> list[pl.DataFrame]:
    """The shard's `sections` and `scopes` by document. `numbers` has each `document_id` with its `number`, in order."""
    found = []
    if result.has("sections"):
        rows = result.require("sections").read("sections", shard)
        rows = rows.join(numbers, on="document_id", maintain_order="left")
        found += [flattened(rows, "sections"), _labels(rows, sectionKinds="section")]
    if result.has("scopes"):
        rows = result.require("scopes").read("scopes", shard)
        rows = rows.sort("document", maintain_order=True)
        rows = rows.with_columns(numbers["number"].gather(rows["document"]), bit=pl.col("flag").replace_strict(BITS))
        found += [flattened(rows, "scopes", "bit", "closed"), _labels(rows, cues="cue")]
    return found


def _labels(rows: pl.DataFrame, **columns: str) -> pl.DataFrame:
    return rows.group_by("number").agg(**columns)

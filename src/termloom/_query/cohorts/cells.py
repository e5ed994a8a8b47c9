"""From the status of each mention to that of each note and patient, and to the conditions that join others."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import polars as pl

from termloom._query.cohorts.judging import ABSENT, PRESENT, STATUSES, UNCERTAIN
from termloom._settings.conditions import Condition, in_working_order

RANKED = pl.Enum(STATUSES)
_BEST = pl.col("status").cast(RANKED).min().cast(pl.String)


def note_cells(evidence: pl.DataFrame) -> pl.DataFrame:
    """By `condition` and `document_id`, for the notes that speak of it: the `status`, and whether it has `ended`."""
    speaking = evidence.filter("speaks").group_by("condition", "document_id")
    return speaking.agg(status=_BEST, ended=pl.col("ended").any())


def with_verdicts(cells: pl.DataFrame, verdicts: pl.DataFrame) -> pl.DataFrame:
    """The cells as reviewers have settled them. A note that was rightly left empty stays so."""
    both = cells.join(verdicts, on=["condition", "document_id"], how="full", coalesce=True)
    agrees = (pl.col("verdict") == ABSENT) & pl.col("status").is_null()
    both = both.filter(~(agrees & pl.col("ended").is_null()).fill_null(False))
    status = pl.when(agrees).then(None).otherwise(pl.coalesce("verdict", "status"))
    return both.select("condition", "document_id", status=status, ended=pl.col("ended").fill_null(False))


def patient_cells(cells: pl.DataFrame, documents: pl.DataFrame, conditions: Sequence[Condition]) -> pl.DataFrame:
    """By `condition` and `patient_id`: the best `status` of their notes, or that of the latest if the past is left out.

    Where the latest notes disagree, or have no date to tell which is the latest, it is uncertain.
    """
    cells = cells.join(documents.drop_nulls("patient_id"), on="document_id")
    is_now = pl.col("condition").is_in([condition.name for condition in conditions if not condition.historical])
    is_latest = (pl.col("date") == pl.col("date").max().over("condition", "patient_id")).fill_null(True)
    says_not = (pl.col("status") == ABSENT) | (pl.col("status").is_null() & pl.col("ended"))
    disputed = is_now.first() & (pl.col("status") == PRESENT).any() & says_not.any()
    status = pl.when(disputed).then(pl.lit(UNCERTAIN)).otherwise(_BEST)
    return cells.filter(~is_now | is_latest).group_by("condition", "patient_id").agg(status=status)


def as_columns(units: pl.DataFrame, cells: pl.DataFrame, conditions: Sequence[Condition]) -> pl.DataFrame:
    """`units`, whose one column is of document or patient ids, with a column of statuses for each condition."""
    unit = units.columns[0]
    for condition in in_working_order(conditions):
        if condition.members:
            units = units.with_columns(_joined(condition).alias(condition.name))
        else:
            column = cells.filter(condition=condition.name).select(unit, pl.col("status").alias(condition.name))
            units = units.join(column, on=unit, how="left", maintain_order="left")
    return units.select(unit, *(condition.name for condition in conditions))


def _has(name: str, *statuses: str) -> pl.Expr:
    return pl.col(name).is_in(statuses).fill_null(False)


def steps_of(condition: Condition) -> Iterator[tuple[str, list[str], pl.Expr]]:
    """The steps of a condition that joins others: each one's key, its members, and which rows pass it for certain."""
    yield from (("all", [name], _has(name, PRESENT)) for name in condition.all)
    if condition.any:
        yield "any", condition.any, pl.any_horizontal(_has(name, PRESENT) for name in condition.any)
    yield from (("none", [name], ~_has(name, PRESENT, UNCERTAIN)) for name in condition.none)


def _joined(condition: Condition) -> pl.Expr:
    """Present if every step is passed, and uncertain if they all may be. Absent if the notes say that one is not."""
    may_pass = [_has(name, PRESENT, UNCERTAIN) for name in condition.all]
    may_pass += [~_has(name, PRESENT) for name in condition.none]
    fails = [*(_has(name, ABSENT) for name in condition.all), *(_has(name, PRESENT) for name in condition.none)]
    if condition.any:
        may_pass.append(pl.any_horizontal(_has(name, PRESENT, UNCERTAIN) for name in condition.any))
        fails.append(pl.all_horizontal(_has(name, ABSENT) for name in condition.any))
    return (
        pl.when(pl.all_horizontal(passes for _, _, passes in steps_of(condition)))
        .then(pl.lit(PRESENT))
        .when(pl.all_horizontal(may_pass))
        .then(pl.lit(UNCERTAIN))
        .when(pl.any_horizontal(False, *fails))
        .then(pl.lit(ABSENT))
    )


def steps_table(conditions: Sequence[Condition], documents: pl.DataFrame, patients: pl.DataFrame) -> pl.DataFrame:
    """How many documents and patients each step leaves, for the conditions that join others."""
    rows = []
    for condition in (one for one in conditions if one.members):
        steps = [("start", [], pl.lit(True)), *steps_of(condition)]
        notes, people = documents, patients
        for number, (key, members, passes) in enumerate(steps):
            notes, people = notes.filter(passes), people.filter(passes)
            words = {"start": "all", "none": f"without {' or '.join(members)}"}.get(key, f"with {' or '.join(members)}")
            rows.append((condition.name, number, words, notes.height, people.height if patients.height else None))
    columns = {"condition": pl.String, "step": pl.Int64, "criterion": pl.String}
    return pl.DataFrame(rows, columns | dict.fromkeys(("documents", "patients"), pl.Int64), orient="row")


def deciding(evidence: pl.DataFrame) -> pl.DataFrame:
    """For each document and condition, the first of the rows that decide its cell; or else its first of all."""
    ordered = evidence.sort(pl.col("status").cast(RANKED), nulls_last=True, maintain_order=True)
    return ordered.unique(["document_id", "condition"], keep="first", maintain_order=True)


def evidence_of_joined(
    conditions: Sequence[Condition], evidence: pl.DataFrame, documents: pl.DataFrame
) -> pl.DataFrame:
    """For each cell of a condition that joins others, its members' deciding rows, with the status of that cell."""
    rows = deciding(evidence.drop_nulls("status")).with_columns(reason=pl.format("{} is {}", "condition", "status"))
    for condition in (one for one in in_working_order(conditions) if one.members):
        cells = documents.select("document_id", status=condition.name).drop_nulls()
        own = rows.filter(pl.col("condition").is_in(condition.members)).drop("status")
        own = own.join(cells, on="document_id", maintain_order="left").with_columns(condition=pl.lit(condition.name))
        rows = pl.concat([rows, own.select(rows.columns)])
    return rows.filter(pl.col("condition").is_in([one.name for one in conditions if one.members]))

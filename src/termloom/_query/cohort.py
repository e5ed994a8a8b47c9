"""From the mentions of some conditions to the documents and patients that have them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from termloom._model import ATTRIBUTES
from termloom._settings.conditions import Condition

STATUSES = "present", "uncertain", "absent"  # a cell takes the first that any of its mentions has
_SAMPLED = 20  # documents for each condition and status
_SHOWN = dict.fromkeys(["start", "end", "text", "wording", "sentence", "section", *ATTRIBUTES])


@dataclass(frozen=True, repr=False)
class Cohort:
    """Which documents and patients have each condition. A cell is present, uncertain, absent (denied) or null."""

    __module__ = "termloom"
    documents: pl.DataFrame  # `document_id`, and a column for each condition
    patients: pl.DataFrame  # the same by `patient_id`; it has no rows if the run knows no patients
    evidence: pl.DataFrame  # every mention, with its sentence and flags, and the `status` that it gives
    wordings: pl.DataFrame  # the phrases that the conditions were found in, and whether they were `counted`
    sample: pl.DataFrame  # a seeded sample of cells, for a reviewer to mark as `correct`
    warnings: list[str]

    def __repr__(self) -> str:
        counts = (f"{name} {(self.documents[name] == 'present').sum():,}" for name in self.documents.columns[1:])
        return f"<termloom.Cohort of {self.documents.height:,} documents; present: {', '.join(counts)}>"


def judge(condition: Condition, found: pl.DataFrame, excepted: pl.DataFrame, exceptions: Sequence[str]) -> pl.DataFrame:
    """The mentions of a condition, each with whether it is `counted` and the `status` that it gives.

    `excepted` has the mentions of its exceptions, and `exceptions` their words.
    """
    # Several of a condition's phrases may match at one place. The longest speaks for them.
    found = found.sort("first", -pl.col("stop"), maintain_order=True)
    found = found.filter(pl.col("stop") > pl.col("stop").cum_max().shift(fill_value=0))

    counted = ~_lies_within(found, excepted) & ~_is_worded_as(exceptions)

    ignored = ~counted | pl.col("other_person") | pl.col("hypothetical")
    if not condition.historical:
        ignored |= pl.col("historical")
    if condition.sections:
        ignored |= ~pl.col("section").is_in(condition.sections).fill_null(False)
    status = (
        pl.when(ignored)
        .then(None)
        .when("negated")
        .then(pl.lit("absent"))
        .when("uncertain")
        .then(pl.lit("uncertain"))
        .otherwise(pl.lit("present"))
    )
    return found.with_columns(condition=pl.lit(condition.name), counted=counted, status=status)


def _lies_within(found: pl.DataFrame, excepted: pl.DataFrame) -> pl.Series:
    """For each mention `found`, whether its first and last tokens are both in `excepted` mentions."""
    excepted = excepted.sort("first")
    reach = np.append(excepted["stop"].cum_max().to_numpy(), 0)  # the last stands for "none so far"

    def is_excepted(tokens: np.ndarray) -> np.ndarray:
        return tokens < reach[np.searchsorted(excepted["first"].to_numpy(), tokens, "right") - 1]

    return pl.Series(is_excepted(found["first"].to_numpy()) & is_excepted(found["stop"].to_numpy() - 1))


def _is_worded_as(exceptions: Sequence[str]) -> pl.Expr:
    """Whether a `wording` has an exception's words in order, perhaps with others between them.

    So "pulmonary hypertension" also excepts "pulmonary arterial hypertension".
    """
    matches = []
    for exception in exceptions:
        pattern = " (.* )?".join(map(pl.escape_regex, exception.split(" ")))
        matches.append(pl.col("wording").str.contains(rf"\b{pattern}\b"))
    return pl.any_horizontal(False, *matches)


def assemble(
    conditions: Sequence[Condition], mentions: pl.DataFrame, documents: pl.DataFrame, seed: int, warnings: list[str]
) -> Cohort:
    """`mentions` come from `judge`. `documents` has each `document_id` with its `patient_id`, which may be null."""
    names = [condition.name for condition in conditions]
    mentions = documents.join(mentions, on="document_id", maintain_order="left_right")
    evidence = mentions.select("document_id", "patient_id", "condition", "status", *_SHOWN)
    patients = documents.select("patient_id").drop_nulls().unique(maintain_order=True)
    wordings = mentions.group_by("condition", "wording", "counted").agg(
        mentions=pl.len(), present_documents=pl.col("document_id").filter(pl.col("status") == "present").n_unique()
    )
    wordings = wordings.sort(pl.col("condition").cast(pl.Enum(names)), -pl.col("mentions").cast(pl.Int64), "wording")
    return Cohort(
        _cells(documents.select("document_id"), evidence, names),
        _cells(patients, evidence, names),
        evidence,
        wordings.cast({"mentions": pl.Int64, "present_documents": pl.Int64}),
        _sample(evidence, names, seed),
        warnings,
    )


def _deciding(evidence: pl.DataFrame, unit: str) -> pl.DataFrame:
    """For each document or patient and each condition, the first of the mentions that decide its cell."""
    ordered = evidence.drop_nulls("status").sort(pl.col("status").cast(pl.Enum(STATUSES)), maintain_order=True)
    return ordered.unique([unit, "condition"], keep="first", maintain_order=True)


def _cells(units: pl.DataFrame, evidence: pl.DataFrame, names: Sequence[str]) -> pl.DataFrame:
    """`units`, whose one column is of document or patient ids, with a column of statuses for each condition."""
    unit = units.columns[0]
    deciding = _deciding(evidence, unit)
    for name in names:
        column = deciding.filter(condition=name).select(unit, pl.col("status").alias(name))
        units = units.join(column, on=unit, how="left", maintain_order="left")
    return units


def _sample(evidence: pl.DataFrame, names: Sequence[str], seed: int) -> pl.DataFrame:
    """Each condition has its own random stream, so that adding another does not change its sample."""
    deciding, parts = _deciding(evidence, "document_id"), []
    for name in names:
        cells = deciding.filter(condition=name)
        shuffled = cells[np.random.default_rng([seed, *name.encode()]).permutation(cells.height)]
        chosen = shuffled.filter(pl.int_range(pl.len()).over("status") < _SAMPLED)
        parts.append(chosen.sort(pl.col("status").cast(pl.Enum(STATUSES)), maintain_order=True))
    columns = "condition", "status", "document_id", "patient_id", "text", "sentence", "section", "cue"
    return pl.concat(parts).select(*columns, correct=pl.lit(None, pl.String))

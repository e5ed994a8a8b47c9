"""Judging the values that were found for a condition against its bounds, in its unit."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from termloom._errors import TermloomError
from termloom._query.cohorts.judging import ABSENT, PRESENT, UNCERTAIN, with_status
from termloom._query.values import Measure
from termloom._settings.conditions import Condition
from termloom._values import (
    AGE,
    DOSE,
    SEX,
    VALUE,
    converted,
    fitting_units,
    is_count,
    is_dose,
    is_drug,
    level_of,
    parts_of,
    spelling_of,
    unit_named,
    usual_units,
)

_QUANTITY = "number", "high", "comparator", "unit", "concept", "category", "negated"
_VERDICT = pl.Schema({"as_stated": pl.String(), "reason": pl.String(), "is_assumed": pl.Boolean()})

# An end of an interval: its number, and then 1 or -1 if it lies just above or just below that.
End = tuple[float, int]


class Verdict(NamedTuple):
    status: str | None  # none if the value cannot be compared
    reason: str
    is_assumed: bool = False  # the note gives no unit, and it was taken to be the condition's


def check_measure(condition: Condition, measure: Measure) -> None:
    place = f"[{condition.name}]"
    if condition.unit and not unit_named(condition.unit):
        raise TermloomError(
            f'{place}: the unit {condition.unit!r} is not known. Write one such as "mg/dL", "kg" or "%".'
        )
    if condition.bounds and (parts := parts_of(measure.concept)):
        names = " or ".join(f'"{part.replace("_", " ")}"' for part in parts)
        raise TermloomError(f"{place}: {condition.value} is two numbers. Write value = {names}.")


def judge_values(condition: Condition, measure: Measure, found: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """The values with the columns of judged mentions, and warnings."""
    found = found.filter(attribute=_attribute(condition, measure, found))
    written = set(found["unit"].drop_nulls())
    unit = _unit_of_bounds(condition, measure, found) if condition.bounds else None
    quantities = found.select(_QUANTITY).unique()
    verdicts = [_verdict(condition, unit, written, *quantity) for quantity in quantities.rows()]
    quantities = quantities.hstack(pl.DataFrame(verdicts, _VERDICT, orient="row"))
    found = found.join(quantities, on=_QUANTITY, nulls_equal=True, maintain_order="left")
    kind = pl.when(attribute=DOSE).then(pl.lit("drug")).otherwise(pl.lit("test"))
    spellings = {code: spelling_of(code) for code in written}
    wording = pl.concat_str(
        pl.coalesce("subject", "name"),
        pl.format("({})", pl.col("unit").replace(spellings)),
        separator=" ",
        ignore_nulls=True,
    )
    found = found.with_columns(
        wording=wording, counted=pl.col("as_stated").is_not_null(), phrase=pl.lit(condition.value), kind=kind
    )
    # "No fever over 39" denies a high temperature, but says nothing of a low one.
    is_beside = pl.col("negated") & (pl.col("as_stated") == ABSENT)
    found = found.with_columns(
        counted=pl.col("counted") & ~is_beside,
        reason=pl.when(is_beside).then(pl.lit("denies less than the bounds allow")).otherwise("reason"),
    )
    judged = with_status(condition, found, pl.col("as_stated"))
    return judged, [f"[{condition.name}]: {warning}" for warning in _warnings(condition, measure, unit, judged)]


def _attribute(condition: Condition, measure: Measure, found: pl.DataFrame) -> str:
    """A drug's name means its dose and a test's its value, unless the unit says otherwise: "potassium" in mEq."""
    kinds = set(found["attribute"])
    if condition.unit and len(kinds) > 1:
        return DOSE if is_dose(str(unit_named(condition.unit))) else VALUE
    return DOSE if (is_drug(measure.concept) if measure.concept else kinds == {DOSE}) else VALUE


def _unit_of_bounds(condition: Condition, measure: Measure, found: pl.DataFrame) -> str | None:
    """The condition's own; else the one usual unit that its bounds fit; else the only one that these notes use."""
    if condition.unit:
        return unit_named(condition.unit)
    if measure.concept == AGE:
        return "a"
    usual = usual_units(measure.concept)
    fitting = set(usual).intersection(*(fitting_units(bound, measure.concept) for bound in condition.bounds.values()))
    if len(fitting) == 1 or len(usual) == 1:
        return next(iter(fitting or usual))
    counts = found["unit"].drop_nulls().value_counts().sort(-pl.col("count").cast(pl.Int64), "unit")
    units = [unit for unit in counts["unit"] if not is_count(unit)]
    if any(converted(1, unit, units[0], measure.concept) != 1 for unit in units):
        spellings = [spelling_of(unit) for unit in units]
        raise TermloomError(
            f"[{condition.name}]: these notes give {condition.value} in {', '.join(spellings)}. "
            f'Say which the bounds are in, as in unit = "{spellings[0]}".'
        )
    return next(iter(units), None)


def _verdict(
    condition: Condition,
    wanted: str | None,
    written: set[str],
    number: float | None,
    high: float | None,
    comparator: str | None,
    unit: str | None,
    concept: str | None,
    category: str | None,
    negated: bool,
) -> Verdict:
    """Of one quantity. `wanted` is the unit of the bounds, and `written` has those of all the subject's values."""
    if condition.sex:
        return Verdict(PRESENT if category == condition.sex else ABSENT, "gives the patient's sex")
    if not condition.bounds:
        return Verdict(PRESENT, "has a value")
    if number is None:
        return Verdict(None, "not compared: it is no one number")
    if not unit and not wanted:
        return Verdict(_status(condition, number, high, comparator, negated), "compared as written")
    if not wanted:
        return Verdict(None, "not compared: it is a count of doses")

    # With no unit, it must give the same answer in every unit that it could be in.
    usual = fitting_units(number, concept)
    amounts = sorted(one for one in written if not is_count(one))
    statuses = set()
    for one in [unit] if unit else usual or amounts or [wanted]:
        low, top = (converted(end, one, wanted, concept) for end in (number, number if high is None else high))
        statuses.add(None if low is None else _status(condition, low, top, comparator, negated))
    if len(statuses) == 1 and None not in statuses:
        return Verdict(statuses.pop(), f"compared in {spelling_of(wanted)}", not unit and not usual)
    if unit:
        return Verdict(None, f"not compared: {spelling_of(unit)} cannot be converted to {spelling_of(wanted)}")
    return Verdict(None, "not compared: it has no unit, and could be in several")


def _status(condition: Condition, number: float, high: float | None, comparator: str | None, negated: bool) -> str:
    """Present if all that a value allows is within the bounds, and absent if none of it is.

    A denial such as "no fever over 102" bears on the bounds only if it denies all that they allow.
    """
    bounds, top = condition.bounds, number if high is None else high
    least: End = max((bounds.get("above", -math.inf), 1), (bounds.get("at_least", -math.inf), 0))
    most: End = min((bounds.get("below", math.inf), -1), (bounds.get("at_most", math.inf), 0))
    lowest: End = (-math.inf, 1) if comparator in ("<", "<=") else (number, int(comparator == ">"))
    highest: End = (math.inf, -1) if comparator in (">", ">=") else (top, -int(comparator == "<"))
    if negated and comparator:
        return PRESENT if lowest <= least and most <= highest else ABSENT
    if least <= lowest and highest <= most:
        return PRESENT
    return ABSENT if highest < least or most < lowest else UNCERTAIN


def _warnings(condition: Condition, measure: Measure, unit: str | None, judged: pl.DataFrame) -> Iterator[str]:
    reasons = judged.filter(pl.col("as_stated").is_null())["reason"].value_counts().sort("reason")
    for reason, count in reasons.rows():
        yield f"values that give no status, as they were {reason}: {count:,}. The wordings list them."
    if unit and (assumed := judged["is_assumed"].sum()):
        yield f"values with no unit, which were taken to be in the unit of the others or the bounds: {assumed:,}."
    if unit and not condition.unit and measure.concept not in (AGE, SEX) and _could_be_another(condition, measure):
        yield f"the bounds are taken to be in {spelling_of(unit)}, as in these notes. Give unit if they are not."
    if level := level_of(measure.concept):
        yield f'this is the dose of {condition.value}. For its level, write value = "{level.replace("_", " ")}".'


def _could_be_another(condition: Condition, measure: Measure) -> bool:
    """Whether nothing but the notes' own habit says what unit the bounds are in."""
    return len(usual_units(measure.concept)) != 1 and all(
        len(fitting_units(bound, measure.concept)) != 1 for bound in condition.bounds.values()
    )

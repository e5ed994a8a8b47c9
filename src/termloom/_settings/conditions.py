"""The conditions of a cohort, as its file states them."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter
from typing import Any

from termloom._errors import TermloomError
from termloom._settings.cues import section_kinds
from termloom._settings.shapes import is_texts

BOUNDS = "above", "at_least", "below", "at_most"
_NARROWING = "historical", "sections", "since", "until"
# A condition is of one of these three sorts, each with its keys.
_OF_TERMS = "terms", "except", "except_wordings", "exact", *_NARROWING
_OF_VALUE = "value", *BOUNDS, "is", "unit", *_NARROWING
ROLES = "all", "any", "none"  # the parts that a member may have in a condition that joins others
_KEYS = tuple(dict.fromkeys([*_OF_TERMS, *_OF_VALUE, *ROLES]))
RESERVED_NAMES = "document_id", "patient_id", "terms", "except", "historical", "sections"
_EXAMPLE = '[diabetes], then terms = ["diabetes"]'
SEXES = "female", "male"


@dataclass(frozen=True)
class Condition:
    name: str
    terms: list[str] = field(default_factory=list)  # phrases or concept ids
    exceptions: list[str] = field(default_factory=list)
    excepted_wordings: list[str] = field(default_factory=list)  # just as the wordings table has them
    exact: bool = False  # the words of its terms count, and not what they mean
    value: str | None = None  # what is measured
    bounds: dict[str, float] = field(default_factory=dict)  # by their names in BOUNDS
    sex: str | None = None
    unit: str | None = None
    historical: bool = True  # whether the patient's past counts
    sections: tuple[str, ...] = ()  # empty for all
    since: date | None = None
    until: date | None = None
    all: list[str] = field(default_factory=list)  # these three hold the names of other conditions
    any: list[str] = field(default_factory=list)
    none: list[str] = field(default_factory=list)

    @property
    def members(self) -> list[str]:
        return [*self.all, *self.any, *self.none]

    @property
    def subjects(self) -> list[str]:
        """What it asks about, in the user's words."""
        return [self.value] if self.value else self.terms

    @property
    def questions(self) -> list[str]:
        """What a reviewer answers for it. To have had a drug is another question than to take it now."""
        bounds = [f"{key} {bound:g}" for key, bound in sorted(self.bounds.items())]
        asked = [*bounds, self.unit, self.sex, None if self.historical else "now", *sorted(self.sections)]
        return [" ".join(filter(None, [subject, *asked])) for subject in self.subjects]


def parse_conditions(content: Mapping[str, Any] | Sequence[str], source: str = "The cohort") -> list[Condition]:
    """Check a cohort file's content. `source` names it in messages.

    A bare list stands for a condition's terms. A list in place of the whole has a condition for each name in it.
    """
    if not isinstance(content, Mapping):
        content = {name: [name] for name in _phrases(content, source, "its conditions")}
    if not content:
        raise TermloomError(f"{source} has no conditions. Write {_EXAMPLE}.")
    conditions = [_condition(str(name), stated, source) for name, stated in content.items()]
    names = [condition.name for condition in conditions]
    for condition in conditions:
        if condition.name.startswith("'") and condition.name[1:] in names:  # a spreadsheet would show them alike
            raise TermloomError(f"{source}: only an apostrophe tells [{condition.name}] from another. Rename it.")
        for member in (member for member in condition.members if member not in names):
            near = "".join(f" Did you mean {name}?" for name in get_close_matches(member, names, 1))
            raise TermloomError(f"{source}, [{condition.name}]: there is no condition {member!r}.{near}")
    try:
        in_working_order(conditions)
    except CycleError as error:
        circle = " needs ".join(reversed(error.args[1]))
        raise TermloomError(f"{source}: these conditions go round in a circle: {circle}.") from None
    return conditions


def in_working_order(conditions: Sequence[Condition]) -> list[Condition]:
    """Each condition after its members."""
    by_name = {condition.name: condition for condition in conditions}
    return [by_name[name] for name in TopologicalSorter({one.name: one.members for one in conditions}).static_order()]


def _condition(name: str, stated: Any, source: str) -> Condition:
    place = f"{source}, [{name}]"
    selects_columns = name.startswith("^") or name == "*"  # as Polars would read it, once it names a column
    if name in RESERVED_NAMES or not name.strip() or selects_columns:
        raise TermloomError(f"{source}: a condition cannot be called {name!r}. Write {_EXAMPLE}.")
    if not isinstance(stated, Mapping):
        stated = {"terms": stated}
    sort = _OF_VALUE if "value" in stated else ROLES if stated.keys() & ROLES else _OF_TERMS
    for key in stated:
        if key not in _KEYS:
            raise TermloomError(f"{place}: there is no {key!r}. There are {', '.join(_KEYS)}.")
        if key not in sort:
            lead = next((one for one in sort if one in stated), "terms")
            raise TermloomError(f"{place}: {key} cannot go with {lead}. Make two conditions, and join them with all.")

    def phrases(key: str) -> list[str]:
        return _phrases(stated.get(key, []), place, key)

    if sort is ROLES:
        if not any(map(phrases, ROLES)):
            raise TermloomError(f'{place}: name the conditions that it joins, as in all = ["one", "another"].')
        return Condition(name, all=phrases("all"), any=phrases("any"), none=phrases("none"))
    narrowing: dict[str, Any] = {
        "historical": _switch(stated, "historical", True, place),
        "sections": section_kinds(",".join(phrases("sections")), place) if phrases("sections") else (),
        **{key: _date(stated[key], place, key) for key in ("since", "until") if key in stated},
    }
    if narrowing.get("since", date.min) > narrowing.get("until", date.max):
        raise TermloomError(f"{place}: since is after until, so no note can meet it.")
    if sort is _OF_VALUE:
        return Condition(name, **_measure(stated, place), **narrowing)
    if not phrases("terms"):
        raise TermloomError(f'{place}: give its terms, as in terms = ["{name}"].')
    exact = _switch(stated, "exact", False, place)
    return Condition(name, phrases("terms"), phrases("except"), phrases("except_wordings"), exact, **narrowing)


def _measure(stated: Mapping[str, Any], place: str) -> dict[str, Any]:
    """The fields of a condition on a value."""
    for key in (key for key in ("value", "unit", "is") if key in stated):
        if not is_texts([stated[key]]):
            raise TermloomError(f'{place}: write {key} as one name, as in value = "ejection fraction" or unit = "%".')
    bounds = {key: stated[key] for key in BOUNDS if key in stated}
    for key, bound in bounds.items():
        if isinstance(bound, bool) or not isinstance(bound, int | float) or not math.isfinite(bound):
            raise TermloomError(f"{place}: {key} must be a number, with no quotes and no unit, as in {key} = 40.")
    low = max((bounds[key] for key in BOUNDS[:2] if key in bounds), default=-math.inf)
    if low > min((bounds[key] for key in BOUNDS[2:] if key in bounds), default=math.inf):
        raise TermloomError(
            f"{place}: no number lies within its bounds. For either side, join two conditions with any."
        )
    value, sex = stated["value"].strip(), stated.get("is", "").strip().lower() or None
    if (sex or value.lower() == "sex") and (value.lower() != "sex" or sex not in SEXES or bounds):
        raise TermloomError(f'{place}: write value = "sex" with is = "female" or is = "male", and with no bound.')
    return {"value": value, "bounds": bounds, "sex": sex, "unit": stated.get("unit")}


def _switch(stated: Mapping[str, Any], key: str, usual: bool, place: str) -> bool:
    if not isinstance(value := stated.get(key, usual), bool):
        raise TermloomError(f"{place}: {key} must be true or false.")
    return value


def _date(value: Any, place: str, key: str) -> date:
    if isinstance(value, date):
        return value.date() if isinstance(value, datetime) else value
    try:
        return date.fromisoformat(value)
    except (TypeError, ValueError):
        raise TermloomError(f"{place}: write {key} as year, month and day, as in {key} = 2022-01-31.") from None


def _phrases(value: Any, place: str, key: str) -> list[str]:
    """A condition's list under `key`. One phrase may stand without brackets."""
    values = list(value) if isinstance(value, list | tuple) else [value]
    if not is_texts(values):
        raise TermloomError(f'{place}: write {key} as a list, as in ["one", "another"].')
    return [one.strip() for one in values]

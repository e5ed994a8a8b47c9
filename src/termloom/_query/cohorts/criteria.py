"""A cohort file as the builder shows it: a list of criteria, each with its part in the cohort."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import date
from itertools import count
from typing import Any, NamedTuple

from termloom._errors import TermloomError
from termloom._query.cohorts.describing import described
from termloom._query.cohorts.flow import outermost
from termloom._settings.conditions import RESERVED_NAMES, ROLES, parse_conditions

_LISTS = "terms", "except", "except_wordings", "sections", *ROLES
_DATES = "since", "until"


class Criterion(NamedTuple):
    name: str | None  # None if it is new
    role: str | None  # one of ROLES; None for a column that decides nothing
    stated: dict[str, Any]  # as a cohort file has it


def criteria_of(content: Mapping[str, Any]) -> tuple[list[Criterion], str]:
    """The criteria of a cohort file, and the name of the condition that joins them."""
    conditions = parse_conditions(content) if content else []
    # A member with two roles cannot be shown as one criterion, so its condition is shown whole.
    joining = [one for one in outermost(conditions) if one.members and len(set(one.members)) == len(one.members)]
    whole = joining[-1].name if joining else free_name("cohort", content)
    roles = {name: role for one in joining[-1:] for role in ROLES for name in getattr(one, role)}
    order = {name: place for place, name in enumerate(roles)}
    names = sorted((name for name in content if name != whole), key=lambda name: order.get(name, len(order)))
    return [Criterion(name, roles.get(name), _in_full(content[name])) for name in names], whole


def _in_full(stated: Any) -> dict[str, Any]:
    """A valid condition without the file's short ways of writing, and in JSON's types."""
    full = dict(stated) if isinstance(stated, Mapping) else {"terms": stated}
    full |= {key: [full[key]] for key in _LISTS if isinstance(full.get(key), str)}
    return full | {key: full[key].isoformat()[:10] for key in _DATES if isinstance(full.get(key), date)}


def content_of(criteria: Sequence[Criterion], whole: str) -> dict[str, Any]:
    """The cohort file of some criteria, which a condition called `whole` joins. A mistake in one is refused."""
    given = [one.name for one in criteria if one.name]
    if len({whole, *given}) <= len(given):
        raise TermloomError("Two criteria have one name.")
    content: dict[str, Any] = {}
    members: dict[str, list[str]] = {role: [] for role in ROLES}
    for name, role, stated in criteria:
        name = name or free_name(_name_for(stated), [whole, *given, *content])
        content[name] = {key: value for key, value in stated.items() if value not in (None, "", [])}
        if role:
            members[role].append(name)
    if any(members.values()):
        content[whole] = {role: names for role, names in members.items() if names}
    for condition in parse_conditions(content) if content else ():
        content[condition.name] |= {key: getattr(condition, key) for key in _DATES if getattr(condition, key)}
    return content


def renewed(criteria: Sequence[Criterion], earlier: Sequence[Criterion]) -> list[Criterion]:
    """A criterion that now asks another question loses its name, unless another criterion refers to it by that."""
    joined = {name for one in criteria for role in ROLES for name in _joined_by(one, role)}
    asked = {one.name: _name_for(one.stated) for one in earlier if one.name not in joined and _is_plain(one)}
    return [
        one._replace(name=None) if one.name in asked and asked[one.name] != _name_for(one.stated) else one
        for one in criteria
    ]


def _joined_by(criterion: Criterion, role: str) -> list[str]:
    names = criterion.stated.get(role)
    return list(map(str, names)) if isinstance(names, list) else []


def _is_plain(criterion: Criterion) -> bool:
    return criterion.stated.keys().isdisjoint(ROLES)


def _name_for(stated: Mapping[str, Any]) -> str:
    """Verdicts go by a condition's name. It spells out the question, so that they are never taken for another's."""
    given = {key: value for key, value in stated.items() if value not in (None, "", [])}
    [condition] = parse_conditions({"this criterion": given})
    return described(replace(condition, terms=condition.terms[:1])).lstrip("^*'") or "criterion"


def free_name(name: str, taken: Collection[str]) -> str:
    """The name, with a number if it is needed to tell it from the others."""
    used = {one.lower() for one in taken} | set(RESERVED_NAMES)
    return next(one for n in count(1) if (one := name if n == 1 else f"{name} {n}").lower() not in used)


def switched(criterion: Criterion, wording: str, counted: bool) -> Criterion:
    """A criterion that counts a wording, or does not. Switching it back leaves the criterion as it was."""
    terms, left_out = criterion.stated.get("terms", []), criterion.stated.get("except_wordings", [])
    if counted and wording in left_out:
        change = {"except_wordings": [one for one in left_out if one != wording]}
    elif counted:
        change = {"terms": list(dict.fromkeys([*terms, wording]))}
    elif wording in terms[1:]:
        change = {"terms": [terms[0], *(one for one in terms[1:] if one != wording)]}
    else:
        change = {"except_wordings": list(dict.fromkeys([*left_out, wording]))}
    return criterion._replace(stated=criterion.stated | change)

"""What the cohort builder asks: names, a cohort's criteria and counts, its patients, and its files."""

from __future__ import annotations

from typing import Any

import polars as pl

from termloom._errors import TermloomError
from termloom._export import COHORT_FILES
from termloom._query import STATUSES, Study
from termloom._query.cohorts import (
    Criterion,
    described,
    flow_of,
    outline,
    saved_outlines,
    switched,
    verdicts_set_aside,
    with_sentences,
)
from termloom._serve.cohorts import Cohorts, Session
from termloom._serve.json_routes import field
from termloom._settings.conditions import ROLES, Condition

_DEFINITION = "definition.toml"
_LONGEST_TYPED = 200  # characters
_PATIENTS_A_PAGE, _SENTENCES_IN_LIST, _SENTENCES_OF_ONE = 20, 2, 1000  # sentences are counted for each condition


def listing(cohorts: Cohorts, session: Session, request: Any) -> dict[str, Any]:
    return {"cohorts": saved_outlines(session.finder, with_accuracy=False), "unit": session.finder.unit}


def prepare(cohorts: Cohorts, session: Session, request: Any) -> None:
    session.suggester.prepare()


def names(cohorts: Cohorts, session: Session, request: Any) -> list[dict[str, Any]]:
    typed = field(request, "typed", str)
    if len(typed) > _LONGEST_TYPED:
        raise TermloomError(f"A name may have up to {_LONGEST_TYPED} characters.")
    return session.suggester.measures(typed) if request.get("measured") else session.suggester.names(typed)


def create(cohorts: Cohorts, session: Session, request: Any) -> dict[str, str]:
    return {"name": cohorts.create(session.finder, _criterion(field(request, "criterion", dict)))}


def show(cohorts: Cohorts, session: Session, request: Any, study: Study | None = None) -> dict[str, Any]:
    """A cohort's criteria, its outline and its wordings. One that this run cannot answer has an `error` instead."""
    name = field(request, "name", str)
    shown: dict[str, Any] = {"name": name, "version": cohorts.version(name), "criteria": []}
    summary = session.finder.result.summary
    shown["hasDates"] = bool(summary["corpus"]["date_column"])
    shown["sections"] = summary["rules"]["sections"] or list(summary["text"]["sections"])
    shown["unit"] = session.finder.unit
    try:
        shown["criteria"] = [one._asdict() for one in cohorts.criteria(name)]
        if shown["criteria"]:
            study = study or cohorts.study(session.finder, name)
            shown |= outline(study, with_accuracy=False) | {"wordings": study.wordings.to_dicts()}
            shown["warnings"] = [*study.warnings, *verdicts_set_aside(study)]
    except TermloomError as error:
        shown["error"] = str(error)
    return shown


def save(cohorts: Cohorts, session: Session, request: Any) -> dict[str, Any]:
    name, criteria = field(request, "name", str), list(map(_criterion, field(request, "criteria", list)))
    try:
        study = cohorts.trial(session.finder, name, criteria)
    except TermloomError:
        if "error" not in show(cohorts, session, request):  # one that is at fault already is mended a step at a time
            raise
        study = None
    cohorts.save(name, field(request, "version", str), criteria)
    return show(cohorts, session, request, study)


def switch(cohorts: Cohorts, session: Session, request: Any) -> dict[str, Any]:
    """Count a wording, or stop counting it. A switch that would do nothing is refused."""
    name, wording, counted = field(request, "name", str), field(request, "wording", str), field(request, "on", bool)
    condition, criteria = condition_in(cohorts, request), cohorts.criteria(name)
    for _ in range(2):  # a wording that was added may still be counted by another term, and one set free by none
        criteria = [switched(one, wording, counted) if one.name == condition.name else one for one in criteria]
        study = cohorts.trial(session.finder, name, criteria)
        if study and study.judged.filter(condition=condition.name, wording=wording)["counted"].any() == counted:
            cohorts.save(name, field(request, "version", str), criteria)
            return show(cohorts, session, request, study)
    raise TermloomError(
        "That wording cannot be counted beside the others. Add it as a criterion of its own, tick "
        "“Only these exact words” there, and set both to “At least one of”."
    )


def rename(cohorts: Cohorts, session: Session, request: Any) -> None:
    cohorts.rename(field(request, "name", str), field(request, "to", str))


def delete(cohorts: Cohorts, session: Session, request: Any) -> None:
    cohorts.delete(field(request, "name", str))


def patients(cohorts: Cohorts, session: Session, request: Any) -> dict[str, Any]:
    """A page of those behind a number: of a condition's `status`, of its flow's `step`, or the one with an `id`."""
    study = cohorts.study(session.finder, field(request, "name", str))
    unit, rows = session.finder.unit, study.units
    if "id" in request:
        title, ids = f"One {unit}", rows.filter(pl.first() == field(request, "id", str)).to_series()
    else:
        title, ids = _behind(study, condition_in(cohorts, request), request)
    start = max(field(request, "start", int), 0)
    some = ids[start : start + _PATIENTS_A_PAGE].to_list() if start < len(ids) else []
    found = with_sentences(study, some, _SENTENCES_OF_ONE if "id" in request else _SENTENCES_IN_LIST)
    return {"title": title, "unit": unit, "total": len(ids), "pageSize": _PATIENTS_A_PAGE, "patients": found}


def _behind(study: Study, condition: Condition, request: Any) -> tuple[str, pl.Series]:
    rows = study.units
    if "status" in request:
        if (status := request["status"]) not in STATUSES:
            raise TermloomError(f"A status is one of {', '.join(STATUSES)}.")
        title = {"present": "With", "uncertain": "Perhaps with", "absent": "Stated to be without"}[status]
        return f"{title} {described(condition)}", rows.filter(pl.col(condition.name) == status).to_series()
    steps, number = list(flow_of(study, condition)), field(request, "step", int)
    if not 0 <= number < len(steps):
        raise TermloomError("This cohort has no such step.")
    step = steps[number]
    if "excluded" not in request:
        return ", ".join(one.label[0].lower() + one.label[1:] for one in steps[1 : number + 1]) or step.label, step.left
    why = field(request, "excluded", str)
    ids = pl.concat([step.left.clear(), *(some for reason, some in step.excluded.items() if why in ("", reason))])
    title = f"Excluded at “{step.label}”" + (f": {why}" if why else "")
    return title, rows.filter(pl.first().is_in(ids.implode())).to_series()


def file(cohorts: Cohorts, session: Session, request: Any) -> dict[str, str]:
    """One of the files that `termloom cohort` would write, or the definition that it would read."""
    name, wanted = field(request, "name", str), field(request, "file", str)
    if wanted == _DEFINITION:
        return {"content": cohorts.path(name).read_text("utf-8", "replace")}
    if wanted not in COHORT_FILES:
        raise TermloomError("A cohort has no such file.")
    return {"content": COHORT_FILES[wanted](cohorts.study(session.finder, name)).decode()}


def condition_in(cohorts: Cohorts, request: Any) -> Condition:
    wanted = field(request, "condition", str)
    for condition in cohorts.conditions(field(request, "name", str)):
        if condition.name == wanted:
            return condition
    raise TermloomError("This cohort has no such criterion. It may have been changed since.")


def _criterion(given: Any) -> Criterion:
    stated, name, role = field(given, "stated", dict), given.get("name"), given.get("role")
    if not isinstance(name, str | None) or role not in (*ROLES, None):
        raise TermloomError("That is not a criterion.")
    return Criterion(name, role, stated)

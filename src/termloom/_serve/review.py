"""What the review screens ask. Only `progress` goes beyond what a reviewer may see, and it is of no single note."""

from __future__ import annotations

from typing import Any

import polars as pl

from termloom._errors import TermloomError
from termloom._query import SAMPLED, Study
from termloom._query.cohorts import keep_verdict, marked_note, notes_to_read, outline, question, reviewer_named
from termloom._serve.builder import condition_in
from termloom._serve.cohorts import Cohorts, Session
from termloom._serve.json_routes import field
from termloom._settings.conditions import Condition

_MOST_ROUNDS = 100  # of SAMPLED notes from each stratum


def progress(cohorts: Cohorts, session: Session, request: Any) -> dict[str, Any]:
    """The cohort's outline with its accuracy, and for each condition its `sample` and how many each reviewer read."""
    study = cohorts.study(session.finder, field(request, "name", str))
    shown = outline(study, with_accuracy=True)
    read = study.verdicts.drop_nulls("verdict").group_by("condition", "reviewer").agg(pl.len()).sort("reviewer")
    for one in shown["conditions"]:
        one["sample"] = study.drawn.filter(condition=one["name"]).height
        one["reviewers"] = read.filter(condition=one["name"]).drop("condition").rows()
    return shown


def queue(cohorts: Cohorts, session: Session, request: Any) -> dict[str, Any]:
    """The question, and the notes of so many `rounds` of drawing."""
    condition, rounds = _reviewed(cohorts, request), field(request, "rounds", int)
    if not 1 <= rounds <= _MOST_ROUNDS:
        raise TermloomError(f"A sample has from 1 to {_MOST_ROUNDS} rounds.")
    reviewer = reviewer_named(session.finder.result, field(request, "reviewer", str))
    notes = notes_to_read(Study(session.finder, [condition], rounds * SAMPLED), condition.name, reviewer)
    has_more = rounds < _MOST_ROUNDS and len(notes) < session.finder.documents.height
    return {"reviewer": reviewer, "question": question(condition), "notes": notes, "hasMore": has_more}


def note(cohorts: Cohorts, session: Session, request: Any) -> dict[str, Any]:
    return marked_note(session.finder, _reviewed(cohorts, request), field(request, "document_id", str))


def verdict(cohorts: Cohorts, session: Session, request: Any) -> None:
    result = session.finder.result
    keep_verdict(
        result,
        _reviewed(cohorts, request),
        reviewer_named(result, field(request, "reviewer", str)),
        field(request, "document_id", str),
        field(request, "digest", int),
        field(request, "verdict", str),
        field(request, "comment", str).strip(),
    )


def _reviewed(cohorts: Cohorts, request: Any) -> Condition:
    condition = condition_in(cohorts, request)
    if condition.members:
        raise TermloomError("A condition that joins others is not reviewed. Review each of its criteria.")
    return condition

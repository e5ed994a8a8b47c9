"""A cohort in figures, as a page shows it. It names no patient and quotes no note."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

from termloom._corpus.config import read_toml
from termloom._errors import TermloomError
from termloom._query.cohorts.cohort import Study
from termloom._query.cohorts.describing import denial, described
from termloom._query.cohorts.finder import Finder
from termloom._query.cohorts.flow import flow_of, outermost
from termloom._query.cohorts.judging import STATUSES
from termloom._query.cohorts.verdicts import settled
from termloom._settings.conditions import parse_conditions
from termloom._store import read_verdicts, saved_cohorts


def outline(study: Study, with_accuracy: bool) -> dict[str, Any]:
    """Its `unit`, its `flows` with their steps, its `conditions` with their counts, and its `warnings`."""
    reviewed = settled(study.verdicts)["condition"]
    conditions = [
        {
            "name": one.name,
            "label": described(one),
            "denial": denial([one]),
            "joins": one.members,
            "counts": {status: (study.units[one.name] == status).sum() for status in STATUSES},
            "reviewed": (reviewed == one.name).sum(),
            "accuracy": study.accuracy.filter(condition=one.name).to_dicts() if with_accuracy else [],
        }
        for one in study.conditions
    ]
    flows = [
        {
            "name": one.name,
            "steps": [
                {"label": label, "left": len(left), "excluded": [(why, len(ids)) for why, ids in excluded.items()]}
                for label, left, excluded in flow_of(study, one)
            ],
        }
        for one in outermost(study.conditions)
    ]
    return {"unit": study.finder.unit, "flows": flows, "conditions": conditions, "warnings": study.warnings}


def verdicts_set_aside(study: Study) -> Iterator[str]:
    """Warnings of verdicts on the same thing as a criterion that has none, which were given to another question."""
    unreviewed = [one for one in study.plain if one.name not in study.verdicts["condition"]]
    # A question is its subject, followed by any bounds and limits.
    subjects, names = tuple(f"{one.subjects[0]} " for one in unreviewed), {one.name for one in study.conditions}
    others = (one for one in read_verdicts(study.finder.result.path) if one.condition not in names)
    alike = (one.condition for one in others if one.about and f"{one.about[0]} ".startswith(subjects))
    for name, count in Counter(alike).items():
        yield f"Verdicts on “{name}” are kept, but not used here, since they answer another question: {count:,}."


def saved_outlines(finder: Finder, with_accuracy: bool = True) -> list[dict[str, Any]]:
    """Each of the run's cohorts with its `name`. One that cannot be worked out has an `error` and holds up nothing."""
    outlines = []
    for name, path in saved_cohorts(finder.result.path).items():
        try:
            content = read_toml(path)
            found = outline(Study(finder, parse_conditions(content)), with_accuracy) if content else {}
        except TermloomError as error:
            found = {"error": str(error)}
        except Exception as error:  # a fault here must not cost a run its result; its message might quote a note
            found = {"error": f"termloom failed with {type(error).__name__}. Run termloom cohort on it to see why."}
        outlines.append({"name": name} | found)
    return outlines

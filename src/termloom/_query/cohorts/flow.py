"""A cohort's flow diagram as data: whom each step leaves, and whom it excludes and why."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import polars as pl

from termloom._query.cohorts.cells import steps_of
from termloom._query.cohorts.cohort import Study
from termloom._query.cohorts.describing import denial, described, listed
from termloom._query.cohorts.judging import ABSENT, PRESENT, STATUSES, UNCERTAIN
from termloom._settings.conditions import Condition


class Step(NamedTuple):
    label: str
    left: pl.Series  # the ids of the patients, or else of the notes
    excluded: dict[str, pl.Series]  # by reason, if it excludes any


def outermost(conditions: Sequence[Condition]) -> list[Condition]:
    """Those that get a diagram: the joining conditions that are part of no other, or all if none joins others."""
    members = {name for condition in conditions for name in condition.members}
    return [one for one in conditions if one.name not in members and (one.members or not members)]


def flow_of(study: Study, condition: Condition) -> Iterator[Step]:
    """The first step has everyone. The others are those of the table of steps."""
    unit, rows = study.finder.unit, study.units
    ids, labels = rows.columns[0], {one.name: described(one) for one in study.conditions}
    yield Step(f"All {unit}s", rows[ids], {})
    joining = condition if condition.members else Condition(condition.name, all=[condition.name])
    for key, members, passes in steps_of(joining):
        statuses = pl.concat_list(members)
        best = pl.coalesce(pl.when(statuses.list.contains(one)).then(pl.lit(one)) for one in STATUSES)
        failing, rows = rows.filter(~passes), rows.filter(passes)
        denied = denial([one for one in study.conditions if one.name in members])
        reasons = {PRESENT: "with it", UNCERTAIN: "uncertain", ABSENT: denied, None: "not stated"}
        excluded = {why: failing.filter(best.eq_missing(status))[ids] for status, why in reasons.items()}
        label = f"{'Without' if key == 'none' else 'With'} {listed([labels[name] for name in members], 'or')}"
        yield Step(label, rows[ids], {why: some for why, some in excluded.items() if len(some)})

"""A paragraph that says how a cohort was found and checked, for a paper. It claims only what the run shows."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import polars as pl

from termloom._query import STATUSES, Study
from termloom._query.cohorts import described, flow_of, listed, outermost
from termloom._settings.conditions import Condition
from termloom._store import read_verdicts

_MEASURES = {
    "ppv": "positive predictive value",
    "npv": "negative predictive value",
    "sensitivity": "sensitivity",
    "specificity": "specificity",
}


def cohort_methods(study: Study) -> str:
    parts = _notes(study), _finding(study), _selection(study), _review(study)
    return " ".join(sentence for part in parts for sentence in part)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _notes(study: Study) -> Iterator[str]:
    result, dates = study.finder.result, study.finder.documents["date"].drop_nulls().sort()
    patients = f" of {_counted(study.patients.height, 'patient')}" if study.patients.height else ""
    period = f", dated {dates[0]} to {dates[-1]}," if len(dates) else ""
    program = f"termloom {result.versions['termloom']}"
    yield f"We searched {_counted(study.documents.height, 'note')}{patients}{period} with {program}."
    if sections := result.summary["rules"]["sections"]:
        yield f"Only the {listed(sections)} sections were read."


def _finding(study: Study) -> Iterator[str]:
    meanings = study.finder.meanings
    names = {(name, meanings.of(name, one.exact).concept) for one in study.plain for name in one.terms}
    if concepts := sorted({name for name, concept in names if concept}):
        yield (
            f"Its vocabulary was used to find {listed(concepts)}, with synonyms, abbreviations and more specific kinds."
        )
    if words := sorted({f'"{name}"' for name, concept in names if not concept}):
        yield f"The {'phrases' if len(words) > 1 else 'phrase'} {listed(words)} had to be in the text, in some form."
    for condition in study.plain:
        if left_out := [f'"{one}"' for one in (*condition.exceptions, *condition.excepted_wordings)]:
            yield f"For {described(condition)}, we did not count {listed(left_out, 'or')}."
    if any(one.bounds for one in study.plain):
        yield "Values were read from the text, and a range met a bound only if all of it did."
    yield "Rules set aside mentions that were negated, uncertain, hypothetical or about another person."
    if study.patients.height:
        yield "A patient met a criterion if any of their notes stated it."
    if any(not one.historical for one in study.plain):
        latest = ", and the patient's latest note that spoke of it decided" if study.patients.height else ""
        yield f'For a criterion marked "now", what was past or stopped did not count{latest}.'


def _rule(study: Study, condition: Condition) -> str:
    labels = {one.name: described(one, whole=True) for one in study.conditions}
    required = [labels[name] for name in condition.all]
    if choices := [labels[name] for name in condition.any]:
        required.append(f"at least one of {listed(choices, 'or')}" if len(choices) > 1 else choices[0])
    parts = [f"required {listed(required)}"] if required else []
    if condition.none:
        parts.append(f"excluded stated or possible {listed([labels[name] for name in condition.none], 'or')}")
    return ", and ".join(parts)


def _selection(study: Study) -> Iterator[str]:
    last = outermost(study.conditions)
    for condition in (one for one in study.conditions if one.members):
        subject = "We" if last == [condition] else f'The definition of "{condition.name}"'
        yield f"{subject} {_rule(study, condition)}."
    for condition in last:
        first, *steps = flow_of(study, condition)
        left = [f"{len(step.left):,} {step.label[0].lower()}{step.label[1:]}" for step in steps]
        yield f"Of {_counted(len(first.left), study.finder.unit)}, there were {'; of these, '.join(left)}."


def _review(study: Study) -> Iterator[str]:
    given = study.verdicts.drop_nulls("verdict")
    if given.is_empty():
        yield "These results were not checked against a review of the notes."
        return
    used = set(given.select("condition", "document_id", "reviewer").rows())
    is_blind = all(one.blind for one in read_verdicts(study.finder.result.path) if one[:3] in used)
    reviewers = given["reviewer"].n_unique()
    blinding = ", without being shown termloom's answer" + (" or one another's" if reviewers > 1 else "")
    yield (
        f"{'One reviewer' if reviewers == 1 else f'A total of {reviewers} reviewers'} read "
        f"{_counted(given['document_id'].n_unique(), 'note')}"
        f"{f' with candidate passages marked{blinding}' if is_blind else ''}."
    )
    yield (
        "Notes were drawn at random for each criterion within strata of termloom's answer: stated, uncertain, denied, "
        "unflagged but similar to the flagged notes, and other unflagged notes."
    )
    estimated = study.accuracy.drop_nulls("estimate")
    if estimated.height:
        yield (
            "Accuracy was estimated by note and weighted for the sizes of the strata, with 95% intervals simulated "
            "from beta distributions."
        )
    if unsure := given.filter(~pl.col("verdict").is_in(STATUSES)).height:
        yield f'Verdicts of "cannot tell" ({unsure:,}) were left out.'
    if reviewers > 1:
        yield (
            "A note took the verdict of most of its reviewers. One on which they were split as to its presence was "
            "left out of the estimates, and counted as uncertain."
        )
    for condition in study.plain:
        yield from _accuracy(described(condition), estimated.filter(condition=condition.name).to_dicts())
    if unknown := [described(one) for one in study.plain if one.name not in estimated["condition"]]:
        yield f"Accuracy was not estimated for {listed(unknown, 'or')}."
    yield "In the counts above, the verdicts replaced termloom's answers for the notes that were read."


def _accuracy(label: str, rows: list[dict[str, Any]]) -> Iterator[str]:
    known = {row["measure"]: row for row in rows}
    figures = [
        f"{name} {row['estimate']:.1%} (95% interval {row['low']:.1%} to {row['high']:.1%})"
        for measure, name in _MEASURES.items()
        if (row := known.get(measure))
    ]
    if figures:
        notes = max(row["reviewed"] for row in rows if row["measure"] in _MEASURES)
        yield f"For {label} ({_counted(notes, 'note')}), we estimated {listed(figures)}."
    if row := known.get("kappa"):
        yield (
            f"On the {_counted(row['reviewed'], 'note')} that two reviewers shared, Cohen's kappa was "
            f"{row['estimate']:.2f} ({row['low']:.2f} to {row['high']:.2f})."
        )

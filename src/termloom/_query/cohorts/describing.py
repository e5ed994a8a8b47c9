"""A condition in a clinician's words: as a label, and as the question that a reviewer answers."""

from __future__ import annotations

from collections.abc import Sequence

from termloom._settings.conditions import BOUNDS, Condition

_MOST_NAMED = 3  # of a condition's terms, in its label


def listed(items: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def described(condition: Condition, whole: bool = False) -> str:
    """Such as "warfarin (now)". Unless it is to be `whole`, a long list of terms is cut short."""
    if condition.members:
        return condition.name
    limits = [] if condition.historical else ["now"]
    if period := _period(condition):
        limits.append(period)
    if condition.sections:
        limits.append(f"under {listed(condition.sections, 'or')}")
    return _subject(condition, whole) + (f" ({', '.join(limits)})" if limits else "")


def _subject(condition: Condition, whole: bool) -> str:
    if condition.sex:
        return f"{condition.sex} sex"
    if not condition.value:
        terms = condition.terms
        if not whole and len(terms) > _MOST_NAMED:
            terms = [*terms[: _MOST_NAMED - 1], f"{len(terms) - _MOST_NAMED + 1} other names"]
        return listed(terms, "or")
    bounds = [f"{key.replace('_', ' ')} {condition.bounds[key]:.12g}" for key in BOUNDS if key in condition.bounds]
    if not bounds:
        return f"any value of {condition.value}" + (f" in {condition.unit}" if condition.unit else "")
    unit = "" if not condition.unit else condition.unit if condition.unit == "%" else f" {condition.unit}"
    return f"{condition.value} {listed(bounds)}{unit}"


def _period(condition: Condition) -> str:
    limits = ("from", condition.since), ("until", condition.until)
    return " ".join(f"{word} {day}" for word, day in limits if day)


def denial(conditions: Sequence[Condition]) -> str:
    """What to say of patients for whom these conditions are absent."""
    return "not meeting it" if any(one.value or one.members for one in conditions) else "said not to have it"


def question(condition: Condition) -> dict[str, str | list[str]]:
    """What a reviewer is asked of each note, and the `rules` by which the answer matches the definition."""
    lead = f"Does this note say that the patient {'has or had' if condition.historical else 'now has'}"
    rules = ["Answer No if it is denied, a relative's, only a risk, or not in the note."]
    if condition.value:
        lead, rules = "Does this note show", ["Answer No if it is someone else's, only a target, or not in the note."]
    if condition.bounds:
        rules.append("One value that meets it is enough. Answer Possibly if a range only partly does.")
    if not condition.historical:
        rules.append("Answer No if it is past, stopped or quit.")
    if condition.exceptions:
        rules.append(f"Do not count {listed(condition.exceptions, 'or')}.")
    if condition.sections:
        rules.append(f"Count only what stands under {listed(condition.sections, 'or')}.")
    return {"lead": lead, "subject": _subject(condition, True), "rules": rules}

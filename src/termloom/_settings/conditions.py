"""The conditions of a cohort, as its file states them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from termloom._errors import TermloomError
from termloom._settings.cues import section_kinds
from termloom._settings.shapes import is_texts

_KEYS = "terms", "except", "historical", "sections"
_OWN_COLUMNS = "document_id", "patient_id"
_EXAMPLE = '[diabetes], then terms = ["diabetes"]'


class Condition(NamedTuple):
    name: str
    terms: list[str]  # phrases or concept ids
    exceptions: list[str]
    historical: bool  # whether the patient's past counts
    sections: tuple[str, ...]  # empty for all


def parse_conditions(content: Mapping[str, Any], source: str) -> list[Condition]:
    """Check a cohort file's content. `source` names it in messages. A bare list stands for a condition's terms."""
    if not content:
        raise TermloomError(f"{source} has no conditions. Write {_EXAMPLE}.")
    return [_condition(str(name), stated, source) for name, stated in content.items()]


def _condition(name: str, stated: Any, source: str) -> Condition:
    place = f"{source}, [{name}]"
    selects_columns = name.startswith("^") or name == "*"  # as Polars would read it, once it names a column
    if name in _OWN_COLUMNS or name in _KEYS or not name.strip() or selects_columns:
        raise TermloomError(f"{source}: a condition cannot be called {name!r}. Write {_EXAMPLE}.")
    if not isinstance(stated, Mapping):
        stated = {"terms": stated}
    for key in stated:
        if key not in _KEYS:
            raise TermloomError(f"{place}: there is no {key!r}. There are {', '.join(_KEYS)}.")
    terms, exceptions, sections = (_phrases(stated.get(key, []), place, key) for key in ("terms", "except", "sections"))
    if not terms:
        raise TermloomError(f'{place}: give its terms, as in terms = ["{name}"].')
    if not isinstance(historical := stated.get("historical", True), bool):
        raise TermloomError(f"{place}: historical must be true or false.")
    return Condition(name, terms, exceptions, historical, section_kinds(",".join(sections), place) if sections else ())


def _phrases(value: Any, place: str, key: str) -> list[str]:
    """A condition's list under `key`. One phrase may stand without brackets."""
    values = list(value) if isinstance(value, list | tuple) else [value]
    if not is_texts(values):
        raise TermloomError(f'{place}: write {key} as a list, as in {key} = ["one", "another"].')
    return [one.strip() for one in values]

"""The user's corrections, as an edits file states them."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from termloom._errors import TermloomError
from termloom._settings.shapes import is_text, is_texts, list_of, table_of

KINDS = ("problem", "drug", "procedure", "test", "anatomy", "device")


@dataclass(frozen=True)
class Edits:
    """Terms go by their words, in any variant, so that edits outlast a rerun on other notes."""

    # These change only how the results are presented.
    reject: list[str] = field(default_factory=list)
    merge: list[list[str]] = field(default_factory=list)  # the others join the first
    not_synonyms: list[list[str]] = field(default_factory=list)  # suggestions that were dismissed
    rename: dict[str, str] = field(default_factory=dict)
    kinds: dict[str, str] = field(default_factory=dict)  # an empty kind leaves the term without one
    concepts: dict[str, str] = field(default_factory=dict)  # an empty concept takes the term out of its own
    topics: list[dict[str, Any]] = field(default_factory=list)  # `name`, `tokens`, and perhaps `documents`
    hide_topics: list[str] = field(default_factory=list)  # by name, title or label
    merge_topics: list[list[str]] = field(default_factory=list)  # the others join the first
    # These change what is found.
    split: list[str] = field(default_factory=list)
    acronyms: dict[str, str] = field(default_factory=dict)  # an empty long form leaves it unresolved
    senses: list[dict[str, str]] = field(default_factory=list)  # `acronym`, `was` and `means`
    not_abbreviations: list[str] = field(default_factory=list)

    def stated(self) -> dict[str, Any]:
        """The content of an edits file that would give these edits."""
        return {name: value for name, value in asdict(self).items() if value}


def _is_topic(value: Any) -> bool:
    if not isinstance(value, dict) or value.keys() - {"documents"} != {"name", "tokens"}:
        return False
    return is_text(value["name"]) and is_texts(value["tokens"]) and is_texts(value.get("documents", []))


def _is_sense(value: Any) -> bool:
    if not isinstance(value, dict) or value.keys() != {"acronym", "was", "means"}:
        return False
    return is_text(value["acronym"]) and isinstance(value["was"], str) and isinstance(value["means"], str)


# Each kind of edit: a test of its value, and an example for the message when it fails.
_SHAPES = {
    "reject": (is_texts, 'reject = ["a term"]'),
    "merge": (list_of(is_texts), 'merge = [["a term", "its synonym"]]'),
    "not_synonyms": (list_of(is_texts), 'not_synonyms = [["a term", "another"]]'),
    "not_abbreviations": (is_texts, 'not_abbreviations = ["ACME"]'),
    "split": (is_texts, 'split = ["a variant"]'),
    "rename": (table_of(is_text), '[rename], then "old name" = "new name"; lists go above the first [section]'),
    "kinds": (
        table_of(lambda kind: kind in (*KINDS, "")),
        f'[kinds], then "a term" = "" or one of {", ".join(KINDS)}',
    ),
    "concepts": (
        table_of(lambda name: isinstance(name, str)),
        '[concepts], then "a term" = "a concept\'s name", or "" for none; lists go above the first [section]',
    ),
    "acronyms": (
        table_of(lambda long_form: isinstance(long_form, str)),
        '[acronyms], then PE = "pulmonary embolism"; lists go above the first [section]',
    ),
    "senses": (list_of(_is_sense), '[[senses]], then acronym = "PE", was = "..." and means = "..."'),
    "hide_topics": (is_texts, 'hide_topics = ["a topic\'s label"]'),
    "merge_topics": (list_of(is_texts), 'merge_topics = [["a topic\'s label", "another\'s"]]'),
    "topics": (list_of(_is_topic), '[[topics]], then name = "..." and tokens = [...]'),
}


def parse_edits(content: Mapping[str, Any], name: str) -> Edits:
    """Check the content of an edits file. `name` is the file's, for messages."""
    for key, value in content.items():
        if key not in _SHAPES:
            raise TermloomError(f"{name}: there is no edit {key!r}. There are {', '.join(_SHAPES)}.")
        fits, example = _SHAPES[key]
        if not fits(value):
            raise TermloomError(f"{name}: write {key} like this: {example}.")
    return Edits(**content)


class Change(NamedTuple):
    """One entry of an edits file, put in or taken out. An entry of a table has a `name`, and one of a list has none."""

    kind: str
    name: str | None
    value: Any
    remove: bool = False


def _entries(stated: Mapping[str, Any]) -> list[Change]:
    return [
        Change(kind, name, value)
        for kind, some in stated.items()
        for name, value in (some.items() if isinstance(some, dict) else ((None, one) for one in some))
    ]


def changes_between(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[Change]:
    """What turns the content of one edits file into another's. A new value under a name is one change."""
    old, new = _entries(before), _entries(after)
    gone = (one for one in old if one not in new and (one.name is None or one.name not in after.get(one.kind, {})))
    return [one._replace(remove=True) for one in gone] + [one for one in new if one not in old]


def count_lacking(edits: Mapping[str, Any], others: Mapping[str, Any]) -> int:
    """How many entries of `others` are not among `edits`."""
    return sum(not change.remove for change in changes_between(edits, others))


def with_changes_made(stated: Mapping[str, Any], changes: Iterable[Change]) -> dict[str, Any]:
    """The content of an edits file after some changes. Making a change twice does no more."""
    edits = copy.deepcopy(dict(stated))
    for kind, name, value, remove in changes:
        if name is not None:
            edits.setdefault(kind, {})[name] = value
            if remove:
                del edits[kind][name]
        elif remove:
            edits[kind] = [one for one in edits.get(kind, []) if one != value]
        elif value not in edits.setdefault(kind, []):
            edits[kind].append(value)
    return Edits(**edits).stated()


def spelling_key(phrase: str) -> str:
    """What two phrases share if they differ only in case and spacing."""
    return " ".join(phrase.lower().split())


def unmatched(kind: str, phrase: str) -> str:
    """The warning for an edit whose phrase names no term, topic or other `kind` of thing."""
    return f"An edit matches no {kind}: {phrase}."

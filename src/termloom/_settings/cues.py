"""The user's own headings and cues, as the file of --cues states them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from termloom._errors import TermloomError
from termloom._settings.shapes import is_texts

# Saved runs hold the places of these, counted from 1.
SECTION_KINDS = tuple(
    "complaint history past family social medications allergies systems examination results procedure course "
    "assessment plan other".split()
)

# The store, the exports, the spaCy component and the report go by this list.
FLAGS = ("negated", "uncertain", "other_person", "hypothetical", "historical")
ABSENT = FLAGS[:4]  # with any of these, a note does not say that the patient has or had the thing

Lists = dict[str, dict[str, list[str]]]
_KEYS = {"headings": SECTION_KINDS} | dict.fromkeys(FLAGS, ("before", "after", "ignore"))


def parse_cues(content: Mapping[str, Any], name: str) -> Lists:
    """Check the content of a cues file. `name` is the file's, for messages."""
    for table, lists in content.items():
        if table not in _KEYS or not isinstance(lists, dict):
            raise TermloomError(f"{name}: there is no [{table}]. There are {', '.join(_KEYS)}.")
        for key, phrases in lists.items():
            if key not in _KEYS[table]:
                raise TermloomError(f"{name}: [{table}] has no list {key!r}. It has {', '.join(_KEYS[table])}.")
            if not is_texts(phrases):
                raise TermloomError(f'{name}: under [{table}], write {key} = ["a phrase", "another"].')
    return dict(content)


def section_kinds(given: str, option: str) -> tuple[str, ...]:
    """The kinds in a list parted by commas. `option` names it in messages."""
    kinds = tuple(kind.strip().lower() for kind in given.split(",") if kind.strip())
    for kind in kinds or [""]:  # an empty list is refused too
        if kind not in SECTION_KINDS:
            raise TermloomError(f"{option}: there is no section {kind!r}. There are {', '.join(SECTION_KINDS)}.")
    return kinds

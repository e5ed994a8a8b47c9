"""What kind of section a heading opens."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from termloom._english.lists import data_file, phrases_in
from termloom._english.words import fold

PART = "part"  # of the body: a subheading, whose kind depends on where it stands
_WORD = re.compile(r"[^\W_]+")


class Reading(NamedTuple):
    kind: str | None
    whole: bool  # every word of the heading is accounted for


def heading_words(heading: str) -> tuple[str, ...]:
    """In lower case, without marks. A column's name such as "pastHistory" or "past_history" has two words."""
    spaced = re.sub(r"(?<=[a-z]{3})(?=[A-Z][a-z])", " ", heading).replace("&", " and ")
    return tuple(map(fold, _WORD.findall(spaced)))


def _kinds_by_words(listed: Mapping[str, Sequence[str]]) -> dict[tuple[str, ...], str]:
    return {heading_words(phrase): kind for kind, phrases in listed.items() for phrase in phrases}


@cache
def _our_kinds() -> dict[tuple[str, ...], str]:
    data = data_file("headings")
    listed = {PART: data["words"]["parts"]} | data["kinds"]
    return _kinds_by_words({kind: phrases_in(phrases) for kind, phrases in listed.items()})


class Headings:
    """Our headings, with the user's `extra` ones by kind. `columns` are the names that head joined text columns."""

    def __init__(self, extra: Mapping[str, Sequence[str]], columns: Iterable[str] = ()) -> None:
        data = data_file("headings")
        self._kinds = _our_kinds() | _kinds_by_words(extra)
        self._longest = max(map(len, self._kinds))
        self._filler = set(phrases_in(data["words"]["filler"]))
        self._readings: dict[str, Reading] = {}
        self.shorthand = set(phrases_in(data["words"]["shorthand"]))
        self.asked = set(phrases_in(data["words"]["asked"]))
        self.columns = tuple(columns)

    def read(self, heading: str) -> Reading:
        if heading not in self._readings:
            self._readings[heading] = self._read(heading_words(heading))
        return self._readings[heading]

    def _read(self, words: tuple[str, ...]) -> Reading:
        places = [
            (first, first + size)
            for size in range(min(self._longest, len(words)), 0, -1)
            for first in range(len(words) - size + 1)
            if words[first : first + size] in self._kinds
        ]
        known = {at for first, stop in places for at in range(first, stop)}
        whole = all(at in known or word in self._filler for at, word in enumerate(words))
        kinds = [self._kinds[words[first:stop]] for first, stop in places]
        if PART in kinds and set(kinds) <= {PART, "examination"} and len(set(kinds)) > 1:
            return Reading("examination", whole)  # "Mental status exam"
        if "family" in kinds and "social" in kinds:  # not all of such a section is about relatives
            return Reading("social", whole)
        kinds.sort(key=lambda kind: kind == PART)
        return Reading(kinds[0] if kinds else None, whole and bool(kinds))

"""Reading the clinical glossary. Its README explains the format."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from termloom._english.lists import FOLDER


class Entry(NamedTuple):
    short_form: str
    wordings: list[str]  # none where the short form is an ordinary word
    type: str
    american: float  # the share of the short form's uses
    british: float
    cues: str


@cache
def glossary() -> tuple[Entry, ...]:
    return tuple(_entries())


def _entries() -> Iterator[Entry]:
    for path in sorted((FOLDER / "glossary").glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if line and not line.startswith("#"):
                short_form, long_forms, kind, priors, cues = map(str.strip, line.split("|"))
                american, _, british = priors.partition("/")
                wordings = [] if long_forms == "-" else long_forms.split(" = ")
                yield Entry(short_form, wordings, kind, int(american) / 100, int(british or american) / 100, cues)

"""Reading the model-written lists of concepts. The README beside them explains their format."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from termloom._concepts.index import AMBIGUOUS, DENIAL, NOUN, VERBAL

LISTS = Path(__file__).with_name("lists")
_USES = {"~": VERBAL, "-": DENIAL, "?": AMBIGUOUS}


@dataclass(eq=False)
class Concept:
    name: str
    kind: str
    listed: bool = False  # it is in our own lists
    source_id: str | None = None
    wordings: list[tuple[str, int]] = field(default_factory=list)  # each with its use; the name comes first
    short_forms: list[str] = field(default_factory=list)
    exceptions: list[str] = field(default_factory=list)
    parent_names: list[str] = field(default_factory=list)
    parents: list[Concept] = field(default_factory=list, repr=False)

    def ancestors(self) -> set[Concept]:
        found, waiting = set(), list(self.parents)
        while waiting:
            if (concept := waiting.pop()) not in found:
                found.add(concept)
                waiting += concept.parents
        return found

    def add_parent(self, parent: Concept) -> bool:
        """Gives False if the link would close a circle, and so was not made."""
        if parent is self or self in parent.ancestors():
            return False
        if parent not in self.parents:
            self.parents.append(parent)
        return True


def is_short_form(text: str) -> bool:
    """As MI, HFrEF and T4 are. "COVID-19", "X-ray" and the brand "MiraLax" are words."""
    letters = re.sub(r"[\d&/.]", "", text)
    mostly_capitals = 2 * sum(map(str.isupper, letters)) >= max(len(letters), 4) and not re.search("[a-z]{3}", letters)
    return letters.isalpha() and len(letters) <= 7 and (letters.isupper() or mostly_capitals)


def read_lists() -> Iterator[Concept]:
    """The broadest concepts come first."""
    for path in sorted(LISTS.glob("*.txt"), key=lambda path: (path.stem != "general", path)):
        kind = ""
        for line in map(str.strip, path.read_text(encoding="utf-8").splitlines()):
            if line.startswith("["):
                kind = line.strip("[]")
            elif line and not line.startswith("#"):
                yield _concept(line, kind)


def _concept(line: str, kind: str) -> Concept:
    head, _, wordings = line.partition("=")
    name, _, parents = head.partition("<")
    concept = Concept(name.strip().lstrip("?"), kind, listed=True, parent_names=_parted(parents))
    for wording in [name.strip(), *_parted(wordings)]:
        text = wording.lstrip("~-?!")
        if wording[0] == "!":
            concept.exceptions.append(text)
        elif is_short_form(text):
            concept.short_forms.append(text)
        else:
            concept.wordings.append((text, _USES.get(wording[0], NOUN)))
    return concept


def _parted(text: str) -> list[str]:
    return [part.strip() for part in text.split(";") if part.strip()]

"""The words and phrases whose kind we know."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from termloom._english.glossary import glossary
from termloom._english.lists import data_file, phrases_in
from termloom._settings.edits import KINDS
from termloom._text.analyse import lemmas_of
from termloom._text.spelling import american

OTHER = "other"
CLASSES = (*KINDS, OTHER)


class Lists(NamedTuple):
    """All go by bases. The dicts give a class."""

    alone: dict[str, str]  # words that are terms by themselves
    heads: dict[str, str]  # words that give their class to a phrase that they head; those of `alone` too
    phrases: dict[str, str]
    problem_modifiers: frozenset[str]  # they make a problem of a part of the body or a test
    places: frozenset[str]  # heads that are anatomy after a word of the body


def bases_of(phrases: list[str]) -> list[str]:
    """Each phrase's bases, parted by spaces, without any corpus's corrections."""
    return [" ".join(map(american, words)) for words in lemmas_of(phrases)]


@cache
def known_kinds() -> Lists:
    """The lists in _english/kinds, and then the glossary's long forms where those lists are silent."""
    alone: dict[str, str] = {}
    heads: dict[str, str] = {}
    phrases: dict[str, str] = {}
    for kind in CLASSES:
        lists = data_file(f"kinds/{kind}")
        for table, name in (alone, "alone"), (heads, "heads"):
            for word in bases_of(lists.get(name, "").split()):
                table.setdefault(word, kind)
        phrases |= dict.fromkeys(bases_of(phrases_in(lists.get("phrases", ""))), kind)

    long_forms = [
        (wording, entry.type) for entry in glossary() if entry.type in KINDS for wording in entry.wordings[:1]
    ]
    for words, (_, kind) in zip(bases_of([wording for wording, _ in long_forms]), long_forms, strict=True):
        if " " in words:
            phrases.setdefault(words, kind)
        elif words not in heads:
            alone.setdefault(words, kind)
    modifiers, places = data_file("kinds/problem")["modifiers"].split(), data_file("kinds/anatomy")["places"].split()
    return Lists(alone, heads | alone, phrases, frozenset(bases_of(modifiers)), frozenset(places))

"""The glossary's senses in a corpus's spelling. They are kept, since a program may fit many times."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cache, lru_cache
from typing import NamedTuple

from termloom._abbreviations.names import meaning, squeezed
from termloom._english.glossary import Entry, glossary
from termloom._text.analyse import lemmas_of
from termloom._text.spelling import Speller

_LAST_NUMBER = re.compile(r"\d+$")


class Listed(NamedTuple):
    entry: Entry
    spelling: str  # squeezed
    wordings: tuple[tuple[str, str], ...]  # each with its bases
    meanings: frozenset[str]


def listed_senses(speller: Speller) -> tuple[Listed, ...]:
    """One for each of the glossary's entries."""
    used = speller.corrections.keys() & _wordings().vocabulary
    return _listed_senses(frozenset((lemma, speller.corrections[lemma]) for lemma in used), speller.regular)


class _Wordings(NamedTuple):
    by_first: dict[str, dict[str, None]]
    lemmas: dict[str, list[str]]  # of each wording
    vocabulary: set[str]


@cache
def _wordings() -> _Wordings:
    """Short forms that share a first wording share them all, so that EKG and ECG stay one sense."""
    by_first: dict[str, dict[str, None]] = defaultdict(dict)
    for first, *others in (entry.wordings for entry in glossary() if entry.wordings):
        by_first[first][first] = None
        for wording in others:
            if not any(word.isupper() and len(word) > 1 for word in wording.split()):  # "CT scan" explains nothing
                by_first[first][wording] = None
    phrases = [wording for some in by_first.values() for wording in some]
    lemmas = lemmas_of(phrases)
    return _Wordings(by_first, dict(zip(phrases, lemmas, strict=True)), set().union(*lemmas))


@lru_cache(maxsize=4)
def _listed_senses(corrections: frozenset[tuple[str, str]], regular: bool) -> tuple[Listed, ...]:
    by_first, lemmas, vocabulary = _wordings()
    base = dict(zip(vocabulary, Speller(dict(corrections), regular).bases(vocabulary), strict=True))
    senses = {}
    for first, some in by_first.items():
        bases = [list(map(base.__getitem__, lemmas[wording])) for wording in some]
        senses[first] = tuple(zip(some, map(" ".join, bases), strict=True)), frozenset(map(meaning, bases))
    listed = []
    for entry in glossary():
        wordings, meanings = senses[entry.wordings[0]] if entry.wordings else ((), frozenset())
        if number := _LAST_NUMBER.search(entry.short_form):  # a definition of T4 is read as "thyroxine 4"
            meanings |= {meaning([*words.split(" "), number[0]]) for _, words in wordings}
        listed.append(Listed(entry, squeezed(entry.short_form), wordings, meanings))
    return tuple(listed)

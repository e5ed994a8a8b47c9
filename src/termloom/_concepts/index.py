"""A sorted table of wordings and of their beginnings, in which many phrases are followed at once, a word at a time.

A wording of several words goes by their roots, so "renal failure" and "kidney failure" are one. A lone word goes by
its base, since "depressed" alone is not "depression". A lone adjective or verb goes by its very spelling, since
"faints" says what "faint" does not.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from termloom._english.lists import FOLDER, data_file
from termloom._text.hashing import hash_strings

# How a wording stands to its concept. An ambiguous one often means something else, so it is a name for users only.
NOUN, VERBAL, DENIAL, AMBIGUOUS = range(4)
NONE = -1  # in place of a concept or a row
# The states from which the three kinds of wording are followed.
PHRASE, BASE, SPELLING = map(np.uint64, (1, 2, 3))
ROW = np.dtype([("concept", "<i4"), ("use", "u1"), ("goes_on", "?")])
_MULTIPLIER, _SHIFT = np.uint64(0x9E3779B97F4A7C15), np.uint64(29)


@cache
def words_named(name: str) -> frozenset[str]:
    """A list of concepts.toml."""
    return frozenset(data_file("concepts")[name].split())


@cache
def _roots() -> dict[str, str]:
    lines = (FOLDER / "roots.txt").read_text(encoding="utf-8").splitlines()
    return {word: line.split()[0] for line in lines if not line.startswith("#") for word in line.split()}


def roots_of(bases: Iterable[str]) -> list[str]:
    roots = _roots()
    return [roots.get(base, base) for base in map(str.lower, bases)]


def of_same_root(base: str) -> list[str]:
    root = roots_of([base])[0]
    return [base, *(word for word, its_root in _roots().items() if its_root == root)]


def step(states: np.ndarray | np.uint64, words: np.ndarray) -> np.ndarray:
    """The states after one more word each, given the words' hashes."""
    mixed = (states ^ words) * _MULTIPLIER
    return mixed ^ (mixed >> _SHIFT)


def without_articles(bases: Sequence[str]) -> list[str]:
    """A wording's bases as they are followed. The "a" of "hepatitis a" stays."""
    is_label = [not after or after in words_named("labelled") for after in [*bases[1:], ""]]
    return [
        base
        for base, label in zip(bases, is_label, strict=True)
        if base not in words_named("skipped") and (base != "a" or label)
    ]


def turned_round(bases: Sequence[str]) -> list[str] | None:
    """ "Cancer of breast" as "breast cancer", if a wording has that shape."""
    if bases.count("of") != 1 or not 0 < (at := bases.index("of")) < len(bases) - 1:
        return None
    return [*bases[at + 1 :], *bases[:at]]


def states_along(phrases: Sequence[Sequence[str]], starts: np.ndarray) -> list[np.ndarray]:
    """For each count of words from 1, every phrase's state after so many. One that has ended keeps its last."""
    sizes = np.array(list(map(len, phrases)))
    hashes, firsts = hash_strings([word for phrase in phrases for word in phrase]), np.cumsum(sizes) - sizes
    states = [starts]
    for place in range(sizes.max(initial=0)):
        states.append(
            np.where(place < sizes, step(states[-1], hashes[firsts + np.minimum(place, sizes - 1)]), states[-1])
        )
    return states[1:]


class Wording(NamedTuple):
    words: Sequence[str]  # bases without articles; or the one spelling of a lone adjective or verb
    concept: int
    use: int


class Index(NamedTuple):
    keys: np.ndarray  # states, in order
    rows: np.ndarray  # a ROW for each. A mere beginning has no concept.

    @classmethod
    def of(cls, wordings: Sequence[Wording]) -> Index:
        """Of two wordings that are followed alike, the earlier counts."""
        states = _states_of(wordings)
        sizes = np.array([len(wording.words) for wording in wordings])
        beginnings = np.concatenate([some[sizes > count] for count, some in enumerate(states, 1)])
        keys = np.union1d(states[-1], beginnings)
        rows = np.zeros(len(keys), ROW)
        rows["concept"], rows["goes_on"] = NONE, np.isin(keys, beginnings)
        ends, earliest = np.unique(states[-1], return_index=True)
        at = np.searchsorted(keys, ends)
        rows["concept"][at], rows["use"][at] = np.array([wording[1:] for wording in wordings]).T[:, earliest]
        return cls(keys, rows)

    def find(self, states: np.ndarray) -> np.ndarray:
        """Each state's row, or NONE."""
        at = np.minimum(np.searchsorted(self.keys, states), len(self.keys) - 1)
        return np.where(self.keys[at] == states, at, NONE)

    def concepts_at(self, rows: np.ndarray) -> np.ndarray:
        return np.where(rows == NONE, NONE, self.rows["concept"][rows]).astype(np.int64)

    def rows_of(self, wordings: Sequence[Wording]) -> np.ndarray:
        return self.find(_states_of(wordings)[-1])


def _states_of(wordings: Sequence[Wording]) -> list[np.ndarray]:
    starts = [PHRASE if len(words) > 1 else SPELLING if use == VERBAL else BASE for words, _, use in wordings]
    return states_along([roots_of(words) if len(words) > 1 else words for words, _, _ in wordings], np.array(starts))

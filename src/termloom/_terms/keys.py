"""A term's key: its words in a normal form that depends on no corpus, so that it is the same in every run."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cache, lru_cache

from termloom._english.words import general_frequencies
from termloom._terms.normalise import Normaliser
from termloom._terms.phrase_array import PhraseArray


@cache
def _normaliser() -> Normaliser:
    return Normaliser(PhraseArray.of([]), general_frequencies(), ())


def _usual_keys(phrases: Sequence[str]) -> list[str]:
    return list(map("_".join, _normaliser().keys(PhraseArray.of(phrases)).lists()))


@lru_cache(maxsize=1 << 14)
def term_key(words: str) -> str:
    """The key of a phrase, given its bases parted by spaces: "loss of blood" and "blood loss" give `blood_loss`."""
    return _usual_keys([words])[0]


def distinct_keys(phrases: Sequence[str], literal: Collection[int] = ()) -> list[str]:
    """A key for each phrase, and none twice.

    The phrases at the places in `literal`, and any whose usual key is taken, go by their words as they stand.
    """
    keys: dict[int, str] = {}
    taken: set[str] = set()
    usual = _usual_keys(phrases)
    for at in [*sorted(literal), *(at for at in range(len(phrases)) if at not in literal)]:
        as_written = phrases[at].replace(" ", "_")
        key = as_written if at in literal else usual[at]
        number = 1
        while not key or key in taken:
            key = as_written if number == 1 else f"{as_written}.{number}"
            number += 1
        keys[at] = key
        taken.add(key)
    return [keys[at] for at in range(len(phrases))]

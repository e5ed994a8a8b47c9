"""Giving phrases their kinds: by our lists where they can, or else by the head word's letters and contexts."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from termloom._english.lists import word_list
from termloom._english.words import zipf
from termloom._terms.kinds.contexts import Contexts
from termloom._terms.kinds.lists import CLASSES, OTHER, Lists, known_kinds
from termloom._terms.kinds.model import log_probabilities, log_softmax

_VERTEBRA = re.compile(r"[ctls]\d\d?|\d")  # two of them are a level of the spine
_PREPOSITIONS, _NUMERALS = word_list("terms.prepositions"), word_list("terms.numerals")
_BODILY_ENDINGS = tuple(word_list("terms.bodily_endings"))
_SURE = 0.5  # probability
_OFTEN_HEAD, _MOSTLY_HEAD = 0.3, 0.6  # shares of a word's uses
_EVERYDAY = 4.2  # the Zipf frequency from which an unlisted word is no term by itself
_LEARNED = 3.5  # the Zipf frequency below which an adjective may be of the body
_SHORTEST = 4  # letters of an unlisted word


def kinds_of(phrases: Sequence[str], contexts: Contexts) -> pl.Series:
    """The kind of each phrase of bases, or null where there is none or it is unsure."""
    lists = known_kinds()
    split = [phrase.split(" ") for phrase in phrases]
    heads = list(map(_head_word, split))
    guesses = _guessed(sorted({head for head in heads if head not in lists.heads}), contexts)
    kinds = (
        _kind(phrase, words, head, lists, guesses) for phrase, words, head in zip(phrases, split, heads, strict=True)
    )
    return pl.Series("kind", [None if kind == OTHER else kind for kind in kinds], dtype=pl.String)


def head_of(words: Sequence[str]) -> int:
    """The place of a phrase's head noun: the last word before any preposition, unless that is a label."""
    head = len(words) - 1
    if not _PREPOSITIONS.isdisjoint(words):
        head = next((at - 1 for at, word in enumerate(words) if at and word in _PREPOSITIONS), head)
    if head and (len(words[head]) == 1 or words[head].isdigit() or words[head] in _NUMERALS):
        head -= 1
        if head and words[head] in word_list("terms.classifiers"):  # "diabetes type 2"
            head -= 1
    return head


def _head_word(words: Sequence[str]) -> str:
    """A last piece that is too short to judge is judged with the piece before it, as a hyphen probably joins them."""
    at = head_of(words)
    if at and len(words[at]) < _SHORTEST and words[at] not in known_kinds().heads:
        return words[at - 1] if words[at] in word_list("terms.particles") else words[at - 1] + words[at]
    return words[at]


def _guessed(words: list[str], contexts: Contexts) -> dict[str, str]:
    """The class of each unlisted head word whose letters and contexts make it sure enough."""
    words = [word for word in words if len(word) >= _SHORTEST and word.isalpha()]
    evidence, share_as_head = contexts.of(words)
    chances = np.exp(log_softmax(log_probabilities(words) + evidence))
    # An adjective such as "pleural" now and then ends a phrase, and says nothing of its kind.
    adjectival = np.array([_ends_as_adjective(word) for word in words], bool)
    is_head = share_as_head >= np.where(adjectival, _MOSTLY_HEAD, _OFTEN_HEAD)
    is_sure = chances.max(axis=1, initial=0) >= _SURE
    return {words[at]: CLASSES[chances[at].argmax()] for at in np.flatnonzero(is_sure & is_head)}


def _kind(phrase: str, words: list[str], head: str, lists: Lists, guesses: dict[str, str]) -> str | None:
    """One phrase's class, by the first rule that holds."""
    if words[0][-1:].isdigit() and all(map(_VERTEBRA.fullmatch, words)):
        return "anatomy" if len(words) > 1 else None
    if len(words) == 1:
        if head in lists.alone:
            return lists.alone[head]
        return guesses.get(head) if zipf(head) < _EVERYDAY else None
    if phrase in lists.phrases:
        return lists.phrases[phrase]
    kind = _kind_of_ending(words, lists) or lists.heads.get(head) or guesses.get(head)
    if head in lists.places and kind in (None, OTHER) and words[-1] == head and _is_bodily(words[-2], lists):
        return "anatomy"
    if kind in ("anatomy", "test") and not lists.problem_modifiers.isdisjoint(words[: head_of(words)]):
        return "problem"
    return kind


def _kind_of_ending(words: list[str], lists: Lists) -> str | None:
    """The class of the longest listed phrase that ends this one. After a preposition, the ending is not the head."""
    if len(words) < 3 or not _PREPOSITIONS.isdisjoint(words):
        return None
    for first in range(1, len(words) - 1):
        if kind := lists.phrases.get(" ".join(words[first:])):
            return kind
    return None


def _ends_as_adjective(word: str) -> bool:
    return word.endswith(_BODILY_ENDINGS)


def _is_bodily(word: str, lists: Lists) -> bool:
    """A part of the body, or a learned adjective such as "lumbar"."""
    learned = _ends_as_adjective(word) and zipf(word) < _LEARNED
    return lists.alone.get(word) == "anatomy" or learned

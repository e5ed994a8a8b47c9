"""The cues of each flag: ours, from data, and the user's."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from termloom._english.lists import data_file
from termloom._english.words import fold
from termloom._settings.cues import FLAGS, Lists
from termloom._text.hashing import hash_ranges, hash_strings
from termloom._text.phrases import PhraseIndex
from termloom._text.scan import scan
from termloom._text.spans import Spans
from termloom._text.tokens import SENTENCE_START, Tokens

IGNORE, ANSWER = "ignore", "answer"
_YEAR = re.compile(r"(19|20)\d\d")
_CHOICE = re.compile(r"\((?! |-\))([^()\[\]]*)\)|\[([^()\[\]]*)\]")  # "( YEAR )" and "(-)" are literal brackets
_INNER_HYPHEN = re.compile(r"-(?<=\w-)(?=\w)")
_SET = re.compile(r"\{(\w+)\}")
_SEPARATOR = re.compile(r",\s|\n")


class Cue(NamedTuple):
    first: int
    stop: int
    flag: str
    reach: str


def expand_patterns(patterns: str) -> list[str]:
    """Every phrase that a list of patterns stands for."""
    sets = _sets()
    phrases: list[str] = []
    for pattern in filter(None, map(str.strip, _SEPARATOR.split(patterns))):
        phrases += _choices(_SET.sub(lambda found: f"({sets[found[1]]})", pattern))
    return list(dict.fromkeys(phrases))


@cache
def _sets() -> dict[str, str]:
    return {name: "".join(choices.split("\n")) for name, choices in data_file("cues")["sets"].items()}


def _choices(pattern: str) -> Iterator[str]:
    """The innermost choice is made first."""
    found = _CHOICE.search(pattern)
    if not found:
        yield " ".join(pattern.split())
        return
    options = found[1].split("|") if found[1] is not None else ["", *found[2].split("|")]
    head, tail = pattern[: found.start()], pattern[found.end() :]
    if head.count("(") > head.count(")") or head.count("[") > head.count("]"):  # within another choice: flatten it
        before, after = re.split(r"[|(\[]", head)[-1], re.split(r"[|)\]]", tail)[0]
        flat = "|".join(before + option + after for option in options)
        yield from _choices(head.removesuffix(before) + flat + tail.removeprefix(after))
    else:
        openings = [" ".join((head + option).split()) for option in options]
        yield from [f"{opening} {rest}".strip() for opening, rest in product(openings, list(_choices(tail)))]


@cache
def grammar_words(name: str) -> frozenset[str]:
    return frozenset(expand_patterns(data_file("cues")["grammar"][name]))


@lru_cache(maxsize=1 << 17)
def _word_class(text: str) -> str:
    """A token as cues see it."""
    if text == "YEAR" or _YEAR.fullmatch(text):
        return "YEAR"
    word = fold(text)
    return "#" if word[0].isdigit() or word in grammar_words("numbers") else word


class Phrases:
    """Finds phrases in tokens, whatever their case."""

    def __init__(self, phrases: Iterable[str]) -> None:
        # A hyphen within a word is no token.
        spaced = [
            (_INNER_HYPHEN.sub(" ", phrase) if "-" in phrase else phrase).replace(" n't", "n't") for phrase in phrases
        ]
        clitics = [number for number, phrase in enumerate(spaced) if phrase.startswith("n't")]
        for number in clitics:  # "n't" is a token only after a verb
            spaced[number] = "do" + spaced[number]
        found = scan(spaced)
        verbs = np.searchsorted(found.document, clitics)
        self._classes, self._types = list(map(_word_class, found.types)), np.delete(found.type, verbs)
        self._bounds = np.searchsorted(np.delete(found.document, verbs), np.arange(len(spaced) + 1))
        words = hash_strings(self._classes)[self._types]
        self._hashes = hash_ranges(words, self._bounds[:-1], self._bounds[1:])
        self._index = PhraseIndex.of_hashes(words, self._bounds)

    def same_as(self, number: int) -> list[int]:
        """The numbers of the phrases that have the words of this one."""
        return np.flatnonzero(self._hashes == self._hashes[number]).tolist()

    def lone_words(self) -> dict[int, str]:
        """The phrases of one word, by number."""
        numbers = np.flatnonzero(np.diff(self._bounds) == 1).tolist()
        return {number: self._classes[self._types[self._bounds[number]]] for number in numbers}

    def find(self, hashes: np.ndarray, tokens: Tokens) -> Spans:
        """The matches, valued by the first phrase with their words. `hashes` comes from `cue_hashes`."""
        return self._index.find(hashes, tokens.flagged(SENTENCE_START))


def cue_hashes(tokens: Tokens) -> np.ndarray:
    return hash_strings(list(map(_word_class, tokens.texts)))[tokens.type]


@cache
def grammar_phrases(name: str) -> Phrases:
    return Phrases(sorted(grammar_words(name)))


class Cues:
    """The cues of some flags that compete for the same words."""

    def __init__(self, flags: Iterable[str], users: Lists) -> None:
        phrases: list[str] = []
        self._lists: list[tuple[str, str, bool]] = []  # by phrase: its flag and reach, and whether it is the user's
        for flag in flags:
            ours = {reach: expand_patterns(patterns) for reach, patterns in data_file("cues")[flag].items()}
            for lists in ours, users.get(flag, {}):
                for reach, listed in lists.items():
                    phrases += listed
                    self._lists += [(flag, reach, lists is not ours)] * len(listed)
        self._phrases = Phrases(phrases)
        self._reaches = {reach for _, reach, _ in set(self._lists)}
        self._known: dict[int, list[tuple[str, str]]] = {}

    def _meanings(self, number: int) -> list[tuple[str, str]]:
        """A phrase's flags and reaches, worked out when it is first met. What the user says replaces what we say."""
        if number not in self._known:
            some = [self._lists[same] for same in self._phrases.same_as(number)]
            self._known[number] = list(
                dict.fromkeys((flag, reach) for flag, reach, users in some if users == some[-1][2])
            )
        return self._known[number]

    def matches(self, hashes: np.ndarray, tokens: Tokens, unusable: np.ndarray) -> Spans:
        """The longest phrases in reading order, those to ignore too. None starts at an `unusable` token."""
        return self._longest(self._all(hashes, tokens, unusable))

    def _all(self, hashes: np.ndarray, tokens: Tokens, unusable: np.ndarray) -> Spans:
        spans = self._phrases.find(hashes, tokens)
        return spans.where(~unusable[spans.first])

    def _longest(self, spans: Spans) -> Spans:
        """A mere answer does not compete, since it may well answer nothing: "not taking warfarin" holds a "not"."""
        spans = spans.where(self.are(spans, self._reaches - {ANSWER}))
        return spans.where(spans.longest())

    def are(self, matches: Spans, reaches: Collection[str], flag: str | None = None) -> np.ndarray:
        """Which `matches` are in one of some lists, of one flag or of any."""
        numbers, places = np.unique(matches.value, return_inverse=True)
        meanings = map(self._meanings, numbers.tolist())
        listed = [any(reach in reaches and flag in (None, its) for its, reach in some) for some in meanings]
        return np.array(listed, bool)[places]

    def lone_words(self, *reaches: str) -> set[str]:
        """The cues of one word in some lists."""
        lone = self._phrases.lone_words().items()
        return {word for number, word in lone if any(reach in reaches for _, reach in self._meanings(number))}

    def find(self, hashes: np.ndarray, tokens: Tokens, unusable: np.ndarray) -> list[Cue]:
        """In reading order. No cue starts at an `unusable` token."""
        spans = self._all(hashes, tokens, unusable)
        answers = [cue for cue in self._cues(spans.where(self.are(spans, [ANSWER]))) if cue.reach == ANSWER]
        others = [cue for cue in self._cues(self._longest(spans)) if cue.reach not in (ANSWER, IGNORE)]
        return sorted(answers + others, key=lambda cue: cue.first)

    def _cues(self, spans: Spans) -> list[Cue]:
        return [
            Cue(first, stop, flag, reach)
            for first, stop, number in zip(*(array.tolist() for array in spans), strict=True)
            for flag, reach in self._meanings(number)
        ]


def load_cues(users: Lists) -> list[Cues]:
    """Denial and doubt compete, so that "not ruled out" holds no "not". Each other flag stands alone."""
    return _load_cues(json.dumps(users))


@lru_cache(maxsize=2)
def _load_cues(users: str) -> list[Cues]:
    return [Cues(flags, json.loads(users)) for flags in (FLAGS[:2], *([flag] for flag in FLAGS[2:]))]

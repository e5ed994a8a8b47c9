"""Tokens as the words in which concepts are looked for: abbreviations are spelled out, and articles are left out."""

from __future__ import annotations

from collections.abc import Callable, Collection

import numpy as np

from termloom._concepts.index import AMBIGUOUS, BASE, NONE, NOUN, SPELLING, roots_of, step, words_named
from termloom._concepts.vocabulary import Vocabulary
from termloom._english.lists import stop_words
from termloom._lazy import lazy
from termloom._terms.matching import cannot_be_nouns
from termloom._terms.search import spelled_out_tokens
from termloom._text import tags
from termloom._text.hashing import hash_strings
from termloom._text.tokens import (
    ABBREVIATION,
    CELL_START,
    HEADING,
    JOINED,
    SENTENCE_START,
    SHOUTED,
    Tokens,
    is_word_or_number,
)

_MOST_AHEAD = 12  # so many entries follow the last word, so that rules may look ahead without a check
_RARE_WORD = 3.6  # the Zipf frequency under which a word is the vocabulary's noun, whatever its tag


class Words:
    """Each array has an entry for each word, and then some that belong to no sentence."""

    def __init__(self, tokens: Tokens, known: Vocabulary) -> None:
        spelled, origin = spelled_out_tokens(tokens)
        self._spelled, self._known = spelled, known
        self._numbers: dict[str, list[int]] = {}
        for number, base in enumerate(spelled.lemmas):
            self._numbers.setdefault(base, []).append(number)
        self._kept = kept = np.flatnonzero(~self._articles())
        self.count = len(kept)
        self.type = np.pad(spelled.type[kept], (0, _MOST_AHEAD), constant_values=len(spelled.lemmas)).astype(np.intp)
        self.origin = np.pad(origin[kept], (0, _MOST_AHEAD), constant_values=NONE)  # its token

        heading = spelled.flagged(HEADING)
        opens = spelled.flagged(SENTENCE_START | CELL_START) | (heading != spelled.before(heading))
        stretch = np.cumsum(opens & (np.diff(origin, prepend=NONE) != 0) | spelled.opens_document)[kept]
        self.linked = np.pad(np.diff(stretch, prepend=NONE) == 0, (0, _MOST_AHEAD))  # to the word before
        self._roots = roots_of(spelled.lemmas)
        self.root_hashes = hash_strings([*self._roots, ""])  # by type

    def _articles(self) -> np.ndarray:
        tokens = self._spelled
        case_says_nothing = tokens.flagged(SENTENCE_START | SHOUTED) | tokens.among({"a"}) & tokens.written(str.islower)
        ends_name = ~tokens.after(tokens.written(is_word_or_number) & ~tokens.among(words_named("labelled")))
        article = self._by_type({"a"})[tokens.type] & case_says_nothing & ~ends_name & ~tokens.flagged(ABBREVIATION)
        return self._by_type(words_named("skipped"))[tokens.type] | article & ~tokens.after(tokens.flagged(JOINED))

    def _by_type(self, bases: Collection[str]) -> np.ndarray:
        chosen = np.zeros(len(self._spelled.lemmas) + 1, bool)
        chosen[[number for base in bases for number in self._numbers.get(base, ())]] = True
        return chosen

    def _of_tokens(self, values: np.ndarray) -> np.ndarray:
        return np.pad(values[self._kept], (0, _MOST_AHEAD))

    def among(self, bases: Collection[str]) -> np.ndarray:
        return self._by_type(bases).take(self.type)

    def listed(self, name: str) -> np.ndarray:
        """Which words are in a list of concepts.toml."""
        return self.among(words_named(name))

    def tagged(self, *wanted: int) -> np.ndarray:
        return self._of_tokens(self._spelled.tagged(*wanted))

    def written(self, test: Callable[[str], object]) -> np.ndarray:
        return self._of_tokens(self._spelled.written(test))

    @lazy
    def joined(self) -> np.ndarray:
        """Which words follow a hyphen."""
        return self._of_tokens(self._spelled.flagged(JOINED))

    @lazy
    def lone_rows(self) -> np.ndarray:
        """The row of the vocabulary's index for each word that is a wording by itself, or else NONE."""
        index, spelled = self._known.index, self._spelled
        as_noun = self._rows_by_base.take(self.type)
        no_noun = self._of_tokens(cannot_be_nouns(spelled) & spelled.commoner_than(_RARE_WORD))
        # In shorthand the tagger takes many findings for verbs: "fever up to 103". A real verb shows it: "will burn".
        is_problem = self._known.are(index.concepts_at(self._rows_by_base), "problem").take(self.type)
        no_noun &= ~is_problem | self._of_tokens(spelled.before(spelled.tagged(tags.TO, tags.MD, tags.PRP)))
        # An acronym that spells a word keeps its capitals, and the words of a long form have only their bases.
        own = [base if base.isupper() else word for word, base in zip(spelled.words, spelled.lemmas, strict=True)]
        as_verb = index.find(step(SPELLING, hash_strings([*own, ""]))).take(self.type)
        in_long_form = self._of_tokens(spelled.flagged(ABBREVIATION))
        as_verb[in_long_form] = index.find(step(SPELLING, self._base_hashes)).take(self.type[in_long_form])
        is_noun = (as_noun != NONE) & ~no_noun
        return np.where(is_noun & ((as_verb == NONE) | (index.rows["use"][as_noun] != AMBIGUOUS)), as_noun, as_verb)

    @lazy
    def _base_hashes(self) -> np.ndarray:
        return hash_strings([*self._spelled.lemmas, ""])

    @lazy
    def _rows_by_base(self) -> np.ndarray:
        return self._known.index.find(step(BASE, self._base_hashes))

    @lazy
    def bodily(self) -> np.ndarray:
        """Which words say where a finding is: "knee", "renal", "site"."""
        index = self._known.index
        concepts = index.concepts_at(index.find(step(BASE, self.root_hashes)))
        return (self._known.are(concepts, "anatomy") | self._by_type(words_named("sites"))).take(self.type)

    @lazy
    def names_finding(self) -> np.ndarray:
        """Which words are by themselves the noun for a problem, drug, procedure or test."""
        index, rows = self._known.index, self._rows_by_base
        is_finding = self._known.are(index.concepts_at(rows), "problem", "drug", "procedure", "test")
        return (is_finding & (index.rows["use"][rows] == NOUN)).take(self.type)

    @lazy
    def derived(self) -> np.ndarray:
        """Which words are not their own root: "swollen", "fractured"."""
        pairs = zip(self._roots, self._spelled.lemmas, strict=True)
        return np.array([*(root != base for root, base in pairs), False]).take(self.type)

    @lazy
    def modifier(self) -> np.ndarray:
        """Which words may stand before the head of a noun phrase, or be it."""
        nominal = self.tagged(*tags.NOUNS, tags.JJ, tags.CD, tags.FW) & ~self.among(stop_words())
        return nominal & self.written(is_word_or_number) | self.bodily | self.listed("transparent")

    @lazy
    def continues(self) -> np.ndarray:
        """Which words carry on the noun phrase of the word before, and so make it about something else."""
        noun = self.tagged(*tags.NOUNS) & self.modifier | self.bodily | self.joined
        return self.linked & noun & ~self.listed("transparent")

"""Tokens as the words in which concepts are looked for: abbreviations are spelled out, and articles are left out."""

from __future__ import annotations

from collections.abc import Callable, Collection

import numpy as np
import polars as pl

from termloom._concepts.index import AMBIGUOUS, BASE, NONE, NOUN, SPELLING, roots_of, step, words_named
from termloom._concepts.vocabulary import Vocabulary
from termloom._english.lists import stop_words
from termloom._lazy import lazy
from termloom._terms.matching import cannot_be_nouns
from termloom._terms.search import spelled_out_types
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
        self._tokens, self._known = tokens, known
        bases, origin, types = spelled_out_types(tokens)
        bases = known.respelled(bases)
        self._bases = pl.Series([*bases, ""], dtype=pl.String)
        self._hashes = hash_strings([*bases, ""])
        kept = ~(self._by_type(words_named("skipped")).take(types) | _are_articles(tokens).take(origin))
        self._origin = origin[kept]
        self.count = len(self._origin)
        self.type = np.pad(types[kept], (0, _MOST_AHEAD), constant_values=len(bases))
        self.origin = np.pad(self._origin, (0, _MOST_AHEAD), constant_values=NONE)  # its token

        heading = tokens.flagged(HEADING)
        opens = (
            tokens.flagged(SENTENCE_START | CELL_START) | (heading != tokens.before(heading)) | tokens.opens_document
        )
        stretch = self._of_tokens(np.cumsum(opens, dtype=np.int32))
        self.linked = (np.diff(stretch, prepend=0) == 0) & (stretch > 0)  # to the word before
        self.root_hashes = hash_strings(roots_of([*bases, ""]))  # by type

    def _by_type(self, bases: Collection[str]) -> np.ndarray:
        return self._bases.is_in(list(bases)).to_numpy()

    def _of_tokens(self, values: np.ndarray) -> np.ndarray:
        return np.pad(values.take(self._origin), (0, _MOST_AHEAD))

    def among(self, bases: Collection[str]) -> np.ndarray:
        return self._by_type(bases).take(self.type)

    def listed(self, name: str) -> np.ndarray:
        """Which words are in a list of concepts.toml."""
        return self.among(words_named(name))

    def tagged(self, *wanted: int) -> np.ndarray:
        return np.bincount(wanted, minlength=len(tags.TAGS)).astype(bool).take(self._tags)

    def written(self, test: Callable[[str], object]) -> np.ndarray:
        return self._of_tokens(self._tokens.written(test))

    @lazy
    def _tags(self) -> np.ndarray:
        return np.pad(self._tokens.tag.take(self._origin), (0, _MOST_AHEAD), constant_values=tags.XX)

    @lazy
    def joined(self) -> np.ndarray:
        """Which words follow a hyphen."""
        return self._of_tokens(self._tokens.flagged(JOINED)) & (np.diff(self.origin, prepend=NONE) != 0)

    @lazy
    def lone_rows(self) -> np.ndarray:
        """The row of the vocabulary's index for each word that is a wording by itself, or else NONE."""
        index, tokens, as_noun = self._known.index, self._tokens, self._rows_by_base
        # A base has lost the "s" that makes a verb of "faints".
        inflected = pl.Series(tokens.words, dtype=pl.String).str.ends_with("s").arg_true().to_numpy()
        spellings = self._hashes.copy()
        spellings[inflected] = hash_strings([tokens.words[kind] for kind in inflected.tolist()])
        as_verb = index.find(step(SPELLING, spellings))
        is_noun = (index.concepts_at(as_noun) != NONE) & ((as_verb == NONE) | (index.rows["use"][as_noun] != AMBIGUOUS))
        rows = np.where(is_noun, as_noun, as_verb).astype(np.int32).take(self.type)

        # "They smoke" names a habit, but "saw smoke" does not.
        either = ((as_verb != NONE) & (as_noun != NONE) & ~is_noun).take(self.type)
        at = np.flatnonzero(either & self.tagged(*tags.NOUNS))
        rows[at] = as_noun[self.type[at]]

        at = np.flatnonzero(self._of_tokens(cannot_be_nouns(tokens)) & (rows != NONE))
        token, kind = self._origin[at], self.type[at]
        # In shorthand the tagger takes many findings for verbs: "fever up to 103". A real verb shows it: "will burn".
        is_problem = self._known.are(index.concepts_at(as_noun[kind]), "problem")
        is_verb = (
            ~is_problem | np.isin(tokens.tag[token - 1], (tags.TO, tags.MD, tags.PRP)) & ~tokens.opens_document[token]
        )
        is_verb &= tokens.commoner_than(_RARE_WORD)[token] & ~tokens.flagged(ABBREVIATION)[token]
        rows[at[is_verb]] = as_verb[kind[is_verb]]
        return rows

    @lazy
    def _rows_by_base(self) -> np.ndarray:
        return self._known.index.find(step(BASE, self._hashes))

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
        return (self.root_hashes != self._hashes).take(self.type)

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


def _are_articles(tokens: Tokens) -> np.ndarray:
    """Which tokens are the article "a", and not the label of "hepatitis A" or "hepatitis a vaccine"."""
    case_says_nothing = tokens.flagged(SENTENCE_START | SHOUTED) | ~tokens.written(str.isupper)
    opens_phrase = tokens.written(is_word_or_number) & ~tokens.among(words_named("labelled")) & ~tokens.flagged(JOINED)
    return tokens.among({"a"}) & case_says_nothing & tokens.after(opens_phrase) & ~tokens.flagged(ABBREVIATION)

"""What the variants of a term have in common."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cache

import numpy as np
import Stemmer

from termloom._english.lists import data_file, word_list
from termloom._english.words import GREEK
from termloom._terms.phrase_array import PhraseArray

_ROMAN = {words[0]: number for number, words in data_file("spelling")["numbers"].items() if words[0]}
_DERIVATIONS = data_file("spelling")["derivations"]
_ADJECTIVAL = tuple(_DERIVATIONS)
_DIRECTED = word_list("variants.directions") | set(GREEK.values())
_BINDING, _SIDES = word_list("variants.binding"), word_list("variants.sides")
_PREPOSITIONS, _CLASSIFIERS = word_list("terms.prepositions"), word_list("terms.classifiers")
_LETTERS_OR_DIGITS = re.compile(r"\d+|\D+")


class Normaliser:
    """Keys that ignore spacing, word order and derivation, except where those change the meaning.

    A key is a term's modifiers in sorted order and then its head. Only "of" turns a phrase round.
    """

    def __init__(self, phrases: PhraseArray, frequency: Mapping[str, float], stoplist: Collection[str]) -> None:
        self._frequency, self._stoplist = frequency, stoplist
        splits: dict[str, set[tuple[str, str]]] = defaultdict(set)
        for left, right in _neighbours(phrases):
            if (word := left + right) in frequency and word.isalpha() and self._is_compound(word, left, right):
                splits[word].add((left, right))
        self._splits = {word: min(pairs) for word, pairs in splits.items()}
        self._root = cache(self._noun_of)

    def keys(self, phrases: PhraseArray) -> PhraseArray:
        """What the variants of each phrase of bases share."""
        parts = _turned_round(phrases.expanded(self._parts))
        free = parts.in_phrase(parts.among(_BINDING)) == 0  # the others stay as they are
        parts = _with_digits(parts, free)
        modifier = free & ~_heads(parts)
        return _in_normal_order(parts.changed(self._root, modifier), modifier)

    def sets(self, phrases: PhraseArray) -> PhraseArray:
        """The sets of words that C-value counts."""
        roots = phrases.expanded(self._parts).changed(self._root)
        return roots.where(~roots.among(_PREPOSITIONS | {"the"})).as_sets()

    def _is_compound(self, word: str, left: str, right: str) -> bool:
        """Not "a" and "typical", nor "in" and "complete"."""
        return (
            len(word) > 3
            and (len(right) > 2 or len(right) == 1 or right == "up")
            and not {left, right} & (_PREPOSITIONS | {"a", "the"})
        )

    def _parts(self, word: str) -> tuple[str, ...]:
        """The words in a compound that the corpus also writes apart ("followup"), or in a code ("IL2")."""
        if word in self._splits:
            return tuple(part for half in self._splits[word] for part in self._parts(half))
        return (word,) if word.isalpha() or not word.isalnum() else tuple(_LETTERS_OR_DIGITS.findall(word))

    def _noun_of(self, word: str) -> str:
        """The commonest noun that an adjective could come from, or else the word itself."""
        if not word.endswith(_ADJECTIVAL):
            return word
        nouns = [
            word.removesuffix(ending) + other
            for ending, others in _DERIVATIONS.items()
            if word.endswith(ending) and len(word) >= len(ending) + 4
            for other in others
        ]
        return max((noun for noun in nouns if noun in self._frequency), key=self._frequency.__getitem__, default=word)


class StemSets(Normaliser):
    """The published keys: sets of stems, without stop words."""

    def keys(self, phrases: PhraseArray) -> PhraseArray:
        label = phrases.is_last & phrases.passing(lambda word: len(word) == 1)
        kept = phrases.where(~phrases.among(self._stoplist) | label)
        parts = kept.expanded(lambda word: self._splits.get(word, (word,)))
        return parts.changed(Stemmer.Stemmer("english").stemWord).as_sets()

    def sets(self, phrases: PhraseArray) -> PhraseArray:
        return self.keys(phrases)


NORMALISERS = {"head and modifiers": Normaliser, "stem set": StemSets}


def _neighbours(phrases: PhraseArray) -> Iterator[tuple[str, str]]:
    """Each distinct pair of words that stand side by side."""
    left = np.flatnonzero(~phrases.is_last)
    pairs = np.sort(phrases.word[left] << 32 | phrases.word[left + 1])
    pairs, words = pairs[np.diff(pairs, prepend=-1) > 0], np.array(phrases.words, object)
    return zip(words[pairs >> 32], words[pairs & 0xFFFFFFFF], strict=True)


def _turned_round(phrases: PhraseArray) -> PhraseArray:
    """Turn "loss of blood" into "blood loss". A phrase that has another binding word before its "of" stays as it is."""
    of = phrases.among({"of"})
    past = phrases.place - phrases.last_place(of)
    stays = (phrases.among(_BINDING) & (past < 0)) | (of & ((phrases.place == 0) | phrases.is_last))
    turns = (phrases.in_phrase(of) == 1) & (phrases.in_phrase(stays) == 0)
    kept = ~(turns & (of | ((past == 1) & phrases.among({"the"}))))
    return phrases.where(kept).sorted_by((turns & (past < 0))[kept])


def _with_digits(phrases: PhraseArray, chosen: np.ndarray) -> PhraseArray:
    """Turn "type II" into "type 2". A lone letter, or IV, is a numeral only after a word such as "type"."""
    surely_numeral = phrases.among(word for word in _ROMAN if len(word) > 1 and word != "iv")
    classified = phrases.among(_ROMAN) & np.roll(phrases.among(_CLASSIFIERS), 1)
    return phrases.changed(_ROMAN.__getitem__, chosen & (phrases.place > 0) & (surely_numeral | classified))


def _heads(phrases: PhraseArray) -> np.ndarray:
    """Which entries are head nouns: the last words, leaving out a label such as "B" or "type 2"."""
    label = phrases.passing(_is_label) | (phrases.among({"type"}) & ~phrases.is_last)
    return phrases.place == phrases.last_place(~label)


def _in_normal_order(phrases: PhraseArray, modifier: np.ndarray) -> PhraseArray:
    """Modifiers come first, sorted unless their order matters.

    "Left upper" is "upper left", but "CD4 CD8" is not "CD8 CD4".
    """
    any_order = phrases.in_phrase(modifier & (phrases.passing(_is_label) | phrases.among(_DIRECTED))) < 2
    one_side = sum(phrases.in_phrase(modifier & phrases.among({side})) > 0 for side in _SIDES) == 1
    rank = np.where(any_order, phrases.alphabetical(), one_side & ~phrases.among(_SIDES))
    return phrases.sorted_by(np.where(modifier, rank, len(phrases.words) + 1))


def _is_label(word: str) -> bool:
    return len(word) == 1 or word.isdigit()

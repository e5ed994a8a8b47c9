"""What the variants of a term have in common."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from itertools import chain, pairwise

import Stemmer

from termloom._english.lists import data_file, word_list
from termloom._english.words import GREEK

Key = tuple[str, ...]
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

    def __init__(
        self, phrases: Iterable[Sequence[str]], frequency: Mapping[str, float], stoplist: Collection[str]
    ) -> None:
        self._frequency, self._stoplist = frequency, stoplist
        splits: dict[str, set[tuple[str, str]]] = defaultdict(set)
        for pair in set(chain.from_iterable(map(pairwise, phrases))):
            if (word := pair[0] + pair[1]) in frequency and word.isalpha() and self._is_compound(word, *pair):
                splits[word].add(pair)
        self._splits = {word: min(pairs) for word, pairs in splits.items()}
        self.parts, self._root = cache(self._parts), cache(self._noun_of)
        self._roots, self._ordinary = cache(self._roots_of), cache(self._root_if_ordinary)

    def key(self, words: Sequence[str]) -> Key:
        """What the variants of a phrase share, given its bases."""
        if words and all(roots := list(map(self._ordinary, words))):  # most phrases need none of the rules below
            return (*sorted(roots[:-1]), words[-1])
        parts = _turned_round(list(chain.from_iterable(map(self.parts, words))))
        if not parts or not _BINDING.isdisjoint(parts):
            return tuple(parts)
        parts = _with_digits(parts)
        head = _head(parts)
        modifiers = list(map(self._root, parts[:head] + parts[head + 1 :]))
        return (*_in_normal_order(modifiers), parts[head])

    def words(self, words: Sequence[str]) -> Collection[str]:
        """The set that C-value counts."""
        return set().union(*map(self._roots, words))

    def _roots_of(self, word: str) -> set[str]:
        return set(map(self._root, self.parts(word))) - _PREPOSITIONS - {"the"}

    def _root_if_ordinary(self, word: str) -> str:
        """Empty for a word that some rule of `key` treats specially. Most phrases have none."""
        special = word in _BINDING or word in _ROMAN or _is_label(word) or self._root(word) in _DIRECTED
        return "" if special or self.parts(word) != (word,) else self._root(word)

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
            return tuple(part for half in self._splits[word] for part in self.parts(half))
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

    def __init__(
        self, phrases: Iterable[Sequence[str]], frequency: Mapping[str, float], stoplist: Collection[str]
    ) -> None:
        super().__init__(phrases, frequency, stoplist)
        self._stem = cache(Stemmer.Stemmer("english").stemWord)

    def key(self, words: Sequence[str]) -> Key:
        kept = (
            word
            for at, word in enumerate(words)
            if word not in self._stoplist or (len(word) == 1 and at == len(words) - 1)
        )
        return tuple(sorted({self._stem(part) for word in kept for part in self._splits.get(word, (word,))}))

    def words(self, words: Sequence[str]) -> Collection[str]:
        return self.key(words)


NORMALISERS = {"head and modifiers": Normaliser, "stem set": StemSets}


def _turned_round(words: list[str]) -> list[str]:
    """Turn "loss of blood" into "blood loss". A phrase that has another binding word before its "of" stays as it is."""
    if words.count("of") != 1:
        return words
    at = words.index("of")
    head, complement = words[:at], words[at + 1 :]
    if not head or not complement or not _BINDING.isdisjoint(head):
        return words
    return (complement[1:] if complement[0] == "the" else complement) + head


def _with_digits(words: list[str]) -> list[str]:
    """Turn "type II" into "type 2". A lone letter, or IV, is a numeral only after a word such as "type"."""
    converted = words[:1]
    for previous, word in pairwise(words):
        surely_numeral = (len(word) > 1 and word != "iv") or previous in _CLASSIFIERS
        converted.append(_ROMAN.get(word, word) if surely_numeral else word)
    return converted


def _head(words: list[str]) -> int:
    """The place of the head noun: the last word, leaving out a label such as "B" or "type 2"."""
    head = len(words) - 1
    while head > 0 and (_is_label(words[head]) or (words[head] == "type" and head < len(words) - 1)):
        head -= 1
    return head


def _in_normal_order(modifiers: list[str]) -> list[str]:
    """Sorted, unless their order matters: "left upper" is "upper left", but "CD4 CD8" is not "CD8 CD4"."""
    if sum(_is_label(word) or word in _DIRECTED for word in modifiers) < 2:
        return sorted(modifiers)
    sides = _SIDES.intersection(modifiers)
    return sorted(modifiers, key=lambda word: word not in sides) if len(sides) == 1 else modifiers


def _is_label(word: str) -> bool:
    return len(word) == 1 or word.isdigit()

"""Many phrases as one array of word numbers, so that Python sees each distinct word once."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from termloom._lazy import lazy
from termloom._text.hashing import hash_ranges, hash_strings
from termloom._text.spans import expand


@dataclass(frozen=True)
class PhraseArray:
    """The phrases' words lie end to end. Each use of a word is an entry of the arrays."""

    numbers: dict[str, int]  # of the distinct words, counting from 0 in order
    word: np.ndarray  # each entry's word
    owner: np.ndarray  # each entry's phrase, ascending
    count: int  # of phrases, some of which may have no entry

    @classmethod
    def of(cls, phrases: pl.Series | Sequence[str]) -> PhraseArray:
        """From words parted by spaces."""
        split = pl.Series(phrases, dtype=pl.String).str.split(" ")
        entries = split.explode()
        words = entries.unique(maintain_order=True)
        word = entries.cast(pl.Enum(words)).to_physical().to_numpy().astype(np.intp)
        numbers = dict(zip(words.to_list(), range(len(words)), strict=True))
        return cls(numbers, word, np.repeat(np.arange(len(split)), split.list.len().to_numpy()), len(split))

    @lazy
    def words(self) -> list[str]:
        return list(self.numbers)

    @lazy
    def bounds(self) -> np.ndarray:
        """Where each phrase starts, and where the last one ends."""
        return np.append(0, np.cumsum(np.bincount(self.owner, minlength=self.count)))

    @lazy
    def place(self) -> np.ndarray:
        """For each entry, how many come before it in its phrase."""
        return np.arange(len(self.word)) - self.bounds[self.owner]

    @property
    def is_last(self) -> np.ndarray:
        return np.diff(self.owner, append=-1) != 0

    def among(self, words: Iterable[str]) -> np.ndarray:
        """For each entry, whether it is one of some words."""
        wanted = np.zeros(len(self.numbers), bool)
        wanted[[self.numbers[word] for word in words if word in self.numbers]] = True
        return wanted[self.word]

    def passing(self, test: Callable[[str], object]) -> np.ndarray:
        """For each entry, whether its word passes a test."""
        return np.fromiter(map(test, self.words), bool, len(self.words))[self.word]

    def in_phrase(self, chosen: np.ndarray) -> np.ndarray:
        """For each entry, how many chosen ones its phrase has."""
        return np.bincount(self.owner[chosen], minlength=self.count)[self.owner]

    def last_place(self, chosen: np.ndarray) -> np.ndarray:
        """For each entry, the place of its phrase's last chosen one, or else 0."""
        places = np.zeros(self.count, np.intp)
        np.maximum.at(places, self.owner[chosen], self.place[chosen])
        return places[self.owner]

    def where(self, chosen: np.ndarray) -> PhraseArray:
        """The same phrases, with only the chosen entries."""
        return PhraseArray(self.numbers, self.word[chosen], self.owner[chosen], self.count)

    def select(self, rows: np.ndarray) -> PhraseArray:
        """The phrases with some numbers."""
        owner, entry = expand(self.bounds[rows], np.diff(self.bounds)[rows])
        return PhraseArray(self.numbers, self.word[entry], owner, len(rows))

    def changed(self, change: Callable[[str], str], chosen: np.ndarray | bool = True) -> PhraseArray:
        """With the words of the chosen entries changed."""
        numbers, new = dict(self.numbers), np.arange(len(self.numbers))
        old = np.flatnonzero(np.bincount(self.word[chosen].ravel())).tolist()
        new[old] = [numbers.setdefault(word, len(numbers)) for word in map(change, map(self.words.__getitem__, old))]
        return PhraseArray(numbers, np.where(chosen, new[self.word], self.word), self.owner, self.count)

    def expanded(self, parts_of: Callable[[str], Sequence[str]]) -> PhraseArray:
        """With each word replaced by its parts."""
        parts, numbers = list(map(parts_of, self.words)), dict[str, int]()
        new = np.array([numbers.setdefault(part, len(numbers)) for some in parts for part in some], np.intp)
        sizes = np.fromiter(map(len, parts), np.intp, len(parts))
        entry, part = expand((np.cumsum(sizes) - sizes)[self.word], sizes[self.word])
        return PhraseArray(numbers, new[part], self.owner[entry], self.count)

    def alphabetical(self) -> np.ndarray:
        """For each entry, its word's rank in alphabetical order."""
        return np.argsort(sorted(range(len(self.words)), key=self.words.__getitem__))[self.word]

    def sorted_by(self, rank: np.ndarray) -> PhraseArray:
        """With each phrase's entries in the order of their ranks. Those of equal rank keep theirs."""
        return self.where(np.argsort((self.owner << 32) + rank, kind="stable"))

    def as_sets(self) -> PhraseArray:
        """With each word once in a phrase, in an order that all the phrases share."""
        ordered = self.sorted_by(self.word)
        return ordered.where((np.diff(ordered.word, append=-1) != 0) | ordered.is_last)

    @lazy
    def word_hashes(self) -> np.ndarray:
        """For each entry, the hash of its word."""
        return hash_strings(self.words)[self.word]

    def hashes(self) -> np.ndarray:
        """A number for each phrase, which equal phrases share."""
        return hash_ranges(self.word_hashes, self.bounds[:-1], self.bounds[1:])

    def lists(self) -> list[list[str]]:
        """Each phrase's words."""
        entries = list(map(self.words.__getitem__, self.word.tolist()))
        return [entries[start:stop] for start, stop in pairwise(self.bounds.tolist())]

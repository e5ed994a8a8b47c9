"""The tokens of a batch of documents, as arrays beside a table of their distinct spellings."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import polars as pl

from termloom._english.words import fold, lemma, zipfs
from termloom._lazy import lazy
from termloom._text.hashing import hash_strings
from termloom._text.phrases import SKIPPED

# A token's flags. Saved runs hold these numbers.
SENTENCE_START = 1
JOINED = 2  # it follows a hyphen inside a compound; the hyphen itself is no token
HEADING = 4
SHOUTED = 8  # it is in a run of words in capitals, where capitals say nothing about a word
LINE_START = 16
ABBREVIATION = 32  # its lemma has been replaced by the key of its sense
BOILERPLATE = 64
CELL_START = 128  # it is a "|", or follows a tab or a run of spaces that parts cells or was once a line break

_ARRAYS = ("document", "start", "end", "type", "tag", "flags", "section")
_OF_PLACES = ("opens_document", "touches_previous", "_firsts", "_index")  # lazy arrays that no flag changes
_STORED = {"document": "<i4", "gap": "<i4", "type": "<i4", "tag": "u1", "flags": "u1", "section": "u1"}


def opens_with_letter(text: str) -> bool:
    return text[0].isalpha()


def opens_with_digit(text: str) -> bool:
    return text[0].isdigit()


def is_word_or_number(text: str) -> bool:
    return text[0].isalnum()


def is_one_letter(text: str) -> bool:
    return len(text) == 1 and text.isalpha()


@dataclass
class _Folded:
    """Work on the types that all tokens with the same table share."""

    texts: list[str]
    _results: dict[Callable[[str], object], np.ndarray] = field(default_factory=dict)

    def passing(self, test: Callable[[str], object]) -> np.ndarray:
        """Which types pass a test. Many rules ask for the same few, so the answers are kept."""
        if test not in self._results:
            self._results[test] = np.fromiter(map(test, self.texts), bool, len(self.texts))
        return self._results[test]

    @lazy
    def words(self) -> list[str]:
        return [text.lower() if text.isascii() else fold(text) for text in self.texts]

    @lazy
    def numbered(self) -> tuple[dict[str, int], np.ndarray]:
        """A number for each distinct folded word, and each type's number."""
        numbers: dict[str, int] = {}
        return numbers, np.array([numbers.setdefault(word, len(numbers)) for word in self.words], np.intp)

    @lazy
    def zipf(self) -> np.ndarray:
        return zipfs(self.words)


@dataclass(frozen=True)
class Tokens:
    """Each array has an entry for each token. Offsets are code points into the token's own document.

    Rules look at a token's neighbours through `before`, `after` and `runs`, which all stop at the edge of
    its document. So no document can change how another is read.
    """

    document: np.ndarray
    start: np.ndarray
    end: np.ndarray
    type: np.ndarray  # an index into `texts` and `lemmas`
    tag: np.ndarray
    flags: np.ndarray
    section: np.ndarray  # the number of the kind of its section; 0 before the first heading
    texts: list[str]  # by type, as written
    lemmas: list[str]  # by type
    _folded: _Folded = field(default_factory=lambda: _Folded([]))

    def __post_init__(self) -> None:
        if self._folded.texts is not self.texts:
            object.__setattr__(self, "_folded", _Folded(self.texts))

    @classmethod
    def from_frames(cls, tokens: pl.DataFrame, types: pl.DataFrame) -> Self:
        """From what `frame` and `types_frame` gave."""
        arrays: dict[str, Any] = {
            name: np.frombuffer(tokens[name].item(), kind).copy() for name, kind in _STORED.items()
        }
        gap, length = arrays.pop("gap"), types["text"].str.len_chars().to_numpy().astype(np.int32)[arrays["type"]]
        steps = gap + length
        firsts = np.flatnonzero(np.diff(arrays["document"], prepend=-1))
        steps[firsts[1:]] -= np.add.reduceat(steps, firsts)[:-1]  # each document starts again from 0
        end = np.cumsum(steps, dtype=np.int32)
        return cls(
            **arrays, start=end - length, end=end, texts=types["text"].to_list(), lemmas=types["lemma"].to_list()
        )

    def frame(self) -> pl.DataFrame:
        """One row of arrays as bytes. A token's `gap` from the one before packs far smaller than its offsets do."""
        arrays = vars(self) | {"gap": self.start - self.before(self.end)}
        return pl.DataFrame({name: [arrays[name].astype(kind).tobytes()] for name, kind in _STORED.items()})

    def types_frame(self) -> pl.DataFrame:
        """A row for each type."""
        return pl.DataFrame({"text": self.texts, "lemma": self.lemmas}, schema={"text": pl.String, "lemma": pl.String})

    def __len__(self) -> int:
        return len(self.type)

    def where(self, chosen: np.ndarray) -> Self:
        """The tokens that a mask or an array of indexes chooses."""
        if chosen.dtype == bool:
            if chosen.all():
                return self
            chosen = np.flatnonzero(chosen)
        return replace(self, **{name: getattr(self, name).take(chosen) for name in _ARRAYS})

    def at(self, places: pl.DataFrame) -> np.ndarray:
        """For each row with a `document` and a `start`, the index of the token that it is in."""
        wanted = places["document"].to_numpy().astype(np.int64) << 32 | places["start"].to_numpy()
        return np.searchsorted(self.document.astype(np.int64) << 32 | self.start, wanted, "right") - 1

    def without_unused_types(self) -> Self:
        used, types = np.unique(self.type, return_inverse=True)
        texts, lemmas = ([by_type[kind] for kind in used.tolist()] for by_type in (self.texts, self.lemmas))
        return replace(self, type=types.astype(np.int32), texts=texts, lemmas=lemmas)

    def with_flag(self, flag: int, chosen: np.ndarray) -> Self:
        flagged = replace(self, flags=self.flags | (chosen * np.uint8(flag)))
        vars(flagged).update({name: vars(self)[name] for name in _OF_PLACES if name in vars(self)})
        return flagged

    def flagged(self, flags: int) -> np.ndarray:
        """For each token, whether it has any of some flags."""
        return (self.flags & flags) != 0

    def tagged(self, *tags: int) -> np.ndarray:
        return np.logical_or.reduce([self.tag == tag for tag in tags])

    def written(self, test: Callable[[str], object]) -> np.ndarray:
        """For each token, whether its spelling passes a test."""
        return self._folded.passing(test).take(self._index)

    def among(self, words: Collection[str]) -> np.ndarray:
        """For each token, whether it is one of some folded words."""
        numbers, by_type = self._folded.numbered
        present = [numbers[word] for word in words if word in numbers]
        if not present:
            return np.zeros(len(self), bool)
        wanted = np.zeros(len(numbers), bool)
        wanted[present] = True
        return wanted.take(by_type).take(self._index)

    def commoner_than(self, least: float) -> np.ndarray:
        """For each token, whether its Zipf frequency in general English is above `least`."""
        return (self._folded.zipf > least).take(self._index)

    def hashed(self, by_type: Sequence[str]) -> np.ndarray:
        """For each token, the hash of its type's string. A possessive is one that phrases run across."""
        numbers, of_type = self._folded.numbered
        return np.where(of_type == numbers.get("'s", -1), SKIPPED, hash_strings(by_type)).take(self._index)

    def word_in_document(self, chosen: np.ndarray) -> np.ndarray:
        """For the tokens at some indexes, a number that those of the same folded word and document share."""
        return self.document[chosen].astype(np.int64) << 32 | self._folded.numbered[1][self.type[chosen]]

    def before(self, values: np.ndarray, steps: int = 1) -> np.ndarray:
        """For each token, the value of the one `steps` earlier in its document; zero where there is none."""
        shifted = np.zeros_like(values)
        shifted[steps:] = values[:-steps]
        shifted[self._firsts] = 0
        for step in range(1, steps):
            shifted[np.minimum(self._firsts + step, len(self) - 1)] = 0
        return shifted

    def after(self, values: np.ndarray, steps: int = 1) -> np.ndarray:
        """For each token, the value of the one `steps` later in its document; zero where there is none."""
        shifted = np.zeros_like(values)
        shifted[:-steps] = values[steps:]
        for step in range(1, steps + 1):
            shifted[np.maximum(self._firsts[1:] - step, 0)] = 0
        return shifted

    def runs(self, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each token, the first and the last token of its run. Runs open at `starts`, and with each document."""
        first, stop = self.run_bounds(starts)
        return np.repeat(first, stop - first), np.repeat(stop - 1, stop - first)

    def run_bounds(self, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each of the same runs, its first token and the one after its last."""
        bounds = np.append(np.flatnonzero(starts | self.opens_document), len(self))
        return bounds[:-1], bounds[1:]

    @property
    def words(self) -> list[str]:
        """By type, folded."""
        return self._folded.words

    @lazy
    def opens_document(self) -> np.ndarray:
        opens = np.ones(len(self), bool)
        opens[1:] = self.document[1:] != self.document[:-1]
        return opens

    @lazy
    def compounds(self) -> tuple[np.ndarray, np.ndarray]:
        """For each token, the first and the last token of its hyphenated compound; itself, if it is in none."""
        return self.runs(~self.flagged(JOINED))

    @lazy
    def touches_previous(self) -> np.ndarray:
        """For each token, whether no space parts it from the one before."""
        return (self.before(self.end) == self.start) & ~self.opens_document

    @lazy
    def sentence(self) -> np.ndarray:
        """For each token, the number of its sentence in the batch."""
        return np.cumsum(self.flagged(SENTENCE_START), dtype=np.int32) - 1

    @lazy
    def _firsts(self) -> np.ndarray:
        return np.flatnonzero(self.opens_document)

    @lazy
    def _index(self) -> np.ndarray:
        return self.type.astype(np.intp)


def concatenate(batches: Sequence[Tokens]) -> Tokens:
    """Several batches as one, with the documents that have tokens numbered from 0."""
    ids: dict[str, int] = {}
    renumbered, documents = [], 0
    for batch in batches:
        types = np.array([ids.setdefault(text, len(ids)) for text in batch.texts], np.int32)
        numbers = np.cumsum(batch.opens_document, dtype=np.int32) - 1
        renumbered.append(replace(batch, type=types[batch.type], document=numbers + documents))
        documents += int(batch.opens_document.sum())
    arrays: dict[str, Any] = {name: np.concatenate([getattr(batch, name) for batch in renumbered]) for name in _ARRAYS}
    return Tokens(**arrays, texts=list(ids), lemmas=list(map(lemma, ids)))


def count_in(chosen: np.ndarray, first: np.ndarray, stop: np.ndarray) -> np.ndarray:
    """How many chosen tokens each range holds."""
    totals = np.zeros(len(chosen) + 1, np.int32)
    np.cumsum(chosen, dtype=np.int32, out=totals[1:])
    return totals[stop] - totals[first]

"""Where short forms stand: those that we know senses of, and whatever else has the shape of one."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import pairwise
from string import ascii_lowercase

import numpy as np
import polars as pl

from termloom._abbreviations.names import name_of, squeezed
from termloom._english.lists import word_list
from termloom._english.words import COMMON_WORD, fold, in_dictionary, zipf
from termloom._text.hashing import hash_strings
from termloom._text.phrases import PhraseIndex
from termloom._text.scan import scan
from termloom._text.spans import Spans, expand
from termloom._text.tokens import (
    HEADING,
    JOINED,
    SENTENCE_START,
    SHOUTED,
    Tokens,
    count_in,
    is_one_letter,
    is_word_or_number,
)

_NUMERAL = re.compile(r"I{2,3}|VI{1,3}|I?X+I*V?I*")
_CAPITALS = re.compile(r"[A-Z]{2,6}s?|[A-Z][a-z]?x|[a-z]?[A-Z][a-z]{0,2}[A-Z][A-Za-z]{0,3}|[A-Z]{2,5}\d[A-Z]?")
_DOTTED = re.compile(r"(?:[A-Za-z]\.){2,}|(?:[A-Za-z]\.)+[A-Za-z]")
_NO_VOWEL = re.compile(r"[b-df-hj-np-tv-xz]{2,5}")
_ANY_SHAPE = re.compile("|".join(shape.pattern for shape in (_CAPITALS, _DOTTED, _NO_VOWEL)))
_AFTER_NUMBER = re.compile(r"[\d.]+([A-Za-z]{2,4})")  # "67YOF"
_LETTER_AFTER_NUMBER = re.compile(r"\d+[A-Za-z]")
_BEFORE_NUMBER = re.compile(r"([A-Z]{2,4}|T)\d{2,3}(?:\.\d)?")  # "HR88"
_RARE_WORD = 3.0  # Zipf frequency


@lru_cache(maxsize=1 << 16)
def is_word(word: str) -> bool:
    """Whether some letters in lower case spell an ordinary word, as "pet" does and "copd" does not."""
    if len(word) < 3:
        return word in word_list("grammar.function_words") | word_list("abbreviations.short_words")
    if not word.isalpha() or _NO_VOWEL.fullmatch(word):
        return False
    return zipf(word) > COMMON_WORD + 1.5 or (zipf(word) > 2 and in_dictionary(word))


def is_placeholder(text: str) -> bool:
    """ABC and XXXX stand in for names."""
    return len(text) > 2 and (text.lower() in ascii_lowercase or set(text.lower()) in ({"x"}, {"y"}, {"z"}))


class Finder:
    """Finds the short forms with some `names`, given their usual `spellings`."""

    def __init__(self, spellings: Collection[str]) -> None:
        self._names = set(map(name_of, spellings))
        mixed = [spelling for spelling in spellings if not spelling.isalpha()]
        spaced = {re.sub(r"(?<=\w)[-‐‑–](?=\w)", " ", spelling) for spelling in mixed}
        parted = {re.sub(r"(?<=[A-Za-z]{2})(?=\d+$)", " ", spelling) for spelling in mixed}  # IL2 as "IL-2"
        parted |= {f"{one[0]} {one[1:]}" for one in spellings if len(one) > 3 and one.istitle()}  # Tmax as "T-max"
        phrases = sorted({*spaced, *parted, *map(squeezed, spellings)})
        found = scan(phrases)
        words = np.array([_without_dots(fold(text)) for text in found.types], object)[found.type].tolist()
        bounds = np.searchsorted(found.document, np.arange(len(phrases) + 1)).tolist()
        cut = [words[start:stop] for start, stop in pairwise(bounds)]
        cut = [phrase[:-1] if phrase[-1:] == ["."] else phrase for phrase in cut]
        self._index = PhraseIndex(cut + [[*phrase[:-1], phrase[-1] + "s"] if phrase else [] for phrase in cut])
        self._may_be_spaced = {name_of(spelling) for spelling in spellings if " " in spelling}

    def find(self, tokens: Tokens, texts: Sequence[str]) -> pl.DataFrame:
        """A row for each possible short form, in order; a known one may still turn out to be a word.

        It has `document`, tokens `first` to `stop`, offsets `start` to `end` and `text`. `caseless` says that its
        capitals mean nothing, `opening` that it opens a sentence, and `attached` that it is only part of its token.
        `in_heading` says where it stands.
        """
        spans = Spans.joined([self._known(tokens), _unknown(tokens)])
        spans = spans.where(np.unique(spans.first * 16 + spans.stop - spans.first, return_index=True)[1])
        spans = spans.where(spans.longest())
        whole = _described(
            tokens, texts, spans.first, spans.stop, tokens.start[spans.first], tokens.end[spans.stop - 1]
        )
        parts = self._attached(tokens, texts, ~spans.covers(len(tokens)))
        return pl.concat([whole.with_columns(attached=False), parts.with_columns(attached=True)]).sort("first")

    def _known(self, tokens: Tokens) -> Spans:
        words = [_without_dots(word) if "." in word else word for word in tokens.words]
        spans = self._index.find(hash_strings(words).take(tokens.type), tokens.flagged(SENTENCE_START))
        joined = tokens.flagged(JOINED)
        gaps = count_in(~tokens.touches_previous & ~joined, spans.first + 1, spans.stop)
        kept = gaps == 0
        for at in np.flatnonzero(gaps).tolist():  # as the user's "NK cells" is
            parts = (tokens.words[kind] for kind in tokens.type[spans.first[at] : spans.stop[at]])
            kept[at] = not self._may_be_spaced.isdisjoint([name := "".join(parts), name[:-1]])
        # The T of "T-cell" and the h of "h/a" are no short forms by themselves; nor is the "mg/" of "mg/dl".
        letter = tokens.written(is_one_letter)
        bound = joined | tokens.after(joined) | _in_slashed(tokens)
        lone_letter = (letter & bound)[spans.first] & (spans.stop - spans.first == 1)
        prefix = tokens.written(str.islower) & tokens.after(joined & tokens.written(str.isalpha))  # "re-admit"
        return spans.where(kept & ~lone_letter & ~prefix[spans.stop - 1])

    def _attached(self, tokens: Tokens, texts: Sequence[str], free: np.ndarray) -> pl.DataFrame:
        places = np.zeros((len(tokens.texts), 2), np.int32)  # by type: where the short form stands in it
        names = self._names - word_list("abbreviations.ordinals")
        ends_in_letter = np.zeros(len(tokens.texts), bool)
        for kind, text in enumerate(tokens.texts):
            if text.isalpha():
                continue
            ends_in_letter[kind] = bool(_LETTER_AFTER_NUMBER.fullmatch(text))
            found = _AFTER_NUMBER.fullmatch(text) or _BEFORE_NUMBER.fullmatch(text)
            if found and (found[1].lower() in names or found[1].removesuffix("s") in names):
                places[kind] = found.span(1)
        at = np.flatnonzero(free & (places[:, 1] > 0)[tokens.type])
        start, end = (tokens.start[at, None] + places[tokens.type[at]]).T
        # In "67y/o" the short form runs on over a slash.
        slashed = ends_in_letter.take(tokens.type) & tokens.after(tokens.among({"/"}) & tokens.after(free))
        over = np.flatnonzero(slashed)
        inside = _described(tokens, texts, at, at + 1, start, end)
        return pl.concat(
            [inside, _described(tokens, texts, over, over + 3, tokens.end[over] - 1, tokens.end[over + 2])]
        )


def _without_dots(word: str) -> str:
    return word.replace(".", "") or "."


def _in_slashed(tokens: Tokens) -> np.ndarray:
    slash = tokens.among({"/"}) & tokens.touches_previous
    return tokens.after(slash) | (tokens.before(slash) & tokens.touches_previous)


def _unknown(tokens: Tokens) -> Spans:
    """Tokens in capitals or with dots that spell no word, small letters with no vowel, and letters with slashes."""
    at = np.flatnonzero(tokens.written(_ANY_SHAPE.fullmatch))
    kinds, kind = np.unique(tokens.type[at], return_inverse=True)
    texts = map(tokens.texts.__getitem__, kinds.tolist())
    shaped = np.array([(_has_shape(text), _has_shape_in_capitals(text)) for text in texts], bool).reshape(-1, 2)
    at = at[np.where(tokens.flagged(SHOUTED | HEADING)[at], shaped[kind, 1], shaped[kind, 0])]
    letter = tokens.written(is_one_letter)
    slash = tokens.among({"/"}) & tokens.touches_previous & tokens.before(letter)
    slash &= tokens.after(letter & tokens.touches_previous)
    inside = slash | tokens.before(slash) | tokens.after(slash)
    first = np.flatnonzero(inside & ~slash & ~tokens.before(slash))
    last = np.flatnonzero(inside & ~slash & ~tokens.after(slash))
    return Spans.joined([Spans(at, at + 1, at), Spans(first, last + 1, first)])


@lru_cache(maxsize=1 << 17)
def _has_shape(text: str) -> bool:
    if len(text) > 10 or _NUMERAL.fullmatch(text) or is_placeholder(text):
        return False
    if _CAPITALS.fullmatch(text):
        word = text.lower()
        stressed = is_word(word) and (
            len(word) > 3 or text.istitle() or zipf(word) > COMMON_WORD + 1.5
        )  # "do NOT drive"
        return not stressed and not text.startswith("Mc")
    return bool(_DOTTED.fullmatch(text) or (_NO_VOWEL.fullmatch(text) and text not in word_list("terms.units")))


@lru_cache(maxsize=1 << 17)
def _has_shape_in_capitals(text: str) -> bool:
    if not (text.isupper() and text.isalpha()):
        return _has_shape(text)
    word = text.lower()
    may_be_word = is_word(word) or (len(word) > 3 and zipf(word) > _RARE_WORD) or word in word_list("terms.units")
    return len(word) < 6 and _has_shape(text) and not may_be_word


def _described(
    tokens: Tokens, texts: Sequence[str], first: np.ndarray, stop: np.ndarray, start: np.ndarray, end: np.ndarray
) -> pl.DataFrame:
    document = tokens.document[first]
    places = zip(document.tolist(), start.tolist(), end.tolist(), strict=True)
    owner, at = expand(first, stop - first)
    opening = tokens.flagged(SENTENCE_START) | tokens.before(~tokens.written(is_word_or_number))
    return pl.DataFrame(
        {
            "document": document,
            "first": first,
            "stop": stop,
            "start": start,
            "end": end,
            "text": pl.Series([texts[number][begin:finish] for number, begin, finish in places], dtype=pl.String),
            "caseless": np.bincount(owner, tokens.flagged(SHOUTED | HEADING)[at], len(first)) > 0,
            "opening": opening[first],
            "in_heading": tokens.flagged(HEADING)[first],
        }
    )

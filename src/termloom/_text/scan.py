"""Cutting texts into tokens, and numbering each distinct token once."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from termloom._jit import inner, kernel
from termloom._text.hashing import bounds_of, code_points, hash_range

_SPACE, _NEWLINE, _OTHER, _APOSTROPHE, _LETTER, _DIGIT = range(6)
_PERIOD, _COMMA, _PLUS, _RETURN, _LINE_FEED, _TAB = map(ord, ".,+\r\n\t")
TAB_WIDTH = 255  # more than any run of spaces counts for
_S, _N, _T = map(ord, "snt")
_LOWER_CASE_BIT = 32
HYPHENS = frozenset("-‐‑–")


class Scan(NamedTuple):
    """One entry a token. Offsets are code points into the token's own document."""

    document: np.ndarray
    start: np.ndarray
    end: np.ndarray
    type: np.ndarray
    line_breaks: np.ndarray  # between this token and the one before
    spaces: np.ndarray  # likewise
    types: list[str]


def scan(texts: Sequence[str]) -> Scan:
    joined = "".join(texts)
    codes, bounds = code_points(joined), bounds_of(texts)
    document, start, end, line_breaks, spaces = _cut(codes, _classes_of(codes), bounds)
    type_ids, firsts = _number(codes, start, end)
    types = [joined[a:b] for a, b in zip(start[firsts].tolist(), end[firsts].tolist(), strict=True)]
    origin = bounds[document].astype(np.int32)
    return Scan(document, start - origin, end - origin, type_ids, line_breaks, spaces, types)


def _classes_of(codes: np.ndarray) -> np.ndarray:
    classes = _ASCII_CLASSES.take(codes, mode="clip")
    beyond = np.flatnonzero(codes >= len(_ASCII_CLASSES))
    if len(beyond):
        present, places = np.unique(codes[beyond], return_inverse=True)
        classes[beyond] = np.array([_character_class(chr(code)) for code in present.tolist()], np.uint8)[places]
    return classes


def _character_class(character: str) -> int:
    if character in "\n\r\f\v\x85\u2028\u2029":
        return _NEWLINE
    if character in "'’ʼ":
        return _APOSTROPHE
    category = unicodedata.category(character)
    if category[0] in "LM" or character == "\xad":
        return _LETTER
    if category[0] == "N":
        return _DIGIT
    return _SPACE if category[0] == "Z" or category in ("Cc", "Cf") else _OTHER


_ASCII_CLASSES = np.array([_character_class(chr(code)) for code in range(128)], np.uint8)


@inner
def _word_end(codes: np.ndarray, classes: np.ndarray, start: int, limit: int) -> int:
    at = start + 1
    while at + 2 < limit and codes[at] == _PERIOD and classes[at - 1] == _LETTER and classes[at + 1] == _LETTER:
        if classes[at + 2] >= _LETTER:
            break
        at += 2  # p.o., b.i.d.
    if at > start + 1:
        return at + 1 if codes[at] == _PERIOD else at
    while at < limit:
        goes_on = at + 1 < limit
        if classes[at] >= _LETTER or (
            goes_on
            and classes[at - 1] == _DIGIT
            and classes[at + 1] == _DIGIT
            and _joins_digits(codes, classes, at, limit)
        ):
            at += 1
        elif goes_on and classes[at] == _APOSTROPHE and classes[at + 1] == _LETTER:
            last = at + 2 == limit or classes[at + 2] < _LETTER
            following, preceding = codes[at + 1] | _LOWER_CASE_BIT, codes[at - 1] | _LOWER_CASE_BIT
            if last and following == _S:
                break
            if last and following == _T and preceding == _N and at - 1 > start:
                return at - 1  # does n't
            at += 1
        elif codes[at] == _PLUS and classes[start] == _LETTER and not (goes_on and classes[at + 1] >= _LETTER):
            return at + 1  # CD4+
        else:
            break
    return at


@inner
def _joins_digits(codes: np.ndarray, classes: np.ndarray, at: int, limit: int) -> bool:
    thousands = at + 3 < limit and classes[at + 2] == _DIGIT and classes[at + 3] == _DIGIT
    return codes[at] == _PERIOD or (codes[at] == _COMMA and thousands)


@kernel
def _cut(codes: np.ndarray, classes: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, ...]:
    document, starts = np.empty(len(codes), np.int32), np.empty(len(codes), np.int32)
    ends, line_breaks = np.empty(len(codes), np.int32), np.empty(len(codes), np.uint8)
    spaces = np.empty(len(codes), np.uint8)
    count = 0
    for number in range(len(bounds) - 1):
        at, limit, breaks, width = bounds[number], bounds[number + 1], 0, 0
        while at < limit:
            kind, end = classes[at], at + 1
            if kind == _NEWLINE:
                feed = end + (end + 1 < limit and codes[end] == _RETURN)  # Windows may double the return
                breaks += not (codes[at] == _RETURN and feed < limit and codes[feed] == _LINE_FEED)
            elif kind == _SPACE:
                width = TAB_WIDTH if codes[at] == _TAB else width + (width < TAB_WIDTH - 1)
            else:
                if kind >= _LETTER:
                    end = _word_end(codes, classes, at, limit)
                elif kind == _APOSTROPHE and end < limit and codes[end] | _LOWER_CASE_BIT == _S:
                    end += end + 1 == limit or classes[end + 1] < _LETTER
                document[count], starts[count], ends[count], line_breaks[count] = number, at, end, min(breaks, 2)
                spaces[count] = width
                count += 1
                breaks = width = 0
            at = end
    return document[:count], starts[:count], ends[:count], line_breaks[:count], spaces[:count]


@kernel
def _number(codes: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each token's type, and each type's first token."""
    size = 16
    while size < 2 * len(starts):
        size *= 2
    slots = np.zeros(size, np.int32)
    hashes, firsts = np.empty(len(starts), np.uint64), np.empty(len(starts), np.int32)
    types = np.empty(len(starts), np.int32)
    count = 0
    for token in range(len(starts)):
        value = hash_range(codes, starts[token], ends[token])
        slot = np.int64(value & np.uint64(size - 1))
        while slots[slot] and hashes[slots[slot] - 1] != value:
            slot = (slot + 1) & (size - 1)
        if not slots[slot]:
            hashes[count], firsts[count] = value, token
            count += 1
            slots[slot] = count
        types[token] = slots[slot] - 1
    return types, firsts[:count]

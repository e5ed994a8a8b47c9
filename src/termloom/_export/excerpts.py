"""A mention with the words around it."""

from __future__ import annotations

import re

_SENTENCE_BREAK = re.compile(r"(?<=\w{3}[.?!])[\s,]+|\s*\n\s*\n\s*")  # not after "Dr." or an initial


def excerpt(text: str, start: int, end: int, longest: int) -> str:
    """As much of the sentence around `text[start:end]` as fits in `longest` characters, on one line."""
    room = max(longest - (end - start), 0) // 2
    before = _sentence_before(text, start, room)
    after = _sentence_after(text, end, room)
    return " ".join((before + text[start:end] + after).split())[:longest]


def _sentence_before(text: str, start: int, room: int) -> str:
    """The part of the sentence that is within `room` characters before `start`."""
    before = text[max(start - room, 0) : start]
    pieces = _SENTENCE_BREAK.split(before)
    if len(pieces) == 1 and start > room:
        return before.partition(" ")[2]  # its first word may be cut
    return pieces[-1]


def _sentence_after(text: str, end: int, room: int) -> str:
    """The part of the sentence that is within `room` characters after `end`."""
    # The whole text is searched, since the mention's own last letters tell whether a full stop ends the sentence.
    if sentence_break := _SENTENCE_BREAK.search(text, end, end + room):
        return text[end : sentence_break.start()]
    after = text[end : end + room]
    if end + room < len(text):
        return after.rpartition(" ")[0]  # its last word may be cut
    return after

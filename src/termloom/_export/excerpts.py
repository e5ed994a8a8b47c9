"""A mention with the words around it."""

from __future__ import annotations

import re

_SENTENCE_BREAK = re.compile(r"(?<=\w{3}[.?!])[\s,]+|\s*\n\s*\n\s*")  # not after "Dr." or an initial


def excerpt(text: str, start: int, end: int, longest: int) -> str:
    """As much of the sentence around `text[start:end]` as fits in `longest` characters, on one line."""
    room = max(longest - (end - start), 0) // 2
    before, after = text[max(start - room, 0) : start], text[end : end + room]
    # The mention's own last letters tell whether a full stop after it ends the sentence.
    rest = _SENTENCE_BREAK.search(text, end, end + room)
    opening = _SENTENCE_BREAK.split(before)[-1]
    if opening == before and start > room:
        opening = before.partition(" ")[2]  # its first word may be cut
    if rest:
        after = text[end : rest.start()]
    elif end + room < len(text):
        after = after.rpartition(" ")[0]
    return " ".join((opening + text[start:end] + after).split())[:longest]

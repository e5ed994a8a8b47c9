"""Sentences that tell a patient what might happen: consent, and when to seek help."""

from __future__ import annotations

from collections.abc import Collection

from termloom._qualify import grammar as g
from termloom._qualify.forward import FURTHEST
from termloom._qualify.grammar import Clauses
from termloom._text.cues import Cue, grammar_words

_FEWEST_HAZARDS = 2
_LONGEST_ADDRESS = 10  # tokens between "call" and "for"


def hazards(text: Clauses, cue: Cue, rivals: Collection[int]) -> list[int]:
    """As in "We discussed [bleeding, infection and stroke]": the whole sentence, if it lists the usual hazards."""
    first, stop = cue.first, cue.stop
    while not text.starts[first] and first > cue.first - FURTHEST:
        first -= 1
    while not text.starts[stop] and stop < cue.stop + FURTHEST:
        stop += 1
    if len(grammar_words("hazards").intersection(text.words[cue.stop : stop])) >= _FEWEST_HAZARDS:
        return list(range(cue.stop, stop))
    if len(grammar_words("hazards").intersection(text.words[first:stop])) >= _FEWEST_HAZARDS:
        return list(range(first, stop))
    return []


def reasons_to_call(text: Clauses, cue: Cue, rivals: Collection[int]) -> list[int]:
    """As in "Call the office for [fever]", but not "return in a week for her diabetes", nor "he called for pain"."""
    is_advice = text.role_before(cue.first) not in (*g.NOUNS, g.SUBJECT, g.DEFINITE, g.AFFIRMING)
    for at in range(cue.stop, cue.stop + _LONGEST_ADDRESS):
        if not is_advice or text.starts[at] or text.words[at] in grammar_words("appointments"):
            break
        if text.words[at] in grammar_words("occasions"):
            stop = at + 1
            while not text.starts[stop] and stop < at + FURTHEST:
                stop += 1
            routine = not grammar_words("appointments").isdisjoint(text.words[at : min(stop, at + 4)])
            return [] if routine or text.role(at + 1) == g.DEFINITE else list(range(at, stop))
    return []

"""Sentences that say what might happen: consent, when to seek help, and what a result would mean."""

from __future__ import annotations

from collections.abc import Collection

from termloom._qualify import grammar as g
from termloom._qualify.grammar import Clauses
from termloom._text.cues import Cue, grammar_words

_FEWEST_HAZARDS = 2
_LONGEST_ADDRESS = 10  # tokens between "call" and "for"


def hazards(text: Clauses, cue: Cue, rivals: Collection[int]) -> list[int]:
    """As in "We discussed [bleeding, infection and stroke]": the whole sentence, if it lists the usual hazards."""
    sentence = text.sentence(cue.first, cue.stop)
    first, stop = sentence.start, sentence.stop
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
            stop = text.sentence(at, at + 1).stop
            routine = not grammar_words("appointments").isdisjoint(text.words[at : min(stop, at + 4)])
            known = text.role(at + 1) == g.DEFINITE and not text.has("announcing", range(at, min(stop, at + 3)))
            return [] if routine or known else list(range(at, stop))
    return []


def condition(text: Clauses, cue: Cue, rivals: Collection[int]) -> list[int]:
    """As in "should [a rash] appear", but not "the rash should appear"."""
    if text.role(cue.stop) not in g.NOMINAL or text.words[cue.stop] in grammar_words("passing_verbs"):
        return []
    for at in range(cue.stop + 1, text.sentence(cue.first, cue.stop).stop):
        if text.words[at] in grammar_words("arising"):
            return list(range(cue.stop, at))
        if text.roles[at] in (g.VERB, g.SUBJECT, g.END) or text.words[at] == "to":
            break
    return []


def stock_comment(text: Clauses, cue: Cue, rivals: Collection[int]) -> list[int]:
    """As in "Values above 14 suggest [infarction]", which a laboratory prints whatever the patient's value is."""
    sentence = text.sentence(cue.first, cue.stop)
    before, after = range(sentence.start, cue.first), range(cue.stop, sentence.stop)
    opening = text.words[sentence.start] in ("a", "an", "any") or text.role_before(cue.first) in (g.END, g.COLON)
    general = opening or text.has("values", before)
    counts = text.has("counting", after[:2])  # "Over 75% of women"
    if general and not counts and text.has("meaning", after) and not text.has("particular", sentence):
        return list(after)
    return []

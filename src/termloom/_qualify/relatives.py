"""What a sentence says about a relative or another person, as against what they tell us about the patient."""

from __future__ import annotations

from collections.abc import Collection
from itertools import takewhile

from termloom._qualify import grammar as g
from termloom._qualify.grammar import FURTHEST, Clauses
from termloom._text.cues import Cue, grammar_words

_LONGEST_ASIDE = 8  # tokens between a person and their verb: "mother, age 70, has"
_LONGEST_DESCRIPTION = 4  # tokens between a preposition and the person: "in two of her older sisters"


def about_relative(text: Clauses, cue: Cue, rivals: Collection[int]) -> list[int]:
    """The tokens that describe the person whom the cue names."""
    opening = cue.first
    while text.role_before(opening) in (g.DEFINITE, g.AFFIRMING, g.WORD) and opening > cue.first - _LONGEST_DESCRIPTION:
        opening -= 1
    governor = "" if text.starts[opening] else text.words[opening - 1]
    if governor == "in" or (governor in ("(", "-") and text.role(cue.stop) not in (g.VERB, *g.NOUNS)):
        return _before(text, opening - 1)  # "diabetes in her mother", "diabetes (mother)"
    if not text.starts[cue.stop] and text.words[cue.stop] == "'s":  # "during her husband's fight with cancer"
        return list(takewhile(lambda at: text.roles[at] not in (g.VERB, g.COMMA, g.SUBJECT), _after(text, cue)))
    some_of = governor == "of" and text.has("some_of", range(max(opening - 2, 0), opening - 1))
    if (
        text.role_before(opening) in (g.PREPOSITION, g.OF) and not some_of
    ):  # "lives with his wife", and perhaps "who has dementia"
        following = cue.stop + (text.role(cue.stop) == g.COMMA)
        described = not text.starts[following] and text.words[following] == "who"
    else:
        described = _is_described(text, cue)
    return _after(text, cue) + _their_death(text, cue) if described else []


def _their_death(text: Clauses, cue: Cue) -> list[int]:
    """As in "Her father was a cook. He died of [a stroke]." Any other such sentence may well be about the patient."""
    starts = (at for at in range(cue.stop, min(cue.stop + 2 * FURTHEST, len(text.starts))) if text.starts[at])
    first, stop = next(starts, None), next(starts, None)
    if first is None or stop is None or not text.same_document(cue.first, first):
        return []
    has_pronoun = text.roles[first] == g.SUBJECT and text.words[first] not in grammar_words("patient")
    return list(range(first, stop)) if has_pronoun and grammar_words("dying") & set(text.words[first:stop]) else []


def _is_described(text: Clauses, cue: Cue) -> bool:
    """As in "Mother has", "father died of", "sister with"; or in shorthand that opens an item, "mum diabetes"."""
    for at in range(cue.stop, cue.stop + _LONGEST_ASIDE):
        if text.starts[at] or _tells(text, at) or text.roles[at] == g.SUBJECT:
            return False
        if text.words[at] in grammar_words("having"):
            return True
        if text.roles[at] == g.VERB or (text.is_verb[at] and at == cue.stop):
            return False
    return False


def _tells(text: Clauses, at: int) -> bool:
    """The "noted" of "mother noted a rash", but not of "mother was noted to have a rash"."""
    return text.words[at] in grammar_words("telling") and text.words[at + 1 : at + 3] != ["to", "have"]


def _before(text: Clauses, stop: int) -> list[int]:
    first = stop
    while text.role_before(first) not in (g.END, g.COMMA, g.COLON, g.VERB, g.BULLET) and first > stop - FURTHEST:
        first -= 1
    return list(range(first, stop))


def _after(text: Clauses, cue: Cue) -> list[int]:
    """Up to where the sentence returns to the patient, or shows that the person only tells."""
    for at in range(cue.stop, cue.stop + FURTHEST):
        if text.starts[at] or text.words[at] in grammar_words("patient") or _tells(text, at):
            break
        new_subject = text.roles[at] == g.SUBJECT and text.roles[at - 1] in (g.AND, g.COMMA, g.END, g.THAT)
        if new_subject or text.words[at] in grammar_words("contrasts"):
            break
    return list(range(cue.first, at))

"""Whether a habit or a drug goes on. A history tells of that in many words, and over more than one clause."""

from __future__ import annotations

from collections.abc import Collection

from termloom._qualify import grammar as g
from termloom._qualify.grammar import Clauses
from termloom._text.cues import Cue, grammar_words

_HABITS = "smoking", "drinking", "drug_taking"  # lists of the grammar
_LONGEST_OBJECT, _LONGEST_LEAD = 4, 4  # tokens


def given_up(text: Clauses, cue: Cue, rivals: Collection[int]) -> list[int]:
    """As in "A heavy [smoker], two [packs] a day. Quit in 1990": what is said nearby of the habit that the cue ends.

    Not if the cue is only a wish, as in "advised to quit", or if the habit goes on, as in "quit, but smokes again".
    """
    sentence = text.sentence(cue.first, cue.stop)
    lead = range(max(sentence.start, cue.first - _LONGEST_LEAD), cue.first)
    if text.has("withholding", lead) or text.has("intending", lead[-2:]):
        return []
    earlier = range(0)
    if text.same_document(cue.first, sentence.start - 1):
        earlier = text.sentence(sentence.start - 1, sentence.start)
    habit = named_habit(text, cue)
    if not habit and (text.role(cue.stop) not in (*g.NOUNS, g.DEFINITE) or _is_time(text, cue.stop)):
        before = reversed([*earlier, *range(sentence.start, cue.first)])
        habit = next(filter(None, (_habit_at(text, at) for at in before)), None)
    if _habit_at(text, cue.stop - 1) and text.has("until_now", sentence):  # "He smoked for the past ten years"
        return []
    if not habit or text.has("relapsing", range(cue.stop, sentence.stop)):
        return []
    # A habit that its own sentence gives as current stays so: "He smokes. He quit once."
    nearby = [*([] if text.has("still_doing", earlier) else earlier), *sentence]
    return [at for at in nearby if _habit_at(text, at) == habit or _leads_to(text, at, habit)]


def named_habit(text: Clauses, cue: Cue) -> str | None:
    """The habit that the cue or its object names: "he smoked", "quit heavy drinking"."""
    for at in range(cue.first, cue.stop + _LONGEST_OBJECT):
        if at >= cue.stop and text.role(at) not in g.NOMINAL:
            break
        if habit := _habit_at(text, at):
            return habit
    return None


def _habit_at(text: Clauses, at: int) -> str | None:
    return next((habit for habit in _HABITS if text.words[at] in grammar_words(habit)), None)


def _leads_to(text: Clauses, at: int, habit: str) -> bool:
    """The "heavy" of "heavy smoker", where a mention starts."""
    return text.roles[at] in g.NOMINAL and text.role(at + 1) != g.END and _habit_at(text, at + 1) == habit


def _is_time(text: Clauses, at: int) -> bool:
    """As in "quit [20] years ago" and "quit [last] May", where what follows is no object."""
    return text.role(at) != g.END and (text.words[at][0] in "0123456789'" or text.words[at] in grammar_words("timing"))


def is_taken_now(text: Clauses, drug: int) -> bool:
    """As in a past history's "Hypertension, on [lisinopril]", but not its "was on [lisinopril]"."""
    lead = range(max(text.sentence(drug, drug + 1).start, drug - _LONGEST_LEAD), drug)
    return text.has("taking", lead) and not text.has("past_tense", range(text.sentence(drug, drug + 1).start, drug))

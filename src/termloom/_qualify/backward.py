"""How far a cue reaches into what stands before it. Each function gives the tokens that take the cue's flag."""

from __future__ import annotations

from collections.abc import Collection

from termloom._qualify import grammar as g
from termloom._qualify.grammar import FURTHEST, Clauses
from termloom._text import tags
from termloom._text.cues import Cue, grammar_words

_LONGEST_LABEL = 8  # tokens
_IN_PROSE = g.NOMINAL | {g.VERB, g.SUBJECT, g.DEFINITE, g.PREPOSITION, g.OF, g.AND}  # no answer follows these
_STOPS = frozenset((g.END, g.VERB, g.COLON, g.BULLET, g.THAT, g.SUBJECT, g.LINK))


def subject(text: Clauses, cue: Cue, rivals: Collection[int]) -> list[int]:
    """As in "[Effusion] is not seen". A subject runs across "and" or a comma only if it has "or" or a plural verb."""
    stop = cue.first
    while text.role_before(stop) in (g.ADVERB, g.VERB) and stop > cue.first - 3:  # "has now been"
        stop -= 1
    if not text.starts[stop] and text.words[stop - 1] == "which":  # "abscess and tumour, which were excluded"
        stop -= 1 + (text.role_before(stop - 1) == g.COMMA)
    if text.role_before(stop) == g.COMMA and text.role(cue.stop) not in g.NOMINAL:  # "renal failure, suspected"
        stop -= 1
    is_list = not grammar_words("plural_verbs").isdisjoint(text.words[stop : cue.stop])
    at, last_joint, brackets = stop, None, 0
    while at > stop - FURTHEST:
        role = text.role_before(at)
        brackets += (role == g.CLOSE) - (role == g.OPEN)
        gives_examples = role == g.LINK and text.has("examples", range(max(at - 2, 0), at))
        if (role in _STOPS and not gives_examples) or at - 1 in rivals or brackets < 0:
            if role in (g.VERB, g.SUBJECT) and last_joint:  # what stands before the joint belongs to that verb
                at = last_joint
            break
        is_list = is_list or role == g.OR
        if role in (g.COMMA, g.AND) and not brackets:
            if not is_list:
                break
            last_joint = at
        at -= 1
    return list(range(at, stop))


def last_phrase(text: Clauses, cue: Cue, rivals: Collection[int]) -> list[int]:
    """As in "[Stroke] prevention", "[troponin] negative". With a noun after it, the cue describes that instead."""
    describes = text.role(cue.stop) == g.WORD and not text.words[cue.stop][0].isdigit()
    if describes and text.words[cue.first] not in grammar_words("purposes"):
        return []
    return phrase_before(text, cue.first, rivals)


def phrase_before(text: Clauses, stop: int, rivals: Collection[int]) -> list[int]:
    at = stop
    while at > stop - _LONGEST_LABEL and at - 1 not in rivals:
        role = text.role_before(at)
        if not (role in g.NOMINAL or (role in (g.OR, g.MARK) and text.words[at - 1] == "/")):
            break
        if text.words[at - 1] in grammar_words("afterwards"):
            break
        at -= 1
    return list(range(at, stop))


def label(text: Clauses, cue: Cue) -> list[int]:
    """The label of a field that the cue answers: "[Chest pain]: no". In "Lungs: no wheeze" the cue answers nothing."""
    at = cue.first
    if text.roles[at - 1] in _IN_PROSE and text.words[at] != "(":
        return []
    if text.words[at] == "(" and not text.starts[at] and text.words[at - 1] in grammar_words("markers"):
        return [at - 1]
    while text.same_document(at, at - 1) and at > cue.first - 2 and text.roles[at - 1] == g.COMMA:
        at -= 1
    if (mark := question_mark(text, cue.first)) is not None:
        return list(text.sentence(mark, mark + 1)) if _ends_field(text, cue.stop) else []
    if text.role_before(at) == g.OPEN and text.role(cue.stop) == g.CLOSE:  # "Warfarin 3 mg (not taking)"
        if _is_initial(text, cue):
            return []
        first = at - 1
        while text.role_before(first) in (*g.NOMINAL, g.OF, g.MARK) and first > at - 2 * _LONGEST_LABEL:
            first -= 1
        return list(range(first, at - 1))
    if at and text.same_document(at, at - 1) and text.words[at - 1] in grammar_words("field_marks"):
        if text.opens_line[at - 1]:  # a bullet
            return []
        at -= 1
    elif text.words[cue.first] != "(" or not _signs_follow_labels(text, cue):
        return []
    if not (at == cue.first or _ends_field(text, cue.stop)):  # "Asthma (-) Gout (+)" needs no end
        return []
    stop = at
    while (
        text.role_before(at) in (*g.NOMINAL, g.OF, g.OR, g.AND, g.PREPOSITION, g.DEFINITE)
        and at > stop - _LONGEST_LABEL
    ):
        at -= 1
        if text.opens_line[at] or text.words[at] in grammar_words("field_answers"):
            break
    return list(range(at, stop))


def _is_initial(text: Clauses, cue: Cue) -> bool:
    """As in "nifedipine (N) was given", where a letter in brackets abbreviates the word before, and prose goes on."""
    following = cue.stop + 1
    goes_on = text.role(following) != g.END and text.words[following].isalpha() and not text.is_capitalised(following)
    letter, sentence = text.words[cue.first], text.sentence(cue.first, cue.stop)
    in_form = any(  # "nausea (N) vomiting (Y)"
        text.roles[at - 1] == g.OPEN and (text.words[at] == letter or text.words[at] in grammar_words("yes"))
        for at in sentence[1:]
        if at != cue.first
    )
    return goes_on and not in_form and letter == text.words[cue.first - 2][0]


def question_mark(text: Clauses, answer: int) -> int | None:
    """The end of the question that stands before a token, perhaps with a speaker between: "Any pain? A: No"."""
    for mark in answer - 1, answer - 3:
        if mark >= 0 and text.words[mark] == "?" and text.same_document(answer, mark) and not text.starts[mark]:
            return mark if mark == answer - 1 or text.roles[answer - 1] == g.COLON else None
    return None


def is_answered(text: Clauses, mark: int) -> bool:
    """Whether a question has its yes or no, and so is no doubt."""
    replies = grammar_words("yes") | grammar_words("replies")
    return any(
        question_mark(text, at) == mark
        and text.words[at] in replies
        and (text.words[at] == "yes" or _ends_reply(text, at))
        for at in (mark + 1, mark + 3)
        if text.same_document(mark, at)
    )


def _ends_reply(text: Clauses, at: int) -> bool:
    return text.words[at] == "not" or _ends_field(text, at + 1)


def _signs_follow_labels(text: Clauses, cue: Cue) -> bool:
    """As in "fever (-) cough (+)", where the last sign has nothing after it, unlike "(-) fever (+) cough"."""
    at = cue.stop
    while (
        text.role(at) != g.COMMA
        and not text.starts[at]
        and at < cue.stop + FURTHEST
        and text.words[at] not in (".", ";")
    ):
        at += 1
    return text.words[at - 1] == ")" and text.words[at - 2] in ("+", "-")


def _ends_field(text: Clauses, at: int) -> bool:
    """Whether an answer ends before this token: at punctuation, a new line, or the next field's label."""
    if text.role(at) not in (*g.NOMINAL, g.DEFINITE, g.ADVERB, g.PREPOSITION, g.OF, g.OR) or text.opens_line[at]:
        return text.role(at) not in (g.VERB, g.SUBJECT, g.THAT, g.COLON, g.REASON, g.LINK) or bool(text.opens_line[at])
    following = at
    while text.role(following) in (*g.NOMINAL, g.OF) and following < at + 4:
        following += 1
    return text.is_capitalised(at) and text.role(following) == g.COLON


def clause(text: Clauses, cue: Cue, rivals: Collection[int]) -> list[int]:
    """As in "She had [pneumonia] in 1985", or "in 1985 she had [pneumonia]". Not where the date is that of an onset."""
    first = cue.first
    while text.role_before(first) not in (g.END, g.COMMA, g.COLON, g.BULLET) and first > cue.first - FURTHEST:
        if text.roles[first - 1] == g.AND and text.roles[first] in (g.SUBJECT, g.VERB):
            break
        first -= 1
    stop = cue.stop
    has_thing = any(text.roles[at] == g.WORD and text.tokens.tag[at] in tags.NOUNS for at in range(first, cue.first))
    if not has_thing:
        stop += text.role(stop) == g.COMMA
        while text.role(stop) not in (g.END, g.COMMA, g.COLON) and stop < cue.stop + FURTHEST:
            stop += 1
    if grammar_words("beginning").isdisjoint(text.words[first - (not text.starts[first]) : stop]):
        return list(range(first, stop))
    return []

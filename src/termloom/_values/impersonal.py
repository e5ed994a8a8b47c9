"""Numbers beside a test that are no result of it: targets, reference ranges, stock comments and amounts of change."""

from __future__ import annotations

import re

from termloom._values.lists import listed
from termloom._values.pieces import VALUE, Piece, Subject
from termloom._values.sentence import Sentence

# These go by roles. "[Keep the] INR", "sodium [(normal range for adults:] 135-145)".
_AFTER_GOAL = re.compile(r"g[atpol]{0,4}$")
_AFTER_REFERENCE = re.compile(r"r[lreo:,a]*(?:pa*n+[e:]?)?$")
_BEFORE_STANDARD = re.compile(r"rl*[po]a*$")  # "the [normal range for] sodium"
_IN_CONDITION = re.compile(r"i[^,;:)]*$")
_GOAL_REACH = 5  # tokens


def is_result(sentence: Sentence, subject: Subject, piece: Piece) -> bool:
    gap = sentence.roles[subject.stop : piece.first]
    return not (
        ("g" in sentence.roles and _is_target(sentence, subject, piece))
        or (piece.comparator is not None and _is_trigger(sentence, subject))
        or ("r" in gap and _is_reference(gap, piece))
        or (piece.is_bound and _BEFORE_STANDARD.search(sentence.roles, 0, subject.first) is not None)
        or (piece.is_bound and _is_stock(sentence, gap, piece))
        or _is_change(sentence, subject, gap, piece)
    )


def is_conditional(sentence: Sentence, subject: Subject | None, piece: Piece) -> bool:
    """In "if the EF is 30%", the patient has an ejection fraction, but not yet that one."""
    if subject is None or piece.attribute != VALUE:
        return False
    return bool(_IN_CONDITION.search(sentence.roles, 0, min(subject.first, piece.first)))


def _is_target(sentence: Sentence, subject: Subject, piece: Piece) -> bool:
    """ "Goal INR 2.5", "INR 2-3 goal", "hold for a pulse under 50 or a systolic under 90"."""
    before = sentence.roles[: subject.first]
    is_near = _AFTER_GOAL.search(before[-_GOAL_REACH:]) or (piece.is_bound and sentence.role(piece.stop) == "g")
    return bool(is_near or ("g" in before and piece.comparator))


def _is_trigger(sentence: Sentence, subject: Subject) -> bool:
    """ "Labetalol p.r.n. for [a systolic pressure over 200]" says when to give the drug."""
    before = sentence.roles[: subject.first].rstrip("a")
    return "D" in before and sentence.word(len(before) - 1) == "for"


def _is_reference(gap: str, piece: Piece) -> bool:
    """A plain number is the patient's in "was normal 4.1" and in "normal, 4.1"."""
    if not _AFTER_REFERENCE.search(gap):
        return False
    return piece.is_bound or not (gap[-1] in ",a" or ("(" not in gap and "e" in gap[: gap.index("r")]))


def _is_stock(sentence: Sentence, gap: str, piece: Piece) -> bool:
    """ "An A1c over 6.5% indicates diabetes", and the middle cell of "Sodium | 135-145 | 140"."""
    if piece.high is not None and sentence.roles.startswith(":#", piece.stop):
        return True
    goes_on = "e" not in gap and sentence.role(piece.stop) in "evln"
    return goes_on and sentence.has_word(piece.stop, piece.stop + 3, "subjects.commenting")


def _is_change(sentence: Sentence, subject: Subject, gap: str, piece: Piece) -> bool:
    """ "Weight down 2 kg" and "sodium 5 higher" say by how much, and not to what."""
    if sentence.role(piece.stop) in "abln" and sentence.word(piece.stop) in listed("changes.after"):
        return True
    if piece.first < subject.first:  # "lost 40 pounds of weight"
        return "b" in sentence.roles[max(0, piece.first - 2) : piece.first]
    if "l" not in gap:
        return False
    words = [word for word in sentence.words(subject.stop, piece.first) if word not in listed("changes.skipped")]
    return bool(words) and words[-1] in listed("changes.of_weight" if subject.concept == "weight" else "changes.before")

"""Values of things that are no known test: sizes of findings, and results whose unit shows what they are."""

from __future__ import annotations

import re

import numpy as np

from termloom._values.fitting import give_if_fitting
from termloom._values.impersonal import is_result
from termloom._values.lists import listed
from termloom._values.pieces import TEST, VALUE, Piece, Subject
from termloom._values.sentence import Sentence
from termloom._values.units import is_concentration, size_of

FINDING = "finding"  # the kind of a subject that has a size
_LOOK_BACK = 14  # tokens
# These go by roles. "[Serum copeptin] level (CP) was", "[the mass] in the liver measures", "a 3 cm [left renal mass]".
_NAME_BEFORE = re.compile(r"([nS]{1,4})\)?l{0,2}(?:\([nS]{1,3}\))?(?:[leo:@(,t]|a(?=[le@])|p?w+(?=e)){0,5}$")
_MEASURED = re.compile(r"([nS]{1,3})(?:[po][an]{1,5}?){0,2}?([,(]?c?[ea]*l[l@tae]*)$")
_FINDING_AFTER = re.compile(r"[al][al,]{0,3}[nS]{1,3}|[nS]{1,3}")
_DOUBTFUL_UNITS = None, "%", "s", "ms", "fL", "pg"  # results have these, and so do other things


def read_other_values(sentence: Sentence, problem_ends: np.ndarray) -> None:
    """`problem_ends` says for each token whether the name of a problem ends before it."""
    for piece in sentence.pieces:
        if piece.is_taken or piece.attribute != VALUE:
            continue
        is_length = piece.unit is not None and size_of(piece.unit)[:2] == ("length", ())
        if (is_length or piece.unit == "%") and (stop := _sized_thing(sentence, piece, problem_ends)):
            sentence.give(Subject(stop - 1, stop, FINDING), piece)
        elif not is_length and (test := _unknown_test(sentence, piece, problem_ends)):
            give_if_fitting(sentence, test, piece)


def _sized_thing(sentence: Sentence, piece: Piece, problem_ends: np.ndarray) -> int | None:
    """The token after the name of what has this size."""

    def is_finding(stop: int) -> bool:
        if piece.unit == "%":
            return sentence.word(stop - 1) in listed("subjects.narrowings")
        return problem_ends[stop] or sentence.word(stop - 1) in listed("subjects.sized")

    if (after := _FINDING_AFTER.match(sentence.roles, piece.stop)) and is_finding(after.end()):
        is_distance = piece.unit != "%" and sentence.word(piece.stop) in listed("subjects.directions")
        return None if is_distance else after.end()
    low = max(0, piece.first - _LOOK_BACK)
    if "l" in sentence.roles[low : piece.first] and sentence.has_word(
        piece.first - 4, piece.first, "subjects.measuring"
    ):
        if not (before := _MEASURED.search(sentence.roles, low, piece.first)):
            return None
        if sentence.role(before.start() - 1) == "#" and not is_finding(before.end(1)):
            return None  # a unit that we do not know
        # "A mass in the liver measuring", and "evidence of a hematoma measuring".
        return next(filter(is_finding, (before.end(1), before.start(2))), before.end(1))
    if sentence.role(piece.first - 1) in "eol:(" and (before := _NAME_BEFORE.search(sentence.roles, low, piece.first)):
        is_place = (
            bool(set(sentence.roles[before.end(1) : piece.first]) & set("@t,")) or sentence.role(piece.stop) in "fna"
        )
        return before.end(1) if is_finding(before.end(1)) and not is_place else None  # not "a polyp at 20 cm"
    return None


def _unknown_test(sentence: Sentence, piece: Piece, problem_ends: np.ndarray) -> Subject | None:
    """The words before a result, if they name what it is of."""
    unit, following = piece.unit, sentence.role(piece.stop)
    is_sure = unit is not None and (is_concentration(unit) or unit == "{titer}" or size_of(unit).above == "pressure")
    may_be = unit in _DOUBTFUL_UNITS and sentence.role(piece.first - 1) in "eol:(" and following not in "nav"
    if not (is_sure or may_be) or piece.second or following in "So":
        return None
    if not (name := _NAME_BEFORE.search(sentence.roles, max(0, piece.first - _LOOK_BACK), piece.first)):
        return None
    first, stop = name.span(1)
    gap, before = sentence.roles[stop : piece.first], sentence.role(first - 1)
    if sentence.role(stop - 1) == "S" or (before == "#" and first == stop - 1):
        return None  # a known subject has turned it down, or the word is a unit that we do not know
    if is_sure:  # but not "inflated with a balloon to 250 mmHg"
        fits = ("t" not in gap or "l" in gap) and (before != "p" or is_concentration(str(unit)))
    else:
        is_named = sentence.has_word(stop - 1, piece.first, "subjects.measures")
        fits = is_named or (unit is not None and gap.strip("l") in ("e", "o", ":"))
        fits &= not problem_ends[stop] and not sentence.text[piece.start].isalpha()
    subject = Subject(first, stop, TEST)
    return subject if fits and is_result(sentence, subject, piece) else None

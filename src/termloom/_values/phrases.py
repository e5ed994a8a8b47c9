"""Values of things that are no known test: sizes of findings, and results whose unit shows what they are."""

from __future__ import annotations

import re

import numpy as np

from termloom._values.fitting import give_if_fitting
from termloom._values.measurements import is_patients
from termloom._values.pieces import TEST, VALUE, Piece, Subject
from termloom._values.sentence import Sentence
from termloom._values.units import is_concentration, size_of

FINDING = "finding"  # the kind of a subject that has a size
_LOOK_BACK = 14  # tokens
# These go by roles. "[Serum copeptin] level (CP) was", "[the mass] in the liver measures", "a 3 cm [left renal mass]".
_NAME_BEFORE = re.compile(r"([nS]{1,4})\)?l{0,2}(?:\([nS]{1,3}\))?(?:[leo:@(,t]|a(?=[le@])|p?w+(?=e)){0,5}$")
_MEASURED = re.compile(r"([nS]{1,3})(?:[po][an]{1,5}?){0,2}?[,(]?c?[ea]*l[l@tae]*$")
_FINDING_AFTER = re.compile(r"[al,]{0,4}[nS]{1,3}")
_RESULTS = "pressure", "angle"


def read_other_values(sentence: Sentence, problem_ends: np.ndarray) -> None:
    """`problem_ends` says for each token whether a problem ends before it."""
    for piece in sentence.pieces:
        if piece.is_taken or piece.attribute != VALUE:
            continue
        size = size_of(piece.unit)[:2] if piece.unit else None
        if size == ("length", ()) or piece.unit == "%":
            _read_size(sentence, piece, problem_ends)
        if not piece.is_taken and size != ("length", ()):
            _read_result(sentence, piece, problem_ends)


def _read_size(sentence: Sentence, piece: Piece, problem_ends: np.ndarray) -> None:
    def is_finding(stop: int) -> bool:
        if piece.unit == "%":
            return sentence.word(stop - 1) in ("stenosis", "narrowing", "occlusion", "lesion")
        return problem_ends[stop] or sentence.has_word(stop - 1, stop, "subjects.sized")

    if after := _FINDING_AFTER.match(sentence.roles, piece.stop):
        stop = next((stop for stop in range(after.end(), piece.stop, -1) if is_finding(stop)), None)
        is_distance = sentence.word(piece.stop) in ("proximal", "distal", "lateral", "medial", "anterior", "posterior")
        if stop == after.end() and sentence.role(piece.stop) != "," and not (is_distance and piece.unit != "%"):
            return sentence.give(Subject(stop - 1, stop, FINDING), piece)
    low = max(0, piece.first - _LOOK_BACK)
    if any(word.startswith("measur") for word in sentence.words(piece.first - 4, piece.first)):
        if before := _MEASURED.search(sentence.roles, low, piece.first):
            sentence.give(Subject(before.end(1) - 1, before.end(1), FINDING), piece)
    elif (before := _NAME_BEFORE.search(sentence.roles, low, piece.first)) and is_finding(before.end(1)):
        gap = sentence.roles[before.end(1) : piece.first]
        if gap and not set(gap) & set("@t,") and sentence.role(piece.stop) not in "fna":  # "a polyp at 20 cm"
            sentence.give(Subject(before.end(1) - 1, before.end(1), FINDING), piece)
    return None


def _read_result(sentence: Sentence, piece: Piece, problem_ends: np.ndarray) -> None:
    unit = piece.unit
    is_result = unit is not None and (is_concentration(unit) or unit == "{titer}" or size_of(unit).above == "pressure")
    if (unit and not is_result and unit not in ("%", "s", "ms", "fL", "pg")) or piece.second:
        return
    if not (is_result or sentence.role(piece.first - 1) in "eol:@(") or sentence.role(piece.stop) in "So":
        return
    if not (name := _NAME_BEFORE.search(sentence.roles, max(0, piece.first - _LOOK_BACK), piece.first)):
        return
    first, stop = name.span(1)
    gap = sentence.roles[stop : piece.first]
    if (
        sentence.role(stop - 1) == "S"
        or sentence.role(first - 1) == "#"
        and first == stop - 1
        and gap.startswith(("(", ","))
    ):
        return  # a known subject has turned it down, or the word is a unit that we do not know
    if not is_result:
        is_named = sentence.has_word(stop - 1, piece.first, "subjects.measures")
        if not (is_named or (unit and gap.strip("l") in ("e", "o", ":"))) or sentence.role(piece.stop) in "na":
            return
        if problem_ends[stop] or sentence.word(piece.first).isalpha() or "@" in gap:
            return
    elif "t" in gap and "l" not in gap or sentence.role(first - 1) == "p" and unit and not is_concentration(unit):
        return
    subject = Subject(first, stop, TEST)
    if is_patients(sentence, subject, piece):
        give_if_fitting(sentence, subject, piece)

"""Subjects that only their sentence shows: unknown drugs, tests that are given, and names with a second in brackets."""

from __future__ import annotations

import re
from functools import cache

from termloom._english.lists import data_file
from termloom._english.words import zipf
from termloom._values.lists import listed
from termloom._values.pieces import DRUG, TEST, VALUE, Piece, Subject
from termloom._values.sentence import Sentence
from termloom._values.units import fitting_units, is_dose

_IN_BRACKETS = re.compile(r"(?<=[Snla])l?\((S+)\)")  # by roles
_BEFORE_DOSE = re.compile(r"(?:[mle(]|[t@]a?|o)*$")  # "[was given at a dose of] 500 mg"
_RARE_WORD = 3.0  # the Zipf frequency under which a word before a dose is taken for a drug
_LEAST_GIVEN = 8  # mEq, mmol or g. Fewer are a level that lacks its "per litre".
_OF_DRUGS_ONLY = "mg", "ug", "U", "[IU]", "mg/kg", "mg/m2", "mg/d", "g/d"


def settle_subjects(sentence: Sentence) -> None:
    if "(S" in sentence.roles:
        _join_second_names(sentence)
    if any(subject.concept in _in_fluids() for subject in sentence.subjects):
        _follow_specimen(sentence)
    for piece in sentence.pieces:
        if piece.attribute != VALUE or (piece.unit and is_dose(piece.unit)):
            _add_drug(sentence, piece)
        elif "l" in sentence.roles[max(0, piece.first - 3) : piece.first]:
            _add_heart_rate(sentence, piece)
        elif len(sentence.subjects) > 1:
            _add_letter(sentence, piece)


def _join_second_names(sentence: Sentence) -> None:
    """In "creatine kinase (CK) was 189", the value is of the first name, and the second says only what that means."""
    for match in list(_IN_BRACKETS.finditer(sentence.roles)):
        if not (second := next((one for one in sentence.subjects if one.first == match.start(1)), None)):
            continue
        first = next((one for one in sentence.subjects if one.stop == match.start()), None)
        opening = match.start(1) - 1
        if first is None:
            short = sentence.word(second.first)
            reach = range(opening - 1, max(opening - len(short) - 2, -1), -1)
            token = next((token for token in reach if sentence.word(token)[0] == short[0]), None)
            if token is None or second.stop - second.first > 1 or sentence.roles[token:opening].strip("nlap"):
                continue
            sentence.add(first := Subject(token, opening, second.kind))
        if first.kind == second.kind or first.concept is None:
            first.kind, first.concept = second.kind, first.concept or second.concept
            sentence.subjects = [one for one in sentence.subjects if not second.first <= one.first < match.end()]
            sentence.set_roles(opening, match.end(), "l")


@cache
def _in_fluids() -> frozenset[str]:
    """The tests of blood that have the same name in another fluid."""
    return frozenset(test for specimen in data_file("values")["specimens"] for test in specimen["tests"])


def _follow_specimen(sentence: Sentence) -> None:
    """After "CSF:", glucose is that of the fluid, until the sentence turns to blood."""
    for subject in (one for one in sentence.subjects if one.concept in _in_fluids()):
        if subject.stop - subject.first > 1 and sentence.word(subject.first) in ("serum", "blood", "plasma"):
            continue
        for word in reversed(sentence.words(0, subject.first)):
            if word in listed("subjects.of_blood"):
                break
            if specimen := next((one for one in data_file("values")["specimens"] if word in one["words"]), None):
                subject.concept = specimen["tests"].get(subject.concept, subject.concept)
                break


def _add_drug(sentence: Sentence, piece: Piece) -> None:
    """A test may be given as a drug, and a rare word before a dose is a drug that nothing else knows."""
    stop = len(sentence.roles[: piece.first].rstrip("m("))
    if subject := next((one for one in sentence.subjects if one.stop == stop), None):
        is_level = piece.unit in ("meq", "mmol", "g") and (piece.number or 0) < _LEAST_GIVEN
        if subject.concept in listed("subjects.also_given") and not (is_level and sentence.role(piece.stop) != "D"):
            subject.kind = DRUG
    elif piece.unit in _OF_DRUGS_ONLY and sentence.role(piece.stop) not in "oS":
        gap = _BEFORE_DOSE.search(sentence.roles, max(0, piece.first - 8), piece.first)
        stop = gap.start() if gap and "m" in gap[0] else stop
        word = sentence.word(stop - 1)
        if (
            sentence.role(stop - 1) in "nav"
            and sentence.role(stop - 2) != "S"
            and len(word) > 3
            and zipf(word) < _RARE_WORD
        ):
            sentence.add(Subject(stop - 1, stop, DRUG))


def _add_heart_rate(sentence: Sentence, piece: Piece) -> None:
    """ "Sinus rhythm at a rate of 77"."""
    for token in range(max(0, piece.first - 3), piece.first):
        is_bare = (
            sentence.role(token) == "l" and sentence.word(token) == "rate" and sentence.role(token - 1) not in "nS"
        )
        if is_bare and sentence.has_word(0, token, "subjects.of_the_heart") and "fetal" not in sentence.words(0, token):
            sentence.add(Subject(token, token + 1, TEST, "heart_rate"))


def _add_letter(sentence: Sentence, piece: Piece) -> None:
    """Among other results, a lone letter names a test: "T 37.2, P 88, R 18"."""
    token = piece.first - 1 - (sentence.role(piece.first - 1) == ":")
    if token >= 0 and sentence.role(token) not in "S#" and sentence.role(token - 1) in ",#;:":
        concept = data_file("values")["letters"].get(sentence.text[sentence.starts[token] : sentence.ends[token]])
        if concept and fitting_units(piece.number or 0, concept):
            sentence.add(Subject(token, token + 1, TEST, concept))

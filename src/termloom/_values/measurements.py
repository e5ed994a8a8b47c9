"""Which test each quantity is a value of."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import lru_cache

from termloom._values.fitting import give_if_fitting
from termloom._values.pieces import TEST, VALUE, Piece, Subject
from termloom._values.roles import without_asides
from termloom._values.sentence import Sentence, is_period
from termloom._values.subjects import concepts_below
from termloom._values.units import usual_units

# These go by the roles of the words between two things.
_LEADS_TO_VALUE = re.compile(
    r"""(?: [leo:tf@war(D]          # "EF [was estimated at] 40%"
          | [vm](?=a*[tf@e])        # "creatinine [worsened to] 2.1"
          | p(?=a*[wlr])            # "sodium [on admission] 128"
          | [p@bo][anopS#w@]{1,7}?(?=[el:])   # "EF [by echo was] 40%"
          | [,&](?=c?a*[elw])|(?<=[,&])c|c(?=[aelv])  # "INR [, which was] 3.1"
        )*""",
    re.VERBOSE,
)
# "Hemoglobin 12.9[, and later dropped to] 8.1".
_LEADS_TO_NEXT = re.compile(r"(?:[,&)(leo:tf@wa/]|v(?=a*[tf@])|c(?=[aelv])|p(?=a*[wl])|[p@]a*n{1,2}(?=[,&t]))+")
_OF_REFERENCE = re.compile(r"r[lreo:,a]*(?:pa*n+[e:]?)?$")
_JOINS = re.compile(r"l?(?:,&?|&)a?")
_BEFORE_SUBJECT = re.compile(r"o?|a")
_LONGEST_GAP = 14  # tokens
_NEAR_GOAL = re.compile(r"g[atpol]{0,4}$")
_ALIKE = 4  # how many times greater a later value with no unit may be than the one before


def read_measurements(sentence: Sentence) -> None:
    quantities = [piece for piece in sentence.pieces if piece.attribute == VALUE and not piece.is_taken]
    if not (quantities and sentence.subjects):
        return
    subjects, valued = sentence.subjects, set[int]()
    last: tuple[Subject, Piece] | None = None
    place = 0  # of the first subject after the quantity
    for at, piece in enumerate(quantities):
        while place < len(subjects) and subjects[place].first < piece.first:
            place += 1
        if piece.is_taken:
            continue
        before = subjects[place - 1] if place else None
        after = subjects[place] if place < len(subjects) else None
        if before and before.first not in valued and _read_list(sentence, subjects[:place], quantities[at:], valued):
            last = None
        elif before and before.first not in valued and _read_after(sentence, before, piece, after):
            valued.add(before.first)
            last = before, piece
        elif after and _read_before(sentence, piece, after):
            valued.add(after.first)
            last = None
        elif last and last[0] is before and _read_next(sentence, *last, piece):
            last = last[0], piece
        elif place > 1 and _read_past(sentence, subjects[place - 2], piece, valued):
            valued.add(subjects[place - 2].first)


@lru_cache(8192)
def _leads_to_value(gap: str) -> bool:
    gap = without_asides(gap).lstrip(")")
    return len(gap) <= _LONGEST_GAP and bool(_LEADS_TO_VALUE.fullmatch(gap))


def _read_after(sentence: Sentence, subject: Subject, piece: Piece, after: Subject | None) -> bool:
    """ "Sodium was 140"."""
    gap = sentence.roles[subject.stop : piece.first]
    if piece.is_decade:  # "in the 130s"
        gap = re.sub(r"p[al]+$", "", gap)
    touches_next = after is not None and after.first == piece.stop and sentence.role(after.stop) not in "#:eol"
    if gap.endswith(","):  # "platelet count, 131,000/µL"
        if touches_next or not (piece.unit or usual_units(subject.concept)) or gap.strip("lr,ea)"):
            return False
        gap = gap[:-1].replace("r", "a")
    if not _leads_to_value(gap) or (touches_next and gap and piece.unit == "%" and not usual_units(subject.concept)):
        return False
    if not piece.unit and not usual_units(subject.concept) and _is_loose(sentence, subject, piece, gap):
        return False
    if is_period(piece) and sentence.word(piece.stop) in ("ago", "later", "after", "before", "prior"):
        return False
    if _is_change(sentence, subject, piece) or not is_patients(sentence, subject, piece):
        return False
    return give_if_fitting(
        sentence, subject, piece, is_earlier=gap.rstrip("al").endswith("f") and not _ranges(sentence, piece)
    )


def _is_loose(sentence: Sentence, subject: Subject, piece: Piece, gap: str) -> bool:
    """Whether a bare number may be a count or a time, where nothing says what the subject's values are like."""
    if sentence.word(piece.first).isalpha() and not piece.comparator:
        return sentence.role(piece.stop) not in ",;&@" or subject.concept is None
    return (subject.concept is None and len(gap) > 3) or (sentence.role(piece.stop) in "no" and bool(gap.strip(":eo")))


def _ranges(sentence: Sentence, piece: Piece) -> bool:
    return sentence.word(piece.first - 2).startswith(("rang", "var", "fluct"))


def _is_change(sentence: Sentence, subject: Subject, piece: Piece) -> bool:
    """ "Weight down 2 kg" and "a rise of 0.3" say by how much, and not to what."""
    words = [word for word in sentence.words(subject.stop, piece.first) if word not in ("about", "approximately", "of")]
    return (bool(words) and words[-1] in _CHANGES and (words[-1] not in _STATES or subject.concept == "weight")) or (
        sentence.word(piece.stop) in ("higher", "lower", "less", "more", "loss", "gain", "increase", "decrease", "drop")
        and sentence.role(piece.stop + 1) != "n"
    )


_STATES = "increased", "decreased"  # "WBC increased 14.2" gives the count itself
_CHANGES = *_STATES, "up", "down", "dropped", "fell", "rose", "increase", "decrease", "rise", "drop", "fall"


def is_patients(sentence: Sentence, subject: Subject, piece: Piece) -> bool:
    """Whether a quantity is no target, reference range or stock comment."""
    roles, gap = sentence.roles, sentence.roles[subject.stop : piece.first]
    if _NEAR_GOAL.search(roles, max(0, subject.first - 5), subject.first) or sentence.role(piece.stop) == "g":
        return False
    if _OF_REFERENCE.search(gap) and (piece.is_bound or gap[-1] not in ",a"):
        return piece.is_bound is False and "(" not in gap and "e" in gap[: gap.index("r")]  # "was normal 4.1"
    if not piece.is_bound:
        return True
    if "g" in roles[: subject.first] and (piece.comparator or ";" not in roles[roles.index("g") : subject.first]):
        return False
    is_comment = "e" not in gap and sentence.has_word(piece.stop, piece.stop + 3, "subjects.commenting")
    is_column = roles.startswith(":#", piece.stop) and piece.high is not None  # "Sodium | 135-145 | 140"
    return not (is_comment and sentence.role(piece.stop) in "evl") and not is_column


def _read_before(sentence: Sentence, piece: Piece, subject: Subject) -> bool:
    """ "80% neutrophils", "a 102 fever", "5/5 strength"."""
    gap = sentence.roles[piece.stop : subject.first]
    if subject.kind != TEST or not _BEFORE_SUBJECT.fullmatch(gap) or is_period(piece):
        return False
    if (
        re.match(r"l?[:eo]?#", sentence.roles[subject.stop : subject.stop + 3])
        and sentence.role(piece.first - 1) != "p"
    ):
        if not (
            sentence.found
            and sentence.found[-1].subject
            and sentence.found[-1].subject.first > sentence.found[-1].piece.first
        ):
            return False  # the subject has a number of its own
    if sentence.role(subject.stop) == "n" or piece.first == 0 and sentence.text[piece.end : piece.end + 1] in ".)":
        return False
    is_graded = piece.second is not None or sentence.text[piece.end - 1] == "+"
    is_cells = (
        subject.concept in concepts_below("hematology_test", "urine_test") and not sentence.word(piece.first).isalpha()
    )
    is_vital = subject.concept in concepts_below("vital_sign", "ejection_fraction")
    if not (
        is_graded
        or (piece.unit and (gap != "a" and piece.unit not in ("U", "mL", "mg", "g", "L")))
        or (not gap and (is_cells or is_vital))
    ):
        return False
    return is_patients(sentence, subject, piece) and give_if_fitting(sentence, subject, piece)


def _read_next(sentence: Sentence, subject: Subject, earlier: Piece, piece: Piece) -> bool:
    """A further value of the same subject: "from 25% to 40%", "140/90, and later 130/80"."""
    gap = without_asides(sentence.roles[earlier.stop : piece.first])
    if len(gap) > _LONGEST_GAP or not _LEADS_TO_NEXT.fullmatch(gap) or sentence.role(piece.stop) in "nSo":
        return False
    if piece.is_bound and not gap.endswith(("t", "f")) and not earlier.is_bound:  # "4.1 (3.5-5.0)"
        return False
    if bool(piece.second) != bool(earlier.second) or sentence.word(piece.first - 1) in _CHANGES or gap.endswith("o"):
        return False
    if piece.unit != earlier.unit and piece.unit and earlier.unit and not (gap == "(" and usual_units(subject.concept)):
        return False
    low, high = sorted([piece.number or 0, earlier.number or 0])
    if not gap.endswith(("t", "f")) and not (piece.unit and earlier.unit) and high > _ALIKE * low:
        return False
    if not gap.endswith(("t", "f")) and piece.unit and not earlier.unit and gap.strip("&") and not piece.second:
        return False  # "pulse 86, 95% on air"
    if gap == "t" and piece.unit and not earlier.unit and sentence.found[-1].piece.unit is None:
        sentence.found[-1].piece.unit = piece.unit  # "from 25 to 40 mg/L"
    return give_if_fitting(sentence, subject, piece, is_earlier=gap.rstrip("al").endswith("f"))


def _read_past(sentence: Sentence, subject: Subject, piece: Piece, valued: set[int]) -> bool:
    """The subject before the nearest: "the saturation on this oximeter was 94%"."""
    gap = sentence.roles[subject.stop : piece.first]
    return subject.first not in valued and gap[:1] in ("p", "b", "(") and _read_after(sentence, subject, piece, None)


def _read_list(sentence: Sentence, subjects: list[Subject], pieces: list[Piece], valued: set[int]) -> bool:
    """ "Sodium and potassium were 140 and 4.1", "AST/ALT 40/52". Gives whether the quantities are settled by that."""
    roles, piece = sentence.roles, pieces[0]
    if len(subjects) < 2 or subjects[-2].first in valued:
        return False
    gap = roles[subjects[-1].stop : piece.first]
    if not _leads_to_value(gap):
        return False
    joint = roles[subjects[-2].stop : subjects[-1].first]
    if (
        joint in ("/", "&")
        and piece.second
        and subjects[-1].concept != "blood_pressure"
        and not subjects[-2].is_implied
    ):
        listed = subjects[-2:]
        values = [replace(piece, second=None, unit=None), replace(piece, number=piece.second[0], second=None)]
    else:
        listed, values = [subjects[-1]], [piece]
        for later in pieces[1:]:
            if not re.fullmatch(r",&?|&", without_asides(roles[values[-1].stop : later.first])):
                if "(" in roles[values[-1].stop : later.first] and ")" not in roles[values[-1].stop : later.first]:
                    continue
                break
            if sentence.role(later.stop) in "Sn":
                break
            values.append(later)
        for subject in reversed(subjects[:-1]):
            if subject.first in valued or not _JOINS.fullmatch(without_asides(roles[subject.stop : listed[0].first])):
                break
            listed.insert(0, subject)
        if (
            len(listed) == 1
            or len(values) == 1
            or "&" not in roles[listed[-2].stop : listed[-1].first] + "&" * bool(gap)
        ):
            return False
    if len(listed) >= len(values) and is_patients(sentence, listed[0], piece):
        for subject, value in zip(listed[-len(values) :], values, strict=True):
            give_if_fitting(sentence, subject, value)
    valued.update(subject.first for subject in listed)
    for value in (piece, *values):
        value.is_taken = True
    return True

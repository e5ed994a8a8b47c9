"""Which test each quantity is a value of."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import lru_cache

from termloom._values.fitting import give_if_fitting
from termloom._values.impersonal import is_result
from termloom._values.lists import listed
from termloom._values.pieces import TEST, VALUE, Piece, Subject
from termloom._values.roles import without_asides
from termloom._values.sentence import Sentence, is_period
from termloom._values.subjects import concepts_below, parts_of
from termloom._values.units import is_dose, usual_units

# These go by the roles of the words between two things.
_LEADS_TO_VALUE = re.compile(
    r"""(?: [leo:tf@war(D]                     # "EF [was estimated at] 40%"
          | [vm](?=[al]*[tf@e])                # "creatinine [worsened] to 2.1"
          | p(?=a*[wlr])                       # "sodium [on] admission 128"
          | [p@bo][anopS#w@]{1,7}?(?=[el:])    # "EF [by echo] was 40%"
          | [,&](?=c?a*[elw]) | c(?=[aelv])    # "INR[, which] was 3.1"
        )*""",
    re.VERBOSE,
)
# "Hemoglobin 12.9[, and later dropped to] 8.1".
_LEADS_TO_NEXT = re.compile(r"(?:[,&)(leo:tf@wa/]|v(?=a*[tf@])|c(?=[aelv])|p(?=a*[wl])|[p@]a*n{1,2}(?=[,&t]))+")
_BEFORE_DECADE = re.compile(r"p[al]+$")  # "[in the low] 130s"
_RANGE_CELL = re.compile(r"^:#{2,}(?=:$)")  # "Sodium [| 135-145] | 128"
_CIRCUMSTANCE = re.compile(r"^pa?n{1,3}$")  # "sats [on room air] 90%"
_OWN_NUMBER = re.compile(r"l?[:eo]?#")
_BETWEEN_SUBJECTS, _BETWEEN_VALUES = re.compile(r"l?(?:,&?|&)a?"), re.compile(r",&?|&")
_LONGEST_GAP = 14  # tokens
_ALIKE = 4  # how many times greater a later value with no unit may be than the one before


def read_measurements(sentence: Sentence) -> None:
    quantities = [piece for piece in sentence.pieces if piece.attribute == VALUE and not piece.is_taken]
    subjects = sentence.subjects
    last: tuple[Subject, Piece] | None = None
    place = 0  # of the first subject after the quantity
    for at, piece in enumerate(quantities if subjects else []):
        while place < len(subjects) and subjects[place].first < piece.first:
            place += 1
        before = subjects[place - 1] if place else None
        after = subjects[place] if place < len(subjects) else None
        earlier = subjects[place - 2] if place > 1 and not subjects[place - 2].has_value else None
        if (
            piece.is_taken
            or (earlier and _read_list(sentence, subjects[:place], quantities[at:]))
            or (before and _read_pair(sentence, before, quantities[at : at + 2]))
        ):
            last = None
        elif before and _read_after(sentence, before, piece, after):
            last = before, piece
        elif after and _read_before(sentence, piece, after):
            last = None
        elif last and last[0] is before and _read_next(sentence, *last, piece):
            last = last[0], piece
        elif earlier and sentence.role(earlier.stop) in "pb(":  # "the saturation on this oximeter was 94%"
            _read_after(sentence, earlier, piece, None)


@lru_cache(8192)
def _leads_to_value(gap: str) -> bool:
    gap = without_asides(gap).lstrip(")")
    return len(gap) <= _LONGEST_GAP and bool(_LEADS_TO_VALUE.fullmatch(gap))


def _read_after(sentence: Sentence, subject: Subject, piece: Piece, after: Subject | None) -> bool:
    """ "Sodium was 140"."""
    if subject.has_value:
        return False
    gap, is_known = sentence.roles[subject.stop : piece.first], bool(usual_units(subject.concept))
    gap = _BEFORE_DECADE.sub("", gap) if piece.is_decade else gap
    gap = gap.replace("@g", "aa")  # "at goal" gives no target
    gap = _RANGE_CELL.sub("", gap) if "#" in gap else gap
    # In "nitrite, 5 WBC" and "the count is normal, 89% segs", the number goes with what follows.
    leads_next = after is not None and after.first == piece.stop and not _OWN_NUMBER.match(sentence.roles, after.stop)
    if gap.endswith(","):  # "platelet count, 131,000/µL"
        if leads_next or not (piece.unit or is_known) or gap.strip("lr,ea)"):
            return False
        gap = gap[:-1]
    if is_known and (piece.unit or piece.second) and not leads_next:
        gap = _CIRCUMSTANCE.sub("", gap)
    if not _leads_to_value(gap) or (not is_known and _is_loose(sentence, subject, piece, gap, leads_next)):
        return False
    is_earlier = "f" in gap and _begins_change(sentence, piece)
    return is_result(sentence, subject, piece) and give_if_fitting(sentence, subject, piece, is_earlier)


def _is_loose(sentence: Sentence, subject: Subject, piece: Piece, gap: str, leads_next: bool) -> bool:
    """Whether a quantity may be of something else, where nothing says what the subject's values are like."""
    following = sentence.role(piece.stop)
    if piece.unit:
        is_size = subject.concept is None and piece.unit in ("cm", "mm") and following in "na"
        is_when = is_period(piece) and sentence.word(piece.stop) in listed("changes.of_time")
        return is_size or is_when or (leads_next and bool(gap) and piece.unit == "%")
    if sentence.text[piece.start].isalpha() and not piece.comparator:
        return following not in ",;&@" or subject.concept is None
    return (subject.concept is None and len(gap) > 3) or (following in "no" and bool(gap.strip(":eo")))


def _begins_change(sentence: Sentence, piece: Piece) -> bool:
    """ "Rose from 25%", but not "ranged from 25%"."""
    before = sentence.roles[: piece.first].rstrip("al")
    return before.endswith("f") and not sentence.word(len(before) - 2).startswith(("rang", "var", "fluct"))


def _read_before(sentence: Sentence, piece: Piece, subject: Subject) -> bool:
    """ "80% neutrophils", "a 102 fever", "5/5 strength"."""
    gap = sentence.roles[piece.stop : subject.first]
    if subject.kind != TEST or gap not in ("", "o", "a") or is_period(piece) or sentence.role(subject.stop) == "n":
        return False
    # The subject has a number of its own, unless this is a list such as "82 segs 8 lymphs".
    previous = sentence.found[-1] if sentence.found else None
    in_list = previous is not None and previous.subject is not None and previous.subject.first > previous.piece.first
    if _OWN_NUMBER.match(sentence.roles, subject.stop) and not in_list and sentence.role(piece.first - 1) != "p":
        return False
    if piece.second is not None or sentence.text[piece.end - 1] == "+":
        may_be = True
    elif piece.unit:
        may_be = gap != "a" and not is_dose(piece.unit) and (subject.concept is not None or piece.unit == "%")
    else:
        counted = concepts_below("hematology_test", "urine_test", "vital_sign")
        may_be = not gap and subject.concept in counted and not sentence.text[piece.start].isalpha()
    return may_be and is_result(sentence, subject, piece) and give_if_fitting(sentence, subject, piece)


def _read_next(sentence: Sentence, subject: Subject, earlier: Piece, piece: Piece) -> bool:
    """A further value of the same subject: "from 25% to 40%", "140/90, and later 130/80"."""
    gap = without_asides(sentence.roles[earlier.stop : piece.first])
    if len(gap) > _LONGEST_GAP or not _LEADS_TO_NEXT.fullmatch(gap) or sentence.role(piece.stop) in "nSo":
        return False
    if bool(piece.second) != bool(earlier.second) or gap.endswith("o"):
        return False
    is_restated = gap == "(" and bool(usual_units(subject.concept))  # "37 °C (98.6 °F)"
    if piece.unit and earlier.unit and piece.unit != earlier.unit and not is_restated:
        return False
    if not gap.endswith(("t", "f")) and not _is_alike(earlier, piece, gap):
        return False
    if not is_result(sentence, subject, piece):
        return False
    if gap == "t" and piece.unit and sentence.found[-1].piece.unit is None:  # "from 25 to 40 mg/L"
        sentence.found[-1].piece.unit = piece.unit
    is_earlier = gap == "(e" or _begins_change(sentence, piece)  # "8.2% (was 9.1%)"
    return give_if_fitting(sentence, subject, piece, is_earlier)


def _is_alike(earlier: Piece, piece: Piece, gap: str) -> bool:
    """Not so in "potassium 4.1 (3.5-5.0)", or in "pulse 86, 95% on air"."""
    if piece.is_bound and not earlier.is_bound:
        return False
    if piece.unit:
        return bool(earlier.unit or piece.second or gap == "&")
    low, high = sorted([piece.number or 0, earlier.number or 0])
    return high <= _ALIKE * low


def _read_pair(sentence: Sentence, subject: Subject, pieces: list[Piece]) -> bool:
    """ "Hemoglobin and hematocrit were 14 and 41" has one subject, with two parts."""
    parts = parts_of(subject.concept)
    if len(pieces) != len(parts) or subject.has_value or pieces[0].second or subject.concept == "blood_pressure":
        return False
    gap, joint = sentence.roles[subject.stop : pieces[0].first], sentence.roles[pieces[0].stop : pieces[1].first]
    if joint != "&" or not _leads_to_value(gap) or (pieces[0].number or 0) > (pieces[1].number or 0):
        return False
    subject.has_value = True
    for part, piece in zip(parts, pieces, strict=True):
        give_if_fitting(sentence, replace(subject, concept=part), piece)
    return True


def _read_list(sentence: Sentence, subjects: list[Subject], pieces: list[Piece]) -> bool:
    """ "Sodium and potassium were 140 and 4.1", "AST/ALT 40/52". Gives whether that settles the quantities."""
    roles, piece, nearest = sentence.roles, pieces[0], subjects[-1]
    gap, joint = roles[nearest.stop : piece.first], roles[subjects[-2].stop : nearest.first]
    if nearest.has_value or not _leads_to_value(gap):
        return False
    if joint in ("/", "&") and piece.second and nearest.concept != "blood_pressure" and not subjects[-2].is_implied:
        owners = subjects[-2:]
        values = [replace(piece, second=None, unit=None), replace(piece, number=piece.second[0], second=None)]
    else:
        owners, values = _listed_subjects(roles, subjects), _listed_values(sentence, pieces)
        if len(owners) == 1 or len(values) == 1 or not (gap or "&" in joint):
            return False
    if len(owners) >= len(values) and all(is_result(sentence, one, piece) for one in (owners[0], nearest)):
        for owner, value in zip(owners[-len(values) :], values, strict=True):
            give_if_fitting(sentence, owner, value)
    for owner in owners:
        owner.has_value = True
    for value in (piece, *values):
        value.is_taken = True
    return True


def _listed_subjects(roles: str, subjects: list[Subject]) -> list[Subject]:
    """The last of some subjects, and those in one list with it."""
    owners = subjects[-1:]
    for subject in reversed(subjects[:-1]):
        if subject.has_value or not _BETWEEN_SUBJECTS.fullmatch(without_asides(roles[subject.stop : owners[0].first])):
            break
        owners.insert(0, subject)
    return owners


def _listed_values(sentence: Sentence, pieces: list[Piece]) -> list[Piece]:
    """The first of some quantities, and those in one list with it."""
    values = pieces[:1]
    for piece in pieces[1:]:
        gap = without_asides(sentence.roles[values[-1].stop : piece.first])
        if _BETWEEN_VALUES.fullmatch(gap) and sentence.role(piece.stop) not in "Sn":
            values.append(piece)
        elif "(" not in gap:
            break
    return values

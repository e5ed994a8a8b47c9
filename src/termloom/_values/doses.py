"""Which drug each dose, route and frequency belongs to."""

from __future__ import annotations

import re

from termloom._values.pieces import DOSE, DRUG, FREQUENCY, ROUTE, VALUE, Piece, Subject
from termloom._values.roles import without_asides
from termloom._values.sentence import Sentence, is_period
from termloom._values.subjects import OXYGEN, concepts_below
from termloom._values.units import is_count, is_dose

# These go by the roles of the words between a drug, or its last piece, and the next piece.
# "Lasix [was increased to] 40 mg", "aspirin [(Ecotrin),] 81 mg", "Tylenol 1 g [for pain] as needed".
_LEADS_ON = re.compile(r"(?:[melotf@:(),a/w#]|v(?=[tf@m])|p(?=a*[mwl])|&(?=[aw]*[mlw])|,c(?=[em]))*p?")
# Once a drug has begun its directions, only a new clause ends them: "Lasix 40 mg[, and weigh] daily".
_ENDS_DIRECTIONS = re.compile(r"[;ci]|[,&][aw]*[nvS]|&$")
# "40 mg [of] Lasix", "2 g [IV bolus of] magnesium".
_LEADS_TO_DRUG = re.compile(r"[mD]*(?:oa?)?[D#]*|mo#+")
_LONGEST_GAP = 9  # tokens
_STRENGTHS = "%", "{titer}", "mg/mL", "U/mL", "ug/mL"  # these may also be levels


def read_doses(sentence: Sentence) -> None:
    if not any(subject.kind == DRUG for subject in sentence.subjects):
        return
    pieces = [piece for piece in sentence.pieces if not is_period(piece)]
    subjects = [subject for subject in sentence.subjects if not subject.is_implied]  # "[for pain] as needed"
    items: list[Subject | Piece] = [*subjects, *pieces]
    items.sort(key=lambda item: item.first)
    drug, reached, given = None, 0, set[str]()
    for at, item in enumerate(items):
        if isinstance(item, Subject):
            drug, reached, given = item if item.kind == DRUG else None, item.stop, set()
            continue
        gap = without_asides(sentence.roles[reached : item.first])
        follows = drug is not None and _follows(sentence, drug, item, gap, given)
        later = _drug_after(sentence, item, items[at + 1 : at + 5])
        if later and (not follows or _prefers_later(sentence, item, later, gap, given)):
            if item.attribute != VALUE or (item.unit and _is_amount(item)):
                _give(sentence, later, item)
            drug = None
        elif drug and follows:
            given.add(item.attribute)
            is_earlier = item.attribute == VALUE and sentence.role(item.first - 1) == "f"
            _give(sentence, drug, item, is_earlier)
            reached = item.stop


def _give(sentence: Sentence, drug: Subject, piece: Piece, is_earlier: bool = False) -> None:
    if piece.attribute == VALUE:
        piece.attribute = DOSE
        if piece.second or piece.unit == "{titer}":  # "5/325 mg" is no one amount
            piece.number = piece.high = None
    sentence.give(drug, piece, is_earlier=is_earlier)


def _is_amount(piece: Piece) -> bool:
    return piece.unit is not None and (is_dose(piece.unit) or piece.unit in _STRENGTHS)


def _follows(sentence: Sentence, drug: Subject, piece: Piece, gap: str, given: set[str]) -> bool:
    if len(gap) > _LONGEST_GAP:
        return False
    if piece.attribute != VALUE:
        if sentence.role(piece.stop) == "n" and piece.attribute != FREQUENCY and gap.strip("m"):
            return False  # "Zofran, IV access"
        if sentence.word(piece.first) == "a" and (not given or gap.strip("m")):
            return False  # "stopped Lasix a week ago"
        if gap == "(" and piece.attribute in given:
            return False  # "twice daily (in the morning and at night)"
        return bool(_LEADS_ON.fullmatch(gap) or (given and not _ENDS_DIRECTIONS.search(gap)))
    if not given and sentence.has_word(drug.stop, piece.first, "subjects.measures"):
        return False
    if piece.unit:
        if piece.unit in _STRENGTHS and (gap.strip("m(") or drug.concept == OXYGEN):
            return False
        is_another = sentence.role(piece.stop) == "o" and not is_count(piece.unit)  # "in 100 mL of water"
        return _is_amount(piece) and not is_another and bool(_LEADS_ON.fullmatch(gap) or (given and gap == "&"))
    # "Lasix 40 b.i.d.", "Tylenol, one daily".
    if sentence.role(piece.stop) == "D":
        return bool(_LEADS_ON.fullmatch(gap)) and not gap.endswith(("p", "@"))
    is_bare = not given and not gap and sentence.role(piece.stop) in ",;&#" and not piece.comparator
    return is_bare and drug.concept is not None and drug.concept not in concepts_below("vaccine", "vitamin")


def _drug_after(sentence: Sentence, piece: Piece, later: list[Subject | Piece]) -> Subject | None:
    drug = next((item for item in later if isinstance(item, Subject)), None)
    if drug and drug.kind == DRUG and _LEADS_TO_DRUG.fullmatch(sentence.roles[piece.stop : drug.first]):
        return drug
    return None


def _prefers_later(sentence: Sentence, piece: Piece, later: Subject, gap: str, given: set[str]) -> bool:
    """Of a piece between two drugs: "Tylenol, 50 mg Benadryl", but "aspirin 81 mg daily Plavix 75 mg"."""
    if "o" in sentence.roles[piece.stop : later.first] or gap.endswith(("&", "p")):
        return True
    if piece.attribute == ROUTE and piece.stop == later.first and (gap or not given):
        return True
    if gap.endswith((",", "t")):
        return piece.attribute != VALUE or sentence.role(later.stop) != "#"
    return piece.attribute in given and piece.attribute != FREQUENCY and not is_count(piece.unit or "1")

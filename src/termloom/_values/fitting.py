"""Whether a quantity could be a subject's value at all, and the value that it then is."""

from __future__ import annotations

from dataclasses import replace

from termloom._values.pieces import DRUG, Piece, Subject
from termloom._values.sentence import Sentence, is_period
from termloom._values.subjects import OXYGEN, concepts_below, level_of, parts_of
from termloom._values.units import converted, fitting_units, is_concentration, is_count, usual_units

_SCALES = 2, 3, 4, 5, 6, 10, 15, 21, 27, 30, 100  # what a score may be out of
_BLOOD_PRESSURES = "blood_pressure", "systolic_blood_pressure", "orthostatic_vital_signs"
_LEEWAY = 0.5  # of the least usual value, for one whose unit is written

Reading = tuple[str | None, Piece]  # a concept, and its value


def give_if_fitting(sentence: Sentence, subject: Subject, piece: Piece, is_earlier: bool = False) -> bool:
    readings = _readings(sentence, subject, piece)
    for concept, value in readings:
        sentence.give(subject, value, concept, is_earlier)
        piece.is_taken = True
    return bool(readings)


def _readings(sentence: Sentence, subject: Subject, piece: Piece) -> list[Reading]:
    """A blood pressure gives two, and a quantity that does not fit gives none."""
    concept, unit = subject.concept, piece.unit
    if concept == OXYGEN:  # "O2 98% on room air"
        is_saturation = unit == "%" and sentence.word(piece.stop) in ("on", "ra") and subject.first < piece.first
        return [("oxygen_saturation", piece)] if is_saturation else []
    if subject.kind == DRUG:
        is_level = is_concentration(unit) if unit else sentence.has_word(subject.stop, piece.first, "subjects.measures")
        is_level |= not unit and level_of(concept) is not None and sentence.role(piece.first - 1) == "e"
        return [(level_of(concept), piece)] if is_level and not piece.second else []
    if is_period(piece) and not sentence.has_word(subject.first, subject.stop + 1, "subjects.timed"):
        return []
    if unit and is_count(unit):
        return []
    if piece.second:
        return _with_slash(subject, piece, *piece.second)
    if concept == "pain_score" and (subject.is_implied or unit):
        return []
    if concept != "blood_pressure" and parts_of(concept):  # one number, of either part
        return []
    if concept == "blood_pressure":
        sides = {"systolic", "diastolic"} & {sentence.word(piece.stop), sentence.word(piece.first - 1)}
        if not sides and (subject.is_implied or sentence.words(subject.first, subject.stop) == ["pressure"]):
            return []
        concept = f"{sides.pop()}_{concept}" if sides else concept
    return [(concept, value)] if (value := _in_usual_unit(_signed(sentence, subject, piece), concept)) else []


def _with_slash(subject: Subject, piece: Piece, second: float, top: float | None) -> list[Reading]:
    concept, number = subject.concept, piece.number or 0
    if parts := parts_of("blood_pressure" if concept in _BLOOD_PRESSURES else concept):
        values = piece, replace(piece, number=second, high=top)
        fitted = [(part, _in_usual_unit(value, part)) for part, value in zip(parts, values, strict=True)]
        readings: list[Reading] = [(part, value) for part, value in fitted if value]
        return readings if len(readings) == len(parts) and (number > second or concept not in _BLOOD_PRESSURES) else []
    if usual_units(concept) or concept in concepts_below("laboratory_test"):
        return []
    if concept == "pain_score":
        return [(concept, piece)] if number <= second == 10 and not piece.unit else []
    if number <= second and second in _SCALES and not piece.unit and concept not in concepts_below("visual_acuity"):
        return [(concept, piece)]
    return [(concept, replace(piece, number=None, high=None))]  # "20/40", "35/15 mmHg"


def _signed(sentence: Sentence, subject: Subject, piece: Piece) -> Piece:
    sign = sentence.text[piece.start - 1 : piece.start]
    if sign not in ("−", "-", "–") or sentence.text[piece.start - 2].isalnum():
        return piece
    if sign == "−" or sentence.has_word(subject.first, subject.stop + 1, "subjects.signed"):
        return replace(piece, start=piece.start - 1, number=-(piece.number or 0), high=None)
    return piece


def _in_usual_unit(piece: Piece, concept: str | None) -> Piece | None:
    """The quantity with the one unit that it fits, if it has none; or None if no patient could have it."""
    usual, number, unit = usual_units(concept), piece.number or 0, piece.unit
    if not usual:
        return piece
    if unit == "10*3" and "10*3/uL" in usual:
        return piece.in_unit("10*3/uL")
    if unit == "L" and concept in concepts_below("laboratory_test"):
        unit = None  # the flag for low
    if unit is None or (unit == "deg" and "Cel" in usual) or any(one.startswith(f"{unit}/") for one in usual):
        fitting = fitting_units(number, concept)
        return piece.in_unit(fitting[0] if len(fitting) == 1 else None) if fitting else None
    for one, (least, most) in usual.items():
        if (same := converted(number, unit, one, concept)) is not None:
            return piece if is_concentration(unit) or least * _LEEWAY <= same <= most else None
    is_laboratory = any(map(is_concentration, usual))
    return piece if is_laboratory and (is_concentration(unit) or unit in ("meq", "mmol")) else None

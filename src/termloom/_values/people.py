"""The patient's age and sex."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from termloom._values.lists import listed
from termloom._values.pieces import Found, Piece
from termloom._values.quantities import number_of, number_pattern
from termloom._values.sentence import Sentence

AGE, SEX = "age", "sex"  # in place of a concept
_OLDEST = 120
_UNITS = {"y": "a", "m": "mo", "w": "wk", "d": "d"}  # by first letter
_PERIOD = r"(?:years?|yrs?|y|months?|mos?|weeks?|wks?|days?)"
_DASH = r"[\s\-–‐‑]*"
_LABELLED_SEX = re.compile(r"\b(?:sex|gender)\s*[:=|]\s*(female|male|f|m)\b|\b(female|male)\s+patient\b", re.IGNORECASE)
_MOST_BEFORE, _MOST_AFTER = 7, 9  # tokens in which to look for whose age it is


def may_tell_of_person(word: str) -> bool:
    """Whether a sentence with this token should be read for an age or a sex."""
    if word[0].isdigit():
        return word.lower().endswith(("yo", "m", "f", "y"))
    return word.lower() in (
        "old",
        "age",
        "aged",
        "yo",
        "y",
        "y.o.",
        "y.o",
        "y/o",
        "yom",
        "yof",
        "sex",
        "gender",
        "male",
        "female",
    )


@cache
def _age() -> re.Pattern[str]:
    number = number_pattern()
    return re.compile(
        rf"""(?<![\w./])(?:
            (?P<number>{number}){_DASH}
            (?: (?P<period>{_PERIOD})\.?(?:,?{_DASH}(?:and\s)?[0-9]+{_DASH}months?)?(?:{_DASH}old|\s+of\s+age)\b
              | y[./]?o(?:\.|\b|(?=[mf]\b)) )
          | (?:aged?)\s*(?:[:=|]|is)?\s*(?P<labelled>{number})(?![0-9/%-]|\.[0-9])(?:\s*(?P<of>{_PERIOD})\b)?
          | (?P<terse>[1-9][0-9])(?=\s?(?-i:[MF])\b(?!/))
        )""",
        re.IGNORECASE | re.VERBOSE,
    )


def read_people(sentence: Sentence) -> Iterator[Found]:
    """The ages and sexes that may be the patient's."""
    text, start, end = sentence.text, sentence.starts[0], sentence.ends[-1]
    for match in _age().finditer(text, start, end):
        first, stop = sentence.tokens_of(*match.span())
        name = next(name for name in ("number", "labelled", "terse") if match[name])
        unit = _UNITS.get((match["period"] or match["of"] or "y")[0].lower(), "a")
        age = Piece(match.start(name), match.end(), number=number_of(match[name]), unit=unit, first=first, stop=stop)
        noun = _noun_after(sentence, stop)
        if name == "terse" and (first > 1 or sentence.role(first - 1) in "nSl"):  # "Temp 99 F"
            continue
        if (unit == "a" and (age.number or 0) > _OLDEST) or not _is_patients(sentence, age, noun, name == "labelled"):
            continue
        yield Found(None, age, AGE)
        if glued := re.compile(r"[MF]\b", re.IGNORECASE).match(text, age.end):
            yield _sex(*glued.span(), glued[0], first)
        elif noun is not None and _sex_of(sentence.word(noun)):
            yield _sex(sentence.starts[noun], sentence.ends[noun], sentence.word(noun), noun)
        elif _sex_of(sentence.word(at := first - 1 - (sentence.role(first - 1) in ",("))):  # "a man, aged 70"
            yield _sex(sentence.starts[at], sentence.ends[at], sentence.word(at), at)
    for match in _LABELLED_SEX.finditer(text, start, end):
        group = match.lastindex or 0
        yield _sex(*match.span(group), match[group], sentence.tokens_of(*match.span(group))[0])


def _sex_of(word: str) -> str | None:
    return next((sex for sex in ("female", "male") if word.lower() in listed(f"people.{sex}")), None)


def _sex(start: int, end: int, word: str, token: int) -> Found:
    return Found(None, Piece(start, end, category=_sex_of(word), first=token, stop=token + 1), SEX)


@cache
def _persons() -> frozenset[str]:
    return frozenset().union(*(listed(f"people.{name}") for name in ("female", "male", "others", "relatives")))


def _noun_after(sentence: Sentence, stop: int) -> int | None:
    """The token that says who is of this age: "a 70-year-old right-handed [woman]", "a 2-day-old baby [girl]"."""
    for token in range(stop, min(stop + _MOST_AFTER, len(sentence.roles))):
        if (word := sentence.word(token)) in _persons():
            return token + (word in listed("people.others") and _sex_of(sentence.word(token + 1)) is not None)
        if sentence.role(token) in "pe;@tf" or word in ("who", "whose", "her", "his"):
            break
    return None


def _is_patients(sentence: Sentence, age: Piece, noun: int | None, is_labelled: bool) -> bool:
    before = sentence.words(max(0, age.first - _MOST_BEFORE), age.first)
    relatives, past = listed("people.relatives"), listed("people.past")
    if before[-1:] in (["his"], ["her"], ["their"], ["my"]) and not is_labelled:
        return False
    if "born" in before[-4:] and "to" in before[-3:]:
        return False
    if noun is not None and not is_labelled:
        is_related = sentence.word(noun) in relatives and sentence.word(noun + 1) != "of"  # but "a mother of two"
        is_another = before[-2:-1] in (["has"], ["have"], ["delivered"]) and before[:1] != ["i"] and "we" not in before
        return not is_related and not is_another and not relatives.intersection(before[-3:])
    if relatives.intersection(before) or past.intersection(before[-4:]) or "was" in before[-2:]:
        return False
    if is_labelled:  # not "gestational age 38 weeks" or "bone age 12"
        word = "".join(before[-1:])
        return (
            sentence.role(age.first - 1) not in "anSo"
            or word in _persons()
            or word in ("his", "her", "'s", "current")
            or sentence.text[age.start - 2 : age.start].strip() == ":"
            and word not in ("gestational", "bone", "maternal")
        )
    # With no word for a person, "a 3-day-old infarct" is as likely.
    return age.unit == "a" or sentence.role(age.stop) not in "nS"


def agreeing(found: list[Found]) -> list[Found]:
    """Of a document's ages and sexes in order, those that agree with the first. A later one is someone else's."""
    firsts: dict[str | None, object] = {}
    kept = {}
    for one in found:
        said = one.piece.number, one.piece.unit, one.piece.category
        if firsts.setdefault(one.concept, said) == said:
            kept[one.concept, one.piece.start] = one
    return list(kept.values())

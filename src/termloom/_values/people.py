"""The patient's age and sex."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache

from termloom._values.lists import any_of, listed
from termloom._values.pieces import Found, Piece
from termloom._values.quantities import number_of, number_pattern
from termloom._values.sentence import Sentence

AGE, SEX = "age", "sex"  # in place of a concept
_OLDEST = 120  # years
_UNITS = {"y": "a", "m": "mo", "w": "wk", "d": "d"}  # by first letter
_PERIOD = r"(?:years?|yrs?|y|months?|mos?|weeks?|wks?|days?)"
_DASH = r"[\s\-–‐‑]*"
_LABELLED_SEX = re.compile(r"(?:sex|gender)\s*[:=|]\s*(female|male|f|m)\b|(female|male)\s+patient\b", re.IGNORECASE)
_SEX_LETTER = re.compile(r"[MF]\b", re.IGNORECASE)
_LONGEST_AGE = 6  # tokens before "old"
_MOST_BEFORE, _MOST_AFTER = 7, 9  # tokens in which to look for whose age it is


@cache
def _age() -> re.Pattern[str]:
    number = number_pattern()
    return re.compile(
        rf"""(?<![\w./])(?:
            (?P<number>{number}){_DASH}
            (?: (?P<period>{_PERIOD})\.?(?:,?{_DASH}(?:and\s)?[0-9]+{_DASH}months?)?(?:{_DASH}old|\s+of\s+age)\b
              | y[./]?o(?:\.|\b|(?=[mf]\b|(?-i:[A-Z]))) )
          | aged?\s*(?:(?:[:=|]|is)\s*)?(?P<labelled>{number})
            (?![0-9/%-]|\.[0-9]|\s+(?:and|or|to)\s)(?:\s*(?P<of>{_PERIOD})\b)?
          | (?P<terse>[1-9][0-9])(?=\s?(?-i:[MF])\b(?!/))
        )""",
        re.IGNORECASE | re.VERBOSE,
    )


@cache
def _telling() -> re.Pattern[str]:
    words = any_of(listed("people.telling"))
    return re.compile(rf"(?<![a-z])(?:{words}|(?<=[0-9])\s?[mf])(?!(?-i:[a-z]))", re.IGNORECASE)


def read_people(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Of one document's ages and sexes, keep those that agree with the first. A later one is someone else's."""
    firsts: dict[str | None, object] = {}
    for sentence in sentences:
        for found in {(one.concept, one.piece.start): one for one in _candidates(sentence)}.values():
            said = found.piece.number, found.piece.unit, found.piece.category
            if firsts.setdefault(found.concept, said) == said:
                sentence.found.append(found)
        yield sentence


def _candidates(sentence: Sentence) -> Iterator[Found]:
    text, start, end = sentence.text, sentence.starts[0], sentence.ends[-1]
    reached = start
    for telling in _telling().finditer(text, start, end):  # the whole pattern is too slow to try everywhere
        if match := _LABELLED_SEX.match(text, telling.start()):
            yield _sex(sentence, *match.span(match.lastindex or 0))
            continue
        last = sentence.tokens_of(*telling.span())[0]
        for opening in sentence.starts[max(0, last - _LONGEST_AGE) : last + 1]:
            if opening >= reached and (match := _age().match(text, opening, end)):
                reached = match.end()
                yield from _age_and_sex(sentence, match)


def _age_and_sex(sentence: Sentence, match: re.Match[str]) -> Iterator[Found]:
    first, stop = sentence.tokens_of(*match.span())
    form = next(name for name in ("number", "labelled", "terse") if match[name])
    unit, number = _UNITS.get((match["period"] or match["of"] or "y")[0].lower(), "a"), number_of(match[form])
    if (unit == "a" and number > _OLDEST) or (form == "terse" and not _opens_account(sentence, first, stop)):
        return
    age = Piece(match.start(form), match.end(), number=number, unit=unit, first=first, stop=stop)
    noun = None if form == "labelled" else _noun_after(sentence, stop)
    if _is_anothers(sentence, age, noun) or (noun is None and not _is_todays(sentence, age, form == "labelled")):
        return
    yield Found(None, age, AGE)
    earlier = first - 1 - (sentence.role(first - 1) in ",(")  # "a man, aged 70"
    if letter := _SEX_LETTER.match(sentence.text, age.end):
        yield _sex(sentence, *letter.span())
    elif (
        token := next((at for at in (noun, earlier) if at is not None and _sex_of(sentence.word(at))), None)
    ) is not None:
        yield _sex(sentence, sentence.starts[token], sentence.ends[token])


def _opens_account(sentence: Sentence, first: int, stop: int) -> bool:
    """ "71M with chest pain" gives an age, but "Temp 99 F" and "16 F catheter" do not."""
    opening = sentence.words(0, first)
    is_first = not opening or opening[-1] == "a" or (opening[-1] == ":" and not sentence.subjects)
    after = stop + (sentence.word(stop) in ("m", "f"))
    return is_first and (sentence.role(after) in "p,c" or sentence.word(after) in listed("people.introducing"))


def _sex_of(word: str) -> str | None:
    return next((sex for sex in ("female", "male") if word.lower() in listed(f"people.{sex}")), None)


def _sex(sentence: Sentence, start: int, end: int) -> Found:
    token = sentence.tokens_of(start, end)[0]
    return Found(None, Piece(start, end, category=_sex_of(sentence.text[start:end]), first=token, stop=token + 1), SEX)


@cache
def _persons() -> frozenset[str]:
    return frozenset().union(*(listed(f"people.{name}") for name in ("female", "male", "others", "relatives")))


def _noun_after(sentence: Sentence, stop: int) -> int | None:
    """The token that says who is of this age: "a 70-year-old right-handed [woman]", "a 2-day-old baby [girl]"."""
    for token in range(stop, stop + _MOST_AFTER):
        if (word := sentence.word(token)) in _persons():
            return token + (word in listed("people.others") and _sex_of(sentence.word(token + 1)) is not None)
        if sentence.role(token) in "pe;@tf" or word in ("who", "whose", "her", "his"):
            break
    return None


def _is_anothers(sentence: Sentence, age: Piece, noun: int | None) -> bool:
    before = sentence.words(max(0, age.first - _MOST_BEFORE), age.first)
    relatives = listed("people.relatives")
    if "born" in before[-4:] and "to" in before[-3:]:  # "born to a 25-year-old"
        return True
    if noun is None:
        return not relatives.isdisjoint(before) and before[-1] != "this"
    if sentence.word(noun) in relatives and sentence.word(noun + 1) != "of":  # but "a mother of two"
        return True
    is_owned = bool(before) and before[-1] in ("his", "her", "their", "my")
    return is_owned or before[-2:-1] in (["has"], ["delivered"]) or not relatives.isdisjoint(before[-3:])


def _is_todays(sentence: Sentence, age: Piece, is_labelled: bool) -> bool:
    """Of an age with no word for a person after it: whether it is a person's, and not of an earlier time."""
    before = sentence.words(max(0, age.first - 4), age.first)
    if not listed("people.past").isdisjoint(before) or "was" in before[-2:]:
        return False
    if is_labelled:  # not "gestational age 38 weeks"
        return sentence.word(age.first - 1) not in listed("people.other_ages") and sentence.role(age.first - 1) != "o"
    return age.unit == "a" or sentence.role(age.stop) not in "nS"  # not "a 3-day-old infarct"

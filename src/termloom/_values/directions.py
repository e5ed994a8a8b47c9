"""Reading a drug's route or frequency as it is written."""

from __future__ import annotations

import re
from fractions import Fraction
from functools import cache

from termloom._english.lists import data_file
from termloom._values.lists import any_of, by_phrase, plain
from termloom._values.pieces import FREQUENCY, ROUTE, Piece
from termloom._values.quantities import number_of, number_pattern, number_words

_TIMES = {"once": 1, "twice": 2, "thrice": 3}
_DAYS = {"mi": 1 / 1440, "h": 1 / 24, "d": 1, "n": 1, "w": 7, "mo": 30.4375}  # by the first letters of a period
_EVERY = re.compile(r"q\.?\d", re.IGNORECASE)


@cache
def _phrases() -> dict[str, tuple[str, str]]:
    """Each one's attribute, and the name of its list."""
    lists = data_file("values")
    tables = {ROUTE: lists["routes"], FREQUENCY: lists["frequencies"]}
    return {phrase: (kind, name) for kind, table in tables.items() for phrase, name in by_phrase(table).items()}


@cache
def direction_words() -> tuple[set[str], set[str], set[str]]:
    """The tokens with which a direction may begin: any time, or only before one of the third set or a number."""
    alone, opening, following = set(_TIMES), {"every", "q"}, {".", *number_words()}
    for phrase in _phrases():
        first, *rest = phrase.split()
        (opening if rest else alone).update({first, re.split(r"\W", first)[0]})
        following.update(re.split(r"\W", word)[0] if "-" in word else word for word in rest[:1])
    return alone, opening, following


def route_words() -> set[str]:
    return {phrase for phrase, (attribute, _) in _phrases().items() if attribute == ROUTE}


def opens_with_every(word: str) -> bool:
    """As "q6h" does."""
    return bool(_EVERY.match(word))


@cache
def _direction() -> re.Pattern[str]:
    number = number_pattern()
    counts = rf"(?:{number}|once|twice|thrice)"
    return re.compile(
        rf"""(?: (?P<times>{counts})(?:(?:\s*-\s*|\s+(?:to|or)\s+)(?P<most>{counts}))?
                (?:(?<=ce)|\s*(?:\([a-z]+\)\s*)?(?:times?|x))
                [\s-]*(?:(?:a|per|each|every|/)\s*)?(?P<within>da(?:y|ily)|night(?:ly)?|week(?:ly)?|month(?:ly)?)
            | (?:every|q\.?)\s*(?P<every>{number})(?:(?:\s*-\s*|\s+(?:to|or)\s+)(?P<longest>{number}))?[\s-]*
                (?P<period>min(?:ute)?s?|h(?:ourly|ours?|rs?|\.)?|d(?:ays?)?|w(?:ee)?ks?|months?)
            | (?P<phrase>{any_of(_phrases())})
        )(?![^\W_])""",
        re.IGNORECASE | re.VERBOSE,
    )


def read_direction(text: str, start: int) -> Piece | None:
    """The route or frequency at an offset, if there is one. A frequency is in times a day."""
    if not (match := _direction().match(text, start)):
        return None
    piece = Piece(start, match.end(), FREQUENCY, unit="/d")
    if match["phrase"]:
        if plain(match["phrase"]) not in _phrases():  # a letter of another alphabet matched one of ours
            return None
        piece.attribute, name = _phrases()[plain(match["phrase"])]
        if not name[0].isdigit():
            piece.category, piece.unit = name, None
            return piece
        rates = [float(Fraction(name))]
    elif match["times"]:
        counts = [_TIMES.get(one.lower()) or number_of(one) for one in match.group("times", "most") if one]
        rates = [count / _days_in(match["within"]) for count in counts]
    else:
        lengths = [number_of(one) for one in match.group("every", "longest") if one]
        rates = [1 / (length * _days_in(match["period"])) for length in lengths if length]
    if not rates:
        return None
    piece.number, piece.high = round(min(rates), 6), round(max(rates), 6) if len(rates) > 1 else None
    return piece


def _days_in(period: str) -> float:
    return _DAYS.get(period[:2].lower()) or _DAYS.get(period[0].lower(), 1)

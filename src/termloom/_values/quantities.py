"""Reading a quantity as it is written: its number or range, its comparator and its unit."""

from __future__ import annotations

import re
from functools import cache

from termloom._english.lists import data_file
from termloom._values.lists import any_of, by_phrase, plain
from termloom._values.pieces import Piece
from termloom._values.units import code_of, unit_pattern

DATE = "date"  # in place of an attribute: a date or a time of day, which is never a value
_FRACTIONS = {"½": 0.5, "¼": 0.25, "¾": 0.75, "1/2": 0.5, "1/4": 0.25, "3/4": 0.75, "half": 0.5}
# "1,200", "4.1", "38,5" and ".5". In "1,2. Aspirin" the comma was once a line break.
_DIGITS = (
    r"[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])(?:\.[0-9]+)?"
    r"|[0-9]{1,9}(?:[.·][0-9]+|,[0-9]{1,2}(?![0-9,]|\.[0-9]|(?<=,[0-9])\.\s+[A-Za-z]))?|\.[0-9]+"
)
_DASH = r"\s*[-–—‐~]\s*|\s+(?:to|or)\s+|-to-"
_DATE = re.compile(
    r"\d{1,2}([/.-])\d{1,2}\1(?:\d{4}|\d\d)(?![\d/])|\d{4}([/-])\d\d\2\d\d|\d\d?/(?:19|20)\d\d(?!\d)"
    r"|\d\d?[- ]?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:[a-z]*[- ]?\d{4}|\b)"
    r"|\d\d?(?::\d\d)?\s*(?:[ap]\.?m\b|o'clock)|(?:[02-9]|\d\d):[0-5]\d(?!\d)|\d+(?:st|nd|rd|th)\b",
    re.IGNORECASE,
)
# The lesser unit that may follow a greater one, with how many of it make that: "7 pounds 4 ounces".
_LESSER = {"[lb_av]": ("[oz_av]", 16), "[ft_i]": ("[in_i]", 12), "wk": ("d", 7)}
_BEFORE_LESSER = re.compile(r"\.?,?\s*(?:and\s+)?")
_FEET = re.compile(r"([3-7])\s?['’′]\s?(\d\d?(?:\.\d)?)(?!\d)(?:\s?(?:[\"”″]|''))?")
_SUM = re.compile(r"([2-5])\s?\+\s?([2-5])(?![0-9+/]|\.[0-9])(?:\s?=\s?[0-9]+)?")  # a Gleason score of 3+4
_OR_MORE = re.compile(r"\s+or\s+(?:(less|lower|below|under)|more|greater|higher|above|over)\b(?!\s+than)", re.I)
_LOOK_BACK = 30  # characters, for a comparator


@cache
def number_words() -> dict[str, int]:
    lists = data_file("values")["numbers"]
    small = {word: number for number, word in enumerate(lists["words"].split())}
    tens = {word: 10 * number for number, word in enumerate(lists["tens"].split(), 2)}
    ones = {word: number for word, number in small.items() if 0 < number < 10}
    return small | tens | {f"{a}{mark}{b}": tens[a] + ones[b] for a in tens for b in ones for mark in " -"}


@cache
def number_pattern() -> str:
    """Digits or words, perhaps with a fraction: "1,200", "38,5", "2-1/2", "seventy-one"."""
    fraction = r"\s?[½¼¾]|[- ](?:1/2|1/4|3/4)(?![0-9])|[- ]and[- ]a[- ]half"
    return rf"(?:(?:{_DIGITS}|{any_of(number_words())}\b)(?:{fraction})?|[½¼¾]|half\b)"


def number_of(written: str) -> float:
    if written.replace(".", "").isdecimal():
        return float(written)
    written = plain(written)
    for mark, part in _FRACTIONS.items():
        if written.endswith(mark):
            whole = re.sub(r"[- ]?(and[- ]a[- ])?$", "", written.removesuffix(mark), count=1)
            return part + (number_of(whole) if whole else 0)
    if written[0].isalpha():
        return number_words().get(written, 0)
    return float(re.sub(r",(?=\d{3})", "", written).replace(",", ".").replace("·", "."))


@cache
def _quantity() -> re.Pattern[str]:
    number = number_pattern()
    return re.compile(
        rf"""(?P<number>{number})(?P<decade>(?<=[0-9]0)['’]?s\b)?
        (?: (?P<sides>(?:\s*(?:[cm]m\s*)?(?:[x×*]|by)\s*(?:{_DIGITS})){{1,2}})(?=[\s-]*(?:[cm]m\b|centim|millim|inch))
          | (?<![0-9]{{2}})(?<=1)\s?:\s?(?P<titer>{_DIGITS})
          | (?:(?:\s?(?:%|mg|mm|cm))?(?P<dash>{_DASH}|\s+and\s+)(?P<high>{number})(?P<decades>(?<=0)['’]?s\b)?)?
            (?:(?:[+-]?\s*/\s*|\s+over\s+|\s+out\s+of\s+)(?P<second>{_DIGITS})(?:(?<=0)['’]?s\b)?(?:-(?P<top>{_DIGITS})(?![0-9/]))?)?
        )(?P<plus>\+(?![0-9/]))?
        (?:[^\S\n]*(?:[-‐|][^\S\n]*|\n(?=[a-z]{{2}})(?-i:(?=[a-z])))?(?P<unit>{unit_pattern()}))?""",
        re.IGNORECASE | re.VERBOSE,
    )


@cache
def _comparators() -> tuple[re.Pattern[str], dict[str, str]]:
    signs = by_phrase(data_file("values")["comparators"])
    return re.compile(rf"(?<![a-z-])({any_of(signs)})\s*$", re.IGNORECASE), signs


def comparator_words() -> set[str]:
    """The tokens with which a comparator may end."""
    return {phrase.split()[-1] if phrase[-1].isalpha() else phrase[-1] for phrase in _comparators()[1]}


def read_quantity(text: str, start: int, before: str, may_compare: bool) -> Piece | None:
    """The quantity or date at an offset, if there is one. `before` is the word before it."""
    if date := _DATE.match(text, start):
        return Piece(start, date.end(), DATE)
    if feet := _FEET.match(text, start):
        return Piece(start, feet.end(), number=12 * int(feet[1]) + float(feet[2]), unit="[in_i]")
    if parts := _SUM.match(text, start):
        return Piece(start, parts.end(), number=int(parts[1]) + int(parts[2]))
    start -= before == "." and text[start - 1] == "." and not text[start - 2 : start - 1].isalnum()
    if not (match := _quantity().match(text, start)):
        return None
    if match["dash"] and not _is_range(match, before):
        match = _quantity().match(text, start, match.start("dash")) or match
    piece = _piece_of(match)
    if text[piece.end : piece.end + 1].isalnum() or text.startswith(("'s", "’s"), piece.end):  # "3D", "serial 7's"
        return None
    if piece.unit in _LESSER:
        _add_lesser(piece, text)
    if may_compare and (sign := _comparators()[0].search(text, max(0, start - _LOOK_BACK), start)):
        piece.start, piece.comparator = sign.start(), _comparators()[1].get(plain(sign[1]))
    elif more := _OR_MORE.match(text, piece.end):
        piece.end, piece.comparator = more.end(), "<=" if more[1] else ">="
    return piece


def _is_range(match: re.Match[str], before: str) -> bool:
    """ "From 25 to 40" is a change and "140 and 4.1" a list, but "between 2 and 3" is a range."""
    dash = match["dash"].strip().lower()
    if (dash == "and" and before != "between") or (dash == "to" and before == "from"):
        return False
    first_unit = match.string[match.end("number") : match.start("dash")].strip().lower()
    if first_unit.isalpha() and not match["decade"] and not plain(match["unit"] or "").startswith(first_unit):
        return False  # "5 mm to 2 cm"
    return number_of(match["number"]) < number_of(match["high"])


def _piece_of(match: re.Match[str]) -> Piece:
    number, decade, sides, titer, _, high, decades, second, top, _, unit = match.groups()
    piece = Piece(match.start(), match.end(), number=number_of(number), unit=unit and code_of(unit))
    if piece.unit in ("h", "L", "a", "d", "m", "s") and unit.isupper() and len(unit) == 1 and unit != "L":
        piece.unit, piece.end = None, len(match.string[: match.start("unit")].rstrip(" \t|-"))  # the flag H, for high
    if high:
        piece.high = number_of(high) + 9 * bool(decades)
    elif decade:
        piece.high = number_of(number) + 9
    piece.is_decade = bool(decade or decades)
    if sides:  # a size goes by its greatest dimension
        piece.number = max(map(number_of, [number, *re.findall(_DIGITS, sides)]))
    elif titer:
        piece.number, piece.unit = number_of(titer), "{titer}"
    elif second and piece.unit and f"{number}/{second}" in _FRACTIONS:
        piece.number = _FRACTIONS[f"{number}/{second}"]
    elif second:
        piece.second = number_of(second), number_of(top) if top else number_of(second) + 9 if decade else None
    return piece


def _add_lesser(piece: Piece, text: str) -> None:
    lesser, count = _LESSER[str(piece.unit)]
    gap = _BEFORE_LESSER.match(text, piece.end)
    rest = gap and _quantity().match(text, gap.end())
    if not rest or piece.number is None or (part := number_of(rest["number"])) >= count:
        return
    if (code_of(rest["unit"]) if rest["unit"] else "[in_i]") == lesser:
        piece.end, piece.number = rest.end(), round(piece.number + part / count, 9)
        if lesser == "[in_i]":
            piece.number, piece.unit = round(piece.number * count, 6), lesser

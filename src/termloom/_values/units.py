"""Units: their spellings, their UCUM codes, and conversion between those that can be compared."""

from __future__ import annotations

import re
from collections import Counter
from functools import cache, lru_cache
from typing import Any, NamedTuple

from termloom._concepts import vocabulary
from termloom._english.lists import data_file, phrases_in
from termloom._values.lists import any_of, by_phrase, plain

_FREEZING_POINTS = {"[degF]": 32}
_POWER = (
    r"(?:[x×*]\s*)?10\s*(?:\^|\*{1,2}|e)\s*\d{1,2}|[x×*]\s*10\s?(?:\d{1,2}|\(\d{1,2}\))|(?:[x×*]\s*)?10(?:[³⁶⁹]|¹²)"
)
_DIGITS = str.maketrans("³⁶⁹¹²", "36912")
_COUNTED_DOSES = "drops", "teaspoons", "tablespoons", "tablets", "puffs", "ampules"
_KEPT_DIGITS = 12  # so that 100.4 °F is 38 °C, and no hair above it


class Size(NamedTuple):
    above: str  # what the numerator measures; empty for a count
    below: tuple[str, ...]  # and each denominator
    factor: float


def _table(name: str) -> dict[str, Any]:
    return data_file("units")[name]


@cache
def _codes() -> dict[str, str]:
    """By spelling."""
    simple = by_phrase({code: spellings for code, (_, _, spellings) in _table("units").items()})
    return dict.fromkeys(phrases_in(_table("words")["counted"]), "") | simple | by_phrase(_table("compounds"))


def first_words() -> set[str]:
    """The tokens with which a unit may begin."""
    return {re.split(r"(?<=.)\b", spelling)[0] for spelling in _codes()} | {"×", "/"}


@cache
def unit_pattern() -> str:
    """It matches a unit in any case. "Per day" is left to be read as a frequency."""
    simple = rf"{any_of(_codes())}(?:(?<![^\W_])|(?![^\W_]))"
    per = rf"(?:\s?/\s*|\s{{1,2}}per\s+(?!day|week|month)){simple}"
    return rf"(?:(?:{_POWER})\s*(?:{simple})?(?:{per})*|{simple}(?:{per})*|(?:{per})+)"


@lru_cache(4096)
def code_of(written: str) -> str | None:
    """The code of what `unit_pattern` matches."""
    written, power = plain(written), ""
    if found := re.match(_POWER, written):
        exponent = re.sub(r"\D", "", found[0].translate(_DIGITS)).removeprefix("10")
        written, power = written[found.end() :].strip(), f"10*{exponent}"
    parts = [written] if written in _codes() else re.split(r"\s*/\s*|\s*\bper\s+", written)
    above, *below = (_codes().get(part, "") for part in parts)
    if (below and above.startswith("/")) or (power and above.startswith(("/", "10*"))):  # "beats per minute"
        above = ""
    return "/".join([".".join(filter(None, (power, above))), *filter(None, below)]) or None


def unit_named(name: str) -> str | None:
    """The code of a unit that a user gives by its code or in any spelling; or None."""
    codes = {code: code for code in _table("units")} | {shown: code for code, shown in _table("shown").items()}
    parts = [codes.get(part) if part else "" for part in name.strip().split("/")]
    if None not in parts and any(parts):
        return "/".join(map(str, parts))
    return code_of(name) if re.fullmatch(unit_pattern(), name.strip(), re.IGNORECASE) else None


def spelling_of(code: str) -> str:
    """A unit as people write it, which `unit_named` reads back."""
    return "/".join(_table("shown").get(part, part) for part in code.split("/"))


@lru_cache(4096)
def size_of(code: str) -> Size:
    above, *below = code.split("/")
    units = _table("units")
    power, _, above = above.partition(".") if above.startswith("10*") else ("10*0", "", above)
    kind, factor = units[above or "1"][:2]
    factor *= 10.0 ** int(power.removeprefix("10*"))
    for part in below:
        factor /= units[part][1] if part in units else 1
    return Size(kind, tuple(units[part][0] if part in units else part for part in below), factor)


def is_count(code: str) -> bool:
    """Whether a unit counts tablets, puffs or the like, and so says nothing of how much is in them."""
    return size_of(code).above in _COUNTED_DOSES


def is_concentration(code: str) -> bool:
    return size_of(code).below[:1] in (("volume",), ("field",), ("substance",))


def is_dose(code: str) -> bool:
    is_amount = size_of(code).above in ("mass", "volume", "activity", "equivalents", "substance", "radioactivity")
    return (is_amount and code not in ("kg", "[lb_av]") and not is_concentration(code)) or is_count(code)


def converted(number: float, unit: str, wanted: str, concept: str | None = None) -> float | None:
    """A number in another unit, or None if the two cannot be compared. Moles need the `concept` that is measured."""
    if unit == wanted:
        return number
    ours, theirs = (_in_moles(size_of(code), concept) for code in (unit, wanted))
    if ours.above != theirs.above or Counter(ours.below) != Counter(theirs.below):
        return None
    number = (number - _FREEZING_POINTS.get(unit, 0)) * ours.factor / theirs.factor + _FREEZING_POINTS.get(wanted, 0)
    return float(f"{number:.{_KEPT_DIGITS}g}")


def _in_moles(size: Size, concept: str | None) -> Size:
    if size.above == "mass" and (mass := _inherited("molar_mass").get(concept)):
        return Size("substance", size.below, size.factor / mass)
    if size.above == "equivalents" and (valence := _inherited("valence").get(concept)):
        return Size("substance", size.below, size.factor / valence / 1000)
    return size


@cache
def _inherited(name: str) -> dict[str | None, Any]:
    """A table by concept, in which the kinds of a concept have its entry: an oral temperature is a temperature."""
    table = _table(name)
    return {kind: table[above] for kind, above in vocabulary().kinds_of(list(table)).rows()} | table


def usual_units(concept: str | None) -> dict[str, list[float]]:
    """By unit, the least and the greatest value that a patient could have. It is empty for most concepts."""
    return _inherited("usual").get(concept, {})


def fitting_units(number: float, concept: str | None) -> list[str]:
    """The usual units of a concept in which a patient could have this number."""
    return [unit for unit, (least, most) in usual_units(concept).items() if least <= number <= most]

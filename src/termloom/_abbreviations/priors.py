"""What a short form may mean before its context is read, given how it is written."""

from __future__ import annotations

import math
from collections import defaultdict
from typing import NamedTuple

import polars as pl

from termloom._abbreviations.names import name_of, names_of, singular, squeezed
from termloom._abbreviations.shapes import is_placeholder, is_word
from termloom._english.words import COMMON_WORD, zipf

# In place of a row: it has a sense that the table lacks; it is an ordinary word. They index two values put after rows.
UNKNOWN, WORD = -2, -1
_USERS = "edit", "list"  # in order of precedence
_SMALL_LETTERS = 4.0
_OTHER_CASE = 0.02  # the weight of the senses that are listed under another case
LEAST_UNKNOWN = 0.005
# The chance that letters are an ordinary word or a name, where the table does not say so for their case.
_IF_WORD, _IF_LETTER, _IF_NAME, _IF_TWO_LETTERS, _IF_NO_WORD = 0.985, 0.9, 0.8, 0.25, 0.03
_EVEN_ZIPF, _STEEPNESS = 3.3, 3.5  # in capitals, a word this common is as likely as a short form


class Sense(NamedTuple):
    row: int
    prior: float
    source: str
    is_word: bool


class Reading(NamedTuple):
    name: str
    acronym: str  # as written, in the singular
    chances: list[tuple[int, float]]  # of rows, WORD and UNKNOWN


class Priors:
    def __init__(self, senses: pl.DataFrame) -> None:
        self._rows: dict[str, list[int]] = defaultdict(list)  # by name
        for row, name in enumerate(names_of(senses["acronym"]).to_list()):
            self._rows[name].append(row)
        is_word = pl.col("long_form").is_null() & (pl.col("type") == "word")
        self._columns = [column.to_list() for column in senses.select("acronym", "prior", "source", is_word)]

    def _cases(self, name: str) -> dict[str, list[Sense]]:
        """A name's senses, by spelling."""
        acronym, prior, source, is_word = self._columns
        cases: dict[str, list[Sense]] = {}
        for row in self._rows.get(name, ()):
            cases.setdefault(squeezed(acronym[row]), []).append(Sense(row, prior[row], source[row], is_word[row]))
        return cases

    def read(self, text: str, caseless: bool, opening: bool, in_heading: bool) -> Reading:
        """`caseless` says that capitals mean nothing here, and `opening` that a first capital does not."""
        written = squeezed(text)
        whole_word = written.lower()
        looks_plural = written != singular(written) or (
            whole_word not in self._rows and (caseless or written[-1:] == "s")
        )
        has_singular = whole_word.endswith("s") and whole_word[:-1] in self._rows
        if looks_plural and has_singular and written not in self._cases(whole_word):
            text, written = text[:-1], written[:-1]
        name = written.lower()
        cases = self._cases(name)
        if not cases:
            return Reading(name_of(singular(text)), singular(text), [(UNKNOWN, 1.0)])

        if opening and written not in cases and written.istitle():
            written = written.lower()
        fitting = _fitting_cases(cases, written, caseless and not in_heading)
        is_stated = written in cases and not caseless and (name == whole_word or not written.islower())
        if "." in text or (
            is_stated and any(sense.source in _USERS for sense in cases[written])
        ):  # dots show that it is no word
            as_word = 0.0
        else:
            as_word = _chance_of_word(cases, whole_word, written, is_stated, caseless)

        chances: dict[int, float] = {}
        for spelling, weight in fitting.items():
            for sense in cases[spelling]:
                if not (sense.is_word and "." in text):
                    chances[sense.row] = (1 - as_word) * weight * sense.prior
        stated = sum(weight * sense.prior for case, weight in fitting.items() for sense in cases[case])
        unknown = (1 - as_word) * max(1 - stated, LEAST_UNKNOWN)
        return Reading(name, text, [*chances.items(), (WORD, as_word), (UNKNOWN, unknown)])


def _fitting_cases(cases: dict[str, list[Sense]], written: str, caseless: bool) -> dict[str, float]:
    """The weight of each listed spelling's senses. The user's come first, unless we list this very spelling."""
    is_listed = written in cases and not caseless
    for source in _USERS:
        own = [case for case, senses in cases.items() if senses[0].source == source]
        if own and (written in own or not is_listed):
            own = [written] if written in own else own
            return dict.fromkeys(own, 1 / len(own))
    if is_listed:
        others = [case for case, senses in cases.items() if case != written and senses[0].source not in _USERS]
        only_word = all(sense.is_word for sense in cases[written])
        return {written: 1.0} | dict.fromkeys([] if only_word else others, _OTHER_CASE)
    with_senses = [case for case, senses in cases.items() if not all(sense.is_word for sense in senses)] or list(cases)
    # In a note in capitals, what others would write in small letters is the commoner.
    weights = {case: _SMALL_LETTERS if case.islower() else 1.0 for case in with_senses}
    # The rarer a form's known senses, the less an unlisted case of it is to be trusted.
    known = {case: 1.0 if caseless else sum(sense.prior for sense in cases[case]) for case in with_senses}
    return {case: known[case] * weight / sum(weights.values()) for case, weight in weights.items()}


def _chance_of_word(cases: dict[str, list[Sense]], word: str, written: str, is_stated: bool, caseless: bool) -> float:
    """Beyond what the rows of its own spelling say."""
    if len(word) == 1 or is_placeholder(word) or not any(map(str.isalpha, word)):  # these need a cue
        return _IF_LETTER
    if is_stated:
        has_word_row = any(sense.is_word for sense in cases[written])
        is_ours = cases[written][0].source == "glossary"
        return _IF_WORD if written.islower() and not (has_word_row or is_ours) and is_word(word) else 0.0
    if word in cases and cases[word][0].source == "glossary":  # its small letters are listed
        return sum(sense.prior for sense in cases[word] if sense.is_word) if caseless or not written.isupper() else 0.0
    if written.isupper() and not caseless:
        return _IF_LETTER if is_word(word) else _IF_NO_WORD
    if is_word(word):
        by_frequency = 1 / (1 + math.exp(_STEEPNESS * (_EVEN_ZIPF - zipf(word))))
        return by_frequency if caseless else max(by_frequency, _IF_WORD)
    if written.istitle() and zipf(word) > COMMON_WORD - 1.5 and any(vowel in word for vowel in "aeiou"):
        return _IF_NAME
    return _IF_TWO_LETTERS if len(word) == 2 and not caseless else _IF_NO_WORD

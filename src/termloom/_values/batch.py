"""Choosing, on a batch's arrays, the few sentences and tokens that may hold a value. Only those are read one by one."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np
import polars as pl

from termloom._text.tokens import CELL_START, LINE_START, SENTENCE_START, Tokens, opens_with_digit
from termloom._values.directions import direction_words, opens_with_every
from termloom._values.lists import listed
from termloom._values.pieces import DRUG, TEST, Subject
from termloom._values.quantities import comparator_words, number_words
from termloom._values.roles import roles_of
from termloom._values.sentence import AFTER_COMPARATOR, DIRECTION, QUANTITY, Sentence
from termloom._values.units import first_words

_LONGEST_SENTENCE = 600  # tokens. A longer one is read in parts, so that the work stays in step with the text.


class Batch:
    """Tokens with their subjects, as `find_subjects` gives them. Nothing begins at an `ignored` token."""

    def __init__(
        self, tokens: Tokens, texts: list[str], subjects: pl.DataFrame, problem_ends: np.ndarray, ignored: np.ndarray
    ) -> None:
        self._tokens, self._texts, self._problem_ends, self._ignored = tokens, texts, problem_ends, ignored
        self._digit = digit = tokens.written(opens_with_digit)
        self._numerals = {kind: tokens.words[kind] for kind in np.unique(tokens.type[digit]).tolist()}
        self._numbering = self._list_numbers()
        is_number = digit & ~self._numbering

        # A label's colon or bar may be followed by what looks like a new sentence.
        opens = tokens.flagged(SENTENCE_START) & ~(tokens.before(tokens.among({":", "|"})) & is_number)
        opens &= ~tokens.among({"|"}) | tokens.flagged(LINE_START)
        firsts, stops = tokens.run_bounds(opens)
        for long in np.flatnonzero(stops - firsts > _LONGEST_SENTENCE):
            opens[firsts[long] : stops[long] : _LONGEST_SENTENCE] = True
        self._firsts, self._stops = tokens.run_bounds(opens)

        roles = roles_of(tokens)
        roles[tokens.among({"."}) & tokens.after(is_number & ~opens)] = ord(":")  # "Temp. 98.6"
        roles[self._numbering] = ord(";")
        self._roles = roles.tobytes().decode()
        self._subjects, self._subject_firsts = subjects.rows(), subjects["first"].to_numpy()
        self._drugs, self._tests = (subjects.filter(kind=kind)["first"].to_numpy() for kind in (DRUG, TEST))

    def sentences(self, taken: list[int]) -> Iterator[Sentence]:
        """Those in which a value may have a subject, with their pieces. The quantities at some tokens are `taken`."""
        openings = self._openings()
        openings[taken] = 0
        return self._read(*self._bounds(openings), openings)

    def tables(self) -> Iterator[Sentence]:
        """Each line of cells that names several tests and has no number, with the lines of cells and numbers below."""
        tokens = self._tokens
        firsts, stops = tokens.run_bounds(tokens.flagged(LINE_START))
        has_cells = np.logical_or.reduceat(tokens.flagged(CELL_START) & ~tokens.flagged(LINE_START), firsts)
        has_number = np.logical_or.reduceat(self._digit, firsts)
        tests = np.diff(np.searchsorted(self._tests, np.append(firsts, len(tokens))))
        is_row = np.append(has_cells & has_number & ~tokens.opens_document[firsts], False)
        heads = np.flatnonzero(has_cells & ~has_number & (tests > 1) & is_row[1:])
        if len(heads):
            others = np.flatnonzero(~is_row)
            lasts = others[np.searchsorted(others, heads, "right")] - 1
            yield from self._read(firsts[heads], stops[lasts], self._as_quantities(self._digit & ~self._ignored))

    def about_people(self) -> Iterator[Sentence]:
        """Those that may give an age or a sex."""
        tokens = self._tokens
        telling = tokens.among(listed("people.telling")) | self._numerals_that(_may_be_age)
        telling |= tokens.among({"m", "f"}) & tokens.before(self._digit)
        return self._read(*self._bounds(telling & ~self._ignored), np.zeros(len(tokens), np.uint8))

    def _numerals_that(self, test: Callable[[str], object]) -> np.ndarray:
        """Which tokens open with a digit and pass a test."""
        return self._tokens.among(list(filter(test, self._numerals.values())))

    def _list_numbers(self) -> np.ndarray:
        """The "2" of "2. Aspirin"."""
        tokens = self._tokens
        opens = tokens.flagged(LINE_START) | tokens.flagged(SENTENCE_START) & ~tokens.before(tokens.among({":"}))
        opens |= tokens.before(tokens.among({","}) & ~tokens.before(self._digit)) & tokens.touches_previous
        opens |= tokens.before(tokens.among({":"})) & tokens.after(tokens.among({")"})) & tokens.among({"1"})
        closed = tokens.after(tokens.among({".", ")"}) & tokens.touches_previous)
        return self._numerals_that(lambda word: len(word) < 3 and word.isdigit()) & opens & closed

    def _openings(self) -> np.ndarray:
        """For each token, the bits of what may begin there and have a subject."""
        tokens, digit = self._tokens, self._digit & ~self._numbering
        before_unit = tokens.after(tokens.among(first_words()))
        in_words = tokens.among({*number_words(), "half"})
        with_drug = self._with(self._drugs) | self._with(np.flatnonzero(digit & self._has_unit("telling.doses")))
        with_test = self._with(self._tests)

        # With no known subject, only a unit or a word such as "level" shows a number to be a value.
        measure = tokens.among({*listed("subjects.measures"), "rate"})
        telling = self._has_unit("telling.results") | tokens.after(tokens.among({"/"}), 2) & before_unit
        telling |= tokens.before(measure) | tokens.before(measure, 2)
        sized = self._with(np.flatnonzero(self._problem_ends[1:] | tokens.among(listed("subjects.sized"))))
        sized |= self._with(np.flatnonzero(tokens.among(listed("subjects.measuring"))))
        telling |= sized & self._has_unit("telling.sizes")
        is_wanted = with_drug | with_test | self._with(np.flatnonzero(digit & telling))
        number = (digit & is_wanted) | in_words & (
            with_drug | with_test & ~tokens.after(tokens.flagged(SENTENCE_START))
        )

        alone, in_phrases, following = direction_words()
        direction = tokens.among(alone) | tokens.among(in_phrases) & tokens.after(tokens.among(following) | digit)
        direction |= tokens.among({word for word in tokens.words if word[0] == "q" and opens_with_every(word)})
        direction |= (digit | in_words) & tokens.after(tokens.among({"time", "times", "x", "to", "or", "("}) | digit)
        direction |= self._numerals_that(lambda word: word[-1] == "x")
        direction &= with_drug | with_test & self._with(np.flatnonzero(tokens.among(listed("telling.directions"))))
        return (self._as_quantities(number) | direction * np.uint8(DIRECTION)) * ~self._ignored

    def _has_unit(self, name: str) -> np.ndarray:
        """Which tokens end in one of the units of a list, or are followed by one."""
        units = tuple(listed(name))
        return self._tokens.after(self._tokens.among(units)) | self._numerals_that(lambda word: word.endswith(units))

    def _as_quantities(self, numbers: np.ndarray) -> np.ndarray:
        compared = self._tokens.before(self._tokens.among(comparator_words()))
        return numbers * np.uint8(QUANTITY) | (numbers & compared) * np.uint8(AFTER_COMPARATOR)

    def _having(self, places: np.ndarray) -> np.ndarray:
        """Which sentences have one of some tokens."""
        having = np.zeros(len(self._firsts), bool)
        having[np.searchsorted(self._firsts, places, "right") - 1] = True
        return having

    def _with(self, places: np.ndarray) -> np.ndarray:
        """Which tokens are in those sentences."""
        return np.repeat(self._having(places), self._stops - self._firsts)

    def _bounds(self, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        having = self._having(np.flatnonzero(chosen))
        return self._firsts[having], self._stops[having]

    def _read(self, firsts: np.ndarray, stops: np.ndarray, openings: np.ndarray) -> Iterator[Sentence]:
        tokens, places = self._tokens, np.flatnonzero(openings)
        begun = list(zip(places.tolist(), openings[places].tolist(), strict=True))
        ranges = [
            np.searchsorted(some, bounds) for some in (self._subject_firsts, places) for bounds in (firsts, stops)
        ]
        for first, stop, document, low, high, earliest, latest in np.array(
            [firsts, stops, tokens.document[firsts], *ranges]
        ).T.tolist():
            subjects = [
                Subject(opens - first, closes - first, kind, concept, is_implied)
                for opens, closes, kind, concept, is_implied in self._subjects[low:high]
                if closes <= stop
            ]
            starts, ends = tokens.start[first:stop].tolist(), tokens.end[first:stop].tolist()
            sentence = Sentence(document, first, self._texts[document], starts, ends, self._roles[first:stop], subjects)
            if latest > earliest:
                sentence.read_pieces(begun[earliest:latest])
            yield sentence


def _may_be_age(word: str) -> bool:
    return word.endswith(("yo", "yom", "yof", "y")) or (len(word) == 3 and word[-1] in "mf")

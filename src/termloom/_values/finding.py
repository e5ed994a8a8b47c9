"""Finding the values in a batch of documents. Arrays choose the few sentences that are then read one by one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import polars as pl

from termloom._concepts import NAMES, vocabulary
from termloom._text.tokens import CELL_START, LINE_START, SENTENCE_START, Tokens, opens_with_digit
from termloom._values.columns import read_columns
from termloom._values.directions import may_open_direction
from termloom._values.doses import read_doses
from termloom._values.lists import listed
from termloom._values.measurements import read_measurements
from termloom._values.names import settle_subjects
from termloom._values.people import agreeing, may_tell_of_person, read_people
from termloom._values.phrases import FINDING, read_other_values
from termloom._values.pieces import DRUG, TEST, Found, Subject
from termloom._values.quantities import comparator_words, number_words
from termloom._values.roles import roles_of
from termloom._values.sentence import AFTER_COMPARATOR, DIRECTION, QUANTITY, Sentence
from termloom._values.subjects import find_subjects
from termloom._values.units import first_words

_ROW = pl.Schema(
    dict.fromkeys(("document", "start", "end", "first", "stop", "subject_first", "subject_stop"), pl.Int32())
    | dict.fromkeys(("attribute", "concept", "comparator", "unit", "category"), pl.String())
    | dict.fromkeys(("number", "high"), pl.Float64())
    | dict.fromkeys(("earlier", "is_finding"), pl.Boolean())
)
_LONGEST_SENTENCE = 600  # tokens. A longer one is read in parts, so that the work stays in step with the text.


def find_values(
    tokens: Tokens, texts: Sequence[str], concepts: pl.DataFrame, terms: pl.DataFrame, ignored: np.ndarray
) -> pl.DataFrame:
    """A row for each value in reading order, with the columns that the values stage declares.

    `concepts` and `terms` are spans, and the terms have their `kind`. No value begins at an `ignored` token.
    """
    rows = list(_Reader(tokens, texts, concepts, terms, ignored).rows()) if len(tokens) else []
    found = _with_names(pl.DataFrame(rows, _ROW, orient="row"), concepts, terms)
    subject_first, subject_last = found["subject_first"], found["subject_stop"] - 1
    return found.with_columns(
        subject_start=pl.Series(tokens.start).gather(subject_first),
        subject_end=pl.Series(tokens.end).gather(subject_last),
        section=pl.Series(tokens.section).gather(subject_first.fill_null(found["first"])),
    ).sort("document", "start", maintain_order=True)


def _with_names(found: pl.DataFrame, concepts: pl.DataFrame, terms: pl.DataFrame) -> pl.DataFrame:
    """Add the `key` of each subject that is a term. A finding grows from its last word to its concept or term."""
    place = {"subject_first": "first", "subject_stop": "stop"}
    named = concepts.filter(~pl.col("in_abbreviation"), use=NAMES).select("concept", **place)
    keyed = terms.filter(~pl.col("in_abbreviation")).select("key", **place)
    heads = found.filter("is_finding").select("subject_stop").unique()
    whole = pl.concat(
        [
            some.join(heads, "subject_stop", "semi").sort(pl.col("subject_first"), some.columns[0])
            for some in (named, keyed)
        ],
        how="diagonal",
    )
    whole = whole.unique("subject_stop", keep="first").select(
        "subject_stop", opens="subject_first", whole="concept", is_finding=True
    )
    found = found.join(whole, on=["subject_stop", "is_finding"], how="left", maintain_order="left")
    found = found.with_columns(
        subject_first=pl.coalesce("opens", "subject_first"), concept=pl.coalesce("whole", "concept")
    )
    keyed = keyed.join(found, list(place), "semi").sort("key").unique(list(place), keep="first")
    return found.join(keyed, on=list(place), how="left", maintain_order="left")


class _Reader:
    def __init__(
        self, tokens: Tokens, texts: Sequence[str], concepts: pl.DataFrame, terms: pl.DataFrame, ignored: np.ndarray
    ) -> None:
        self._tokens, self._texts, self._ignored = tokens, texts, ignored
        self._role_codes = roles = roles_of(tokens)
        self._digit = tokens.written(opens_with_digit)
        self._numbering = self._list_numbers()
        # A label's colon or bar may be followed by what looks like a new sentence.
        opens = tokens.flagged(SENTENCE_START) & ~(
            tokens.before(tokens.among({":", "|"})) & self._digit & ~self._numbering
        )
        opens &= ~(tokens.among({"|"}) & ~tokens.flagged(LINE_START))
        opens |= (np.arange(len(tokens)) - tokens.runs(opens)[0]) % _LONGEST_SENTENCE == 0
        self._firsts, self._stops = tokens.run_bounds(opens)
        # A full stop inside a sentence ends an abbreviation: "Temp. 98.6".
        roles[tokens.among({"."}) & ~tokens.after(opens) & tokens.after(self._digit & ~self._numbering)] = ord(":")
        roles[self._numbering] = ord(";")
        self._roles = roles.tobytes().decode()

        subjects = find_subjects(tokens, concepts, terms)
        self._subjects = subjects.rows()
        self._subject_firsts = subjects["first"].to_numpy()
        self._drug_firsts, self._test_firsts = (subjects.filter(kind=kind)["first"].to_numpy() for kind in (DRUG, TEST))
        problems = vocabulary().concepts.filter(kind="problem")["concept"]
        ends = [concepts.filter(pl.col("concept").is_in(problems.implode()), use=NAMES), terms.filter(kind="problem")]
        self._problem_ends = np.zeros(len(tokens) + 1, bool)
        self._problem_ends[np.concatenate([some["stop"].to_numpy() for some in ends])] = True
        self._openings = self._find_openings()

    def _list_numbers(self) -> np.ndarray:
        """The "2" of "2. Aspirin"."""
        tokens = self._tokens
        opens = tokens.flagged(LINE_START) | tokens.flagged(SENTENCE_START) & ~tokens.before(tokens.among({":"}))
        closed = tokens.after(tokens.among({".", ")"}) & tokens.touches_previous)
        return (
            tokens.written(_is_small_integer)
            & closed
            & (opens | tokens.before(tokens.among({","})) & tokens.touches_previous)
        )

    def _having(self, places: np.ndarray) -> np.ndarray:
        """Which sentences have one of some tokens."""
        having = np.zeros(len(self._firsts), bool)
        having[np.searchsorted(self._firsts, places, "right") - 1] = True
        return having

    def _find_openings(self) -> np.ndarray:
        """For each token, the bits of what may begin there and have a subject."""
        tokens, sizes = self._tokens, self._stops - self._firsts
        number = (self._digit | tokens.among({*number_words(), "half"})) & ~self._numbering & ~self._ignored
        # With no known subject, only a unit or a word such as "level" shows a number to be a value.
        telling = self._digit & tokens.after(tokens.among(first_words() - _PERIODS)) | tokens.written(_has_unit)
        measure = tokens.among({*listed("subjects.measures"), "rate"})
        telling |= self._digit & (tokens.before(measure) | tokens.before(measure, 2))
        with_drug = self._having(self._drug_firsts) | self._having(
            np.flatnonzero(number & tokens.after(tokens.among(_DOSES)))
        )
        wanted = with_drug | self._having(self._test_firsts) | self._having(np.flatnonzero(telling & number))
        direction = tokens.written(may_open_direction) | number & tokens.after(
            tokens.among({"time", "times", "x", "to", "or"}) | self._digit
        )
        direction |= tokens.written(_counts_times)
        direction &= (
            np.repeat(
                with_drug | self._having(self._test_firsts) & self._having(np.flatnonzero(tokens.among(_DAILY))), sizes
            )
            & ~self._ignored
        )
        compared = tokens.before(tokens.among(comparator_words()))
        self._number_bits = number * np.uint8(QUANTITY) | (number & compared) * np.uint8(AFTER_COMPARATOR)
        return self._number_bits * np.repeat(wanted, sizes) | direction * np.uint8(DIRECTION)

    def rows(self) -> Iterator[tuple[Any, ...]]:
        in_tables = np.zeros(len(self._tokens), bool)
        for first, stop in self._tables():
            table = self._read(first, stop, self._number_bits)
            read_columns(table)
            yield from self._rows_of(table.found, first)
            in_tables[[first + found.piece.first for found in table.found]] = True
        self._openings[in_tables] = 0

        for first, stop in self._bounds(self._openings):
            sentence = self._read(first, stop, self._openings)
            if sentence.pieces:
                settle_subjects(sentence)
                read_doses(sentence)
                read_measurements(sentence)
                if not all(piece.is_taken for piece in sentence.pieces):
                    read_other_values(sentence, self._problem_ends[first : stop + 1])
                yield from self._rows_of(sentence.found, first)

        telling = self._bounds(self._tokens.written(may_tell_of_person) & ~self._ignored)
        for _, bounds in groupby(telling, lambda bound: self._tokens.document[bound[0]]):
            found = []
            for first, stop in bounds:
                for one in read_people(self._sentence(first, stop, [])):
                    one.piece.first, one.piece.stop = one.piece.first + first, one.piece.stop + first
                    found.append(one)
            yield from self._rows_of(agreeing(found), 0)

    def _bounds(self, chosen: np.ndarray) -> Iterator[tuple[int, int]]:
        """Those of the sentences that have a chosen token."""
        having = self._having(np.flatnonzero(chosen))
        return zip(self._firsts[having].tolist(), self._stops[having].tolist(), strict=True)

    def _tables(self) -> Iterator[tuple[int, int]]:
        """Each line of cells that names several tests and has no number, with the lines of cells and numbers below."""
        tokens = self._tokens
        firsts, stops = tokens.run_bounds(tokens.flagged(LINE_START))
        has_cells = np.logical_or.reduceat(tokens.flagged(CELL_START) & ~tokens.flagged(LINE_START), firsts)
        has_number = np.logical_or.reduceat(self._digit, firsts)
        tests = np.diff(np.searchsorted(self._test_firsts, np.append(firsts, len(tokens))))
        is_row = np.append(has_cells & has_number & ~tokens.opens_document[firsts], False)
        for line in np.flatnonzero(has_cells & ~has_number & (tests > 1) & is_row[1:]).tolist():
            last = line + 1
            while is_row[last + 1]:
                last += 1
            yield int(firsts[line]), int(stops[last])

    def _sentence(self, first: int, stop: int, subjects: list[Subject]) -> Sentence:
        tokens = self._tokens
        starts, ends = tokens.start[first:stop].tolist(), tokens.end[first:stop].tolist()
        return Sentence(self._texts[tokens.document[first]], starts, ends, self._roles[first:stop], subjects)

    def _read(self, first: int, stop: int, openings: np.ndarray) -> Sentence:
        low, high = self._subject_firsts.searchsorted((first, stop))
        subjects = [Subject(a - first, b - first, *rest) for a, b, *rest in self._subjects[low:high] if b <= stop]
        sentence, bits = self._sentence(first, stop, subjects), openings[first:stop]
        places = bits.nonzero()[0]
        sentence.read_pieces(zip(places.tolist(), bits[places].tolist(), strict=True))
        return sentence

    def _rows_of(self, found: list[Found], origin: int) -> Iterator[tuple[Any, ...]]:
        """As `_ROW` has them. `origin` is the token from which theirs are numbered."""
        for subject, piece, concept, is_earlier in found:
            place = (origin + subject.first, origin + subject.stop) if subject else (None, None)
            yield (
                int(self._tokens.document[origin + piece.first]), piece.start, piece.end, origin + piece.first,
                origin + piece.stop, *place, piece.attribute, concept, piece.comparator, piece.unit, piece.category,
                piece.number, piece.high, is_earlier, subject is not None and subject.kind == FINDING,
            )  # fmt: skip


_PERIODS = frozenset("day days week weeks month months year years hour hours minute minutes".split())
_DOSES = "mg", "mcg", "units"
_DAILY = "daily", "b.i.d.", "bid", "t.i.d.", "tid", "p.o.", "po"


def _is_small_integer(word: str) -> bool:
    return len(word) < 3 and word.isdigit()


def _has_unit(word: str) -> bool:
    return word[0].isdigit() and word[-1].isalpha()


def _counts_times(word: str) -> bool:
    return word[0].isdigit() and word[-1] in "xX"

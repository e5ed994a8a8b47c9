"""Finding the values in a batch of documents."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np
import polars as pl

from termloom._concepts import NAMES
from termloom._text.tokens import Tokens
from termloom._values.batch import Batch
from termloom._values.columns import read_columns
from termloom._values.doses import read_doses
from termloom._values.impersonal import is_conditional
from termloom._values.measurements import read_measurements
from termloom._values.names import settle_subjects
from termloom._values.people import read_people
from termloom._values.phrases import FINDING, read_other_values
from termloom._values.sentence import Sentence
from termloom._values.subjects import find_problem_ends, find_subjects

_ROW = pl.Schema(
    dict.fromkeys(("document", "start", "end", "first", "stop", "subject_first", "subject_stop"), pl.Int32())
    | dict.fromkeys(("attribute", "concept", "comparator", "unit", "category"), pl.String())
    | dict.fromkeys(("number", "high"), pl.Float64())
    | dict.fromkeys(("earlier", "conditional", "is_finding"), pl.Boolean())
)


def find_values(
    tokens: Tokens, texts: list[str], concepts: pl.DataFrame, terms: pl.DataFrame, ignored: np.ndarray
) -> pl.DataFrame:
    """A row for each value in reading order, with the columns that the values stage declares.

    `concepts` and `terms` are spans, and the terms have their `kind`. No value begins at an `ignored` token.
    """
    rows = []
    if len(tokens):
        problem_ends = find_problem_ends(len(tokens), concepts, terms)
        batch = Batch(tokens, texts, find_subjects(tokens, concepts, terms), problem_ends, ignored)
        rows = [row for sentence in _read(batch, problem_ends) for row in _rows_of(sentence)]
    found = _with_names(pl.DataFrame(rows, _ROW, orient="row"), concepts, terms)
    return found.with_columns(
        subject_start=pl.Series(tokens.start).gather(found["subject_first"]),
        subject_end=pl.Series(tokens.end).gather(found["subject_stop"] - 1),
        section=pl.Series(tokens.section).gather(found["subject_first"].fill_null(found["first"])),
    ).sort("document", "start", maintain_order=True)


def _read(batch: Batch, problem_ends: np.ndarray) -> Iterator[Sentence]:
    """The sentences, with what has been found in each. A piece goes to the first rule that takes it."""
    in_columns: list[int] = []
    for table in batch.tables():
        read_columns(table)
        in_columns += [table.origin + found.piece.first for found in table.found]
        yield table
    for sentence in batch.sentences(in_columns):
        if sentence.pieces:
            settle_subjects(sentence)
            read_doses(sentence)
            read_measurements(sentence)
            read_other_values(sentence, problem_ends[sentence.origin :])
            yield sentence
    for _, sentences in groupby(batch.about_people(), lambda sentence: sentence.document):
        yield from read_people(sentences)


def _rows_of(sentence: Sentence) -> Iterator[tuple[Any, ...]]:
    """As `_ROW` has them."""
    origin, has_condition = sentence.origin, "i" in sentence.roles
    for subject, piece, concept, is_earlier in sentence.found:
        place = (origin + subject.first, origin + subject.stop) if subject else (None, None)
        yield (
            sentence.document, piece.start, piece.end, origin + piece.first, origin + piece.stop, *place,
            piece.attribute, concept, piece.comparator, piece.unit, piece.category, piece.number, piece.high,
            is_earlier, has_condition and is_conditional(sentence, subject, piece),
            subject is not None and subject.kind == FINDING,
        )  # fmt: skip


def _with_names(found: pl.DataFrame, concepts: pl.DataFrame, terms: pl.DataFrame) -> pl.DataFrame:
    """Add the `key` of each subject that is a term. A finding grows from its last word to its concept, or its term."""

    def ending_subjects(spans: pl.DataFrame, name: str) -> pl.DataFrame:
        spans = spans.filter(pl.col("stop").is_in(found["subject_stop"].implode()), ~pl.col("in_abbreviation"))
        return spans.select(name, subject_first="first", subject_stop="stop").sort("subject_first", name)

    named, keyed = ending_subjects(concepts.filter(use=NAMES), "concept"), ending_subjects(terms, "key")
    wholes = pl.concat([named, keyed], how="diagonal").unique("subject_stop", keep="first")
    wholes = wholes.select("subject_stop", opens="subject_first", whole="concept", is_finding=True)
    found = found.join(wholes, on=["subject_stop", "is_finding"], how="left", maintain_order="left").with_columns(
        subject_first=pl.coalesce("opens", "subject_first"), concept=pl.coalesce("whole", "concept")
    )
    place = ["subject_first", "subject_stop"]
    return found.join(keyed.unique(place, keep="first"), on=place, how="left", maintain_order="left")

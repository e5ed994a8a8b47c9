"""Values, doses and ages against labelled documents, beside taking the next number after each labelled subject.

A document has the spans of its `subjects`, and `values`: each an `attribute` with its `span`, and its `subject`
unless it is an age. A value is right if both spans overlap a label's. Those of other subjects, and amounts in words,
are not scored.
"""

from __future__ import annotations

import argparse
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
from measuring import print_table, read_corpus, unlabelled

import termloom

Span = Sequence[int]
NUMBER = re.compile(r"\d[\d.,/]*")
AMOUNTS = "value", "dose"


class Value(NamedTuple):
    attribute: str
    span: Span
    subject: Span | None

    def is_among(self, others: list[Value]) -> bool:
        return any(
            meet(self.span, other.span) and (not self.subject or not other.subject or meet(self.subject, other.subject))
            for other in others
        )


def meet(one: Span, other: Span) -> bool:
    return max(one[0], other[0]) < min(one[1], other[1])


def labels_of(document: dict[str, Any]) -> list[Value]:
    return [Value(label["attribute"], label["span"], label.get("subject")) for label in document["values"]]


def read_by_termloom(table: pl.DataFrame, document: dict[str, Any]) -> Iterator[Value]:
    """Of the ages, only as many as the document has labels for, since the labels leave out later ones."""
    rows = table.filter(document_id=document["id"])
    for span in rows.filter(name="age")["start", "end"].rows()[: sum(not one.subject for one in labels_of(document))]:
        yield Value("age", span, None)
    with_subjects = rows.select("attribute", "start", "end", "subject_start", "subject_end").drop_nulls()
    for attribute, *places in with_subjects.rows():
        if any(meet(places[2:], subject) for subject in document["subjects"]):
            yield Value(attribute, places[:2], places[2:])


def next_numbers(document: dict[str, Any]) -> Iterator[Value]:
    """This is told which subjects have a value or a dose, and so has an easier task."""
    numeric = [label for label in labels_of(document) if NUMBER.search(document["text"], *label.span)]
    asked = {(label.attribute, *label.subject) for label in numeric if label.subject}
    for attribute, start, end in asked:
        if attribute in AMOUNTS and (number := NUMBER.search(document["text"], end)):
            yield Value(attribute, number.span(), (start, end))


def f1(documents: list[dict[str, Any]], answers: list[list[Value]], attribute: str) -> str:
    right, recalled = [], []
    for document, values in zip(documents, answers, strict=True):
        given, labels = ([one for one in some if one.attribute == attribute] for some in (values, labels_of(document)))
        right += [value.is_among(labels) for value in given]
        for label in labels:
            if attribute in ("route", "frequency") or NUMBER.search(document["text"], *label.span):
                recalled.append(label.is_among(given))
    if not (right and recalled):
        return ""
    precision, recall = sum(right) / len(right), sum(recalled) / len(recalled)
    return f"{2 * precision * recall / (precision + recall):.2f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, nargs="+", help="JSON Lines with id, text, subjects and values.")
    attributes, rows = [*AMOUNTS, "frequency", "route", "age"], []
    for path in parser.parse_args().corpora:
        documents = read_corpus(path)
        table = termloom.fit(unlabelled(documents), topics=False).values
        systems = {
            "termloom": [list(read_by_termloom(table, document)) for document in documents],
            "The next number": [list(next_numbers(document)) for document in documents],
        }
        for system, answers in systems.items():
            rows.append([path.name.split(".")[0], system, *(f1(documents, answers, one) for one in attributes)])
    print_table(["Data", "System", *attributes], rows)

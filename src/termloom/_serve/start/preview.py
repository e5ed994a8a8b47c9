"""The first notes as a run would read them, and the columns that it would use."""

from __future__ import annotations

import threading
import time
from collections.abc import Generator, Iterator
from contextlib import closing
from typing import Any, cast

from termloom._corpus.dates import parse_dates
from termloom._corpus.records import Document, Log
from termloom._corpus.shards import Sharder
from termloom._corpus.sources import read_source
from termloom._errors import TermloomError
from termloom._pipeline.corpus import column_roles, no_text
from termloom._serve.start.choices import Notes
from termloom._settings.reading import ReadSettings
from termloom._settings.resolve import resolve
from termloom._store import Scratch
from termloom._store.layout import LOCK

_ROWS_SHOWN, _CHARACTERS_SHOWN = 5, 300
_MOST_READ, _SECONDS = 2000, 1  # enough to meet most mistakes before the run does
_one_at_a_time = threading.Lock()  # PDFium is not safe on two threads


def preview(notes: Notes) -> dict[str, Any]:
    """The first `rows`, the `columns` to choose from, and those `used` for each setting.

    A `problem` is a message that the run would stop with. The rows are then still given, to choose a column by.
    """
    settings, log = resolve(notes.settings).reading, Log()
    documents: list[Document] = []
    is_whole, problem = False, None
    try:
        with _one_at_a_time, Scratch() as spool:
            source = cast(Generator[Document], read_source(notes.paths, settings, log, spool, LOCK))
            with closing(source):  # Windows deletes no file that is open
                is_whole = _read_some(source, documents)
        patient = _checked_roles(documents, is_whole, settings, log)["patient_column"]
    except TermloomError as error:
        problem, patient = str(error), log.likely_patient_column
    table_columns = list(dict.fromkeys(column for row in log.first_rows for column in row.cells))
    metadata = [column for document in documents for column in document.metadata]
    if problem and log.first_rows:
        rows = [{"cells": _shortened(row.cells)} for row in log.first_rows[:_ROWS_SHOWN]]
    else:
        rows = [_row(document) for document in documents[:_ROWS_SHOWN]]
    return {
        "is_table": bool(table_columns),
        "columns": list(dict.fromkeys(table_columns + metadata)),
        "used": {"text_column": log.text_columns, "id_column": log.id_column, "patient_column": patient},
        "rows": rows,
        "count": len(documents),
        "is_whole": is_whole,
        "warnings": [] if problem else log.warnings(),
        "problem": problem,
    }


def _read_some(source: Iterator[Document], documents: list[Document]) -> bool:
    """Add the first documents to a list, and say whether they are all."""
    end = None
    for document in source:
        end = end or time.monotonic() + _SECONDS  # from the first, since a workbook is read whole before it
        if len(documents) >= _MOST_READ or (len(documents) >= _ROWS_SHOWN and time.monotonic() > end):
            return False
        documents.append(document)
    return True


def _checked_roles(documents: list[Document], is_whole: bool, settings: ReadSettings, log: Log) -> dict[str, Any]:
    """Check the documents as a run does, and say which column serves for what."""
    sharder = Sharder(settings.date_column)
    for _ in sharder.shards(documents):
        pass
    metadata = list(sharder.columns.values())
    if not is_whole:  # a later document may have text, show the order of the dates, or bring another column
        metadata += filter(None, (settings.patient_column, settings.date_column, settings.group_by))
    elif sharder.counts["distinct"]:
        parse_dates(sharder.date_places, settings.date_order)
    else:
        raise no_text(log)
    return column_roles(metadata, {}, settings, log)


def _row(document: Document) -> dict[str, Any]:
    return _shortened({"id": document.id, "text": document.text}) | {"cells": _shortened(document.metadata)}


def _shortened(cells: dict[str, str | None]) -> dict[str, Any]:
    return {name: (cell or "").strip()[:_CHARACTERS_SHOWN] for name, cell in cells.items()}

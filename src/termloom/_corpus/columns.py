"""From a table's rows to documents: which columns are the text, and which is the id."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain, islice

from termloom._corpus.cells import note_text
from termloom._corpus.names import (
    ID_NAMES,
    NO_VALUE,
    PATIENT_NAMES,
    SURE_TEXT_NAMES,
    TEXT_NAMES,
    column_key,
    find_column,
    listed,
)
from termloom._corpus.records import Document, Log, Row, Unreadable
from termloom._corpus.selection import Selection
from termloom._corpus.shifts import shifts_between
from termloom._corpus.split_notes import joined_lines, line_columns
from termloom._errors import TermloomError
from termloom._settings.reading import ReadSettings

_JUDGED_ROWS, _PROSE_WORDS = 500, 6
_LABEL_ENDINGS = ("title", "name", "type", "subject", "description")  # of columns that say what a note is
_NO_VALUE = re.compile(NO_VALUE, re.IGNORECASE)
_WORD = re.compile(r"(?<!\w)[^\W\d_]{2,}")
_WORD_OF_A_DATE = re.compile(
    r"jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|(nov|dec)(ember)?"
    r"|(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?|[ap]m|utc|gmt|true|false",
    re.IGNORECASE,
)


def documents_of(
    rows: Iterator[Row], name: str, settings: ReadSettings, selection: Selection, log: Log, *, verbatim: bool = False
) -> Iterator[tuple[int, Document]]:
    """The selected rows of the table called `name`, each with its number among all of them.

    Markup is taken out of the text, unless it is to stay `verbatim`.
    """
    start = list(islice(rows, _JUDGED_ROWS))
    if not start:
        return
    log.first_rows = start
    columns = list(dict.fromkeys(column for row in start for column in row.cells))
    id_column = _id_column(columns, settings, name)
    if split := line_columns(columns, id_column, start):
        id_column = split[0]
    text_columns = [find_column(column, columns, "--text-column", name) for column in settings.text_columns]
    patient_columns = _patient_columns([column for column in columns if column not in text_columns], settings, start)
    others = [column for column in columns if column != id_column and column not in patient_columns]
    if patient_columns and not others and not text_columns:
        raise TermloomError(f"{name} has ids and no column of text. Its columns: {listed(columns)}.")
    text_columns = list(dict.fromkeys(text_columns)) or [_obvious_text(others, start, name)]
    log.text_columns = log.text_columns or text_columns
    log.id_column = log.id_column or id_column
    # Every table's blocks get the same headings, however it spells the columns.
    headings = log.text_columns
    used_up = list(text_columns)  # the other columns are metadata
    if id_column and id_column not in patient_columns[:1]:  # one column may name both the note and its patient
        used_up.append(id_column)
    # OMOP's NOTE_NLP must point into the cell as the database has it, markup and all.
    is_omop = [column_key(column) for column in text_columns] == ["notetext"]

    rows = chain(start, rows)
    if split:
        rows = joined_lines(rows, *split, text_columns, next(iter(patient_columns), None), log)
    for number, (place, cells) in enumerate(rows, 1):
        texts = [_cell(cells, column) for column in text_columns]
        # An unquoted line break leaves the rest of a note as a row of one cell.
        if len(cells) == 1 and len(columns) > 1 and not any(texts) and _is_prose(*cells.values()):
            raise TermloomError(
                f"{place}: the row ends before its text. Put notes that hold line breaks in double quotes."
            )
        if not selection.keeps(cells):
            continue
        identifier = (_cell(cells, id_column) or "").strip() if id_column else None
        if identifier == "":
            raise TermloomError(
                f"{place}: the id in column {id_column!r} is empty. Fill it, or choose another --id-column."
            )
        if patient_columns and not log.likely_patient_column and _is_filled(cells.get(patient_columns[0])):
            log.likely_patient_column = patient_columns[0]
        parts = [text or "" for text in texts]
        if not verbatim:
            parts = ["" if part == "NULL" else part for part in parts]  # as SQL Server writes an empty cell
            parts = _without_markup(parts, place, log)
            if identifier and not any(map(str.strip, parts)) and any(text and text.strip() for text in texts):
                log.unread.add(identifier)
            if is_omop and identifier and texts[0] and parts[0] != texts[0]:
                log.shifts[identifier] = shifts_between(parts[0], texts[0])
        metadata = {key: (value or "").strip() or None for key, value in cells.items() if key not in used_up}
        yield number, Document(identifier, _joined(headings, parts), metadata, place)


def _without_markup(cells: list[str], place: str, log: Log) -> list[str]:
    texts = []
    for cell in cells:
        try:
            texts.append(note_text(cell, place, log))
        except Unreadable:
            log.skip("cells of damaged or incomplete RTF", place)
            texts.append("")
    if texts != cells:
        log.extracted += 1
    return texts


def _joined(headings: list[str], parts: list[str]) -> str:
    if len(parts) == 1:
        return parts[0]
    return "\n\n".join(f"{heading}:\n{part}" for heading, part in zip(headings, parts, strict=True) if part.strip())


def _id_column(columns: list[str], settings: ReadSettings, name: str) -> str | None:
    if settings.id_column:
        return find_column(settings.id_column, columns, "--id-column", name)
    return next((column for key in ID_NAMES for column in columns if column_key(column) == key), None)


def _patient_columns(columns: list[str], settings: ReadSettings, rows: list[Row]) -> list[str]:
    """The columns that may say whose note each is, the likeliest first. In a dialogue, "Patient" is prose instead."""
    by_key = {column_key(column): column for column in columns}
    usual = [by_key[key] for key in PATIENT_NAMES if key in by_key and _mean_words(by_key[key], rows) < _PROSE_WORDS]
    usual.sort(key=lambda column: not any(_is_filled(row.cells.get(column)) for row in rows))  # empty ones last
    chosen = by_key.get(column_key(settings.patient_column or ""))
    return [chosen, *usual] if chosen else usual


def _is_filled(cell: str | None) -> bool:
    return bool(cell and cell.strip() and not _NO_VALUE.fullmatch(cell.strip()))


def _mean_words(column: str, rows: list[Row]) -> float:
    values = [value[:2000] for row in rows if (value := row.cells.get(column))]
    return sum(len(value.split()) for value in values) / max(len(values), 1)


def _cell(cells: dict[str, str | None], column: str) -> str | None:
    """A row's cell. JSON records may spell a key differently from line to line, so it is respelled in `cells`."""
    if column not in cells:
        other_spelling = next((key for key in cells if column_key(key) == column_key(column)), None)
        if other_spelling:
            cells[column] = cells.pop(other_spelling)
    return cells.get(column)


def _obvious_text(columns: list[str], rows: list[Row], name: str) -> str:
    """The one column that must be the text, by its name or by the words in its cells. A doubt is an error."""
    for key in SURE_TEXT_NAMES:
        if sure := [column for column in columns if column_key(column) == key]:
            return sure[0]
    prose = [column for column in columns if _mean_words(column, rows) >= _PROSE_WORDS]
    named = [column for column in columns if column_key(column) in TEXT_NAMES]
    if named and all(column_key(column).endswith(_LABEL_ENDINGS) for column in prose):
        prose = []  # a long title does not outdo a short note
    choices = prose or named or [column for column in columns if _mean_words(column, rows) > 1] or columns
    if len(choices) != 1:
        raise TermloomError(
            f"{name}: which column holds the text? "
            f"Choose with --text-column, once or more, among: {listed(choices or columns)}."
        )
    if choices[0] not in named and _has_only_values(choices[0], rows):
        raise TermloomError(
            f"{name} has no column of prose. If one holds the text, name it with --text-column: {listed(columns)}."
        )
    return choices[0]


def _has_only_values(column: str, rows: list[Row]) -> bool:
    """Whether a column holds dates, times or numbers, and no words."""
    cells = [cell for row in rows if (cell := row.cells.get(column)) and _is_filled(cell)]
    return bool(cells) and all(_WORD_OF_A_DATE.fullmatch(word) for cell in cells for word in _WORD.findall(cell))


def _is_prose(cell: str | None) -> bool:
    return len((cell or "").split()) > 2

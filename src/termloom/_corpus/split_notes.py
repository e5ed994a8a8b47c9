"""Notes that a table splits over numbered lines, as Epic's Clarity does."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from termloom._corpus.names import column_key
from termloom._corpus.records import Log, Row
from termloom._errors import TermloomError

_LINE = re.compile(r"(note|text|notetext|report)?(line|seq|sequence)(n[ou]|num|nbr|number|id)?")
_NUMBER = re.compile(r"\s*\d{1,9}(\.\d*([Ee]\+?0?\d)?)?\s*")
_OTHER_IDS = ("notecsnid", "hnoid", "notekey", "orderprocid", "orderid")
_CONTACTS = ("contactdatereal", "contactnum", "notecsnid")  # each edit of a note is a contact, with all its lines
_COLUMN_WIDTHS = (250, 254, 255, 256, 500, 1000, 1024, 2000, 2048, 4000, 4096, 8000, 32767)
_SHORTEST_CUT = 20  # characters; shorter pieces may have one length by chance
_LONGEST_LINE = 200  # characters; a longer piece is not a line as it was shown


def line_columns(columns: list[str], id_column: str | None, start: list[Row]) -> tuple[str, str] | None:
    """The columns of the note's id and of the line's number, if the table has both."""
    id_column = id_column or _first_named(columns, _OTHER_IDS)
    for column in columns:
        if id_column and column != id_column and _LINE.fullmatch(column_key(column)):
            numbers = [cell for row in start if (cell := row.cells.get(column)) and cell != "NULL"]
            if numbers and all(map(_NUMBER.fullmatch, numbers)):
                return id_column, column
    return None


def joined_lines(
    rows: Iterable[Row], id_column: str, line_column: str, text_columns: list[str], patient_column: str | None, log: Log
) -> Iterator[Row]:
    """A row for each note. Its lines may be anywhere in the table, which is therefore held in memory."""
    notes: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        notes[(row.cells.get(id_column) or "").strip()].append(row)
    if all(len(lines) == 1 for lines in notes.values()):  # the column may number something else
        yield from (lines[0] for lines in notes.values())
        return
    ordered = []
    for lines in notes.values():
        if patient_column and len({(row.cells.get(patient_column) or "").strip() for row in lines} - {""}) > 1:
            raise TermloomError(f"{lines[-1].place}: this note's id is also another patient's. Choose an --id-column.")
        ordered.append(_in_order(_last_contact(lines, log), line_column, text_columns, log))
    widths = {column: _cut_width([_pieces(lines, column) for lines in ordered]) for column in text_columns}
    for lines in ordered:
        # Some exports give a note's other columns on one of its lines only.
        cells = lines[0].cells | {name: cell for row in reversed(lines) for name, cell in row.cells.items() if cell}
        cells.pop(line_column, None)
        yield Row(lines[0].place, cells | {name: _joined(_pieces(lines, name), widths[name]) for name in text_columns})


def _first_named(columns: Iterable[str], keys: tuple[str, ...]) -> str | None:
    by_key = {column_key(column): column for column in columns}
    return next((by_key[key] for key in keys if key in by_key), None)


def _last_contact(lines: list[Row], log: Log) -> list[Row]:
    if len(lines) == 1 or not (column := _first_named(lines[0].cells, _CONTACTS)):
        return lines
    try:
        contacts = [float(row.cells.get(column) or "") for row in lines]
    except ValueError:
        return lines
    last = max(contacts)
    if earlier := len(set(contacts)) - 1:
        log.skipped["records that a later version replaces"] += earlier
    return [row for row, contact in zip(lines, contacts, strict=True) if contact == last]


def _in_order(lines: list[Row], line_column: str, text_columns: list[str], log: Log) -> list[Row]:
    by_number: dict[int, Row] = {}
    for row in lines:
        cell = row.cells.get(line_column) or ""
        if len(lines) > 1 and not _NUMBER.fullmatch(cell):
            raise TermloomError(f"{row.place}: column {line_column!r} has no number for this line of a note. Fill it.")
        first = by_number.setdefault(int(float(cell)) if _NUMBER.fullmatch(cell) else 1, row)
        if first is row:
            continue
        if any(first.cells.get(column) != row.cells.get(column) for column in text_columns):
            raise TermloomError(
                f"{row.place}: this note's id and line are repeated with another text. "
                "Export one version of each note, or choose an --id-column that tells them apart."
            )
        log.skipped["records that repeat an earlier one"] += 1
    if min(by_number) > 1 or max(by_number) - min(by_number) >= len(by_number):
        log.doubt("Notes that lack some of their numbered lines", lines[0].place)
    return [by_number[number] for number in sorted(by_number)]


def _pieces(lines: list[Row], column: str) -> list[str]:
    return ["" if (cell := row.cells.get(column)) in (None, "NULL") else str(cell) for row in lines]


def _cut_width(notes: list[list[str]]) -> int | None:
    """The length at which texts were cut, even inside a word. Otherwise they were cut between words."""
    lengths = Counter(len(piece) for pieces in notes for piece in pieces[:-1])
    longest = max(lengths, default=0)
    is_deliberate = longest in _COLUMN_WIDTHS or (lengths[longest] > 1 and longest >= _SHORTEST_CUT)
    return longest if is_deliberate and 2 * lengths[longest] >= lengths.total() else None


def _joined(pieces: list[str], width: int | None) -> str:
    if pieces[0].lstrip().startswith("{\\rtf"):
        return "".join(pieces)
    parts = pieces[:1]
    for before, piece in pairwise(pieces):
        if len(before) == width or before[-1:].isspace() or (piece[:1].isspace() and len(before) > _LONGEST_LINE):
            gap = ""
        elif len(before) > _LONGEST_LINE or piece.lstrip()[:1].islower():
            gap = "" if piece[:1].isspace() else " "
        else:
            gap = "\n"
        parts += [gap, piece]
    return "".join(parts)

"""Finding the header in a grid of cells, and naming the cells below it."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice, zip_longest
from statistics import median

from termloom._corpus.names import ID_NAMES, SURE_TEXT_NAMES, TEXT_NAMES, column_key, unique_names
from termloom._corpus.records import Row
from termloom._errors import TermloomError

Grid = Iterator[tuple[int, list[str]]]  # rows that are not blank, numbered as a spreadsheet would show them
HEADER_SEARCH = 20  # rows
_LONGEST_NAME, _NAME_WORDS = 80, 8
_SENTENCE = re.compile(r"\w \w.*[.!?]$")
_VALUE = re.compile(r"[A-Za-z]{0,3}[\d\W]*\d{3}[\d\W]*|[\d\W]*\d[\d\W]*")  # 7, 01/02/1950, RX12345, but not Q1


def expected_names(named: Collection[str]) -> set[str]:
    """The keys by which a header is known: those of the text columns that the user named, or else the usual ones."""
    return set(map(column_key, named)) or {*TEXT_NAMES, *ID_NAMES}


def could_be_names(cells: Sequence[str]) -> bool:
    return all(len(cell) <= _LONGEST_NAME and len(cell.split()) <= _NAME_WORDS for cell in cells)


def under_header(grid: Grid, name: str, named: Collection[str]) -> Iterator[Row]:
    """The rows below the header, given the text columns that the user named.

    A table without a header is refused: its first row would be lost, and shown as the names of columns.
    """
    start = list(islice(grid, HEADER_SEARCH))
    if not start:
        return
    rows = [cells for _, cells in start]
    at = _header_position(rows, expected_names(named))
    number, header = start[at]
    if not _is_header(header, [row for row in rows[at + 1 :] if row != header], named):
        raise TermloomError(
            f"{name}, row {number}: expected a header. Add a first row that names the columns, "
            "or if this row does, give the text's column as --text-column."
        )
    names = unique_names(header)
    for number, cells in chain(start[at + 1 :], grid):
        if any(map(str.strip, cells[len(names) :])):
            raise TermloomError(
                f"{name}, row {number}: {len(cells)} cells under {len(names)} columns. "
                "Put cells that hold the separator in double quotes."
            )
        if [cells[0].lstrip("\ufeff"), *cells[1:]] != header:  # files joined end to end repeat it
            yield Row(f"{name}, row {number}", dict(zip(names, cells, strict=False)))


def _header_position(rows: list[list[str]], expected: Collection[str]) -> int:
    """The first row to hold an expected name, with only titles above it; or else the first full row."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    first_full = next(at for at, count in enumerate(filled) if 2 * count > max(filled))
    for at, row in enumerate(rows):
        known = sum(column_key(cell) in expected for cell in row)
        if known and at <= first_full:
            return at
        # A row of data may have "Note" in a cell, so a later row needs more to be the header.
        wider_than_above = filled[at] > max(filled[:at], default=0)
        if known and 2 * filled[at] > max(filled) and _reads_as_names(row) and (wider_than_above or known > 1):
            return at
    return first_full


def _reads_as_names(row: Sequence[str]) -> bool:
    return could_be_names(row) and not any(_SENTENCE.search(cell.strip()) for cell in row)


def _is_header(row: list[str], below: list[list[str]], named: Collection[str]) -> bool:
    """Whether a row names the columns of the rows `below`. The surest signs are tried first."""
    keys = set(map(column_key, row))
    holds_no_note = all(len(cell) <= 2 * _LONGEST_NAME for cell in row)
    if keys & {*map(column_key, named), *SURE_TEXT_NAMES, *ID_NAMES}:
        return holds_no_note
    # Each column's top cell, and the filled cells below it.
    columns = [
        (cells[0].strip(), [cell.strip() for cell in cells[1:] if cell.strip()])
        for cells in zip_longest(row, *below, fillvalue="")
    ]
    if any(_is_like_its_column(top, cells) for top, cells in columns):
        return False
    if keys & TEXT_NAMES:  # "Note" or "Report" could also be a value
        return holds_no_note and not any(map(_is_statement, row))
    if not _reads_as_names(row):
        return False
    if not below or any(_names_numbers(top, cells) for top, cells in columns):
        return True
    top, cells = max(columns, key=lambda column: sum(map(len, column[1])))
    return _names_prose(top, cells)


def _is_statement(cell: str) -> bool:
    """A survey's header may hold a question, but no sentence with a full stop."""
    return bool(_SENTENCE.search(cell.strip())) and cell.strip().endswith(".") and len(cell.split()) > 3


def _is_like_its_column(top: str, cells: list[str]) -> bool:
    """A record number above others, or "Cardiology" above "Cardiology"."""
    if _VALUE.fullmatch(top):
        return not cells or bool(_VALUE.fullmatch(cells[0]))
    return top in cells


def _names_numbers(top: str, cells: list[str]) -> bool:
    """A word above a column of numbers or dates."""
    return bool(top and cells) and all(map(_VALUE.fullmatch, cells))


def _names_prose(top: str, cells: list[str]) -> bool:
    """Whether the top of the longest column is a name ("findings", "Clinical notes") and not just a short note."""
    words = top.split()
    if len(words) <= 1 or column_key(words[-1]) in TEXT_NAMES:
        return True
    return 10 * len(words) <= median(len(cell.split()) for cell in cells or [""])

"""CSV and TSV as a grid of cells."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from termloom._corpus.files import File
from termloom._corpus.header import HEADER_SEARCH, Grid, could_be_names
from termloom._corpus.records import LONGEST_DOCUMENT, too_long
from termloom._errors import TermloomError

_DATABASE_NULL = "\\N"


def read_grid(file: File) -> Grid:
    """The rows of a file whose cells are parted by commas, semicolons, tabs or bars."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_DOCUMENT))
    lines = file.lines()
    start = list(islice(lines, 500))
    if start and (declared := re.fullmatch(r"sep=(.)\s*", start[0])):  # Excel's own hint
        separator, start[0] = declared[1], "\n"
    else:
        separators = "\t,;|" if file.suffix == ".tsv" else ",\t;|"  # the first wins a tie
        separator = max(separators, key=lambda one: _regularity(start, one))
    # Only comma- and semicolon-separated files are sure to follow the rules of quoting.
    unquoted = separator in "\t|" and _quotes_are_text(file, separator)
    quoting: Any = csv.QUOTE_NONE if unquoted else csv.QUOTE_MINIMAL
    rows = csv.reader(chain(start, lines), delimiter=separator, strict=True, quoting=quoting)
    number = 0
    try:
        for number, cells in enumerate(rows, 1):
            if not is_blank(cells):
                yield number, ["" if cell == _DATABASE_NULL else cell for cell in cells]
    except csv.Error as error:
        place = f"{file.name}, row {number + 1}"
        if "limit" in str(error):
            raise too_long(place) from None
        raise TermloomError(f'{place}: a quoted cell is not closed properly. Inside one, write " as "".') from None


def is_blank(cells: list[str]) -> bool:
    """Whether a row is empty, or only the fence around a table that was copied from Markdown."""
    return not any(map(str.strip, cells)) or (len(cells) == 1 and cells[0].startswith("```"))


def _quotes_are_text(file: File, separator: str) -> bool:
    """Whether the file was written without quoting, so that a cell may open with a quote mark that never closes.

    It was if quoting fails, or only serves to join lines that are each a whole row.
    """
    widths: list[int] = []  # of each line of the row in hand

    def measured() -> Iterator[str]:
        for line in file.lines():
            if line.strip():
                widths.append(line.count(separator) + 1)
            yield line

    full_width, joins_rows = 1, False
    try:
        for cells in csv.reader(measured(), delimiter=separator, strict=True):
            if len(widths) <= 1:
                full_width = max(full_width, len(cells))
            elif full_width > 1 and set(widths) == {full_width}:
                joins_rows = True
            else:
                return False
            widths.clear()
    except csv.Error as error:
        cut_inside_a_cell = "end of data" in str(error) and set(widths) != {full_width}
        return not cut_inside_a_cell
    return joins_rows


def _regularity(lines: list[str], separator: str) -> float:
    """How well a separator cuts the first rows into one width, with a row of short names among them."""
    try:
        rows = [row for row in csv.reader(lines, delimiter=separator) if any(row)]
    except csv.Error:
        return 0
    rows_of_width = Counter(map(len, rows))
    header_widths = {len(row) for row in rows[:HEADER_SEARCH] if len(row) > 1 and could_be_names(row)}
    if not header_widths:
        return 0
    score: float = max(rows_of_width[width] for width in header_widths)
    if len(rows[0]) in header_widths:  # the header is usually the first row
        score += len(rows) / 2
    return score

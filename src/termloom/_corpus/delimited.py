"""CSV and TSV as a grid of cells."""

from __future__ import annotations

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import Any

from termloom._corpus.files import File
from termloom._corpus.header import HEADER_SEARCH, Grid, could_be_names
from termloom._corpus.records import LONGEST_DOCUMENT, too_long
from termloom._errors import TermloomError

_DATABASE_NULL = "\\N"
_ESCAPED = re.compile(r'\\[\\"]')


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
    spaced = _is_spaced(start, separator)
    reader = partial(csv.reader, delimiter=separator, strict=True, quoting=quoting, skipinitialspace=spaced)
    rows, number, backslashes = reader(chain(start, lines)), 0, False
    while True:
        try:
            for number, cells in enumerate(rows, number + 1):  # noqa: B020
                if not is_blank(cells):
                    yield number, ["" if cell == _DATABASE_NULL else cell for cell in cells]
            return
        except csv.Error as error:
            place = f"{file.name}, row {number + 1}"
            if "limit" in str(error):
                raise too_long(place) from None
            if backslashes:
                raise TermloomError(f'{place}: a quoted cell is not closed properly. Write each \\" as "".') from None
            # MySQL, Spark and R write a quote within a cell as \". The first such row shows it, and is read again.
            above = reader(file.lines())
            deque(islice(above, number), maxlen=0)
            if not any('\\"' in line for line in islice(file.lines(), above.line_num, rows.line_num)):
                raise TermloomError(
                    f'{place}: a quoted cell is not closed properly. Inside one, write " as "".'
                ) from None
            rows, backslashes = reader(map(_doubled_quotes, islice(file.lines(), above.line_num, None))), True


def _is_spaced(lines: list[str], separator: str) -> bool:
    """Whether the table was typed with a space after each separator, so that the space is no part of the cell."""
    rests = [line.partition(separator)[2] for line in lines[:HEADER_SEARCH] if separator in line]
    return len(rests) > 1 and all(rest.startswith(" ") for rest in rests)


def _doubled_quotes(line: str) -> str:
    """Other backslashes stay, since the csv module's `escapechar` would turn an escaped line break into an n."""
    return _ESCAPED.sub(lambda escape: '""' if escape[0] == '\\"' else escape[0], line)


def is_blank(cells: list[str]) -> bool:
    """Whether a row is empty, or only the fence around a table that was copied from Markdown."""
    return not any(map(str.strip, cells)) or (len(cells) == 1 and cells[0].startswith("```"))


def _quotes_are_text(file: File, separator: str) -> bool:
    """Whether the file was written without quoting, so that a cell may open with a quote mark that never closes.

    It was if quoting fails, or only serves to join lines that are each a whole row.
    """
    widths: list[int] = []  # of each line of the row in hand
    line = ""

    def measured() -> Iterator[str]:
        nonlocal line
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
        escapes_quotes = '\\"' in line
        return not (cut_inside_a_cell or escapes_quotes)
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

"""The user's abbreviation lists and stop lists, and the small tables that they share with lexicons."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from termloom._corpus.delimited import read_grid
from termloom._corpus.files import File
from termloom._corpus.formats import WORKBOOKS
from termloom._corpus.header import HEADER_SEARCH, Grid
from termloom._corpus.names import column_key, listed
from termloom._corpus.records import Log
from termloom._corpus.workbooks import read_sheets
from termloom._errors import TermloomError

_SHORT = tuple("acronym abbreviation abbr abbrev shortform short sf acronyms abbreviations".split())
_LONG = tuple("longform expansion meaning fullform definition description fullname long lf term standsfor".split())
# "PE = ...", "PE: ..." or "PE - ...". A hyphen with no space beside it is part of a word.
_PAIR = re.compile(r"([^,;|\t]+?)\s*(?:=>?|:|->|[\u2013\u2014]|\s-+|-+\s)\s*([^\s,;|].*)")
_MARKED_ENTRY = re.compile(r"#(?:[A-Z]{2}|\S*\s*[=\u2013\u2014]\s*\w|\S*\s+-\s+\w)")  # "#" is shorthand for a fracture


class Table(NamedTuple):
    name: str  # of the file, and perhaps its sheet, for messages
    columns: list[int | None]  # where each wanted column stands, if a header says so
    rows: Grid


def read_words(path: Path) -> frozenset[str]:
    """The words of a stop list, in lower case. A line that starts with # is a comment."""
    lines = (line for line in File(path, path.name).lines() if not line.startswith("#"))
    return frozenset(word for line in lines for word in re.split(r"[\s,;]+", _composed(line).lower()) if word)


def read_abbreviations(path: Path, log: Log | None = None) -> list[tuple[str, str]]:
    """Each acronym with its long form. Unless a header says otherwise, they are the first two columns."""
    file, log = File(path, path.name), log or Log()
    grids = [(name, _as_pairs(grid, name, log)) for name, grid in list_grids(file, log, whole_lines=_has_pairs(file))]
    pairs = []
    for name, (short_at, long_at), rows in list_tables(grids, log, _SHORT, _LONG):
        short_at = short_at or 0
        if long_at is None:
            if short_at != 0:
                raise TermloomError(f"{name}: name the columns acronym and long form.")
            long_at = 1
        for number, cells in rows:
            if len(cells) == 1:  # "PE pulmonary embolism"
                cells = cells[0].split(maxsplit=1)
            acronym, long_form = cell_at(cells, short_at), cell_at(cells, long_at)
            if not (acronym and long_form):
                raise TermloomError(f"{name}, row {number}: expected an acronym and its long form, in two columns.")
            pairs.append((acronym, long_form))
    if not pairs:
        log.skip("lists without rows", file.name)
    return pairs


def _has_pairs(file: File) -> bool:
    """Whether most lines are like "PE - pulmonary embolism", so that a comma in one parts no columns."""
    if file.suffix in WORKBOOKS:
        return False
    lines = [line.strip() for line in islice(file.lines(), 200) if line.strip() and not is_comment([line])]
    return 2 * sum(bool(_PAIR.match(line)) and not line.startswith('"') for line in lines) > len(lines)


def _as_pairs(grid: Grid, name: str, log: Log) -> Grid:
    """The rows, with a pair in one cell cut in two, and without the titles above the first pair."""
    rows, given = [], list(grid)
    split = [None if _is_wide(cells) else _PAIR.fullmatch(cells[0].strip()) for _, cells in given]
    # Where most pairs are parted only by a space, a later dash belongs to the long form.
    marked = 2 * sum(bool(pair) or _is_wide(cells) for pair, (_, cells) in zip(split, given, strict=True)) > len(given)
    for pair, (number, cells) in zip(split, given, strict=True):
        if pair and (marked or " " not in pair[1]):
            cells = list(pair.groups())
        elif len(cells) > 2 and re.fullmatch(r"[-=:\u2013\u2014]", cells[1].strip()):
            cells = [cells[0], *cells[2:]]
        rows.append((number, cells))
    first = next((at for at, (_, cells) in enumerate(rows) if _is_wide(cells)), 0)
    if not all(_is_title(cells) for _, cells in rows[:first]):
        first = 0
    for number, _ in rows[:first]:
        log.skip("titles above a list", f"{name}, row {number}")
    return iter(rows[first:])


def _is_wide(cells: list[str]) -> bool:
    return sum(bool(cell.strip()) for cell in cells) > 1


def _is_title(cells: list[str]) -> bool:
    """A title opens with an ordinary word, and a pair that is parted by a space with an acronym."""
    return bool(re.match(r"[A-Z][a-z]{2}", "".join(cells).strip()))


def is_comment(cells: list[str]) -> bool:
    """Whether a row is a comment such as "# From the ward's list", and not an entry such as "#NOF"."""
    first = cells[0].strip()
    if not first.startswith("#") or _MARKED_ENTRY.match(first):
        return False
    return " " in first or not _is_wide(cells)


def list_grids(file: File, log: Log, whole_lines: bool = False) -> list[tuple[str, Grid]]:
    """The rows of a text file, or of each visible sheet of a workbook, without comments, and named for messages."""
    grids: list[tuple[str, Grid]]
    if file.suffix in WORKBOOKS:
        grids = [(f"{file.name}, sheet {name}", grid) for name, grid in read_sheets(file, log)]
    elif whole_lines:
        grids = [(file.name, ((number, [line]) for number, line in enumerate(file.lines(), 1) if line.strip()))]
    else:
        grids = [(file.name, read_grid(file))]
    return [(name, (row for row in grid if not is_comment(row[1]))) for name, grid in grids]


def list_tables(grids: list[tuple[str, Grid]], log: Log, *wanted: tuple[str, ...]) -> Iterator[Table]:
    """The grids that look most like the list. The others, such as a cover sheet, are skipped and named."""
    found = []
    for name, grid in grids:
        if start := list(islice(grid, HEADER_SEARCH)):
            below, columns = _header([cells for _, cells in start], wanted)
            likeness = min(len(set(columns) - {None}), 2), any(_is_wide(cells) for _, cells in start)
            found.append(
                (likeness, start[below - 1][1] if below else [], Table(name, columns, chain(start[below:], grid)))
            )
    best = max((likeness for likeness, _, _ in found), default=None)
    for likeness, header, table in found:
        if likeness != best:
            log.skip("worksheets without the list's columns", table.name)
            continue
        if unread := [cell for at, cell in enumerate(header) if cell.strip() and at not in table.columns]:
            log.skip("columns of a list", f"{table.name}: {listed(unread)}", len(unread))
        yield table._replace(rows=_without(header, table.rows))


def _without(header: list[str], rows: Grid) -> Grid:
    """Files that were joined end to end repeat their header."""
    return (row for row in rows if row[1] != header)


def _header(rows: list[list[str]], wanted: tuple[tuple[str, ...], ...]) -> tuple[int, list[int | None]]:
    """The number of rows down to the header, if there is one, and where each wanted column stands in it."""
    located = [[column_at(list(map(column_key, cells)), names) for names in wanted] for cells in rows]
    first_wide = next((at for at, cells in enumerate(rows) if _is_wide(cells)), 0)
    for at, found in enumerate(located):
        if found[0] is not None and len(set(found) - {None}) > 1:
            return at + 1, found
    for at in first_wide, 0:
        # Two letters alone, as in "SF,synovial fluid", are an entry.
        if (column := located[at][0]) is not None and len(rows[at][column].strip()) > 2:
            return at + 1, located[at]
    return 0, [None] * len(wanted)


def column_at(keys: list[str], names: tuple[str, ...]) -> int | None:
    """Where the first of the `names` stands among a header's keys. A name is a regular expression."""
    return next((at for name in names for at, key in enumerate(keys) if re.fullmatch(name, key)), None)


def cell_at(cells: list[str], at: int | None) -> str | None:
    """A row's cell with plain single spaces, or None if it is empty or there is no such column."""
    if at is None or at >= len(cells):
        return None
    return " ".join(_composed(cells[at]).split()) or None


def _composed(text: str) -> str:
    """macOS may store a letter and its accent as two characters."""
    return unicodedata.normalize("NFC", text)

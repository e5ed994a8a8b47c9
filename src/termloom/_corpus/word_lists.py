"""The user's abbreviation lists and stop lists, and the small tables that they share with lexicons."""

from __future__ import annotations

import re
from itertools import chain, islice
from pathlib import Path

from termloom._corpus.delimited import read_grid
from termloom._corpus.files import File
from termloom._corpus.formats import WORKBOOKS
from termloom._corpus.header import Grid
from termloom._corpus.names import column_key
from termloom._corpus.records import Log
from termloom._corpus.workbooks import read_sheets
from termloom._errors import TermloomError

_SHORT = ("acronym", "abbreviation", "abbr", "shortform", "short", "sf")
_LONG = ("longform", "expansion", "meaning", "fullform", "definition", "description", "fullname", "long", "lf", "term")


def read_words(path: Path) -> frozenset[str]:
    """The words of a stop list, in lower case. A line that starts with # is a comment."""
    lines = (line for line in File(path, path.name).lines() if not line.startswith("#"))
    return frozenset(word for line in lines for word in re.split(r"[\s,;]+", line.lower()) if word)


def read_abbreviations(path: Path) -> list[tuple[str, str]]:
    """Each acronym with its long form. Unless a header says otherwise, they are the first two columns."""
    file = File(path, path.name)
    (short_at, long_at), rows = locate_columns(list_grid(file), _SHORT, _LONG)
    if short_at is None:
        short_at = 0
    if long_at is None:
        if short_at != 0:
            raise TermloomError(f"{file.name}: name the columns acronym and long form.")
        long_at = 1
    pairs = []
    for number, cells in rows:
        if len(cells) == 1:  # "PE = pulmonary embolism", "PE: ..." or "PE ..."
            cells = re.split(r"\s*[=:]\s*|\s+", cells[0].strip(), maxsplit=1)
        acronym, long_form = cell_at(cells, short_at), cell_at(cells, long_at)
        if not (acronym and long_form):
            raise TermloomError(f"{file.name}, row {number}: expected an acronym and its long form, in two columns.")
        pairs.append((acronym, long_form))
    return pairs


def list_grid(file: File) -> Grid:
    """The rows of a delimited file, or of a workbook's first visible sheet, without comments."""
    if file.suffix in WORKBOOKS:
        grids = (grid for _, grid in read_sheets(file, Log()))
        grid = next(grids, iter([]))
    else:
        grid = read_grid(file)
    return ((number, cells) for number, cells in grid if not cells[0].startswith("#"))


def locate_columns(grid: Grid, *wanted: tuple[str, ...]) -> tuple[list[int | None], Grid]:
    """Where each wanted column stands, and the rows below. The first kind of column marks the header, if any."""
    start = list(islice(grid, 10))
    for at, (_, cells) in enumerate(start):
        keys = list(map(column_key, cells))
        found = [next((keys.index(name) for name in names if name in keys), None) for names in wanted]
        if found[0] is not None and (at == 0 or len(set(found) - {None}) > 1):
            return found, chain(start[at + 1 :], grid)
    return [None] * len(wanted), chain(start, grid)


def cell_at(cells: list[str], at: int | None) -> str | None:
    """A row's cell without outer spaces, or None if it is empty or there is no such column."""
    if at is None or at >= len(cells):
        return None
    return cells[at].strip() or None

"""The tables and tick boxes of a note, whether a reader wrote them or a person typed them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from termloom._text.layout import boxes, gap_before, opens_block
from termloom._text.tokens import CELL_START, LINE_START, Tokens


class Cell(NamedTuple):
    """A cell that holds something."""

    tokens: range
    column: int | None  # None where only spaces align it
    offset: int  # characters from the start of its line


class Box(NamedTuple):
    tokens: range
    ticked: bool


class Line(NamedTuple):
    """A line with cells or boxes."""

    tokens: range
    above: range  # the line before, if the document has one
    cells: list[Cell]
    boxes: list[Box]


def form_blocks(tokens: Tokens, texts: Sequence[str]) -> Iterator[list[Line]]:
    """Each run of such lines with nothing between them. A table is one, with its header first if it has one."""
    found, opens_cell = boxes(tokens), tokens.flagged(CELL_START)
    marked = np.union1d(np.flatnonzero(opens_cell), found.first)
    if not len(marked):
        return
    firsts, stops = tokens.run_bounds(tokens.flagged(LINE_START))
    block: list[Line] = []
    for number in np.unique(np.searchsorted(firsts, marked, "right") - 1).tolist():
        first, stop = int(firsts[number]), int(stops[number])
        above = range(0) if tokens.opens_document[first] else range(firsts[number - 1], first)
        if block and (block[-1].tokens != above or opens_block(tokens, texts, first)):
            yield block
            block = []
        low, high = np.searchsorted(found.first, [first, stop])
        own = [Box(range(found.first[at], found.stop[at]), bool(found.value[at])) for at in range(low, high)]
        bounds = [first, *(first + 1 + np.flatnonzero(opens_cell[first + 1 : stop])).tolist(), stop]
        block.append(Line(range(first, stop), above, list(_cells(tokens, texts, bounds)), own))
    yield block


def _cells(tokens: Tokens, texts: Sequence[str], bounds: list[int]) -> Iterator[Cell]:
    text = texts[tokens.document[bounds[0]]]
    origin = tokens.start[bounds[0]] - len(gap_before(tokens, texts, bounds[0]).rpartition("\n")[2])
    line = text[origin : tokens.end[bounds[-1] - 1]]
    divider = next((mark for mark in "|\t" if mark in line), None)
    column, passed = 0, 0
    for first, stop in pairwise(bounds):
        content = range(first + (text[tokens.start[first]] == "|"), stop)
        if content:
            offset = int(tokens.start[content[0]] - origin)
            column += line.count(divider, passed, offset) if divider else 0
            passed = offset
            yield Cell(content, column if divider else None, offset)


def title_of(cell: Cell, header: Line) -> Cell | None:
    """The cell of the header that stands above this one."""
    if cell.column is None:
        return min(header.cells, key=lambda title: abs(title.offset - cell.offset))
    return next((title for title in header.cells if title.column == cell.column), None)

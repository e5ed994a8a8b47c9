"""Tables in which tests head the columns, and their values stand in the rows below."""

from __future__ import annotations

import re
from bisect import bisect_left

from termloom._values.fitting import give_if_fitting
from termloom._values.pieces import TEST, VALUE, Subject
from termloom._values.sentence import Sentence

_CELL_EDGE = re.compile(r"\||\t| {2,}")


def read_columns(table: Sentence) -> None:
    """`table` holds a line of headings and the lines after it. A row counts if it has a cell for each heading."""
    text, start = table.text, table.text.rfind("\n", 0, table.starts[0]) + 1
    lines = [(line.start(), line.end()) for line in re.compile(r"[^\r\n]+").finditer(text, start, table.ends[-1])]
    headings = [_heading(table, *cell) for cell in _cells(text, *lines[0])]
    for line in lines[1:]:
        cells = _cells(text, *line)
        if len(cells) != len(headings):
            return
        for subject, (start, end) in zip(headings, cells, strict=True):
            piece = next((piece for piece in table.pieces if start <= piece.start < end), None)
            if not (subject and piece and piece.attribute == VALUE) or text[start : piece.start].strip():
                continue
            if not set("rg") & set(table.roles[bisect_left(table.starts, line[0]) : piece.first]):  # "Normal | 3.5-5"
                give_if_fitting(table, subject, piece)


def _cells(text: str, start: int, end: int) -> list[tuple[int, int]]:
    line = text[start:end]
    edges = list(
        (re.compile(r"\|") if "|" in line else _CELL_EDGE).finditer(text, start, start + len(line.rstrip(" ")))
    )
    return list(zip([start, *(edge.end() for edge in edges)], [*(edge.start() for edge in edges), end], strict=True))


def _heading(table: Sentence, start: int, end: int) -> Subject | None:
    within = [one for one in table.subjects if start <= table.starts[one.first] < end]
    return within[0] if len(within) == 1 and within[0].kind == TEST else None

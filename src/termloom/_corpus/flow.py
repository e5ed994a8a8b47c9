"""Paragraphs, lists and tables, written in the layout convention that all readers of documents share."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

CELL_BREAK = " | "
EMPTY_BOX, TICKED_BOX = BOXES = ("☐", "☒")
WIDEST_SPAN = 64  # a cell that claims more columns is taken to span the whole table
SENTENCE_END = re.compile(r"""[.!?]["'”’)\]]*$""")
PAGE_NUMBER = re.compile(r"\b(?:page|pg\.?|p\.):? ?\d+(?: ?(?:of|/) ?\d+)?\b|^\W*\d+(?: ?(?:of|/) ?\d+)?\W*$", re.I)

_DEEPEST_INDENT = 8
_PLAIN = str.maketrans({"\xa0": " ", "☑": TICKED_BOX} | dict.fromkeys("\xad\u200b\ufeff"))
_ITEM = re.compile(r"^ *- ")
_STATEMENT = re.compile(r"[^\W\d]: +\w|(?:\w+\W+){2}[^\W\d]{2,}[.!?]$|☒")


@dataclass
class _Block:
    kind: Literal["paragraph", "item", "table"]
    text: str
    apart: bool = True  # white space shows above it
    marker: str = ""
    level: int = 0


class Flow:
    """A document's body, a cell or a text box, to which a reader adds what it finds in order."""

    def __init__(self) -> None:
        self._blocks: list[_Block] = []
        self._apart = False

    def gap(self) -> None:
        """White space shows before whatever comes next."""
        self._apart = True

    def paragraph(self, text: str, marker: str = "", level: int = 0) -> None:
        """With a marker, which is `-`, a number or a box, it is a list's item. An empty paragraph is a gap."""
        text = "\n".join(line.rstrip() for line in text.translate(_PLAIN).strip().split("\n"))
        if not text:
            self.gap()
            return
        if marker:
            self._blocks.append(_Block("item", _one_line(text), self._apart, marker, min(level, _DEEPEST_INDENT)))
        else:
            self._blocks.append(_Block("paragraph", text, self._apart))
        self._apart = False

    def table(self, rows: Sequence[Sequence[Flow | None]], places_blocks: bool = False) -> None:
        """Each row has its cells, and None for each further column that the cell before it spans."""
        filled = [[cell for cell in row if cell and cell._blocks] for row in rows]
        cells = [cell for row in filled for cell in row]
        if (
            places_blocks
            or all(sum(cell is not None for cell in row) < 2 for row in rows)
            or any(block.kind == "table" for cell in cells for block in cell._blocks)
            or (len(rows) <= 3 and any(sum(len(cell._blocks) > 2 for cell in row) > 1 for row in filled))
        ):
            for cell in cells:
                self.include(cell)
        elif cells:
            self._blocks.append(
                _Block("table", "\n".join(_row(row) for row, has in zip(rows, filled, strict=True) if has))
            )
            self.gap()

    def include(self, other: Flow) -> None:
        """Add a text box, a note or the like, set apart from what is around it."""
        if other._blocks:
            other._blocks[0].apart = True
            self._blocks += other._blocks
            self.gap()

    def text(self) -> str:
        # An empty box is a common ornament for a list. It is a box only where some item is ticked.
        has_ticks = any(block.marker == TICKED_BOX for block in self._blocks)
        pieces, last = [], None
        for block in self._blocks:
            if last:
                pieces.append("\n" if _is_directly_under(last, block) else "\n\n")
            if block.marker:
                marker = "-" if block.marker == EMPTY_BOX and not has_ticks else block.marker
                pieces.append(f"{'  ' * block.level}{marker} ")
            pieces.append(block.text)
            last = block
        return "".join(pieces)


def _is_directly_under(above: _Block, block: _Block) -> bool:
    if "table" in (above.kind, block.kind):
        return False
    was_listed, is_listed = (one.kind == "item" or one.text.startswith(BOXES) for one in (above, block))
    if is_listed:
        return was_listed or not block.apart or not SENTENCE_END.search(above.text[-9:])
    return not was_listed and not block.apart


def _row(row: Sequence[Flow | None]) -> str:
    cells = list(row)
    while cells[-1] is None:
        cells.pop()
    return CELL_BREAK.join(_one_line(cell.text()) if cell else "" for cell in cells)


def _one_line(text: str) -> str:
    pieces: list[str] = []
    for line in text.split("\n"):
        if words := " ".join((_ITEM.sub("", line) if "\n" in text else line).split()):
            if pieces:
                pieces.append(" " if pieces[-1][-1] in ".,:;!?" or words.startswith(BOXES) else "; ")
            pieces.append(words)
    return "".join(pieces)


def with_margins(body: str, margins: Iterable[str]) -> str:
    """The body, and then once each line of the pages' headers and footers that says something.

    A sentence, a tick or a `Label: answer` says something. A letterhead, a running title or a page's number does not.
    """
    lines = (" ".join(PAGE_NUMBER.sub("", line).split()).strip(" |-–") for text in margins for line in text.split("\n"))
    kept = [line for line in dict.fromkeys(lines) if line and (not body or _STATEMENT.search(line))]
    return "\n\n".join(filter(None, [body, *kept]))

"""The lines and tables of a PDF's pages, joined again into the paragraphs and lists that their author wrote."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median

from termloom._corpus.flow import BOXES, PAGE_NUMBER, SENTENCE_END, Flow, with_margins
from termloom._corpus.pdf_geometry import Area, Line, Page, Table, Word, blocks_of, lines_of
from termloom._corpus.symbols import BULLETS, list_marker
from termloom._english.words import in_dictionary

_MARKER = re.compile(rf"([{BULLETS}\ue000-\uf8ff] ?|[-–*o] |\(?\d{{1,2}}[.)] |\(?[a-h]\) )(?=\S)")
_LABEL = re.compile(r"[A-Z][\w/ -]{0,30}:(?: |$)")
_UNFINISHED = re.compile(r"(?:,|\b(?:a|an|the|of|for|to|in|on|with|without|and|or|nor|no|not|any|is|are|was|were))$")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_PRINTED = re.compile(r"\d+[/.-]\d+[/.-]\d+,? \d+:\d\d|(?:https?|file)://")  # as a browser heads and foots a page
_MARGIN, _EDGE = 120, 40  # in points from a page's top or bottom: where headers may be, and where no body is


def pages_text(pages: Sequence[Page | None]) -> str:
    """None stands for a page that could not be read, over which no sentence goes on."""
    read = [page for page in pages if page and page.words]
    margins, asides = _take_margins(read)
    spellings = {one for page in read for word in page.words for one in _WORD.findall(word.text.lower())}
    flow = Flow()
    for readable, run in groupby(pages, key=bool):
        if readable:
            columns = [column for page in run if page for column in blocks_of(page.words, page.rules)]
            flow.include(_Paragraphs(spellings).flow([column for column in columns if column]))
    for aside in asides:
        flow.include(_Paragraphs(spellings).flow([aside]))
    for text in dict.fromkeys(page.sideways for page in read):
        flow.gap()
        flow.paragraph(" ".join(text.split()))
    return with_margins(flow.text(), margins)


def _take_margins(pages: list[Page]) -> tuple[list[str], list[list[Line]]]:
    """Take from the pages their running headers and footers, and the small print at their feet."""
    lines = [lines_of(page.words) for page in pages]
    places: dict[str, list[tuple[int, float]]] = defaultdict(list)
    for number, (page, own) in enumerate(zip(pages, lines, strict=True)):
        for line in own:
            if _depth(line, page.whole) < _MARGIN:
                places[_unnumbered(line.text, number)].append((number, _depth(line, page.whole)))
    margins, asides = [], []
    for number, (page, own) in enumerate(zip(pages, lines, strict=True)):
        taken: list[Line] = []
        for inwards in (own, own[::-1]):
            running = 0
            for at, line in enumerate(inwards[:6]):
                depth = _depth(line, page.whole)
                seen = {other for other, where in places[_unnumbered(line.text, number)] if abs(where - depth) < 4}
                numbered = any(_is_page_number(part.text, len(pages)) for part in line.parts())
                numbered |= depth < _EDGE and bool(_PRINTED.match(line.text))
                if depth >= _MARGIN or not (len(seen) >= max(2, len(pages) // 3) or numbered):
                    break
                # Lines of the body may repeat too, but no white space parts them from the rest.
                if numbered or depth < _EDGE or _stands_apart(inwards, at):
                    running = at + 1
            taken += inwards[:running]
        margins += [part.text for line in taken for part in ([line] if _LABEL.match(line.text) else line.parts())]
        body = [line for line in own if line not in taken]
        if small := _small_print(body, page.whole):
            asides.append(small)
        gone = {word for line in taken + small for word in line.words}
        page.words = [word for word in page.words if word not in gone]
    return margins, asides


def _depth(line: Line, whole: Area) -> float:
    return min(line.middle - whole.top, whole.bottom - line.middle)


def _unnumbered(text: str, page: int) -> str:
    return re.sub(rf"^{page + 1} | {page + 1}$", "", PAGE_NUMBER.sub("", text)).strip()


def _is_page_number(text: str, pages: int) -> bool:
    """A bare number may be a cell, so only its repeating on other pages makes it one."""
    found = PAGE_NUMBER.search(text)
    return bool(found and found[0][0] in "pP" and (found[0] == text or (pages > 1 and found.end() == len(text))))


def _stands_apart(lines: list[Line], at: int) -> bool:
    return at + 1 == len(lines) or abs(lines[at + 1].middle - lines[at].middle) > 1.7 * lines[at].size


def _small_print(lines: list[Line], whole: Area) -> list[Line]:
    """Footnotes, or the footer of one page, which would cut the sentence that goes on overleaf."""
    size, at = median([word.size for line in lines for word in line.words] or [0]), len(lines)
    while at and lines[at - 1].size < 0.92 * size:
        at -= 1
    is_at_foot = 0 < at < len(lines) and lines[-1].top > whole.middle and _depth(lines[-1], whole) < _MARGIN
    return lines[at:] if is_at_foot and _stands_apart(lines, at - 1) else []


class _Paragraphs:
    """Joins the lines of a run of pages, or of one cell."""

    def __init__(self, spellings: set[str], in_cell: bool = False) -> None:
        self._in_cell = in_cell
        self._spellings = spellings
        self._flow = Flow()
        self._pieces: list[str] = []
        self._marker = ""
        self._indents: list[float] = []  # of the open list's levels

    def flow(self, columns: Sequence[Sequence[Line | Table]]) -> Flow:
        pairs = [pair for column in columns for pair in _neighbours(column)]
        pitches = [(line.middle - above.middle) / line.size for above, line in pairs if _reads_on(above, line)]
        pitch = min(median(pitches), 2.5) if pitches else 1.3
        last: Line | None = None
        rows: list[list[Flow | None]] = []
        was_full = False
        for column in columns:
            lines = [block for block in column if isinstance(block, Line)]
            margin = Area.over(lines).right if lines else 0
            for at, block in enumerate(column):
                if isinstance(block, Table):
                    self._end()
                    more = [[None if cell is None else self._cell(cell) for cell in row] for row in block.rows]
                    if at == 0 and rows and len(rows[0]) == len(more[0]):  # it goes on from the page before
                        rows += more[_texts(more[0]) == _texts(rows[0]) :]
                    else:
                        self._flow.table(rows)
                        rows = more
                    last = None
                    continue
                self._flow.table(rows)
                rows = []
                if last is None:
                    self._start(block)
                elif at == 0 or block.top < last.top - block.size:
                    self._turn(last, block, was_full)
                elif block.middle - last.middle > 1.2 * pitch * max(block.size, last.size):
                    self._start(block, apart=True)
                elif self._goes_on(last, block, margin):
                    self._join(block.text)
                else:
                    self._start(block, apart=abs(block.size - last.size) > 1)
                last, was_full = block, block.width > 15 * block.size and margin - block.right < 5 * block.size
        self._end()
        self._flow.table(rows)
        return self._flow

    def _cell(self, words: list[Word]) -> Flow:
        return _Paragraphs(self._spellings, in_cell=True).flow([lines_of(words)])

    def _turn(self, last: Line, line: Line, was_full: bool) -> None:
        """The first line of a page or a column."""
        is_open = not SENTENCE_END.search(last.text) and not _opens(line) and abs(line.size - last.size) <= 1
        if is_open and (_reads_on(last, line) or _UNFINISHED.search(last.text) or was_full):
            self._join(line.text)
        else:
            self._start(line, apart=line.left > last.right or bool(SENTENCE_END.search(last.text)))

    def _goes_on(self, last: Line, line: Line, margin: float) -> bool:
        """Whether the line above ended only because it was full."""
        if _opens(line) or abs(line.size - last.size) > 1 or last.words[-1].is_field:
            return False
        if self._marker and line.left > self._indents[-1] + 0.5 * line.size:
            return True  # under the item's text
        is_full = last.right + line.words[0].width + 0.5 * line.size > margin
        if _UNFINISHED.search(last.text) or re.search(r"\w-$", last.text):
            return is_full or line.text[0].islower()
        if self._in_cell:
            return not line.text[0].isupper()
        if _reads_on(last, line):
            return len(last.words) > 2 and (is_full or last.width > 20 * last.size)
        # The longest of some short lines reaches their margin too.
        return is_full and last.width > (32 if SENTENCE_END.search(last.text) else 18) * last.size

    def _start(self, line: Line, apart: bool = False) -> None:
        self._end()
        if apart:
            self._flow.gap()
        marker = _MARKER.match(line.text)
        self._marker = list_marker(marker[1]) if marker else ""
        self._pieces = [line.text[marker.end() :] if marker else line.text]
        self._indents = [*(left for left in self._indents if left < line.left - line.size), line.left] if marker else []

    def _join(self, text: str) -> None:
        last = self._pieces[-1]
        head, tail = re.search(r"[^\W\d_]+(?=-$)", last[-40:]), re.match(r"[^\W\d_]+", text)
        if not re.search(r"\w-$", last[-2:]) or text.startswith(("and ", "or ", "to ")):
            self._pieces.append(" ")
        elif head and tail and self._is_one_word(head[0], tail[0]):
            self._pieces[-1] = last[:-1]
        self._pieces.append(text)

    def _is_one_word(self, head: str, tail: str) -> bool:
        """Whether the hyphen between them is only the line's end, as in "hyper-tension" and not in "left-sided"."""
        if head[-1].isupper() != tail[0].isupper():
            return False
        head, tail = head.lower(), tail.lower()
        if f"{head}-{tail}" in self._spellings or min(len(head), len(tail)) < 2:
            return False
        return (
            head + tail in self._spellings
            or in_dictionary(head + tail)
            or not (in_dictionary(head) and in_dictionary(tail))
        )

    def _end(self) -> None:
        if self._pieces:
            self._flow.paragraph("".join(self._pieces), self._marker, max(len(self._indents) - 1, 0))
        self._pieces = []


def _neighbours(column: Sequence[Line | Table]) -> Iterator[tuple[Line, Line]]:
    for above, line in pairwise(column):
        if isinstance(above, Line) and isinstance(line, Line) and line.top > above.top:
            yield above, line


def _reads_on(above: Line, line: Line) -> bool:
    return line.text[0].islower() and not above.text.endswith(":") and not SENTENCE_END.search(above.text)


def _opens(line: Line) -> bool:
    return bool(_MARKER.match(line.text) or _LABEL.match(line.text)) or line.text.startswith(BOXES)


def _texts(row: list[Flow | None]) -> list[str]:
    return [cell.text() if cell else "" for cell in row]

"""Words on a page, and the lines, columns and tables that their places make."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from termloom._corpus.flow import BOXES, SENTENCE_END
from termloom._corpus.symbols import BULLETS

_NEAR = 3.0  # rules that come within so many points of each other meet


@dataclass(slots=True, eq=False)
class Area:
    left: float
    top: float
    right: float
    bottom: float

    @staticmethod
    def around(points: Iterable[tuple[float, float]]) -> Area:
        xs, ys = zip(*points, strict=True)
        return Area(min(xs), min(ys), max(xs), max(ys))

    @staticmethod
    def over(areas: Iterable[Area]) -> Area:
        lefts, tops, rights, bottoms = zip(*(area.edges() for area in areas), strict=True)
        return Area(min(lefts), min(tops), max(rights), max(bottoms))

    def edges(self) -> tuple[float, float, float, float]:
        return self.left, self.top, self.right, self.bottom

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def holds(self, other: Area) -> bool:
        """Whether the other's centre is within."""
        return self.left <= other.centre <= self.right and self.top <= other.middle <= self.bottom


@dataclass(slots=True, eq=False)
class Word(Area):
    text: str  # with a space at its end if one was drawn
    size: float
    font: str = ""
    is_field: bool = False  # it has no place in the order in which the text was drawn


@dataclass
class Page:
    whole: Area
    words: list[Word]  # in the order of drawing
    rules: list[Area]
    sideways: str


@dataclass(slots=True, eq=False)
class Line(Area):
    words: list[Word]
    text: str
    size: float

    @staticmethod
    def of(words: list[Word]) -> Line:
        pieces = [words[0].text.strip()]
        for before, word in pairwise(words):
            gap = word.left - before.right
            if word.text == before.text and abs(word.left - before.left) < 0.1 * word.size:
                continue  # drawn twice, to look bold
            if word.size < 0.85 * before.size and word.bottom < before.bottom - 0.2 * before.size and gap < 1:
                pieces.append("^" * word.text[0].isdigit())  # 10^9 is not 109
            elif gap > 0.15 * word.size or word.is_field or before.is_field or (before.text[-1] == " " and gap > 0.5):
                pieces.append(" ")
            pieces.append(word.text.strip())
        longest = max(words, key=lambda word: 0 if word.is_field else len(word.text))
        area = Area.over(words)
        return Line(area.left, longest.top, area.right, longest.bottom, words, "".join(pieces), longest.size)

    def parts(self, stops: Sequence[float] = ()) -> list[Line]:
        """The line cut at each gap that is wider than spaces are. A narrower one will do at a column's `stops`."""
        gaps = [word.left - before.right for before, word in pairwise(self.words)]
        widest = 0.9 * self.size
        if "mono" in self.words[0].font.lower() or "courier" in self.words[0].font.lower():
            widest = 1.5 * self.size  # typists put two spaces after a stop
        in_lower_case = sum(word.text[0].islower() for word in self.words)
        if len(gaps) > 1 and in_lower_case > len(gaps) / 2 and max(gaps) - median(gaps) < 0.15 * self.size:
            return [self]  # justified
        parts = [[self.words[0]]]
        for gap, word in zip(gaps, self.words[1:], strict=True):
            after_marker = len(parts) == len(parts[0]) == 1 and _is_marker(parts[0][0].text.strip())
            after_stop = gap < 1.5 * self.size and parts[-1][-1].text.endswith((". ", ", "))
            is_answer = word.is_field and word.text.strip() not in BOXES and parts[-1][-1].text.strip().endswith(":")
            at_stop = gap > widest / 2 and any(abs(word.left - stop) < 0.5 for stop in stops)
            if (gap > widest or at_stop) and not (after_marker or after_stop or is_answer):
                parts.append([])
            parts[-1].append(word)
        return [self] if len(parts) == 1 else [Line.of(part) for part in parts]


@dataclass(slots=True, eq=False)
class Table(Area):
    rows: list[list[list[Word] | None]]  # None is a further column of the cell before


def _is_marker(text: str) -> bool:
    return text in (*BOXES, *BULLETS, "-", "–", "o") or bool(re.fullmatch(r"\(?(?:\d\d?|[a-z])[.)]", text))


def lines_of(words: Iterable[Word]) -> list[Line]:
    """From top to bottom."""
    rows: list[list[Word]] = []
    for word in sorted(words, key=lambda word: word.top + word.bottom):
        if rows and word.middle - rows[-1][0].middle < 0.55 * max(word.size, rows[-1][0].size):
            rows[-1].append(word)
        else:
            rows.append([word])
    return [Line.of(sorted(row, key=lambda word: word.left)) for row in rows]


def blocks_of(words: list[Word], rules: list[Area]) -> Iterator[list[Line | Table]]:
    """The lines and tables of each column in turn."""
    tables = [table for grid in _grids(rules) if (table := _ruled_table(grid, words))]
    columns = _columns(words, tables)
    for column in columns:
        own = [table for table in tables if any(table.holds(word) for word in column)]
        tables = [table for table in tables if table not in own]
        ruled = {word for table in own for row in table.rows for cell in row for word in cell or ()}
        loose = lines_of(word for word in column if word not in ruled)
        yield list(_with_unruled_tables(sorted([*loose, *own], key=lambda block: block.top)))


def _columns(words: list[Word], tables: list[Table]) -> list[list[Word]]:
    """Programs draw one column after the other, so a new one starts where the drawing goes back up, beside prose."""
    runs: list[list[Word]] = []
    for word in words:
        if word.is_field or any(table.holds(word) for table in tables):
            continue
        if not runs or abs(word.middle - runs[-1][-1].middle) > 0.55 * word.size or word.right < runs[-1][-1].left:
            runs.append([])
        runs[-1].append(word)
    lines, starts = [Line.of(run) for run in runs], [0]
    for at in range(1, len(lines)):
        first, last = lines[at], lines[at - 1]
        if first.top > last.top - 1.5 * last.size or not (first.left > last.right or first.right < last.left):
            continue
        beside, before = [first], list[Line]()
        for line in lines[at + 1 :]:
            if line.top < beside[-1].top or (line.left < last.right and line.right > last.left):
                break
            beside.append(line)
        column = Area.over(beside)
        for line in reversed(lines[starts[-1] : at]):
            if line.bottom < first.top or (line.left < column.right and line.right > column.left):
                break
            before.append(line)
        labels = sum(line.text.endswith(":") for line in before)
        counts = [sum(len(line.words) for line in side) / max(len(side), 1) for side in (before, beside)]
        if (
            len(before) > 2
            and labels < len(before) / 2
            and (min(counts) >= 3 or (len(beside) > 2 and max(counts) >= 4))
        ):
            starts.append(at)
    if len(starts) == 1:
        return [words]
    number = {word: bisect(starts, at) - 1 for at, run in enumerate(runs) for word in run}
    for word in words:
        if word not in number:  # a table stays whole, and a field with its label
            place = next((table for table in tables if table.holds(word)), word)
            nearest = min(lines, key=lambda line: _distance(line, place))
            number[word] = number[nearest.words[0]]
    return [[word for word in words if number[word] == column] for column in range(len(starts))]


def _distance(one: Area, other: Area) -> float:
    return max(one.left - other.right, other.left - one.right, 0) + abs(one.middle - other.top)


def _grids(rules: list[Area]) -> list[list[Area]]:
    """The groups of rules that meet."""
    grids: list[tuple[Area, list[Area]]] = []
    for rule in sorted(rules, key=lambda rule: rule.top):
        met = [
            grid
            for grid in grids
            if max(grid[0].left - rule.right, rule.left - grid[0].right, rule.top - grid[0].bottom) < _NEAR
        ]
        grids = [grid for grid in grids if all(grid is not one for one in met)]
        grids.append((Area.over([rule, *(area for area, _ in met)]), [rule, *(one for _, all_ in met for one in all_)]))
    return [grid for _, grid in grids if len(grid) > 3]


def _distinct(places: Iterable[float]) -> list[float]:
    kept: list[float] = []
    for place in sorted(places):
        if not kept or place - kept[-1] > 2 * _NEAR:
            kept.append(place)
    return kept


def _ruled_table(grid: list[Area], words: list[Word]) -> Table | None:
    whole = Area.over(grid)
    uprights = [rule for rule in grid if rule.height > rule.width]
    xs = _distinct([whole.left, whole.right, *(rule.centre for rule in uprights)])
    ys = _distinct([whole.top, whole.bottom, *(rule.middle for rule in grid if rule.width > rule.height)])
    inside = [word for word in words if whole.holds(word)]
    if len(xs) < 3 or len(ys) < 2 or not inside:
        return None
    bands: list[list[Word]] = [[] for _ in ys[1:]]
    for word in inside:
        bands[bisect(ys[1:-1], word.middle)].append(word)
    rows: list[list[list[Word] | None]] = []
    for (top, bottom), band in zip(pairwise(ys), bands, strict=True):
        walls = [rule.centre for rule in uprights if rule.top < (top + bottom) / 2 < rule.bottom]
        starts = [0, *(at for at, x in enumerate(xs[1:-1], 1) if any(abs(x - wall) <= 2 * _NEAR for wall in walls))]
        lines = [_cells(line.words, xs, starts) for line in lines_of(band)]
        # Some tables rule their columns and their header, but not their rows.
        if len(bands) <= 3 and len(lines) > 2 and all(_could_be_row(cells) for cells in lines):
            rows += lines
        elif band:
            rows.append(_cells(band, xs, starts))
    return Table(*whole.edges(), rows)


def _cells(words: list[Word], xs: Sequence[float], starts: Sequence[int]) -> list[list[Word] | None]:
    cells: dict[int, list[Word]] = {start: [] for start in starts}
    walls = [xs[start] for start in starts[1:]]
    for word in words:
        cells[starts[bisect(walls, word.centre)]].append(word)
    return [cells.get(column) for column in range(len(xs) - 1)]


def _could_be_row(cells: list[list[Word] | None]) -> bool:
    return bool(cells[0] and not cells[0][0].text[0].islower() and any(cells[1:]))


def _with_unruled_tables(blocks: list[Line | Table]) -> Iterator[Line | Table]:
    """Lines whose wide gaps fall one under another are a table."""
    parts = [block.parts() if isinstance(block, Line) else [] for block in blocks]
    stops = sorted({round(part.left, 1) for own in parts for part in own[1:]})
    if stops:
        parts = [block.parts(stops) if isinstance(block, Line) else [] for block in blocks]
    start = 0
    while start < len(blocks):
        end, spans = start + 1, _spans(parts[start])
        while len(spans) > 1 and end < len(blocks) and parts[end]:
            line, gap = parts[end][0], blocks[end].top - blocks[end - 1].bottom
            wider = _spans([*spans, *parts[end]])
            if gap > 2.5 * line.size or len(wider) < max(len(spans), len(parts[end])):
                break
            below = blocks[end + 1].top - line.bottom if end + 1 < len(blocks) else line.size
            starts_tall_cell = line.left > wider[0].right and below < 0.45 * line.size
            if len(parts[end]) == 1 and not (_wraps(line, gap, wider) or starts_tall_cell):
                # A row with only its label is one if the table goes on below it.
                goes_on = end + 1 < len(blocks) and len(parts[end + 1]) > 1
                if not goes_on or line.text.endswith(":") or len(_spans([*wider, *parts[end + 1]])) != len(wider):
                    break
            end, spans = end + 1, wider
        if len(spans) > 1 and (end - start > 1 or not _is_prose(parts[start])):
            yield from _unruled_table(parts[start:end], spans)
        else:
            yield blocks[start]
        start = end


def _is_prose(parts: list[Line]) -> bool:
    """Whether a lone line's gaps are only those after labels and around boxes."""
    return all(before.text.endswith((":", *BOXES)) or part.text.startswith(BOXES) for before, part in pairwise(parts))


def _spans(areas: Sequence[Area]) -> list[Area]:
    spans: list[Area] = []
    for area in sorted(areas, key=lambda area: area.left):
        if spans and area.left < spans[-1].right:
            spans[-1] = Area.over([spans[-1], area])
        else:
            spans.append(area)
    return spans


def _wraps(line: Line, gap: float, spans: list[Area]) -> bool:
    """Whether the line goes on with a cell of the line above."""
    if gap > 0.45 * line.size:
        return False
    return line.left > spans[0].right or line.text[0].islower() or line.text[0] == "("


def _unruled_table(lines: list[list[Line]], spans: list[Area]) -> Iterator[Line | Table]:
    walls = [span.left for span in spans[1:]]
    sides = [[part for parts in lines for part in parts if bisect(walls, part.left) == at] for at in range(len(spans))]
    if all(len(side) > 2 and _is_running_text(side) for side in sides):  # columns, drawn line by line across the page
        yield from (line for side in sides for line in side)
        return
    rows: list[list[list[Word]]] = []
    gaps = [below[0].top - max(part.bottom for part in above) for above, below in pairwise(lines)]
    for at, parts in enumerate(lines):
        first = parts[0]
        # Where a cell is centred beside a taller one, their lines overlap.
        goes_on = at and (gaps[at - 1] < -0.3 * first.size or _wraps(first, gaps[at - 1], spans))
        goes_on = goes_on or (len(rows) > 1 and not rows[-1][0] and gaps[at - 1] < 0.45 * first.size)
        if goes_on and len(parts) > 1 and first.left < walls[0] and rows[-1][0]:
            goes_on = all(part.text[0].islower() for part in parts) and len(lines[at - 1][0].words) > 1
        if not goes_on:
            rows.append([[] for _ in spans])
        for part in parts:
            rows[-1][bisect(walls, part.left)] += part.words
    yield Table(*Area.over(part for parts in lines for part in parts).edges(), [list(row) for row in rows])


def _is_running_text(lines: list[Line]) -> bool:
    wrapped = sum(line.text[0].islower() and not SENTENCE_END.search(above.text) for above, line in pairwise(lines))
    return wrapped >= 0.4 * len(lines) and sum(len(line.words) for line in lines) >= 4 * len(lines)

"""Charts as SVG files, drawn as the report draws them."""

from __future__ import annotations

import math
import re
import textwrap
import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

BLUE, PALE, ORANGE, INK, GREY, RULE = "#4a8fbd", "#d3e1eb", "#e69f00", "#1d2529", "#5b666c", "#dfe1dd"
_WIDTH, _MARGIN, _ROW = 760, 16, 24
_LONGEST_INTERVAL = 1.6  # times the longest bar; a tiny group's would leave no room for the others
_ARROWHEAD, _END_TICK = "m-6 -4l6 4l-6 4", "m0 -3v6"  # path data for the right end of an interval
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


class Bar(NamedTuple):
    label: str
    value: float
    text: str  # the value in words, to its right
    total: float = 0  # a pale bar behind it
    interval: tuple[float, float] | None = None


class Point(NamedTuple):
    x: float
    y: float
    label: str
    interval: tuple[float, float] | None = None
    slight: bool = False  # it rests on too little to set the scale or join the line
    marked: bool = False


def text_width(text: str, size: int = 13) -> float:
    """A generous guess, since the font is the viewer's."""
    capitals = sum(character.isupper() for character in text)
    full_width = sum(unicodedata.east_asian_width(character) in ("W", "F") for character in text)
    return size * (0.56 * len(text) + 0.16 * (capitals + 3 * full_width))


def fitted(text: str, width: float, size: int = 13) -> str:
    """A label loses its end, never its start."""
    if text_width(text, size) <= width:
        return text
    text = text[: int(width)]
    while len(text) > 1 and text_width(text + "…", size) > width:
        text = text[:-1]
    return text + "…"


class Figure:
    """A title, shapes, and then a caption. Text enters only as an element's text, so it cannot become markup."""

    def __init__(self, title: str, width: int = _WIDTH) -> None:
        self._root = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "font-family": "Arial, sans-serif"})
        self._width = width
        SubElement(self._root, "title").text = _NOT_XML.sub(" ", title)
        SubElement(self._root, "rect", width="100%", height="100%", fill="white")
        self._body = SubElement(self._root, "g", transform=f"translate({_MARGIN} 48)")
        self.text(0, -20, fitted(title, width, 16), size=16)

    def shape(self, tag: str, **attributes: float | str) -> Element:
        written = {
            name.replace("_", "-"): value if isinstance(value, str) else f"{value:.1f}"
            for name, value in attributes.items()
        }
        return SubElement(self._body, tag, written)

    def text(self, x: float, y: float, text: str, anchor: str = "start", size: int = 13, fill: str = INK) -> None:
        self.shape("text", x=x, y=y, text_anchor=anchor, font_size=str(size), fill=fill).text = _NOT_XML.sub(" ", text)

    def finished(self, bottom: float, caption: str) -> bytes:
        """The file, given where the shapes end."""
        for line in textwrap.wrap(caption, self._width // 7):
            bottom += 18
            self.text(0, bottom + 4, line, size=12, fill=GREY)
        width, height = self._width + 2 * _MARGIN, round(bottom) + 68
        self._root.attrib |= {"width": str(width), "height": str(height), "viewBox": f"0 0 {width} {height}"}
        return tostring(self._root, encoding="utf-8", xml_declaration=True)


def bar_chart(title: str, caption: str, bars: Sequence[Bar]) -> bytes:
    figure = Figure(title)
    left = min(380, max(text_width(bar.label) for bar in bars)) + 10
    room = _WIDTH - left - 10 - max(text_width(bar.text, 12) for bar in bars)
    longest = max(1e-9, *(max(bar.value, bar.total) for bar in bars))
    highest = max((bar.interval[1] for bar in bars if bar.interval), default=0)
    most = max(longest, min(highest, _LONGEST_INTERVAL * longest))

    def length(value: float) -> float:
        return min(value / most, 1) * room

    for row, bar in enumerate(bars):
        middle = (row + 0.5) * _ROW
        figure.text(0, middle + 4, fitted(bar.label, left - 9))
        for value, colour in (bar.total, PALE), (bar.value, BLUE):
            if value:
                figure.shape("rect", x=left, y=middle - 7, width=length(value), height=14, fill=colour)
        if bar.interval:
            low, high = (left + length(limit) for limit in bar.interval)
            end = _ARROWHEAD if bar.interval[1] > most else _END_TICK
            figure.shape("path", d=f"M{low:.1f} {middle - 3}v6m0 -3H{high:.1f}{end}", stroke=INK, fill="none")
        figure.text(_WIDTH, middle + 4, bar.text, "end", 12, GREY)
    if highest > most:
        caption += " An arrow marks an interval that goes on past the scale."
    return figure.finished(len(bars) * _ROW, caption)


def _round_ticks(low: float, high: float) -> list[float]:
    """About four steps of 1, 2 or 5 times a power of ten, which cover `low` to `high`."""
    rough = (high - low or abs(high) or 1) / 4
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
    first = math.floor(low / step)
    return [round(at * step, 12) for at in range(first, max(math.ceil(high / step), first + 1) + 1)]


def line_chart(title: str, caption: str, points: Sequence[Point], written: Callable[[float], str]) -> bytes:
    """`written` gives a value of y as text. With intervals, the axis starts at 0."""
    figure, left, height = Figure(title), 56, 240
    firm = [point for point in points if not point.slight]
    limits = [(point.x, *point.interval) for point in firm if point.interval]
    values = [point.y for point in firm or points] + [high for _, _, high in limits]
    ticks = _round_ticks(0 if points[0].interval else min(values), max(values))

    def across(x: float) -> float:
        return left + 24 + (x - points[0].x) / (points[-1].x - points[0].x or 1) * (_WIDTH - left - 56)

    def up(y: float) -> float:
        return height - (y - ticks[0]) / (ticks[-1] - ticks[0]) * (height - 10)

    def through(pairs: list[tuple[float, float]]) -> str:
        return " ".join(f"{across(x):.1f},{up(y):.1f}" for x, y in pairs)

    for tick in ticks:
        figure.shape("line", x1=left, x2=_WIDTH, y1=up(tick), y2=up(tick), stroke=RULE)
        figure.text(left - 8, up(tick) + 4, written(tick), "end", 12, GREY)
    if limits:
        outline = [(x, high) for x, _, high in limits] + [(x, low) for x, low, _ in reversed(limits)]
        figure.shape("polygon", points=through(outline), fill=PALE, fill_opacity=0.7)
    line = through([(point.x, point.y) for point in firm])
    figure.shape("polyline", points=line, fill="none", stroke=BLUE, stroke_width=2)

    labelled = -math.inf
    for point in points:
        x = across(point.x)
        if x - labelled >= text_width(point.label, 12) + 24:
            labelled = x
            figure.text(x, height + 20, point.label, "middle", 12, GREY)
        if point.y > ticks[-1]:
            figure.shape("path", d=f"M{x:.1f} 0l5 8h-10z", fill="white", stroke=BLUE)
        elif point.marked:
            figure.shape("circle", cx=x, cy=up(point.y), r=6, fill=ORANGE)
        elif point.slight or len(points) <= 40:
            figure.shape("circle", cx=x, cy=up(point.y), r=3, fill="white" if point.slight else BLUE, stroke=BLUE)
    if any(point.y > ticks[-1] for point in points):
        caption += " A triangle marks one above the scale."
    return figure.finished(height + 26, caption)

"""A cohort's flow diagram as a figure for a paper."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence

from termloom._export.svg import GREY, INK, PALE, Figure
from termloom._query import Study
from termloom._query.cohorts import flow_of, outermost

_WIDTH, _BOX, _SIDE_BOX = 620, 340, 220
_LINE, _PADDING, _GAP = 18, 11, 14
_LETTERS = 42  # in a box's line


def flow_figure(study: Study) -> bytes:
    """A diagram for each of the outermost conditions, one below the other."""
    figure, conditions, bottom = Figure(f"Selection of {study.finder.unit}s", _WIDTH), outermost(study.conditions), 0.0
    for number, condition in enumerate(conditions):
        if len(conditions) > 1:
            bottom += (3 if number else 1) * _LINE
            figure.text(0, bottom - 8, condition.name, size=14)
        steps = list(flow_of(study, condition))
        for step in steps:
            if step is not steps[0]:
                reasons = [f"{len(ids):,} {why}" for why, ids in step.excluded.items()]
                bottom = _arrow(figure, bottom, [f"Excluded (n = {sum(map(len, step.excluded.values())):,})", *reasons])
            lines = [*textwrap.wrap(step.label, _LETTERS), f"n = {len(step.left):,}"]
            bottom = _box(figure, 0, bottom, _BOX, lines, PALE if step is steps[-1] else "white")
    caption = "Not stated: no note says that the patient meets the criterion, which does not show that they do not."
    return figure.finished(bottom + 4, caption)


def _box(figure: Figure, left: float, top: float, width: float, lines: Sequence[str], fill: str) -> float:
    """Gives where the box ends."""
    height = len(lines) * _LINE + 2 * _PADDING
    figure.shape("rect", x=left, y=top, width=width, height=height, fill=fill, stroke=INK)
    for number, line in enumerate(lines):
        colour = GREY if left and number else INK
        figure.text(left + width / 2, top + _PADDING + number * _LINE + 13, line, "middle", fill=colour)
    return top + height


def _arrow(figure: Figure, top: float, excluded: Sequence[str]) -> float:
    """An arrow down, with a branch to the box of those who are excluded. Gives where it ends."""
    middle, side = _BOX / 2, _WIDTH - _SIDE_BOX
    bottom = _box(figure, side, top + _GAP, _SIDE_BOX, excluded, "white") + _GAP
    branch = (top + bottom) / 2
    figure.shape("path", d=f"M{middle} {top}V{bottom}M{middle} {branch}H{side}", stroke=INK, fill="none")
    figure.shape("path", d=f"M{middle} {bottom}l-4 -8h8zM{side} {branch}l-8 -4v8z", fill=INK)
    return bottom

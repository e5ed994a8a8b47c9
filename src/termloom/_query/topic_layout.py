"""Where each topic's disc and name stand on the map, for the page and for the exported figure."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import polars as pl

CAPTION = (
    "Area shows share of text. Topics that share words tend to stand together, but are spread out to fit their names."
)
NARROW_CAPTION = "Area shows share of text. Topics that share words tend to stand together. The list gives their names."
WIDTH, NARROW_WIDTH = 1120, 360

NAME_WIDTH, _NAME_HEIGHT = 124, 30  # two lines, below the disc
_MOST_NAMED, _NUMBER_WIDTH = 120, 20
_ROOM = 2.0  # the map's area, over that of what stands on it
_ROUNDS, _GROWTH = 600, (1, 1.15, 1.3, 1.5, 1.8, 2.2)


class TopicMap(NamedTuple):
    height: int
    discs: pl.DataFrame  # a row for each topic: `left`, `top` and `radius`, and whether it is `named`


def lay_out_topics(topics: pl.DataFrame, narrow: bool = False) -> TopicMap:
    """Lay out topics that have a `share`, and `x` and `y` in the unit square.

    The largest have room for a name. A `narrow` map has room only for their numbers.
    """
    shares, width = topics["share"].to_numpy(), NARROW_WIDTH if narrow else WIDTH
    named = np.argsort(np.argsort(-shares, kind="stable")) < (0 if narrow else _MOST_NAMED)
    radius = np.maximum(np.sqrt(shares * min(10_000 if narrow else 30_000, 900 * len(shares) + 6000)), 3)
    across, name_height = np.maximum(2 * radius, narrow * _NUMBER_WIDTH), named * _NAME_HEIGHT
    sizes = np.stack([np.maximum(across, named * NAME_WIDTH), across + name_height], axis=1) + 4
    least_height = max(340, _ROOM * sizes.prod(axis=1).sum() / width)

    # Ranks spread a crowd over the map and keep its order; the places themselves keep some of its gaps.
    places = topics.select("x", "y").fill_null(0.5).to_numpy()
    ranks = (np.argsort(np.argsort(places, axis=0, kind="stable"), axis=0) + 0.5) / max(len(shares), 1)
    for growth in _GROWTH:  # boxes can jam, and then need a taller map
        frame = np.array([width, int(growth * least_height)])
        centres, is_clear = _spread_out((0.3 * places + 0.7 * ranks) * frame, sizes, frame)
        if is_clear:
            break
    discs = {"left": centres[:, 0].round(1), "top": (centres[:, 1] - name_height / 2).round(1)}
    return TopicMap(int(frame[1]), pl.DataFrame(discs | {"radius": radius.round(1), "named": named}))


def _spread_out(centres: np.ndarray, sizes: np.ndarray, frame: np.ndarray) -> tuple[np.ndarray, bool]:
    """Push overlapping boxes apart, each pair the shorter way, within the frame. Also says whether all are apart."""
    x, y = centres.T.astype(np.float32)
    width, height = sizes.T.astype(np.float32)
    reach_x, reach_y = (width[:, None] + width) / 2, (height[:, None] + height) / 2
    np.fill_diagonal(reach_x, 0)
    is_clear = False
    for _ in range(min(_ROUNDS, 20_000_000 // max(len(x), 1) ** 2)):
        x, y = x.clip(width / 2, frame[0] - width / 2), y.clip(height / 2, frame[1] - height / 2)
        apart_x, apart_y = x[:, None] - x, y[:, None] - y
        one, other = np.nonzero((abs(apart_x) < reach_x - 2) & (abs(apart_y) < reach_y - 2))
        if is_clear := not len(one):
            break
        tie = np.sign(one - other) / 100
        dx, dy = apart_x[one, other] + tie, apart_y[one, other] + tie
        over_x, over_y = reach_x[one, other] - abs(dx), reach_y[one, other] - abs(dy)
        sideways = over_x / reach_x[one, other] < over_y / reach_y[one, other]
        x = x + np.bincount(one, 0.6 * sideways * over_x * np.sign(dx), len(x)).astype(np.float32)
        y = y + np.bincount(one, 0.6 * ~sideways * over_y * np.sign(dy), len(y)).astype(np.float32)
    return np.stack([x, y], axis=1).astype(np.float64).clip(sizes / 2, frame - sizes / 2), is_clear

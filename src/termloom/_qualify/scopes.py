"""Giving mentions the flags of the scopes that they start in."""

from __future__ import annotations

import numpy as np
import polars as pl

from termloom._qualify.flags import FLAGS


def with_flags(mentions: pl.DataFrame, scopes: pl.DataFrame) -> pl.DataFrame:
    """Add a column for each flag to a frame with `document` and `start`.

    `scopes` has `document`, `start`, `end`, `flag` and `cue`. One flag's scopes are in order, and do not overlap.
    """
    places = _places(mentions, "start")
    for flag in FLAGS:
        some = scopes.filter(flag=flag)
        latest = np.searchsorted(_places(some, "start"), places, "right") - 1
        ends = np.append(_places(some, "end"), -1)  # the last stands for "no scope yet"
        mentions = mentions.with_columns(pl.Series(flag, places < ends[latest]))
    return mentions


def _places(frame: pl.DataFrame, offset: str) -> np.ndarray:
    """A number for each offset that orders it among all of a shard's documents."""
    return frame["document"].to_numpy().astype(np.int64) << 32 | frame[offset].to_numpy()

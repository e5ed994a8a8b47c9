"""Giving mentions the flags of the scopes that they start in."""

from __future__ import annotations

import numpy as np
import polars as pl

from termloom._settings.cues import FLAGS
from termloom._text.copies import in_passages


def with_flags(mentions: pl.DataFrame, scopes: pl.DataFrame) -> pl.DataFrame:
    """Add a column for each flag to a frame with `document` and `start`, and the `cue` or cues that set them.

    `scopes` is the qualify stage's table. One flag's scopes are in order, and do not overlap.
    """
    places, cues = _places(mentions, "start"), {}
    for flag in FLAGS:
        some = scopes.filter(flag=flag)
        latest = np.searchsorted(_places(some, "start"), places, "right") - 1
        ends = np.append(_places(some, "end"), -1)  # the last stands for "no scope yet"
        inside = places < ends[latest]
        if "end" in mentions:  # "influenza vaccine" makes the influenza hypothetical, but not the vaccine
            closed = np.append(some["closed"].to_numpy(), False)
            inside &= ~closed[latest] | (_places(mentions, "end") <= ends[latest])
        mentions = mentions.with_columns(pl.Series(flag, inside))
        cues[flag] = some["cue"].gather(pl.Series(np.where(inside, latest, -1)).replace(-1, None))
    joined = pl.DataFrame(cues).select(pl.concat_str(FLAGS, separator="; ", ignore_nulls=True).replace("", None))
    return mentions.with_columns(cue=joined.to_series())


def is_negated(places: pl.DataFrame, scopes: pl.DataFrame) -> np.ndarray:
    """For each row with a `document` and a `start`, that one flag. It is quicker than `with_flags`."""
    return in_passages(places["document"].to_numpy(), places["start"].to_numpy(), scopes.filter(flag="negated"))


def _places(frame: pl.DataFrame, offset: str) -> np.ndarray:
    """A number for each offset that orders it among all of a shard's documents."""
    return frame["document"].to_numpy().astype(np.int64) << 32 | frame[offset].to_numpy()

"""The screen stage: copied passages, which count only where they first stand, and noise, which never counts."""

from __future__ import annotations

from itertools import product

import polars as pl

from termloom._pipeline.job import Job
from termloom._pipeline.loading import load_counted, load_tokens
from termloom._store.layout import empty
from termloom._store.stage import Stage
from termloom._text.copies import SeenWindows, copied_words, in_passages, windows_of
from termloom._text.counts import count_words
from termloom._text.noise import find_noise

_ACTIVITY = "Finding copied passages"


def screen_text(job: Job, wanted: bool) -> None:
    """Unless it is `wanted`, the stage says that there is none of either."""
    text = job.stages["text"]
    stage = job.stage("screen", text, wanted)
    if stage.finished:
        return
    if wanted:
        seen = SeenWindows()
        for shard, windows in enumerate(job.map_shards(_ACTIVITY, _screen, job.stages["corpus"], text, stage)):
            stage.write("passages", seen.copied_passages(windows), shard)
    else:
        for shard, table in product(range(job.shards), ("passages", "noise")):
            stage.write(table, empty(table), shard)
    words, documents = map(sum, zip(*job.map_shards(_ACTIVITY, _count_copied, text, stage), strict=True))
    stage.finish({"words": words, "documents": documents})


def _screen(shard: int, corpus: Stage, text: Stage, stage: Stage) -> pl.DataFrame:
    """Write the shard's noise, and give the windows of its counted documents."""
    stage.write("noise", find_noise(corpus.read("texts", shard)["text"].to_list()), shard)
    windows = windows_of(load_tokens(text, shard))
    return windows.filter(load_counted(text, shard)[windows["document"].to_numpy()])


def _count_copied(shard: int, text: Stage, stage: Stage) -> tuple[int, int]:
    """Gives the numbers of copied words, and of documents that have any."""
    tokens = load_tokens(text, shard)
    copied = tokens.where(in_passages(tokens.document, tokens.start, stage.read("passages", shard)))
    sizes = copied_words(copied, text.read("sizes", shard)["words"].to_numpy())
    stage.write("copied_types", count_words(copied).filter(pl.col("count") > 0), shard)
    stage.write("copied_sizes", sizes, shard)
    return int(sizes["words"].sum()), int((sizes["words"] > 0).sum())

"""The shares stage: every document's topics, inferred a shard at a time."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

import polars as pl

from termloom._bags.bags import Bags
from termloom._pipeline.job import Job
from termloom._store.stage import Stage, damaged

if TYPE_CHECKING:
    from termloom._topics.inference import Model


def infer_shares(job: Job) -> None:
    bags, topics = job.stages["bags"], job.stages["topics"]
    stage = job.stage("shares", bags, topics)
    if not stage.finished:
        size = job.stages["vocabulary"].read("items").height
        unknown = sum(job.map_shards("Inferring topics", _infer_shard, bags, topics, size, stage))
        stage.finish({"no_known_tokens": unknown})


@lru_cache(maxsize=1)
def _load_model(topics: Stage, size: int) -> Model:
    from termloom._topics.inference import Model  # it loads Numba

    phi, alpha = topics.read_array("phi"), topics.read_array("alpha")
    if phi.shape != (size, topics.summary["topics"]) or alpha.shape != phi.shape[1:] or not (alpha > 0).all():
        raise damaged(topics.path)
    return Model(phi, alpha)


def _infer_shard(shard: int, bags: Stage, topics: Stage, size: int, stage: Stage) -> int:
    """Gives the number of documents with no known tokens."""
    rows = bags.read("bags", shard)
    shares = _load_model(topics, size).shares(Bags.from_lists(rows["tokens"], size))
    columns = {f"topic_{topic}": column for topic, column in enumerate(shares.round(9).T, 1)}
    table = rows.select(**columns, no_known_tokens=pl.col("tokens").list.len() == 0)
    stage.write("mixtures", table, shard)
    return int(table["no_known_tokens"].sum())

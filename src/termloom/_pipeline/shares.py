"""The shares stage: every document's topics, inferred a shard at a time."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from termloom._pipeline.job import Job
from termloom._pipeline.vectors import as_matrix
from termloom._store.stage import Stage, damaged
from termloom._topics.bags import Bags

if TYPE_CHECKING:
    from termloom._topics.inference import Model

_SHARE_UNITS = 1_000_000  # finer digits say nothing, and would be most of the table's size on disk


def infer_shares(job: Job) -> None:
    bags, vectors, topics = job.stages["bags"], job.stages.get("vectors"), job.stages["topics"]
    stage = job.stage("shares", bags, vectors, topics)
    if not stage.finished:
        size = job.stages["vocabulary"].read("items").height
        unknown = sum(job.map_shards("Inferring topics", _infer_shard, bags, vectors, topics, size, stage))
        stage.finish({"no_known_tokens": unknown})


@lru_cache(maxsize=1)
def _load_model(topics: Stage, size: int) -> Model:
    from termloom._topics.guide import Guide  # these load SciPy and Numba
    from termloom._topics.inference import Model

    phi, alpha = topics.read_array("phi"), topics.read_array("alpha")
    if phi.shape != (size, topics.summary["topics"]) or alpha.shape != phi.shape[1:] or not (alpha > 0).all():
        raise damaged(topics.path)
    if not topics.holds("guide"):
        return Model(phi, alpha)
    try:
        guide = Guide.from_tables(topics.read("token_features"), topics.read("guide"), topics.summary["leaning"])
    except ValueError:
        raise damaged(topics.path) from None
    if (guide.features.of_tokens.shape[0], guide.weights.shape[1]) != phi.shape:
        raise damaged(topics.path)
    return Model(phi, alpha, guide)


def _infer_shard(shard: int, bags: Stage, vectors: Stage | None, topics: Stage, size: int, stage: Stage) -> int:
    """Gives the number of documents with no known tokens."""
    lists = bags.read("bags", shard)["tokens"]
    encoded = as_matrix(vectors.read("document_vectors", shard)) if vectors else None
    shares = _rounded(_load_model(topics, size).shares(Bags.from_lists(lists, size), encoded))
    blank = lists.list.len().to_numpy() == 0
    if not topics.summary["blank_gets_prior"]:
        shares[blank] = 0
    columns = {f"topic_{topic}": column for topic, column in enumerate(shares.T, 1)}
    stage.write("mixtures", pl.DataFrame(columns | {"no_known_tokens": blank}), shard)
    return int(blank.sum())


def _rounded(shares: np.ndarray) -> np.ndarray:
    """Documents by topics, in whole units. The largest share takes up the difference, so that each row sums to 1."""
    units = np.round(shares.astype(np.float64) * _SHARE_UNITS)
    units[np.arange(len(units)), units.argmax(axis=1)] += _SHARE_UNITS - units.sum(axis=1)
    return units / _SHARE_UNITS

"""Filling the context stage: which tokens promote which."""

from __future__ import annotations

import polars as pl

from termloom._pipeline.job import Job
from termloom._store import Stage
from termloom._topics.bags import Bags
from termloom._topics.context.promotion import promotion_links
from termloom._topics.vocabulary import constituents

_FEW_NEIGHBOURS = 0.05  # of the tokens


def links_of(job: Job, bags: Bags) -> pl.DataFrame:
    """The promotion matrix that these documents give."""
    settings, method, seed = job.settings.context, job.settings.preset.context, job.settings.method.seed
    job.progress("Finding neighbours", 0, 0)
    items = job.model.items
    parts = constituents(items, job.model.forms)
    return promotion_links(bags, items, parts, settings, method, seed, job.workers.threads)


def find_neighbours(job: Job, stage: Stage, bags: Bags) -> None:
    settings, items, links = job.settings.context, job.model.items, links_of(job, bags)
    stage.write("links", links)

    pairs = links.filter(pl.col("source") != pl.col("target")).sort("source", -pl.col("weight"), "target")
    tokens = items["token"]
    named = pairs.with_columns(token=tokens.gather(pairs["source"]), neighbour=tokens.gather(pairs["target"]))
    stage.write("neighbours", named.with_columns(pl.col(pl.Float64).round(4)))

    linked, warnings = pairs["source"].n_unique(), []
    if settings.promotion != "none" and linked < _FEW_NEIGHBOURS * bags.size:
        warnings.append(
            f"Only {linked:,} of {bags.size:,} tokens have neighbours, so the model is close to plain LDA. "
            "More text, lower thresholds or --vectors would add some."
        )
    source = "vectors" if settings.vectors else "encoder" if settings.encoder else settings.embedding
    stage.finish({"embedding": source, "tokens_with_neighbours": linked}, warnings)

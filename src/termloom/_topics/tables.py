"""A fit, described in tables."""

from __future__ import annotations

import numpy as np
import polars as pl

from termloom._bags.bags import Bags
from termloom._topics import coherence, diagnostics
from termloom._topics.fitting import Fit
from termloom._topics.ranking import RANKINGS

_LEAST_SHARE = 0.05


def describe_topics(
    fit: Fit, bags: Bags, vocabulary: pl.DataFrame, stability: np.ndarray | None, ranking: str
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A row for each topic, and a row for each of its best tokens."""
    phrase = vocabulary["token"].str.contains("_").to_numpy()
    ranked = RANKINGS[ranking](fit.counts, fit.model.phi, bags, phrase)
    best = pl.concat(
        vocabulary[tokens].with_columns(
            topic_id=topic + 1,
            weight=weights.round(8),
            frequency=fit.counts[tokens, topic].astype(np.float64).round(2),
        )
        for topic, (tokens, weights) in enumerate(ranked)
    )
    shared = [coherence.shared_documents(bags, tokens[: coherence.TOP]) for tokens, _ in ranked]
    sizes, points = fit.counts.sum(axis=0, dtype=np.float64), diagnostics.topic_map(fit.counts)
    quality = {
        "topic_id": np.arange(1, len(ranked) + 1),
        "share": sizes / sizes.sum(),
        "umass": np.round([coherence.umass(some) for some in shared], 6),
        "npmi": np.round([coherence.npmi(some, len(bags)) for some in shared], 6),
        "stability": None if stability is None else stability.round(3),
        "flags": pl.Series(diagnostics.flags(fit.counts, fit.model.expected_counts(bags), shared), dtype=pl.String),
        "x": points[:, 0].round(3),
        "y": points[:, 1].round(3),
    }
    return pl.DataFrame(quality), best


def main_topics(fit: Fit, bags: Bags, vocabulary: pl.DataFrame) -> pl.DataFrame:
    """For each token, the topics that hold most of its uses."""
    within = fit.counts / np.maximum(bags.frequency, 1)[:, None].astype(np.float32)
    token, topic = np.nonzero(within >= _LEAST_SHARE)
    share = within[token, topic].astype(np.float64).round(4)
    held = vocabulary[token].with_columns(row=token, topic_id=topic + 1, share=share)
    return held.sort("row", -pl.col("share"), "topic_id")

"""A fit, described in tables."""

from __future__ import annotations

from concurrent.futures import Executor

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from termloom._topics import coherence, diagnostics
from termloom._topics.bags import Bags
from termloom._topics.context.embeddings import unit
from termloom._topics.features import Features
from termloom._topics.fitting import Fit
from termloom._topics.ranking import RANKINGS
from termloom._topics.titling import title_choices

_PLACE_DIMENSIONS = 100


def describe_topics(
    fit: Fit,
    bags: Bags,
    vectors: np.ndarray,
    vocabulary: pl.DataFrame,
    stability: np.ndarray | None,
    ranking: str,
    threads: Executor,
) -> dict[str, pl.DataFrame]:
    """The quality, best_tokens and title_choices tables."""
    pending = threads.submit(_of_documents, fit, bags, vectors, vocabulary)
    ranked = RANKINGS[ranking](fit.counts, fit.model.phi, bags, vocabulary["token"].to_list())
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
    expected, shares, places = pending.result()
    quality = {
        "topic_id": np.arange(1, len(ranked) + 1),
        "share": sizes / sizes.sum(),
        "umass": np.round([coherence.umass(some) for some in shared], 6),
        "npmi": np.round([coherence.npmi(some, len(bags)) for some in shared], 6),
        "stability": None if stability is None else stability.round(3),
        "flags": pl.Series(diagnostics.flags(fit.counts, expected, shared), dtype=pl.String),
        "x": points[:, 0].round(3),
        "y": points[:, 1].round(3),
        "place": places,
    }
    choices = title_choices(shares, bags, vocabulary, ranked)
    return {"quality": pl.DataFrame(quality), "best_tokens": best, "title_choices": choices}


def _of_documents(
    fit: Fit, bags: Bags, vectors: np.ndarray, vocabulary: pl.DataFrame
) -> tuple[np.ndarray, np.ndarray, pl.Series]:
    """The documents' expected counts and shares, and the topics' places."""
    guide = fit.model.guide
    features = guide.features if guide else Features.learn(bags, vocabulary["token"].to_list(), vectors)
    expected, shares = fit.model.counts_and_shares(bags, vectors)
    return expected, shares, _places(expected, features.words(bags))


def _places(expected: np.ndarray, words: csr_array) -> pl.Series:
    """A vector for each topic, such that two are near if their documents have much the same words and stems."""
    shares = expected / np.maximum(expected.sum(axis=1, keepdims=True), 1e-9)
    centres = unit((words.T @ shares).T).astype(np.float64)
    centres -= centres.mean(axis=0)
    values, axes = np.linalg.eigh(centres @ centres.T)
    return pl.Series((axes * np.sqrt(values.clip(0)))[:, -_PLACE_DIMENSIONS:].round(5)).arr.to_list()


def token_counts(fit: Fit) -> pl.DataFrame:
    """The `count` of each token's `id` in each topic that has any."""
    token, topic = np.nonzero(fit.counts)
    return pl.DataFrame(
        {"id": token, "topic_id": topic + 1, "count": fit.counts[token, topic].astype(np.float64).round(4)}
    )

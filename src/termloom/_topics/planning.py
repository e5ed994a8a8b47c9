"""Where a fit starts, and what it leans towards: clusters, the user's themes, or an earlier run's topics."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from termloom._topics.bags import Bags
from termloom._topics.features import Features
from termloom._topics.guide import Guide
from termloom._topics.sizes import usual_topics
from termloom._topics.start import UNCLAIMED, Space, document_clusters, ward_centres, without_repeats

# What a document's leanings add to its prior, as a share of its length: while sampling, and then in its shares.
# Sampling must leave a document free to mix topics, or each topic would become a cluster's whole vocabulary.
# Concepts and an encoder bring what the tokens lack, so clusters that rest on them are worth more.
_WORTH_OF_CLUSTERS, _WORTH_WITH_CONCEPTS, _WORTH_WITH_ENCODER = (0.02, 0.25), (0.02, 0.6), (0.02, 1.0)
_WORTH_OF_THEMES = 0.3, 0.5
_SURE = 0.3  # a document with this score is wholly its themes'
_SHARPNESS = 3  # how strongly a document's best theme wins over its others


@dataclass(frozen=True)
class Plan:
    topics: int
    guide: Guide | None = None
    clusters: np.ndarray | None = None  # the topic in which each document's tokens start; at random without
    leanings: np.ndarray | None = None  # documents by topics, for the sampler


class Planner:
    """`vectors` has the encoder's row for each document, or no columns. Only the `originals` shape the clusters."""

    def __init__(self, bags: Bags, tokens: Sequence[str], vectors: np.ndarray, originals: np.ndarray) -> None:
        self._bags, self._vectors, self._originals = bags, vectors, originals
        bags, vectors = bags.take(originals), vectors[originals]
        self._features = Features.learn(bags, tokens, vectors)
        words = self._features.words(bags)
        self._rows = self._features.beside(words, vectors)
        self._space = Space.of(words, self._features.meaning(vectors))
        without_encoder = _WORTH_OF_CLUSTERS if self._features.concepts.is_empty() else _WORTH_WITH_CONCEPTS
        self._worth = _WORTH_WITH_ENCODER if vectors.size else without_encoder

    def clustered(self, topics: int, or_fewer: bool = False) -> Plan:
        """With `or_fewer`, clusters that are much alike become one topic."""
        claims = np.full(len(self._space), UNCLAIMED)
        clusters = document_clusters(self._space.smoothed(topics), topics, claims, 0)
        if or_fewer:
            clusters = without_repeats(clusters, self._rows)
            topics = max(2, clusters.max() + 1)
        return self._plan(np.eye(topics, dtype=np.float32)[clusters], self._worth)

    def themed(self, topics: int, hits: np.ndarray) -> Plan:
        """The first topics are the themes. `hits` counts their phrases, documents by themes."""
        scores, themes = self._theme_scores(topics, hits[self._originals]), hits.shape[1]
        sureness = np.minimum(scores.max(axis=1, keepdims=True) / _SURE, 1)
        sharpened = scores**_SHARPNESS
        targets = np.zeros((len(scores), topics), np.float32)
        targets[:, :themes] = sureness * sharpened / np.maximum(sharpened.sum(axis=1, keepdims=True), 1e-12)
        if topics > themes:
            vectors, unsure = self._space.smoothed(topics), sureness[:, 0] < 1
            centres = ward_centres(vectors[unsure] if unsure.sum() >= topics - themes else vectors, topics - themes)
            targets[np.arange(len(vectors)), themes + (vectors @ centres.T).argmax(axis=1)] = 1 - sureness[:, 0]
        return self._plan(targets, _WORTH_OF_THEMES)

    def _theme_scores(self, topics: int, hits: np.ndarray) -> np.ndarray:
        """A document may be about a theme in other words, so ask its neighbours and the words that go with the hits."""
        own = (hits / (hits.sum(axis=1, keepdims=True) + 1)).astype(np.float32)
        averaging = self._space.averaging(topics)
        by_words = self._rows @ Guide.learn(self._features, self._rows, own, 0).weights
        return (2 * (averaging @ (averaging @ own)) + by_words.clip(0)) / 3

    def continued(self, topics: int, claims: np.ndarray, most: int, themed: bool) -> Plan:
        """An earlier run's `topics`, and after them new ones, up to `most` in all.

        `claims` has each earlier document's main topic, and is UNCLAIMED for the new documents.
        """
        from termloom._topics.growth import new_topics  # only an update need load SciPy's graphs

        claims, vectors = claims[self._originals], self._space.smoothed(topics)
        usual_size = len(claims) / usual_topics(self._bags)
        for members in new_topics(self._space, claims, topics, usual_size)[: max(0, most - topics)]:
            claims[members] = topics
            topics += 1
        clusters = document_clusters(vectors, topics, claims, topics)
        return self._plan(np.eye(topics, dtype=np.float32)[clusters], _WORTH_OF_THEMES if themed else self._worth)

    def _plan(self, targets: np.ndarray, worth: tuple[float, float]) -> Plan:
        in_sampling, in_shares = worth
        guide = Guide.learn(self._features, self._rows, targets, in_shares)
        leanings = guide.leanings(self._bags, self._vectors)
        clusters = leanings.argmax(axis=1)
        clusters[self._originals] = targets.argmax(axis=1)
        return Plan(targets.shape[1], guide, clusters, leanings * (in_sampling / in_shares))

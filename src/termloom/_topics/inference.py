"""Documents' topic shares under fitted topics. A document's result depends on no other document."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from termloom._topics.bags import Bags
from termloom._topics.guide import Guide
from termloom._topics.kernels import fold_in
from termloom._topics.lanes import aligned_zeros
from termloom._topics.sampler import padded

_ROUNDS = 30


@dataclass(frozen=True)
class FittedTopics:
    """Fitted topics: all that is needed to give any document its shares.

    `vectors` has an encoder's row for each document, where the guide was learnt with one.
    """

    phi: np.ndarray  # tokens by topics; each column sums to 1
    alpha: np.ndarray  # each topic's prior weight in a document
    guide: Guide | None = None

    def counts_and_shares(self, bags: Bags, vectors: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Documents by topics: how many of the document's tokens each topic is expected to hold; and its `shares`."""
        priors = self._priors(bags, vectors)
        expected = self._fold_in(bags, priors)
        weights = expected + priors
        return expected, weights / weights.sum(axis=1, keepdims=True)

    def shares(self, bags: Bags, vectors: np.ndarray | None = None) -> np.ndarray:
        """Documents by topics, in rows that sum to 1. A document with no tokens gets the prior."""
        return self.counts_and_shares(bags, vectors)[1]

    def _priors(self, bags: Bags, vectors: np.ndarray | None) -> np.ndarray:
        if self.guide is None:
            return np.tile(self.alpha, (len(bags), 1))
        return self.alpha + self.guide.leanings(bags, np.zeros((len(bags), 0)) if vectors is None else vectors)

    def _fold_in(self, bags: Bags, priors: np.ndarray) -> np.ndarray:
        counts = bags.counts
        bounds, tokens = counts.indptr.astype(np.int64), counts.indices.astype(np.uint32)
        priors = padded(priors)
        expected, room = np.zeros_like(priors), aligned_zeros(2, priors.shape[1])
        fold_in(bounds, tokens, counts.data, self._padded_phi, priors, _ROUNDS, expected, room)
        return expected[:, : len(self.alpha)]

    @cached_property
    def _padded_phi(self) -> np.ndarray:
        return padded(self.phi)

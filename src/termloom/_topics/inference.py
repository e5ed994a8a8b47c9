"""Documents' topic shares under fitted topics. A document's result depends on no other document."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from termloom._bags.bags import Bags
from termloom._topics.kernels import fold_in
from termloom._topics.sampler import padded

_ROUNDS = 30


@dataclass(frozen=True)
class Model:
    """Fitted topics: all that is needed to give any document its shares."""

    phi: np.ndarray  # tokens by topics; each column sums to 1
    alpha: np.ndarray  # each topic's prior weight in a document

    def expected_counts(self, bags: Bags) -> np.ndarray:
        """Documents by topics: how many of the document's tokens each topic is expected to hold."""
        counts = bags.counts
        found = fold_in(
            counts.indptr.astype(np.int64),
            counts.indices.astype(np.uint32),
            counts.data,
            self._padded_phi,
            padded(self.alpha),
            _ROUNDS,
        )
        return found[:, : len(self.alpha)]

    def shares(self, bags: Bags) -> np.ndarray:
        """Documents by topics, in rows that sum to 1. A document with no tokens gets the prior."""
        weights = self.expected_counts(bags) + self.alpha
        return weights / weights.sum(axis=1, keepdims=True)

    @cached_property
    def _padded_phi(self) -> np.ndarray:
        return padded(self.phi)

"""The Dirichlet priors, by Minka's fixed-point updates, and the likelihood. All work on histograms of counts."""

from __future__ import annotations

import numpy as np
from scipy.special import digamma, gammaln

from termloom._jit import IN_PLACE, compiled

_ROUNDS, _LARGE = 5, 256
_BETA_RANGE = 1e-3, 1.0
_LEAST_ALPHA = 0.25  # over the number of topics; with less, short notes would lock into a single topic each


class Histograms:
    """How often each count occurs in a chain's raw counts, which is all that the updates and the likelihood need.

    `by_document` and `by_token` have a column for each of the `topics`, and may be padded with zeros.
    """

    def __init__(self, by_document: np.ndarray, by_token: np.ndarray, topics: int) -> None:
        self._topics, self._size = topics, len(by_token)
        self._lengths, self._documents = np.unique(by_document.sum(axis=1), return_counts=True)
        self._totals = by_document.sum(axis=0, dtype=np.float64)[:topics]
        self._topic, self._count, self._times = _tally(by_document, True)
        _, self._token_count, self._token_times = _tally(by_token, False)

    def better_alpha(self, alpha: np.ndarray) -> np.ndarray:
        """Each topic's prior weight in a document, moved a few steps towards the likeliest and kept above a floor."""
        for _ in range(_ROUNDS):
            numerator = digamma(self._count + alpha[self._topic]) - digamma(alpha)[self._topic]
            denominator = (self._documents * (digamma(self._lengths + alpha.sum()) - digamma(alpha.sum()))).sum()
            alpha = np.maximum(
                alpha * np.bincount(self._topic, self._times * numerator, self._topics) / denominator,
                _LEAST_ALPHA / self._topics,
            )
        return alpha

    def better_beta(self, beta: float) -> float:
        """The tokens' one prior weight in a topic, moved a few steps towards the likeliest and kept in range."""
        for _ in range(_ROUNDS):
            numerator = (self._token_times * (digamma(self._token_count + beta) - digamma(beta))).sum()
            denominator = self._size * (digamma(self._totals + self._size * beta) - digamma(self._size * beta)).sum()
            beta = float(np.clip(beta * numerator / denominator, *_BETA_RANGE))
        return beta

    def log_likelihood(self, alpha: np.ndarray, beta: float) -> float:
        """LDA's log p(tokens, topics) per token, on the raw counts, so that every model is on one scale."""
        total = (self._times * (gammaln(self._count + alpha[self._topic]) - gammaln(alpha)[self._topic])).sum()
        total -= (self._documents * (gammaln(self._lengths + alpha.sum()) - gammaln(alpha.sum()))).sum()
        total += (self._token_times * (gammaln(self._token_count + beta) - gammaln(beta))).sum()
        total -= (gammaln(self._totals + self._size * beta) - gammaln(self._size * beta)).sum()
        return float(total / self._totals.sum())


def _tally(counts: np.ndarray, by_column: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(column, count, how many cells hold it) for the positive counts. A large count has an entry for each cell.

    Without `by_column`, the columns are pooled and the first array means nothing.
    """
    small = np.zeros((counts.shape[1] if by_column else 1, _LARGE), np.int64)
    large = np.empty((np.count_nonzero(counts >= _LARGE), 2), np.int64)
    _histogram(counts, by_column, small, large)
    column, count = np.nonzero(small)
    return (
        np.concatenate([column, large[:, 0]]),
        np.concatenate([count, large[:, 1]]),
        np.concatenate([small[column, count], np.ones(len(large))]),
    )


@compiled(**IN_PLACE)
def _histogram(counts: np.ndarray, by_column: bool, small: np.ndarray, large: np.ndarray) -> None:
    """Tally the `small` counts, by column or in one row. List (column, count) for each `large` one."""
    listed = 0
    for row in range(counts.shape[0]):
        for column in range(counts.shape[1]):
            count = int(counts[row, column])
            if count >= _LARGE:
                large[listed, 0], large[listed, 1] = column, count
                listed += 1
            elif count:
                small[column * by_column, count] += 1

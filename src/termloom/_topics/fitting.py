"""Whole fits: one model, the comparison of several sizes, and agreement between seeds."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from termloom._bags.bags import Bags
from termloom._settings.presets import TopicMethod
from termloom._topics.inference import Model
from termloom._topics.kernels import Urn
from termloom._topics.sampler import Sampler, State, probabilities
from termloom._topics.sizes import most_topics, usual_topics
from termloom._topics.start import document_clusters

_TRIAL_SWEEPS, _ENOUGH_GAIN = 300, 0.95
_TRIAL_SIZES = (1 / 3, 1 / 2, 3 / 4, 1, 3 / 2, 2, 3)


class Fit(NamedTuple):
    """Its largest topic comes first."""

    model: Model
    counts: np.ndarray  # tokens by topics, without promotion
    trace: np.ndarray


@dataclass(frozen=True)
class Fitter:
    urn: Urn
    method: TopicMethod
    threads: Executor
    workers: int

    def fit(
        self,
        bags: Bags,
        topics: int,
        sweeps: int,
        seed: int,
        after_round: Callable[[State], None],
        resumed: State | None = None,
        random_start: bool = False,
    ) -> Fit:
        sampler = Sampler(bags, self.urn, topics, seed, self.threads, self.workers)
        from_clusters = self.method.start == "clusters" and not random_start
        state = resumed or sampler.start(document_clusters(bags, topics) if from_clusters else None)
        counts = sampler.run(state, sweeps, after_round, average=self.method.averages_states)
        order = np.argsort(-counts.sum(axis=0, dtype=np.float64), kind="stable")
        return Fit(
            Model(probabilities(counts[:, order], self.urn, state.beta), state.alpha[order]),
            counts[:, order],
            state.trace,
        )

    def compare_sizes(
        self, bags: Bags, sweeps: int, seed: int, after_round: Callable[[State], None]
    ) -> tuple[dict[int, float], int]:
        """Each size's gain, in nats per held-out token, over a single topic; and the least with nearly the best gain.

        A fifth of the documents are held out. Half of each gives its shares, and the other half is predicted.
        """
        held = np.random.default_rng(seed).permutation(len(bags)) < max(1, len(bags) // 5)
        train, test = bags.take(np.flatnonzero(~held)), bags.take(np.flatnonzero(held))
        test = test.where(train.frequency[test.tokens] > 0)
        odd = np.arange(len(test.tokens)) % 2 == 1
        seen, hidden = test.where(~odd), test.where(odd)
        baseline = np.log(train.frequency[hidden.tokens] / len(train.tokens))
        gains = {}
        for topics in sorted(
            {max(2, min(round(usual_topics(bags) * size), most_topics(train))) for size in _TRIAL_SIZES}
        ):
            model = self.fit(train, topics, min(sweeps, _TRIAL_SWEEPS), seed, after_round).model
            shares, document = model.shares(seen), hidden.document
            predicted = sum(shares[document, topic] * model.phi[hidden.tokens, topic] for topic in range(topics))
            gains[topics] = float((np.log(predicted) - baseline).sum() / max(len(baseline), 1))
        best = max(gains.values())
        return gains, min(topics for topics, gain in gains.items() if gain >= best - (1 - _ENOUGH_GAIN) * abs(best))

    def stability(
        self, fit: Fit, bags: Bags, sweeps: int, seeds: list[int], after_round: Callable[[State], None]
    ) -> np.ndarray:
        """Each topic's mean agreement with other fits. They start at random, or they would agree by construction."""
        shares = fit.model.shares(bags)
        refits = (self.fit(bags, shares.shape[1], sweeps, seed, after_round, random_start=True) for seed in seeds)
        return np.mean([_agreement(shares, refit.model.shares(bags)) for refit in refits], axis=0)


def _agreement(shares: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each topic, the correlation of its documents' shares with those of its match in another fit."""
    from scipy.optimize import linear_sum_assignment

    left, right = (some - some.mean(axis=0) for some in (shares, others))
    left, right = (some / np.maximum(np.linalg.norm(some, axis=0), 1e-12) for some in (left, right))
    correlation = left.T @ right
    return correlation[linear_sum_assignment(-correlation)].clip(0, 1)

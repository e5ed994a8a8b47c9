"""Whole fits: one model, and its agreement with those of other seeds."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from termloom._topics.bags import Bags
from termloom._topics.inference import FittedTopics
from termloom._topics.kernels import NO_ANCHORS, Anchors, Urn
from termloom._topics.planning import Plan
from termloom._topics.sampler import Sampler, State, probabilities


class Fit(NamedTuple):
    model: FittedTopics
    counts: np.ndarray  # tokens by topics, without promotion
    trace: np.ndarray

    def by_size(self) -> np.ndarray:
        """The topics' columns, largest first."""
        return np.argsort(-self.counts.sum(axis=0, dtype=np.float64), kind="stable")

    def reordered(self, columns: np.ndarray) -> Fit:
        model = self.model
        guide = model.guide and replace(model.guide, weights=model.guide.weights[:, columns])
        return Fit(
            FittedTopics(model.phi[:, columns], model.alpha[columns], guide), self.counts[:, columns], self.trace
        )


@dataclass(frozen=True)
class Fitter:
    urn: Urn
    averages_states: bool
    threads: Executor
    workers: int

    def fit(
        self,
        bags: Bags,
        plan: Plan,
        sweeps: int | None,
        seed: int,
        after_round: Callable[[State], None],
        resumed: State | None = None,
        anchors: Anchors = NO_ANCHORS,
    ) -> Fit:
        sampler = Sampler(
            bags, self.urn, plan.topics, seed, self.threads, self.workers, leanings=plan.leanings, anchors=anchors
        )
        state = resumed or sampler.start(plan.clusters)
        counts = sampler.run(state, sweeps, after_round, average=self.averages_states)
        return Fit(
            FittedTopics(probabilities(counts, self.urn, state.beta, anchors), state.alpha, plan.guide),
            counts,
            state.trace,
        )

    def stability(
        self, shares: np.ndarray, bags: Bags, sweeps: int | None, seeds: list[int], after_round: Callable[[State], None]
    ) -> np.ndarray:
        """Each topic's mean agreement with other fits. They have no plan, or they would agree by construction."""
        refits = (self.fit(bags, Plan(shares.shape[1]), sweeps, seed, after_round) for seed in seeds)
        return np.mean([_agreement(shares, refit.model.shares(bags)) for refit in refits], axis=0)


def _agreement(shares: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each topic, the correlation of its documents' shares with those of its match in another fit."""
    from scipy.optimize import linear_sum_assignment

    left, right = (some - some.mean(axis=0) for some in (shares, others))
    left, right = (some / np.maximum(np.linalg.norm(some, axis=0), 1e-12) for some in (left, right))
    correlation = left.T @ right
    return correlation[linear_sum_assignment(-correlation)].clip(0, 1)

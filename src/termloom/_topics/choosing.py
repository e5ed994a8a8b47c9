"""Choosing the number of topics by how well each size predicts documents that it has not seen."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from termloom._topics.bags import Bags

if TYPE_CHECKING:
    from termloom._topics.inference import FittedTopics

_SIZES = (1 / 3, 1 / 2, 3 / 4, 1, 3 / 2, 2, 3)  # times the usual number
_WIDENING, _RISE, _ENOUGH_GAIN = 1.5, 0.01, 0.95


def held_out(documents: int, seed: int) -> np.ndarray:
    """A mask of a fifth of the documents."""
    return np.random.default_rng(seed).permutation(documents) < max(1, documents // 5)


def gain_of(model: FittedTopics, train: Bags, test: Bags) -> float:
    """Nats per token over a single topic. Half of each test document gives its shares, and the other is predicted."""
    test = test.where(train.frequency[test.tokens] > 0)
    odd = np.arange(len(test.tokens)) % 2 == 1
    seen, hidden = test.where(~odd), test.where(odd)
    baseline = np.log(train.frequency[hidden.tokens] / len(train.tokens))
    shares, document = model.shares(seen), hidden.document
    predicted = sum(shares[document, topic] * model.phi[hidden.tokens, topic] for topic in range(shares.shape[1]))
    return float((np.log(predicted) - baseline).sum() / max(len(baseline), 1))


def choose_size(gain: Callable[[int], float], usual: int, least: int, most: int) -> tuple[dict[int, float], int]:
    """Try sizes around `usual`, and then larger ones for as long as the largest is clearly the best.

    Gives each size's gain, and the least size with nearly the best.
    """
    gains = {size: gain(size) for size in sorted({max(least, min(round(usual * step), most)) for step in _SIZES})}
    while rises(gains) and max(gains) < most:
        size = min(round(max(gains) * _WIDENING), most)
        gains[size] = gain(size)
    best = max(gains.values())
    enough = best - (1 - _ENOUGH_GAIN) * abs(best)
    return gains, min(size for size, found in gains.items() if found >= enough)


def rises(gains: dict[int, float]) -> bool:
    """Whether the last size is clearly better than all before it."""
    if len(gains) < 2:
        return False
    *others, last = gains.values()
    return last > max(others) + _RISE * abs(max(others))

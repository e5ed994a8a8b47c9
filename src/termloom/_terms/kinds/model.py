"""A linear model of the kind that a word's letters suggest. scripts/train_kinds.py fits it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from termloom._english.words import zipf
from termloom._text.hashing import bounds_of, hash_strings

WEIGHTS = Path(__file__).parent / "kinds.npz"
SLOTS = 1 << 17
SCALE = 16  # the weights are stored as whole sixteenths


def features(word: str) -> list[str]:
    """The word, its endings and beginnings, and how common it is in general English."""
    endings = [f"-{word[-size:]}" for size in range(2, min(len(word), 8))]
    beginnings = [f"{word[:size]}-" for size in range(3, min(len(word), 7))]
    return [word, f"#{min(int(zipf(word) * 2), 10)}", *endings, *beginnings]


def slots_of(words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The slots of the words' features end to end, and where each word's start."""
    each = list(map(features, words))
    hashes = hash_strings([feature for some in each for feature in some])
    return (hashes % np.uint64(SLOTS)).astype(np.int64), bounds_of(each)


def log_probabilities(words: Sequence[str]) -> np.ndarray:
    """Words by CLASSES: the log probability of each class, by the word's letters alone."""
    weights = _weights()
    if not words:
        return np.zeros((0, weights.shape[1]))
    slots, bounds = slots_of(words)
    return log_softmax(np.add.reduceat(weights[slots].astype(np.int32), bounds[:-1]) / SCALE)


def log_softmax(scores: np.ndarray) -> np.ndarray:
    """Each row of scores as log probabilities."""
    scores = scores - scores.max(axis=1, keepdims=True, initial=-np.inf)
    return scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))


@cache
def _weights() -> np.ndarray:
    with np.load(WEIGHTS) as saved:
        return saved["weights"]

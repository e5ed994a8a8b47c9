"""Documents' shares under fixed topics, beside the manual's formula written out one token at a time."""

import numpy as np
import polars as pl
import pytest

from termloom._topics.bags import Bags
from termloom._topics.inference import FittedTopics

SIZE = 20
DOCUMENTS = [[3], [], [0, 0, 0, 7, 19], [5, 2, 5, 11, 2, 5, 8], list(range(SIZE)) * 15, [19, 1]]


def bags_of(documents, size=SIZE):
    return Bags.from_lists(pl.Series(documents, dtype=pl.List(pl.UInt32)), size)


def model_of(topics):
    generator = np.random.default_rng(0)
    phi = generator.dirichlet(np.full(SIZE, 0.5), topics).T
    return FittedTopics(phi.astype(np.float32), generator.uniform(0.02, 0.5, topics))


def slow_counts(document, model, shrinkage=0.5):
    weights = np.ones(len(model.alpha))
    for _ in range(30):
        counts = np.zeros(len(model.alpha))
        for token in document:
            chances = weights * model.phi[token]
            counts += chances / chances.sum()
        if document:
            weights = model.alpha + counts * counts / (counts + shrinkage)
    return counts


@pytest.mark.parametrize("topics", [2, 8, 19])  # part of a vector, a whole one, and several
def test_counts_and_shares_are_the_references(topics):
    model = model_of(topics)
    counts = np.array([slow_counts(document, model) for document in DOCUMENTS])
    shares = np.array([(row + model.alpha) / (row.sum() + model.alpha.sum()) for row in counts])
    assert model.counts_and_shares(bags_of(DOCUMENTS))[0] == pytest.approx(counts, rel=1e-4, abs=1e-6)
    assert model.shares(bags_of(DOCUMENTS)) == pytest.approx(shares, rel=1e-4)


def test_shrinkage_takes_from_a_weakly_supported_topic():
    model, document = FittedTopics(np.array([[0.8, 0.2], [0.2, 0.8]], np.float32), np.array([0.1, 0.1])), [0, 0, 0, 1]
    [counts], _ = model.counts_and_shares(bags_of([document], 2))
    assert counts.sum() == pytest.approx(len(document))
    assert counts[1] < 0.6 * slow_counts(document, model, shrinkage=0)[1]


def test_a_token_that_no_topic_has_counts_for_nothing():
    model = FittedTopics(np.array([[0.8, 0.2], [0.2, 0.8], [0, 0]], np.float32), np.array([0.1, 0.1]))
    (with_it, without), _ = model.counts_and_shares(bags_of([[0, 2], [0]], 3))
    assert with_it == pytest.approx(without)


def test_a_topic_with_a_vanishing_count_keeps_its_prior():
    model = FittedTopics(np.array([[0.8, 1e-12], [0.2, 1]], np.float32), np.array([0.1, 0.1]))
    [counts], _ = model.counts_and_shares(bags_of([[0]], 2))
    assert counts == pytest.approx(slow_counts([0], model), rel=1e-4, abs=0)

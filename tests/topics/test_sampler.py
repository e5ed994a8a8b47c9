"""The kernel beside the paper's algorithm written out slowly. No public interface exposes single draws."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import polars as pl
import pytest
from scipy.special import gammaln

from termloom._topics import coherence
from termloom._topics.bags import Bags
from termloom._topics.sampler import Sampler, State, build_urn, probabilities

# Row: the token seen. Column: the token that it promotes.
ASYMMETRIC = np.array([[1, 0.9, 0, 0], [0, 1, 0, 0.2], [0.6, 0, 1, 0], [0, 0, 0, 1]])
DOCUMENTS = [[0, 1], [1, 2], [0, 3]]


def bags_of(documents, size):
    return Bags.from_lists(pl.Series(documents, dtype=pl.List(pl.UInt32)), size)


def urn_of(matrix, by_mass):
    source, target = np.nonzero(matrix)
    return build_urn(pl.DataFrame({"source": source, "target": target, "weight": matrix[source, target]}), 4, by_mass)


def slow_chain(matrix, by_mass, alpha, beta, sweeps):
    """Algorithm 1, with every count made afresh. A document sees the topics as they stood when it began."""
    generator = np.random.default_rng(0)
    tokens = [(document, token) for document, bag in enumerate(DOCUMENTS) for token in bag]
    topics = [0] * len(tokens)
    for _ in range(sweeps):
        for at, (document, token) in enumerate(tokens):
            if not at or tokens[at - 1][0] != document:
                standing = list(topics)
            in_document, promoted, totals = np.zeros((3, len(alpha)))
            for other, ((its_document, its_token), topic) in enumerate(zip(tokens, standing, strict=True)):
                if other != at:
                    in_document[topics[other]] += its_document == document
                    promoted[topic] += matrix[its_token, token]
                    totals[topic] += matrix[its_token].sum() if by_mass else 1
            weights = np.cumsum((in_document + alpha) * (promoted + beta) / (totals + len(matrix) * beta))
            topics[at] = int(np.searchsorted(weights, generator.random() * weights[-1]))
        yield tuple(topics)


def fast_chain(documents, matrix, by_mass, alpha, beta, sweeps):
    with ThreadPoolExecutor(1) as threads:
        sampler = Sampler(bags_of(documents, 4), urn_of(matrix, by_mass), len(alpha), 1, threads, 1)
        state, seen = State(np.zeros(sum(map(len, documents)), np.uint16), alpha, beta), []
        sampler.run(state, sweeps, lambda state: seen.append(tuple(state.topics.tolist())), optimise=False)
    return seen


def statistics(states):
    """How often each pair of tokens shares a topic, and how large each topic is."""
    states = np.array(list(states))
    sizes = np.bincount(states.ravel(), minlength=10) / states.size
    return np.concatenate([(states[:, :, None] == states[:, None, :]).mean(axis=0).ravel(), sizes])


@pytest.mark.parametrize(
    ("matrix", "by_mass"), [(np.eye(4), False), (ASYMMETRIC, False), (ASYMMETRIC, True)], ids=["lda", "raw", "mass"]
)
def test_the_kernel_samples_what_the_reference_does(matrix, by_mass):
    alpha = np.array([1.5, 0.1, 0.2, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 1.0])  # wider than one vector
    fast = statistics(fast_chain(DOCUMENTS, matrix, by_mass, alpha, 0.1, 12_000))
    assert np.abs(fast - statistics(slow_chain(matrix, by_mass, alpha, 0.1, 12_000))).max() < 0.035
    if by_mass:  # the test can tell a matrix from its transpose
        assert np.abs(fast - statistics(slow_chain(matrix.T, by_mass, alpha, 0.1, 4000))).max() > 0.06


def test_without_promotion_it_is_lda():
    alpha, beta, documents = np.array([0.7, 0.4]), 0.3, [[0], [0], [1], [2]]

    def joint(topics):
        counts = np.zeros((4, 2))
        np.add.at(counts, ([token for [token] in documents], list(topics)), 1)
        return alpha[list(topics)].prod() * np.exp(
            gammaln(counts + beta).sum() - gammaln(counts.sum(0) + 4 * beta).sum()
        )

    exact = {topics: joint(topics) for topics in product(range(2), repeat=4)}
    seen = Counter(fast_chain(documents, np.eye(4), False, alpha, beta, 20_000))
    assert max(abs(seen[topics] / 20_000 - p / sum(exact.values())) for topics, p in exact.items()) < 0.015


def test_promotion_runs_one_way():
    only_first = np.array([[10.0], [0], [0], [0]])
    assert probabilities(only_first, urn_of(ASYMMETRIC, True), 0)[:, 0] == pytest.approx([1 / 1.9, 0.9 / 1.9, 0, 0])


def test_umass_is_mimnos():
    shared = coherence.shared_documents(bags_of([[0, 1], [0, 1], [0], [2]], 3), np.arange(3))
    assert coherence.umass(shared) == pytest.approx(-1.791759)
    assert coherence.npmi(shared, 4) == pytest.approx((np.log(4 / 3) / np.log(2) - 2) / 3)

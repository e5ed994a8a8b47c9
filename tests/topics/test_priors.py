"""Minka's updates and the likelihood, beside the same sums taken one token at a time, with no histograms."""

from math import log

import numpy as np
import pytest

from termloom._topics.priors import Histograms
from termloom._topics.sampler import padded

SIZE, TOPICS, ROUNDS = 30, 3, 5
ALPHA, BETA = np.array([0.9, 0.3, 0.5]), 0.05


def short_notes():
    """(document, token, topic) for each token. Lengths and counts repeat, and document 0 is empty."""
    generator, assigned = np.random.default_rng(0), []
    for document in range(1, 40):
        for topic in generator.choice(TOPICS, generator.integers(1, 12), p=generator.dirichlet(ALPHA)):
            assigned.append((document, int(generator.integers(14) + 8 * topic), int(topic)))
    return assigned


def with_large_counts():
    """Counts on both sides of 256, where the histogram ends, and one of them twice."""
    assigned = short_notes()
    for document, token, topic, times in [(40, 29, 0, 255), (41, 28, 1, 256), (42, 0, 2, 700), (43, 1, 2, 700)]:
        assigned += [(document, token, topic)] * times
    return assigned


def tables(assigned):
    by_document, by_token = np.zeros((assigned[-1][0] + 1, TOPICS), int), np.zeros((SIZE, TOPICS), int)
    for document, token, topic in assigned:
        by_document[document, topic] += 1
        by_token[token, topic] += 1
    return by_document, by_token


def histograms(by_document, by_token):
    return Histograms(padded(by_document), padded(by_token), TOPICS)


def digamma_gain(counts, prior):
    """The sum over the counts of digamma(count + prior) - digamma(prior)."""
    return sum(1 / (prior + earlier) for count in counts for earlier in range(count))


corpora = pytest.mark.parametrize("assigned", [short_notes(), with_large_counts()], ids=["small", "large"])


@corpora
def test_alpha_follows_minka(assigned):
    by_document, by_token = tables(assigned)
    alpha = ALPHA.copy()
    for _ in range(ROUNDS):
        below = digamma_gain(by_document.sum(axis=1), alpha.sum())
        for topic in range(TOPICS):
            alpha[topic] *= digamma_gain(by_document[:, topic], alpha[topic]) / below
    assert histograms(by_document, by_token).better_alpha(ALPHA) == pytest.approx(alpha)


@corpora
def test_beta_follows_minka(assigned):
    by_document, by_token = tables(assigned)
    beta = BETA
    for _ in range(ROUNDS):
        beta *= digamma_gain(by_token.ravel(), beta) / (SIZE * digamma_gain(by_token.sum(axis=0), SIZE * beta))
    assert histograms(by_document, by_token).better_beta(BETA) == pytest.approx(beta)


@corpora
def test_the_likelihood_is_that_of_drawing_the_tokens_in_turn(assigned):
    by_document, by_token = (np.zeros_like(table) for table in tables(assigned))
    total = 0
    for document, token, topic in assigned:
        total += log((by_document[document, topic] + ALPHA[topic]) / (by_document[document].sum() + ALPHA.sum()))
        total += log((by_token[token, topic] + BETA) / (by_token[:, topic].sum() + SIZE * BETA))
        by_document[document, topic] += 1
        by_token[token, topic] += 1
    assert histograms(by_document, by_token).log_likelihood(ALPHA, BETA) == pytest.approx(total / len(assigned))


def test_an_unused_topic_keeps_the_least_alpha():
    assigned = [(document, token, topic) for document, token, topic in short_notes() if topic != 2]
    assert histograms(*tables(assigned)).better_alpha(ALPHA)[2] == pytest.approx(0.25 / TOPICS)


def test_beta_stays_in_its_range():
    one_token_a_topic = [(0, topic, topic) for topic in range(TOPICS)] * 50
    every_token_alike = [(0, token, topic) for token in range(SIZE) for topic in range(TOPICS)] * 50
    assert histograms(*tables(one_token_a_topic)).better_beta(0.002) == 0.001
    assert histograms(*tables(every_token_alike)).better_beta(0.9) == 1

"""TopicVec (Li, Chua, Zhu and Miao 2016), a baseline of the topic paper, with the settings of its authors' script.

A topic is a vector among frozen word vectors: P(w|k) is proportional to u_w exp(v_w · t_k), with u_w the unigram
probability. Topic 0 is the background, and stays at the origin.
"""

from __future__ import annotations

import numpy as np
from scipy.special import digamma, softmax

from termloom._topics.bags import Bags
from termloom._topics.context.embeddings import centred, dimensions, ppmi_svd

RADIUS, ALPHA, ITERATIONS, E_STEP_EVERY, REFERENCE_TOKENS = 3.0, 0.1, 150, 5, 20_000
VECTOR_LENGTH = 3.0  # about that of the authors' vectors
SETTLED = 0.01


def word_vectors(bags: Bags) -> np.ndarray:
    """Learnt from the corpus, as ours are. The authors' come from Wikipedia, and have none of our phrases."""
    return centred(ppmi_svd(bags, dimensions(bags))).astype(np.float64) * VECTOR_LENGTH


def fit(bags: Bags, vectors: np.ndarray, topics: int, seed: int) -> np.ndarray:
    """Expected counts, tokens by topics, without the background topic."""
    places = np.random.default_rng(seed).normal(size=(topics + 1, vectors.shape[1]))
    places /= np.linalg.norm(places, axis=1, keepdims=True)
    places[0] = 0
    log_unigram = np.log(bags.frequency / len(bags.tokens))[:, None]
    probabilities = softmax(log_unigram + vectors @ places.T, axis=0)
    theta, counts = _e_step(bags, probabilities, np.ones((len(bags), topics + 1)))
    for iteration in range(1, ITERATIONS + 1):
        rate = 0.1 / (iteration + 1) * min(1, REFERENCE_TOKENS / len(bags.tokens))
        earlier, places = places, _m_step(places, rate * (counts - counts.sum(axis=0) * probabilities).T @ vectors)
        probabilities = softmax(log_unigram + vectors @ places.T, axis=0)
        if iteration % E_STEP_EVERY == 0:
            theta, counts = _e_step(bags, probabilities, theta)
        if np.linalg.norm(places - earlier) < SETTLED:
            break
    return counts[:, 1:]


def _e_step(bags: Bags, probabilities: np.ndarray, theta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each document's new Dirichlet weights, and the expected counts of tokens in topics."""
    weights, scaled = np.exp(digamma(theta)), bags.counts.astype(np.float64)
    rows = np.repeat(np.arange(len(bags)), np.diff(scaled.indptr))
    scaled.data /= np.einsum("ik,ik->i", weights[rows], probabilities[scaled.indices])
    return ALPHA + weights * (scaled @ probabilities), probabilities * (scaled.T @ weights)


def _m_step(places: np.ndarray, gradient: np.ndarray) -> np.ndarray:
    lengths, steps = (np.linalg.norm(some, axis=1, keepdims=True).clip(1e-12) for some in (places, gradient))
    places = places + gradient * np.minimum(1, np.minimum(0.2 * lengths / steps, 1 / lengths))
    places *= np.minimum(1, RADIUS / np.linalg.norm(places, axis=1, keepdims=True).clip(1e-12))
    places[0] = 0
    return places

"""Over 40,000 tokens, moves are applied after each batch, and loans to neighbours are recounted after a round."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest

from termloom._text.hashing import SEED, hash_ranges
from termloom._topics import kernels
from termloom._topics.bags import Bags
from termloom._topics.sampler import Sampler, build_urn

SIZE, TOPICS, CHAIN_SEED = 12, 10, 7  # more topics than one vector holds


def promotion_matrix(promotes):
    """Row: the token seen. Column: the token that it promotes. With promotion, no two weights are alike."""
    if not promotes:
        return np.eye(SIZE)
    generator = np.random.default_rng(0)
    matrix = generator.uniform(0.1, 0.9, (SIZE, SIZE)) * (generator.random((SIZE, SIZE)) < 0.25)
    np.fill_diagonal(matrix, generator.uniform(0.5, 1.5, SIZE))
    return matrix


def corpus(documents, longest):
    """Sorted within each document, as the sampler visits them. Some documents are empty."""
    generator = np.random.default_rng(1)
    lengths = generator.integers(longest + 1, size=documents)
    return [sorted(generator.integers(SIZE, size=length).tolist()) for length in lengths]


def sampler_of(documents, matrix, threads, workers):
    source, target = np.nonzero(matrix)
    urn = build_urn(pl.DataFrame({"source": source, "target": target, "weight": matrix[source, target]}), SIZE, True)
    bags = Bags.from_lists(pl.Series(documents, dtype=pl.List(pl.UInt32)), SIZE)
    sampler = Sampler(bags, urn, TOPICS, CHAIN_SEED, threads, workers)
    assert not sampler._small
    assert sampler._workers == workers
    return sampler


def count(tokens, topics):
    counts = np.zeros((SIZE, TOPICS))
    for token, topic in zip(tokens, topics, strict=True):
        counts[token, topic] += 1
    return counts


def loans(matrix, counts):
    """What each token gets from the others, by topic."""
    return (matrix - np.diag(matrix.diagonal())).T @ counts


def random_numbers(sweep, document):
    """The document's own stream, which the reference must share to be compared draw by draw."""
    values = np.array([CHAIN_SEED << 32 | sweep, document, SEED], np.uint64)
    state = int(hash_ranges(values, np.array([0]), np.array([3]))[0])
    while True:
        state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
        yield (state >> 40) / 2**24


def pick(weights, old, number):
    """The kernel lines the topics up with the old one first, and the rest as 0, 8, 1, 9, 2, 3 and so on."""
    order = sorted(range(TOPICS), key=lambda topic: (topic != old, topic % 8, topic))
    running = np.cumsum(weights[order])
    return order[np.searchsorted(running, number * running[-1])]


def slow_round(batches, topics, matrix, alpha, beta, sweeps):
    """The topics after some sweeps. Loans stand still for the round, and the topics' counts for a batch.

    A document's own counts stand still for a block, which is an eighth of it.
    """
    tokens = [token for batch in batches for document in batch for token in document]
    topics, own, mass = list(topics), matrix.diagonal(), matrix.sum(axis=1)
    lent = loans(matrix, count(tokens, topics))
    for sweep in sweeps:
        start = position = 0
        for batch in batches:
            standing = count(tokens, topics)
            for document in batch:
                stop, numbers = start + len(document), random_numbers(sweep, position)
                for at in range(start, stop):
                    if (at - start) % max(1, len(document) // 8) == 0:
                        before_block = topics[start:stop]
                    token, old = tokens[at], topics[at]
                    others = standing.copy()
                    others[token, old] -= 1
                    in_document = np.bincount(before_block, minlength=TOPICS)
                    in_document[old] -= 1
                    in_topic = own[token] * others[token] + lent[token] + beta
                    weights = (in_document + alpha) * in_topic / (mass @ others + SIZE * beta)
                    topics[at] = pick(weights, old, next(numbers))
                start, position = stop, position + 1
    return topics


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("promotes", [False, True], ids=["lda", "urn"])
def test_every_draw_is_the_references(monkeypatch, promotes, workers):
    monkeypatch.setattr("termloom._topics.sampler._SMALL_CORPUS", 0)  # so that the reference has little to do
    monkeypatch.setattr("termloom._topics.sampler._TOKENS_A_THREAD", 1)
    documents, matrix, seen = corpus(12, 30), promotion_matrix(promotes), {}

    def note(state):
        seen[state.sweep] = state.topics.tolist()

    with ThreadPoolExecutor(1) as threads:
        sampler = sampler_of(documents, matrix, threads, workers)
        state = sampler.start()
        state.alpha, state.beta = np.linspace(0.1, 1, TOPICS), 0.1
        topics = state.topics.tolist()
        sampler.run(state, 20, note, optimise=False)

    assert list(seen) == [1, 10, 20]
    for sweeps in ([1], range(2, 11), range(11, 21)):
        topics = slow_round([documents[0::2], documents[1::2]], topics, matrix, state.alpha, state.beta, sweeps)
        assert seen[sweeps[-1]] == topics


@pytest.mark.parametrize("promotes", [False, True], ids=["lda", "urn"])
def test_at_full_size_the_counts_follow_the_moves_with_any_number_of_threads(promotes):
    documents, matrix, chains = corpus(1300, 100), promotion_matrix(promotes), []
    for workers in (1, 2):
        with ThreadPoolExecutor(1) as threads:
            sampler = sampler_of(documents, matrix, threads, workers)
            state = sampler.start()
            chain = sampler._chain(state)
            before = count(chain.tokens, state.topics)
            sampler._sample_round(chain, state, 3)  # `run` would recount, and so hide any mistake
        after = count(chain.tokens, state.topics)
        promoted = matrix.diagonal()[:, None] * after + loans(matrix, before) + state.beta
        assert np.abs(after - before).max() > 10
        assert chain.promoted[:, :TOPICS] == pytest.approx(promoted, abs=0.1)
        assert chain.totals[:TOPICS] == pytest.approx(matrix.sum(axis=1) @ after + SIZE * state.beta, abs=0.01)
        chains.append(state.topics)
    assert np.array_equal(*chains)


def test_an_error_in_another_thread_stops_the_sampler(monkeypatch):
    """Such as a failed bounds check. Its batch is never finished, so the other threads must not wait for that."""
    caller, waits = threading.current_thread(), []

    def work(*arguments):
        if threading.current_thread() is not caller:
            raise IndexError("index is out of bounds")
        waits.append(1)
        if len(waits) > 1000:  # fail rather than hang
            raise TimeoutError
        time.sleep(0.01)

    monkeypatch.setattr(kernels, "work", work)
    with ThreadPoolExecutor(1) as threads:
        sampler = sampler_of(corpus(1300, 100), np.eye(SIZE), threads, 2)
        with pytest.raises(IndexError):
            sampler.run(sampler.start(), 1, lambda state: None)
    assert len(waits) <= 1000

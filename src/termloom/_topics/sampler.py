"""An approximate Gibbs sampler for the generalised Pólya urn.

Documents are sampled in batches. Within a batch the topics' token counts stand still, and each document has
its own random stream, so any number of threads gives the same chain. What tokens lend to their neighbours is
counted again after each batch of a small corpus, and after each round of sweeps in a larger one.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import polars as pl

from termloom._topics import kernels
from termloom._topics.bags import Bags
from termloom._topics.kernels import NO_ANCHORS, Anchors, Chain, Plan, Room, Urn
from termloom._topics.lanes import LANES, aligned_zeros
from termloom._topics.priors import Histograms

_ALPHA_TOTAL, _BETA = 5.0, 0.01
_BURN_IN, _INTERVAL = 50, 20  # sweeps before the priors first move; sweeps between updates, and between averaged states
_FEWEST_TO_SETTLE, _MOST_SWEEPS = 200, 1000
_SETTLING_STEPS, _SETTLED_GAIN = 3, 0.015  # rows of the trace; and the log likelihood per token gained over those
_SMALL_CORPUS, _ROUND = 40_000, 10  # tokens; and the sweeps between recounts in a larger one
_TOKENS_A_THREAD, _TASKS_A_THREAD, _LARGEST_TASK = 15_000, 16, 20_000  # in one batch


def build_urn(links: pl.DataFrame, size: int, by_mass: bool) -> Urn:
    """The urn for a vocabulary of `size`, from `links` in which a `source` token lends a `weight` to a `target`.

    A token adds 1 to itself unless a link says otherwise. With `by_mass`, a topic's total is its promoted mass;
    the paper's equation 1 has the raw token count.
    """
    source, target, weight = (
        links.sort("target", "source")[name].to_numpy() for name in ("source", "target", "weight")
    )
    own, other = np.ones(size, np.float32), source != target
    own[source[~other]] = weight[~other]
    mass = own + np.bincount(source[other], weight[other], size) if by_mass else np.ones(size)
    bounds = np.searchsorted(target[other], np.arange(size + 1))
    return Urn(
        own,
        mass.astype(np.float32),
        bounds,
        source[other].astype(np.uint32),
        weight[other].astype(np.float32),
    )


def padded(values: np.ndarray) -> np.ndarray:
    """Float32, with the last axis filled out to whole vectors."""
    spare = [(0, 0)] * (values.ndim - 1) + [(0, -values.shape[-1] % LANES)]
    return np.ascontiguousarray(np.pad(values, spare), np.float32)


def probabilities(counts: np.ndarray, urn: Urn, beta: float, anchors: Anchors = NO_ANCHORS) -> np.ndarray:
    """Each topic's distribution over tokens, from raw `counts` after promotion. Both are tokens by topics."""
    wide = padded(counts)
    phi = np.empty_like(wide)
    kernels.promote(wide, urn, beta, phi)
    np.add.at(phi, (anchors.tokens, anchors.topics), anchors.weights)
    phi = phi[:, : counts.shape[1]]
    return (phi / phi.sum(axis=0, dtype=np.float64)).astype(np.float32)


@dataclass
class State:
    """All that a chain needs to go on from where it stopped."""

    topics: np.ndarray  # of each token, in the sampler's order
    alpha: np.ndarray
    beta: float = _BETA
    sweep: int = 0  # how many are done
    summed: np.ndarray = field(default_factory=lambda: np.zeros(0, np.float32))  # late states' counts
    states: int = 0  # how many are in that sum
    trace: np.ndarray = field(default_factory=lambda: np.zeros((0, 2)))  # rows of (sweep, log likelihood)


def sweeps_due(state: State, wanted: int | None) -> int:
    """How many sweeps the chain should do in all: those `wanted`, or else twice as many as it took to settle.

    It has settled once its likelihood has stopped rising. The second half gives the states that are averaged.
    """
    if wanted:
        return wanted
    sweep, likelihood = state.trace.T
    gain = likelihood[_SETTLING_STEPS:] - likelihood[:-_SETTLING_STEPS]
    settled = sweep[_SETTLING_STEPS:][(gain < _SETTLED_GAIN) & (sweep[_SETTLING_STEPS:] >= _FEWEST_TO_SETTLE)]
    return min(2 * int(settled[0]), _MOST_SWEEPS) if len(settled) else _MOST_SWEEPS


class Sampler:
    """Runs chains over one corpus, on the calling thread and up to `workers - 1` of `threads`.

    `leanings`, documents by topics, are added to each document's prior.
    """

    def __init__(
        self,
        bags: Bags,
        urn: Urn,
        topics: int,
        seed: int,
        threads: Executor,
        workers: int,
        batches: int | None = None,
        leanings: np.ndarray | None = None,
        anchors: Anchors = NO_ANCHORS,
    ) -> None:
        self._anchors = anchors
        self._urn, self._topics, self._seed, self._threads = urn, topics, seed, threads
        self._small = len(bags.tokens) <= _SMALL_CORPUS
        batches = min(len(bags), batches or (4 if self._small else 2))
        # Each batch spans the whole corpus; within a document, equal tokens stand together for the cache's sake.
        self._order = np.argsort(np.arange(len(bags)) % batches, kind="stable")
        # They stand among the documents' counts, where only fractions of a power of two survive adding and taking 1.
        self._leanings = np.float32(0) if leanings is None else padded(np.round(leanings[self._order] * 16) / 16)
        self._bags = bags = bags.take(self._order)
        bags.tokens[:] = np.sort(bags.document.astype(np.int64) << 32 | bags.tokens) & 0xFFFFFFFF
        self._workers = max(1, min(workers, len(bags.tokens) // (batches * _TOKENS_A_THREAD)))
        self._batch_size = max(_TASKS_A_THREAD * self._workers, len(bags.tokens) // (batches * _LARGEST_TASK))
        edges = np.searchsorted(self._order % batches, np.arange(batches + 1))
        cuts = [_even_cuts(bags.bounds, start, stop, self._batch_size) for start, stop in pairwise(edges.tolist())]
        self._cuts = np.concatenate([*cuts, [len(bags)]])

    def start(self, document_topics: np.ndarray | None = None) -> State:
        """Every token in a random topic, or in its document's."""
        if document_topics is None:
            topics = np.random.default_rng(self._seed).integers(self._topics, size=len(self._bags.tokens))
        else:
            topics = document_topics[self._order][self._bags.document]
        return State(topics.astype(np.uint16), np.full(self._topics, _ALPHA_TOTAL / self._topics))

    def run(
        self,
        state: State,
        wanted: int | None,
        after_round: Callable[[State], None],
        optimise: bool = True,
        average: bool = True,
    ) -> np.ndarray:
        """Advance `state` in place by the `sweeps_due`, calling `after_round` whenever it could be saved.

        With `optimise`, the priors are updated along the way. Returns raw counts, tokens by topics: the last
        sweep's, or with `average` the mean of states from the second half.
        """
        chain = self._chain(state)
        while state.sweep < (sweeps := sweeps_due(state, wanted)):
            self._sample_round(
                chain, state, 1 if self._small or not state.sweep else (sweeps - state.sweep - 1) % _ROUND + 1
            )
            kernels.count_tokens(chain.tokens, chain.topics, chain.by_token)
            if (sweeps - state.sweep) % _INTERVAL == 0 or state.sweep == 1:
                self._optimise_and_trace(chain, state, optimise and state.sweep >= _BURN_IN)
                if state.sweep == sweeps or (average and 2 * state.sweep > sweeps):
                    state.summed = state.summed + chain.by_token if state.states else chain.by_token.copy()
                    state.states += 1
            kernels.weigh(chain, self._urn, state.beta)
            after_round(state)
        return state.summed[:, : self._topics] / state.states

    def _chain(self, state: State) -> Chain:
        """The kernels' working arrays, counted from `state`. The two share their array of topics."""
        bags, width = self._bags, self._topics + -self._topics % LANES
        by_document = np.zeros((len(bags), width), np.float32)
        np.add.at(by_document, (bags.document, state.topics), np.float32(1))
        by_document += self._leanings
        by_token, promoted = aligned_zeros(2, bags.size, width)
        tokens, moves = bags.tokens.view(np.uint32), np.empty(len(bags.tokens), np.uint64)
        chain = Chain(
            tokens, bags.bounds, state.topics, by_document, by_token, promoted, np.zeros(width), moves, self._anchors
        )
        kernels.count_tokens(tokens, state.topics, by_token)
        kernels.weigh(chain, self._urn, state.beta)
        return chain

    def _sample_round(self, chain: Chain, state: State, sweeps: int) -> None:
        """Do `sweeps` more sweeps under the same priors. In a large corpus the caller must then recount."""
        ranges, counters = len(self._cuts) - 1, aligned_zeros(3, dtype=np.int64)
        counters[kernels.OPEN] = self._batch_size
        tasks, moved, alpha = sweeps * ranges, aligned_zeros(ranges, dtype=np.int64), padded(state.alpha)
        plan = Plan(self._cuts, self._batch_size, state.sweep + 1, tasks, self._seed, self._small, counters, moved)
        stopped = threading.Event()

        def work() -> None:
            try:
                room = Room.of(len(alpha))
                while counters[kernels.CLAIMED] < tasks and not stopped.is_set():
                    kernels.work(plan, chain, self._urn, alpha, state.beta, room)
            finally:
                stopped.set()  # after an error, the other threads would wait for ever for this one's task

        helpers = [self._threads.submit(work) for _ in range(self._workers - 1)]
        try:
            work()
        finally:
            for helper in helpers:
                if not helper.cancel():
                    helper.result()
        state.sweep += sweeps

    def _optimise_and_trace(self, chain: Chain, state: State, optimise: bool) -> None:
        """Update the priors if asked to, and add the likelihood to the trace."""
        histograms = Histograms(chain.by_document - self._leanings, chain.by_token, self._topics)
        if optimise:
            state.alpha, state.beta = histograms.better_alpha(state.alpha), histograms.better_beta(state.beta)
        state.trace = np.vstack([state.trace, [state.sweep, histograms.log_likelihood(state.alpha, state.beta)]])


def _even_cuts(bounds: np.ndarray, start: int, stop: int, parts: int) -> np.ndarray:
    """The first document of each of `parts` ranges from `start` up to `stop`, with about as many tokens in each."""
    return np.searchsorted(bounds, np.linspace(bounds[start], bounds[stop], parts + 1)[:-1]).clip(start, stop)

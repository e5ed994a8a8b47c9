"""The inner loops of the generalised Pólya urn sampler, and of the fold-in.

Tables have a column for each topic, and are padded to a multiple of `LANES` columns. A padding topic has an alpha of
zero, so it is never drawn. A table "by token" has a row for each token of the vocabulary, not for each occurrence.
The kernels make no arrays, so that they compile sooner.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from termloom._jit import IN_PLACE, INNER, compiled
from termloom._text.hashing import SEED, mix
from termloom._topics.atomics import add, advance, read
from termloom._topics.lanes import LANES, add_scaled, aligned_zeros, dot, passed_by, prefetch

_fast, _fast_inner = compiled(error_model="numpy", **IN_PLACE), compiled(error_model="numpy", **IN_PLACE, **INNER)
_MULTIPLIER, _INCREMENT = np.uint64(6364136223846793005), np.uint64(1442695040888963407)
_PREFETCH_AHEAD = 8  # tokens
_FEWEST_BLOCKS, _LARGEST_BLOCK = 8, 32  # in a document, so that a block holds little of it; tokens
_SPINS, _TASKS_AT_ONCE = 4_000_000, 64  # then a thread returns to Python, where it can rest or be interrupted
CLAIMED, FINISHED, OPEN = range(3)  # places in `Plan.counters`


class Urn(NamedTuple):
    """The promotion matrix, by the token that is promoted."""

    own: np.ndarray  # what a token adds to itself
    mass: np.ndarray  # what it adds to its topic's total
    bounds: np.ndarray  # token t's links are those from bounds[t] up to bounds[t + 1]
    sources: np.ndarray  # by link: the neighbour that lends
    weights: np.ndarray  # by link: what each occurrence of that neighbour lends


class Anchors(NamedTuple):
    """Counts that some tokens have in some topics whatever the documents say: a prior beside beta."""

    tokens: np.ndarray
    topics: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, tokens: np.ndarray, topics: np.ndarray, weights: np.ndarray) -> Anchors:
        return cls(tokens.astype(np.int64), topics.astype(np.int64), weights.astype(np.float32))


NO_ANCHORS = Anchors.of(np.zeros(0), np.zeros(0), np.zeros(0))


class Chain(NamedTuple):
    """The corpus, its current topics and the counts that follow from them. The kernels change it in place."""

    tokens: np.ndarray  # every occurrence, document after document
    bounds: np.ndarray  # document d's occurrences are those from bounds[d] up to bounds[d + 1]
    topics: np.ndarray  # each occurrence's
    by_document: np.ndarray  # raw counts, always current, with the documents' leanings
    by_token: np.ndarray  # raw counts, as of the last recount
    promoted: np.ndarray  # by token and topic: its own count, what its neighbours lend it, and beta
    totals: np.ndarray  # each topic's mass, and beta for each token
    moves: np.ndarray  # room for one per occurrence, packed as token << 32 | old topic << 16 | new topic
    anchors: Anchors  # they are part of `promoted` and `totals`


class Plan(NamedTuple):
    """Some sweeps as numbered tasks, each a range of documents. A batch is a run of tasks."""

    cuts: np.ndarray  # range r is the documents from cuts[r] up to cuts[r + 1]; a sweep does each range once
    batch_size: int  # in tasks
    first_sweep: int  # its number in the whole chain, which goes into the random streams
    tasks: int  # in all
    seed: int
    recounts: bool  # whether to recount after every batch
    counters: np.ndarray  # how many tasks have been CLAIMED, have FINISHED, and are OPEN to be claimed
    moved: np.ndarray  # how many moves each range noted


class Room(NamedTuple):
    """One thread's working arrays."""

    by_topic: np.ndarray  # four rows
    line: np.ndarray  # the topics, in the order of `passed_by`
    leaving: np.ndarray  # the places of a block's tokens that leave their topic
    draws: np.ndarray  # and what each drew

    @classmethod
    def of(cls, width: int) -> Room:
        # The last in line is for a draw that rounding takes past the end.
        line, leaving = aligned_zeros(width + 1, dtype=np.uint64), aligned_zeros(_LARGEST_BLOCK, dtype=np.uint64)
        line[:] = np.append(np.arange(width).reshape(-1, LANES).T, width - 1)
        return cls(aligned_zeros(4, width), line, leaving, aligned_zeros(_LARGEST_BLOCK))


@_fast
def promote(counts: np.ndarray, urn: Urn, beta: float, promoted: np.ndarray) -> None:
    """Fill `promoted` from raw `counts`, both by token: beta, the token's own weight, and its neighbours' loans."""
    for token in range(len(counts)):
        row = promoted[token]
        for topic in range(len(row)):
            row[topic] = beta
        add_scaled(row, counts, token, urn.own[token])
        for link in range(urn.bounds[token], urn.bounds[token + 1]):
            add_scaled(row, counts, urn.sources[link], urn.weights[link])


@_fast
def count_tokens(tokens: np.ndarray, topics: np.ndarray, by_token: np.ndarray) -> None:
    """Make `by_token` afresh from each occurrence's topic."""
    for token in range(len(by_token)):
        for topic in range(by_token.shape[1]):
            by_token[token, topic] = 0
    for at in range(len(tokens)):
        by_token[tokens[at], topics[at]] += 1


@_fast
def weigh(chain: Chain, urn: Urn, beta: float) -> None:
    """Make `totals` and `promoted` afresh after `count_tokens`, so that rounding cannot build up."""
    for topic in range(len(chain.totals)):
        chain.totals[topic] = len(chain.by_token) * beta
    for at in range(len(chain.tokens)):
        chain.totals[chain.topics[at]] += urn.mass[chain.tokens[at]]
    promote(chain.by_token, urn, beta, chain.promoted)
    anchors = chain.anchors
    for at in range(len(anchors.tokens)):
        chain.promoted[anchors.tokens[at], anchors.topics[at]] += anchors.weights[at]
        chain.totals[anchors.topics[at]] += anchors.weights[at]


@_fast
def work(plan: Plan, chain: Chain, urn: Urn, alpha: np.ndarray, beta: float, room: Room) -> None:
    """Take open tasks for a while. Any number of threads may call this, and none has to.

    Whoever finishes a batch applies its moves, in document order, and opens the next. The others spin meanwhile:
    waking a sleeping thread can take as long as a batch does.
    """
    counters, ranges, patience = plan.counters, len(plan.cuts) - 1, _SPINS
    while patience > 0:
        task, patience = read(counters, CLAIMED), patience - 1
        if task >= plan.tasks:
            return
        if task >= read(counters, OPEN) or not advance(counters, CLAIMED, task):
            continue
        part, seed = task % ranges, np.uint64(plan.seed) << np.uint64(32) | np.uint64(plan.first_sweep + task // ranges)
        plan.moved[part] = _resample(plan.cuts[part], plan.cuts[part + 1], chain, urn, alpha, seed, room)
        patience -= _SPINS // _TASKS_AT_ONCE
        if add(counters, FINISHED, 1) % plan.batch_size == 0:
            first = part - part % plan.batch_size
            for other in range(first, first + plan.batch_size):
                _apply_moves(chain.bounds[plan.cuts[other]], plan.moved[other], chain, urn)
            if plan.recounts:
                count_tokens(chain.tokens, chain.topics, chain.by_token)
                weigh(chain, urn, beta)
            add(counters, OPEN, plan.batch_size)


@_fast_inner
def _resample(start: int, stop: int, chain: Chain, urn: Urn, alpha: np.ndarray, seed: np.uint64, room: Room) -> int:
    """Draw new topics for the tokens of the documents from `start` up to `stop`. Returns the number of moves.

    A document is taken a block of tokens at a time, and its counts change after each block. So the draws within a
    block do not wait for one another, nor for a branch that the processor cannot foresee.
    `promoted` and `totals`, which other threads are reading, do not change at all: the moves are noted in
    `chain.moves`, from the place of the first token, for `_apply_moves`.
    """
    tokens, topics, promoted, moves = chain.tokens, chain.topics, chain.promoted, chain.moves
    own, mass, line, leaving, draws = urn.own, urn.mass, room.line, room.leaving, room.draws
    theta, sums, totals, inverse = room.by_topic[0], room.by_topic[1], room.by_topic[2], room.by_topic[3]
    width, last, one = len(alpha), len(tokens) - 1, np.float32(1)
    for topic in range(width):
        totals[topic] = chain.totals[topic]
        inverse[topic] = one / totals[topic]
    noted = np.uint64(chain.bounds[start])
    for document in range(start, stop):
        counts, first, end = chain.by_document[document], chain.bounds[document], chain.bounds[document + 1]
        for topic in range(width):
            theta[topic] = (counts[topic] + alpha[topic]) * inverse[topic]
        stream = mix(mix(mix(SEED, seed), np.uint64(document)), SEED)
        size = min(max(1, (end - first) // _FEWEST_BLOCKS), _LARGEST_BLOCK)
        for block in range(first, end, size):
            # Which tokens leave their topic? Most stay. A token's own weight comes off arithmetically.
            count = np.uint64(0)
            for at in range(block, min(block + size, end)):
                prefetch(promoted, tokens[np.uint64(min(at + _PREFETCH_AHEAD, last))])
                token, old = tokens[np.uint64(at)], topics[np.uint64(at)]
                staying = (counts[old] - one + alpha[old]) * (promoted[token, old] - own[token])
                staying /= totals[old] - mass[token]
                others = dot(promoted, token, theta) - theta[old] * promoted[token, old]
                stream = stream * _MULTIPLIER + _INCREMENT
                uniform = np.float32(np.int32(stream >> np.uint64(40))) * np.float32(2.0**-24)
                draw = uniform * (staying + others) - staying
                leaving[count], draws[count] = at, draw
                count += np.uint64(draw > 0)

            # Where do they go? The other topics stand in line as 0, 8, 16 and so on, then 1, 9, 17.
            first_move = noted
            for number in range(count):
                place = leaving[number]
                token, old = tokens[place], topics[place]
                new = line[passed_by(draws[number], promoted, token, theta, old, sums)]
                if theta[new] > 0 and new != old:  # rounding can overshoot into the padding
                    topics[place] = new
                    moves[noted] = np.uint64(token) << np.uint64(32) | np.uint64(old) << np.uint64(16) | new
                    noted += np.uint64(1)

            for number in range(first_move, noted):
                old, new = np.uint16(moves[number] >> np.uint64(16)), np.uint16(moves[number])
                counts[old] -= one
                counts[new] += one
                theta[old] = (counts[old] + alpha[old]) * inverse[old]
                theta[new] = (counts[new] + alpha[new]) * inverse[new]
    return np.int64(noted) - chain.bounds[start]


@_fast_inner
def _apply_moves(first: int, count: int, chain: Chain, urn: Urn) -> None:
    """Shift each moved token's own weight and mass from its old topic to its new one, in `promoted` and `totals`.

    What it lends to its neighbours follows at the next recount.
    """
    promoted, totals, own, mass = chain.promoted, chain.totals, urn.own, urn.mass
    for at in range(first, first + count):
        move = chain.moves[np.uint64(at)]
        token, old, new = move >> np.uint64(32), np.uint16(move >> np.uint64(16)), np.uint16(move)
        promoted[token, old] -= own[token]
        promoted[token, new] += own[token]
        totals[old] -= mass[token]
        totals[new] += mass[token]


@_fast
def fold_in(
    bounds: np.ndarray,
    tokens: np.ndarray,
    repeats: np.ndarray,
    phi: np.ndarray,
    priors: np.ndarray,
    rounds: int,
    expected: np.ndarray,
    room: np.ndarray,
) -> None:
    """Fill in the `expected` counts, documents by topics, under the fixed topics `phi` (tokens by topics).

    `bounds`, `tokens` and `repeats` are a CSR matrix of counts, documents by tokens. Each round divides every token
    among the topics in proportion to phi times theta, the document's topic weights, and then sets theta to the
    document's row of `priors` plus the shrunken counts. Nothing is random. `room` has two rows to work in.
    """
    theta, gathered, width = room[0], room[1], priors.shape[1]
    for document in range(len(bounds) - 1):
        alpha = priors[document]
        for topic in range(width):  # assigning a whole slice would take seconds to compile
            theta[topic] = alpha[topic] > 0
        for _ in range(rounds):
            for topic in range(width):
                gathered[topic] = 0
            for at in range(bounds[document], bounds[document + 1]):
                total = dot(phi, tokens[at], theta)
                add_scaled(gathered, phi, tokens[at], repeats[at] / max(total, np.float32(1e-30)))
            for topic in range(len(alpha)):
                count = expected[document, topic] = gathered[topic] * theta[topic]
                # Shrinking the count stands in for collapsed sampling's rule that a token does not vote for itself.
                theta[topic] = (
                    alpha[topic] + count * count / (count + np.float32(0.5)) if count > 1e-10 else alpha[topic]
                )

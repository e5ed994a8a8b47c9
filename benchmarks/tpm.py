"""A model in the style of TPM (He 2016), a baseline of the topic paper. It is a reconstruction, not He's program.

Each phrase, a lone word too, draws one topic. Its words then come in order from that topic's hierarchy of Pitman-Yor
processes, given up to two earlier words of the phrase. A gram is a word with such a context, and a restaurant is a
context in a topic.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numba
import numpy as np

from termloom._topics.bags import Bags

DEPTHS, UPDATE_EVERY = 3, 20
ALPHA_TOTAL, DISCOUNT, STRENGTH = 5.0, 0.5, 2.0


class Grams(NamedTuple):
    parent: np.ndarray  # the gram without its oldest word; -1 for a lone word
    context: np.ndarray
    depth: np.ndarray
    of_tokens: np.ndarray  # token t's words are these grams, from bounds[t] up to bounds[t + 1]
    bounds: np.ndarray
    words: int


class Seating(NamedTuple):
    customers: np.ndarray  # grams by topics
    tables: np.ndarray
    all_customers: np.ndarray  # contexts by topics
    all_tables: np.ndarray
    first: np.ndarray  # gram g's tables are the `opened[g]` from first[g] on, in the next two
    opened: np.ndarray
    table_topic: np.ndarray
    table_size: np.ndarray
    discount: np.ndarray  # by depth
    strength: np.ndarray


def fit(bags: Bags, tokens: Sequence[str], topics: int, sweeps: int, seed: int) -> np.ndarray:
    """How often each token has each topic after the last sweep. `tokens` have _ between their words."""
    grams, generator = _grams(tokens), np.random.default_rng(seed)
    seating = _empty_seating(grams, bags, topics)
    assigned = generator.integers(topics, size=len(bags.tokens))
    by_document = np.zeros((len(bags), topics))
    np.add.at(by_document, (bags.document, assigned), 1)
    _seat_everyone(grams, seating, bags.tokens, assigned, seed)
    for sweep in range(1, sweeps + 1):
        _sweep(grams, seating, bags.tokens, bags.document, assigned, by_document, ALPHA_TOTAL / topics)
        if sweep % UPDATE_EVERY == 0:
            _update_hyperparameters(grams, seating, generator)
    counts = np.zeros((bags.size, topics))
    np.add.at(counts, (bags.tokens, assigned), 1)
    return counts


def _grams(tokens: Sequence[str]) -> Grams:
    numbers: dict[tuple[str, ...], int] = {}
    contexts: dict[tuple[str, ...], int] = {}
    rows, of_tokens, bounds = [], [], [0]

    def number(gram: tuple[str, ...]) -> int:
        if gram not in numbers:
            parent = number(gram[1:]) if len(gram) > 1 else -1
            numbers[gram] = len(rows)
            rows.append((parent, contexts.setdefault(gram[:-1], len(contexts)), len(gram) - 1))
        return numbers[gram]

    for token in tokens:
        words = tuple(token.split("_"))
        of_tokens += [number(words[max(0, end - DEPTHS) : end]) for end in range(1, len(words) + 1)]
        bounds.append(len(of_tokens))
    parent, context, depth = np.array(rows).T.copy()
    return Grams(parent, context, depth, np.array(of_tokens), np.array(bounds), int((depth == 0).sum()))


def _empty_seating(grams: Grams, bags: Bags, topics: int) -> Seating:
    room = np.bincount(grams.of_tokens, np.repeat(bags.frequency, np.diff(grams.bounds)), len(grams.parent))
    for depth in range(DEPTHS - 1, 0, -1):
        np.add.at(room, grams.parent[grams.depth == depth], room[grams.depth == depth])
    first = np.concatenate([[0], np.cumsum(room)]).astype(np.int64)
    by_gram, by_context = (np.zeros((2, size, topics), np.float32) for size in (len(room), grams.context.max() + 1))
    tables = np.zeros((2, first[-1]), np.int32)
    priors = np.full(DEPTHS, DISCOUNT), np.full(DEPTHS, STRENGTH)
    return Seating(*by_gram, *by_context, first, np.zeros(len(room), np.int64), *tables, *priors)


@numba.njit(error_model="numpy", inline="always")
def _predict(grams: Grams, seating: Seating, gram: int, low: int, high: int, chances: np.ndarray) -> None:
    """Fill `chances[low:high]` with those topics' probabilities of a gram's word, given its context. -1 is uniform."""
    chances[low:high] = 1 / grams.words
    for depth in range(grams.depth[gram] + 1 if gram >= 0 else 0):
        level = gram
        while grams.depth[level] > depth:
            level = grams.parent[level]
        context, discount, strength = grams.context[level], seating.discount[depth], seating.strength[depth]
        for topic in range(low, high):
            own = seating.customers[level, topic] - discount * seating.tables[level, topic]
            passed_up = (strength + discount * seating.all_tables[context, topic]) * chances[topic]
            chances[topic] = (own + passed_up) / (strength + seating.all_customers[context, topic])


@numba.njit(error_model="numpy", inline="always")
def _seat(grams: Grams, seating: Seating, gram: int, topic: int, chances: np.ndarray) -> None:
    while gram >= 0:
        context, discount = grams.context[gram], seating.discount[grams.depth[gram]]
        _predict(grams, seating, grams.parent[gram], topic, topic + 1, chances)
        joining = seating.customers[gram, topic] - discount * seating.tables[gram, topic]
        opening = (seating.strength[grams.depth[gram]] + discount * seating.all_tables[context, topic]) * chances[topic]
        draw = np.random.random() * (joining + opening)
        seating.customers[gram, topic] += 1
        seating.all_customers[context, topic] += 1
        end = seating.first[gram] + seating.opened[gram]
        for table in range(seating.first[gram], end if draw < joining else 0):
            if seating.table_topic[table] == topic:
                draw -= seating.table_size[table] - discount
                if draw < 0:
                    seating.table_size[table] += 1
                    return
        seating.table_topic[end], seating.table_size[end] = topic, 1
        seating.opened[gram] += 1
        seating.tables[gram, topic] += 1
        seating.all_tables[context, topic] += 1
        gram = grams.parent[gram]


@numba.njit(error_model="numpy", inline="always")
def _unseat(grams: Grams, seating: Seating, gram: int, topic: int) -> None:
    while gram >= 0:
        draw, table = np.random.random() * seating.customers[gram, topic], seating.first[gram] - 1
        while draw >= 0:
            table += 1
            if seating.table_topic[table] == topic:
                draw -= seating.table_size[table]
        seating.customers[gram, topic] -= 1
        seating.all_customers[grams.context[gram], topic] -= 1
        seating.table_size[table] -= 1
        if seating.table_size[table]:
            return
        seating.opened[gram] -= 1
        last = seating.first[gram] + seating.opened[gram]
        seating.table_topic[table], seating.table_size[table] = seating.table_topic[last], seating.table_size[last]
        seating.tables[gram, topic] -= 1
        seating.all_tables[grams.context[gram], topic] -= 1
        gram = grams.parent[gram]


@numba.njit(error_model="numpy")
def _seat_everyone(grams: Grams, seating: Seating, tokens: np.ndarray, assigned: np.ndarray, seed: int) -> None:
    np.random.seed(seed)
    chances = np.empty(seating.customers.shape[1])
    for at, token in enumerate(tokens):
        for word in range(grams.bounds[token], grams.bounds[token + 1]):
            _seat(grams, seating, grams.of_tokens[word], assigned[at], chances)


@numba.njit(error_model="numpy")
def _sweep(
    grams: Grams,
    seating: Seating,
    tokens: np.ndarray,
    document: np.ndarray,
    assigned: np.ndarray,
    by_document: np.ndarray,
    alpha: float,
) -> None:
    """The product over a phrase's words ignores how seating each would change the next one's chances."""
    topics = by_document.shape[1]
    weights, chances = np.empty(topics), np.empty(topics)
    for at, token in enumerate(tokens):
        words = range(grams.bounds[token], grams.bounds[token + 1])
        by_document[document[at], assigned[at]] -= 1
        for word in words:
            _unseat(grams, seating, grams.of_tokens[word], assigned[at])
        for topic in range(topics):
            weights[topic] = by_document[document[at], topic] + alpha
        for word in words:
            _predict(grams, seating, grams.of_tokens[word], 0, topics, chances)
            weights *= chances
        draw, topic = np.random.random() * weights.sum() - weights[0], 0
        while draw >= 0 and topic < topics - 1:
            topic += 1
            draw -= weights[topic]
        assigned[at] = topic
        by_document[document[at], topic] += 1
        for word in words:
            _seat(grams, seating, grams.of_tokens[word], topic, chances)


def _update_hyperparameters(grams: Grams, seating: Seating, generator: np.random.Generator) -> None:
    """Each depth's discount and strength, by Teh's auxiliary variables."""
    owner = np.repeat(np.arange(len(seating.opened)), np.diff(seating.first))
    is_open = np.arange(len(owner)) - seating.first[owner] < seating.opened[owner]
    for depth in np.unique(grams.depth):
        discount, strength = seating.discount[depth], seating.strength[depth]
        contexts = np.unique(grams.context[grams.depth == depth])
        busy = seating.all_customers[contexts] >= 2
        customers, tables = seating.all_customers[contexts][busy], seating.all_tables[contexts][busy]
        x = generator.beta(strength + 1, customers - 1)
        i, j = _one_to(tables - 1), _one_to(seating.table_size[is_open & (grams.depth[owner] == depth)] - 1)
        y = generator.random(len(i)) < strength / (strength + discount * i)
        z = generator.random(len(j)) < (j - 1) / (j - discount)
        seating.discount[depth] = generator.beta(1 + (~y).sum(), 1 + (~z).sum())
        seating.strength[depth] = generator.gamma(1 + y.sum(), 1 / (1 - np.log(x).sum()))


def _one_to(ends: np.ndarray) -> np.ndarray:
    """1, 2, ... up to each of `ends`, laid end to end."""
    ends = ends.astype(np.int64)
    return np.arange(ends.sum()) - np.repeat(np.cumsum(ends) - ends, ends) + 1

"""The order in which a topic shows its tokens."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import Stemmer

from termloom._english.lists import word_list
from termloom._english.words import any_lemma
from termloom._topics.bags import Bags
from termloom._topics.coherence import TOP, npmi_pairs, shared_documents

SHOWN = 60
_PHRASE_BONUS = 3.8  # a phrase is rarer than its words, and says more
_EXCLUSIVITY, _SPREAD, _COOCCURRENCE, _ROUNDS = 0.12, 0.9, 8.5, 6
_TAKEN = 0.3  # what is left of a token's weight if it leads another topic that has more of it
_FEW_MEETINGS = 5  # two tokens that share about this many documents may have met by chance
_VERBS = dict(pair.split(":") for pair in word_list("topics.past_tenses"))


Ranking = list[tuple[np.ndarray, np.ndarray]]  # for each topic, its best tokens and their weights


def rank_by_probability(counts: np.ndarray, phi: np.ndarray, bags: Bags, tokens: Sequence[str]) -> Ranking:
    """The published order: by promoted probability."""
    weights = (phi[:, topic].astype(np.float64) * (bags.frequency > 0) for topic in range(phi.shape[1]))
    return [_best(weight, bags) for weight in weights]


def rank_by_appeal(counts: np.ndarray, phi: np.ndarray, bags: Bags, tokens: Sequence[str]) -> Ranking:
    """Our order, which favours phrases, tokens exclusive to the topic, and those that occur beside its leaders.

    `counts` and `phi` are tokens by topics, and `tokens` spells the vocabulary.
    """
    phrase = np.array(["_" in token for token in tokens])
    frequency = np.maximum(bags.frequency, 1)
    appeal = np.where(phrase, _PHRASE_BONUS, 1) * (bags.document_frequency / frequency) ** _SPREAD
    ranked = []
    for topic in range(counts.shape[1]):
        promoted, own = phi[:, topic].astype(np.float64) * (bags.frequency > 0), counts[:, topic] + 1e-3
        best, weight = _best(np.sqrt(promoted * own) * (own / frequency) ** _EXCLUSIVITY * appeal, bags)
        once = _first_forms([tokens[token] for token in best])
        best, weight = best[once], weight[once]
        ranked.append((best, weight, _affinity(shared_documents(bags, best), len(bags))))

    # Topics that all lead with the same tokens cannot be told apart.
    leading = np.zeros(counts.shape, bool)
    for topic, (best, weight, affinity) in enumerate(ranked):
        leading[best[np.argsort(-_favour_cooccurrence(weight, affinity), kind="stable")[:TOP]], topic] = True
    final = []
    for topic, (best, weight, affinity) in enumerate(ranked):
        rivals = (leading[best] & (counts[best] > counts[best, topic, None])).sum(axis=1)
        weight = _favour_cooccurrence(weight * _TAKEN ** np.sqrt(rivals), affinity)
        order = np.argsort(-weight, kind="stable")
        final.append((best[order], weight[order]))
    return final


RANKINGS = {"probability": rank_by_probability, "appeal": rank_by_appeal}


def _best(weight: np.ndarray, bags: Bags) -> tuple[np.ndarray, np.ndarray]:
    count = min(SHOWN, int(np.count_nonzero(bags.frequency)))
    heavy = np.flatnonzero(weight >= np.partition(weight, -count)[-count])
    best = heavy[np.argsort(-weight[heavy], kind="stable")[:count]]
    return best, weight[best]


def _first_forms(tokens: Sequence[str]) -> list[int]:
    """The places of the tokens that are no other form of an earlier word, as "feeling" is of "felt"."""
    first: dict[str, int] = {}
    stem = Stemmer.Stemmer("english").stemWord
    for at, token in enumerate(tokens):
        first.setdefault(stem(any_lemma(_VERBS.get(token, token))) if token.isalpha() else token, at)
    return list(first.values())


def _affinity(shared: np.ndarray, documents: int) -> np.ndarray:
    """The NPMI of each pair of tokens, drawn towards -1 where they met too seldom to tell."""
    affinity = (npmi_pairs(shared, documents) + 1) * -np.expm1(-shared / _FEW_MEETINGS) - 1
    np.fill_diagonal(affinity, 0)
    return affinity


def _favour_cooccurrence(weight: np.ndarray, affinity: np.ndarray) -> np.ndarray:
    """Raise the tokens that reliably share documents with the topic's leaders; then again with the new leaders."""
    raised = weight
    for _ in range(_ROUNDS):
        leads = np.argsort(np.argsort(-raised, kind="stable")) < TOP
        raised = weight * np.exp(_COOCCURRENCE * affinity[:, leads].sum(axis=1) / np.maximum(leads.sum() - leads, 1))
    return raised / raised.sum()

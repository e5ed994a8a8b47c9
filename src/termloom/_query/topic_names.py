"""Finding the topic that a user named, though the topics may have been fitted again since.

A name comes with its topic's leading tokens, and perhaps the ids of its best documents. Only an update uses anything of
an earlier run, so a rerun equals a fresh run.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from termloom._settings.edits import spelling_key, unmatched

_LEADING = 10  # tokens
_SAME_TOKENS, _CLEAR_LEAD = 0.6, 0.2  # shares of a name's tokens
_TYPICAL_DOCUMENTS, _FEWEST_DOCUMENTS = 20, 3
_TYPICAL_TOKENS = 0.4  # a document stands for a name if it has this share of the name's tokens
_LEAST_SHARE, _CLEAR_RATIO = 0.25, 1.15  # of the documents' main topic, and over their second


class TopicDocuments(NamedTuple):
    """One shard."""

    documents: pl.DataFrame  # `document_id` and `duplicate_of`
    bags: pl.Series
    shares: np.ndarray  # documents by topics


class _Match(NamedTuple):
    strength: float
    topic_id: int


def place_names(
    names: Sequence[Mapping[str, Any]],
    best_tokens: pl.DataFrame,
    vocabulary: pl.DataFrame,
    shards: Iterable[TopicDocuments],
    settled: Mapping[str, int],
) -> tuple[dict[int, str], list[str]]:
    """The name of each named topic by its id, and warnings about the names that are left over.

    `settled` has the topics of the names that an update carries on.
    """
    if not names:
        return {}, []
    spellings = _spellings(vocabulary)
    listed, typical = _shares_of_documents(names, spellings, shards)
    ranked = _with_ids(best_tokens, vocabulary)
    matches: list[_Match | None] = []
    for at, named in enumerate(names):
        if topic := settled.get(named["name"].strip()):
            matches.append(_Match(1, topic))
        else:  # the surest evidence first
            matches.append(
                _by_documents(listed[at])
                or _by_tokens(named["tokens"], spellings, ranked)
                or _by_documents(typical[at])
            )

    warnings = [
        unmatched("topic clearly, so its name is unused", named["name"])
        for named, match in zip(names, matches, strict=True)
        if match is None
    ]
    placed: dict[int, str] = {}
    claims = [(match.strength, at, match.topic_id) for at, match in enumerate(matches) if match]
    for _, at, topic in sorted(claims, reverse=True):  # the best fit first; of equal ones, the later edit
        name = names[at]["name"].strip()
        if topic in placed:
            warnings.append(f"Its topic is already called {placed[topic]}, so this name is unused: {name}.")
        elif spelling_key(name) in map(spelling_key, placed.values()):
            warnings.append(f"Two topics cannot share a name, so topic {topic} keeps its label: {name}.")
        else:
            placed[topic] = name
    return placed, warnings


def topic_by_tokens(tokens: Sequence[str], best_tokens: pl.DataFrame, vocabulary: pl.DataFrame) -> int | None:
    """The id of the topic that clearly leads with some tokens, if one does."""
    match = _by_tokens(tokens, _spellings(vocabulary), _with_ids(best_tokens, vocabulary))
    return match.topic_id if match else None


def _with_ids(best_tokens: pl.DataFrame, vocabulary: pl.DataFrame) -> pl.DataFrame:
    return best_tokens.join(vocabulary.with_row_index("id")["token", "id"], on="token", maintain_order="left")


def _spelling(token: str) -> str:
    return spelling_key(token.replace("_", " "))


def _spellings(vocabulary: pl.DataFrame) -> dict[str, set[int]]:
    """The ids of the tokens that go by each spelling, before or after the user's edits."""
    ids: dict[str, set[int]] = {}
    for number, row in enumerate(vocabulary.select("token", "found", "term").rows()):
        for spelling in row:
            ids.setdefault(_spelling(spelling), set()).add(number)
    return ids


def _by_tokens(tokens: Sequence[str], spellings: Mapping[str, set[int]], ranked: pl.DataFrame) -> _Match | None:
    """The topic that leads with clearly more of the tokens than any other. One in its second ten counts half."""
    wanted = [spellings.get(spelling, set()) for spelling in set(map(_spelling, tokens))]
    scores = []
    for topic, ids in ranked.group_by("topic_id", maintain_order=True).agg("id").rows():
        in_first_ten = sum(not some.isdisjoint(ids[:_LEADING]) for some in wanted)
        in_first_twenty = sum(not some.isdisjoint(ids[: 2 * _LEADING]) for some in wanted)
        scores.append(_Match((in_first_ten + in_first_twenty) / (2 * len(wanted) or 1), topic))
    best, second = sorted([*scores, _Match(0, 0)], reverse=True)[:2]
    # The very ten tokens of one topic name it, even if another has nine of them.
    exact = len(wanted) >= _LEADING and best.strength == 1 and second.strength < 1
    leads_clearly = best.strength - second.strength >= _CLEAR_LEAD
    if best.strength >= _SAME_TOKENS and (exact or leads_clearly):
        return best
    return None


def _by_documents(shares: np.ndarray) -> _Match | None:
    """The topic that holds clearly the most of some documents, given their shares."""
    if len(shares) < _FEWEST_DOCUMENTS:
        return None
    mean = shares.mean(axis=0)
    second, best = np.sort([0, *mean])[-2:]
    if best >= _LEAST_SHARE and best >= _CLEAR_RATIO * second:
        return _Match(float(best), int(mean.argmax()) + 1)
    return None


def _shares_of_documents(
    names: Sequence[Mapping[str, Any]], spellings: Mapping[str, set[int]], shards: Iterable[TopicDocuments]
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """For each name, the shares of the documents that it lists; and of those that are richest in its tokens."""
    listed: list[list[np.ndarray]] = [[] for _ in names]
    typical: list[list[tuple[float, np.ndarray]]] = [[] for _ in names]
    for documents, bags, shares in shards:
        distinct = documents["duplicate_of"].is_null().to_numpy()
        held = bags.list.unique().to_frame("id").with_row_index("document").explode("id").drop_nulls()
        sizes = np.maximum(bags.list.len().to_numpy(), 1)
        for at, named in enumerate(names):
            listed[at].extend(shares[documents["document_id"].is_in(named.get("documents", [])).to_numpy()])
            ids = [number for token in named["tokens"] for number in spellings.get(_spelling(token), ())]
            hits = np.bincount(held.filter(pl.col("id").is_in(ids))["document"].to_numpy(), minlength=len(shares))
            rich = np.flatnonzero(distinct & (hits >= max(2, _TYPICAL_TOKENS * len(named["tokens"]))))
            richness = hits[rich] / np.sqrt(sizes[rich])  # a long note has many tokens by chance
            candidates = [*typical[at], *zip(richness.tolist(), shares[rich], strict=True)]
            typical[at] = sorted(candidates, key=lambda pair: -pair[0])[:_TYPICAL_DOCUMENTS]
    return list(map(np.array, listed)), [np.array([shares for _, shares in some]) for some in typical]

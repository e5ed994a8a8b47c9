"""Topics' labels: the user's names, or else their best tokens."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import polars as pl

_PARTS, _CONSIDERED = 3, 10


def label_topics(topics: pl.DataFrame, topic_terms: pl.DataFrame, names: Mapping[int, str]) -> pl.DataFrame:
    """`topics` with a `label`. `names` are the user's, by topic id."""
    terms = dict(topic_terms.group_by("topic_id").agg("term").rows())
    ids = topics["topic_id"].to_list()
    labels = default_labels([terms.get(topic, []) for topic in ids], set(names.values()))
    chosen = [names.get(topic, label) for topic, label in zip(ids, labels, strict=True)]
    return topics.with_columns(label=pl.Series(chosen, dtype=pl.String))


def lasting_labels(labels: Sequence[str], topic_terms: pl.DataFrame) -> dict[int, str]:
    """By topic id, those of an earlier run's `labels` whose terms are all still among the topic's."""
    terms = dict(topic_terms.group_by("topic_id").agg(pl.col("term").str.to_lowercase()).rows())
    lasting = {}
    for topic, label in enumerate(labels, 1):
        if set(label.lower().split(", ")) <= set(terms.get(topic, [])):
            lasting[topic] = label
    return lasting


def default_labels(ranked: Sequence[Sequence[str]], taken: set[str], prefer_phrases: bool = True) -> list[str]:
    """Three of a topic's leading terms that share no word: its first, and then phrases by preference."""
    labels = []
    for number, terms in enumerate(ranked, 1):
        leaders = list(terms[1:_CONSIDERED])
        if prefer_phrases:
            leaders.sort(key=lambda term: terms.index(term) - 4 * (" " in term))
        parts: list[str] = []
        used: set[str] = set()
        for term in (*terms[:1], *leaders, *terms[_CONSIDERED:]):
            if len(parts) >= _PARTS and ", ".join(parts) not in taken:
                break
            words = {word[:5] for word in term.lower().split()}
            if not words & used:
                parts.append(term)
                used |= words
        label = ", ".join(parts)
        labels.append(f"{label} ({number})" if label in taken else label)
        taken = taken | {labels[-1]}
    return labels

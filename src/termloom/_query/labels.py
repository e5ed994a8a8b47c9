"""Topics' labels: the user's names, or else their best tokens."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import polars as pl

from termloom._english.lists import word_list

_PARTS, _LEADING = 3, 10
_STEM = 5  # letters: "fracture" and "fractured" are one word to a label
_TERM_BONUS, _FIRST_BONUS, _RIVAL_COST = 4, 4, 2  # in places of the topic's list


def label_topics(topics: pl.DataFrame, topic_terms: pl.DataFrame, names: Mapping[int, str]) -> pl.DataFrame:
    """`topics` with a `label`. `names` are the user's, by topic id."""
    terms = dict(_in_order_of_use(topic_terms).group_by("topic_id").agg("term").rows())
    ids = topics["topic_id"].to_list()
    labels = default_labels([terms.get(topic, []) for topic in ids], set(names.values()))
    chosen = [names.get(topic, label) for topic, label in zip(ids, labels, strict=True)]
    return topics.with_columns(label=pl.Series(chosen, dtype=pl.String))


def _in_order_of_use(topic_terms: pl.DataFrame) -> pl.DataFrame:
    """For a label, a term beats a plain word such as "brought", and one that is more another topic's says little."""
    place = pl.int_range(pl.len()).over("topic_id")
    table = topic_terms.with_columns(place=place, leads=place < _LEADING)
    # How many other topics lead with the term and use it more. It is null where the term does not lead this one.
    rivals = pl.when("leads").then("frequency").rank("min", descending=True).over("term").cast(pl.Int64) - 1
    is_leading_term = pl.col("leads") & pl.col("term_id").is_not_null()
    merit = (
        _TERM_BONUS * is_leading_term
        + _FIRST_BONUS * (pl.col("place") == 0)
        - _RIVAL_COST * rivals.fill_null(1)
        - pl.col("place")
    )
    return table.with_columns(merit=merit).sort("topic_id", "merit", descending=[False, True], maintain_order=True)


def lasting_labels(labels: Sequence[str], topic_terms: pl.DataFrame) -> dict[int, str]:
    """By topic id, those of an earlier run's `labels` whose terms all still lead the topic."""
    terms = dict(topic_terms.group_by("topic_id").agg(pl.col("term").head(_LEADING).str.to_lowercase()).rows())
    lasting = {}
    for topic, label in enumerate(labels, 1):
        if set(label.lower().split(", ")) <= set(terms.get(topic, [])):
            lasting[topic] = label
    return lasting


def default_labels(ranked: Sequence[Sequence[str]], taken: set[str]) -> list[str]:
    """For each list of terms, its first three that share no word; more if that label is `taken`."""
    labels = []
    for number, terms in enumerate(ranked, 1):
        parts: list[str] = []
        used: set[str] = set()
        for term in terms:
            if len(parts) >= _PARTS and ", ".join(parts) not in taken:
                break
            words = {word[:_STEM] for word in term.lower().split()} - word_list("topics.denial")
            if not words & used:
                parts.append(term)
                used |= words
        label = ", ".join(parts)
        labels.append(f"{label} ({number})" if label in taken else label)
        taken = taken | {labels[-1]}
    return labels

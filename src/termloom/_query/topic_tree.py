"""Topics, grouped into broad themes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np
import polars as pl

from termloom._query.labels import default_labels

_ROOT = "All topics"
_BRANCHING = 4  # each level has about this many times fewer nodes than the one below
_LEADING = 25  # terms of each topic
_PLAIN_WORD = 0.6  # its merit in a label, where a term's is 1
_COLUMNS = {"node_id": pl.Int64, "parent_id": pl.Int64, "label": pl.String, "topic_id": pl.Int64}


def topic_tree(topics: pl.DataFrame, topic_terms: pl.DataFrame) -> pl.DataFrame:
    """The topic_tree table, parents first. `topics` has each one's `label`, `title`, `share` and `place`."""
    levels = _levels(np.array(topics["place"].to_list(), np.float64))
    shares, labels = topics["share"].to_list(), topics["label"].to_list()
    terms = dict(topic_terms.group_by("topic_id").agg(pl.col("term").head(_LEADING)).rows())
    leading = [terms.get(topic, []) for topic in topics["topic_id"]]
    plain = set(topic_terms.filter(pl.col("term_id").is_null())["term"])
    rows: list[tuple[int, int | None, str, int | None]] = [(1, None, _ROOT, None)]

    def add_children(parent: int, members: frozenset[int], depth: int) -> None:
        children = [group for group in levels[depth] if group <= members]
        for group in sorted(children, key=lambda group: (-sum(shares[at] for at in sorted(group)), min(group))):
            if len(group) == 1:
                rows.append((len(rows) + 1, parent, labels[min(group)], min(group) + 1))
            elif group == members:  # an only child would repeat its parent
                add_children(parent, group, depth + 1)
            else:
                ranked = _shared_terms([leading[at] for at in sorted(group)], leading, plain)
                [label] = default_labels([ranked], {*labels, *(row[2] for row in rows)})
                rows.append((len(rows) + 1, parent, label, None))
                add_children(len(rows), group, depth + 1)

    add_children(1, frozenset(range(topics.height)), 0)
    tree = pl.DataFrame(rows, schema=_COLUMNS, orient="row")
    tree = tree.join(topics["topic_id", "title"], on="topic_id", how="left", maintain_order="left")
    return tree.with_columns(pl.col("title").fill_null(pl.col("label")))  # a group has no other


def _levels(places: np.ndarray) -> list[list[frozenset[int]]]:
    """Ward's clusters of the topics at a few sizes, from the broadest down to the single topics.

    SciPy has this, but a run that only applies edits must not wait for it to load.
    """
    places = places / np.maximum(np.linalg.norm(places, axis=1, keepdims=True), 1e-12)
    cost = 1 - np.einsum("ik,jk->ij", places, places)
    np.fill_diagonal(cost, np.inf)
    sizes, groups = np.ones(len(places)), {at: frozenset([at]) for at in range(len(places))}
    levels = [list(groups.values())]
    while (wanted := round(len(groups) / _BRANCHING)) >= 2:
        while len(groups) > wanted:
            one, other = divmod(int(cost.argmin()), len(cost))
            # The cost of joining each cluster to the new one, by the formula of Lance and Williams.
            joined = (sizes + sizes[one]) * cost[one] + (sizes + sizes[other]) * cost[other] - sizes * cost[one, other]
            cost[one] = cost[:, one] = joined / (sizes + sizes[one] + sizes[other])
            cost[other] = cost[:, other] = np.inf
            sizes[one] += sizes[other]
            groups[one] |= groups.pop(other)
        levels.append(list(groups.values()))
    return levels[::-1]


def _shared_terms(inside: Sequence[Sequence[str]], everywhere: Sequence[Sequence[str]], plain: set[str]) -> list[str]:
    """The terms that lead several of a theme's topics and few others, best first. `plain` words count for less."""

    def prominence(lists: Sequence[Sequence[str]]) -> Counter[str]:
        found: Counter[str] = Counter()
        for terms in lists:
            found.update({term: 1 / (rank + 3) ** 0.5 for rank, term in enumerate(terms)})
        return found

    here, overall = prominence(inside), prominence(everywhere)
    merit = {term: here[term] ** 3 / overall[term] ** 2 * (_PLAIN_WORD if term in plain else 1) for term in here}
    return sorted(merit, key=lambda term: -merit[term])

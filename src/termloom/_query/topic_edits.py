"""Hiding and merging topics. The fit stays as it is: a map says which shown topic each fitted one is part of."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import chain

import polars as pl

from termloom._errors import TermloomError
from termloom._settings.edits import Edits, spelling_key, unmatched


def find_references(
    edits: Edits, known: Mapping[str, int], by_tokens: Callable[[list[str]], int | None]
) -> tuple[dict[str, int], list[str]]:
    """The fitted topic that each text in `hide_topics` and `merge_topics` means, and warnings about the others.

    `known` has the topics' names and labels. After a refit a label may be gone, so its terms are then looked for.
    """
    ids = {spelling_key(text): topic for text, topic in known.items()}
    found, warnings = {}, []
    for text in dict.fromkeys(chain(edits.hide_topics, *edits.merge_topics)):
        topic = ids.get(spelling_key(text))
        if not topic and "," in text:  # a label is terms parted by commas
            topic = by_tokens(text.split(","))
        if topic:
            found[text] = topic
        else:
            warnings.append(unmatched("topic", text))
    return found, warnings


def merged_groups(
    topics: int, merges: Sequence[Sequence[str]], found: Mapping[str, int]
) -> tuple[list[list[int]], list[str]]:
    """Every fitted topic in one group, whose first gives it its label; and warnings about merges that do nothing."""
    group_of = {topic: [topic] for topic in range(1, topics + 1)}
    warnings = []
    for texts in merges:
        members = [found[text] for text in texts if text in found]
        if len(members) == len(texts) and len(set(members)) < 2:
            warnings.append(f"A merge needs two different topics: {'; '.join(texts)}.")
        joined = list(dict.fromkeys(chain.from_iterable(group_of[topic] for topic in members)))
        group_of |= dict.fromkeys(joined, joined)
    return [group for topic, group in group_of.items() if topic == min(group)], warnings


def shown_groups(groups: list[list[int]], hidden: set[int], shares: Sequence[float], by_size: bool) -> list[list[int]]:
    """The groups without a hidden topic, in the order of their ids. `shares` are the fitted topics'."""
    shown = [group for group in groups if hidden.isdisjoint(group)]
    if not shown:
        raise TermloomError("The edits hide every topic. Leave one, or use `termloom terms`.")
    if by_size:
        shown.sort(key=lambda group: -sum(shares[topic - 1] for topic in group))
    return shown


def topic_map(groups: Sequence[Sequence[int]]) -> pl.DataFrame:
    """A row for each `fitted_id` that is shown, with its `topic_id`."""
    rows = [(fitted, topic) for topic, group in enumerate(groups, 1) for fitted in group]
    return pl.DataFrame(rows, schema={"fitted_id": pl.Int64, "topic_id": pl.Int64}, orient="row")


def renumbered(table: pl.DataFrame, mapping: pl.DataFrame) -> pl.DataFrame:
    """A table of fitted topics, with shown ids for `topic_id` and without the hidden. Merged ones keep their rows."""
    return table.rename({"topic_id": "fitted_id"}).join(mapping, on="fitted_id", maintain_order="left")


def shown_shares(mixtures: pl.DataFrame, mapping: pl.DataFrame) -> pl.DataFrame:
    """Documents' shares of the shown topics. What a hidden topic had goes to no other."""
    groups = mapping.group_by("topic_id", maintain_order=True).agg("fitted_id").rows()
    sums = {f"topic_{topic}": pl.sum_horizontal(f"topic_{one}" for one in fitted) for topic, fitted in groups}
    return mixtures.select(**sums, no_known_tokens="no_known_tokens")


def main_topics(mixtures: pl.DataFrame, mapping: pl.DataFrame) -> pl.Series:
    """Each document's largest shown topic. It has none if it has no known tokens, or is mainly about a hidden one."""
    fitted = mixtures.drop("no_known_tokens").to_numpy()
    shown = shown_shares(mixtures, mapping).drop("no_known_tokens").to_numpy()
    lacks_one = mixtures["no_known_tokens"] | pl.Series(shown.max(axis=1) < fitted.max(axis=1))
    return pl.Series("topic", shown.argmax(axis=1) + 1).set(lacks_one, None)

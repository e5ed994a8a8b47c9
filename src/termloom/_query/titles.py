"""Topics' titles: the user's names, or else the best of each topic's choices that no other topic has."""

from __future__ import annotations

from collections.abc import Mapping

import polars as pl

from termloom._concepts import vocabulary
from termloom._english.lists import word_list
from termloom._query.topic_edits import renumbered
from termloom._settings.edits import spelling_key

_LASTING = 0.7  # of the best choice's score, for an earlier title to stay


def worded_choices(choices: pl.DataFrame, terms: pl.DataFrame) -> pl.DataFrame:
    """The `topic_id`, `score` and `title` of the title_choices whose tokens all have a `term` among `terms`."""
    names = dict(terms["token", "term"].rows())
    concepts = pl.concat([choices["concept"], choices["and_concept"]]).drop_nulls()
    parts: set[str] = set()  # of the body
    headings: dict[str, str] = {}
    if len(concepts):
        known = vocabulary().concepts.filter(pl.col("concept").is_in(concepts.implode()))
        parts = set(known.filter(kind="anatomy")["concept"])
        headings = {key: _as_heading(name) for key, name in known["concept", "name"].rows()}
    rows = []
    for row in choices.iter_rows(named=True):
        first = headings.get(row["concept"]) if row["concept"] else names.get(row["token"])
        second = headings.get(row["and_concept"]) if row["and_concept"] else names.get(row["and_token"])
        if first and (second or not (row["and_concept"] or row["and_token"])):
            joint = " of the " if row["and_concept"] in parts and row["concept"] not in parts else " and "
            title = _capitalised(joint.join(filter(None, (first, second))))
            rows.append((row["topic_id"], row["score"], f"{title}, among others" if row["among_others"] else title))
    return pl.DataFrame(rows, schema={"topic_id": pl.Int64, "score": pl.Float64, "title": pl.String}, orient="row")


def _as_heading(name: str) -> str:
    return name + "s" if name.rpartition(" ")[2] in word_list("topics.plural_in_titles") else name


def _capitalised(title: str) -> str:
    """A word such as "mRNA" keeps its case."""
    return title[0].upper() + title[1:] if title.split()[0].islower() else title


def without_concepts(choices: pl.DataFrame, concepts: pl.Series) -> pl.DataFrame:
    """The title_choices that have none of some concepts."""
    has_one = pl.col("concept", "and_concept").is_in(concepts.drop_nulls().implode()).fill_null(False)
    return choices.filter(~pl.any_horizontal(has_one))


def choices_of_shown(choices: pl.DataFrame, mapping: pl.DataFrame) -> pl.DataFrame:
    """The title_choices by shown topic. A merged one has its first member's."""
    return renumbered(choices, mapping.unique("topic_id", keep="first"))


def title_topics(
    topics: pl.DataFrame, choices: pl.DataFrame, names: Mapping[int, str], earlier: Mapping[int, str]
) -> pl.DataFrame:
    """`topics` with a `title`, given the `worded_choices`. A topic with no choice left goes by its label.

    `names` are the user's, by topic id. An `earlier` title stays if it is still a good choice.
    """
    score, was = pl.col("score"), pl.col("topic_id").replace_strict(earlier, default=None, return_dtype=pl.String)
    lasts = ((pl.col("title") == was) & (score >= _LASTING * score.max().over("topic_id"))).fill_null(False)
    ordered = choices.sort(lasts, "score", descending=True, maintain_order=True)
    labels = dict(topics["topic_id", "label"].rows())
    titles, owners = dict(names), {spelling_key(text): topic for topic, text in (labels | dict(names)).items()}
    for topic, title in ordered["topic_id", "title"].rows():
        if topic not in titles and owners.setdefault(spelling_key(title), topic) == topic:
            titles[topic] = title
    return topics.with_columns(title=pl.Series(list((labels | titles).values()), dtype=pl.String))

"""What steers a fit besides its documents: the user's themes, or the topics of the run that is being updated."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from termloom._model import with_attributes
from termloom._pipeline.bags import Sample
from termloom._pipeline.job import Job
from termloom._query import Result
from termloom._store import StoredShard
from termloom._terms.search import find_phrases
from termloom._topics.items import IDENTITY
from termloom._topics.kernels import NO_ANCHORS, Anchors
from termloom._topics.start import UNCLAIMED
from termloom._topics.themes import concepts_of, phrases_of, tokens_of

_CARRIED = 0.5  # of an earlier topic's counts


@dataclass(frozen=True)
class Steering:
    themes: dict[str, int] = field(default_factory=dict)  # each one's column among the topics
    anchors: Anchors = NO_ANCHORS
    hits: np.ndarray | None = None  # documents by themes: how often each has the theme's phrases
    carried: int = 0  # how many topics the earlier run had
    claims: np.ndarray | None = None  # each document's main topic in the earlier run
    warnings: list[str] = field(default_factory=list)


def find_themes(job: Job, sample: Sample) -> Steering:
    """Look for the themes' phrases in the fitted documents. A theme with none of them gets no topic."""
    if not job.themes:
        return Steering()
    speller = job.model.speller
    phrases = phrases_of(job.themes, speller)
    found = job.map_shards("Looking for your themes", _mentions, phrases.filter(pl.col("words") != ""))
    parts, before = [], 0
    for mentions, rows in zip(found, sample.rows, strict=True):
        fitted = pl.DataFrame({"document": rows.astype(np.int32)}).with_row_index("row", before)
        parts.append(mentions.join(fitted, on="document"))
        before += len(rows)
    mentions = pl.concat(parts).join(phrases, on="words")

    occurs = pl.col("words").is_in(mentions["words"].implode())
    warnings = [
        f"No fitted document has this phrase of the theme {theme}, unless to deny it: {phrase}."
        for theme, phrase in phrases.filter(~occurs)["theme", "phrase"].rows()
    ]
    phrases = phrases.filter(occurs)
    themes = {name: column for column, name in enumerate(phrases["theme"].unique(maintain_order=True))}
    warnings += [f"A theme has no phrase that occurs, so it has no topic: {n}." for n in job.themes if n not in themes]
    if not themes:
        return Steering(warnings=warnings)

    hits = np.zeros((len(sample.bags), len(themes)), np.float32)
    places = mentions["row"].to_numpy(), mentions["theme"].replace_strict(themes).to_numpy()
    np.add.at(hits, places, mentions["count"].to_numpy())
    named = tokens_of(phrases, job.model.items, job.model.forms, speller)
    tokens = named["id"].to_numpy()
    anchors = Anchors.of(tokens, np.array([themes[name] for name in named["theme"]]), sample.bags.frequency[tokens])
    return Steering(themes, anchors, hits, warnings=warnings)


def _mentions(shard: StoredShard, phrases: pl.DataFrame) -> pl.DataFrame:
    """By `document` and phrase's `words`, the `count` of its mentions: in those words, or as its concept in any.

    Those that are denied, someone else's or copied do not count.
    """
    if phrases.is_empty():
        return pl.DataFrame(schema={"document": pl.Int32, "words": pl.String, "count": pl.UInt32})
    found = find_phrases(shard.tokens, phrases.select("words", key="words").unique(maintain_order=True))
    found = with_attributes(found.filter(shard.is_counted(found)), shard)
    ways = [found.filter(~pl.col("negated"), ~pl.col("other_person")).select("document", words="key")]
    if (subjects := shard["subjects"].filter(~pl.col("copied"))).height:
        ways.append(subjects.join(concepts_of(phrases, subjects["concept"]), on="concept"))
    # Most mentions are found both ways, so the two counts are not added.
    counts = pl.concat(some.group_by("document", "words").agg(count=pl.len()) for some in ways)
    return counts.group_by("document", "words").agg(pl.max("count"))


def carried_topics(job: Job, earlier: Result, sample: Sample) -> Steering:
    """An earlier run's topics hold on to their documents and their tokens."""
    mains = []
    for documents, shares in zip(earlier.shards.parts("documents"), earlier.parts("mixtures"), strict=True):
        main = pl.Series(shares.select(r"^topic_\d+$").to_numpy().argmax(axis=1))
        mains.append(documents.select("document_id", main=main).filter(~shares["no_known_tokens"]))
    # Documents are matched by id, since those that were replaced or withdrawn have left their places.
    fitted = pl.concat(
        part.select("document_id")[rows] for part, rows in zip(job.shards.parts("documents"), sample.rows, strict=True)
    )
    claims = fitted.join(pl.concat(mains), on="document_id", how="left", maintain_order="left")["main"]

    ids = job.model.items.with_row_index("id").select("id", *IDENTITY)
    held = _earlier_counts(earlier).join(ids, on=IDENTITY, nulls_equal=True, maintain_order="left")
    anchors = Anchors.of(held["id"].to_numpy(), held["topic_id"].to_numpy() - 1, _CARRIED * held["count"].to_numpy())
    summary = earlier.summary["topics"]
    themes = {name: topic - 1 for name, topic in summary["themes"].items()}
    return Steering(
        themes, anchors, carried=summary["topics"], claims=claims.fill_null(UNCLAIMED).to_numpy(writable=True)
    )


def _earlier_counts(earlier: Result) -> pl.DataFrame:
    """The `count` of each item in each `topic_id`.

    The rare ones matter too, or a new topic would draw in the notes of some small subject that fitted its own poorly.
    """
    items = earlier.table("items").with_row_index("id").cast({"id": pl.Int64})
    if earlier.has("token_counts"):
        counts = earlier.table("token_counts").join(items, on="id", maintain_order="left")
    else:  # an older run has only the best tokens' counts
        best = earlier.table("best_tokens").select("token", "topic_id", count="frequency")
        counts = best.join(items, on="token", maintain_order="left")
    return counts.select(*IDENTITY, "topic_id", "count")

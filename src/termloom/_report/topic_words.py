"""The words by which a topic is ordered and found, beyond the best ones that its table lists."""

from __future__ import annotations

import polars as pl

from termloom._english.words import lemma
from termloom._query import Content, Result
from termloom._query.merged_topics import merged_counts
from termloom._query.topic_lists import topic_terms

_COMMONEST = 60  # of each topic
_LEAST_SHARE = 0.25  # of a word's uses, for a search of it to find a topic that does not list it


def listed_tokens(result: Result, content: Content) -> pl.DataFrame:
    """Each topic's best tokens, and then its commonest others, which all weigh as much as the last of the best."""
    best = content.topic_terms
    if best.is_empty() or not result.has("token_counts"):
        return best
    counts = merged_counts(result.table("token_counts"), result.model.items, result.table("topic_map"))
    by_use = counts.select("topic_id", "token", weight="count", frequency="count")
    commonest = topic_terms(by_use, _with_rejected(content.vocabulary, result)).filter(pl.col("rank") <= _COMMONEST)
    others = commonest.join(best, on=["topic_id", "term"], how="anti", maintain_order="left").drop("weight")
    others = others.join(best.group_by("topic_id").agg(pl.min("weight")), on="topic_id", maintain_order="left")
    return pl.concat([best, others.select(best.columns)], how="vertical_relaxed")


def _with_rejected(vocabulary: pl.DataFrame, result: Result) -> pl.DataFrame:
    """Say of each token whether it is `rejected`: its key belongs to no term, or an edit names its word."""
    words = result.model.speller.bases(lemma(phrase.strip()) for phrase in result.edits.get("reject", []))
    is_gone = ~pl.col("key").is_in(result.model.members["key"].implode()) | pl.col("word").is_in(list(words))
    rejected = result.model.items.filter(is_gone)["token"]
    return vocabulary.with_columns(rejected=pl.col("token").is_in(rejected.implode()))


def searched_words(listed: pl.DataFrame, content: Content) -> pl.DataFrame:
    """Each `term` that finds a `topic_id`, most used first: those that it lists, and those that it has much of."""
    main = content.token_topics.filter(pl.col("share") >= _LEAST_SHARE)
    main = main.join(content.vocabulary["token", "term", "frequency"], on="token")
    main = main.select("topic_id", "term", frequency=pl.col("share") * pl.col("frequency"))
    words = pl.concat([listed.select(main.columns), main], how="vertical_relaxed")
    words = words.sort("frequency", "topic_id", "term", descending=[True, False, False])
    return words["topic_id", "term"].unique(maintain_order=True)

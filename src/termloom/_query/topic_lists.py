"""The topics' lists of tokens, with the user's names, rejections and merges. The fit itself stays as it is."""

from __future__ import annotations

import polars as pl

from termloom._query.curation import Curated
from termloom._topics.vocabulary import denied


def named_vocabulary(items: pl.DataFrame, curated: Curated) -> pl.DataFrame:
    """The vocabulary table, with `found` for each token's name before any edit, and whether it is `rejected`."""
    added = curated.members.select(word="added", added_key="key").drop_nulls("word")
    table = items.rename({"term": "found"}).join(added, on="word", how="left", maintain_order="left")
    table = table.with_columns(key=pl.coalesce("key", "added_key"))
    table = table.join(curated.members["key", "term_id"], on="key", how="left", maintain_order="left")
    table = table.join(curated.terms["term_id", "term"], on="term_id", how="left", maintain_order="left")
    rejected_term = pl.col("key").is_not_null() & pl.col("term_id").is_null()
    rejected_word = pl.col("word").is_in(list(curated.rejected_words)).fill_null(False)
    return table.with_columns(term=pl.coalesce(denied(pl.col("term")), "found"), rejected=rejected_term | rejected_word)


def topic_terms(best_tokens: pl.DataFrame, vocabulary: pl.DataFrame) -> pl.DataFrame:
    """Each topic's best tokens, without the rejected. The tokens of a merged term share one row."""
    shown = vocabulary.filter(~pl.col("rejected")).select("token", "term", "term_id", "negated")
    rows = best_tokens.join(shown, on="token", maintain_order="left")
    rows = rows.with_columns(plain_word=pl.when(pl.col("term_id").is_null()).then("token"))
    rows = rows.group_by("topic_id", "term_id", "negated", "plain_word", maintain_order=True).agg(
        pl.col("token", "term").first(), pl.col("weight").sum().round(8), pl.col("frequency").sum().round(2)
    )
    rows = rows.sort("topic_id", "weight", descending=[False, True], maintain_order=True)
    return rows.with_columns(rank=pl.int_range(1, pl.len() + 1).over("topic_id"))


def token_topics(main_topics: pl.DataFrame, vocabulary: pl.DataFrame) -> pl.DataFrame:
    """Each token's main topics. Those of "no fever" are not the term fever's, so a denial has no `term_id` here."""
    shown = vocabulary.filter(~pl.col("rejected")).select("token", term_id=pl.when(~pl.col("negated")).then("term_id"))
    return main_topics["token", "topic_id", "share"].join(shown, on="token", maintain_order="left")


def term_topics(token_topics: pl.DataFrame, vocabulary: pl.DataFrame) -> pl.DataFrame:
    """Each `term_id`'s `share` of each `topic_id`. A merged term's tokens count by how often each is used."""
    uses = vocabulary.filter(~pl.col("negated").fill_null(False)).drop_nulls("term_id")
    uses = uses.select("token", part=pl.col("frequency") / pl.col("frequency").sum().over("term_id"))
    rows = token_topics.join(uses, on="token", maintain_order="left").group_by(
        "term_id", "topic_id", maintain_order=True
    )
    shares = rows.agg(share=(pl.col("share") * pl.col("part")).sum().round(4))
    return shares.sort("term_id", "share", descending=[False, True], maintain_order=True)

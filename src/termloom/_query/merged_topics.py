"""The fitted topics' tables, as they are once some topics are merged and others hidden."""

from __future__ import annotations

import re

import numpy as np
import polars as pl

from termloom._query.topic_edits import renumbered

_LEAST_SHARE = 0.05  # of a token's uses, for a topic to be among its main ones
_DUPLICATE = re.compile(r"(near-duplicate of topic )(\d+)")


def merged_counts(token_counts: pl.DataFrame, items: pl.DataFrame, mapping: pl.DataFrame) -> pl.DataFrame:
    """By `token` and shown topic, the `count` of its uses there and their `share` of all its fitted uses."""
    counts = token_counts.with_columns(share=pl.col("count") / pl.col("count").sum().over("id"))
    counts = (
        renumbered(counts, mapping).group_by("id", "topic_id", maintain_order=True).agg(pl.col("count", "share").sum())
    )
    return counts.with_columns(token=items["token"].gather(counts["id"]))


def topics_of_tokens(counts: pl.DataFrame) -> pl.DataFrame:
    """For each token of `merged_counts`, the topics that hold most of its uses."""
    main = counts.with_columns(pl.col("share").round(4)).filter(pl.col("share") >= _LEAST_SHARE)
    return main.sort("id", -pl.col("share"), "topic_id")


def merged_tokens(
    best_tokens: pl.DataFrame, quality: pl.DataFrame, counts: pl.DataFrame, mapping: pl.DataFrame
) -> pl.DataFrame:
    """Each shown topic's best tokens. In a merged one, each member's weights count by its share of the text."""
    parts = _with_parts(quality, mapping).select("fitted_id", "part")
    rows = renumbered(best_tokens, mapping).join(parts, on="fitted_id", maintain_order="left")
    rows = rows.group_by("topic_id", "token", maintain_order=True).agg(weight=(pl.col("weight") * pl.col("part")).sum())
    rows = rows.join(counts, on=["topic_id", "token"], how="left", maintain_order="left")
    rows = rows.select("topic_id", "token", "weight", frequency=pl.col("count").fill_null(0))
    rows = rows.sort("topic_id", "weight", descending=[False, True], maintain_order=True)
    tokens_a_topic = best_tokens.height // quality.height
    return rows.filter(pl.int_range(pl.len()).over("topic_id") < tokens_a_topic)


def merged_quality(quality: pl.DataFrame, mapping: pl.DataFrame) -> pl.DataFrame:
    """A row for each shown topic. Coherence is null for a merged one, as its leading tokens are others."""
    shown = dict(mapping.rows())
    fitted = _with_parts(quality, mapping).sort("topic_id", "fitted_id")
    rows = []
    for (topic,), members in fitted.group_by("topic_id", maintain_order=True):
        row = members.row(0, named=True)
        flags = [_renumbered_flags(text, shown, topic) for text in members["flags"]]
        common_flags = [flag for flag in flags[0] if all(flag in some for some in flags)]
        row["flags"] = "; ".join(common_flags) or None
        if members.height > 1:
            part = members["part"].to_numpy()
            for name in ("x", "y", "stability"):
                row[name] = None if row[name] is None else round(float(part @ members[name].to_numpy()), 3)
            place = (part @ np.array(members["place"].to_list())).tolist()
            row |= {"share": members["share"].sum(), "place": place, "umass": None, "npmi": None}
        rows.append(row)
    return pl.DataFrame(rows, schema=quality.schema)


def _with_parts(quality: pl.DataFrame, mapping: pl.DataFrame) -> pl.DataFrame:
    """With each fitted topic's `part` of its shown one."""
    share = pl.col("share") + 1e-12  # a topic may have lost all its tokens
    return renumbered(quality, mapping).with_columns(part=share / share.sum().over("topic_id"))


def _renumbered_flags(text: str | None, shown: dict[int, int], topic: int) -> list[str]:
    """A fitted topic's flags. One that names another topic gets its shown id, or goes if that is hidden or `topic`."""
    flags = []
    for flag in text.split("; ") if text else []:
        if not (duplicate := _DUPLICATE.fullmatch(flag)):
            flags.append(flag)
        elif (other := shown.get(int(duplicate[2]), topic)) != topic:
            flags.append(f"{duplicate[1]}{other}")
    return flags

"""Comparing two groups of a finished run."""

from __future__ import annotations

import polars as pl

from termloom._errors import TermloomError
from termloom._present.comparison import Comparison, compare_terms, compare_topics, find_group
from termloom._present.groups import count_terms, memberships
from termloom._settings.cues import FLAGS
from termloom._store.layout import empty
from termloom._store.result import Result
from termloom._text.counts import add_up


def compare(result: Result, first: object, second: object) -> Comparison:
    """Two groups or periods, each given by its value or as (`by`, value)."""
    groups = result.table("groups")
    pair = [find_group(groups, first, "first"), find_group(groups, second, "second")]
    if pair[0] == pair[1]:
        raise TermloomError("Both values name the same group. Give two different ones.")
    sizes = [groups.filter(by=by, value=value)["documents"].item() for by, value in pair]

    documents, corpus = result.table("documents"), result.summary["corpus"]
    columns = [corpus[f"{role}_column"] for role in ("group", "date", "precision")]
    members = memberships(documents, pl.repeat(None, documents.height, eager=True), *columns)
    chosen = pl.DataFrame(pair, ["by", "value"], orient="row").with_row_index("group")
    members = members.join(chosen, on=["by", "value"])
    # A run of format 1 knows only two of the flags.
    parts = (mentions.with_columns(pl.col(FLAGS).fill_null(False)) for mentions in result.parts("mentions"))
    counts = add_up((count_terms(mentions, members) for mentions in parts), "group", "term_id")

    topics = result.table("topics") if result.has("topics") else empty("topics")
    return Comparison(
        compare_topics(result.table("group_topics"), topics, pair), compare_terms(counts, result.table("terms"), sizes)
    )

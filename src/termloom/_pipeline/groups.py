"""The present stage's comparison of groups and periods."""

from __future__ import annotations

import polars as pl

from termloom._pipeline.job import Job
from termloom._pipeline.loading import Shards
from termloom._present.groups import count_terms, distinctive_terms, memberships, numbered
from termloom._present.intervals import ShareSums
from termloom._store.layout import empty
from termloom._store.stage import Stage
from termloom._text.counts import add_up


def compare_groups(job: Job, stage: Stage, terms: pl.DataFrame, patients: pl.Series) -> None:
    """Write the groups' tables into `stage`, which has its mentions and shares. `patients` go by document."""
    job.progress("Comparing groups", 0, 0)
    shards = Shards.of(job.stages)
    columns = [shards.corpus.summary[f"{role}_column"] for role in ("group", "date", "precision")]
    wanted = list(dict.fromkeys(["document_id", "duplicate_of", *filter(None, columns)]))
    parts = [shards.corpus.read("documents", shard, wanted) for shard in range(job.shards)]
    counted = pl.concat(
        part.select("document_id", shard=shard).filter(shards.counted(shard)) for shard, part in enumerate(parts)
    )
    members = memberships(pl.concat(parts), patients, *columns).join(counted, on="document_id", maintain_order="left")
    groups, members = numbered(members)
    by_shard = {shard: part for (shard,), part in members.partition_by("shard", as_dict=True).items()}

    distinctive, shares = empty("group_terms"), empty("group_topics")
    if by_shard:
        counts = (count_terms(stage.read("mentions", shard), some) for shard, some in by_shard.items())
        distinctive = distinctive_terms(groups, add_up(counts, "group", "term_id"))
        distinctive = distinctive.join(terms["term_id", "term"], on="term_id", maintain_order="left")
    if by_shard and "shares" in job.stages:
        sums = ShareSums(members, groups.height, stage.read("document_topics", 0).select(r"^topic_\d+$").width)
        for shard in sorted(by_shard):
            sums.add(stage.read("document_topics", shard), by_shard[shard])
        shares = sums.table(groups)
    stage.write("groups", groups)
    stage.write("group_terms", distinctive)
    stage.write("group_topics", shares)

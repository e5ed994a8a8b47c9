"""The present stage: the tables that users see, under the names that they gave."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import polars as pl

from termloom._abbreviations.senses import acronyms_table
from termloom._pipeline.job import Job
from termloom._pipeline.loading import Shards
from termloom._present import groups as comparing
from termloom._present.counts import COUNTED_BY, count_mentions, terms_table, variants_table
from termloom._present.mentions import added_phrases, named_mentions
from termloom._qualify.scopes import with_flags
from termloom._store.layout import empty
from termloom._store.stage import Stage
from termloom._terms.search import find_phrases
from termloom._text.counts import add_up


@dataclass(frozen=True)
class _Sources:
    shards: Shards
    markup: Stage
    qualify: Stage
    names: Stage
    shares: Stage | None


def present(job: Job) -> None:
    stages = job.stages
    sources = _Sources(Shards.of(stages), stages["markup"], stages["qualify"], stages["names"], stages.get("shares"))
    stage = job.stage("present", sources)
    if stage.finished:
        return
    counts = add_up(job.map_shards("Counting mentions", _present_shard, sources, stage), *COUNTED_BY)
    named, members = sources.names.read("named_terms"), sources.names.read("members")
    terms = terms_table(named, counts)
    stage.write("terms", terms)
    stage.write("variants", variants_table(named, members, counts, sources.markup.read("found_variants")))

    forms = stages["dictionary"].read("forms").join(members.join(terms, on="term_id", how="semi"), on="key")
    acronyms = acronyms_table(stages["senses"].read("senses"), stages["abbreviations"].read("sense_counts"), forms)
    stage.write("acronyms", acronyms)
    if stages["corpus"].summary["group_column"] or stages["corpus"].summary["date_column"]:
        _compare_groups(job, sources, stage, terms)

    resolved = acronyms.drop_nulls("long_form")["acronym"].n_unique()
    stage.finish(
        {
            "terms": terms.height,
            "mentions": int(terms["frequency"].sum()),
            "acronyms_resolved": resolved,
            "acronyms_unresolved": acronyms["acronym"].n_unique() - resolved,
        }
    )


@lru_cache(maxsize=2)
def _load_members(names: Stage) -> pl.DataFrame:
    return names.read("members")


def _present_shard(shard: int, sources: _Sources, stage: Stage) -> pl.DataFrame:
    shards, members = sources.shards, _load_members(sources.names)
    ids = shards.corpus.read("documents", shard, ["document_id"]).to_series()

    def with_ids(table: pl.DataFrame) -> pl.DataFrame:
        return table.with_columns(ids.gather(table["document"]))

    spans = [sources.markup.read("spans", shard)]
    if (phrases := added_phrases(members)).height:
        spans.append(find_phrases(shards.tokens(shard), shards.texts(shard), shards.load_senses(), phrases))
    mentions = with_flags(named_mentions(spans, members), sources.qualify.read("scopes", shard))
    stage.write("mentions", with_ids(mentions), shard)
    stage.write("definitions", with_ids(shards.text.read("brackets", shard)), shard)
    if sources.shares:
        stage.write("document_topics", sources.shares.read("mixtures", shard).insert_column(0, ids), shard)
    return count_mentions(mentions.filter(shards.counted(shard)[mentions["document"].to_numpy()]))


def _compare_groups(job: Job, sources: _Sources, stage: Stage, terms: pl.DataFrame) -> None:
    job.progress("Comparing groups", 0, 0)
    corpus = sources.shards.corpus
    columns = [corpus.summary[f"{role}_column"] for role in ("group", "date", "precision")]
    wanted = list(dict.fromkeys(["document_id", "duplicate_of", *filter(None, columns)]))
    parts = [corpus.read("documents", shard, wanted) for shard in range(job.shards)]
    counted = pl.concat(
        part.select("document_id", shard=shard).filter(sources.shards.counted(shard))
        for shard, part in enumerate(parts)
    )
    members = comparing.memberships(pl.concat(parts), *columns).join(counted, on="document_id", maintain_order="left")
    groups, members = comparing.numbered(members)
    by_shard = {shard: part for (shard,), part in members.partition_by("shard", as_dict=True).items()}

    distinctive, shares = empty("group_terms"), empty("group_topics")
    if by_shard:
        counts = (comparing.count_terms(stage.read("mentions", shard), some) for shard, some in by_shard.items())
        distinctive = comparing.distinctive_terms(groups, add_up(counts, "group", "term_id"))
        distinctive = distinctive.join(terms["term_id", "term"], on="term_id", maintain_order="left")
    if by_shard and sources.shares:
        sums = np.zeros((3, groups.height, job.stages["topics"].summary["topics"]))
        for shard in sorted(by_shard):
            sums += comparing.sum_shares(stage.read("document_topics", shard), by_shard[shard], groups.height)
        shares = comparing.topic_shares(groups, sums)
    stage.write("groups", groups)
    stage.write("group_terms", distinctive)
    stage.write("group_topics", shares)

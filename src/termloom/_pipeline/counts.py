"""The counting stages: how often each term and concept is mentioned, and how the groups and periods differ."""

from __future__ import annotations

import zlib

import polars as pl

from termloom._abbreviations.audit import acronyms_table
from termloom._pipeline.job import Job
from termloom._query import concepts, counts
from termloom._query.groups import Grouping, distinctive_terms
from termloom._query.intervals import ShareSums
from termloom._query.topic_edits import shown_shares
from termloom._store import Stage, empty
from termloom._store.layout import LAYOUT, conform
from termloom._text.counts import Sums

_BY_TERM = "term_counts", "variant_counts", "group_counts"


def count_terms(job: Job) -> None:
    """After an edit, only the terms that it changes are counted again. A new name changes none."""
    terms = job.model.terms
    leaders = terms.select("term_id", leader="key", name="written")
    members = conform("counted_members", job.model.members.join(leaders, on="term_id", maintain_order="left"))
    stage = job.stage("counts", zlib.crc32(members.write_csv().encode()))
    if stage.finished:
        return
    grouping, keys = Grouping.of(job.shards), terms["term_id", "key"]
    counted_in = job.folder.digest([job.stages.get(name) for name in LAYOUT["counts"].after])
    earlier = [one for one in job.folder.finished_stages("counts") if one.summary["counted_in"] == counted_in]
    if earlier:
        stale = _stale_keys(job, earlier[0].read("counted_members"), members)
        tables = _count(job, grouping, keys.filter(pl.col("key").is_in(stale))["term_id"])
        kept = {name: earlier[0].read(name).filter(~pl.col("key").is_in(stale)) for name in _BY_TERM}
        tables = {name: pl.concat([kept[name], tables[name]]) for name in _BY_TERM}
    else:
        tables = _count(job, grouping, None)
    for name in _BY_TERM:
        stage.write(name, tables[name])
    stage.write("counted_members", members)
    if _has_groups(job):
        distinctive = distinctive_terms(grouping.groups, tables["group_counts"].join(keys, on="key"))
        stage.write("distinctive_terms", distinctive)
    _finish(job, stage, tables["term_counts"], grouping.patients, counted_in)


def _stale_keys(job: Job, before: pl.DataFrame, now: pl.DataFrame) -> list[str]:
    """The keys of the terms whose counts may differ between two tables of counted members."""
    both = pl.concat([before, now])
    changed = both.filter(both.drop("term_id").is_unique())["key"]
    if _has_groups(job) and len(changed):  # groups count a term only where it is the longest
        changed = pl.concat([changed, *job.map_shards("Counting mentions", counts.displaced_keys, before, changed)])
    return both.filter(pl.col("key").is_in(changed.implode()))["leader"].unique().to_list()


def _count(job: Job, grouping: Grouping, wanted: pl.Series | None) -> dict[str, pl.DataFrame]:
    """The tables that go by term: for all the terms, or for those with some ids."""
    starts = job.shards.starts

    def whose(number: int) -> tuple[pl.Series, pl.DataFrame]:
        start, stop = starts[number : number + 2]
        return grouping.patients[start:stop], grouping.members_between(start, stop)

    spellings, groups, patients = Sums(*counts.COUNTED_BY), Sums("group", "term_id"), []
    for found in job.map_shards("Counting mentions", counts.count_shard, wanted, each=whose):
        spellings.add(found.spellings)
        groups.add(found.groups)
        patients.append(found.patients)

    model, totals = job.model, spellings.total()
    terms = counts.terms_table(model.terms, totals).join(counts.count_patients(patients), on="term_id", how="left")
    unknown = 0 if job.stages["corpus"].summary["patient_column"] else pl.lit(None)
    variants = counts.variants_table(model.terms, model.members, totals, job.stages["markup"].read("found_variants"))
    keys = model.terms["term_id", "key"]
    tables = {
        "term_counts": terms.with_columns(pl.col("patient_frequency", "present_patient_frequency").fill_null(unknown)),
        "variant_counts": variants.drop("key").join(keys, on="term_id", maintain_order="left"),
        "group_counts": groups.total().join(keys, on="term_id"),
    }
    return {name: conform(name, table) for name, table in tables.items()}


def _finish(job: Job, stage: Stage, terms: pl.DataFrame, patients: pl.Series, counted_in: str) -> None:
    """Add the acronyms, each sense with the key of its term, and seal the stage."""
    model = job.model
    listed = model.terms.join(terms, on="key", how="semi").select("term_id", leader="key")
    forms = model.forms.join(model.members.join(listed, on="term_id")["key", "leader"], on="key", maintain_order="left")
    senses, least = job.stages["abbreviations"].read("sense_counts"), job.stages["senses"].summary["min_frequency"]
    acronyms = acronyms_table(senses, forms.with_columns(key="leader"), least)
    stage.write("acronym_counts", acronyms)

    resolved, warnings = acronyms.drop_nulls("long_form")["acronym"].n_unique(), []
    knows_patients = job.stages["corpus"].summary["patient_column"]
    if knows_patients and patients.null_count():
        warnings.append(f"Documents with no patient, which counts of patients leave out: {patients.null_count():,}.")
    summary = {
        "terms": terms.height,
        "mentions": int(terms["frequency"].sum()),
        "acronyms_resolved": resolved,
        "acronyms_unresolved": acronyms["acronym"].n_unique() - resolved,
        "patients": patients.drop_nulls().n_unique() if knows_patients else None,
        "counted_in": counted_in,
    }
    stage.finish(summary, warnings)


def count_concepts(job: Job) -> None:
    """Only an edit that moves a term into or out of a concept has them counted again."""
    if "concepts" not in job.stages:
        return
    stage = job.stage("concept_counts", zlib.crc32(job.model.key_concepts.write_ndjson().encode()))
    if stage.finished:
        return
    patients, starts = Grouping.of(job.shards).patients, job.shards.starts
    found = job.map_shards(
        "Counting concepts", concepts.count_concepts, each=lambda at: (patients[starts[at] : starts[at + 1]],)
    )
    stage.write("concepts", concepts.concepts_table(found, bool(job.stages["corpus"].summary["patient_column"])))
    stage.finish()


def _has_groups(job: Job) -> bool:
    corpus = job.stages["corpus"].summary
    return bool(corpus["group_column"] or corpus["date_column"])


def compare_groups(job: Job) -> None:
    """List the groups and periods, with each one's share of each topic."""
    mapping = job.stages["names"].read("topic_map") if "shares" in job.stages else None
    if not _has_groups(job) or (stage := job.stage("groups", None if mapping is None else mapping.rows())).finished:
        return
    job.progress("Comparing groups", 0, 0)
    grouping, shares, starts = Grouping.of(job.shards), empty("group_topics"), job.shards.starts
    if mapping is not None and grouping.members.height:
        sums = ShareSums(grouping.members, grouping.groups.height, mapping["topic_id"].n_unique())
        for shard, start, stop in zip(job.shards, starts, starts[1:], strict=False):
            sums.add(shown_shares(shard["mixtures"], mapping), grouping.members_between(start, stop))
        shares = sums.table(grouping.groups)
    stage.write("groups", grouping.groups)
    stage.write("group_topics", shares)
    stage.finish()

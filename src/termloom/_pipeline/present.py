"""The present stage: the tables that users see, under the names that they gave."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

import polars as pl

from termloom._abbreviations.audit import acronyms_table
from termloom._pipeline.groups import compare_groups
from termloom._pipeline.job import Job
from termloom._pipeline.loading import Shards
from termloom._present.counts import COUNTED_BY, count_mentions, terms_table, variants_table
from termloom._present.mentions import added_phrases, named_mentions
from termloom._present.patients import count_patients, patient_numbers
from termloom._present.topic_edits import shown_shares
from termloom._qualify.scopes import with_flags
from termloom._settings.cues import ABSENT
from termloom._store.stage import Stage
from termloom._terms.matching import with_text
from termloom._terms.search import find_phrases
from termloom._text.counts import add_up
from termloom._text.sections import section_names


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
    by_shard, knows_patients = _patients(stages["corpus"], job.shards), stages["corpus"].summary["patient_column"]
    patients = pl.concat(by_shard)["patient"]
    if knows_patients:
        stage.write("terms", _with_patients(terms, stage, by_shard))
    else:
        stage.write("terms", terms.with_columns(patient_frequency=None, present_patient_frequency=None))
    stage.write("variants", variants_table(named, members, counts, sources.markup.read("found_variants")))

    forms = stages["dictionary"].read("forms").join(members.join(terms, on="term_id", how="semi"), on="key")
    acronyms = acronyms_table(
        stages["abbreviations"].read("sense_counts"), forms, stages["senses"].summary["min_frequency"]
    )
    stage.write("acronyms", acronyms)
    if stages["corpus"].summary["group_column"] or stages["corpus"].summary["date_column"]:
        compare_groups(job, stage, terms, patients)

    resolved = acronyms.drop_nulls("long_form")["acronym"].n_unique()
    warnings = []
    if knows_patients and patients.null_count():
        warnings.append(f"Documents with no patient, which counts of patients leave out: {patients.null_count():,}.")
    stage.finish(
        {
            "terms": terms.height,
            "mentions": int(terms["frequency"].sum()),
            "acronyms_resolved": resolved,
            "acronyms_unresolved": acronyms["acronym"].n_unique() - resolved,
            "patients": patients.drop_nulls().n_unique() if knows_patients else None,
        },
        warnings,
    )


@lru_cache(maxsize=2)
def _load_members(names: Stage) -> pl.DataFrame:
    return names.read("members")


def _present_shard(shard: int, sources: _Sources, stage: Stage) -> pl.DataFrame:
    shards, members = sources.shards, _load_members(sources.names)
    ids = shards.corpus.read("documents", shard, ["document_id"]).to_series()

    def with_ids(table: pl.DataFrame) -> pl.DataFrame:
        return table.with_columns(ids.gather(table["document"]))

    texts = shards.texts(shard)
    spans = [with_text(sources.markup.read("spans", shard), texts)]
    if (phrases := added_phrases(members)).height:
        spans.append(find_phrases(shards.tokens(shard), texts, phrases))
    mentions = with_flags(named_mentions(spans, members), sources.qualify.read("scopes", shard))
    stage.write("mentions", with_ids(mentions).with_columns(section_names(mentions["section"])), shard)
    stage.write("acronym_mentions", with_ids(shards.uses(shard)), shard)
    stage.write("sections", with_ids(shards.text.read("headings", shard)), shard)
    stage.write("definitions", with_ids(shards.text.read("brackets", shard)), shard)
    if sources.shares:
        shares = shown_shares(sources.shares.read("mixtures", shard), sources.names.read("topic_map"))
        stage.write("document_topics", shares.insert_column(0, ids), shard)
    counts = count_mentions(mentions.filter(shards.counts(shard, mentions)))
    # An acronym may take another sense in a copy than in the original. That term must still have its row.
    unlisted = mentions.filter(shards.copied(shard, mentions)).join(counts, on="term_id", how="anti")
    return pl.concat([counts, count_mentions(unlisted).with_columns(pl.exclude(COUNTED_BY) * 0)])


def _patients(corpus: Stage, shards: int) -> list[pl.DataFrame]:
    """For each shard, every `document_id` with the number of its `patient`; null if that is not known."""
    column = corpus.summary["patient_column"]
    parts = [corpus.read("documents", at, ["document_id", *filter(None, [column])]) for at in range(shards)]
    whole = pl.concat(parts)
    numbers = patient_numbers(whole[column]) if column else pl.repeat(None, whole.height, dtype=pl.UInt32, eager=True)
    whole = whole.select("document_id", patient=numbers)
    starts = accumulate((part.height for part in parts), initial=0)
    return [whole.slice(start, part.height) for start, part in zip(starts, parts, strict=False)]


def _with_patients(terms: pl.DataFrame, stage: Stage, patients: list[pl.DataFrame]) -> pl.DataFrame:
    def mentions() -> Iterator[pl.DataFrame]:
        for shard, some in enumerate(patients):
            yield stage.read("mentions", shard, ["document_id", "term_id", *ABSENT]).join(some, on="document_id")

    counts = count_patients(mentions, int(terms["frequency"].sum()))
    terms = terms.join(counts, on="term_id", how="left", maintain_order="left")
    return terms.with_columns(pl.col("patient_frequency", "present_patient_frequency").fill_null(0))

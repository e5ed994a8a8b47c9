"""The names stage: the user's rejections, merges and names, applied to the terms and topics that were found."""

from __future__ import annotations

import polars as pl

from termloom._pipeline.job import Job
from termloom._pipeline.text import annotate
from termloom._pipeline.topic_tables import NO_TOPICS, write_topic_tables
from termloom._query.curation import curate
from termloom._query.lookup import TermLookup
from termloom._settings.edits import Edits, unmatched
from termloom._store import StoredShard
from termloom._terms.search import find_phrases
from termloom._terms.synonyms import between_terms


def give_names(job: Job) -> None:
    edits, stages = job.edits, job.stages
    ids = stages["corpus"] if edits.topics else None  # a topic's name may go by the ids of its documents
    stage = job.stage("names", ids, edits)
    if stage.finished:
        return
    dictionary, lookup = stages["dictionary"], TermLookup.of(job.model, stages["markup"])
    items = job.model.items if "topics" in stages else None

    def occurring(phrases: pl.DataFrame) -> set[str]:
        return set().union(*job.map_shards("Looking for your phrases", _occurring, phrases))

    plain_words = set() if items is None else set(items["word"].drop_nulls())
    curated = curate(
        lookup, edits, dictionary.read("unmerged"), plain_words, occurring, stages["markup"].read("found_concepts")
    )
    stage.write("key_concepts", curated.key_concepts)
    stage.write("named_terms", curated.terms)
    stage.write("members", curated.members)
    stage.write("hierarchy", curated.hierarchy(dictionary.read("broader"), lookup.variants))
    pairs = pl.concat([dictionary.read("alike_pairs"), stages["markup"].read("glossed_pairs")])
    synonyms, unknown = _without_dismissed(between_terms(pairs, curated.members), edits, lookup, curated.members)
    stage.write("synonyms", synonyms)
    summary, warnings = NO_TOPICS, list[str]()
    if items is not None:
        summary, warnings = write_topic_tables(job, stage, items, curated)
    elif edits.topics or edits.hide_topics or edits.merge_topics:
        warnings = ["This run has no topics, so the edits of topics are unused."]
    stage.finish(summary, private_warnings=curated.warnings + unknown + warnings)


def _without_dismissed(
    synonyms: pl.DataFrame, edits: Edits, lookup: TermLookup, members: pl.DataFrame
) -> tuple[pl.DataFrame, list[str]]:
    """The suggestions that the user has not dismissed, and a warning for each phrase that names no term."""
    keys = {phrase: lookup.find(phrase) for phrases in edits.not_synonyms for phrase in phrases}
    for phrases in edits.not_synonyms:
        ids = members.filter(pl.col("key").is_in([key for phrase in phrases for key in keys[phrase]]))["term_id"]
        synonyms = synonyms.filter(~pl.all_horizontal(pl.col("term_id", "other_id").is_in(ids.implode())))
    return synonyms, [unmatched("term", phrase) for phrase, found in keys.items() if not found]


def _occurring(shard: StoredShard, phrases: pl.DataFrame) -> set[str]:
    return set(find_phrases(shard.tokens, phrases)["key"])


def mark_added_phrases(job: Job) -> None:
    """Find the phrases that only an edit made terms. They are kept apart, so that the topics need no new fit."""
    if (
        "additions" in job.model.steps
        and not (stage := job.stage("additions", job.model.added_phrases.rows())).finished
    ):
        list(job.map_shards("Looking for your phrases", annotate, "additions"))
        stage.finish()

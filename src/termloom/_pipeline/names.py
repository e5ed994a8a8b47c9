"""The names stage: the user's rejections, merges and names, applied to the terms and topics that were found."""

from __future__ import annotations

import polars as pl

from termloom._pipeline.job import Job
from termloom._pipeline.loading import Shards, load_speller
from termloom._pipeline.topic_tables import NO_TOPICS, write_topic_tables
from termloom._present.curation import curate
from termloom._present.lookup import TermLookup
from termloom._terms.search import find_phrases
from termloom._terms.synonyms import between_terms


def give_names(job: Job) -> None:
    edits, stages = job.edits, job.stages
    ids = stages["corpus"] if edits.topics else None  # a topic's name may go by the ids of its documents
    stage = job.stage("names", stages["markup"], stages.get("shares"), ids, edits)
    if stage.finished:
        return
    dictionary, shards = stages["dictionary"], Shards.of(stages)
    items = stages["vocabulary"].read("items") if "topics" in stages else None
    lookup = TermLookup(
        dictionary.read("entries"),
        dictionary.read("forms"),
        stages["markup"].read("found_variants"),
        load_speller(stages["words"]),
    )

    def occurring(phrases: pl.DataFrame) -> set[str]:
        return set().union(*job.map_shards("Looking for your phrases", _occurring, shards, phrases))

    plain_words = set() if items is None else set(items["word"].drop_nulls())
    curated = curate(lookup, edits, dictionary.read("unmerged"), plain_words, occurring)
    stage.write("named_terms", curated.terms)
    stage.write("members", curated.members)
    stage.write("hierarchy", curated.hierarchy(dictionary.read("broader")))
    pairs = pl.concat([dictionary.read("alike_pairs"), stages["markup"].read("glossed_pairs")])
    stage.write("synonyms", between_terms(pairs, curated.members))
    summary, warnings = NO_TOPICS, list[str]()
    if items is not None:
        summary, warnings = write_topic_tables(job, stage, items, curated)
    elif edits.topics or edits.hide_topics or edits.merge_topics:
        warnings = ["This run has no topics, so the edits of topics are unused."]
    stage.finish(summary, private_warnings=curated.warnings + warnings)


def _occurring(shard: int, shards: Shards, phrases: pl.DataFrame) -> set[str]:
    return set(find_phrases(shards.tokens(shard), shards.texts(shard), phrases)["key"])

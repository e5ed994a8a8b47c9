"""The names stage: the user's rejections, merges and names, applied to the terms and topics that were found."""

from __future__ import annotations

from collections.abc import Iterator

import polars as pl

from termloom._pipeline.job import Job
from termloom._pipeline.loading import Shards, load_speller
from termloom._present.curation import Curated, curate
from termloom._present.labels import label_topics
from termloom._present.lookup import TermLookup
from termloom._present.topic_lists import named_vocabulary, token_topics, topic_terms
from termloom._present.topic_names import TopicDocuments, place_names
from termloom._store.stage import Stage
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
    named, warnings = ([], []) if items is None else _name_topics(job, stage, items, curated)
    stage.finish({"named_topics": named}, private_warnings=curated.warnings + warnings)


def _occurring(shard: int, shards: Shards, phrases: pl.DataFrame) -> set[str]:
    return set(find_phrases(shards.tokens(shard), shards.texts(shard), phrases)["key"])


def _name_topics(job: Job, stage: Stage, items: pl.DataFrame, curated: Curated) -> tuple[list[str], list[str]]:
    """Write the topics' tables. Gives the user's names that found a topic, and warnings about the others."""
    topics = job.stages["topics"]
    vocabulary = named_vocabulary(items, curated)
    best = topic_terms(topics.read("best_tokens"), vocabulary)
    names, warnings = place_names(job.edits.topics, topics.read("best_tokens"), vocabulary, _topic_documents(job))
    stage.write("vocabulary", vocabulary)
    stage.write("topic_terms", best)
    stage.write("token_topics", token_topics(topics.read("main_topics"), vocabulary))
    stage.write("topics", label_topics(topics.read("quality"), best, names))
    return list(names.values()), warnings


def _topic_documents(job: Job) -> Iterator[TopicDocuments]:
    for shard in range(job.shards):
        documents = job.stages["corpus"].read("documents", shard, ["document_id", "duplicate_of"])
        shares = job.stages["shares"].read("mixtures", shard).drop("no_known_tokens").to_numpy()
        yield TopicDocuments(documents, job.stages["bags"].read("bags", shard)["tokens"], shares)

"""The vocabulary and bags stages: documents as the topic model sees them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from termloom._corpus.word_lists import read_words
from termloom._model import items_in
from termloom._pipeline.job import Job
from termloom._store import Stage, StoredShard, empty
from termloom._text.counts import Sums, add_up
from termloom._text.spans import Spans
from termloom._topics.bags import Bags
from termloom._topics.items import IDENTITY, count_concepts_named, count_items
from termloom._topics.subjects import subject_bags
from termloom._topics.vocabulary import (
    choose_vocabulary,
    keys_naming,
    least_frequency,
    topic_stop_words,
    turns_of_speech,
    usual_spellings,
    with_concepts,
    with_their_bases,
    without_commonest,
)


def build_vocabulary(job: Job) -> None:
    settings, method, markup = job.settings.bags, job.settings.preset.bags, job.stages["markup"]
    stage = job.stage("vocabulary", settings, method)
    if stage.finished:
        return
    speller, entries = job.model.speller, job.stages["dictionary"].read("entries")
    words = job.word_counts
    extra = read_words(settings.extra_stoplist) if settings.extra_stoplist else frozenset()
    barred = with_their_bases(extra, speller)
    rules = vars(method) | {"drop_negated": settings.drop_negated, "extra_stop_words": sorted(barred)}
    least = least_frequency(settings, job.stages["text"].summary["words"] - job.stages["screen"].summary["words"])

    def frequent_keys(counts: pl.DataFrame) -> pl.Series:
        totals = counts.group_by("key", maintain_order=True).agg(pl.col("frequency").sum())
        return totals.filter(pl.col("frequency") >= least)["key"]

    users = read_words(settings.topic_stoplist) if settings.topic_stoplist else None
    stopwords, spellings = topic_stop_words(users, settings, speller), usual_spellings(words, speller)
    unwanted = keys_naming(entries, barred, speller)
    if settings.clinical_stoplist and method.content_words_only:
        unwanted += turns_of_speech(entries, stopwords)
    # A term that is seldom the longest gives way to the terms and words within it.
    terms = markup.read("found_variants").drop_nulls("variant").filter(~pl.col("key").is_in(unwanted))
    longest = job.map_shards("Choosing phrases", _count_longest, frequent_keys(terms))
    phrases = frequent_keys(add_up(longest, "key"))

    counts, naming = Sums(*IDENTITY), Sums(*IDENTITY, "concept")
    for uses, named in job.map_shards("Counting tokens", _count, phrases, rules):
        counts.add(uses)
        naming.add(named)
    frequent = choose_vocabulary(with_concepts(counts.total(), naming.total()), entries, spellings, stopwords, least)
    items = without_commonest(frequent, settings.drop_commonest)
    stage.write("items", items)
    stage.write("phrases", phrases.to_frame())

    warnings = []
    if settings.extra_stoplist and barred.isdisjoint([*spellings, *words["text"].str.to_lowercase()]):
        warnings.append("--extra-stoplist changes nothing: the documents have none of its words.")
    sizes = {"size": items.height, "phrases": int(items["token"].str.contains("_").sum())}
    stage.finish(sizes | {"dropped_commonest": frequent.height - items.height} | rules, warnings)


def _count_longest(shard: StoredShard, keys: pl.Series) -> pl.DataFrame:
    """The `frequency` with which each `key` is the longest of these terms."""
    spans = shard["spans"].filter(pl.col("key").is_in(keys.implode()), ~pl.col("in_abbreviation"))
    return spans.filter(Spans.of(spans).longest() & shard.is_counted(spans)).group_by("key").agg(frequency=pl.len())


def _count(shard: StoredShard, phrases: pl.Series, rules: Mapping[str, Any]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The uses of each item, and those in which it names each concept."""
    items = shard.counted_items = items_in(shard, phrases, rules)
    items = items.filter(shard.is_counted(items))
    concepts = shard["concept_spans"] if "concept_spans" in shard else empty("concept_spans")
    return count_items(items), count_concepts_named(items, concepts)


def fill_bags(job: Job) -> None:
    stage = job.stage("bags")
    if not stage.finished:
        stage.finish({"documents": sum(job.map_shards("Filling bags", _fill))})


def _fill(shard: StoredShard) -> int:
    """Gives the number of documents that could be fitted."""
    return len(_with_tokens_of_their_own(shard.model.annotate(shard, ["bags"])["bags"], shard.counted))


def _with_tokens_of_their_own(bags: pl.DataFrame, counted: np.ndarray) -> np.ndarray:
    return np.flatnonzero(counted & ~bags["copied"].list.all().to_numpy())


class Sample(NamedTuple):
    """The documents that topics are fitted on."""

    bags: Bags  # without their copied passages
    rows: list[np.ndarray]  # for each shard, the documents' places in it

    def read(self, stage: Stage, table: str) -> pl.DataFrame:
        """Their rows of a sharded table that has one for each document."""
        return pl.concat(stage.read(table, shard)[rows] for shard, rows in enumerate(self.rows))


def fitted_sample(job: Job) -> Sample:
    """The distinct documents that have tokens of their own, or a seeded sample of them."""
    stage, limit = job.stages["bags"], job.settings.topics.fit_sample
    total = stage.summary["documents"]
    wanted = np.random.default_rng(job.settings.method.seed).permutation(total) < (limit or total)
    parts, places, mentions, before = [], [], [], 0
    for shard in job.shards:
        bags = shard["bags"]
        rows = _with_tokens_of_their_own(bags, shard.counted)
        places.append(rows[wanted[: len(rows)]])
        numbers = pl.DataFrame({"document": places[-1].astype(np.int32)}).with_row_index("number", before)
        own = shard["subjects"].filter(~pl.col("copied")).join(numbers, on="document", maintain_order="left")
        mentions.append(own.select("concept", document="number"))
        parts.append(bags[places[-1]])
        before += len(places[-1])
        wanted = wanted[len(rows) :]
    lists = pl.concat(parts)
    subjects = subject_bags(pl.concat(mentions), lists.height)
    whole = Bags.from_lists(lists["tokens"], job.stages["vocabulary"].summary["size"], subjects)
    return Sample(whole.where(~lists["copied"].explode().to_numpy().astype(bool)), places)

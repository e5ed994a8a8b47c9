"""The vocabulary and bags stages: documents as the topic model sees them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from termloom._corpus.word_lists import read_words
from termloom._pipeline.job import Job
from termloom._pipeline.loading import Shards, load_counted, load_speller
from termloom._pipeline.text import word_counts
from termloom._qualify.scopes import is_negated
from termloom._store.stage import Stage
from termloom._text.counts import add_up
from termloom._text.spans import Spans
from termloom._topics.bags import Bags
from termloom._topics.items import IDENTITY, bags_of, count_items, items_of, listed_tokens
from termloom._topics.vocabulary import (
    choose_vocabulary,
    keys_naming,
    least_frequency,
    topic_stop_words,
    turns_of_speech,
    usual_spellings,
    with_their_bases,
)


@dataclass(frozen=True)
class _Itemiser:
    """Cuts shards into terms and words. Only the terms whose keys are in `phrases` stay whole."""

    shards: Shards
    markup: Stage
    qualify: Stage
    phrases: pl.Series
    rules: Mapping[str, Any]  # as the vocabulary's summary keeps them

    @classmethod
    def of(cls, job: Job, phrases: pl.Series, rules: Mapping[str, Any]) -> _Itemiser:
        return cls(Shards.of(job.stages), job.stages["markup"], job.stages["qualify"], phrases, rules)

    def items(self, shard: int) -> pl.DataFrame:
        """The rows of `items_of`, with whether each is `negated` and `copied`."""
        tokens = self.shards.tokens(shard)
        barred = listed_tokens(tokens, frozenset(self.rules["extra_stop_words"]))
        barred |= self.shards.noise(shard, tokens)
        spans = self.markup.read("spans", shard, ["first", "stop", "key"])
        spans = spans.filter(pl.col("key").is_in(self.phrases.implode()))
        items = items_of(tokens, spans, self.rules["content_words_only"], barred)
        items = items.with_columns(copied=self.shards.copied(shard, items))
        if not (self.rules["drop_negated"] or self.rules["denials_apart"]):
            return items.with_columns(negated=False)
        items = items.with_columns(negated=is_negated(items, self.qualify.read("scopes", shard)))
        if self.rules["drop_negated"]:
            return items.filter(~pl.col("negated"))
        return items.filter(~pl.col("negated") | pl.col("noun"))  # "no focal" and "no identified" name nothing


def build_vocabulary(job: Job) -> None:
    settings, method, markup = job.settings.bags, job.settings.preset.bags, job.stages["markup"]
    stage = job.stage("vocabulary", markup, job.stages["qualify"], settings, method)
    if stage.finished:
        return
    speller, entries = load_speller(job.stages["words"]), job.stages["dictionary"].read("entries")
    words = word_counts(job)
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
    terms = markup.read("found_variants").filter(~pl.col("key").is_in(unwanted))
    longest = job.map_shards("Choosing phrases", _count_longest, Shards.of(job.stages), markup, frequent_keys(terms))
    phrases = frequent_keys(add_up(longest, "key"))

    counts = add_up(job.map_shards("Counting tokens", _count, _Itemiser.of(job, phrases, rules)), *IDENTITY)
    items = choose_vocabulary(counts, entries, spellings, stopwords, settings, least)
    stage.write("items", items)
    stage.write("phrases", phrases.to_frame())

    warnings = []
    if settings.extra_stoplist and barred.isdisjoint([*spellings, *words["text"].str.to_lowercase()]):
        warnings.append("--extra-stoplist changes nothing: the documents have none of its words.")
    stage.finish({"size": items.height, "phrases": int(items["token"].str.contains("_").sum())} | rules, warnings)


def _count_longest(shard: int, shards: Shards, markup: Stage, keys: pl.Series) -> pl.DataFrame:
    """The `frequency` with which each `key` is the longest of these terms."""
    spans = markup.read("spans", shard, ["document", "start", "first", "stop", "key"])
    spans = spans.filter(pl.col("key").is_in(keys.implode()))
    longest = spans.filter(Spans.of(spans).longest() & shards.counts(shard, spans))
    return longest.group_by("key").agg(frequency=pl.len())


def _count(shard: int, itemiser: _Itemiser) -> pl.DataFrame:
    items = itemiser.items(shard)
    return count_items(items.filter(itemiser.shards.counts(shard, items)))


def fill_bags(job: Job) -> None:
    vocabulary = job.stages["vocabulary"]
    stage = job.stage("bags", job.stages["markup"], job.stages["qualify"], vocabulary)
    if not stage.finished:
        itemiser = _Itemiser.of(job, vocabulary.read("phrases")["key"], vocabulary.summary)
        stage.finish({"documents": sum(job.map_shards("Filling bags", _fill, itemiser, vocabulary, stage))})


def _fill(shard: int, itemiser: _Itemiser, vocabulary: Stage, stage: Stage) -> int:
    """Gives the number of documents that could be fitted."""
    counted = itemiser.shards.counted(shard)
    bags = bags_of(itemiser.items(shard), vocabulary.read("items"), len(counted))
    stage.write("bags", bags, shard)
    return len(_with_tokens_of_their_own(bags, counted))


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
    parts, places = [], []
    for shard in range(job.shards):
        bags = stage.read("bags", shard)
        rows = _with_tokens_of_their_own(bags, load_counted(job.stages["text"], shard))
        places.append(rows[wanted[: len(rows)]])
        parts.append(bags[places[-1]])
        wanted = wanted[len(rows) :]
    lists = pl.concat(parts)
    whole = Bags.from_lists(lists["tokens"], job.stages["vocabulary"].summary["size"])
    return Sample(whole.where(~lists["copied"].explode().to_numpy().astype(bool)), places)

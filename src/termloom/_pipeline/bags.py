"""The vocabulary and bags stages: documents as the topic model sees them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import polars as pl

from termloom._bags.bags import Bags
from termloom._bags.items import bags_of, count_items, items_of
from termloom._bags.vocabulary import choose_vocabulary, least_frequency, topic_stop_words, usual_spellings
from termloom._corpus.word_lists import read_words
from termloom._pipeline.job import Job
from termloom._pipeline.loading import Shards, load_counted, load_speller
from termloom._pipeline.text import word_counts
from termloom._qualify.scopes import with_flags
from termloom._store.stage import Stage
from termloom._text.counts import add_up


@dataclass(frozen=True)
class _Itemiser:
    """Cuts shards into terms and words. Only the terms whose keys are in `phrases` stay whole."""

    shards: Shards
    markup: Stage
    qualify: Stage
    phrases: pl.Series
    drop_negated: bool
    content_words_only: bool

    @classmethod
    def of(cls, job: Job, phrases: pl.Series, drop_negated: bool, content_words_only: bool) -> _Itemiser:
        stages = job.stages
        return cls(Shards.of(stages), stages["markup"], stages["qualify"], phrases, drop_negated, content_words_only)

    def items(self, shard: int) -> pl.DataFrame:
        spans = self.markup.read("spans", shard, ["first", "stop", "key"])
        spans = spans.filter(pl.col("key").is_in(self.phrases.implode()))
        items = items_of(self.shards.tokens(shard), spans, self.content_words_only)
        if self.drop_negated:
            items = with_flags(items, self.qualify.read("scopes", shard)).filter(~pl.col("negated"))
        return items


def build_vocabulary(job: Job) -> None:
    settings, method, markup = job.settings.bags, job.settings.preset.bags, job.stages["markup"]
    stage = job.stage("vocabulary", markup, job.stages["qualify"], settings, method)
    if stage.finished:
        return
    least = least_frequency(settings, job.stages["text"].summary["words"])
    frequent = pl.col("frequency") >= least

    def count(phrases: pl.Series) -> pl.DataFrame:
        itemiser = _Itemiser.of(job, phrases, settings.drop_negated, method.content_words_only)
        return add_up(job.map_shards("Counting tokens", _count, itemiser), "key", "word")

    # A term that is seldom the longest gives way to the terms and words within it.
    terms = markup.read("found_variants").group_by("key").agg(pl.col("frequency").sum())
    phrases = count(terms.filter(frequent)["key"]).filter(frequent)["key"].drop_nulls()

    speller = load_speller(job.stages["words"])
    users = read_words(settings.topic_stoplist) if settings.topic_stoplist else None
    stopwords, spellings = topic_stop_words(users, settings, speller), usual_spellings(word_counts(job), speller)
    entries = job.stages["dictionary"].read("entries")
    items = choose_vocabulary(count(phrases), entries, spellings, stopwords, settings, least)
    stage.write("items", items)
    stage.write("phrases", phrases.to_frame())
    stage.finish(
        {
            "size": items.height,
            "phrases": int(items["token"].str.contains("_").sum()),
            "drop_negated": settings.drop_negated,
            "content_words_only": method.content_words_only,
        }
    )


def _count(shard: int, itemiser: _Itemiser) -> pl.DataFrame:
    items = itemiser.items(shard)
    return count_items(items.filter(itemiser.shards.counted(shard)[items["document"].to_numpy()]))


def fill_bags(job: Job) -> None:
    vocabulary = job.stages["vocabulary"]
    stage = job.stage("bags", job.stages["markup"], job.stages["qualify"], vocabulary)
    if not stage.finished:
        phrases, summary = vocabulary.read("phrases")["key"], vocabulary.summary
        itemiser = _Itemiser.of(job, phrases, summary["drop_negated"], summary["content_words_only"])
        stage.finish({"documents": sum(job.map_shards("Filling bags", _fill, itemiser, vocabulary, stage))})


def _fill(shard: int, itemiser: _Itemiser, vocabulary: Stage, stage: Stage) -> int:
    """Gives the number of counted documents that have tokens."""
    counted = itemiser.shards.counted(shard)
    bags = bags_of(itemiser.items(shard), vocabulary.read("items"), len(counted))
    stage.write("bags", bags, shard)
    return int((counted & (bags["tokens"].list.len() > 0).to_numpy()).sum())


def fitted_bags(job: Job) -> Bags:
    """The distinct documents that have tokens, or a seeded sample of them."""
    stage, limit = job.stages["bags"], job.settings.topics.fit_sample
    total = stage.summary["documents"]
    wanted = np.random.default_rng(job.settings.method.seed).permutation(total) < (limit or total)
    parts = []
    for shard in range(job.shards):
        lists = stage.read("bags", shard)["tokens"]
        lists = lists.filter(load_counted(job.stages["text"], shard) & (lists.list.len() > 0).to_numpy())
        parts.append(lists.filter(wanted[: len(lists)]))
        wanted = wanted[len(lists) :]
    return Bags.from_lists(pl.concat(parts), job.stages["vocabulary"].summary["size"])

"""What some documents are like, in counts. The baseline stage keeps the fitted documents', to compare new ones with."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from termloom._pipeline.job import Job
from termloom._pipeline.loading import Shards, load_tokens
from termloom._present import novelty
from termloom._qualify.scopes import is_negated
from termloom._store.layout import empty
from termloom._store.stage import Stage
from termloom._text.counts import Sums
from termloom._text.sections import only_sections


@dataclass(frozen=True)
class Profile:
    """Repeats and near-copies are not among its `documents`."""

    documents: int
    unknown_share: float
    word_documents: pl.DataFrame
    term_documents: pl.DataFrame
    topic_documents: pl.DataFrame

    @classmethod
    def read(cls, stage: Stage) -> Profile:
        tables = map(stage.read, ("word_documents", "term_documents", "topic_documents"))
        return cls(stage.summary["documents"], stage.summary["unknown_share"], *tables)

    @property
    def known_words(self) -> pl.DataFrame:
        return self.word_documents.filter(pl.col("documents") >= novelty.FEWEST_DOCUMENTS)


def keep_baseline(job: Job) -> None:
    stage = job.stage("baseline", job.stages["markup"], job.stages["qualify"], job.stages.get("shares"))
    if not stage.finished:
        profile = profile_of(job, range(job.shards))
        stage.write("word_documents", profile.known_words)
        stage.write("term_documents", profile.term_documents)
        stage.write("topic_documents", profile.topic_documents)
        stage.finish({"documents": profile.documents, "unknown_share": profile.unknown_share})


def profile_of(job: Job, shards: Sequence[int]) -> Profile:
    stages = job.stages
    sources = Shards.of(stages), stages["markup"], stages["qualify"], stages.get("shares")
    documents, words, terms, topics = 0, Sums("word"), Sums("key"), Sums("topic_id")
    for count, *counted in job.map_shards("Profiling", _profile, *sources, only=shards):
        documents += count
        for sums, more in zip((words, terms, topics), counted, strict=True):
            sums.add(more)
    word_documents = words.total()
    return Profile(documents, novelty.unknown_share(word_documents), word_documents, terms.total(), topics.total())


def words_of_shard(shards: Shards, shard: int) -> pl.DataFrame:
    tokens = only_sections(load_tokens(shards.text, shard), shards.rules.summary["sections"])
    return novelty.words_in(tokens.where(~shards.noise(shard, tokens)))


def _profile(
    shard: int, shards: Shards, markup: Stage, qualify: Stage, shares: Stage | None
) -> tuple[int, pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    original = shards.originals(shard)

    def count(pairs: pl.DataFrame, by: str) -> pl.DataFrame:
        return pairs.filter(original[pairs["document"].to_numpy()]).group_by(by).agg(documents=pl.len())

    spans = markup.read("spans", shard, ["document", "start", "key", "longest"]).filter("longest")
    affirmed = spans.filter(~is_negated(spans, qualify.read("scopes", shard)))
    topics = empty("topic_documents")
    if shares:
        mixtures = shares.read("mixtures", shard)
        main = mixtures.drop("no_known_tokens").to_numpy().argmax(axis=1) + 1
        mains = pl.DataFrame({"topic_id": main}).with_row_index("document").filter(~mixtures["no_known_tokens"])
        topics = count(mains, "topic_id")
    words, terms = count(words_of_shard(shards, shard), "word"), count(affirmed["document", "key"].unique(), "key")
    return int(original.sum()), words, terms, topics

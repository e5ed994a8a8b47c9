"""What some documents are like, in counts. The baseline stage keeps the fitted documents', to compare new ones with."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from termloom._pipeline.job import Job
from termloom._qualify.scopes import is_negated
from termloom._query import novelty
from termloom._store import Stage, StoredShard, empty
from termloom._text.counts import Sums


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
    stage = job.stage("baseline")
    if not stage.finished:
        profile = profile_of(job, range(len(job.shards)))
        stage.write("word_documents", profile.known_words)
        stage.write("term_documents", profile.term_documents)
        stage.write("topic_documents", profile.topic_documents)
        stage.finish({"documents": profile.documents, "unknown_share": profile.unknown_share})


def profile_of(job: Job, shards: Sequence[int]) -> Profile:
    documents, words, terms, topics = 0, Sums("word"), Sums("key"), Sums("topic_id")
    if not shards:  # an update may withdraw notes and add none, or replace them all
        return Profile(0, 0.0, *map(empty, ("word_documents", "term_documents", "topic_documents")))
    for count, *counted in job.map_shards("Profiling", _profile, only=shards):
        documents += count
        for sums, more in zip((words, terms, topics), counted, strict=True):
            sums.add(more)
    word_documents = words.total()
    return Profile(documents, novelty.unknown_share(word_documents), word_documents, terms.total(), topics.total())


def _profile(shard: StoredShard) -> tuple[int, pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    original = shard.originals

    def count(pairs: pl.DataFrame, by: str) -> pl.DataFrame:
        return pairs.filter(original[pairs["document"].to_numpy()]).group_by(by).agg(documents=pl.len())

    spans = shard["spans"].filter("longest")
    affirmed = spans.filter(~is_negated(spans, shard["scopes"]))
    topics = empty("topic_documents")
    if "mixtures" in shard:
        mixtures = shard["mixtures"]
        main = mixtures.drop("no_known_tokens").to_numpy().argmax(axis=1) + 1
        mains = pl.DataFrame({"topic_id": main}).with_row_index("document").filter(~mixtures["no_known_tokens"])
        topics = count(mains, "topic_id")
    words, terms = count(novelty.words_in(shard.prose), "word"), count(affirmed["document", "key"].unique(), "key")
    return int(original.sum()), words, terms, topics

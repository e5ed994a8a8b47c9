"""The changes stage: how the new documents of an applied or updated run differ from the fitted ones."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from termloom._model import with_attributes
from termloom._pipeline.job import Job
from termloom._pipeline.profiles import Profile, profile_of
from termloom._query import Result, novelty
from termloom._query.changes import FEWEST_DOCUMENTS, changes_of
from termloom._query.topic_edits import renumbered, shown_shares
from termloom._store import StoredShard, empty
from termloom._terms.candidates import CLOSES, OPENS, default_stoplist, noun_phrases
from termloom._terms.matching import Matcher
from termloom._terms.spellings import count_spellings
from termloom._text.analyse import lemmas_of
from termloom._text.counts import add_up
from termloom._text.hashing import hash_strings


@dataclass(frozen=True)
class Earlier:
    """The run that an update began with: how many shards and topics it had, and the keys of its terms."""

    shards: int
    topics: int
    keys: pl.Series

    @classmethod
    def of(cls, run: Result, shards: int) -> Earlier:
        """`shards` is how many of the run's still have a document, once the replaced and withdrawn ones are out."""
        topics = run.summary["topics"]["topics"] if "topics" in run.stages else 0
        return cls(shards, topics, run.table("entries")["key"])

    @classmethod
    def kept_by(cls, update: Result) -> Earlier:
        """So that an update can be edited without the run that it began with."""
        summary = update.summary["changes"]
        return cls(summary["earlier_shards"], summary["earlier_topics"], update.table("earlier_terms")["key"])


def compare(job: Job, earlier: Earlier | None) -> None:
    """An update's new documents are its later shards. An applied run's are compared with its model's baseline."""
    stages = job.stages
    began_with = {"earlier_shards": earlier and earlier.shards, "earlier_topics": earlier and earlier.topics}
    stage = job.stage("changes", began_with, earlier and list(earlier.keys))
    if stage.finished:
        return
    if earlier:
        stage.write("earlier_terms", earlier.keys.to_frame())
    new = range(earlier.shards if earlier else 0, len(job.shards))
    if "shares" in stages:
        stage.write("new_shares", _topic_shares(job, new))
    if "baseline" not in stages:  # the model has no counts of its documents to compare with
        stage.finish({"documents": None, "unusual": None} | began_with)
        return
    before = profile_of(job, range(earlier.shards)) if earlier else Profile.read(stages["baseline"])
    after = profile_of(job, new)
    sizes = before.documents, after.documents

    words = _side_by_side(before.known_words, after.word_documents, "word").filter(pl.col("after") > 0)
    known = words.with_columns(pl.col("before").replace(0, None))
    scoring = new, known, sizes, before.unknown_share
    unusual = sum(job.map_shards("Scoring novelty", _score_shard, *scoring))

    terms = _terms(job, earlier, before, after)
    if not earlier and after.documents >= FEWEST_DOCUMENTS:
        terms = pl.concat([terms, _phrases_that_the_model_lacks(job, before)], how="diagonal_relaxed")
    found = [changes_of("topic", _topics(job, earlier, before, after), sizes)] if "shares" in stages else []
    found.append(changes_of("term", terms, sizes))
    stage.write("changes", pl.concat([empty("changes"), *found], how="diagonal_relaxed"))
    stage.finish({"documents": after.documents, "unusual": unusual} | began_with)


def _side_by_side(before: pl.DataFrame, after: pl.DataFrame, key: str) -> pl.DataFrame:
    both = before.rename({"documents": "before"}).join(after.rename({"documents": "after"}), key, "full", coalesce=True)
    return both.with_columns(pl.col("before", "after").fill_null(0)).sort(key)


def _score_shard(shard: StoredShard, new: range, words: pl.DataFrame, sizes: tuple[int, int], unknown: float) -> int:
    """Gives the number of unusual documents."""
    if shard.number not in new:
        shard.keep({"novelty": empty("novelty")})
        return 0
    scores = novelty.novelty_of(novelty.words_in(shard.prose), len(shard.ids), words, sizes, unknown)
    shard.keep({"novelty": pl.DataFrame([shard.ids, scores])})
    return int((scores.filter(shard.originals) >= novelty.UNUSUAL).sum())


def _topic_shares(job: Job, shards: Sequence[int]) -> pl.DataFrame:
    """Each topic's share of the tokens that count in some shards. It is null if they have none."""
    stages, totals, tokens = job.stages, np.zeros(job.stages["names"].read("topics").height), 0
    for shard in map(job.shards.__getitem__, shards):
        lengths = shard["bags"]["copied"].list.count_matches(False).to_numpy() * shard.counted
        shares = shown_shares(shard["mixtures"], stages["names"].read("topic_map"))
        totals += (shares.drop("no_known_tokens").to_numpy() * lengths[:, None]).sum(axis=0)
        tokens += int(lengths.sum())
    table = pl.DataFrame({"topic_id": np.arange(1, len(totals) + 1)})
    return table.with_columns(new_share=pl.Series((totals / tokens).round(9)) if tokens else None)


def _topics(job: Job, earlier: Earlier | None, before: Profile, after: Profile) -> pl.DataFrame:
    names, fitted = job.stages["names"], job.stages["topics"].summary
    everyone = pl.DataFrame({"topic_id": range(1, fitted["topics"] + 1)})
    counts = _side_by_side(before.topic_documents, after.topic_documents, "topic_id")
    counts = renumbered(everyone.join(counts, on="topic_id", how="left").fill_null(0), names.read("topic_map"))
    newest_earlier = earlier.topics if earlier else fitted["topics"]
    counts = counts.group_by("topic_id").agg(
        pl.col("before", "after").sum(), new=(pl.col("fitted_id") > newest_earlier).all()
    )
    return counts.join(names.read("topics").select("topic_id", name="title"), on="topic_id")


def _terms(job: Job, earlier: Earlier | None, before: Profile, after: Profile) -> pl.DataFrame:
    """A document may have several members of a merged term, so the one that is commonest now stands for it."""
    names = job.stages["names"]
    known = earlier.keys if earlier else job.stages["dictionary"].read("entries")["key"]
    counts = _side_by_side(before.term_documents, after.term_documents, "key")
    counts = counts.with_columns(new=(pl.col("before") == 0) & ~pl.col("key").is_in(known.implode()))
    counts = counts.join(names.read("members")["key", "term_id"], on="key")
    counts = counts.sort("after", "key", descending=[True, False]).unique("term_id", keep="first")
    return counts.join(names.read("named_terms").select("term_id", name="term"), on="term_id")


def _phrases_that_the_model_lacks(job: Job, before: Profile) -> pl.DataFrame:
    """The new documents' whole noun phrases that are no term. None was in more documents than its rarest word."""
    stoplist = default_stoplist(job.settings.preset.terms)
    in_notes = job.register.is_of_notes
    spellings = add_up(job.map_shards("Looking for new terms", _noun_phrases, stoplist, in_notes), "form", "written")
    by_form = spellings.sort("count", descending=True, maintain_order=True).group_by("form", maintain_order=True)
    phrases = by_form.agg(pl.col("count").sum(), name=pl.col("written").first())
    phrases = phrases.filter(pl.col("count") >= FEWEST_DOCUMENTS)
    phrases = phrases.join(job.model.forms, on="form", how="anti", maintain_order="left")
    if phrases.is_empty():
        return phrases.select("name")

    matcher = Matcher(phrases["form"], phrases["form"])
    counts = add_up(job.map_shards("Looking for new terms", _count, matcher), "form")
    spread = dict(before.known_words.rows())

    def rarest(words: list[str]) -> int:
        return min((spread.get(int(one), 1) for one in hash_strings(list(filter(novelty.is_word, words)))), default=0)

    # A rare spelling may stand for a common word, so its bases are asked too.
    spelled = zip(lemmas_of(phrases["name"].to_list()), phrases["form"], strict=True)
    bounds = pl.Series([max(rarest(lemmas), rarest(form.split(" "))) for lemmas, form in spelled])
    phrases = phrases.with_columns(at_most=bounds, new=True).filter(pl.col("at_most") > 0)
    return phrases.join(counts, on="form")


def _noun_phrases(shard: StoredShard, stoplist: Collection[str], in_notes: bool) -> pl.DataFrame:
    tokens = shard.counted_tokens
    candidates = noun_phrases(tokens, stoplist, in_notes, shard.model.rules["cues"])
    return count_spellings(tokens, candidates.where(candidates.value == OPENS | CLOSES))["form", "written", "count"]


def _count(shard: StoredShard, matcher: Matcher) -> pl.DataFrame:
    """By `form`, the documents that have it undenied, as `after`."""
    found = with_attributes(matcher.mark_up(shard.tokens), shard)
    found = found.filter(shard.originals[found["document"].to_numpy()], ~pl.col("negated"), "longest")
    return found.group_by(form="key").agg(after=pl.col("document").n_unique())

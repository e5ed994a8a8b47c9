"""The topics' part of the names stage: labels, titles and lists, with the user's names, merges and hidden topics."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from termloom._pipeline.bags import fitted_sample
from termloom._pipeline.job import Job
from termloom._query import Result, merged_topics, topic_edits
from termloom._query.curation import Curated
from termloom._query.labels import label_topics, lasting_labels
from termloom._query.titles import title_topics, without_concepts, worded_choices
from termloom._query.topic_lists import named_vocabulary, token_topics, topic_terms
from termloom._query.topic_names import TopicDocuments, place_names, topic_by_tokens
from termloom._query.topic_tree import topic_tree
from termloom._store import Stage
from termloom._topics import coherence

NO_TOPICS: dict[str, Any] = {"named_topics": [], "topic_labels": [], "topic_references": {}}


def write_topic_tables(
    job: Job, stage: Stage, items: pl.DataFrame, curated: Curated
) -> tuple[dict[str, Any], list[str]]:
    """Gives the stage's summary, and warnings about the edits that found no topic."""
    fitted, edits = job.stages["topics"], job.edits
    quality, best, vocabulary = fitted.read("quality"), fitted.read("best_tokens"), named_vocabulary(items, curated)
    terms = topic_terms(best, vocabulary)
    earlier_labels, settled = _carried(job.earlier) if job.earlier and job.earlier_topics else ([], {})

    # The edits are matched to the topics as they were fitted, so that hiding one does not change what another means.
    alone = topic_edits.topic_map([[topic] for topic in quality["topic_id"]])
    names, warnings = place_names(edits.topics, best, vocabulary, _documents(job, alone), settled)
    themes = fitted.summary["themes"]
    usual = label_topics(quality, terms, lasting_labels(earlier_labels, terms))["label"].to_list()
    given = {topic: name for name, topic in themes.items()} | names
    labelled = label_topics(quality, terms, lasting_labels(earlier_labels, terms) | given)
    labels, (titles, possible) = labelled["label"].to_list(), _titles(job, labelled, vocabulary, given)
    known = {text: topic for some in (usual, titles, labels) for topic, text in enumerate(some, 1)}
    known = possible | known | themes | settled
    found, unmatched = topic_edits.find_references(edits, known, lambda some: topic_by_tokens(some, best, vocabulary))
    groups, idle = topic_edits.merged_groups(quality.height, edits.merge_topics, found)
    hidden = {found[text] for text in edits.hide_topics if text in found}
    groups = topic_edits.shown_groups(groups, hidden, quality["share"].to_list(), not fitted.summary["carried"])

    mapping = topic_edits.topic_map(groups)
    counts = merged_topics.merged_counts(fitted.read("token_counts"), items, mapping)
    best = merged_topics.merged_tokens(best, quality, counts, mapping)
    if warnings and len(groups) < mapping.height:  # a name may have been given to a merged topic as a whole
        left = [named for named in edits.topics if named["name"].strip() not in names.values()]
        later, warnings = place_names(left, best, vocabulary, _documents(job, mapping), {})
        names |= {groups[topic - 1][0]: name for topic, name in later.items()}
    shown_labels, unused = _group_labels(groups, [names, given, dict(enumerate(labels, 1))])
    shown_titles, _ = _group_labels(groups, [names, given, dict(enumerate(titles, 1))])

    topics = _with_coherence(job, merged_topics.merged_quality(quality, mapping), best, items)
    topics = topics.with_columns(label=pl.Series(shown_labels), title=pl.Series(shown_titles), new_share=None)
    terms = topic_terms(best, vocabulary)
    stage.write("vocabulary", vocabulary)
    stage.write("topic_map", mapping)
    stage.write("topics", topics)
    stage.write("topic_terms", terms)
    stage.write("token_topics", token_topics(merged_topics.topics_of_tokens(counts), vocabulary))
    stage.write("topic_tree", topic_tree(topics, terms))
    summary = {
        "named_topics": [*themes, *names.values()],
        "topic_labels": usual,
        "topic_references": found | {name: topic for topic, name in names.items()},
    }
    return summary, warnings + unmatched + idle + unused


def _titles(
    job: Job, topics: pl.DataFrame, vocabulary: pl.DataFrame, given: Mapping[int, str]
) -> tuple[list[str], dict[str, int]]:
    """The fitted topics' titles; and the topic of each possible title, since an edit may go by an old one."""
    choices, earlier = job.stages["topics"].read("title_choices"), {}
    if job.earlier and job.earlier_topics:
        firsts = job.earlier.table("topic_map").unique("topic_id", keep="first")
        earlier = dict(firsts.join(job.earlier.stored("topics"), on="topic_id")["fitted_id", "title"].rows())
    possible = worded_choices(choices, vocabulary.select("token", term="found")).sort("score", maintain_order=True)
    choices = without_concepts(choices, vocabulary.filter("rejected")["concept"])
    titled = title_topics(topics, worded_choices(choices, vocabulary.filter(~pl.col("rejected"))), given, earlier)
    return titled["title"].to_list(), dict(possible["title", "topic_id"].rows())


def _carried(earlier: Result) -> tuple[list[str], dict[str, int]]:
    """An earlier run's own labels for its fitted topics, and the topic that each text in its edits meant."""
    summary = earlier.summary["names"]
    return summary["topic_labels"], summary["topic_references"]


def _group_labels(groups: list[list[int]], sources: list[Mapping[int, str]]) -> tuple[list[str], list[str]]:
    """Each group's first label from the first source that has one; and warnings about the user's other names."""
    labels = [next(some[topic] for some in sources for topic in group if topic in some) for group in groups]
    unused = [
        f"Its topic is merged into {label}, so this name is unused: {sources[0][topic]}."
        for group, label in zip(groups, labels, strict=True)
        for topic in group
        if sources[0].get(topic, label) != label
    ]
    return labels, unused


def _with_coherence(job: Job, topics: pl.DataFrame, best: pl.DataFrame, items: pl.DataFrame) -> pl.DataFrame:
    """Measure the merged topics, which have no coherence yet, on the fitted documents."""
    merged = topics.filter(pl.col("umass").is_null())["topic_id"]
    if merged.is_empty():
        return topics
    bags, rows = fitted_sample(job).bags, []
    ids = best.join(items.with_row_index("id")["token", "id"], on="token", maintain_order="left")
    for topic in merged:
        shared = coherence.shared_by_scanning(bags, ids.filter(topic_id=topic)["id"].head(coherence.TOP).to_numpy())
        rows.append((topic, round(coherence.umass(shared), 6), round(coherence.npmi(shared, len(bags)), 6)))
    measured = pl.DataFrame(rows, schema=["topic_id", "umass", "npmi"], orient="row")
    return topics.update(measured, on="topic_id").sort("topic_id")


def _documents(job: Job, mapping: pl.DataFrame) -> Iterator[TopicDocuments]:
    for shard in job.shards:
        shares = topic_edits.shown_shares(shard["mixtures"], mapping).drop("no_known_tokens").to_numpy()
        yield TopicDocuments(shard["documents"]["document_id", "duplicate_of"], shard["bags"]["tokens"], shares)

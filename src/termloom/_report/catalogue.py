"""The terms', acronyms', topics' and groups' part of a report's data."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from termloom._query import Content, Result
from termloom._query.content import TERMS_CONCEPTS
from termloom._query.topic_lists import term_topics
from termloom._report.chunks import INDEX_ROWS, Chunk, by_column, nested
from termloom._report.topic_words import searched_words

TERMS_TOGETHER, GROUPS_TOGETHER = 250, 20
# A text-free report may lack some of these.
_INDEXED = (
    "term_id",
    "term",
    "kind",
    "score",
    "c_value",
    "frequency",
    "document_frequency",
    "patient_frequency",
    "present_patient_frequency",
    "present_frequency",
    "negated_frequency",
    "uncertain_frequency",
    "in_lexicon",
    *TERMS_CONCEPTS,
)


def with_page_ids(content: Content, ids: pl.DataFrame) -> Content:
    """The content with the page's `id` in the place of each `term_id`, so that a rejection renumbers no other term."""
    columns = pl.col("^(term|broader|other)_id$")
    renumbered = columns.replace_strict(ids["term_id"], ids["id"], default=None, return_dtype=pl.Int64)
    tables: dict[str, Any] = {
        name: table.with_columns(renumbered) for name, table in vars(content).items() if isinstance(table, pl.DataFrame)
    }
    tables["terms"] = tables["terms"].with_columns(rank=content.terms["term_id"])
    return replace(content, **tables)


def term_chunks(content: Content, numbers: pl.DataFrame) -> Iterator[Chunk]:
    """`numbers` has the page's `id` for each `key`, by which the postings know the members of a merged term."""
    terms = content.terms.with_columns(pl.col("score", "c_value").round(5))
    names = terms.select("term_id", "term", "frequency")
    links = content.hierarchy
    broader = links.select(of="term_id", term_id="broader_id", relation="relation").join(names, on="term_id")
    narrower = links.rename({"broader_id": "of"}).join(names, on="term_id")
    topics = term_topics(content.token_topics, content.vocabulary)
    related = [
        nested(content.variants, "term_id", "variants", "variant", "frequency", "reason"),
        nested(topics, "term_id", "topics", "topic_id", "share"),
        nested(content.acronyms, "term_id", "acronyms", "acronym"),
    ]
    for name, some in ("broader", broader), ("narrower", narrower):
        rows = nested(some.sort("term_id"), "of", name, "term_id", "term", "frequency", "relation")
        related.append(rows.rename({"of": "term_id"}))
    if "merged_keys" in terms.columns:
        merged = (
            terms.select("term_id", key="merged_keys").explode("key").join(numbers, on="key", maintain_order="left")
        )
        related.append(merged.group_by("term_id").agg(merged_ids="id"))
    for table in related:
        terms = terms.join(table, on="term_id", how="left", maintain_order="left")
    for (number,), part in terms.drop("rank").sort("term_id").group_by(pl.col("term_id") // TERMS_TOGETHER):
        yield f"terms-{number}", part.write_json()

    def joined(column: str, field: str, separator: str) -> pl.Expr:
        return pl.col(column).list.eval(pl.element().struct.field(field)).list.join(separator).fill_null("")

    concept = pl.col("concept_id").fill_null("") if "concept_id" in terms.columns else pl.lit("")
    index = terms.select(
        *(name for name in _INDEXED if name in terms.columns and terms[name].count()),
        acronyms=joined("acronyms", "acronym", ", "),
        spellings=joined("variants", "variant", "|") + "|" + concept,
    )
    for page, part in enumerate(index.iter_slices(INDEX_ROWS)):
        yield f"term-index-{page}", by_column(part)
    yield "keys", _keys(content.terms)
    yield "acronyms", linked(content.acronyms, content).write_json()
    pairs = content.synonyms.join(terms["term_id", "term", "written"], on="term_id", maintain_order="left")
    others = terms.select(other_id="term_id", other="term", other_written="written")
    yield "synonyms", pairs.join(others, on="other_id", maintain_order="left").write_json()
    if content.changes is not None:
        yield "changes", linked(content.changes, content).write_json()


def _keys(terms: pl.DataFrame) -> str:
    """Each term's key and rank, at the place of its id; and the keys that a merge has given to another term."""
    everyone = pl.select(term_id=pl.int_range(int(terms["term_id"].to_numpy().max(initial=0)) + 1))
    ranked = terms["term_id", "key", "rank"]
    rows = everyone.join(ranked, on="term_id", how="left", maintain_order="left")
    merged = []
    if "merged_keys" in terms.columns:
        merged = terms["merged_keys", "term_id"].explode("merged_keys").drop_nulls().rows()
    return json.dumps({"keys": rows["key"].to_list(), "ranks": rows["rank"].to_list(), "merged": merged})


def topic_chunks(content: Content, listed: pl.DataFrame, best_documents: pl.DataFrame | None) -> Iterator[Chunk]:
    """`listed` has the tokens of each topic's page."""
    totals = content.vocabulary.select("token", total="frequency")
    tokens = linked(listed, content).join(totals, on="token", maintain_order="left")
    groups = content.groups.with_row_index("group").select("by", "value", "group")
    shares = content.group_topics.join(groups, on=["by", "value"], maintain_order="left")
    topics = content.topics.select("topic_id")
    related = [
        nested(tokens, "topic_id", "tokens", "term", "term_id", "weight", "frequency", "total"),
        nested(shares, "topic_id", "groups", "group", "documents", "share", "low", "high"),
        *([] if best_documents is None else [nested(best_documents, "topic_id", "documents", "number", "share")]),
    ]
    for table in related:
        topics = topics.join(table, on="topic_id", how="left", maintain_order="left")
    yield "topic-words", by_column(searched_words(listed, content))
    yield "topic-tree", content.topic_tree.write_json()
    for topic in topics.iter_slices(1):
        yield f"topic-{topic['topic_id'].item()}", topic.write_ndjson()

    terms = content.group_terms.join(groups, on=["by", "value"], maintain_order="left")
    for table in (
        nested(shares, "group", "topics", "topic_id", "documents", "share", "low", "high"),
        nested(terms, "group", "terms", "term_id", "term", "document_frequency", "z_score"),
    ):
        groups = groups.join(table, on="group", how="left", maintain_order="left")
    for number, part in enumerate(groups.iter_slices(GROUPS_TOGETHER)):
        yield f"groups-{number}", part.write_json()


def token_chunk(content: Content) -> Chunk:
    """Each token's main topics, from which the page tells the topic of a word in a note."""
    topics = content.token_topics.group_by("token").agg("topic_id", "share")
    tokens = content.vocabulary.join(topics, on="token", maintain_order="left")
    return "tokens", by_column(tokens.drop("token", "document_frequency"))


def group_count_chunks(result: Result, numbers: pl.DataFrame) -> Iterator[Chunk]:
    """How many of each group's documents have each term, from which the page compares any two."""
    counts = result.table("group_counts").join(numbers, on="key").sort("group", "id")
    counts = counts.group_by("group", maintain_order=True).agg("id", documents="document_frequency")
    groups = result.table("groups").with_row_index("group").select(pl.col("group").cast(pl.Int64))
    for number, part in enumerate(
        groups.join(counts, "group", "left", maintain_order="left").iter_slices(GROUPS_TOGETHER)
    ):
        yield f"group-counts-{number}", part.write_json()


def linked(table: pl.DataFrame, content: Content) -> pl.DataFrame:
    """A table without the `term_id`s that have no page: a model's term has none if these documents lack it."""
    shown = pl.col("term_id").is_in(content.terms["term_id"].implode())
    return table.with_columns(term_id=pl.when(shown).then("term_id"))

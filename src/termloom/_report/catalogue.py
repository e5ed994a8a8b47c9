"""The terms', acronyms', topics' and groups' part of a report's data."""

from __future__ import annotations

import json
from collections.abc import Iterator

import polars as pl

from termloom._report.chunks import INDEX_ROWS, Chunk, by_column, nested
from termloom._report.content import Content

TERMS_TOGETHER, GROUPS_TOGETHER = 250, 20
# A text-free report, or a run of an earlier format, may lack some of these.
_INDEXED = (
    "term_id",
    "term",
    "kind",
    "score",
    "c_value",
    "frequency",
    "document_frequency",
    "patient_frequency",
    "present_frequency",
    "negated_frequency",
    "uncertain_frequency",
    "in_lexicon",
)


def term_chunks(content: Content) -> Iterator[Chunk]:
    terms = content.terms.with_columns(pl.col("score", "c_value").round(5))
    names = terms.select("term_id", "term", "frequency")
    links = content.hierarchy
    broader = links.select(of="term_id", term_id="broader_id", relation="relation").join(names, on="term_id")
    narrower = links.rename({"broader_id": "of"}).join(names, on="term_id")
    topics = content.token_topics.join(content.vocabulary.select("token"), on="token", maintain_order="left")
    related = [
        nested(content.variants, "term_id", "variants", "variant", "frequency", "reason"),
        nested(topics, "term_id", "topics", "topic_id", "share"),
        nested(content.acronyms, "term_id", "acronyms", "acronym"),
    ]
    for name, some in ("broader", broader), ("narrower", narrower):
        rows = nested(some.sort("term_id"), "of", name, "term_id", "term", "frequency", "relation")
        related.append(rows.rename({"of": "term_id"}))
    for table in related:
        terms = terms.join(table, on="term_id", how="left", maintain_order="left")
    for (number,), part in terms.group_by(pl.col("term_id") // TERMS_TOGETHER):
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
    pairs = content.synonyms.join(names["term_id", "term"], on="term_id", maintain_order="left")
    others = names.select(other_id="term_id", other="term")
    yield "synonyms", pairs.join(others, on="other_id", maintain_order="left").write_json()
    if content.changes is not None:
        yield "changes", linked(content.changes, content).write_json()


def _keys(terms: pl.DataFrame) -> str:
    """Each term's key, at the place of its id; and the keys that a merge has given to another term."""
    everyone = pl.select(term_id=pl.int_range(int(terms["term_id"].to_numpy().max(initial=0)) + 1))
    keys = everyone.join(terms["term_id", "key"], on="term_id", how="left", maintain_order="left")["key"]
    merged = []
    if "merged_keys" in terms.columns:
        merged = terms["merged_keys", "term_id"].explode("merged_keys").drop_nulls().rows()
    return json.dumps({"keys": keys.to_list(), "merged": merged})


def topic_chunks(content: Content, best_documents: pl.DataFrame | None) -> Iterator[Chunk]:
    totals = content.vocabulary.select("token", total="frequency")
    tokens = linked(content.topic_terms, content).join(totals, on="token", maintain_order="left")
    groups = numbered_groups(content).select("by", "value", "group")
    shares = content.group_topics.join(groups, on=["by", "value"], maintain_order="left")
    topics = content.topics.select("topic_id")
    related = [
        nested(tokens, "topic_id", "tokens", "term", "term_id", "weight", "frequency", "total"),
        nested(shares, "topic_id", "groups", "group", "documents", "share", "low", "high"),
        *([] if best_documents is None else [nested(best_documents, "topic_id", "documents", "number", "share")]),
    ]
    for table in related:
        topics = topics.join(table, on="topic_id", how="left", maintain_order="left")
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


def numbered_groups(content: Content) -> pl.DataFrame:
    return content.groups.with_row_index("group")


def linked(table: pl.DataFrame, content: Content) -> pl.DataFrame:
    """A table without the `term_id`s that have no page: a model's term has none if these documents lack it."""
    shown = pl.col("term_id").is_in(content.terms["term_id"].implode())
    return table.with_columns(term_id=pl.when(shown).then("term_id"))

"""The tables that users see. Ids, names, ranks and attributes are joined to the stored annotations on reading."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import polars as pl

from termloom._model import ATTRIBUTES, mentions_with_concepts, values_in
from termloom._query.concepts import mentioned_concepts
from termloom._query.topic_edits import shown_shares
from termloom._settings.cues import FLAGS
from termloom._store import StoredShard
from termloom._store.layout import TABLES

if TYPE_CHECKING:
    from termloom._query.result import Result

OFFSETS = pl.col("start", "end").cast(pl.Int64)
# In the manual's order, in which two of the flags stand before `longest`.
_MENTION_COLUMNS = dict.fromkeys(["term_id", "text", "negated", "uncertain", "longest", *ATTRIBUTES, "concept"])
_TERM_COLUMNS = """term_id term score c_value frequency document_frequency affirmed_frequency negated_frequency
uncertain_frequency concept_id concept_group in_lexicon key present_frequency patient_frequency
present_patient_frequency kind concept broader_concept""".split()


class PublicTable(NamedTuple):
    """docs/outputs.md explains its columns."""

    needs: str  # the stored table without which a run does not have it
    read: Callable[[Any], pl.DataFrame]  # takes a shard if it is `sharded`, and otherwise the result
    sharded: bool = False


def _stored(table: str) -> PublicTable:
    if TABLES[table].sharded:
        return PublicTable(table, lambda shard: shard[table], sharded=True)
    return PublicTable(table, lambda result: result.stored(table))


def _by_document(table: str, *columns: str | pl.Expr) -> PublicTable:
    return PublicTable(table, lambda shard: shard.with_ids(shard[table]).select("document_id", *columns), sharded=True)


def _mentions(shard: StoredShard) -> pl.DataFrame:
    return shard.with_ids(mentions_with_concepts(shard)).select("document_id", OFFSETS, *_MENTION_COLUMNS)


def _values(shard: StoredShard) -> pl.DataFrame:
    subject = pl.col("subject_start", "subject_end").cast(pl.Int64)
    parsed = "number", "high", "comparator", "unit", "category"
    return shard.with_ids(values_in(shard)).select(
        "document_id", OFFSETS, "text", "attribute", "name", subject, *parsed, *FLAGS, "section", "concept", "term_id"
    )


def _document_topics(shard: StoredShard) -> pl.DataFrame:
    return shown_shares(shard["mixtures"], shard.model.parts["names"].read("topic_map")).insert_column(0, shard.ids)


def _terms(result: Result) -> pl.DataFrame:
    return result.model.terms.join(result.stored("term_counts"), on="key", maintain_order="left").select(_TERM_COLUMNS)


def _variants(result: Result) -> pl.DataFrame:
    ids = result.model.terms.select("term_id", "key")
    return ids.join(result.stored("variant_counts"), on="key", maintain_order="left_right").drop("key")


def _with_terms(result: Result, table: str, *columns: str) -> pl.DataFrame:
    """A stored table with these `columns` of each term in the place of its `key`."""
    rows = result.stored(table)
    at = rows.columns.index("key")
    named = rows.join(result.model.terms.select("key", *columns), on="key", how="left", maintain_order="left")
    return named.select(*rows.columns[:at], *columns, *rows.columns[at + 1 :])


def _topics(result: Result) -> pl.DataFrame:
    """The model's own table knows nothing of new documents."""
    topics = result.stored("topics")
    return topics.with_columns(result.stored("new_shares")["new_share"]) if result.has("new_shares") else topics


_AS_STORED = """documents hierarchy synonyms vocabulary neighbours topic_terms topic_tree token_topics trace
topic_choice groups group_topics novelty changes""".split()
PUBLIC_TABLES = {table: _stored(table) for table in _AS_STORED} | {
    "terms": PublicTable("term_counts", _terms),
    "concepts": PublicTable(
        "concepts", lambda result: mentioned_concepts(result.stored("concepts")).drop("denials", "specific")
    ),
    "variants": PublicTable("variant_counts", _variants),
    "acronyms": PublicTable("acronym_counts", lambda result: _with_terms(result, "acronym_counts", "term_id")),
    "acronym_mentions": _by_document("uses", OFFSETS, "text", "long_form", "source", "confidence"),
    "definitions": _by_document("brackets", "acronym", "long_form"),
    "mentions": PublicTable("spans", _mentions, sharded=True),
    "values": PublicTable("value_spans", _values, sharded=True),
    "sections": _by_document("headings", OFFSETS, "heading", "section"),
    "topics": PublicTable("topics", _topics),
    "document_topics": PublicTable("mixtures", _document_topics, sharded=True),
    "group_terms": PublicTable(
        "distinctive_terms", lambda result: _with_terms(result, "distinctive_terms", "term_id", "term")
    ),
}

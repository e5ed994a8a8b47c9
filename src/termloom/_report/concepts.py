"""The concepts' part of a report's data."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from termloom._query import Content, Result, concept_marks, marks, value_marks
from termloom._query.concept_levels import leading_concepts
from termloom._query.concepts import broader_keys
from termloom._query.content import TERMS_CONCEPTS
from termloom._report.chunks import Chunk, by_column
from termloom._report.values import value_series

_LEADING_KINDS, _LEADING_CONCEPTS = ("problem", "drug", "procedure"), 12


def with_concept_ids(content: Content, result: Result) -> Content:
    """The content with each concept's `id` on the page, by which the terms then name it."""
    if content.concepts is None:
        return replace(content, terms=content.terms.drop(TERMS_CONCEPTS, strict=False))
    concepts = content.concepts.join(concept_marks.concept_numbers(result), on="concept", maintain_order="left")
    ids = pl.col(TERMS_CONCEPTS).replace_strict(
        concepts["concept"], concepts["id"], default=None, return_dtype=pl.Int64
    )
    return replace(content, concepts=concepts, terms=content.terms.with_columns(ids))


def concept_chunks(concepts: pl.DataFrame) -> Iterator[Chunk]:
    """Only a search needs the concepts' other names, so those come apart, in the same order."""
    ids = pl.element().replace_strict(concepts["concept"], concepts["id"], return_dtype=pl.Int64)
    linked = concepts.with_columns(broader_keys().list.eval(ids), pl.col("kind").replace("other", None))
    yield "concepts", by_column(linked.drop("other_names", "frequency", "denials", strict=False))
    yield "concept-names", by_column(concepts.select(names=pl.col("other_names").list.join("|").fill_null("")))


def edited_concept_chunks(result: Result) -> Iterator[Chunk]:
    """The marks and values of the concepts that edits have changed, in the place of those in the notes' chunks."""
    edited = concept_marks.edited_concepts(result)
    if edited.is_empty():
        return
    numbers = concept_marks.concept_numbers(result).filter(pl.col("concept").is_in(edited.implode()))
    places, tallies = [], []
    for shard in result.shards:
        found = concept_marks.concept_marks(shard, numbers, edited)
        by_document = dict(marks.flattened(found, "marks", "id", "flags").sort("document").rows())
        yield f"edited-concepts-{shard.number}", json.dumps({"ids": numbers["id"].to_list(), "marks": by_document})
        distinct = found.filter(shard.counted[found["document"].to_numpy()])
        places.append(distinct.select("id", number=pl.col("document") + shard.start).unique())
        if "value_spans" in shard:
            tallies.append(value_marks.edited_tally(shard, edited))
    documents = pl.concat(places).sort("id", "number").group_by("id", maintain_order=True).agg("number")
    yield "edited-concept-places", json.dumps(dict(documents.rows()))
    if tallies:
        series = value_series(tallies, result)
        yield "edited-values", json.dumps({"ids": numbers["id"].to_list(), "series": json.loads(series)})


def leading(concepts: pl.DataFrame) -> dict[str, list[dict[str, Any]]]:
    """By kind, the concepts that the overview draws."""
    columns = "concept", "name", "present_documents", "present_patients"
    linked = concepts.with_columns(broader_keys())
    return {
        kind: leading_concepts(linked, kind, _LEADING_CONCEPTS).select(columns).to_dicts() for kind in _LEADING_KINDS
    }

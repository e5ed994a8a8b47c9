"""The tables that a report shows, apart from the documents."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import polars as pl

from termloom._abbreviations.names import name_of
from termloom._concepts import vocabulary
from termloom._query.concepts import mentioned_concepts
from termloom._query.result import Result
from termloom._query.summary import describe
from termloom._store import empty

# A term may be a wording of a concept, a kind of one, or the name of another thing that only holds one's words.
TERMS_CONCEPTS = "concept", "broader_concept", "other_thing"


@dataclass(frozen=True)
class Content:
    summary: list[tuple[str, str]]
    warnings: list[str]
    settings: dict[str, Any]
    edits: dict[str, Any]  # those that made the run, so that a downloaded edits file keeps them
    terms: pl.DataFrame  # with `written`, the words by which an edit names the term
    variants: pl.DataFrame
    hierarchy: pl.DataFrame
    acronyms: pl.DataFrame
    vocabulary: pl.DataFrame
    topics: pl.DataFrame
    topic_terms: pl.DataFrame
    token_topics: pl.DataFrame
    group_topics: pl.DataFrame
    group_terms: pl.DataFrame
    groups: pl.DataFrame
    concepts: pl.DataFrame | None = None  # with whether each is `specific`, and the vocabulary's `other_names` for it
    # A report without text has none of these.
    synonyms: pl.DataFrame = field(default_factory=lambda: empty("synonyms"))
    topic_tree: pl.DataFrame = field(default_factory=lambda: empty("topic_tree"))
    changes: pl.DataFrame | None = None


def read_content(result: Result) -> Content:
    optional = ("vocabulary", "topics", "topic_terms", "token_topics", "group_topics", "groups")
    tables = {name: result.table(name) if result.has(name) else empty(name) for name in optional}
    no_terms = empty("distinctive_terms").with_columns(term_id=pl.lit(0, pl.Int64), term=pl.lit("")).drop("key")
    tables["group_terms"] = result.table("group_terms") if result.has("group_terms") else no_terms
    tables |= {name: result.table(name) for name in ("synonyms", "topic_tree", "changes") if result.has(name)}
    tables |= {name: result.table(name) for name in ("terms", "variants", "hierarchy", "acronyms")}
    tables["terms"] = tables["terms"].join(_written(result), on="term_id", maintain_order="left")
    others = result.stored("found_concepts") if result.has("concepts") else empty("found_concepts")
    tables["terms"] = tables["terms"].join(others["key", "other_thing"], on="key", how="left", maintain_order="left")
    if result.has("concepts"):
        tables["concepts"] = _with_other_names(mentioned_concepts(result.stored("concepts")))
    tables["acronyms"] = _with_unedited_uses(tables["acronyms"], result.table("sense_counts"))
    if "synonyms" in tables:  # a model's terms may be missing from these documents
        listed = tables["terms"]["term_id"].implode()
        tables["synonyms"] = tables["synonyms"].filter(pl.all_horizontal(pl.col("term_id", "other_id").is_in(listed)))
    if result.has("topics"):
        tables["topics"] = shown_topics(result)
    return Content(describe(result), result.warnings, result.settings, result.edits, **tables)


def shown_topics(result: Result) -> pl.DataFrame:
    """The topics table, in which `share` describes this run's documents, even where a model was applied to them."""
    topics = result.table("topics")
    if result.kind == "apply" and result.has("new_shares"):
        return topics.with_columns(share=pl.col("new_share").fill_null(0))
    return topics


def _with_other_names(concepts: pl.DataFrame) -> pl.DataFrame:
    known = vocabulary()
    names = known.names.select(known.concepts["concept"].gather(known.names["row"]), other_names="name")
    names = names.join(concepts["concept", "name"], on="concept", maintain_order="left")
    others = names.filter(pl.col("other_names") != pl.col("name")).group_by("concept").agg("other_names")
    return concepts.join(others, on="concept", how="left", maintain_order="left")


def _written(result: Result) -> pl.DataFrame:
    """By term: the words by which an edit names it, and the words and keys of the terms `merged` into it."""
    merged = result.model.members.filter("merged").group_by("term_id").agg(merged="written", merged_keys="key")
    return result.model.terms.select("term_id", "written").join(merged, on="term_id", how="left")


def _with_unedited_uses(acronyms: pl.DataFrame, sense_counts: pl.DataFrame) -> pl.DataFrame:
    """Add each sense's `unedited_frequency`. An edit names uses by the sense that termloom itself found."""
    edited = sense_counts.filter(source="edit").group_by("name", "long_form").agg(edited=pl.sum("frequency"))
    named = acronyms.with_columns(name=pl.Series(list(map(name_of, acronyms["acronym"])), dtype=pl.String))
    table = named.join(edited, on=["name", "long_form"], how="left", maintain_order="left")
    return table.with_columns(unedited_frequency=pl.col("frequency") - pl.col("edited").fill_null(0)).drop(
        "name", "edited"
    )

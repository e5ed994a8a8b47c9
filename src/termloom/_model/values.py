"""A shard's values as users see them: with their subjects' names and status, and with the user's edits."""

from __future__ import annotations

import polars as pl

from termloom._concepts import vocabulary
from termloom._model.attributes import with_attributes
from termloom._model.shard import Shard
from termloom._terms.matching import with_text
from termloom._values import AGE, SEX, VALUE


def values_in(shard: Shard, wanted: pl.Expr | None = None) -> pl.DataFrame:
    """In reading order, each with its `text`, the `subject` as written, its `name` and `term_id`, and its attributes.

    `wanted` may choose among them by `concept`, `term_id`, `subject` or a stored column.
    """
    values = _with_subjects(shard["value_spans"], shard)
    values = with_text(values if wanted is None else values.filter(wanted), shard.texts)
    values = with_subjects_status(values, shard)
    values = values.join(shard.model.terms.select("term_id", "term"), on="term_id", how="left", maintain_order="left")
    names = vocabulary().concepts.select("concept", "name")
    return values.join(names, on="concept", how="left", maintain_order="left").with_columns(
        name=pl.coalesce("name", "term", "subject", "concept"),
        concept=pl.when(~pl.col("concept").is_in([AGE, SEX])).then("concept"),
        in_abbreviation=False,
    )


def with_subjects_status(values: pl.DataFrame, shard: Shard) -> pl.DataFrame:
    """A value has the attributes of its subject. It is also past if a change began from it."""
    subjects = values.select(
        "document", "section", start=pl.coalesce("subject_start", "start"), end=pl.coalesce("subject_end", "end")
    )
    values = values.with_columns(with_attributes(subjects, shard).drop("document", "start", "end"))
    # All that is under "Allergies" is hypothetical, but a weight on the next line is no allergy.
    is_no_allergy = pl.col("section").eq_missing("allergies") & (pl.col("attribute") == VALUE)
    return values.with_columns(
        historical=pl.col("historical") | pl.col("earlier"),
        hypothetical=pl.col("hypothetical") & ~is_no_allergy | pl.col("conditional"),
    )


def _with_subjects(values: pl.DataFrame, shard: Shard) -> pl.DataFrame:
    """A term that the user has put in a concept, or taken out of one, takes its values along."""
    model = shard.model
    places = values.select(
        "document", start=pl.col("subject_start").fill_null(0), end=pl.col("subject_end").fill_null(0)
    )
    written = with_text(places, shard.texts)["text"].str.to_lowercase().str.replace_all(r"\s+", " ")
    values = values.with_columns(subject=written.replace("", None))
    if "added_spans" in shard:  # the phrases that only an edit made terms
        place = ["document", "subject_start", "subject_end"]
        added = shard["added_spans"].select("document", subject_start="start", subject_end="end", added="key")
        values = values.join(added.unique(place, keep="first"), on=place, how="left", maintain_order="left")
        values = values.with_columns(key=pl.coalesce("key", "added")).drop("added")
    values = values.join(model.members.select("key", "term_id"), on="key", how="left", maintain_order="left")
    edits = model.key_concepts.select("key", "overruled", own="concept")
    values = values.join(edits, on="key", how="left", maintain_order="left")
    is_overruled = pl.col("overruled").list.contains(pl.col("concept")).fill_null(False)
    concept = pl.when(is_overruled | pl.col("concept").is_null()).then("own").otherwise("concept")
    return values.with_columns(concept=concept).drop("overruled", "own")

"""Which concept each term belongs to, once the user's lexicon and edits have had their say."""

from __future__ import annotations

from collections.abc import Mapping

import polars as pl

from termloom._concepts import vocabulary


def concept_named(name: str) -> tuple[str | None, str | None]:
    """The key of the concept that an edit names; or else None, and a warning."""
    known = vocabulary()
    keys = [name] if name in known.concepts["concept"] else known.named(name)
    if len(keys) == 1:
        return keys[0], None
    near = known.names_of(keys) or [spelling for spelling, _ in known.nearest(name, 3)]
    advice = f" Did you mean {' or '.join(near)}?" if near else ""
    return None, f"An edit was left out, since it names no one concept: {name}.{advice}"


def with_concepts(
    terms: pl.DataFrame, members: pl.DataFrame, found: pl.DataFrame, edited: Mapping[str, str | None]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The terms with their `concept` and `broader_concept`, and the key_concepts table.

    `found` is the markup's table of what each key was found to be. `edited` has concepts by their terms' keys.
    """
    own = members.select("key", "term_id", "merged").join(found, on="key", maintain_order="left")
    by_term = own.sort("merged", maintain_order=True).group_by("term_id")
    first = by_term.agg(pl.col("concept", "broader_concept", "other_thing").drop_nulls().first())
    terms = terms.join(first, on="term_id", how="left", maintain_order="left")
    # Where the lexicon tells apart what we have as one concept, the best of those terms keeps it.
    listed = pl.col("concept_id").is_not_null() & pl.col("concept").is_not_null()
    parted = listed & (pl.col("concept_id") != pl.col("concept_id").filter(listed).first().over("concept"))
    is_edited = pl.col("key").is_in(list(edited))
    given = pl.col("key").replace_strict(edited, default=None, return_dtype=pl.String)
    terms = terms.with_columns(
        concept=pl.when(is_edited).then(given).when(~parted).then("concept"),
        broader_concept=pl.when(~is_edited & pl.col("concept").is_null()).then("broader_concept"),
        is_edited=is_edited,
    )

    # A rejected term leaves the list of terms, but its words still mean what they did.
    keys = members.select("key", "term_id").join(terms.select("term_id", "is_edited", now="concept"), on="term_id")
    keys = keys.join(found, on="key", how="full", coalesce=True)
    now = pl.when(pl.col("term_id").is_null()).then("concept").otherwise("now")
    moved = pl.when(pl.col("concept").ne_missing(now)).then("concept")
    by_edit = (pl.when("is_edited").then(one) for one in (now, pl.when(now.is_null()).then("broader_concept")))
    keys = keys.select("key", concept=now, overruled=pl.concat_list(moved, *by_edit).list.drop_nulls())
    return terms, keys.filter(pl.col("concept").is_not_null() | (pl.col("overruled").list.len() > 0)).sort("key")

"""The concepts that are marked in each document of a shard, as they were found and as edits change them."""

from __future__ import annotations

import polars as pl

from termloom._concepts import vocabulary
from termloom._model import IS_NAMED, Shard, concept_spans
from termloom._query.marks import with_bits
from termloom._query.result import Result


def concept_numbers(result: Result) -> pl.DataFrame:
    """Each `concept` with its number on the page, as `id`. No edit changes it."""
    keys = vocabulary().concepts["concept"]
    if result.has("concepts"):  # an earlier release may have had others
        own = result.stored("concepts")["concept"]
        keys = pl.concat([keys, own.filter(~own.is_in(keys.implode())).sort()])
    return keys.to_frame().with_columns(id=pl.int_range(1, pl.len() + 1))


def unedited_keys(result: Result) -> pl.DataFrame:
    """What `Model.key_concepts` would be without the user's edits and lexicon."""
    found = result.stored("found_concepts").select("key", "concept").drop_nulls()
    return found.with_columns(overruled=pl.lit([], pl.List(pl.String)))


def edited_concepts(result: Result) -> pl.Series:
    """The concepts that the user's word has given a term, or taken one from."""
    model, before = result.model, unedited_keys(result)["key", "concept"]
    # An applied model has terms that these documents lack.
    occurring = model.members.join(model.terms.join(result.stored("term_counts"), on="key"), on="term_id", how="semi")
    now = model.key_concepts
    gained = now.join(occurring, on="key", how="semi").join(before, on=before.columns, how="anti")
    lost = before.join(now, on=before.columns, how="anti")
    overruled = now["overruled"].explode(empty_as_null=False)
    return pl.concat([gained["concept"], lost["concept"], overruled]).drop_nulls().unique().sort()


def concept_marks(
    shard: Shard, numbers: pl.DataFrame, wanted: pl.Series | None = None, keys: pl.DataFrame | None = None
) -> pl.DataFrame:
    """The mentions among `concept_spans`, each with its concept's `id` and its bits as `flags`.

    None is `copied`, since a cohort counts a copied passage wherever it stands.
    """
    spans = concept_spans(shard, wanted, keys).filter(IS_NAMED).join(numbers, on="concept", maintain_order="left")
    return with_bits(spans.with_columns(longest=False, copied=False), shard)

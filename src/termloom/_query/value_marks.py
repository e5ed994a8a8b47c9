"""The values that are marked in each document of a shard, and how often each subject has each number."""

from __future__ import annotations

import polars as pl

from termloom._concepts import vocabulary
from termloom._english.lists import data_file
from termloom._model import IS_PRESENT, Shard, values_in, with_subjects_status
from termloom._query.marks import FLAG_BITS, flattened
from termloom._query.values import own_numbers
from termloom._values import spelling_of

TALLIED_BY = "concept", "key", "attribute", "unit", "number"


def unedited_values(shard: Shard, keys: pl.DataFrame) -> pl.DataFrame:
    """A shard's values with their status, before any names are given. `keys` has each key's own `concept`."""
    own = keys.select("key", own="concept")
    values = shard["value_spans"].join(own, on="key", how="left", maintain_order="left")
    return with_subjects_status(values.with_columns(concept=pl.coalesce("concept", "own")), shard)


def value_marks(values: pl.DataFrame) -> list[pl.DataFrame]:
    """By document: the `values` with their flags and subjects' places, their `valueKinds` and their `readings`."""
    numbers = (pl.col(name).round_sig_figs(10).cast(pl.String).str.strip_suffix(".0") for name in ("number", "high"))
    amount = pl.concat_str(*numbers, separator=" to ", ignore_nulls=True).replace("", None)
    often = pl.when(unit="/d", attribute="frequency").then(pl.lit("a day"))
    parts = "comparator", amount, pl.coalesce(often, _spelled_units(values)), "category"
    values = values.with_columns(
        pl.col("subject_start", "subject_end").fill_null(0),
        kind=pl.when(pl.col("subject_start").is_null()).then("concept").otherwise("attribute"),  # as "age" is
        reading=pl.concat_str(*parts, separator=" ", ignore_nulls=True),
        present=IS_PRESENT,
        longest=False,
        copied=False,
        in_abbreviation=False,
    ).with_columns(flags=FLAG_BITS)
    return [
        flattened(values, "values", "flags", "subject_start", "subject_end"),
        values.group_by("document").agg(valueKinds="kind", readings="reading"),
    ]


def tally(values: pl.DataFrame, shard: Shard) -> pl.DataFrame:
    """The `count` of each of the patients' own numbers, by TALLIED_BY."""
    own = own_numbers(values, shard).with_columns(unit=_spelled_units(values))
    return own.group_by(TALLIED_BY).agg(count=pl.len())


def edited_tally(shard: Shard, concepts: pl.Series) -> pl.DataFrame:
    """The tally of some concepts, with the user's edits."""
    return tally(values_in(shard, pl.col("concept").is_in(concepts.implode())), shard)


def measured_concepts(keys: pl.Series) -> pl.DataFrame:
    """Each `concept` with its `name`, and any `whole` that it is written as part of, as a systolic pressure is."""
    wholes = {part: whole for whole, parts in data_file("values")["pairs"].items() for part in parts}
    named = vocabulary().concepts.filter(pl.col("concept").is_in(keys.unique().implode()))
    return named.select("concept", "name", whole=pl.col("concept").replace_strict(wholes, default=None))


def _spelled_units(values: pl.DataFrame) -> pl.Expr:
    codes = values["unit"].drop_nulls().unique()
    return pl.col("unit").replace({code: spelling_of(code) for code in codes})

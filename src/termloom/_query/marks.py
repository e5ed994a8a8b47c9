"""What is marked in each document of a shard: mentions, abbreviations, sections, and the scopes of the flags.

The page knows a term by a number that no edit changes: the place of its key in the dictionary.
"""

from __future__ import annotations

import numpy as np
import polars as pl

from termloom._abbreviations.names import name_of
from termloom._model import ATTRIBUTES, IS_PRESENT, Model, Shard, edited_spans, in_sentences_with, with_attributes
from termloom._query.result import Result
from termloom._settings.cues import FLAGS

# A mention has one bit for each of these, and the page gets the same names. Postings keep those below `longest`.
_TRUE_OR_FALSE = [name for name, kind in ATTRIBUTES.items() if kind == pl.Boolean]
_BIT_NAMES = dict.fromkeys([*FLAGS, "present", "longest", "copied", *_TRUE_OR_FALSE])
BITS = {name: 1 << place for place, name in enumerate(_BIT_NAMES)}
POSTED_BITS = BITS["longest"]
FLAG_BITS = pl.sum_horizontal(pl.col(name).cast(pl.Int32) * bit for name, bit in BITS.items())


def key_numbers(model: Model) -> pl.DataFrame:
    """Each `key` with its number on the page, as `id`."""
    keys = model.parts["dictionary"].read("entries")["key"]
    if "additions" in model.parts:
        keys = pl.concat([keys, model.added_phrases["key"]])
    return keys.to_frame().with_columns(id=pl.int_range(1, pl.len() + 1))


def edited_keys(model: Model) -> pl.Series:
    """The keys that were rejected, merged into another's term, or added."""
    untouched = model.members.filter(~pl.col("merged"), pl.col("added").is_null())
    return key_numbers(model).join(untouched, on="key", how="anti")["key"]


def mention_marks(shard: Shard, numbers: pl.DataFrame) -> pl.DataFrame:
    """A shard's spans before any edit, each with its key's `id` and its bits as `flags`."""
    spans = shard.spans.join(numbers, on="key", maintain_order="left")
    return with_bits(spans.with_columns(copied=shard.copied(spans)), shard)


def with_bits(spans: pl.DataFrame, shard: Shard) -> pl.DataFrame:
    """Add the `flags` of spans that say whether they are `longest` and `copied`."""
    return with_attributes(spans, shard).with_columns(present=IS_PRESENT).with_columns(flags=FLAG_BITS)


def edited_marks(shard: Shard, keys: pl.Series, numbers: pl.DataFrame, ids: pl.DataFrame) -> pl.DataFrame:
    """By `document`, the `marks` that edits change: each one's place there, its term's id, and the bits to flip.

    `keys` come from `edited_keys`, `numbers` from `key_numbers`, and `ids` has the `id` of each `term_id`.
    A mark that is gone has the id 0.
    """
    spans = shard.spans.with_row_index()
    documents = spans["document"].to_numpy()
    spans = spans.with_columns(place=pl.col("index") - np.searchsorted(documents, documents))
    spans = in_sentences_with(spans, keys)
    after = edited_spans(spans, shard.model.members).join(ids, on="term_id")["index", "id", "longest"]
    both = spans.join(numbers, on="key").join(after, on="index", how="left", suffix="_now").sort("index")
    changed = both.filter(pl.col("id").ne_missing(pl.col("id_now")) | (pl.col("longest") != pl.col("longest_now")))
    flipped = (pl.col("longest") != pl.col("longest_now")).cast(pl.Int64) * BITS["longest"]
    mark = pl.concat_list("place", pl.col("id_now").fill_null(0), flipped.fill_null(0))
    return changed.select("document", marks=mark).group_by("document", maintain_order=True).agg("marks")


def sense_numbers(result: Result) -> pl.DataFrame:
    """Each short form's `name` and the `words` of each of its senses, with their number on the page as `id`."""
    return result.table("sense_counts").select("name", "words").unique(maintain_order=True).with_row_index("id")


def with_sense_numbers(acronyms: pl.DataFrame, result: Result) -> pl.DataFrame:
    """The acronyms table, with the number by which each row's uses are marked, as `sense_id`."""
    senses = result.table("sense_counts").join(
        sense_numbers(result), on=["name", "words"], nulls_equal=True, maintain_order="left"
    )
    numbers = senses.select("name", "long_form", sense_id="id").unique(["name", "long_form"], keep="first")
    return (
        _named(acronyms)
        .join(numbers, ["name", "long_form"], "left", nulls_equal=True, maintain_order="left")
        .drop("name")
    )


def sense_marks(shard: Shard, senses: pl.DataFrame) -> pl.DataFrame:
    """A shard's uses of abbreviations, each with its `id` among `sense_numbers`."""
    return _named(shard["uses"]).join(senses, on=["name", "words"], nulls_equal=True, maintain_order="left")


def _named(table: pl.DataFrame) -> pl.DataFrame:
    spellings = table["acronym"].unique().to_list()
    return table.with_columns(name=pl.col("acronym").replace(spellings, list(map(name_of, spellings))))


def stretches(shard: Shard) -> list[pl.DataFrame]:
    """The shard's `sections` and `scopes` by document, with their kinds and cues."""
    headings, scopes = shard["headings"], shard["scopes"].sort("document", maintain_order=True)
    scopes = scopes.with_columns(bit=pl.col("flag").replace_strict(BITS, return_dtype=pl.Int32))
    return [
        flattened(headings, "sections"),
        headings.group_by("document").agg(sectionKinds="section"),
        flattened(scopes, "scopes", "bit", "closed"),
        scopes.group_by("document").agg(cues="cue"),
    ]


def flattened(spans: pl.DataFrame, name: str, *columns: str) -> pl.DataFrame:
    """By `document`, one list: for each span its step from the last `start`, its length, and these columns.

    The spans must be in the order of their documents.
    """
    start, end = pl.col("start").cast(pl.Int64), pl.col("end").cast(pl.Int64)
    step = pl.when(pl.col("document") == pl.col("document").shift()).then(start.diff()).otherwise(start)
    values = spans.select(step, end - start, *(pl.col(column).cast(pl.Int64) for column in columns))
    numbers = np.repeat(spans["document"].to_numpy(), values.width)
    return (
        pl.DataFrame({"document": numbers, name: values.to_numpy().ravel()})
        .set_sorted("document")
        .group_by("document")
        .agg(name)
    )

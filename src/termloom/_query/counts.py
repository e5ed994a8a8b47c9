"""How often each term is mentioned: in all, by spelling, by group and by patient."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from termloom._model import IS_PRESENT, Shard, edited_spans, in_sentences_with, mentions_in
from termloom._settings.cues import ABSENT
from termloom._terms.variants import PREFERRED
from termloom._text.spans import ranges

_PAIRS_AT_ONCE = 5_000_000  # of a term and a patient
COUNTED_BY = "term_id", "key", "folded", "variant"
_FREQUENCIES = {
    "frequency": pl.len(),
    "affirmed_frequency": (~pl.col("negated") & ~pl.col("uncertain")).sum(),
    "present_frequency": IS_PRESENT.sum(),
    "negated_frequency": pl.col("negated").sum(),
    "uncertain_frequency": pl.col("uncertain").sum(),
}


class ShardCounts(NamedTuple):
    """One shard's counts. The first two add up over shards; a patient's notes may lie in any."""

    spellings: pl.DataFrame  # frequencies by COUNTED_BY
    groups: pl.DataFrame  # by `group` and `term_id`, the `document_frequency`
    patients: np.ndarray  # each distinct term, patient and whether it is present, as one number, in order


def count_shard(shard: Shard, patients: pl.Series, members: pl.DataFrame, terms: pl.Series | None) -> ShardCounts:
    """Count all the terms, or those with some ids. `patients` and `members` are the shard's part of a `Grouping`."""
    mentions = mentions_in(shard, None if terms is None else pl.col("term_id").is_in(terms.implode()))
    spellings = _count_spellings(mentions.filter(shard.is_counted(mentions)))
    # An acronym may take another sense in a copy than in the original. That term must still have its row.
    unlisted = mentions.filter(shard.copied(mentions)).join(spellings, on="term_id", how="anti")
    if unlisted.height:
        spellings = pl.concat([spellings, _count_spellings(unlisted).with_columns(pl.exclude(COUNTED_BY) * 0)])

    # A group's documents count if they have the term as present, and outside any longer one.
    affirmed = mentions.filter("longest", IS_PRESENT).join(members["document", "group"], on="document")
    groups = affirmed.group_by("group", "term_id").agg(document_frequency=pl.col("document").n_unique())

    patient = pl.lit(patients.gather(mentions["document"])).cast(pl.Int64)
    packed = mentions.select(packed=pl.col("term_id") * 2**33 + patient * 2 + IS_PRESENT)["packed"]
    return ShardCounts(spellings, groups, packed.drop_nulls().unique().sort().to_numpy())


def _count_spellings(mentions: pl.DataFrame) -> pl.DataFrame:
    """`variant` is a mention's text, and `folded` is that in lower case. A use inside an abbreviation has neither."""
    mentions = mentions.select(
        "document", "term_id", "key", *ABSENT, text=pl.when(~pl.col("in_abbreviation")).then("text")
    )
    texts = mentions.select(pl.col("text").unique()).with_columns(variant=pl.col("text").str.replace_all(r"\s+", " "))
    texts = texts.with_columns(folded=pl.col("variant").str.to_lowercase())
    texts = texts.with_columns(spelling=pl.col("folded").rank("dense"))
    mentions = mentions.join(texts, on="text", how="left", maintain_order="left")
    # A document counts towards the spelling that it uses first, so that these sums are exact.
    mentions = mentions.with_columns(
        variant_documents=pl.struct("document", "term_id", "spelling").is_first_distinct(),
        term_documents=(pl.col("term_id").cast(pl.Int64) * 2**32 + pl.col("document")).is_first_distinct(),
    )
    return mentions.group_by(COUNTED_BY).agg(pl.col("variant_documents", "term_documents").sum(), **_FREQUENCIES)


def count_patients(shards: Sequence[np.ndarray]) -> pl.DataFrame:
    """By `term_id`, its patients, and those who have or had it, given each shard's `patients`."""
    sizes = np.zeros(max((int(some[-1] >> 33) + 1 for some in shards if len(some)), default=0), np.int64)
    for some in shards:
        sizes += np.bincount(some >> 33, minlength=len(sizes))
    anyone, having = np.zeros_like(sizes), np.zeros_like(sizes)
    for low, high in ranges(sizes, _PAIRS_AT_ONCE):
        packed = np.sort(np.concatenate([some[slice(*some.searchsorted([low << 33, high << 33]))] for some in shards]))
        last = packed[np.diff(packed >> 1, append=-1) != 0]  # a patient's present mention sorts after their others
        anyone += np.bincount(last >> 33, minlength=len(sizes))
        having += np.bincount(last[last % 2 == 1] >> 33, minlength=len(sizes))
    return pl.DataFrame(
        {"term_id": np.arange(len(sizes)), "patient_frequency": anyone, "present_patient_frequency": having}
    )


def displaced_keys(shard: Shard, before: pl.DataFrame, changed: pl.Series) -> pl.Series:
    """The keys that have become or ceased to be the longest somewhere, now that the members are not as `before`."""
    spans = in_sentences_with(shard.spans, changed)
    both = pl.concat(
        edited_spans(spans, some)["first", "stop", "key", "longest"] for some in (before, shard.model.members)
    )
    return both.filter(both.is_unique())["key"].unique()


def terms_table(named: pl.DataFrame, counts: pl.DataFrame) -> pl.DataFrame:
    """The `named` terms that these documents mention, with their frequencies."""
    totals = counts.group_by("term_id").agg(
        pl.col(*_FREQUENCIES).sum(), document_frequency=pl.col("term_documents").sum()
    )
    return named.join(totals, on="term_id", maintain_order="left")


def variants_table(
    named: pl.DataFrame, members: pl.DataFrame, counts: pl.DataFrame, found: pl.DataFrame
) -> pl.DataFrame:
    """Each term's spellings, commonest first. `found` has the `reason` that a `variant` belongs to its `key`."""
    variants = (
        counts.drop_nulls("variant")
        .sort("frequency", descending=True, maintain_order=True)
        .group_by("term_id", "folded", maintain_order=True)
        .agg(
            pl.col("variant", "key").first(),
            pl.col("frequency").sum(),
            document_frequency=pl.col("variant_documents").sum(),
        )
        .join(found.select("key", "reason", folded="variant"), on=["key", "folded"], how="left")
        .join(members.select("key", "merged"), on="key")
        .join(named.select("term_id", "written"), on="term_id")
    )
    # A merge may have named the term after one of its variants. The old name then differs from it in the same way.
    is_name = pl.col("folded") == pl.col("written").str.to_lowercase()
    reason_of_name = pl.when(is_name).then("reason").max().over("term_id")
    reason = (
        pl.when(is_name)
        .then(pl.lit(PREFERRED))
        .when(pl.col("merged") | pl.col("reason").is_null())
        .then(pl.lit("your edits"))
        .when(pl.col("reason") == PREFERRED)
        .then(reason_of_name.fill_null(PREFERRED))
        .otherwise("reason")
    )
    return variants.with_columns(reason=reason).sort("term_id", "frequency", "folded", descending=[False, True, False])

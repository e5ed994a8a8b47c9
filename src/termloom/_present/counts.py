"""The terms and variants tables, from counts that add up over shards."""

from __future__ import annotations

import polars as pl

from termloom._qualify.scopes import IS_PRESENT
from termloom._settings.cues import ABSENT
from termloom._terms.variants import PREFERRED

COUNTED_BY = "term_id", "key", "folded", "variant"
_FREQUENCIES = {
    "frequency": pl.len(),
    "affirmed_frequency": (~pl.col("negated") & ~pl.col("uncertain")).sum(),
    "present_frequency": IS_PRESENT.sum(),
    "negated_frequency": pl.col("negated").sum(),
    "uncertain_frequency": pl.col("uncertain").sum(),
}


def count_mentions(mentions: pl.DataFrame) -> pl.DataFrame:
    """Frequencies by COUNTED_BY. `variant` is a mention's text, and `folded` is that in lower case."""
    texts = mentions.select(pl.col("text").unique()).with_columns(variant=pl.col("text").str.replace_all(r"\s+", " "))
    texts = texts.with_columns(folded=pl.col("variant").str.to_lowercase())
    texts = texts.with_columns(spelling=pl.col("folded").rank("dense"))
    mentions = mentions.select("document", "term_id", "key", "text", *ABSENT)
    mentions = mentions.join(texts, on="text", maintain_order="left")
    # A document counts towards the spelling that it uses first, so that these sums are exact.
    mentions = mentions.with_columns(
        variant_documents=pl.struct("document", "term_id", "spelling").is_first_distinct(),
        term_documents=(pl.col("term_id").cast(pl.Int64) * 2**32 + pl.col("document")).is_first_distinct(),
    )
    return mentions.group_by(COUNTED_BY).agg(pl.col("variant_documents", "term_documents").sum(), **_FREQUENCIES)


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
        counts.sort("frequency", descending=True, maintain_order=True)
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

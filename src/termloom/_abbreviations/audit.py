"""The acronyms table: each short form's senses in these documents."""

from __future__ import annotations

import polars as pl

from termloom._abbreviations.names import sense_key
from termloom._abbreviations.resolving import UNRESOLVED
from termloom._english.lists import data_file

COUNTED_BY = "name", "acronym", "long_form", "words", "type", "source", "evidence", "suggestion", "correction"


def count_uses(uses: pl.DataFrame) -> pl.DataFrame:
    """Counts by COUNTED_BY that add up over shards. `thousandths` is the sum of the confidences."""
    uses = uses.with_columns(is_first=pl.struct("document", "name", "words").is_first_distinct())
    thousandths = (1000 * pl.col("confidence")).round().cast(pl.Int64).sum()
    return uses.group_by(COUNTED_BY).agg(
        frequency=pl.len(), document_frequency=pl.sum("is_first"), thousandths=thousandths
    )


def acronyms_table(counts: pl.DataFrame, forms: pl.DataFrame, least_unresolved: int) -> pl.DataFrame:
    """A row for each sense in use, the commonest short form first. `forms` has the `key` of each `form`."""

    def commonest(column: str) -> pl.Expr:
        total = pl.col("frequency").sum().over("name", "words", column) * pl.col(column).is_not_null()
        return pl.col(column).sort_by(total, descending=True, maintain_order=True).first().over("name", "words")

    described = "acronym", "long_form", "source", "suggestion"
    counts = counts.with_columns(commonest(column) for column in described)
    table = (
        counts.sort("frequency", descending=True, maintain_order=True)
        .group_by("name", "words", maintain_order=True)
        .agg(pl.col(*described, "evidence").first(), pl.col("frequency", "document_frequency", "thousandths").sum())
    )
    resolved = pl.col("source") != UNRESOLVED
    table = table.filter(resolved.any().over("name") | (pl.col("frequency") >= least_unresolved))
    keys = pl.Series([words and sense_key(words) for words in table["words"]], dtype=pl.String)
    table = table.with_columns(form=keys).join(forms["form", "key"].unique("form", keep="first"), on="form", how="left")
    table = table.with_columns(
        confidence=(pl.col("thousandths") / pl.col("frequency") / 1000).round(3),
        evidence=pl.col("evidence").fill_null("no long form fits well enough"),
        ambiguous=resolved.sum().over("name") > 1,
        do_not_use=_advice(),
        total=pl.col("frequency").sum().over("name"),
    )
    return table.sort("total", "name", "frequency", "words", descending=[True, False, True, False])


def _advice() -> pl.Expr:
    """What to write instead of a short form on the Joint Commission's list, where it has the sense that is meant."""
    advice = pl.lit(None, pl.String)
    for entry in data_file("do_not_use")["entries"]:
        meant = pl.col("words").str.contains(entry["sense"]).fill_null(entry["even_unresolved"])
        advice = pl.when(pl.col("name").is_in(entry["names"]) & meant).then(pl.lit(entry["write"])).otherwise(advice)
    return advice

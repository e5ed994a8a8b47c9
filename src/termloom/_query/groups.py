"""Groups and periods, and the terms that set each apart."""

from __future__ import annotations

from dataclasses import dataclass

import polars as pl

from termloom._errors import TermloomError
from termloom._store import Shards

MOST_GROUPS = 5000
NO_VALUE = "(none)"
_TERMS_SHOWN, _MOST_PERIODS = 30, 40
_FEWEST_DOCUMENTS = 2  # of a group, that have a distinctive term


def check_groups(values: pl.Series) -> None:
    if (count := values.n_unique()) > MOST_GROUPS:
        raise TermloomError(
            f"--group-by: the column has {count:,} values, and the limit is {MOST_GROUPS:,}. Choose a coarser one."
        )


@dataclass(frozen=True)
class Grouping:
    """Whose each document is, and which groups and periods it is in."""

    patients: pl.Series  # a number for each document; null where that is not known
    groups: pl.DataFrame  # the groups table, with each row's number as `group`
    members: pl.DataFrame  # `number`, `patient` and `group`, for the counted documents

    @classmethod
    def of(cls, shards: Shards) -> Grouping:
        corpus = shards.stages["corpus"].summary
        patient, *roles = (corpus[f"{role}_column"] for role in ("patient", "group", "date", "precision"))
        wanted = dict.fromkeys(["document_id", "duplicate_of", *filter(None, [patient, *roles])])
        documents = pl.concat(part.select(*wanted) for part in shards.parts("documents"))
        named = documents[patient] if patient else pl.repeat(None, documents.height, eager=True)
        patients = named.cast(pl.String).rank("dense").cast(pl.UInt32).alias("patient")

        # A repeated text goes by its first copy, which is so in the groups of all its copies.
        counted = pl.concat(part["counted"] for part in shards.parts("sizes"))
        numbers = documents.select(original="document_id").with_row_index("number").filter(counted)
        own = documents.select(original=pl.coalesce("duplicate_of", "document_id"), patient=patients)
        parts = [own.with_columns(by=pl.lit(by), value=value) for by, value in group_values(documents, *roles).items()]
        members = pl.concat([own.clear().with_columns(by=pl.lit(""), value=pl.lit("")), *parts])
        members = members.join(numbers, on="original", maintain_order="left")

        known = pl.col("patient").drop_nulls().n_unique() if members["patient"].count() else pl.lit(None, pl.Int64)
        groups = members.group_by("by", "value").agg(documents=pl.col("number").n_unique(), patients=known)
        groups = groups.sort("by", "value").with_row_index("group")
        members = members.unique(["number", "by", "value"], keep="first", maintain_order=True)
        members = members.join(groups, on=["by", "value"], maintain_order="left").sort("number", maintain_order=True)
        return cls(patients, groups, members.select("number", "patient", "group"))

    def members_between(self, start: int, stop: int) -> pl.DataFrame:
        """One shard's members, each with its place there as `document`."""
        low, high = self.members["number"].search_sorted(pl.Series([start, stop], dtype=pl.UInt32), "left")
        return self.members[low:high].with_columns(document=(pl.col("number") - start).cast(pl.Int32))


def group_values(
    documents: pl.DataFrame, group_column: str | None, date_column: str | None, precision_column: str | None
) -> dict[str, pl.Series]:
    """Each document's "group" and "period", where there is a column for it."""
    values = {}
    if group_column:
        values["group"] = _one_spelling(documents[group_column].cast(pl.String)).fill_null(NO_VALUE)
    if date_column:
        precision = documents[precision_column] if precision_column else pl.repeat("day", documents.height, eager=True)
        values["period"] = _periods(documents[date_column], precision).fill_null(NO_VALUE)
    return values


def _one_spelling(values: pl.Series) -> pl.Series:
    """Values that differ only in case are one group, under the commonest spelling."""
    counts = values.alias("value").drop_nulls().value_counts().sort("count", "value", descending=[True, False])
    usual = counts.select(pl.col("value").first().over(pl.col("value").str.to_lowercase()))["value"]
    return values.replace(counts["value"], usual)


def _periods(dates: pl.Series, precision: pl.Series) -> pl.Series:
    """Months, quarters or years: the finest that are few enough to draw, and hold ten documents on average.

    A date that gives only its year or quarter is in no finer period, and at most one date in ten may be left so.
    """
    for spelling, coarser in (("%Y-%m", ["quarter", "year"]), ("%Y-Q%q", ["year"])):
        too_coarse = precision.is_in(coarser).fill_null(False)
        periods = dates.dt.strftime(spelling).set(too_coarse, None)
        few_enough = periods.drop_nulls().n_unique() <= min(_MOST_PERIODS, max(len(dates) // 10, 4))
        if few_enough and too_coarse.sum() <= dates.count() / 10:
            return periods
    return dates.dt.strftime("%Y")


def distinctive_terms(groups: pl.DataFrame, counts: pl.DataFrame) -> pl.DataFrame:
    """The terms that a group's documents affirm more often than the others do, clearest first.

    `groups` is a `Grouping`'s, and `counts` has `group`, `term_id` and `document_frequency`.
    The rows have the columns of both, and `z_score`.
    """
    here, size = pl.col("document_frequency"), pl.col("documents")
    sizes = groups.select("group", "documents", by=pl.col("by").rank("dense"), everyone=size.sum().over("by"))
    table = counts.join(sizes, on="group")
    totals = table.group_by("by", "term_id").agg(total=here.sum())
    table = table.filter(here >= _FEWEST_DOCUMENTS).join(totals, on=["by", "term_id"])
    z_score = two_proportion_z(here, size, pl.col("total") - here, pl.col("everyone") - size).round(3)
    table = table.with_columns(z_score=z_score).filter(pl.col("z_score") > 0)
    table = table.sort("group", "z_score", "term_id", descending=[False, True, False])
    table = table.filter(pl.int_range(pl.len()).over("group") < _TERMS_SHOWN).drop("by")
    return table.join(groups["group", "by", "value"], on="group", maintain_order="left")


def two_proportion_z(first: pl.Expr, first_size: pl.Expr | int, second: pl.Expr, second_size: pl.Expr | int) -> pl.Expr:
    """The z score of `first` documents out of `first_size` against `second` out of `second_size`.

    It is 0 where there is nothing to compare: all the documents have the term, or none, or one set is empty.
    """
    pooled = (first + second) / (first_size + second_size)
    error = (pooled * (1 - pooled) * (1 / first_size + 1 / second_size)).sqrt()
    difference = first / first_size - second / second_size
    return pl.when(error > 0).then(difference / error).otherwise(0.0).fill_nan(0.0)

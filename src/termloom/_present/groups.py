"""Groups and periods, and the terms that set each apart."""

from __future__ import annotations

import polars as pl

from termloom._errors import TermloomError
from termloom._present.proportions import two_proportion_z
from termloom._qualify.scopes import IS_PRESENT

MOST_GROUPS = 5000
NO_VALUE = "(none)"
_TERMS_SHOWN, _MOST_PERIODS = 30, 40
_FEWEST_DOCUMENTS = 2  # of a group, that have a distinctive term


def check_groups(values: pl.Series) -> None:
    if (count := values.n_unique()) > MOST_GROUPS:
        raise TermloomError(
            f"--group-by: the column has {count:,} values, and the limit is {MOST_GROUPS:,}. Choose a coarser one."
        )


def memberships(
    documents: pl.DataFrame,
    patients: pl.Series,
    group_column: str | None,
    date_column: str | None,
    precision_column: str | None,
) -> pl.DataFrame:
    """`document_id`, `patient`, `by` and `value`. A repeated text goes by the id of its first copy."""
    values = group_values(documents, group_column, date_column, precision_column)
    original = pl.coalesce("duplicate_of", "document_id")
    members = pl.concat(
        documents.select(original.alias("document_id"), patient=patients, by=pl.lit(by), value=value)
        for by, value in values.items()
    )
    return members.unique(maintain_order=True)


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


def numbered(members: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The groups, each with its number as `group`; and the memberships with that number, a text once in a group."""
    patients = pl.col("patient").drop_nulls().n_unique() if members["patient"].count() else pl.lit(None, pl.Int64)
    groups = members.group_by("by", "value").agg(documents=pl.col("document_id").n_unique(), patients=patients)
    groups = groups.sort("by", "value").with_row_index("group")
    members = members.unique(["document_id", "by", "value"], keep="first", maintain_order=True)
    return groups, members.join(groups["by", "value", "group"], on=["by", "value"], maintain_order="left")


def count_terms(mentions: pl.DataFrame, members: pl.DataFrame) -> pl.DataFrame:
    """By `group` and `term_id`, the documents that have the term as present, and outside any longer one."""
    affirmed = mentions.filter("longest", IS_PRESENT).select("document_id", "term_id").unique()
    return affirmed.join(members, on="document_id").group_by("group", "term_id").agg(document_frequency=pl.len())


def distinctive_terms(groups: pl.DataFrame, counts: pl.DataFrame) -> pl.DataFrame:
    """The terms that a group's documents affirm more often than the others do, clearest first.

    `groups` comes from `numbered`, and `counts` from `count_terms`. The rows have the columns of both, and `z_score`.
    """
    table = counts.join(groups.with_columns(everyone=pl.col("documents").sum().over("by")), on="group")
    here, size = pl.col("document_frequency"), pl.col("documents")
    elsewhere, others = here.sum().over("by", "term_id") - here, pl.col("everyone") - size
    table = table.with_columns(z_score=two_proportion_z(here, size, elsewhere, others).round(3))
    table = table.filter(pl.col("z_score") > 0, here >= _FEWEST_DOCUMENTS)
    table = table.sort("group", "z_score", "term_id", descending=[False, True, False])
    return table.filter(pl.int_range(pl.len()).over("group") < _TERMS_SHOWN)

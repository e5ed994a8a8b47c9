"""The numbers from which the page draws distributions. They are single patients', so no copy for sharing has them."""

from __future__ import annotations

from collections.abc import Iterable

import polars as pl

from termloom._query import Result, concept_marks, marks
from termloom._query.value_marks import TALLIED_BY, measured_concepts


def value_series(tallies: Iterable[pl.DataFrame], result: Result) -> str:
    """A row for each concept, term, attribute and unit, with its `numbers` in order and their `counts`.

    Subjects go by the page's ids. One that is no concept and no term, as the patient's age is, has no page to be on.
    """
    table = pl.concat(tallies).group_by(TALLIED_BY).agg(pl.sum("count")).sort(TALLIED_BY)
    series = table.group_by(TALLIED_BY[:-1], maintain_order=True).agg(numbers="number", counts="count")
    series = series.join(measured_concepts(series["concept"]), on="concept", how="left", maintain_order="left")
    concepts, terms = concept_marks.concept_numbers(result), marks.key_numbers(result.model)
    series = series.with_columns(
        pl.col("concept", "whole").replace_strict(concepts["concept"], concepts["id"], default=None),
        term=pl.col("key").replace_strict(terms["key"], terms["id"], default=None),
    )
    return series.filter(pl.any_horizontal(pl.col("concept", "term").is_not_null())).drop("key").write_json()

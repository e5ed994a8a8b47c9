"""The terms and topics that are clearly commoner in new documents than they were in the fitted ones."""

from __future__ import annotations

import polars as pl

FEWEST_DOCUMENTS = 3
_LEAST_RATIO = 1.5
_LEAST_Z = {"term": 3.5, "topic": 3.0}  # there are far more terms, so more would pass by chance
_RISING = {"term": "rising", "topic": "growing"}


def changes_of(about: str, counts: pl.DataFrame, sizes: tuple[int, int]) -> pl.DataFrame:
    """Rows of the changes table, clearest first. They are `about` a "term" or a "topic".

    `counts` has each one's `name`, its `term_id` or `topic_id`, whether it is `new`, and its documents `before` and
    `after`: among the fitted and among the new, of which there are `sizes`. `at_most` stands in for a null `before`.
    """
    fitted, added = (max(size, 1) for size in sizes)
    before = pl.coalesce("before", "^at_most$").cast(pl.Float64)  # a pattern, so that the column may be missing
    after = pl.col("after").cast(pl.Float64)
    rows = counts.with_columns(z_score=_z_score(before, fitted, after, added).round(3))
    clear = (after >= FEWEST_DOCUMENTS) & (after / added >= _LEAST_RATIO * before / fitted)
    listed = clear & (pl.col("z_score") >= _LEAST_Z[about])
    if about == "topic":
        listed |= pl.col("new")
    rows = rows.filter(listed).sort("z_score", "name", descending=[True, False])
    return rows.with_columns(
        about=pl.lit(about),
        change=pl.when("new").then(pl.lit("new")).otherwise(pl.lit(_RISING[about])),
        documents="after",
        before=(pl.col("before") / fitted).round(6),
        after=(after / added).round(6),
    )


def _z_score(before: pl.Expr, fitted: int, after: pl.Expr, added: int) -> pl.Expr:
    """The signed root of Dunning's G², which unlike the usual z test holds up for a handful of documents."""
    pooled = (before + after) / (fitted + added)
    cells = [
        (before, fitted * pooled),
        (after, added * pooled),
        (fitted - before, fitted * (1 - pooled)),
        (added - after, added * (1 - pooled)),
    ]
    terms = (pl.when(seen > 0).then(seen * (seen / expected).log()).otherwise(0) for seen, expected in cells)
    return (2 * pl.sum_horizontal(terms)).clip(0).sqrt() * (after / added - before / fitted).sign()

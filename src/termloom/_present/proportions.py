"""The test by which a term is commoner in one set of documents than in another."""

from __future__ import annotations

import polars as pl


def two_proportion_z(first: pl.Expr, first_size: pl.Expr | int, second: pl.Expr, second_size: pl.Expr | int) -> pl.Expr:
    """The z score of `first` documents out of `first_size` against `second` out of `second_size`.

    It is 0 where there is nothing to compare: all the documents have the term, or none, or one set is empty.
    """
    pooled = (first + second) / (first_size + second_size)
    error = (pooled * (1 - pooled) * (1 / first_size + 1 / second_size)).sqrt()
    difference = first / first_size - second / second_size
    return pl.when(error > 0).then(difference / error).otherwise(0.0).fill_nan(0.0)

"""How much like a term a group of variants is. A score of 1 is the usual floor."""

from __future__ import annotations

import tomllib
from functools import cache
from pathlib import Path

import polars as pl

from termloom._english.lists import word_list
from termloom._terms.features import FRAGMENT

_KIND, _FREE_KIND, _FRAGMENT_CEILING = 3.0, 0.5, 0.4
WEIGHTS = Path(__file__).parent / "weights.toml"


def termhood(features: pl.DataFrame) -> pl.Series:
    """The odds that each row of `features_of` is a term, by a logistic model for phrases and one for single words."""

    def log_odds(weights: dict[str, float]) -> pl.Expr:
        return pl.sum_horizontal(pl.col(name) * weight for name, weight in weights.items())

    phrase, word = log_odds(_weights()["phrase"]), log_odds(_weights()["word"])
    return features.select(pl.when("one_word").then(word).otherwise(phrase).exp()).to_series()


def below_floor_if_fragment(score: pl.Expr) -> pl.Expr:
    """What recurs, but only within something longer, is no term: "stage liver disease", or "shortness"."""
    count = pl.col("count")
    never_free = pl.min_horizontal("opens", "closes") < FRAGMENT * count
    plain_word = ~pl.col("words").str.contains(" ") & pl.col("kind").is_null()  # "ligament" is a term even so
    always_nested = plain_word & (pl.col("longest") < FRAGMENT * count)
    is_fragment = (count > 1) & (never_free | always_nested)
    return pl.when(is_fragment).then(_FRAGMENT_CEILING * score / (1 + score)).otherwise(score)


def opens_freely() -> pl.Expr:
    """Whether a phrase's first word only grades or picks out the rest: "severe pain", "second portion"."""
    first = pl.col("words").str.extract(r"^(\S+) ")
    return first.is_in(word_list("terms.grading") | word_list("terms.ordering")).fill_null(False)


def kind_factor() -> pl.Expr:
    """What a term's `kind` multiplies its score by in clinical notes, for which there are no gold terms to fit on."""
    has_kind, is_phrase = pl.col("kind").is_not_null(), pl.col("words").str.contains(" ")
    is_free = opens_freely() | pl.col("words").str.contains(" without ")
    with_kind = pl.when(is_free).then(_FREE_KIND).otherwise(_KIND)
    return pl.when(has_kind).then(with_kind).when(is_phrase).then(1 / _KIND).otherwise(1)


@cache
def _weights() -> dict[str, dict[str, float]]:
    return tomllib.loads(WEIGHTS.read_text(encoding="utf-8"))

"""Which of the mentions and values that were found for a condition count, and the status that each gives."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date

import numpy as np
import polars as pl

from termloom._concepts import DENIES, OTHER_THING
from termloom._english.lists import data_file, phrases_in
from termloom._query.meanings import Meaning
from termloom._query.search import DOUBTFUL
from termloom._settings.conditions import Condition

STATUSES = PRESENT, UNCERTAIN, ABSENT = "present", "uncertain", "absent"  # a cell takes the first that it has
EXCEPTED, PERHAPS_MISSED = "left out by your exceptions", "perhaps missed"


def with_reasons(found: pl.DataFrame, meaning: Meaning, names: pl.DataFrame) -> pl.DataFrame:
    """Add to the mentions of one phrase whether each is `counted`, and the `reason`. `names` names the concepts."""
    named = found.join(
        names.select("concept", "kind", its_name="name"), on="concept", how="left", maintain_order="left"
    )
    reason = (
        pl.when(use=OTHER_THING)
        .then(pl.format("names another thing than {}", "its_name"))
        .when(use=DOUBTFUL)
        .then(pl.lit("uncertain, since alone this word often means something else"))
        .when(use=DENIES)
        .then(pl.format("denies {}", "its_name"))
        .when(pl.col("concept").is_null())
        .then(pl.lit("has the words that you gave"))
        .when(concept=meaning.concept or "")
        .then(pl.format("a wording of {}", "its_name"))
        .otherwise(pl.format("{} is a kind of {}", "its_name", pl.lit(meaning.name or "")))
    )
    return named.with_columns(reason=reason, counted=pl.col("use") != OTHER_THING).drop("its_name")


def judge_mentions(
    condition: Condition, found: pl.DataFrame, excepted: pl.DataFrame, exceptions: Sequence[str]
) -> pl.DataFrame:
    """`found` has a condition's mentions, `excepted` those of its exceptions, and `exceptions` their words."""
    # Several of a condition's phrases may match at one place. One that counts, and then the longest, speaks for them.
    found = found.sort("first", -pl.col("stop"), ~pl.col("counted"), maintain_order=True)
    reach = pl.col("stop").cum_max().shift(fill_value=0)
    found = found.filter(pl.col("stop") > reach.over("counted", "negated", "uncertain", "hypothetical", "historical"))
    found = found.filter(pl.col("counted") | (pl.col("stop") > reach))

    is_excepted = pl.col("counted") & (
        _lies_within(found, excepted) | _is_worded_as(exceptions) | pl.col("wording").is_in(condition.excepted_wordings)
    )
    found = found.with_columns(
        counted=pl.col("counted") & ~is_excepted, reason=pl.when(is_excepted).then(pl.lit(EXCEPTED)).otherwise("reason")
    )
    as_stated = pl.col("use").replace_strict({DENIES: ABSENT, DOUBTFUL: UNCERTAIN}, default=PRESENT)
    return with_status(condition, found, as_stated)


def is_in_period(condition: Condition) -> pl.Expr:
    """Whether a `date` is within a condition's `since` and `until`. With either of those, a missing date is not."""
    if not (condition.since or condition.until):
        return pl.lit(True)
    return pl.col("date").is_between(condition.since or date.min, condition.until or date.max).fill_null(False)


def with_status(condition: Condition, found: pl.DataFrame, as_stated: pl.Expr) -> pl.DataFrame:
    """Add the `status` of rows in reading order, given what each would be with no flag.

    A row `speaks` of the patient even if it gives no status since it is past. It has `ended` if it was stopped or quit.
    """
    speaks = pl.col("counted") & ~pl.col("other_person") & ~pl.col("hypothetical") & is_in_period(condition)
    if condition.sections:
        speaks &= pl.col("section").is_in(condition.sections).fill_null(False)
    ending = "|".join(phrases_in(data_file("cues")["grammar"]["ending"]))
    ended = speaks & pl.col("historical") & ~pl.col("negated") & pl.col("cue").str.contains(rf"(?i)\b({ending})\b")
    found = found.with_columns(condition=pl.lit(condition.name), speaks=speaks, ended=ended.fill_null(False))

    counts = pl.col("speaks")
    if not condition.historical:
        # "Medications: warfarin. Plan: warfarin is stopped." Another drug of its class may have taken its place.
        thing = pl.when(pl.col("kind") == "drug").then("concept")  # a heavy smoker who has quit smoking is none
        ends_later = pl.col("ended").cum_sum(reverse=True).over("document_id", "phrase", thing) > 0
        counts &= ~pl.col("historical") & ~ends_later
    status = (
        pl.when(~counts)
        .then(None)
        .when("negated")
        .then(pl.lit(ABSENT))
        .when(pl.col("uncertain") & (as_stated == PRESENT))
        .then(pl.lit(UNCERTAIN))
        .otherwise(as_stated)
    )
    return found.with_columns(status=status)


def _lies_within(found: pl.DataFrame, excepted: pl.DataFrame) -> pl.Expr:
    """For each mention `found`, whether its first and last tokens are both in `excepted` mentions."""
    excepted = excepted.sort("first")
    reach = np.append(excepted["stop"].cum_max().to_numpy(), 0)  # the last stands for "none so far"

    def is_excepted(tokens: np.ndarray) -> np.ndarray:
        return tokens < reach[np.searchsorted(excepted["first"].to_numpy(), tokens, "right") - 1]

    return pl.lit(pl.Series(is_excepted(found["first"].to_numpy()) & is_excepted(found["stop"].to_numpy() - 1)))


def _is_worded_as(exceptions: Sequence[str]) -> pl.Expr:
    """Whether a `wording` has an exception's words in order, perhaps with others between them.

    So "pulmonary hypertension" also excepts "pulmonary arterial hypertension".
    """
    matches = []
    for exception in exceptions:
        pattern = " (.* )?".join(map(pl.escape_regex, exception.split(" ")))
        matches.append(pl.col("wording").str.contains(rf"\b{pattern}\b"))
    return pl.any_horizontal(False, *matches)

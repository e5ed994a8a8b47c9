"""Which of the concepts and terms in documents may have values."""

from __future__ import annotations

from functools import cache

import numpy as np
import polars as pl

from termloom._concepts import MEASURES, NAMES, vocabulary
from termloom._english.lists import data_file
from termloom._text.spans import Spans
from termloom._text.tokens import Tokens, count_in, opens_with_digit
from termloom._values.directions import may_open_direction
from termloom._values.lists import listed
from termloom._values.pieces import DRUG, TEST


@cache
def concepts_below(*keys: str) -> frozenset[str]:
    """These too are among them."""
    return frozenset(vocabulary().kinds_of(keys)["concept"])


@cache
def _known() -> pl.DataFrame:
    """Each `concept` that is a test or a drug, or stands for a test, with its `kind` and the concept it `measures`.

    A test that has no number of its own has no kind.
    """
    known, stands_for = vocabulary(), data_file("values")["stands_for"]
    without = concepts_below(*listed("subjects.without_number")) - concepts_below(*listed("subjects.with_number"))
    is_without = pl.col("concept").is_in(without | listed("subjects.groups"))
    own = known.concepts.filter(pl.col("kind").is_in([TEST, DRUG]))
    own = own.select("concept", kind=pl.when(~is_without).then("kind"), measures="concept")
    # Any pain has a score, but the number after "pulmonary hypertension" is no blood pressure.
    signs = dict.fromkeys(concepts_below("pain"), stands_for["pain"]) | stands_for
    signs = pl.DataFrame({"concept": list(signs), "kind": TEST, "measures": list(signs.values())})
    return pl.concat([own, signs]).unique("concept", keep="first")


@cache
def level_of(drug: str | None) -> str | None:
    """The concept of a drug's level in the blood, if there is one."""
    return f"{drug}_level" if f"{drug}_level" in _known()["concept"] else None


def is_drug(concept: str | None) -> bool:
    return concept in _known().filter(kind=DRUG)["concept"]


def parts_of(concept: str | None) -> list[str]:
    """The two concepts whose numbers are written together, as in a blood pressure; or none."""
    return data_file("values")["pairs"].get(concept, [])


def measured_as(concept: str) -> tuple[str, list[str]]:
    """The concept under which a concept's numbers are kept, as a fever's are temperatures; and all whose count."""
    concept = next(iter(_known().filter(concept=concept)["measures"]), concept)
    return concept, sorted(concepts_below(concept, *parts_of(concept)))


def find_subjects(tokens: Tokens, concepts: pl.DataFrame, terms: pl.DataFrame) -> pl.DataFrame:
    """The `first`, `stop`, `kind`, `concept` and `is_implied` of the tests and drugs, in order and not overlapping.

    `terms` are spans with their `kind`. One counts only where no concept does.
    """
    spans = concepts.filter(pl.col("use").is_in([NAMES, MEASURES]), ~pl.col("in_abbreviation"))
    spans = spans.join(_known(), on="concept", maintain_order="left")
    spans = spans.with_columns(is_implied=pl.col("concept") != pl.col("measures"), concept="measures")
    # "Vitamin D" is a drug and a test. It is read as the drug, whose level it then may turn out to be.
    spans = spans.sort("first", "is_implied", pl.col("kind").ne_missing(DRUG), "concept").unique(
        ["first", "stop"], keep="first", maintain_order=True
    )
    spans = _without_directions(spans, tokens)
    # "Hemoglobin A1c" and "A1c level" overlap, and are one name.
    is_apart = pl.col("first") >= pl.col("stop").cum_max().shift(fill_value=0)
    spans = spans.with_columns(run=is_apart.cum_sum().over("concept"))
    spans = spans.with_columns(
        pl.col("first").min().over("concept", "run"), pl.col("stop").max().over("concept", "run")
    )
    spans = spans.filter(Spans.of(spans).longest())

    terms = terms.filter(pl.col("kind").is_in([TEST, DRUG]), "longest")
    barred = Spans.of(spans).covers(len(tokens)) | tokens.written(opens_with_digit)
    terms = terms.filter(count_in(barred, terms["first"].to_numpy(), terms["stop"].to_numpy()) == 0)
    both = pl.concat([spans.drop_nulls("kind"), terms.with_columns(is_implied=False)], how="diagonal_relaxed")
    return _of_other_specimens(both.sort("first"), tokens).select("first", "stop", "kind", "concept", "is_implied")


def _without_directions(spans: pl.DataFrame, tokens: Tokens) -> pl.DataFrame:
    """ "Aspirin 81 mg" and "IV antibiotics" are wordings of concepts, but here the drug within them is wanted."""
    first, stop = spans["first"].to_numpy(), spans["stop"].to_numpy()
    digit, is_drug = tokens.written(opens_with_digit), spans["kind"].eq_missing(DRUG).to_numpy()
    before_unit = digit & tokens.after(tokens.among({"mg"}))
    holds = (before_unit | tokens.written(may_open_direction))[first] & np.isin(
        stop, stop[is_drug & ~(before_unit | tokens.written(may_open_direction))[first]]
    )
    holds |= before_unit[stop - 1]
    return spans.filter(~(holds & is_drug))


def _of_other_specimens(subjects: pl.DataFrame, tokens: Tokens) -> pl.DataFrame:
    """ "Pleural glucose" is no blood glucose, so it is a subject of its own with no concept."""
    first, stop = subjects["first"].to_numpy(), subjects["stop"].to_numpy()
    follows = tokens.before(tokens.among(listed("subjects.other_specimens")))[first]
    follows &= (tokens.sentence[first] == tokens.sentence[first - 1]) & (first != np.roll(stop, 1))
    is_other = pl.lit(pl.Series(follows)) & (pl.col("kind") == TEST) & ~pl.col("is_implied")
    return subjects.with_columns(first=pl.col("first") - is_other, concept=pl.when(~is_other).then("concept"))

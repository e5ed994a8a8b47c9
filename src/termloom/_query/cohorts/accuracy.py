"""How right termloom's answers are, from the verdicts on a stratified sample of notes."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
import polars as pl

MEASURES = "ppv", "npv", "sensitivity", "specificity"
_DRAWS, _TAILS = 10_000, (0.025, 0.975)


class Stratum(NamedTuple):
    notes: int
    reviewed: int
    having: int  # of the reviewed notes, those that have the condition


class Estimate(NamedTuple):
    measure: str
    estimate: float | None  # None until each stratum that it rests on has a verdict
    low: float | None
    high: float | None
    reviewed: int


def estimates(flagged: Stratum, others: Sequence[Stratum]) -> list[Estimate]:
    """The MEASURES, given the stratum that termloom calls present and all the others.

    Each stratum's verdicts stand for all its notes. The intervals are simulated from Clopper and Pearson's
    distributions, for the notes that nobody has read. As in Fay and Feuer's interval, only the stratum in which a
    verdict stands for most notes takes the one further case that makes such a limit safe.
    """
    others = [stratum for stratum in others if stratum.notes]
    generator = np.random.default_rng(0)
    positives, negatives = flagged.notes, sum(stratum.notes for stratum in others)
    hits, misses = (_having(some, generator) for some in ([flagged] if positives else [], others))

    def measures(true: np.ndarray, missed: np.ndarray) -> np.ndarray:
        clear = negatives - missed
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.array(
                [true / positives, clear / negatives, true / (true + missed), clear / (clear + positives - true)]
            )

    point = measures(hits.usual, misses.usual)[:, 0]
    worst, best = measures(hits.fewest, misses.most), measures(hits.most, misses.fewest)
    low = np.quantile(np.nan_to_num(worst, nan=0), _TAILS[0], axis=1)
    high = np.quantile(np.nan_to_num(best, nan=1), _TAILS[1], axis=1)
    unflagged = sum(stratum.reviewed for stratum in others)
    reviewed = flagged.reviewed, unflagged, flagged.reviewed + unflagged, flagged.reviewed + unflagged
    return list(map(_rounded, MEASURES, point, low, high, reviewed))


def _rounded(measure: str, estimate: float, low: float, high: float, reviewed: int) -> Estimate:
    if np.isnan(estimate):
        return Estimate(measure, None, None, None, reviewed)
    figures = [round(float(figure), 4) for figure in (estimate, min(low, estimate), max(high, estimate))]
    return Estimate(measure, figures[0], figures[1], figures[2], reviewed)


class _Having(NamedTuple):
    """How many notes have the condition: as estimated, and as drawn for each limit."""

    usual: np.ndarray
    fewest: np.ndarray
    most: np.ndarray


def _having(strata: Sequence[Stratum], generator: np.random.Generator) -> _Having:
    if not all(stratum.reviewed for stratum in strata):
        return _Having(np.full(1, np.nan), *np.full((2, _DRAWS), np.nan))
    heaviest = max(strata, key=lambda stratum: stratum.notes / stratum.reviewed, default=None)
    fewest, most = np.zeros((2, _DRAWS))
    for stratum in strata:
        notes, reviewed, having = stratum
        further = stratum is heaviest
        for total, yes, no in (fewest, 0, further), (most, further, 0):
            shapes = np.maximum([having + yes, reviewed - having + no], 1e-9)
            total += having + generator.binomial(notes - reviewed, generator.beta(shapes[0], shapes[1], _DRAWS))
    return _Having(
        np.array([sum(notes * having / reviewed for notes, reviewed, having in strata)], float), fewest, most
    )


def agreement(verdicts: pl.DataFrame) -> list[Estimate]:
    """Cohen's kappa of the two reviewers who share most notes, given each `reviewer`, `document_id` and `has`."""
    own = verdicts.partition_by("reviewer", maintain_order=True)
    shared = max((one.join(other, on="document_id") for one, other in combinations(own, 2)), key=len, default=None)
    if shared is None or shared.is_empty():
        return []
    cells = np.bincount(2 * shared["has"].to_numpy() + shared["has_right"].to_numpy(), minlength=4)
    # Half a note in each cell, after Jeffreys, gives an interval even where the two always agree.
    drawn = _kappa(np.random.default_rng(0).dirichlet(cells + 0.5, _DRAWS))
    low, high = np.quantile(drawn, _TAILS)
    return [_rounded("kappa", _kappa(cells[None] / cells.sum())[0], low, high, shared.height)]


def _kappa(shares: np.ndarray) -> np.ndarray:
    """Each row has the shares of the notes to which neither, only the second, only the first and both said yes."""
    first, second = shares[:, 2] + shares[:, 3], shares[:, 1] + shares[:, 3]
    chance = first * second + (1 - first) * (1 - second)
    with np.errstate(invalid="ignore"):
        return (shares[:, 0] + shares[:, 3] - chance) / (1 - chance)

"""Fit the weights of the terms' score, and print each corpus's figures under weights fitted on the others.

    python scripts/fit_score.py NAME.jsonl.gz NAME.jsonl.gz ...

Each corpus has `id` and `text`, and stands beside NAME.terms.txt, which lists its true terms.
"""

from __future__ import annotations

import sys
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
import polars as pl
import tomli_w
from sklearn.linear_model import LogisticRegression

import termloom
from termloom._terms import dictionary
from termloom._terms.features import FEATURES, features_of
from termloom._terms.scoring import WEIGHTS

STRENGTH = 0.02  # of the fit, against small weights
EXAMPLES = 20_000  # that each corpus counts as, whatever its size
SHIFTS = np.arange(-0.5, 3.01, 0.1)


class Corpus(NamedTuple):
    # A row for each candidate, with the numbers of its `variants` and of the `true` ones, and whether the commonest,
    # which names it, is true: `well_named`.
    features: pl.DataFrame
    true_terms: dict[bool, int]  # by whether they are one word


def folded(text: str) -> str:
    return " ".join(text.lower().replace("-", " ").split())


def labelled(path: Path) -> Corpus:
    gold = set(map(folded, path.with_name(path.name.split(".")[0] + ".terms.txt").read_text("utf-8").splitlines()))
    seen: list[pl.DataFrame] = []

    def recording(groups: pl.DataFrame, *others: object) -> pl.DataFrame:
        seen.append(features_of(groups, *others).with_columns(groups["written"]))
        return seen[0]

    # Each candidate's score is its row number, which leads back from the terms table to its features.
    numbered = mock.patch.object(
        dictionary, "termhood", lambda features: pl.int_range(features.height, eager=True) + 1.0
    )
    uncapped = mock.patch.object(dictionary, "below_floor_if_fragment", lambda score: score)
    with mock.patch.object(dictionary, "features_of", recording), numbered, uncapped:
        run = termloom.fit(path, topics=False, min_frequency=1, single_words=True)
    rows = run.terms.select("term_id", row=pl.col("score").cast(pl.UInt32) - 1)
    variants = run.variants.join(rows, on="term_id", maintain_order="left")
    variants = variants.with_columns(variant=pl.Series(list(map(folded, variants["variant"]))))
    true = pl.col("variant").is_in(gold)
    labels = variants.unique(["row", "variant"], maintain_order=True).group_by("row")
    labels = labels.agg(variants=pl.len(), true=true.sum(), well_named=true.first())
    features = seen[0].with_row_index("row").join(labels, on="row", maintain_order="left")
    return Corpus(
        features, {one_word: sum((" " not in term) == one_word for term in gold) for one_word in (False, True)}
    )


def figures(corpus: Corpus, weights: np.ndarray, one_word: bool) -> tuple[float, float]:
    """Average precision and F1 of the candidates that score at least 1."""
    rows = corpus.features.filter(one_word=one_word)
    rows = rows.with_columns(odds=rows.select(*FEATURES).to_numpy() @ weights).filter(pl.col("odds") >= 0)
    true, variants = (rows.sort("odds", descending=True)[name].to_numpy() for name in ("true", "variants"))
    average = (true * np.cumsum(true) / np.cumsum(variants)).sum() / corpus.true_terms[one_word]
    return float(average), 2 * true.sum() / (variants.sum() + corpus.true_terms[one_word])


def fitted(corpora: list[Corpus], one_word: bool) -> np.ndarray:
    """A logistic model, with its constant then moved so that a score of 1 is the floor with the best AP plus F1."""
    parts = [corpus.features.filter(one_word=one_word) for corpus in corpora]
    rows = pl.concat(parts)
    # Corpora differ in how many of their candidates are terms, so each has a constant of its own while fitting.
    own = np.repeat(np.eye(len(parts)), [part.height for part in parts], axis=0)
    sample_weights = own @ [EXAMPLES / part.height for part in parts]
    columns = np.hstack([rows.select(*FEATURES).to_numpy(), 10 * own])
    model = LogisticRegression(C=STRENGTH, fit_intercept=False, max_iter=1000)
    model.fit(columns, rows["well_named"], sample_weights)
    weights, constant = model.coef_[0, : len(FEATURES)], np.eye(len(FEATURES))[0]
    weights = weights + constant * 10 * model.coef_[0, len(FEATURES) :].mean()
    shifted = [weights + shift * constant for shift in SHIFTS]
    return max(shifted, key=lambda some: sum(sum(figures(corpus, some, one_word)) for corpus in corpora)).round(3)


def main(paths: list[Path]) -> None:
    corpora = {path.name: labelled(path) for path in paths}
    for name, corpus in corpora.items():
        others = [other for other in corpora.values() if other is not corpus]
        for one_word in False, True:
            average, f1 = figures(corpus, fitted(others, one_word), one_word)
            print(f"{name}, left out, {'words' if one_word else 'phrases'}: AP {average:.3f}, F1 {f1:.3f}")
    weights = {
        model: dict(zip(FEATURES, fitted(list(corpora.values()), model == "word").tolist(), strict=True))
        for model in ("phrase", "word")
    }
    heading = (
        "# What each feature of features.py adds to the log odds of being a term. scripts/fit_score.py writes this.\n"
    )
    WEIGHTS.write_text(heading + tomli_w.dumps(weights), encoding="utf-8")


if __name__ == "__main__":
    main(list(map(Path, sys.argv[1:])))

"""Fit the model that guesses a word's kind from its letters, and print its accuracy on words that it did not see.

    python scripts/train_kinds.py terminologies.tsv.gz

The file has the columns `term`, `concept_id` and `group`, where a group is MeSH tree numbers parted by bars,
"disease" (Mondo) or "anatomy" (UBERON). Its terms' head words, our own lists, and everyday English are the examples.
"""

from __future__ import annotations

import sys
from collections import Counter, defaultdict

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from termloom._english.words import general_frequencies, in_dictionary, lemma
from termloom._terms.kinds.deciding import head_of
from termloom._terms.kinds.lists import CLASSES, OTHER, bases_of, known_kinds
from termloom._terms.kinds.model import SCALE, SLOTS, WEIGHTS, slots_of

# By the start of a group, first match first. Proteins and the like are measured more often than they are given.
GROUPS = {
    "problem": ("disease", "C", "F03"),
    "anatomy": ("anatomy", *(f"A{tree:02}" for tree in (*range(1, 11), 12, 14, 15, 16, 17))),
    "device": ("E07",),
    "procedure": ("E02", "E03", "E04", "E06"),
    "test": ("E01", "D08", "D12", "D23"),
    "drug": ("D01", "D02", "D03", "D04", "D06", "D09", "D10", "D20", "D26", "D27"),
}
EVERYDAY = 3.0  # the Zipf frequency from which an English word that no source lists is an example of no kind
OWN_WEIGHT, STRENGTH = 3.0, 1.0


def kind_of_group(group: str) -> str:
    return next(
        (kind for kind, starts in GROUPS.items() if any(part.startswith(starts) for part in group.split("|"))), OTHER
    )


def examples(path: str) -> dict[str, tuple[str, float]]:
    """Each word's kind, and how much it counts."""
    table = pl.read_csv(path, separator="\t", quote_char=None).drop_nulls()
    uninverted = pl.col("term").str.split(", ").list.reverse().list.join(" ")  # "Pain, Postoperative"
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for phrase, group in zip(bases_of(table.select(uninverted).to_series().to_list()), table["group"], strict=True):
        words = phrase.split(" ")
        # A lone word in an ontology's synonyms is often an acronym.
        if (head := words[head_of(words)]).isalpha() and len(head) > (5 if group == "disease" else 3):
            votes[head][kind_of_group(group)] += 1
    found = {word: (kinds.most_common(1)[0][0], 1.0) for word, kinds in votes.items()}
    for word, zipf in general_frequencies().items():
        if zipf >= EVERYDAY and word.isalpha() and len(word) > 3 and (zipf > 3.5 or in_dictionary(word)):
            found.setdefault(lemma(word), (OTHER, 0.3))
    return found | {word: (kind, OWN_WEIGHT) for word, kind in known_kinds().heads.items() if word.isalpha()}


def matrix(words: list[str]) -> csr_array:
    slots, bounds = slots_of(words)
    return csr_array((np.ones(len(slots)), slots.astype(np.int32), bounds.astype(np.int32)), (len(words), SLOTS))


def fitted(rows: csr_array, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Slots by classes. Every word has a feature for how common it is, which serves as the intercept."""
    model = LogisticRegression(C=STRENGTH, fit_intercept=False, max_iter=300).fit(rows, labels, weights)
    return np.clip(np.round(model.coef_.T * SCALE), -127, 127).astype(np.int8)


def main(path: str) -> None:
    found = examples(path)
    words = sorted(found)
    rows = matrix(words)
    labels, weights = (
        np.array([CLASSES.index(found[word][0]) for word in words]),
        np.array([found[word][1] for word in words]),
    )

    held = np.random.default_rng(0).random(len(words)) < 0.2
    guesses = (rows[held] @ fitted(rows[~held], labels[~held], weights[~held]).astype(float)).argmax(axis=1)
    clinical = labels[held] != CLASSES.index(OTHER)
    right = guesses == labels[held]
    print(f"Of {len(words):,} words, a fifth was held out. Right: {right.mean():.3f}")
    print(f"Right among those of a clinical kind: {right[clinical].mean():.3f}")
    np.savez_compressed(WEIGHTS, weights=fitted(rows, labels, weights))


if __name__ == "__main__":
    main(*sys.argv[1:])

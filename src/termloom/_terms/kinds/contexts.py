"""What a corpus's own use of a word says about its kind: a dose after it, its section, the words beside it.

Naive Bayes learns these signs from the words whose kinds we know, and reads them off the others.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from termloom._english.lists import word_list
from termloom._terms.kinds.lists import CLASSES
from termloom._text import tags
from termloom._text.tokens import HEADING, SENTENCE_START, SHOUTED, Tokens, opens_with_digit

_SMOOTHING = 3.0  # words' worth of the corpus's average
_HALF_TRUST = 3.0  # the uses at which a word's evidence counts half


class Contexts(NamedTuple):
    """The arrays have a row for each base, and a last one for the words that the corpus lacks."""

    rows: dict[str, int]
    evidence: np.ndarray
    share_as_head: np.ndarray

    def of(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """`words` by CLASSES: the log likelihood ratio of a word's typical use; and its share of uses as a head noun.

        A word that the corpus lacks gets no evidence, and a share of 1.
        """
        rows = [self.rows.get(word, -1) for word in words]
        return self.evidence[rows], self.share_as_head[rows]


def contexts_in(tokens: Tokens, known: Mapping[str, str]) -> Contexts:
    """`tokens` have bases for lemmas, and `known` has the class of some bases."""
    base_of_type = ["#" if lemma[0].isdigit() else lemma for lemma in tokens.lemmas]
    bases = sorted(set(base_of_type))
    numbers = {name: number for number, name in enumerate(bases)}
    class_of_base = np.array([CLASSES.index(known[name]) if name in known else -1 for name in bases], np.int8)
    base = np.array([numbers[name] for name in base_of_type], np.int32)[tokens.type]

    heads = _head_nouns(tokens)
    signs = [sign[heads] for sign in _signs(tokens, base + 1, class_of_base[base] + 1)]
    evidence = _mean_log_ratios(signs, base[heads], class_of_base)

    before_completer = tokens.after(tokens.among(word_list("terms.completers")))
    whole_heads = heads[~before_completer[heads]]
    uses = np.bincount(base, minlength=len(bases))
    share_as_head = np.bincount(base[whole_heads], minlength=len(bases)) / np.maximum(uses, 1)

    return Contexts(numbers, np.vstack([evidence, np.zeros(len(CLASSES))]), np.append(share_as_head, 1))


def _head_nouns(tokens: Tokens) -> np.ndarray:
    """The places of the nouns that end a run of nouns, outside headings."""
    noun = tokens.tagged(*tags.NOUNS, tags.FW)
    before_noun = tokens.after(noun & ~tokens.flagged(SENTENCE_START))
    return np.flatnonzero(noun & ~before_noun & ~tokens.flagged(HEADING))


def _mean_log_ratios(signs: list[np.ndarray], base: np.ndarray, class_of_base: np.ndarray) -> np.ndarray:
    """Bases by CLASSES: the signs' log likelihood ratios, summed for each use and averaged over a base's uses.

    `base` and each sign have a value for every use. `class_of_base` is -1 where the class is not known.
    """
    bases, classes = len(class_of_base), len(CLASSES)
    uses = np.bincount(base, minlength=bases)
    is_known = class_of_base[base] >= 0
    labels = class_of_base[base[is_known]]
    weights = 1 / np.sqrt(uses[base[is_known]])  # so that a few common words do not teach everything
    class_share = (np.bincount(labels, weights, minlength=classes) + 1) / (weights.sum() + classes)

    totals = np.zeros((bases, classes))
    for sign in signs:
        values = sign.astype(np.int64)
        size = values.max(initial=0) + 1
        counts = np.bincount(values[is_known] * classes + labels, weights, minlength=size * classes)
        counts = counts.reshape(size, classes)
        ratios = np.log((counts / class_share + _SMOOTHING) / (counts.sum(axis=1, keepdims=True) + _SMOOTHING))
        for column in range(classes):
            totals[:, column] += np.bincount(base, ratios[:, column].take(values), minlength=bases)
    return totals / (uses + _HALF_TRUST)[:, None]


def _signs(tokens: Tokens, base: np.ndarray, kind: np.ndarray) -> list[np.ndarray]:
    """Each is a small number for every token. `base` and `kind` count from 1, with 0 for none."""
    joint = tokens.among(word_list("terms.coordinators"))
    unit = tokens.among(word_list("terms.doses"))
    dose = tokens.after(tokens.written(opens_with_digit)) & tokens.after(unit, 2)
    brand = tokens.written(str.istitle) & ~tokens.flagged(SENTENCE_START | SHOUTED)
    return [
        tokens.before(base),
        tokens.before(base, 2),
        tokens.after(base),
        tokens.after(base, 2),
        tokens.section,
        tokens.before(kind, 2) * tokens.before(joint),  # its neighbours in a list
        tokens.after(kind, 2) * tokens.after(joint),
        dose + 2 * brand.astype(np.int8),
    ]

"""What a corpus's own use of a word says about its kind: a dose after it, its section, the words beside it.

Naive Bayes learns these signs from the words whose kinds we know, and reads them off the others.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from termloom._english.lists import word_list
from termloom._kinds.lists import CLASSES
from termloom._text import tags
from termloom._text.tokens import HEADING, SENTENCE_START, SHOUTED, Tokens, opens_with_digit

_SMOOTHING = 3.0  # words' worth of the corpus's average
_HALF_TRUST = 3.0  # uses


def context_evidence(tokens: Tokens, known: Mapping[str, str], words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """`words` by CLASSES: the log likelihood ratio of a word's typical use; and the share of its uses as a head noun.

    `tokens` have bases for lemmas.
    """
    by_type = ["#" if lemma[0].isdigit() else lemma for lemma in tokens.lemmas]
    bases = sorted(set(by_type))
    numbers = {name: number for number, name in enumerate(bases)}
    class_of_base = np.array([CLASSES.index(known[name]) if name in known else -1 for name in numbers], np.int8)
    base = np.array([numbers[name] for name in by_type], np.int32)[tokens.type]
    noun = tokens.tagged(*tags.NOUNS, tags.FW)
    heads = np.flatnonzero(noun & ~tokens.after(noun & ~tokens.flagged(SENTENCE_START)) & ~tokens.flagged(HEADING))
    head, labels = base[heads], class_of_base[base[heads]]
    uses = np.bincount(head, minlength=len(bases))

    # Each known word teaches about as much, however common it is.
    taught = labels >= 0
    weight = 1 / np.sqrt(uses[head[taught]])
    class_share = (np.bincount(labels[taught], weight, len(CLASSES)) + 1) / (weight.sum() + len(CLASSES))
    totals = np.zeros((len(bases), len(CLASSES)))
    for sign in _signs(tokens, base + 1, class_of_base[base] + 1):
        values = sign[heads].astype(np.int64)
        size = values.max(initial=0) + 1
        counts = np.bincount(values[taught] * len(CLASSES) + labels[taught], weight, size * len(CLASSES))
        counts = counts.reshape(size, len(CLASSES))
        ratios = np.log((counts / class_share + _SMOOTHING) / (counts.sum(axis=1, keepdims=True) + _SMOOTHING))
        for column in range(len(CLASSES)):
            totals[:, column] += np.bincount(head, ratios[values, column], len(bases))
    evidence = np.vstack([totals / (uses + _HALF_TRUST)[:, None], np.zeros(len(CLASSES))])
    free = np.bincount(head[~tokens.after(tokens.among({"of"}))[heads]], minlength=len(bases))  # not "shortness of"
    as_head = np.append(free / np.maximum(np.bincount(base, minlength=len(bases)), 1), 1)
    places = [numbers.get(word, -1) for word in words]
    return evidence[places], as_head[places]


def _signs(tokens: Tokens, base: np.ndarray, kind: np.ndarray) -> list[np.ndarray]:
    """Each is a small number for every token. `base` and `kind` count from 1, with 0 for none."""
    joint = tokens.among({",", "and", "or"})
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

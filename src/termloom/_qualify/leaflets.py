"""Leaflets, which tell their reader about an illness and say nothing of any patient."""

from __future__ import annotations

import numpy as np

from termloom._text.cues import grammar_words
from termloom._text.tokens import Tokens, opens_with_letter

_FEWEST_WORDS, _FEWEST_GENERALITIES = 80, 2
# Shares of a document's words. A letter to a patient tells of what was found and done; a leaflet, of what may be.
_MOST_OF_PATIENT, _MOST_PAST, _LEAST_POSSIBLE = 0.01, 0.005, 0.012
_OWNED = 3  # words after "your" that are still about the reader


def in_leaflets(tokens: Tokens) -> np.ndarray:
    """For each token, whether it is general information."""

    def count(chosen: np.ndarray) -> np.ndarray:
        return np.bincount(tokens.document[chosen], minlength=int(tokens.document.max(initial=0)) + 1)

    def listed(name: str) -> np.ndarray:
        return count(tokens.among(grammar_words(name)))

    words, generalities = count(tokens.written(opens_with_letter)), listed("generalising")
    is_leaflet = (words >= _FEWEST_WORDS) & (listed("reader") > 0) & (generalities >= _FEWEST_GENERALITIES)
    is_leaflet &= generalities + listed("possible") >= _LEAST_POSSIBLE * words
    is_leaflet &= (listed("one_patient") < _MOST_OF_PATIENT * words) & (listed("narrating") < _MOST_PAST * words)
    if not is_leaflet.any():
        return np.zeros(len(tokens), bool)
    your = tokens.among({"your"})
    owned = np.logical_or.reduce([tokens.before(your, steps) for steps in range(1, _OWNED + 1)])
    return is_leaflet[tokens.document] & ~owned

"""Whether a document is in English."""

from __future__ import annotations

import numpy as np

from termloom._english.lists import word_list
from termloom._text.tokens import Tokens

_FEWEST_WORDS, _ENGLISH_SHARE, _KNOWN_ZIPF = 10, 0.5, 3.0
_FEWEST_CHARACTERS = 20  # of another script, which may not space its words


def foreign_documents(tokens: Tokens, documents: int) -> np.ndarray:
    """Documents most of whose longer words are rare in English, and that lack its commonest small words."""
    first = np.flatnonzero(tokens.opens_document)

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(tokens.document[first], np.add.reduceat(values, first, dtype=np.int32), documents)

    longer = tokens.written(lambda text: text.isalpha() and (len(text) > 3 or not text.isascii()))
    judged, known = total(longer), total(longer & tokens.commoner_than(_KNOWN_ZIPF))
    small = total(tokens.among(word_list("grammar.commonest")))
    script = total(tokens.written(lambda text: text[0] > "\u0400" and text.isalpha()) * (tokens.end - tokens.start))
    enough = (judged >= _FEWEST_WORDS) | (script >= _FEWEST_CHARACTERS)
    return enough & (known < _ENGLISH_SHARE * judged) & (20 * small < judged)

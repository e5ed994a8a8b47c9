"""Whether a document is in English."""

from __future__ import annotations

import numpy as np

from termloom._english.lists import word_list
from termloom._text.tokens import Tokens

_FEWEST_WORDS, _ENGLISH_SHARE, _KNOWN_ZIPF = 10, 0.5, 3.0
_FOREIGN_SHARE = 0.25  # another language's small words, for each longer word
_FEWEST_CHARACTERS = 20  # of another script, which may not space its words


def foreign_documents(tokens: Tokens, documents: int) -> np.ndarray:
    """Documents that lack the commonest small words of English, and show another language.

    Rare words alone do not show one, since a list of drugs has nothing else.
    """
    first = np.flatnonzero(tokens.opens_document)

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(tokens.document[first], np.add.reduceat(values, first, dtype=np.int32), documents)

    longer = tokens.written(lambda text: text.isalpha() and (len(text) > 3 or not text.isascii()))
    judged, known = total(longer), total(longer & tokens.commoner_than(_KNOWN_ZIPF))
    small = total(tokens.among(word_list("grammar.commonest")))
    script = total(tokens.written(lambda text: text[0] > "\u0400" and text.isalpha()) * (tokens.end - tokens.start))
    theirs = tokens.among(word_list("grammar.foreign")) & ~tokens.written(str.isupper)  # PAS and LOS are acronyms
    uses = np.unique(tokens.word_in_document(np.flatnonzero(theirs)))
    distinct, all_uses = np.bincount(uses >> 32, minlength=documents), total(theirs)
    by_small_words = (distinct > 1) & (all_uses > 2 * small) & (all_uses > _FOREIGN_SHARE * judged)

    signs = all_uses + total(tokens.written(_is_accented))
    enough = ((judged >= _FEWEST_WORDS) & (signs > 1)) | (script >= _FEWEST_CHARACTERS)
    return by_small_words | (enough & (known < _ENGLISH_SHARE * judged) & (20 * small < judged))


def _is_accented(text: str) -> bool:
    return not text.isascii() and text.isalpha() and max(text) >= "à" and len(text) > 3

"""From texts to tokens."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from termloom._english.words import fold, lemma
from termloom._text import layout
from termloom._text.scan import HYPHENS, scan
from termloom._text.spacy_tags import spacy_tags
from termloom._text.tokens import (
    CELL_START,
    HEADING,
    JOINED,
    LINE_START,
    SENTENCE_START,
    SHOUTED,
    Tokens,
    is_word_or_number,
)


def analyse(texts: Sequence[str], spacy_model: str | None = None) -> Tokens:
    """The tokens of some texts, with their tags and flags. `spacy_model` names a tagger to use in place of ours."""
    from termloom._text import tagger  # it loads Numba

    found = scan(texts)
    blank = np.zeros(len(found.type), np.uint8)
    lemmas = list(map(lemma, found.types))
    tokens = Tokens(found.document, found.start, found.end, found.type, blank, blank, blank, found.types, lemmas)

    hyphen = _compound_hyphens(tokens, found.line_breaks)
    joined = tokens.before(hyphen)
    tokens = tokens.with_flag(LINE_START, tokens.opens_document | (found.line_breaks > 0))
    tokens = tokens.with_flag(CELL_START, layout.cell_starts(tokens, found.spaces))
    starts = layout.sentence_starts(tokens, found.line_breaks, found.spaces) & ~joined
    heading = layout.headings(tokens, starts, found.line_breaks)
    tokens = tokens.with_flag(SENTENCE_START, starts)
    tags = spacy_tags(spacy_model, texts, tokens) if spacy_model else tagger.tag(found.types, found.type, starts)
    return (
        replace(tokens, tag=tags)
        .with_flag(JOINED, joined)
        .with_flag(HEADING, heading)
        .with_flag(SHOUTED, layout.shouted(tokens, starts))
        .where(~hyphen)
    )


def _compound_hyphens(tokens: Tokens, line_breaks: np.ndarray) -> np.ndarray:
    """The hyphens that join two words, as in "follow-up", also where the second word is on the next line."""
    word = tokens.written(is_word_or_number)
    goes_on = tokens.after(word & (tokens.touches_previous | (line_breaks == 1)))
    return tokens.among(HYPHENS) & tokens.touches_previous & tokens.before(word) & goes_on


def words_of(phrases: Sequence[str], form: Callable[[str], str] = str) -> list[list[str]]:
    """The words of phrases that stand alone, cut as a document's would be, without hyphens and possessives."""
    if not len(phrases):
        return []
    found = scan(phrases)
    kept = np.array([text not in HYPHENS and fold(text) != "'s" for text in found.types], bool)[found.type]
    words = np.array(list(map(form, found.types)), object)[found.type[kept]].tolist()
    bounds = np.searchsorted(found.document[kept], np.arange(len(phrases) + 1)).tolist()
    return [words[start:end] for start, end in pairwise(bounds)]


def lemmas_of(phrases: Sequence[str]) -> list[list[str]]:
    """The same words, folded and in the singular."""
    return words_of(phrases, lemma)

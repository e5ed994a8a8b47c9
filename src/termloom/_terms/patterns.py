"""Candidates by the user's regular expression over tags, or by FlexiTerm's."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from termloom._errors import TermloomError
from termloom._terms.candidates import CLOSES, LETTER_LABEL, LONGEST, OPENS, compound_tags
from termloom._text import tags
from termloom._text.spans import Spans
from termloom._text.tokens import ABBREVIATION, JOINED, Tokens

_COARSE = {"NNS": "NN", "NNP": "NN", "VBD": "VB", "VBG": "VB", "VBN": "VB"}
_LONGEST_LINE = 500  # words. A longer sentence is matched in pieces, since a match's cost can grow as its square.
_PATIENCE, _PATIENCE_PER_WORD = 3.0, 50e-6  # seconds


def pattern_matches(tokens: Tokens, pattern: str, stoplist: Collection[str]) -> Spans:
    """The matches of a regular expression over a sentence's space-separated tags, and the resolved acronyms."""
    words = np.flatnonzero(~tokens.flagged(JOINED))  # a compound is one word
    word_ends = np.append(words[1:], len(tokens))
    word_tags = compound_tags(tokens)[0][words]
    names = [_COARSE.get(name, name) for name in tags.TAGS]
    gaps = np.where(_ends_line(tokens.sentence[words]), "\n", " ")
    text = "".join(names[tag] + gap for tag, gap in zip(word_tags.tolist(), gaps.tolist(), strict=True))
    name_ends = np.cumsum(np.array([len(name) + 1 for name in names])[word_tags])

    matches = _find_all(pattern, text, _PATIENCE + _PATIENCE_PER_WORD * len(words))
    starts, ends = np.array(matches, np.int64).reshape(-1, 2).T
    first = words[np.searchsorted(name_ends, starts, "right")]
    stop = word_ends[np.searchsorted(name_ends, ends, "left")]
    spans = _trimmed(tokens, first, stop, stoplist)
    alone = np.flatnonzero(tokens.flagged(ABBREVIATION) & ~spans.covers(len(tokens)))
    return Spans.joined([spans, Spans(alone, alone + 1, np.full(len(alone), OPENS | CLOSES))])


def _ends_line(sentence: np.ndarray) -> np.ndarray:
    """For each word, given the number of its sentence, whether a line of tags ends with it."""
    place = np.arange(len(sentence)) - np.searchsorted(sentence, sentence)
    return (np.diff(sentence, append=sentence[-1:]) > 0) | (place % _LONGEST_LINE == _LONGEST_LINE - 1)


def _find_all(pattern: str, text: str, seconds: float) -> list[tuple[int, int]]:
    import regex  # unlike `re`, it can give up, and lets other threads see Ctrl-C meanwhile

    try:
        found = regex.finditer(f"\\b(?:{pattern})", text, regex.MULTILINE, concurrent=True, timeout=seconds)
        return [match.span() for match in found if match[0]]
    except TimeoutError:
        raise TermloomError(
            "--pattern takes too long on a run of like tags. Avoid a repeat within a repeat, as in ((JJ )*(NN )*)+; "
            "((JJ|NN) )+ says the same."
        ) from None


def _trimmed(tokens: Tokens, first: np.ndarray, stop: np.ndarray, stoplist: Collection[str]) -> Spans:
    """Ranges without the stop words at their ends, if they are then no longer than a term may be."""
    label = tokens.written(LETTER_LABEL.fullmatch) & (tokens.tag != tags.DT)
    content = np.flatnonzero(~tokens.among({*stoplist, "'s"}) | label)
    low, high = np.searchsorted(content, first), np.searchsorted(content, stop)
    kept = (high > low) & (high - low <= LONGEST)
    return Spans(content[low[kept]], content[high[kept] - 1] + 1, np.full(kept.sum(), OPENS | CLOSES))

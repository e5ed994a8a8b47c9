"""The glossary's cue words and sections, as evidence for one sense of a short form against its others."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import polars as pl

from termloom._abbreviations.contexts import WINDOW
from termloom._english.words import zipf
from termloom._settings.cues import SECTION_KINDS
from termloom._text.hashing import hash_strings
from termloom._text.phrases import PhraseIndex
from termloom._text.spans import expand
from termloom._text.spelling import Speller
from termloom._text.tokens import SENTENCE_START, Tokens

_PLACES = _NEARBY, _BEFORE, _AFTER = range(3)
# What a cue adds to a sense's log odds, from the commonest words to rare ones; and the most that all may add.
_ZIPFS, _NEARBY_WEIGHTS, _ADJACENT_WEIGHTS = (3.0, 5.3, 6.5), (2.2, 1.1, 0.5), (4.5, 4.0, 2.3)
_SECTION_WEIGHT, _MOST_WEIGHT = 1.0, 6.5


class SenseCues:
    def __init__(self, cues: Sequence[str], speller: Speller) -> None:
        """Each of `cues` is a list as the glossary writes it, and makes one row."""
        numbers: dict[str, int] = {}
        rows, sections = [], np.zeros((len(cues), len(SECTION_KINDS) + 1), bool)
        for row, listed in enumerate(cues):
            phrases_here, sections_here = _parsed(listed)
            rows += [(row, numbers.setdefault(phrase, len(numbers)), place) for phrase, place in phrases_here]
            for section in sections_here:
                sections[row, section] = True
        phrases = [tuple(_classes(bases)) for bases in speller.bases_of(list(numbers))]
        first_alike: dict[tuple[str, ...], int] = {}  # an index finds only the first of equal phrases
        alike = np.array([first_alike.setdefault(phrase, number) for number, phrase in enumerate(phrases)], np.int64)
        table = pl.DataFrame(rows, {"row": pl.Int64, "cue": pl.Int64, "place": pl.Int64}, orient="row")
        cue = alike[table["cue"].to_numpy()]
        rarest = np.array([min(map(_commonness, phrase), default=_ZIPFS[-1]) for phrase in phrases])[cue]
        nearby, adjacent = (np.interp(rarest, _ZIPFS, weights) for weights in (_NEARBY_WEIGHTS, _ADJACENT_WEIGHTS))
        # In sixty-fourths, so that the order in which they are added cannot matter.
        weight = np.round(64 * np.where(table["place"].to_numpy() == _NEARBY, nearby, adjacent)) / 64
        sign = _sign(cue, table["place"].to_numpy())
        self._is_listed = np.bincount(sign, minlength=len(_PLACES) * len(phrases)) > 0
        key = table["row"].to_numpy() * len(self._is_listed) + sign
        self._weights = pl.DataFrame({"key": key, "weight": weight}).unique()
        self._index, self._sections = PhraseIndex(phrases), sections

    def weigh(self, tokens: Tokens, uses: pl.DataFrame, use: np.ndarray, row: np.ndarray) -> np.ndarray:
        """What the cues add for use `use[i]` having the sense in `row[i]`. `uses` has `first` and `stop`."""
        first, stop = uses["first"].to_numpy(), uses["stop"].to_numpy()
        found = self._index.find(
            hash_strings(_classes(tokens.lemmas)).take(tokens.type), tokens.flagged(SENTENCE_START)
        )
        wanted = np.unique(use)
        low, high = (
            np.searchsorted(found.first, first[wanted] - WINDOW),
            np.searchsorted(found.first, stop[wanted] + WINDOW),
        )
        owner, at = expand(low, high - low)
        owner = wanted[owner]
        same_document = tokens.document[found.first[at]] == tokens.document[first[owner]]
        beside = (found.stop[at] <= first[owner]) | (found.first[at] >= stop[owner])
        same_sentence = tokens.sentence[found.first[at]] == tokens.sentence[first[owner]]
        label_mark = tokens.among({":", "="})  # "PT: 13.1"
        following = stop + tokens.after(label_mark)[stop - 1]
        seen = {
            _NEARBY: same_document & beside,
            _BEFORE: same_sentence & (found.stop[at] == first[owner]),
            _AFTER: same_sentence & (found.first[at] == following[owner]),
        }
        hits = pl.concat(
            pl.DataFrame({"use": owner[some], "sign": _sign(found.value[at[some]], place)})
            for place, some in seen.items()
        )
        hits = hits.filter(self._is_listed[hits["sign"].to_numpy()])
        hits = hits.filter((pl.col("use") * len(self._is_listed) + pl.col("sign")).is_first_distinct())
        pairs = pl.DataFrame({"use": use, "row": row}).cast(pl.Int64).with_row_index("pair")
        asked = hits.join(pairs, on="use").select(
            "pair", "use", key=pl.col("row") * len(self._is_listed) + pl.col("sign")
        )
        fired = asked.join(self._weights, on="key")
        # A word right beside it, as in "stage IV", says more than all that are merely near.
        decisive = pl.col("weight") >= _ADJACENT_WEIGHTS[1]
        fired = fired.filter(decisive.any().over("pair") | ~decisive.any().over("use"))
        weights = np.bincount(fired["pair"].to_numpy(), fired["weight"].to_numpy(), len(row)).astype(float)
        weights += _SECTION_WEIGHT * self._sections[row, tokens.section[first[use]]]
        return np.minimum(weights, _MOST_WEIGHT)


def _sign(cue: np.ndarray, place: np.ndarray | int) -> np.ndarray:
    """One number for a cue phrase and where it stands."""
    return cue.astype(np.int64) * len(_PLACES) + place


@lru_cache(maxsize=1 << 13)
def _parsed(listed: str) -> tuple[list[tuple[str, int]], list[int]]:
    """A sense's cue phrases, each with where it must stand; and the numbers of its sections."""
    phrases, sections = [], []
    for cue in filter(None, map(str.strip, listed.split(","))):
        if cue.startswith("@") and cue[1:] in SECTION_KINDS:
            sections.append(SECTION_KINDS.index(cue[1:]) + 1)
        else:
            place = _BEFORE if cue.endswith("_") else _AFTER if cue.startswith("_") else _NEARBY
            phrases.append((cue.strip("_ "), place))
    return phrases, sections


def _commonness(word: str) -> float:
    return zipf(word) if word.isalpha() else _ZIPFS[-1]


def _classes(bases: Sequence[str]) -> list[str]:
    return ["#" if base[0].isdigit() else base for base in bases]

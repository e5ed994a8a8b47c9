"""Each term's nearest broader terms."""

from __future__ import annotations

import re
from functools import cache
from itertools import combinations

import numpy as np
import polars as pl

from termloom._english.lists import word_list
from termloom._terms.candidates import LONGEST
from termloom._terms.kinds.deciding import head_of
from termloom._terms.phrase_array import PhraseArray
from termloom._text.hashing import bounds_of, hash_ranges

_OPPOSING, _POSITIONS, _GRADINGS = (word_list(f"variants.{name}") for name in ("opposing", "positions", "gradings"))
_NUMERAL = re.compile(r"(\d+|[ivx]+)[a-d]?|[a-d]")


def broader_terms(terms: pl.DataFrame, forms: pl.DataFrame) -> pl.DataFrame:
    """Each `key`, `broader_key` and `relation`, given terms' `key` and `words`, and forms' `words` and `rank`.

    A rank is a row of `terms`. Of forms with equal words, the first counts.

    By "head", the broader term has the same head noun and fewer modifiers. A "nested" one is a run of its
    words elsewhere, as coronary artery is in coronary artery disease.
    """
    known, first = np.unique(PhraseArray.of(forms["words"]).hashes(), return_index=True)
    term_of_known = forms["rank"].to_numpy().astype(np.int64)[first]
    phrases = PhraseArray.of(terms["words"])
    sizes, heads = np.diff(phrases.bounds), np.array(list(map(head_of, phrases.lists())), np.int64)
    opposing, placing = phrases.among(_OPPOSING), phrases.among(_POSITIONS)
    naming = ~phrases.among(_GRADINGS) & ~phrases.passing(lambda word: bool(_NUMERAL.fullmatch(word)))

    links = [np.zeros((3, 0), np.int64)]
    # Terms of one shape have the same parts, so each part is a column for them all.
    for size, head in set(zip(sizes[sizes > 1].tolist(), heads[sizes > 1].tolist(), strict=True)):
        rows, parts = np.flatnonzero((sizes == size) & (heads == head)), _parts(size, head)
        entries = phrases.bounds[rows, None] + np.arange(size)
        hashes = _hashes_of_parts(phrases.word_hashes[entries], parts)
        at = np.minimum(np.searchsorted(known, hashes), len(known) - 1)
        other, holds = term_of_known[at], np.array([[place in part for place in range(size)] for part in parts])
        drops_an_opposite = opposing[entries[:, :-1]] @ (holds[:, 1:] & ~holds[:, :-1]).T
        has_gap = np.array([part[-1] - part[0] >= len(part) for part in parts])
        only_places = ~(~placing[entries] @ (holds & (np.arange(size) != head)).T)
        found = (known[at] == hashes) & (other != rows[:, None]) & ~drops_an_opposite
        found &= (naming[entries] @ holds.T) & ~(has_gap & only_places)
        for part in np.flatnonzero(found.any(axis=0)):
            nearer = holds[:part, holds[part]].all(axis=1) | (other[:, :part] == other[:, part, None])
            found[:, part] &= ~(found[:, :part] & nearer).any(axis=1)
        row, column = np.nonzero(found)
        links.append(np.stack([rows[row], other[found], holds[column, head]]))

    joined = np.hstack(links)
    term, broader, by_head = joined[:, np.argsort(joined[0], kind="stable")]
    keys, relation = terms["key"], pl.Series(["nested", "head"]).gather(by_head)
    return pl.DataFrame({"key": keys.gather(term), "broader_key": keys.gather(broader), "relation": relation})


def _hashes_of_parts(words: np.ndarray, parts: list[tuple[int, ...]]) -> np.ndarray:
    """Phrases by parts, given a row of its words' hashes for each phrase."""
    laid_out = np.ascontiguousarray(words[:, [place for part in parts for place in part]])
    bounds = bounds_of(parts) + laid_out.shape[1] * np.arange(len(words))[:, None]
    return hash_ranges(laid_out.ravel(), bounds[:, :-1].ravel(), bounds[:, 1:].ravel()).reshape(len(words), -1)


@cache
def _parts(size: int, head: int) -> list[tuple[int, ...]]:
    """Largest first: the runs of a phrase, and whatever else keeps its head."""
    counts = range(size - 1, 0, -1)
    if size > LONGEST:
        return [tuple(range(start, start + count)) for count in counts for start in range(size - count + 1)]
    return [p for n in counts for p in combinations(range(size), n) if p[-1] == head or p[-1] - p[0] == n - 1]

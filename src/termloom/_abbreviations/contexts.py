"""The words around a phrase, as evidence of what it means."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from termloom._jit import kernel
from termloom._text import tags
from termloom._text.hashing import hash_strings
from termloom._text.spans import Spans, expand
from termloom._text.tokens import Tokens

WINDOW = 10
_PROFILE_SIZE = 300
_CONTENT = (tags.NN, tags.NNS, tags.NNP, tags.JJ, tags.VB, tags.VBD, tags.VBG, tags.VBN, tags.RB)
_ODD = np.uint64(0x9E3779B97F4A7C15)


class Vectors(NamedTuple):
    """Sparse rows of unit length, end to end."""

    bounds: np.ndarray
    columns: np.ndarray
    values: np.ndarray


def context_features(tokens: Tokens, spans: Spans) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The features of each span (bounds, and features end to end), and each feature's hash.

    They are the content words nearby, and the two tokens next to the span.
    """
    bases = ["0" if base[0].isdigit() else base for base in tokens.lemmas]
    hashes, base = np.unique(hash_strings(bases), return_inverse=True)
    content = np.isin(np.arange(256), _CONTENT)
    first, stop = spans.first.astype(np.int64), spans.stop.astype(np.int64)
    bounds, features = _features(first, stop, tokens.type, base, tokens.tag, content, tokens.document, len(hashes))
    return bounds, features, np.concatenate([hashes, hashes + np.uint64(1), hashes + np.uint64(2)])


@kernel
def _features(
    first: np.ndarray,
    stop: np.ndarray,
    types: np.ndarray,
    base: np.ndarray,
    tag: np.ndarray,
    content: np.ndarray,
    document: np.ndarray,
    size: int,
) -> tuple[np.ndarray, np.ndarray]:
    bounds, features = np.zeros(len(first) + 1, np.int64), np.empty(len(first) * (2 * WINDOW + 2), np.int32)
    count = 0
    for span in range(len(first)):
        for at in range(max(first[span] - WINDOW, 0), min(stop[span] + WINDOW, len(types))):
            if first[span] <= at < stop[span] or document[at] != document[first[span]]:
                continue
            if content[tag[at]]:
                features[count] = base[types[at]]
                count += 1
            if at == first[span] - 1 or at == stop[span]:
                features[count] = base[types[at]] + size * (1 + (at == stop[span]))
                count += 1
        bounds[span + 1] = count
    return bounds, features[:count]


def context_vectors(tokens: Tokens, spans: Spans, groups: int) -> tuple[Vectors, np.ndarray]:
    """For each value of the spans, the unit TF-IDF vector of their contexts; and each feature's hash."""
    spans = spans.where(np.argsort(spans.value, kind="stable"))
    bounds, features, hashes = context_features(tokens, spans)
    frequency = np.bincount(features, minlength=len(hashes))
    idf = np.log((len(spans.first) + 1) / (np.minimum(frequency, len(spans.first)) + 1)) + 0.1
    # A word seen once cannot link two phrases; leaving it out also keeps rare words out of the saved profiles.
    by_group = bounds[np.searchsorted(spans.value, np.arange(groups + 1))]
    return Vectors(*_unit_vectors(by_group, features, idf * (frequency > 1))), hashes


@kernel
def _unit_vectors(
    bounds: np.ndarray, features: np.ndarray, idf: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    starts, counts = np.zeros(len(bounds), np.int64), np.zeros(len(idf), np.int32)
    columns, values = np.empty(len(features), np.int32), np.empty(len(features), np.float32)
    size = 0
    for row in range(len(bounds) - 1):
        for feature in features[bounds[row] : bounds[row + 1]]:
            if not counts[feature] and idf[feature]:
                columns[size] = feature
                size += 1
            counts[feature] += 1
        starts[row + 1], squares = size, 0.0
        for at in range(starts[row], size):
            values[at] = np.sqrt(counts[columns[at]]) * idf[columns[at]]
            squares += values[at] ** 2
            counts[columns[at]] = 0
        for at in range(starts[row], size):
            values[at] /= np.sqrt(squares)
    return starts, columns[:size], values[:size]


def row_cosines(vectors: Vectors, left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """For pairs of rows. `right` may repeat long rows, which are never copied."""
    order = np.argsort(right, kind="stable")
    cosines = np.empty(len(left))
    pairs = left[order].astype(np.int64), right[order].astype(np.int64)
    cosines[order] = _dots(*vectors, *pairs, int(vectors.columns.max(initial=0)) + 1)
    return cosines


@kernel
def _dots(
    bounds: np.ndarray, columns: np.ndarray, values: np.ndarray, left: np.ndarray, right: np.ndarray, width: int
) -> np.ndarray:
    dots, dense, owner = np.zeros(len(left)), np.zeros(width), np.full(width, -1)
    for pair in range(len(left)):
        if not pair or right[pair] != right[pair - 1]:
            for at in range(bounds[right[pair]], bounds[right[pair] + 1]):
                dense[columns[at]], owner[columns[at]] = values[at], right[pair]
        for at in range(bounds[left[pair]], bounds[left[pair] + 1]):
            if owner[columns[at]] == right[pair]:
                dots[pair] += dense[columns[at]] * values[at]
    return dots


@dataclass(frozen=True)
class Profiles:
    """Each sense's strongest context features, under one sorted hash of the two."""

    table: pl.DataFrame

    @classmethod
    def from_vectors(cls, vectors: Vectors, hashes: np.ndarray) -> Profiles:
        row = np.repeat(np.arange(len(vectors.bounds) - 1), np.diff(vectors.bounds))
        frame = pl.DataFrame({"row": row, "key": _key(row, hashes[vectors.columns]), "weight": vectors.values})
        long = pl.Series(np.diff(vectors.bounds)[row] > _PROFILE_SIZE)
        cut = frame.filter(long).sort("row", "weight", "key", descending=True).group_by("row").head(_PROFILE_SIZE)
        strongest = pl.concat([frame.filter(~long), cut])
        return cls(strongest.select("key", pl.col("weight").cast(pl.Float32)).sort("key"))

    @classmethod
    def empty(cls) -> Profiles:
        return cls(pl.DataFrame(schema={"key": pl.UInt64, "weight": pl.Float32}))

    def without(self, bases: Collection[str], senses: int) -> Profiles:
        """Without some words' features, whose hashes anyone could test a guess against. `senses` counts the rows."""
        return Profiles(self.table.filter(~self._are_of(bases, senses)))

    def only(self, bases: Collection[str], senses: int) -> Profiles:
        """With no features but those of some words."""
        return Profiles(self.table.filter(self._are_of(bases, senses)))

    def _are_of(self, bases: Collection[str], senses: int) -> np.ndarray:
        hashes = hash_strings(sorted(bases))
        if not len(hashes):
            return np.zeros(self.table.height, bool)
        # Dividing by _ODD, in the arithmetic of 64 bits, leaves a key its feature's quotient plus its row.
        inverse = np.uint64(pow(int(_ODD), -1, 1 << 64))
        features = np.sort(np.concatenate([hashes + np.uint64(side) for side in range(3)]) * inverse)
        keys = self.table["key"].to_numpy() * inverse
        rows = keys - features[np.searchsorted(features, keys, "right") - 1]
        return rows < senses

    def fit(self, tokens: Tokens, spans: Spans, owner: np.ndarray, row: np.ndarray) -> np.ndarray:
        """The cosine between the context of span `owner[i]` and the profile of sense `row[i]`."""
        if self.table.is_empty():
            return np.zeros(len(row))
        bounds, feature, hashes = context_features(tokens, spans)
        sizes = np.diff(bounds)
        pair, entry = expand(bounds[owner], sizes[owner])
        wanted = pl.DataFrame({"pair": pair, "key": _key(row[pair], hashes[feature[entry]])})
        found = wanted.join(self.table, on="key", maintain_order="left")
        return np.bincount(found["pair"].to_numpy(), found["weight"].to_numpy(), len(row)) / np.sqrt(
            np.maximum(sizes[owner], 1)
        )


def _key(rows: np.ndarray, features: np.ndarray) -> np.ndarray:
    return features + rows.astype(np.uint64) * _ODD

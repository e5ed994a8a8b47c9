"""Many documents' token ids in two arrays."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from termloom._lazy import lazy
from termloom._text.spans import expand

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True)
class Bags:
    tokens: np.ndarray  # int32, document after document, in reading order
    bounds: np.ndarray  # where each document starts, and where the last one ends
    size: int  # of the vocabulary
    subjects: Bags | None = None  # the same documents as rows of the built-in concepts, if they have any

    @classmethod
    def from_lists(cls, lists: pl.Series, size: int, subjects: Bags | None = None) -> Bags:
        """From a list of token ids for each document."""
        lengths = lists.list.len().to_numpy()
        tokens = lists.filter(lengths > 0).explode().drop_nulls().to_numpy().astype(np.int32)
        if len(tokens) and not 0 <= tokens.min() <= tokens.max() < size:  # kernels check no bounds
            raise ValueError("token ids outside the vocabulary")
        return cls(tokens, _running_totals(lengths), size, subjects)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.bounds)

    @property
    def document(self) -> np.ndarray:
        """Each token's document."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    def take(self, documents: np.ndarray) -> Bags:
        """The documents at these places, in this order."""
        lengths = self.lengths[documents]
        _, places = expand(self.bounds[documents], lengths)
        subjects = None if self.subjects is None else self.subjects.take(documents)
        return Bags(self.tokens[places], _running_totals(lengths), self.size, subjects)

    def where(self, chosen: np.ndarray) -> Bags:
        """All the documents, with only the tokens that a mask chooses."""
        return Bags(self.tokens[chosen], _running_totals(chosen)[self.bounds], self.size, self.subjects)

    @lazy
    def counts(self) -> csr_array:
        """Documents by tokens."""
        from scipy.sparse import csr_array

        counts = csr_array(
            (np.ones(len(self.tokens), np.float32), self.tokens.copy(), self.bounds.copy()), (len(self), self.size)
        )
        counts.sum_duplicates()
        return counts

    @lazy
    def presence(self) -> csr_array:
        """Tokens by documents, 1 where the token occurs."""
        return (self.counts > 0).astype(np.float32).T.tocsr()

    @lazy
    def frequency(self) -> np.ndarray:
        return np.bincount(self.tokens, minlength=self.size)

    @lazy
    def document_frequency(self) -> np.ndarray:
        return np.bincount(self.counts.indices, minlength=self.size)


def _running_totals(counts: np.ndarray) -> np.ndarray:
    """The sum before each count, and then the sum of all."""
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])

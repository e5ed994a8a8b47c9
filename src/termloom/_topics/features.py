"""A document as a row of numbers: the weights of its tokens and their words' stems, and its encoder's vector."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack

from termloom._topics.bags import Bags
from termloom._topics.context.embeddings import inverse_frequencies, log_tf_idf, unit

_STEM = 5  # letters, so that "nephritis" meets "nephrectomy", and "renal failure" meets "renal"
_FEWEST_DOCUMENTS = 2
ENCODER_SHARE = 0.8  # of the similarity of two documents


@dataclass(frozen=True)
class Features:
    of_tokens: csr_array  # tokens by features, 1 where the token has the feature
    idf: np.ndarray  # by feature
    mean_vector: np.ndarray  # of the fitted documents; it is empty without an encoder

    @classmethod
    def learn(cls, bags: Bags, tokens: Sequence[str], vectors: np.ndarray) -> Features:
        """`tokens` spells the vocabulary. `vectors` has a row for each document, with no columns if no encoder."""
        numbers: dict[str, int] = {}
        lists = [[numbers.setdefault(name, len(numbers)) for name in _names(token)] for token in tokens]
        of_tokens = incidence(lists, len(numbers))
        spread = np.bincount((bags.counts @ of_tokens).indices, minlength=len(numbers))
        kept = np.flatnonzero(spread >= min(_FEWEST_DOCUMENTS, spread.max()))
        idf = inverse_frequencies(spread[kept], len(bags)).astype(np.float32)
        return cls(of_tokens[:, kept].sorted_indices(), idf, unit(vectors).mean(axis=0))

    def words(self, bags: Bags) -> csr_array:
        """Documents by features: log TF-IDF, in rows of unit length."""
        return log_tf_idf((bags.counts @ self.of_tokens).sorted_indices(), self.idf)

    def meaning(self, vectors: np.ndarray) -> np.ndarray:
        """The encoder's vectors without what all documents share, in rows of unit length."""
        return unit(unit(vectors) - self.mean_vector)

    def rows(self, bags: Bags, vectors: np.ndarray) -> csr_array:
        """Both, side by side. Sparse products treat each row alone, so that no document changes another's."""
        return self.beside(self.words(bags), vectors)

    def beside(self, words: csr_array, vectors: np.ndarray) -> csr_array:
        """The same, where the documents' `words` are at hand."""
        return hstack([words, csr_array(self.meaning(vectors))], format="csr") if self.mean_vector.size else words


def _names(token: str) -> list[str]:
    """The features of a token such as "renal_failure" or "no-fever". A denial's are its own."""
    denial, _, words = token.rpartition("-")
    return list(dict.fromkeys([token, *(f"{denial}:{word[:_STEM]}" for word in words.split("_"))]))


def incidence(lists: Sequence[Sequence[int]], columns: int) -> csr_array:
    """A matrix with a row for each list, and 1 in the columns that it names."""
    bounds = np.cumsum([0, *map(len, lists)])
    listed = np.fromiter((column for some in lists for column in some), np.int32, bounds[-1])
    return csr_array((np.ones(len(listed), np.float32), listed, bounds), (len(lists), columns))

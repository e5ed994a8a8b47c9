"""A document as a row of numbers: the weights of its tokens, their stems and its subjects; and its encoder's vector."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array, hstack

from termloom._concepts import vocabulary
from termloom._topics.bags import Bags
from termloom._topics.context.embeddings import inverse_frequencies, log_tf_idf, unit
from termloom._topics.subjects import rows_of, with_broader

_STEM = 5  # letters, so that "nephritis" meets "nephrectomy", and "renal failure" meets "renal"
_FEWEST_DOCUMENTS = 2
ENCODER_SHARE = 0.8  # of the similarity of two documents
_SUBJECT_SHARE = 0.19  # of the similarity without an encoder
_FEWEST_WITH_SUBJECT = 3  # documents
# The same drugs, tests and devices serve many complaints, so they say less of what a document is about.
_KIND_WEIGHTS, _OTHER_KINDS = {"problem": 1.0, "procedure": 0.9, "anatomy": 0.8}, 0.35


@dataclass(frozen=True)
class Features:
    of_tokens: csr_array  # tokens by features, 1 where the token has the feature
    idf: np.ndarray  # by feature
    concepts: pl.Series  # the keys of those that are features
    concept_weights: np.ndarray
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
        return cls(of_tokens[:, kept].sorted_indices(), idf, *_weighed_concepts(bags), unit(vectors).mean(axis=0))

    def words(self, bags: Bags) -> csr_array:
        """Documents by features: log TF-IDF of the tokens' and then of the concepts, each scaled to a set length."""
        words = log_tf_idf((bags.counts @ self.of_tokens).sorted_indices(), self.idf)
        if self.concepts.is_empty():
            return words
        parts = words * np.float32((1 - _SUBJECT_SHARE) ** 0.5), self._subjects(bags) * np.float32(_SUBJECT_SHARE**0.5)
        return hstack(parts, format="csr")

    def _subjects(self, bags: Bags) -> csr_array:
        if bags.subjects is None:
            return csr_array((len(bags), len(self.concepts)), dtype=np.float32)
        rows = rows_of(self.concepts)
        known = np.flatnonzero(rows.is_not_null())
        places = rows.drop_nulls().to_numpy(), known
        chosen = csr_array((np.ones(len(known), np.float32), places), (bags.subjects.size, len(rows)))
        return log_tf_idf((with_broader(bags.subjects.counts) @ chosen).sorted_indices(), self.concept_weights)

    def meaning(self, vectors: np.ndarray) -> np.ndarray:
        """The encoder's vectors without what all documents share, in rows of unit length."""
        return unit(unit(vectors) - self.mean_vector)

    def rows(self, bags: Bags, vectors: np.ndarray) -> csr_array:
        """Both, side by side. Sparse products treat each row alone, so that no document changes another's."""
        return self.beside(self.words(bags), vectors)

    def beside(self, words: csr_array, vectors: np.ndarray) -> csr_array:
        """The same, where the documents' `words` are at hand."""
        return hstack([words, csr_array(self.meaning(vectors))], format="csr") if self.mean_vector.size else words


def _weighed_concepts(bags: Bags) -> tuple[pl.Series, np.ndarray]:
    """The keys of the concepts that several documents have, and the weight of each."""
    if bags.subjects is None:
        return pl.Series(dtype=pl.String), np.zeros(0, np.float32)
    spread = np.bincount(with_broader(bags.subjects.counts).indices)
    rows = np.flatnonzero(spread >= _FEWEST_WITH_SUBJECT)
    concepts = vocabulary().concepts[rows]
    by_kind = concepts["kind"].replace_strict(_KIND_WEIGHTS, default=_OTHER_KINDS, return_dtype=pl.Float64).to_numpy()
    # The broad concepts are what join documents that share no word, so rarity counts for less than among words.
    return concepts["concept"], (by_kind * np.sqrt(inverse_frequencies(spread[rows], len(bags)))).astype(np.float32)


def _names(token: str) -> list[str]:
    """The features of a token such as "renal_failure" or "no-fever". A denial's are its own."""
    denial, _, words = token.rpartition("-")
    return list(dict.fromkeys([token, *(f"{denial}:{word[:_STEM]}" for word in words.split("_"))]))


def incidence(lists: Sequence[Sequence[int]], columns: int) -> csr_array:
    """A matrix with a row for each list, and 1 in the columns that it names."""
    bounds = np.cumsum([0, *map(len, lists)])
    listed = np.fromiter((column for some in lists for column in some), np.int32, bounds[-1])
    return csr_array((np.ones(len(listed), np.float32), listed, bounds), (len(lists), columns))

"""The topics that a document leans towards before its tokens are sampled.

Clusters of documents sort them better than topics do, but finding a document's cluster takes its neighbours. So a
linear model learns the clusters, and then serves fitted and new documents alike, one at a time.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from termloom._topics.bags import Bags
from termloom._topics.features import Features, incidence

_PENALTY, _STEPS = 1.5, 12


@dataclass(frozen=True)
class Guide:
    features: Features
    weights: np.ndarray  # a row for each feature, concept and dimension of the encoder, and a column for each topic
    worth: float  # of a document's leanings, as a share of its length

    @classmethod
    def learn(cls, features: Features, rows: csr_array, targets: np.ndarray, worth: float) -> Guide:
        """Ridge regression of `targets`, documents by topics, on the documents' `rows` of features."""
        return cls(features, _ridge(rows, targets.astype(np.float32)), worth)

    def leanings(self, bags: Bags, vectors: np.ndarray) -> np.ndarray:
        """Documents by topics. A row sums to `worth` times the document's length, or to 0 if no topic scores."""
        scores = (self.features.rows(bags, vectors) @ self.weights).clip(0) ** 2
        return scores / np.maximum(scores.sum(axis=1, keepdims=True), 1e-12) * self.worth * bags.lengths[:, None]

    def tables(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The `token_features` and `guide` tables."""
        features, of_tokens = self.features, self.features.of_tokens
        scales = features.idf, features.concept_weights, features.mean_vector
        concepts = [None] * len(features.idf) + features.concepts.to_list() + [None] * len(features.mean_vector)
        token = np.repeat(np.arange(of_tokens.shape[0]), np.diff(of_tokens.indptr))
        lists = pl.DataFrame({"token": token, "features": of_tokens.indices}).group_by("token").agg("features")
        lists = pl.DataFrame({"token": np.arange(of_tokens.shape[0])}).join(
            lists, "token", "left", maintain_order="left"
        )
        guide = {
            "from_encoder": np.repeat([False, False, True], list(map(len, scales))),
            "concept": pl.Series(concepts, dtype=pl.String),
            "scale": np.concatenate(scales),
            "weights": pl.Series(self.weights).arr.to_list(),
        }
        return lists.select(pl.col("features").fill_null([])), pl.DataFrame(guide)

    @classmethod
    def from_tables(cls, token_features: pl.DataFrame, guide: pl.DataFrame, worth: float) -> Guide:
        """Raises ValueError if they do not fit together."""
        own, concepts = guide.filter(pl.col("concept").is_null()), guide.drop_nulls("concept")
        idf, mean_vector = (own.filter(from_encoder=flag)["scale"].to_numpy() for flag in (False, True))
        of_tokens = incidence(token_features["features"].to_list(), len(idf))
        of_tokens.check_format()
        weights = guide["weights"].explode().to_numpy().reshape(guide.height, -1)
        features = Features(of_tokens, idf, concepts["concept"], concepts["scale"].to_numpy(), mean_vector)
        return cls(features, weights, worth)


def _ridge(rows: csr_array, targets: np.ndarray) -> np.ndarray:
    """By conjugate gradients on the dual problem, for all columns at once."""
    transposed = rows.T.tocsr()
    solution, residual, direction = np.zeros_like(targets), targets.copy(), targets.copy()
    size = (residual**2).sum(axis=0)
    for _ in range(_STEPS):
        image = rows @ (transposed @ direction) + _PENALTY * direction
        step = size / np.maximum((direction * image).sum(axis=0), 1e-20)
        solution += step * direction
        residual -= step * image
        size, earlier = (residual**2).sum(axis=0), size
        direction = residual + size / np.maximum(earlier, 1e-20) * direction
    return transposed @ solution

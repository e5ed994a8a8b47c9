"""A first guess at the topics: clusters of the documents. It does not depend on the seed, so that runs agree."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_array

from termloom._topics.context.embeddings import lsa, unit
from termloom._topics.features import ENCODER_SHARE

UNCLAIMED = -1
_CLUSTERED = 4000  # documents; Ward's method is quadratic
_DIMENSIONS, _FLATTENING = 120, 0.25  # the leading axes are mostly style, so they are shrunk a little
_NEIGHBOURS, _SMOOTHINGS, _REASSIGNMENTS = 15, 4, 10
_SAME_SUBJECT = 0.55  # the mean cosine of clusters
_BLOCK = 4_000_000  # similarities held at a time


@dataclass(frozen=True)
class Space:
    """The documents as unit vectors, each with its nearest others."""

    vectors: np.ndarray
    nearest: np.ndarray  # documents by ranks
    similarity: np.ndarray  # the cosine with each of those

    @classmethod
    def of(cls, words: csr_array, meaning: np.ndarray) -> Space:
        """From the two parts of the documents' `Features`."""
        size = int(np.clip(3 * np.sqrt(words.shape[0]), 8, _DIMENSIONS))
        axes = lsa(words, size)
        lengths = np.linalg.norm(axes, axis=0)
        axes = axes[:, lengths > 1e-3] / lengths[lengths > 1e-3] ** (1 + _FLATTENING)
        vectors = unit(words @ axes)
        vectors = unit(vectors - vectors.mean(axis=0))
        if meaning.size:
            leading = unit(meaning @ np.linalg.eigh(meaning.T @ meaning)[1][:, -size:])
            vectors = np.hstack([vectors * (1 - ENCODER_SHARE) ** 0.5, leading * ENCODER_SHARE**0.5])
        return cls(vectors, *_nearest(vectors, min(_NEIGHBOURS, len(vectors) - 1)))

    def __len__(self) -> int:
        return len(self.vectors)

    def averaging(self, topics: int) -> csr_array:
        """The matrix that averages each document with its neighbours, of whom it takes under half a topic's worth."""
        count = min(self.nearest.shape[1], len(self) // (2 * topics))
        weights = np.sqrt(self.similarity[:, :count].clip(0) / np.arange(1, count + 1, dtype=np.float32))
        bounds, shape = np.arange(len(self) + 1), (len(self), len(self))
        links = csr_array((weights.ravel(), self.nearest[:, :count].ravel(), bounds * count), shape)
        links = links + links.T + csr_array((np.ones(len(self), np.float32), bounds[:-1], bounds), shape)
        return csr_array(links / links.sum(axis=1)[:, None])

    def smoothed(self, topics: int) -> np.ndarray:
        """The vectors, drawn towards their neighbours' so that clusters stand out."""
        averaging, vectors = self.averaging(topics), self.vectors
        for _ in range(_SMOOTHINGS):
            vectors = unit(averaging @ vectors)
        return vectors


def _nearest(vectors: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    places, cosines, rows = [], [], max(1, _BLOCK // len(vectors))
    for start in range(0, len(vectors), rows):
        distance = -(vectors[start : start + rows] @ vectors.T)
        np.fill_diagonal(distance[:, start:], np.inf)
        near = np.argpartition(distance, count, axis=1)[:, :count]
        near = np.take_along_axis(near, np.take_along_axis(distance, near, 1).argsort(axis=1, kind="stable"), 1)
        places.append(near)
        cosines.append(-np.take_along_axis(distance, near, 1))
    return np.vstack(places), np.vstack(cosines)


def centres_of(vectors: np.ndarray, clusters: np.ndarray, count: int) -> np.ndarray:
    """A unit vector for each cluster; zeros for an empty one."""
    members = np.flatnonzero(clusters != UNCLAIMED)
    ones = np.ones(len(members), np.float32)
    return unit(csr_array((ones, (clusters[members], members)), (count, len(vectors))) @ vectors)


def ward_centres(vectors: np.ndarray, count: int) -> np.ndarray:
    """The centres of `count` clusters by Ward's method. Some are zeros if there are too few distinct documents."""
    chosen = vectors[np.unique(np.linspace(0, len(vectors) - 1, _CLUSTERED).astype(int))]
    clusters = fcluster(linkage(chosen, "ward"), count, "maxclust") - 1 if len(chosen) > 1 else np.zeros(1, int)
    return centres_of(chosen, clusters, count)


def without_repeats(clusters: np.ndarray, rows: csr_array) -> np.ndarray:
    """The clusters, numbered anew, once those whose documents have much the same features are joined.

    Ward's method cuts up a common subject by its wordings, where that is all that the documents have.
    """
    clusters = np.unique(clusters, return_inverse=True)[1]
    count = clusters.max() + 1
    if count <= 2:
        return clusters
    centres = unit((rows.T @ np.eye(count, dtype=np.float32)[clusters]).T)
    tree = linkage((1 - centres @ centres.T)[np.triu_indices(count, 1)].clip(0), "average")
    joined = fcluster(tree, 1 - _SAME_SUBJECT, "distance")
    return clusters if joined.max() < 2 else (joined - 1)[clusters]


def document_clusters(vectors: np.ndarray, topics: int, claims: np.ndarray, claimed_topics: int) -> np.ndarray:
    """Each document's cluster, by k-means.

    The first `claimed_topics` clusters start from the documents that `claims` gives them, and keep those. The others
    start from Ward's clusters of the UNCLAIMED documents.
    """
    free = claims == UNCLAIMED
    centres = centres_of(vectors, claims, topics)
    if topics > claimed_topics and free.any():
        centres[claimed_topics:] = ward_centres(vectors[free], topics - claimed_topics)
    for _ in range(_REASSIGNMENTS):
        clusters = np.where(free, (vectors @ centres.T).argmax(axis=1), claims)
        centres = centres_of(vectors, clusters, topics)
    return clusters

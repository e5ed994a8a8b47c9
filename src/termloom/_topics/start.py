"""A first guess at the topics that does not depend on the seed, so that runs agree."""

from __future__ import annotations

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from termloom._bags.bags import Bags
from termloom._context.embeddings import dimensions, lsa, unit, weighted

_CLUSTERED = 4000  # documents; Ward's method is quadratic


def document_clusters(bags: Bags, topics: int) -> np.ndarray:
    """Ward clusters of the documents in LSA space; the others join the nearest."""
    matrix = weighted(bags)
    vectors = unit(matrix @ unit(lsa(matrix, dimensions(bags)).T).T)
    chosen = vectors[np.unique(np.linspace(0, len(bags) - 1, _CLUSTERED).astype(int))]
    clusters = fcluster(linkage(chosen, "ward"), topics, "maxclust") - 1
    centres = np.zeros((topics, vectors.shape[1]), np.float32)
    np.add.at(centres, clusters, chosen)
    return np.concatenate(
        [(part @ unit(centres).T).argmax(axis=1) for part in np.array_split(vectors, len(bags) // 10_000 + 1)]
    )

"""How often a topic's leading tokens share documents."""

from __future__ import annotations

import numpy as np

from termloom._topics.bags import Bags

TOP = 10


def shared_documents(bags: Bags, tokens: np.ndarray) -> np.ndarray:
    """For each pair of tokens; the diagonal holds their document frequencies."""
    rows = bags.presence[tokens]
    return (rows @ rows.T).toarray().astype(np.float64)


def shared_by_scanning(bags: Bags, tokens: np.ndarray) -> np.ndarray:
    """The same, without SciPy or an index of the whole corpus, for when only a few topics are measured."""
    present, document = np.zeros((len(tokens), len(bags))), bags.document
    for row, token in zip(present, tokens, strict=True):
        row[document[bags.tokens == token]] = 1
    return present @ present.T


def umass(shared: np.ndarray) -> float:
    """Mimno et al. (2011): the sum of log((D(i, j) + 1) / D(j)), with j ranked above i."""
    above, below = np.triu_indices(len(shared), 1)
    return float(np.log((shared[above, below] + 1) / np.maximum(shared[above, above], 1)).sum())


def npmi_pairs(shared: np.ndarray, documents: int) -> np.ndarray:
    """-1 for a pair that never meets, and 1 for one that is in every document."""
    joint = shared / documents
    with np.errstate(divide="ignore", invalid="ignore"):
        values = np.log(joint / np.outer(joint.diagonal(), joint.diagonal())) / -np.log(joint)
    return np.where(joint == 0, -1, np.where(joint == 1, 1, values))


def npmi(shared: np.ndarray, documents: int) -> float:
    return float(npmi_pairs(shared, documents)[np.triu_indices(len(shared), 1)].mean()) if len(shared) > 1 else 0.0

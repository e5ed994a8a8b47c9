"""Warnings about single topics, and a map of them all."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

_DUPLICATE_COSINE, _TEMPLATE_OVERLAP = 0.8, 0.7
_HANDFUL = 5


def flags(counts: np.ndarray, by_document: np.ndarray, shared: Sequence[np.ndarray]) -> list[str | None]:
    """`counts` is tokens by topics, `by_document` documents by topics, and `shared` each topic's leaders' documents."""
    directions = counts / np.maximum(np.linalg.norm(counts, axis=0), 1e-9)
    cosine = directions.T @ directions - np.eye(counts.shape[1])
    carried = np.sort(by_document, axis=0)[-_HANDFUL:].sum(axis=0) >= 0.75 * by_document.sum(axis=0)
    found = []
    for topic, together in enumerate(shared):
        overlap = together / np.maximum(np.add.outer(together.diagonal(), together.diagonal()) - together, 1)
        notes = ["few documents"] if carried[topic] else []
        if np.median(overlap) >= _TEMPLATE_OVERLAP and not carried[topic]:  # its words hardly ever part
            notes.append("boilerplate")
        if cosine[topic].max() >= _DUPLICATE_COSINE:
            notes.append(f"near-duplicate of topic {cosine[topic].argmax() + 1}")
        found.append("; ".join(notes) or None)
    return found


def topic_map(counts: np.ndarray) -> np.ndarray:
    """Points in the unit square that keep similar topics near: classical scaling, refined as in t-SNE.

    `counts` is tokens by topics. Importing scikit-learn for its t-SNE would add a second to a run.
    """
    roots = np.sqrt(counts / np.maximum(counts.sum(axis=0), 1e-9))
    similarity = (roots.T @ roots).astype(np.float64)
    size = len(similarity)
    centring = np.eye(size) - 1 / size
    points = np.linalg.eigh(centring @ similarity @ centring)[1][:, -2:] * np.sqrt(size) * 0.3
    np.fill_diagonal(similarity, -1)
    attraction = np.exp(-np.argsort(np.argsort(-similarity, axis=1, kind="stable"), axis=1) / max(2, size**0.5 / 2))
    np.fill_diagonal(attraction, 0)
    attraction = (attraction + attraction.T) / (2 * attraction.sum())
    for _ in range(300):
        lengths = (points**2).sum(axis=1)
        nearness = 1 / (1 + np.add.outer(lengths, lengths) - 2 * points @ points.T)
        force = (attraction - nearness / (nearness.sum() - size)) * nearness
        points -= size * (force.sum(axis=1)[:, None] * points - force @ points)
    return (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)

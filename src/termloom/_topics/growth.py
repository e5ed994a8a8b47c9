"""The groups of new documents that no earlier topic describes."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from termloom._topics.start import UNCLAIMED, Space, centres_of, ward_centres

_FEWEST_DOCUMENTS, _NEIGHBOURS = 5, 4
_FEW_EARLIER = 0.35  # of the earlier documents that chance would put among a document's neighbours
_SAME_TOPIC = 0.6  # the cosine of two centres


def new_topics(space: Space, claims: np.ndarray, topics: int, usual_size: float) -> list[np.ndarray]:
    """The documents of each new topic, largest first. `claims` has the earlier documents' topics."""
    is_new = claims == UNCLAIMED
    nearest = space.nearest[:, :_NEIGHBOURS]
    apart = np.flatnonzero(is_new & ((~is_new)[nearest].mean(axis=1) <= _FEW_EARLIER * (~is_new).mean()))
    if len(apart) < _FEWEST_DOCUMENTS:
        return []
    bounds = np.arange(len(space) + 1) * nearest.shape[1]
    links = csr_array((np.ones(nearest.size), nearest.ravel(), bounds), (len(space), len(space)))
    _, component = connected_components(links[apart][:, apart], directed=False)

    groups = []
    for number in np.flatnonzero(np.bincount(component) >= _FEWEST_DOCUMENTS):
        members = apart[component == number]
        vectors, parts = space.vectors[members], max(1, int(len(members) / usual_size))
        part = (vectors @ ward_centres(vectors, parts).T).argmax(axis=1)
        groups += [members[part == one] for one in range(parts)]

    earlier = centres_of(space.vectors, claims, topics)

    def is_distinct(members: np.ndarray) -> bool:
        centre = space.vectors[members].sum(axis=0)
        return bool((earlier @ centre).max() < _SAME_TOPIC * np.linalg.norm(centre))

    return sorted((some for some in groups if len(some) >= _FEWEST_DOCUMENTS and is_distinct(some)), key=len)[::-1]

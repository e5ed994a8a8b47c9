"""How many topics a corpus can bear, and how many it usually gets."""

from __future__ import annotations

import numpy as np

from termloom._settings.topics import MOST_TOPICS
from termloom._topics.bags import Bags

_WHOLE_DOCUMENT = 30  # tokens


def most_topics(bags: Bags) -> int:
    """A topic needs a document, and two tokens of its own."""
    return min(len(bags), int(np.count_nonzero(bags.frequency)) // 2, MOST_TOPICS)


def are_short(bags: Bags) -> bool:
    return bool(bags.lengths.mean() < _WHOLE_DOCUMENT / 2)


def usual_topics(bags: Bags) -> int:
    """It grows with the documents. A very short one counts as part of one, as it says little."""
    documents = np.minimum(bags.lengths / _WHOLE_DOCUMENT, 1).sum()
    return min(int(np.clip(round(0.31 * documents**0.6), 2, 100)), most_topics(bags))

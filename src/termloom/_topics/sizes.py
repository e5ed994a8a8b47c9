"""How many topics a corpus can bear, and how many it usually gets."""

from __future__ import annotations

import numpy as np

from termloom._settings.topics import MOST_TOPICS
from termloom._topics.bags import Bags


def most_topics(bags: Bags) -> int:
    """A topic needs a document, and two tokens of its own."""
    return min(len(bags), int(np.count_nonzero(bags.frequency)) // 2, MOST_TOPICS)


def usual_topics(bags: Bags) -> int:
    return min(int(np.clip(round(0.31 * len(bags) ** 0.6), 2, 100)), most_topics(bags))

"""The built-in vocabulary of clinical concepts, and where its wordings stand in documents."""

from termloom._concepts.index import of_same_root, roots_of
from termloom._concepts.marking import DENIES, MEASURES, NAMES, NAMES_LACK, OTHER_THING, find_concepts, find_reordered
from termloom._concepts.vocabulary import Vocabulary, vocabulary

__all__ = [
    "DENIES",
    "MEASURES",
    "NAMES",
    "NAMES_LACK",
    "OTHER_THING",
    "Vocabulary",
    "find_concepts",
    "find_reordered",
    "of_same_root",
    "roots_of",
    "vocabulary",
]

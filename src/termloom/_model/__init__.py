"""The one way from a note to its annotations. Nothing here reads or writes a file of a run."""

from termloom._model.attributes import ATTRIBUTES, IS_PRESENT, with_attributes
from termloom._model.concepts import IS_NAMED, concept_spans, concepts_of_keys, count_coincidences
from termloom._model.mentions import edited_spans, in_sentences_with, mentions_in, mentions_with_concepts
from termloom._model.model import Model, Part, forget_outside_models
from termloom._model.shard import Shard
from termloom._model.steps import as_matrix, items_in
from termloom._model.values import values_in, with_subjects_status

__all__ = [
    "ATTRIBUTES",
    "IS_NAMED",
    "IS_PRESENT",
    "Model",
    "Part",
    "Shard",
    "as_matrix",
    "concept_spans",
    "concepts_of_keys",
    "count_coincidences",
    "edited_spans",
    "forget_outside_models",
    "in_sentences_with",
    "items_in",
    "mentions_in",
    "mentions_with_concepts",
    "values_in",
    "with_attributes",
    "with_subjects_status",
]

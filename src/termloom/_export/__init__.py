"""Exports: views of a finished run for other programs."""

from termloom._export.cohort import COHORT_FILES, SAMPLE, export_cohort
from termloom._export.formats import checked_floor, export, shared_content
from termloom._export.model import write_model
from termloom._export.word_list import withheld_words, words_of_model, words_of_report

__all__ = [
    "COHORT_FILES",
    "SAMPLE",
    "checked_floor",
    "export",
    "export_cohort",
    "shared_content",
    "withheld_words",
    "words_of_model",
    "words_of_report",
    "write_model",
]

"""Exports: views of a finished run for other programs."""

from termloom._export.formats import export, export_cohort
from termloom._export.word_list import words_of_model, words_of_report

__all__ = ["export", "export_cohort", "words_of_model", "words_of_report"]

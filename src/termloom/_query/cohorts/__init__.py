"""Cohorts: which documents and patients meet a study's conditions, and how right that answer is."""

from termloom._query.cohorts.cohort import Cohort, Study
from termloom._query.cohorts.finder import Finder
from termloom._query.cohorts.judging import STATUSES
from termloom._query.cohorts.marks import keep_marks
from termloom._query.cohorts.review import SAMPLED

__all__ = ["SAMPLED", "STATUSES", "Cohort", "Finder", "Study", "keep_marks"]

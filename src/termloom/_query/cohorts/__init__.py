"""Cohorts: which documents and patients meet a study's conditions, and how right that answer is."""

from termloom._query.cohorts.blind import keep_verdict, marked_note, notes_to_read, reviewer_named
from termloom._query.cohorts.cohort import Cohort, Study
from termloom._query.cohorts.criteria import (
    Criterion,
    content_of,
    criteria_of,
    free_name,
    renewed,
    switched,
)
from termloom._query.cohorts.describing import described, listed, question
from termloom._query.cohorts.finder import Finder
from termloom._query.cohorts.flow import flow_of, outermost
from termloom._query.cohorts.judging import STATUSES
from termloom._query.cohorts.marked_sample import keep_marks
from termloom._query.cohorts.outline import outline, saved_outlines, verdicts_set_aside
from termloom._query.cohorts.patients import with_sentences
from termloom._query.cohorts.sampling import SAMPLED
from termloom._query.cohorts.suggestions import Suggester

__all__ = [
    "SAMPLED",
    "STATUSES",
    "Cohort",
    "Criterion",
    "Finder",
    "Study",
    "Suggester",
    "content_of",
    "criteria_of",
    "described",
    "flow_of",
    "free_name",
    "keep_marks",
    "keep_verdict",
    "listed",
    "marked_note",
    "notes_to_read",
    "outermost",
    "outline",
    "question",
    "renewed",
    "reviewer_named",
    "saved_outlines",
    "switched",
    "verdicts_set_aside",
    "with_sentences",
]

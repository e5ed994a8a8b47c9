"""Answers about a finished run: its tables, searches, counts, cohorts and comparisons, with the user's edits applied.

The report, the exports, the server and Python all ask here, and so give the same answers.
"""

from termloom._model import ATTRIBUTES, IS_PRESENT
from termloom._query.cohorts import SAMPLED, STATUSES, Cohort, Finder, Study, keep_marks
from termloom._query.comparison import Comparison, compare
from termloom._query.concepts import broader_keys
from termloom._query.content import Content, read_content, shown_topics
from termloom._query.floor import FLOOR, CountedFloor, Floor, floor_of
from termloom._query.frames import Table
from termloom._query.result import Result
from termloom._query.search import concordance
from termloom._query.sharing import shareable
from termloom._query.summary import describe

__all__ = [
    "ATTRIBUTES",
    "FLOOR",
    "IS_PRESENT",
    "SAMPLED",
    "STATUSES",
    "Cohort",
    "Comparison",
    "Content",
    "CountedFloor",
    "Finder",
    "Floor",
    "Result",
    "Study",
    "Table",
    "broader_keys",
    "compare",
    "concordance",
    "describe",
    "floor_of",
    "keep_marks",
    "read_content",
    "shareable",
    "shown_topics",
]

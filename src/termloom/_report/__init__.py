"""The report: a view of a finished run."""

from termloom._report.cohorts import refresh_cohorts
from termloom._report.page import served
from termloom._report.writer import notes_writer, replacing_report, report_key, write_report

__all__ = ["notes_writer", "refresh_cohorts", "replacing_report", "report_key", "served", "write_report"]

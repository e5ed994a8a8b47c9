"""The saved cohorts in a report with text. They change between runs, so they can be put into a page that is written."""

from __future__ import annotations

from contextlib import suppress

from termloom._corpus.own_outputs import REPORT_PAGE
from termloom._errors import TermloomError
from termloom._query import Finder
from termloom._query.cohorts import saved_outlines
from termloom._report.page import run_data, with_run_data
from termloom._report.writer import report_key
from termloom._store import write_atomically, writing
from termloom._store.layout import REPORT


def refresh_cohorts(finder: Finder) -> bool:
    """Bring the cohorts in a run's own report up to date. Gives False if the run could not be written just now."""
    result = finder.result
    target, outlines = result.path / REPORT / REPORT_PAGE, saved_outlines(finder)
    if not target.is_file():
        return True
    with suppress(TermloomError, OSError), writing(result.path):
        written = target.read_bytes().decode()
        run = run_data(written)
        if run.get("key") == report_key(result, with_text=True):  # or else it is of another state of the run
            write_atomically(target, with_run_data(written, run | {"cohorts": outlines}).encode(), private=True)
        return True
    return False

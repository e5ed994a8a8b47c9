"""Taking a run into service, and out of it."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import filelock
from starlette.applications import Starlette

from termloom._errors import TermloomError
from termloom._migrations import open_run
from termloom._pipeline import check_revisable
from termloom._report import write_report
from termloom._serve.app import run_app
from termloom._serve.cohorts import Cohorts
from termloom._serve.editor import Editor
from termloom._store import writing
from termloom._store.layout import LOCK, REPORT, STAGES


@contextmanager
def served_run(path: Path) -> Iterator[Starlette]:
    """The routes of a run, whose edits are applied until the end of the `with` block."""
    result = open_run(path.absolute())
    check_revisable(result)
    _check_writable(path)
    with _only_server(path):
        editor = Editor(result.path)
        cohorts = Cohorts(editor)
        with writing(path):  # the report may be missing, or of another release
            write_report(editor.current()[0], path / REPORT, with_text=True)
        editor.start(cohorts.keep_report_up)
        try:
            yield run_app(editor, cohorts)
        finally:
            editor.stop()
            cohorts.keep_report_up(at_once=True)


def _check_writable(path: Path) -> None:
    for folder in filter(Path.exists, (path, path / STAGES, path / REPORT)):
        if not (os.access(folder, os.W_OK) and folder.stat().st_mode & 0o222):
            raise TermloomError(
                f"{path} is read-only, so edits could not be saved. Serve a copy, or open its report/index.html."
            )


def _only_server(path: Path) -> AbstractContextManager[object]:
    """Take the run's lock for servers, until the end of the `with` block."""
    try:
        return filelock.FileLock(path / f"{LOCK}.served", blocking=False, thread_local=False).acquire()
    except filelock.Timeout:
        raise TermloomError(
            f"Another termloom is serving {path}. Use the address that it printed, or stop it."
        ) from None

"""Saving edits as they come, and bringing the run up to date with them in the background."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from termloom._errors import TermloomError
from termloom._migrations import open_run
from termloom._pipeline import live_edits, revise
from termloom._query import Result
from termloom._report import report_key
from termloom._serve.changes import with_changes
from termloom._settings.edits import changes_between, parse_edits, with_changes_made
from termloom._store import Busy, save_live_edits
from termloom._store.layout import LIVE_EDITS, MANIFEST

_LOOK_AGAIN = 1  # seconds; the edits file or the run may be changed from outside
_STARTING = "Applying your edits", 0, 0


class _Stopped(Exception):
    """Raised from a report of progress, to break off the work when the server stops."""


class _Failure(NamedTuple):
    """Edits that could not be applied to a run. They are not tried again until either changes."""

    result: Result
    edits: dict[str, Any]
    message: str


class Editor:
    """The run's file of live edits says what is wanted. It is written first, so a killed server loses nothing."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._wake = threading.Event()
        self._stopping = False
        self._opened: tuple[bytes, Result] | None = None  # the run, after the manifest that it was opened from
        self._progress = _STARTING
        self._failure: _Failure | None = None
        self._was_busy = False  # the last failure was only that another process was writing
        self._worker = threading.Thread(target=self._keep_up, daemon=True)

    def start(self, when_idle: Callable[[], None]) -> None:
        """`when_idle` is called now and then between edits, so that it too may write to the run."""
        self._when_idle = when_idle
        self._worker.start()

    def stop(self) -> None:
        """Leave off at the next step of any work. The next server takes it up again."""
        self._stopping = True
        self._wake.set()
        self._worker.join()

    def current(self) -> tuple[Result, dict[str, Any]]:
        """The run as it is on disk, and the edits that are wanted."""
        with self._lock:
            manifest = (self.path / MANIFEST).read_bytes()
            if self._opened is None or self._opened[0] != manifest:
                self._opened = manifest, open_run(self.path)
            result, live = self._opened[1], live_edits(self.path)
            return result, result.edits if live is None else live

    def state(self) -> dict[str, Any]:
        """What the page needs to know: the report's `key`, the wanted `edits`, and any `activity` or `error`."""
        result, wanted = self.current()
        state = {"key": report_key(result, with_text=True), "edits": wanted}
        if error := self._error(result, wanted):
            return state | {"error": error}
        if wanted != result.edits:
            activity, done, total = self._progress
            return state | {"activity": activity, "done": done, "total": total}
        return state

    def change(self, changes: Any) -> None:
        """Save the page's changes. They are on disk when this returns."""
        with self._lock:
            _, wanted = self.current()
            save_live_edits(self.path, with_changes(wanted, changes))
            self._failure = None
        self._wake.set()

    def _error(self, result: Result, wanted: dict[str, Any]) -> str | None:
        """Why these edits failed on this run, if they did."""
        failure = self._failure  # read once, as another thread may clear it
        if failure and failure.result == result and failure.edits == wanted:
            return failure.message
        return None

    def _keep_up(self) -> None:
        while not self._stopping:
            self._wake.clear()
            try:
                result, wanted = self.current()
            except (TermloomError, OSError):  # the page is told when it next asks
                self._wake.wait(_LOOK_AGAIN)
                continue
            if wanted == result.edits or self._error(result, wanted):
                self._when_idle()
                self._wake.wait(_LOOK_AGAIN)
                if self._was_busy:  # the other writer may be done by now
                    self._failure, self._was_busy = None, False
                continue
            with suppress(_Stopped, TermloomError, OSError):
                self._apply(result, wanted)

    def _apply(self, result: Result, wanted: dict[str, Any]) -> None:
        """Apply the waiting edits together. If that fails, apply each alone, so that only those at fault wait."""
        error = self._attempt(result, wanted)
        if error and len(changes := changes_between(result.edits, wanted)) > 1:
            error = None
            for change in changes:
                if self.current() != (result, wanted):  # the next round begins with what is there now
                    return
                if failed := self._attempt(result, with_changes_made(result.edits, [change])):
                    error = error or failed
                else:
                    result = self.current()[0]
        if error:
            self._failure = _Failure(result, wanted, error)

    def _attempt(self, result: Result, edits: dict[str, Any]) -> str | None:
        """Revise the run. Gives the reason if that fails, in which case the old result stands."""
        try:
            revise(result, parse_edits(edits, LIVE_EDITS), self._note_progress)
        except _Stopped:
            raise
        except Exception as error:
            self._was_busy = isinstance(error, Busy)
            return explained(error)
        finally:
            self._progress = _STARTING
        return None

    def _note_progress(self, activity: str, done: int, total: int) -> None:
        if self._stopping:
            raise _Stopped
        self._progress = activity, done, total


def explained(error: Exception) -> str:
    """A message for the page. Only our own are quoted, since another's might hold a note's words."""
    if isinstance(error, TermloomError):
        return str(error)
    if isinstance(error, OSError):
        return f"The run's folder could not be read or written: {error.strerror}."
    return f"termloom failed with {type(error).__name__}. Run it with --edits and the run's {LIVE_EDITS} to see why."

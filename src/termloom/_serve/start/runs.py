"""The folder of runs: those that it holds, those that are being served, and the one that is being made."""

from __future__ import annotations

import hashlib
import os
import threading
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from starlette.types import ASGIApp

from termloom._disk import make_folder
from termloom._errors import TermloomError
from termloom._migrations import open_run
from termloom._pipeline import check_revisable
from termloom._serve.served_run import served_run
from termloom._serve.start.choices import Notes, message_of
from termloom._serve.start.job import Job
from termloom._serve.start.names import check_new_name
from termloom._store import remove_abandoned
from termloom._store.layout import MANIFEST

_USUAL_FOLDER = "termloom-runs"  # in the home folder and not in Documents, which is often copied to a cloud


class Runs:
    def __init__(self) -> None:
        self.folder, self.is_chosen = Path.home() / _USUAL_FOLDER, False
        self.served: dict[str, ASGIApp] = {}  # by place
        self._job: Job | None = None
        self._lock, self._resources = threading.Lock(), ExitStack()
        remove_abandoned()
        remove_abandoned(self.folder)

    def close(self) -> None:
        self.cancel()
        self._resources.close()

    def keep_in(self, folder: Path) -> None:
        if not folder.is_dir():
            raise TermloomError(f"{folder} is a file. Choose a folder.")
        if any(os.path.lexists(one / MANIFEST) for one in (folder, *folder.parents)):
            raise TermloomError(f"{folder} is a run, or part of one. Choose the folder that holds the run.")
        with self._lock:
            self._refuse_if_busy()
            self.folder, self.is_chosen, self._job = folder, True, None
        remove_abandoned(folder)

    def listed(self) -> list[dict[str, Any]]:
        """The runs in the folder, with the latest first."""
        remove_abandoned(self.folder)  # Windows may free a killed process's files only after a while
        return sorted(map(_described, self._paths()), key=lambda run: -run["changed"])

    def open(self, name: str) -> str:
        """Serve one of the listed runs from now on, and give its place."""
        with self._lock:
            path = next((path for path in self._paths() if path.name == name), None)
            if path is None:
                raise TermloomError(f"{self.folder} has no run of that name.")
            place = hashlib.sha256(bytes(path.resolve())).hexdigest()[:16]
            if place not in self.served:
                self.served[place] = self._resources.enter_context(served_run(path))
            if self._job and not self._job.is_running:  # its outcome has been seen
                self._job = None
            return place

    def start(self, notes: Notes, name: str) -> None:
        with self._lock:
            self._refuse_if_busy()
            check_new_name(self.folder, name)
            if not self.folder.exists():
                make_folder(self.folder, private=True)
            self._job = Job(notes, self.folder, name)

    def cancel(self) -> None:
        if job := self._job:
            job.cancel()

    def job_state(self) -> dict[str, Any] | None:
        job = self._job  # read once, as another thread may clear it
        return job.state() if job else None

    def _refuse_if_busy(self) -> None:
        if self._job and self._job.is_running:
            raise TermloomError("A run is being made. Wait for it, or cancel it.")

    def _paths(self) -> list[Path]:
        # Unlike is_run, this does not raise for another user's private folder.
        return [path for path in self.folder.glob("*") if os.path.lexists(path / MANIFEST)]


def _described(path: Path) -> dict[str, Any]:
    """A run's row in the list, with its `problem` if it cannot be served."""
    row: dict[str, Any] = {"name": path.name, "changed": 0}
    try:
        row["changed"] = (path / MANIFEST).stat().st_mtime
        result = open_run(path)
        check_revisable(result)
    except (TermloomError, OSError) as error:
        return row | {"problem": message_of(error)}
    corpus, counts = result.summary["corpus"], result.summary["counts"]
    return row | {"inputs": corpus["inputs"], "notes": corpus["documents"], "patients": counts["patients"]}

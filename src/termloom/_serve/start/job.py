"""A run that is being made. It has a process of its own, so that it can be stopped at any point."""

from __future__ import annotations

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from termloom._serve.start.choices import Notes
from termloom._store import remove_abandoned

_CRASHED = {"status": "failed", "message": "The run stopped without warning. The computer may have run out of memory."}


class Job:
    def __init__(self, notes: Notes, folder: Path, name: str) -> None:
        self._folder, self._started, self._is_cancelled = folder, time.monotonic(), False
        self._request = notes.as_json() | {"folder": str(folder), "name": name}
        self._state = self._request | {"status": "running", "activity": "Starting", "done": 0, "total": 0}
        self._process = _start_worker()
        self._follower = threading.Thread(target=self._follow, daemon=True)
        self._follower.start()

    @property
    def is_running(self) -> bool:
        return self._state["status"] == "running"

    def state(self) -> dict[str, Any]:
        """The request, its progress, and its `status`: running, finished, cancelled, or failed with a `message`."""
        return self._state | {"seconds": int(time.monotonic() - self._started)}

    def cancel(self) -> None:
        """When this returns, nothing is left of an unfinished run."""
        self._is_cancelled = True
        self._end_processes()
        self._follower.join()

    def _follow(self) -> None:
        process, outcome = self._process, None
        assert process.stdin and process.stdout
        with suppress(OSError), process.stdin:  # it may have been cancelled already
            process.stdin.write(json.dumps(self._request).encode())
        with process.stdout:
            for line in process.stdout:
                with suppress(ValueError):  # half a line, or something that was printed as Python started
                    news = dict(json.loads(line))
                    if "status" in news:
                        outcome = news
                    else:
                        self._state = self._state | news
        if outcome is None:
            self._end_processes()
        process.wait()
        remove_abandoned(self._folder)
        self._state = self._state | (outcome or ({"status": "cancelled"} if self._is_cancelled else _CRASHED))

    def _end_processes(self) -> None:
        with suppress(OSError):  # they have ended
            if sys.platform == "win32":
                self._process.terminate()  # its workers watch it, and end with it
            elif self._process.returncode is None:
                os.killpg(self._process.pid, signal.SIGTERM)


def _start_worker() -> subprocess.Popen[bytes]:
    """It stands apart from the server's terminal, so that it lives to clear up if that is closed."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", f"{__package__}.worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # a traceback might quote a note
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )

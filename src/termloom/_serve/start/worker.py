"""The process that makes a run. It reads one request as JSON, and writes its news as lines of JSON.

The run is made in a hidden scratch folder, and gets its name only when it is whole. If the server dies, the next line
cannot be written, and that error ends the run and removes the folder.
"""

from __future__ import annotations

import gc
import json
import os
import sys
import threading
from pathlib import Path
from typing import Any

from termloom._disk import check_path_length, move
from termloom._pipeline import Progress, fit
from termloom._serve.start.choices import Notes, message_of
from termloom._serve.start.names import free_name
from termloom._settings.resolve import resolve
from termloom._store import Scratch


def _make_run(notes: Notes, folder: Path, name: str, progress: Progress) -> str:
    """Gives the run's name, which is another if the wanted one has been taken meanwhile."""
    check_path_length(folder / name)
    with Scratch(folder) as unfinished:
        fit(notes.paths, unfinished, resolve(notes.settings), with_topics=True, report=True, progress=progress)
        return move(unfinished, folder / free_name(folder, name)).name


def main() -> None:
    request = json.load(sys.stdin)
    # Other processes inherit standard output, and libraries print to it, so the news takes a private copy.
    news, lock = os.fdopen(os.dup(1), "w"), threading.Lock()
    os.dup2(2, 1)

    def tell(**message: Any) -> None:
        with lock:
            print(json.dumps(message), file=news, flush=True)

    def progress(activity: str, done: int, total: int) -> None:
        tell(activity=activity, done=done, total=total)

    gc.set_threshold(2_000_000)  # a run makes millions of small objects, and few cycles
    notes = Notes(list(map(Path, request["paths"])), request["settings"])
    try:
        tell(status="finished", name=_make_run(notes, Path(request["folder"]), request["name"], progress))
    except Exception as error:
        tell(status="failed", message=message_of(error))
    gc.freeze()  # or Python would spend half a second collecting them on the way out


if __name__ == "__main__":
    main()

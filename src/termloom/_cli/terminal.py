"""Progress, and text that cannot steer the terminal."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

Reporter = Callable[[str, int, int], None]  # takes the activity, the steps done and their total
_LOG_SECONDS = 10


def printable(text: str) -> str:
    """The text on one line, with ? for each control character and for any that the terminal's encoding lacks."""
    encoding = sys.stdout.encoding or "utf-8"
    return "".join(map(_harmless, text)).encode(encoding, "replace").decode(encoding)


def _harmless(character: str) -> str:
    if character.isprintable():
        return character
    return " " if character.isspace() else "?"


def progress_display(quiet: bool) -> AbstractContextManager[Reporter]:
    """Gives a function to report progress to: as a bar on a terminal, as lines in a log, or not at all."""
    if quiet:
        return nullcontext(lambda activity, done, total: None)
    if sys.stderr.isatty():
        return _bar()
    return nullcontext(_log_lines())


def _log_lines() -> Reporter:
    """A line for each activity, and now and then during a long one."""
    last_shown: dict[str, float] = {}

    def log(activity: str, done: int, total: int) -> None:
        name, now = activity.partition(" (")[0], time.monotonic()
        if name in last_shown and now - last_shown[name] < _LOG_SECONDS:
            return
        last_shown[name] = now
        count = f" {done:,}/{total:,}" if done > 1 else ""
        print(activity + count, file=sys.stderr, flush=True)

    return log


@contextmanager
def _bar() -> Iterator[Reporter]:
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

    columns = SpinnerColumn(), *Progress.get_default_columns()[:-1], TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=5) as bar:
        task = bar.add_task("Starting", total=None)
        yield lambda activity, done, total: bar.update(task, description=activity, completed=done, total=total or 1)

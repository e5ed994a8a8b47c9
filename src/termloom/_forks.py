"""Polars' threads do not survive a fork, and the child would wait for them for ever."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from termloom._errors import TermloomError

_had_threads = False  # when this process last forked
_lost_threads = False


def polars_is_stuck() -> bool:
    """Whether this process was forked from one in which Polars had started its threads."""
    return _lost_threads


def refuse_if_stuck() -> None:
    if _lost_threads:
        raise TermloomError(
            "This process was forked after Polars had been used, and so would hang. Start the workers with "
            'multiprocessing.get_context("spawn"), or use joblib. One fit or apply already uses every core.'
        )


def _before_fork() -> None:
    """Only Linux forks by default, and it lists a process's threads here."""
    global _had_threads
    for name in Path("/proc/self/task").glob("*/comm"):
        with suppress(OSError):  # the thread has just ended
            _had_threads = _had_threads or name.read_bytes() == b"polars-0\n"


def _in_child() -> None:
    global _lost_threads
    _lost_threads = _had_threads


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_child=_in_child)

"""Who does the work on shards: this process's threads, other processes here, or a cluster."""

from __future__ import annotations

import gc
import importlib
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any, TypeVar

from termloom import _disk
from termloom._pipeline.cluster import cluster
from termloom._store import RunFolder
from termloom._store.layout import STAGES

Value = TypeVar("Value")
Progress = Callable[[str, int, int], None]  # the activity, the steps done, and their total (0 if unknown)
_SHARDS_A_PROCESS = 4  # fewer would not repay its start
# Where psutil is installed, loky would take a worker's tables for a leak, start it again, and warn the user.
_ENVIRONMENT = {"POLARS_MAX_THREADS": "1", "LOKY_MAX_MEMORY_LEAK_SIZE": "1e12"}


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """`resources` closes them. `scheduler` is a Dask client, or its address."""

    def __init__(self, count: int | None, scheduler: Any, folder: RunFolder, resources: ExitStack) -> None:
        self.count, self.resources = count or cores(), resources
        self.threads = resources.enter_context(ThreadPoolExecutor(self.count))
        self._executor: Executor = self.threads
        self._slots = self.count
        if scheduler:
            self._executor, self._slots = resources.enter_context(
                cluster(scheduler, folder.path / STAGES, folder.versions)
            )

    def use_processes_if_large(self, shards: int) -> None:
        """Threads start sooner, but take turns at the Python in each shard."""
        count = min(self.count, shards // _SHARDS_A_PROCESS)
        if self._executor is self.threads and count > 1:
            import loky  # unlike multiprocessing, it never runs the user's script again

            pool = loky.ProcessPoolExecutor(count, initializer=_serve, initargs=(os.getpid(),), env=_ENVIRONMENT)
            self.resources.callback(pool.shutdown, kill_workers=True)
            self._executor, self._slots = pool, count

    def map(self, task: Callable[..., Value], calls: Iterable[tuple[Any, ...]]) -> Iterator[Value]:
        """Yield `task(*arguments)` for each of some calls in order, with few results waiting at a time."""
        waiting: deque[Future[Value]] = deque()
        try:
            for arguments in calls:
                waiting.append(self._executor.submit(task, *arguments))
                if len(waiting) >= 2 * self._slots:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        except BrokenExecutor:
            raise MemoryError("A worker process was killed, most likely for lack of memory.") from None
        finally:
            for future in waiting:
                future.cancel()


def _serve(parent: int) -> None:
    def leave_when_orphaned() -> None:
        _wait_for_end_of(parent)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    gc.set_threshold(200_000)
    threading.Thread(target=leave_when_orphaned, daemon=True).start()


def _wait_for_end_of(parent: int) -> None:
    if not _disk.WINDOWS:
        while os.getppid() == parent:
            time.sleep(0.5)
        return
    # Windows never changes a process's parent id, and in a virtual environment that is a launcher's.
    windows: Any = importlib.import_module("_winapi")
    try:
        windows.WaitForSingleObject(windows.OpenProcess(windows.SYNCHRONIZE, False, parent), windows.INFINITE)
    except PermissionError:  # it lives, and may not be watched
        threading.Event().wait()
    except OSError:  # it has ended already
        return

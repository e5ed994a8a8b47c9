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
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any, TypeVar

from termloom import _disk
from termloom._pipeline.cluster import cluster
from termloom._store import RunFolder
from termloom._store.layout import STAGES
from termloom._text.analyse import analyse

Value = TypeVar("Value")
Progress = Callable[[str, int, int], None]  # the activity, the steps done, and their total (0 if unknown)
_CHARACTERS_A_PROCESS = 2_000_000  # fewer would not repay its start
_SHORTEST_PAUSE = 0.15  # seconds between passes; background work that began in a shorter one would hold up the next
# Where psutil is installed, loky would take a worker's tables for a leak, start it again, and warn the user.
_ENVIRONMENT = {"POLARS_MAX_THREADS": "1", "LOKY_MAX_MEMORY_LEAK_SIZE": "1e12"}


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Abandoned(Exception):
    """Ends work in the background when its run has failed."""


class Workers:
    """`resources` closes them. `scheduler` is a Dask client, or its address."""

    def __init__(self, count: int | None, scheduler: Any, folder: RunFolder, resources: ExitStack) -> None:
        self.count, self.resources = count or cores(), resources
        self.threads = resources.enter_context(ThreadPoolExecutor(self.count))
        # Each executor with the calls that it has not finished. The first is this process, or else a cluster.
        self._executors: list[tuple[Executor, set[Future[Any]]]] = [(self.threads, set())]
        self._slots, self._is_cluster = self.count, bool(scheduler)
        if scheduler:
            executor, self._slots = resources.enter_context(cluster(scheduler, folder.path / STAGES, folder.versions))
            self._executors = [(executor, set())]

        self._background = resources.enter_context(ThreadPoolExecutor(1))
        self._state = threading.Condition()
        self._passes = 0  # that the foreground is making over the shards
        self._last_pass = 0.0
        self._is_awaited = self._is_over = False
        self._in_background = threading.local()
        resources.callback(self._end)

    def start_processes(self, characters: int) -> None:
        """Have as many processes as so much text repays. Threads start sooner, but take turns at the Python.

        This process is one of them, as it has its lists loaded already.
        """
        wanted = 1 if self._is_cluster else min(self.count, 1 + characters // _CHARACTERS_A_PROCESS)
        if wanted > len(self._executors) == 1:
            self._executors[0] = self.resources.enter_context(ThreadPoolExecutor(1)), set()
        while len(self._executors) < wanted:
            import loky  # unlike multiprocessing, it never runs the user's script again

            process = loky.ProcessPoolExecutor(1, initializer=_serve, initargs=(os.getpid(),), env=_ENVIRONMENT)
            self.resources.callback(process.shutdown, kill_workers=True)
            self.resources.callback(self._end)  # before its process is taken from under the background
            process.submit(_load_lists)
            self._executors.append((process, set()))
            self._slots = len(self._executors)

    def map(self, task: Callable[..., Value], calls: Iterable[tuple[int, tuple[Any, ...]]]) -> Iterator[Value]:
        """Yield `task(*arguments)` for each shard's number and arguments in order, with few results waiting at once."""
        waiting: deque[Future[Value]] = deque()
        is_background = getattr(self._in_background, "is_set", False)
        if not is_background:
            self._count_pass(1)
        try:
            for number, arguments in calls:
                if is_background and self._takes_spare_time():
                    waiting.append(self._submit(self._executors[1:], number, task, arguments))
                    while waiting:
                        yield waiting.popleft().result()
                    continue
                waiting.append(self._submit(self._executors, number, task, arguments))
                if len(waiting) >= 2 * self._slots:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            if not is_background:
                self._count_pass(-1)
            for future in waiting:
                future.cancel()

    def _submit(
        self,
        executors: list[tuple[Executor, set[Future[Any]]]],
        number: int,
        task: Callable[..., Value],
        arguments: Any,
    ) -> Future[Value]:
        """To the least busy executor. Of equals, to the one that had this shard before, and may still have it open."""
        usual = self._executors[number % len(self._executors)]
        executor, unfinished = min(executors, key=lambda one: (len(one[1]), one is not usual))
        future = executor.submit(task, *arguments)
        if len(self._executors) > 1:
            unfinished.add(future)
            future.add_done_callback(unfinished.discard)
        return future

    def elsewhere(self, task: Callable[..., Value], *arguments: Any) -> Future[Value]:
        """Begin one task beside this process's own work: in another process if there is one, or else on a thread."""
        if len(self._executors) == 1:
            return self.threads.submit(task, *arguments)
        return self._submit(self._executors[1:], 1, task, arguments)

    def meanwhile(self, work: Callable[[], object]) -> Callable[[], None]:
        """Begin some work whose shards go to the other processes while they would wait for this one.

        Call what is returned to have the work finished. With no other process, it is done at once.
        """
        if len(self._executors) == 1:
            work()
            return lambda: None

        def in_background() -> None:
            self._in_background.is_set = True
            work()

        def finish() -> None:
            self._set_awaited(True)
            future.result()
            self._set_awaited(False)

        future = self._background.submit(in_background)
        return finish

    def _takes_spare_time(self) -> bool:
        """Wait until the foreground makes no pass. Gives False if it now waits for the background instead."""
        with self._state:
            while not (self._is_over or self._is_awaited):
                left = None if self._passes else self._last_pass + _SHORTEST_PAUSE - time.monotonic()
                if left is not None and left <= 0:
                    break
                self._state.wait(left)
            if self._is_over:
                raise _Abandoned
            return not self._is_awaited

    def _count_pass(self, change: int) -> None:
        with self._state:
            self._passes += change
            self._last_pass = time.monotonic()
            self._state.notify_all()

    def _set_awaited(self, is_awaited: bool) -> None:
        with self._state:
            self._is_awaited = is_awaited
            self._state.notify_all()

    def _end(self) -> None:
        with self._state:
            self._is_over = True
            self._state.notify_all()


def _load_lists() -> None:
    """Do while the input is still being read what a new process would otherwise do at its first shard."""
    analyse(["The notes were read."])


def _serve(parent: int) -> None:
    def leave_when_orphaned() -> None:
        _wait_for_end_of(parent)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    gc.set_threshold(2_000_000)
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

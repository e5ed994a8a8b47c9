"""A Dask cluster as the executor of shards."""

from __future__ import annotations

import logging
import time
import uuid
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from termloom._disk import remove
from termloom._errors import TermloomError, import_extra
from termloom._store import forget_reopened

_PATIENCE = 10  # seconds
_PATIENCE_FOR_WORKERS = 60  # a nanny or a batch system may be starting others
_GO_ON = "the same command goes on from here."
_SCHEDULER_LOST = f"The connection to the Dask scheduler was lost. Start it again, and {_GO_ON}"


@contextmanager
def cluster(scheduler: Any, folder: Path, versions: dict[str, str]) -> Iterator[tuple[Executor, int]]:
    """An executor and its number of threads, given an address or the caller's own client, which stays open."""
    distributed = import_extra("distributed", "dask", "--scheduler")
    with ExitStack() as stack:
        client = scheduler
        if isinstance(scheduler, str):
            stack.enter_context(_silenced("distributed.client"))  # its tracebacks would bury our message
            client = stack.enter_context(_connect(distributed, scheduler))
        try:
            client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError:
            raise TermloomError("The Dask scheduler has no workers. Start some with `dask worker ADDRESS`.") from None
        _check_workers(client, folder, versions)
        try:
            yield _Cluster(client), sum(client.nthreads().values())
        except distributed.KilledWorker:
            raise TermloomError(
                "Dask workers keep dying on one shard. Give each more memory, then run the same command again."
            ) from None
        client.run(forget_reopened, on_error="ignore")


@contextmanager
def _silenced(name: str) -> Iterator[None]:
    logger = logging.getLogger(name)
    logger.disabled = True
    try:
        yield
    finally:
        logger.disabled = False


class _Cluster(Executor):
    """Dask's own executor would wait for ever once the last worker has gone."""

    def __init__(self, client: Any) -> None:
        self._client = client

    def submit(self, task: Any, /, *arguments: Any, **named: Any) -> Any:
        _check_scheduler(self._client)
        return _Shard(self._client, self._client.submit(task, *arguments, pure=False, **named))


@dataclass(frozen=True)
class _Shard:
    """As much of a future as `Workers.map` uses."""

    client: Any
    future: Any

    def result(self) -> Any:
        last_seen = time.monotonic()  # a worker
        while time.monotonic() - last_seen < _PATIENCE_FOR_WORKERS:
            try:
                return self.future.result(timeout=1)
            except (CancelledError, OSError):  # a timeout is an OSError too
                if self.future.status == "error":  # the task's own, such as a full disk
                    return self.future.result()
                if self.future.cancelled():
                    raise TermloomError(_SCHEDULER_LOST) from None
            if _has_workers(self.client):
                last_seen = time.monotonic()
        raise TermloomError(f"The Dask scheduler has lost all its workers. Start some, and {_GO_ON}")

    def cancel(self) -> None:
        self.future.release()  # this only leaves a message, and so needs no scheduler


def _check_scheduler(client: Any) -> None:
    if client.status != "running":
        raise TermloomError(_SCHEDULER_LOST)


def _has_workers(client: Any) -> bool:
    _check_scheduler(client)
    try:
        return bool(client.nthreads())
    except (CancelledError, OSError):
        raise TermloomError(_SCHEDULER_LOST) from None


def _connect(distributed: Any, address: str) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):  # versions are compared below, with a remedy
            return distributed.Client(address, timeout=_PATIENCE // 2, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError):
        raise TermloomError(
            f"No Dask scheduler answers at {address}. Check the address, and any TLS settings."
        ) from None


def _check_workers(client: Any, folder: Path, versions: dict[str, str]) -> None:
    probe = folder / f"probe{uuid.uuid4().hex}"

    # Nested, so that it travels whole and runs on a worker that lacks termloom.
    def inspect(path: str, names: list[str]) -> tuple[bool, dict[str, str]]:
        import os
        from importlib.metadata import distributions

        return os.access(path, os.W_OK), {
            name: next((d.version for d in distributions(name=name)), "none") for name in names
        }

    probe.touch()
    try:
        answers = client.run(inspect, str(probe), list(versions))
    except (OSError, TypeError, ValueError):
        raise TermloomError(
            "The Dask workers cannot run termloom's code. Give them this machine's Python and packages."
        ) from None
    finally:
        remove(probe)
    for worker, (visible, theirs) in answers.items():
        for name in (name for name in versions if theirs[name] != versions[name]):
            raise TermloomError(
                f"Worker {worker} has {name} {theirs[name]}, and this machine {versions[name]}. Make them match."
            )
        if not visible:
            raise TermloomError(
                f"Worker {worker} cannot write to {folder.parent}. Give -o a path on storage that all share."
            )

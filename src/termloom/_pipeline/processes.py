"""Worker processes on this machine. Threads start sooner, but take turns at the Python in each shard."""

from __future__ import annotations

import gc
import os
import signal
import threading
import time

from termloom._pipeline.job import Job

_SHARDS_A_PROCESS = 4  # fewer would not repay its start
# Where psutil is installed, loky would take a worker's tables for a leak, start it again, and warn the user.
_ENVIRONMENT = {"POLARS_MAX_THREADS": "1", "LOKY_MAX_MEMORY_LEAK_SIZE": "1e12"}


def use_processes_if_large(job: Job) -> None:
    count = min(job.workers, job.shards // _SHARDS_A_PROCESS)
    if job.executor is job.threads and count > 1:
        import loky  # unlike multiprocessing, it never runs the user's script again

        pool = loky.ProcessPoolExecutor(count, initializer=_serve, initargs=(os.getpid(),), env=_ENVIRONMENT)
        job.resources.callback(pool.shutdown, kill_workers=True)
        job.executor, job.slots = pool, count


def _serve(parent: int) -> None:
    def leave_when_orphaned() -> None:
        while os.getppid() == parent or os.name == "nt":  # there, a launcher stands between the two
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    gc.set_threshold(200_000)
    threading.Thread(target=leave_when_orphaned, daemon=True).start()

"""What every stage of one run shares: the folder, the settings, the executor and the progress display."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, TypeVar

from termloom._abbreviations.senses import Odds
from termloom._settings.edits import Edits
from termloom._settings.resolve import Settings
from termloom._store.folder import RunFolder
from termloom._store.result import Result
from termloom._store.stage import Stage
from termloom._text.tokens import Tokens

Value = TypeVar("Value")
Progress = Callable[[str, int, int], None]  # the activity, the steps done, and their total (0 if unknown)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass
class Job:
    folder: RunFolder
    settings: Settings
    edits: Edits
    progress: Progress
    threads: Executor  # on this machine
    workers: int
    executor: Executor  # for shards: the same threads, processes, or a cluster
    slots: int
    resources: ExitStack  # closed when the run ends
    stages: dict[str, Stage] = field(default_factory=dict)
    text_digests: list[str] = field(default_factory=list)  # of each shard's texts, once they are read
    themes: dict[str, list[str]] = field(default_factory=dict)
    earlier: Result | None = None  # the run that is being updated
    sample: Tokens | None = None  # once `sample_tokens` has read it
    weighed: dict[int, Odds] = field(default_factory=dict)  # by shard, between learning senses and resolving them

    @property
    def earlier_topics(self) -> bool:
        return self.earlier is not None and "topics" in self.earlier.stages

    @property
    def shards(self) -> int:
        return self.stages["corpus"].summary["shards"]

    def stage(self, name: str, *key: Any) -> Stage:
        """The stage that `key` (earlier stages, settings, plain values) determines. Reuse it if it is finished."""
        self.stages[name] = self.folder.stage(name, key)
        return self.stages[name]

    def map_shards(
        self, activity: str, task: Callable[..., Value], *arguments: Any, only: Sequence[int] | None = None
    ) -> Iterator[Value]:
        """Yield `task(shard, *arguments)` for each shard (or `only` some) in order, with few results waiting at a time.

        A task may run twice or on another machine: it is an idempotent module-level function of stages and
        settings.
        """
        waiting: deque[Future[Value]] = deque()
        shards, submitted = range(self.shards) if only is None else only, 0
        try:
            for done in range(len(shards)):
                self.progress(activity, done, len(shards))
                while submitted < len(shards) and len(waiting) < 2 * self.slots:
                    waiting.append(self.executor.submit(task, shards[submitted], *arguments))
                    submitted += 1
                yield waiting.popleft().result()
        except BrokenExecutor:
            raise MemoryError("A worker process was killed, most likely for lack of memory.") from None
        finally:
            for future in waiting:
                future.cancel()

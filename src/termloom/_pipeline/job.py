"""A run that is being made."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any, TypeVar

import polars as pl

from termloom._abbreviations.register import Register, register_of
from termloom._model import Model
from termloom._pipeline.workers import Progress, Workers
from termloom._query import Result
from termloom._settings.edits import Edits
from termloom._settings.resolve import Settings
from termloom._store import RunFolder, Shards, Stage
from termloom._store.layout import LAYOUT
from termloom._terms.kinds.contexts import Contexts, contexts_in
from termloom._terms.kinds.lists import known_kinds
from termloom._text.counts import add_up, base_counts

Value = TypeVar("Value")
_SLOW_STAGES = "text", "senses", "dictionary"  # if one must be made, other processes repay their start
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    """What was asked for is fixed. Only the stages grow, and the shards and the model with them."""

    folder: RunFolder
    workers: Workers
    progress: Progress
    settings: Settings
    edits: Edits
    shards: Shards
    themes: dict[str, list[str]] = field(default_factory=dict)
    earlier: Result | None = None  # the run that is being updated
    _unfinished: dict[str, Callable[[], None]] = field(default_factory=dict)  # by name: what finishes each

    @property
    def stages(self) -> dict[str, Stage]:
        return self.shards.stages

    @property
    def model(self) -> Model:
        return self.shards.model

    @property
    def earlier_topics(self) -> bool:
        return self.earlier is not None and "topics" in self.earlier.stages

    def stage(self, name: str, *settings: Any) -> Stage:
        """Add the stage that follows from some settings and the stages before it. It may be finished already."""
        self.finish(name, *LAYOUT[name].after)
        sources = [self.stages.get(source) for source in LAYOUT[name].after]
        stage = self.stages[name] = self.folder.stage(name, [sources, settings])
        _log.debug("%s the stage %s", "Reusing" if stage.finished else "Making", stage.path.name)
        if not stage.finished and name in _SLOW_STAGES:
            self.workers.start_processes(self.stages["corpus"].summary["characters"] or 0)
        return stage

    def meanwhile(self, name: str, work: Callable[[Job], object]) -> None:
        """Begin work that nothing needs yet, in the workers' spare time. It shows no progress."""
        quiet = replace(self, progress=lambda activity, done, total: None)
        self._unfinished[name] = self.workers.meanwhile(lambda: work(quiet))

    def finish(self, *names: str) -> None:
        """Wait for the work that was begun under some names, or else for all."""
        for name in [name for name in self._unfinished if name in names or not names]:
            self._unfinished.pop(name)()

    def map_shards(
        self,
        activity: str,
        task: Callable[..., Value],
        *arguments: Any,
        only: Sequence[int] | None = None,
        each: Callable[[int], tuple[Any, ...]] = lambda number: (),
    ) -> Iterator[Value]:
        """Yield `task(shard, *each(number), *arguments)` for all the shards, or `only` some, in order.

        A task may run twice or on another machine, so it is an idempotent function at the top of a module.
        """
        numbers = range(len(self.shards)) if only is None else only
        self.progress(activity, 0, len(numbers))
        calls = ((number, (task, self.shards, number, *each(number), *arguments)) for number in numbers)
        for done, value in enumerate(self.workers.map(_on_shard, calls), 1):
            self.progress(activity, done, len(numbers))
            yield value

    @cached_property
    def word_counts(self) -> pl.DataFrame:
        """The whole corpus's `count` and `in_prose` of each `text` and `lemma`, outside copied passages."""
        copied = (some.with_columns(-pl.col("count", "in_prose")) for some in self.shards.parts("copied_types"))
        return add_up(chain(self.shards.parts("types"), copied), "text", "lemma").filter(pl.col("count") > 0)

    @cached_property
    def base_counts(self) -> dict[str, int]:
        return base_counts(self.word_counts, self.model.speller)

    @cached_property
    def register(self) -> Register:
        return register_of(self.word_counts)

    @cached_property
    def kind_contexts(self) -> Future[Contexts] | None:
        """What the contexts of words say of their kinds, if the text is clinical. Asking for it begins the work."""
        return self.workers.elsewhere(_kind_contexts, self.shards) if self.register.clinical else None


def _kind_contexts(shards: Shards) -> Contexts:
    return contexts_in(shards.spelled_sample, known_kinds().heads)


def _on_shard(task: Callable[..., Value], shards: Shards, number: int, *arguments: Any) -> Value:
    return task(shards[number], *arguments)

"""A run's documents as shards whose tables are files of its stages."""

from __future__ import annotations

import threading
import uuid
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np
import polars as pl

from termloom._lazy import lazy
from termloom._model import Model, Shard, forget_outside_models
from termloom._store.layout import STAGE_OF, TABLES
from termloom._store.stage import Stage
from termloom._text.tokens import Tokens, concatenate

_MOST_KEPT_OPEN = 12  # a corpus of so few shards is read several times over while it is being fitted
_SAMPLED = 12  # shards, on which contexts and boilerplate are judged
_reopened: dict[str, Shards] = {}  # in a worker process: the shards of the run that it last had a task from


class StoredShard(Shard):
    def __init__(self, model: Model, stages: Mapping[str, Stage], number: int) -> None:
        self.model, self.stages, self.number = model, stages, number
        self._tables = {}

    def __getitem__(self, table: str) -> pl.DataFrame:
        if table not in self._tables:
            self._tables[table] = self.stages[STAGE_OF[table]].read(table, self.number)
        return self._tables[table]

    def __contains__(self, table: str) -> bool:
        return STAGE_OF[table] in self.stages

    def keep(self, tables: Mapping[str, pl.DataFrame]) -> None:
        for table, frame in tables.items():
            self._tables[table] = self.stages[STAGE_OF[table]].write(table, frame, self.number)

    @property
    def start(self) -> int:
        """The number of its first document in the whole run."""
        return sum(self.stages["corpus"].summary["sizes"][: self.number])

    @lazy
    def ids(self) -> pl.Series:
        return self["documents"]["document_id"]

    def with_ids(self, table: pl.DataFrame) -> pl.DataFrame:
        """A table with the `document_id` of each `document`."""
        return table.with_columns(self.ids.gather(table["document"]))


class Shards:
    """Every sharded table is cut at the same documents, in input order.

    While a run is being made, `stages` grows. Its shards and its model see each stage as it comes.
    """

    def __init__(self, stages: dict[str, Stage], model: Model, fitting: bool = False) -> None:
        self.stages, self.model, self._keeping = stages, model, fitting
        self._open: dict[int, StoredShard] = {}
        self._lock, self._name = threading.Lock(), uuid.uuid4().hex

    def __len__(self) -> int:
        return self.stages["corpus"].summary["shards"] if "corpus" in self.stages else 0

    def __iter__(self) -> Iterator[StoredShard]:
        return (self[number] for number in range(len(self)))

    def __getitem__(self, number: int) -> StoredShard:
        with self._lock:
            shard = self._open.get(number) or StoredShard(self.model, self.stages, number)
            if self._keeping and len(self) <= _MOST_KEPT_OPEN:
                self._open[number] = shard
        return shard

    def keep_open(self) -> bool:
        """For a reader that asks many questions. Gives whether there are few enough shards to be kept in memory."""
        self._keeping = True
        return len(self) <= _MOST_KEPT_OPEN

    def parts(self, table: str) -> Iterator[pl.DataFrame]:
        """A stored table, a shard at a time if it is sharded."""
        stage = self.stages[STAGE_OF[table]]
        return (stage.read(table, at) for at in (range(len(self)) if TABLES[table].sharded else [None]))

    @cached_property
    def starts(self) -> list[int]:
        """The number of each shard's first document in the whole run, and then the number of documents."""
        return list(accumulate(self.stages["corpus"].summary["sizes"], initial=0))

    @property
    def sampled(self) -> list[int]:
        """The numbers of some evenly spread shards."""
        return np.unique(np.linspace(0, len(self) - 1, min(len(self), _SAMPLED)).astype(int)).tolist()

    @cached_property
    def sample(self) -> Tokens:
        """The counted documents of those, as they were tagged. Near-copies are left out."""
        shards = map(self.__getitem__, self.sampled)
        return concatenate([shard.tagged.where(shard.originals[shard.tagged.document]) for shard in shards])

    @cached_property
    def spelled_sample(self) -> Tokens:
        """The same, with bases for lemmas."""
        return replace(self.sample, lemmas=self.model.speller.bases(self.sample.lemmas))

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, (self._name, dict(self.stages), replace(self.model, parts={}))


def _reopen(name: str, stages: dict[str, Stage], bare_model: Model) -> Shards:
    """A worker keeps its model and its open shards from one task of a run to the next."""
    shards = _reopened.get(name)
    if shards is None:
        shards = Shards(stages, replace(bare_model, parts=stages), fitting=True)
        forget_reopened()
        _reopened[name] = shards
    for stage_name, stage in stages.items():
        shards.stages.setdefault(stage_name, stage)
    return shards


def forget_reopened() -> None:
    """Drop a worker's notes, and the spaCy pipeline and encoder, which may be trained again before the next run."""
    _reopened.clear()
    forget_outside_models()

"""A finished run, as the report, the exports, the server and Python read it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypeVar

import polars as pl

from termloom._errors import TermloomError
from termloom._model import Model
from termloom._query.tables import PUBLIC_TABLES
from termloom._store import SavedRun, Shards
from termloom._store.layout import STAGE_OF

Value = TypeVar("Value")
_THREADS = 4


@dataclass(frozen=True, eq=False)
class Result(SavedRun):
    """A table may be named as users know it, or as a stage stores it."""

    @cached_property
    def model(self) -> Model:
        return Model(self.stages, self.settings.get("spacy"), self.settings.get("encoder"))

    @cached_property
    def shards(self) -> Shards:
        return Shards(self.stages, self.model)

    @property
    def public_tables(self) -> list[str]:
        return list(filter(self.has, PUBLIC_TABLES))

    def has(self, table: str) -> bool:
        stored = _stored_name(table)
        return STAGE_OF[stored] in self.stages and self.stages[STAGE_OF[stored]].holds(stored)

    def table(self, table: str) -> pl.DataFrame:
        return pl.concat(self.parts(table), rechunk=True)

    def parts(self, table: str) -> Iterator[pl.DataFrame]:
        """A table in pieces that fit in memory."""
        self.require(table)
        if table not in PUBLIC_TABLES:
            return self.shards.parts(table)
        public = PUBLIC_TABLES[table]
        return map(public.read, self.shards if public.sharded else [self])

    def scan(self, table: str) -> pl.LazyFrame:
        """A public table that is read only as far as it is used."""
        public, first = PUBLIC_TABLES[table], next(self.parts(table))

        def part(number: int) -> pl.DataFrame:
            return public.read(self.shards[number])

        numbers = range(1, len(self.shards) if public.sharded else 1)
        later = (pl.defer(partial(part, number), schema=first.schema) for number in numbers)
        return pl.concat([first.lazy(), *later], parallel=False)

    def map_shards(
        self, task: Callable[..., Value], *arguments: Any, only: Sequence[int] | None = None
    ) -> Iterator[Value]:
        """Yield `task(shard, *arguments)` for all the shards, or `only` some, in order. A few threads do the work."""
        with ThreadPoolExecutor(_THREADS) as threads:
            numbers = range(len(self.shards)) if only is None else only
            yield from threads.map(lambda number: task(self.shards[number], *arguments), numbers)

    def stored(self, table: str) -> pl.DataFrame:
        """A table that is not sharded, as its stage has it."""
        return self.stages[STAGE_OF[table]].read(table)

    @property
    def why_no_concepts(self) -> str:
        if self.model.has_concepts:
            return "it was made by an earlier release. Run it again"
        return "it was made without the clinical glossary. If these are clinical notes, give --glossary clinical"

    def require(self, table: str) -> None:
        """Raise an error that says why the run lacks a table, if it does."""
        if self.has(table):
            return
        stage = STAGE_OF[_stored_name(table)]
        if self.kind == "model":
            reason = "it is a model shared without its notes. Apply it to documents first"
        elif stage == "changes" and self.kind == "fit":
            reason = "it has no new documents. Use `termloom apply` or `termloom update`"
        elif stage in ("concept_counts", "values"):
            reason = self.why_no_concepts
        elif table.startswith("group"):
            reason = "it was made without --group-by or --date-column"
        elif stage == "changes" or table == "synonyms" or "topics" in self.stages:
            reason = "its model was fitted by an earlier release. Fit it again"
        else:
            reason = "it was made without topics. Use `termloom run`"
        raise TermloomError(f"This run has no {table} table: {reason}.")


def _stored_name(table: str) -> str:
    return PUBLIC_TABLES[table].needs if table in PUBLIC_TABLES else table

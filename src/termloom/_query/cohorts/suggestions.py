"""Completing a name that is being typed for a cohort."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import polars as pl

from termloom._concepts import vocabulary
from termloom._query.cohorts.finder import Finder
from termloom._query.values import measured_subjects
from termloom._values import AGE, DOSE, parts_of, spelling_of

_MOST, _MOST_TERMS = 8, 3
_ANY_WORD = "pain"
_COLUMNS = {"name": pl.String, "typed": pl.String, "kind": pl.String, "count": pl.Int64}


class Suggester:
    def __init__(self, finder: Finder) -> None:
        self._finder = finder

    @cached_property
    def _concepts(self) -> pl.DataFrame:
        """Each way in which a concept may be `typed`, with its `name` and the `count` that its criterion would have."""
        if not self._finder.meanings.has_concepts:
            return pl.DataFrame(schema=_COLUMNS)
        known = vocabulary()
        counts = self._finder.meanings.tree.table.select(
            "concept", count=pl.coalesce("present_patients", "present_documents")
        )
        concepts = known.concepts.with_row_index("row").filter(pl.col("kind") != "exception")
        concepts = concepts.join(counts, on="concept", how="left").with_columns(pl.col("count").fill_null(0))
        names = known.names.select(pl.col("row").cast(pl.UInt32), typed="name")
        return names.join(concepts, on="row", maintain_order="left").select(list(_COLUMNS)).cast(pl.Schema(_COLUMNS))

    @cached_property
    def _found(self) -> pl.DataFrame:
        return self._concepts.filter(pl.col("count") > 0)

    @cached_property
    def _terms(self) -> pl.DataFrame:
        """The run's terms that are of no concept. They have no count until they are searched for."""
        terms = self._finder.result.table("terms").filter(pl.col("concept").is_null())
        return terms.sort(-pl.col("frequency").cast(pl.Int64), "term").select(name="term", typed="term")

    def prepare(self) -> None:
        """Load what the first suggestion and the first search would wait for, while the user is still thinking."""
        self._finder.meanings.lookup.words(_ANY_WORD)
        self.names(_ANY_WORD)
        shards = self._finder.result.shards
        for shard in shards if shards.keep_open() else ():
            _ = shard.tokens

    def names(self, typed: str) -> list[dict[str, Any]]:
        """Concepts that have a name with words that begin as those typed, commonest first; and then other terms."""
        words = typed.lower().split()
        if not words:
            return []
        folded = pl.col("typed").str.to_lowercase()
        is_whole = folded == " ".join(words)
        begins = _has_words_that_begin(words)
        whole = self._concepts.filter(is_whole).sort("count", descending=True, maintain_order=True)
        is_own_name = pl.col("name").str.to_lowercase() == folded
        partly = self._found.filter(begins).sort(-pl.col("count"), ~is_own_name, maintain_order=True)
        concepts = pl.concat([whole, partly]).unique("name", keep="first", maintain_order=True).head(_MOST)
        rows = pl.concat([concepts, self._terms.filter(begins).head(_MOST_TERMS)], how="diagonal")
        if rows.is_empty():
            near = pl.DataFrame({"typed": self._finder.meanings.nearest(typed)}, {"typed": pl.String})
            rows = near.join(self._concepts, on="typed", how="left", maintain_order="left")
            rows = rows.with_columns(name=pl.coalesce("name", "typed"))
        return rows.unique("name", keep="first", maintain_order=True).to_dicts()

    @cached_property
    def _measures(self) -> pl.DataFrame:
        """Each way in which a subject of values may be `typed`, with its commonest unit's figures; commonest first."""
        table = measured_subjects(self._finder.result).filter(pl.col("name") != AGE)
        # A pair of numbers takes no bound, so only its parts are offered.
        table = table.filter(pl.Series([not parts_of(concept) for concept in table["concept"]], dtype=pl.Boolean))
        table = table.sort(pl.col("unit").is_null(), -pl.col("values"), "name")
        table = table.with_columns(pl.sum("values").over("name")).unique("name", keep="first", maintain_order=True)
        others = table.join(self._concepts.select("name", "typed"), on="name", maintain_order="left_right")
        return pl.concat([table.with_columns(typed="name"), others]).sort(-pl.col("values"), maintain_order=True)

    def measures(self, typed: str) -> list[dict[str, Any]]:
        """What these notes give values or doses of, with a `summary` of those. With nothing typed, the commonest."""
        words = typed.lower().split()
        rows = self._measures.filter(_has_words_that_begin(words))
        rows = rows.sort(pl.col("typed").str.to_lowercase() != " ".join(words), maintain_order=True)
        return [
            {
                "name": row["name"],
                "typed": row["typed"],
                "kind": "dose" if row["attribute"] == DOSE else None,
                "summary": f"{row['values']:,} found, median {row['median']:g} {spelling_of(row['unit'] or '')}",
            }
            for row in rows.unique("name", keep="first", maintain_order=True).head(_MOST).to_dicts()
        ]


def _has_words_that_begin(words: list[str]) -> pl.Expr:
    folded = pl.col("typed").str.to_lowercase()
    return pl.all_horizontal(True, *(folded.str.contains(rf"(^|\W){pl.escape_regex(word)}") for word in words))

"""A run of format 1, seen as the current format. Tables are converted as they are read; nothing on disk changes."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from termloom._abbreviations.integration import stays_in_capitals
from termloom._abbreviations.names import meaning, sense_key
from termloom._store.layout import LAYOUT, TABLES, conform
from termloom._store.stage import Stage
from termloom._text.spelling import Speller

Source = Callable[[int | None], pl.DataFrame]  # gives a table, or one shard of it
LATER_TABLES = "sections", "acronym_mentions", "synonyms"
_EDIT_WARNING = "An edit matches no"


@dataclass(frozen=True)
class _Converted(Stage):
    """A stage that has no folder. A column that format 1 did not have is null: its value is not known."""

    origin: Stage = field(compare=False)  # the old stage that has its arrays and warnings
    figures: dict[str, Any] = field(compare=False)
    sources: Mapping[str, Source] = field(compare=False)
    warnings: list[str] = field(compare=False)

    @cached_property
    def record(self) -> dict[str, Any]:
        return {
            "summary": {name: self.figures.get(name) for name in self.layout.summary},
            "warnings": [text for text in self.warnings if not text.startswith(_EDIT_WARNING)],
            "private_warnings": [text for text in self.warnings if text.startswith(_EDIT_WARNING)],
        }

    def holds(self, table: str) -> bool:
        return table in self.sources

    def read(self, table: str, shard: int | None = None, columns: list[str] | None = None) -> pl.DataFrame:
        frame = self.sources[table](shard)
        unknown = [pl.lit(None).alias(name) for name in TABLES[table].columns if name not in frame.columns]
        frame = conform(table, frame.with_columns(unknown))
        return frame if columns is None else frame.select(columns)

    def scan(self, table: str, shards: int | None = None) -> pl.LazyFrame:
        if shards is None:
            return self.read(table).lazy()
        schema = self.read(table, 0).schema
        return pl.concat(pl.defer(lambda at=at: self.read(table, at), schema=schema) for at in range(shards))  # type: ignore[misc]

    def read_array(self, name: str) -> np.ndarray:
        return self.origin.read_array(name)

    def copy_to(self, target: Stage) -> None:
        for table in self.sources:
            target.write(table, self.read(table))
        for name in self.layout.arrays:
            target.write_array(name, self.read_array(name))
        target.finish(**self.record)


def edits_of(old: Mapping[str, Stage]) -> dict[str, Any]:
    """The edits that made a run, which format 1 kept in three stages' summaries."""
    edits = old["dictionary"].summary["edits"] | {"acronyms": old["senses"].summary["edits"]}
    if "labels" in old:
        edits["topics"] = old["labels"].summary["edits"]
    return {name: value for name, value in edits.items() if value}


def migrated(old: Mapping[str, Stage]) -> dict[str, Stage]:
    """The stages that views and `apply` read, given a format 1 run's. A missing stage raises KeyError."""
    key = hashlib.sha256(" ".join(stage.path.name for stage in old.values()).encode()).hexdigest()[:16]
    stages: dict[str, Stage] = {}

    def add(name: str, origin: str, sources: dict[str, Source], warns: bool = True, **figures: Any) -> None:
        stage = old[origin]
        warnings = stage.record["warnings"] if warns else []
        stages[name] = _Converted(
            stage.path.with_name(f"{name}-{key}"), stage, stage.summary | figures, sources, warnings
        )

    def unchanged(origin: str, *tables: str) -> dict[str, Source]:
        return {table: _reader(old[origin], table) for table in tables}

    model = _Model(old)
    add("rules", "senses", {}, warns=False, cues={}, sections=[])
    add("words", "senses", unchanged("senses", "corrections"), warns=False)
    resolving: dict[str, Any] = {
        "glossary": False,
        "min_confidence": 0.5,
        "min_frequency": 2,
        "reads_definitions": True,
    }
    add("senses", "senses", {"senses": model.senses} | unchanged("senses", "profiles"), corrections=[], **resolving)
    add("dictionary", "dictionary", {"entries": model.entries, "forms": model.forms})
    names = {"named_terms": model.entries, "members": model.members} | unchanged("dictionary", "hierarchy")
    with_topics = "topics" in old
    if with_topics:
        every_word = old["vocabulary"].summary["published"]
        add(
            "vocabulary",
            "vocabulary",
            {"items": model.items, "phrases": model.phrases},
            content_words_only=not every_word,
            extra_stop_words=[],
        )
        add("context", "context", unchanged("context", "links", "neighbours"))
        add("topics", "topics", unchanged("topics", "trace", "topic_choice"), themes={}, blank_gets_prior=True)
        names |= {"vocabulary": model.items} | unchanged("labels", "topics")
        names["topic_map"] = lambda _: old["labels"].read("topics").select("topic_id", fitted_id="topic_id")
        names |= unchanged("topics", "topic_terms", "token_topics")
    named_topics = [topic["name"] for topic in edits_of(old).get("topics", [])]
    add("names", "labels" if with_topics else "dictionary", names, warns=with_topics, named_topics=named_topics)

    if "corpus" in old:
        add("corpus", "corpus", unchanged("corpus", "documents", "texts"))
        add("text", "text", {})
        present = {"terms": model.terms} | unchanged("markup", "variants", "acronyms", "mentions")
        present |= unchanged("text", "definitions")
        if with_topics:
            add("bags", "bags", unchanged("bags", "bags"))
            present |= unchanged("shares", "document_topics")
        if "groups" in old:
            present |= unchanged("groups", "groups", "group_topics", "group_terms")
        add("present", "markup", present)
    return {name: stages[name] for name in LAYOUT if name in stages}


def _reader(stage: Stage, table: str) -> Source:
    return lambda shard: stage.read(table, shard)


def _respelled(column: str, words: Mapping[str, str]) -> pl.Expr:
    return pl.col(column).str.split(" ").list.eval(pl.element().replace(dict(words))).list.join(" ")


@dataclass
class _Model:
    """The tables in which format 1 knew a term by its rank, a sense as "=17", and a term's token as "#42".

    Its edits are already part of them: a rejected term has no row, and merged terms are one.
    """

    old: Mapping[str, Stage]

    def senses(self, _: object = None) -> pl.DataFrame:
        """Its `prior` was a head start: 1 for a sense that always won, below 0 for one that needed its definition."""
        stage = self.old["senses"]
        table, speller = (
            stage.read("senses"),
            Speller.from_table(stage.read("corrections"), stage.summary["spelling_rules"]),
        )
        bases = speller.bases_of(table["long_form"].fill_null("").to_list())
        head_start, is_sense = pl.col("prior"), pl.col("long_form").is_not_null()
        ahead = (
            pl.when(head_start >= 1).then(1000).when(head_start > 0.01).then(3).otherwise(head_start >= 0) * is_sense
        )
        return table.with_columns(
            words=pl.Series([" ".join(words) or None for words in bases], dtype=pl.String),
            meanings=pl.Series(list(map(meaning, bases)), dtype=pl.String),
            type=pl.lit("noun"),
            cues=pl.lit(""),
            prior=ahead / (ahead.sum().over("acronym") + 1.2),
            weight=1.0,
        )

    def entries(self, _: object = None) -> pl.DataFrame:
        return self.old["dictionary"].read("entries").join(self._keys, on="term_id", maintain_order="left")

    def members(self, _: object) -> pl.DataFrame:
        return self.entries().with_columns(merged=False)

    def terms(self, _: object) -> pl.DataFrame:
        return self.old["markup"].read("terms").join(self._keys, on="term_id", maintain_order="left")

    def forms(self, _: object) -> pl.DataFrame:
        keys = {f"={row}": sense_key(words) for row, words in enumerate(self.senses()["words"]) if words}
        forms = self.old["dictionary"].read("forms").with_columns(_respelled("form", keys | self._lowered))
        in_capitals = {acronym.lower(): acronym for acronym in self._acronyms if stays_in_capitals(acronym)}
        forms = pl.concat([forms, forms.with_columns(_respelled("form", in_capitals))])
        return forms.unique("form", keep="first", maintain_order=True).join(
            self._keys, on="term_id", maintain_order="left"
        )

    def items(self, _: object) -> pl.DataFrame:
        stage = self.old["vocabulary"]
        table = stage.read("vocabulary").hstack(stage.read("items"))
        table = table.with_columns(word=pl.when(pl.col("term_id").is_null()).then("item"), negated=False)
        table = table.with_columns(pl.col("word").replace(self._lowered))
        return table.join(self._keys, on="term_id", how="left", maintain_order="left")

    def phrases(self, _: object) -> pl.DataFrame:
        return self._keys.filter(pl.col("term_id").is_in(self.old["vocabulary"].read_array("phrases").tolist()))

    @cached_property
    def _acronyms(self) -> list[str]:
        return self.old["senses"].read("senses")["acronym"].unique(maintain_order=True).to_list()

    @cached_property
    def _lowered(self) -> dict[str, str]:
        """Format 1 had another rule for which unresolved acronyms stay in capitals. CT did, and no longer does."""
        return {acronym: acronym.lower() for acronym in self._acronyms if not stays_in_capitals(acronym)}

    @cached_property
    def _keys(self) -> pl.DataFrame:
        from termloom._terms.keys import distinct_keys

        own = self.old["dictionary"].read("forms").unique("term_id", keep="first", maintain_order=True)
        return own.select("term_id", key=pl.Series(distinct_keys(own["words"].to_list()), dtype=pl.String))

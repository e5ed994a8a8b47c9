"""From format 1 to format 2.

Format 1 had no sections, three flags fewer, and other tokens. Its notes are read again for those, when they are asked
for. Its mentions stay as they were, and so do the two flags that they had.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np
import polars as pl

from termloom._abbreviations.audit import COUNTED_BY, count_uses
from termloom._abbreviations.integration import stays_in_capitals
from termloom._abbreviations.names import meaning, sense_key
from termloom._migrations.converted import Converted, Source, path_for, unchanged
from termloom._model import Model, Shard
from termloom._qualify.scopes import with_flags
from termloom._query import Result
from termloom._store import Stage, empty
from termloom._store.layout import TABLES
from termloom._terms.keys import distinct_keys
from termloom._text.counts import add_up
from termloom._text.spelling import Speller

_EDIT_WARNING = "An edit matches no"
_OLD_FLAGS = "negated", "uncertain"


def edits_of(old: Mapping[str, Stage]) -> dict[str, Any]:
    """The edits that made a run, which format 1 kept in three stages' summaries."""
    edits = old["dictionary"].summary["edits"] | {"acronyms": old["senses"].summary["edits"]}
    if "labels" in old:
        edits["topics"] = old["labels"].summary["edits"]
    return {name: value for name, value in edits.items() if value}


def migrated(run: Result) -> dict[str, Stage]:
    """The stages of format 2, given a run with those of format 1. A missing stage raises KeyError."""
    old, stages = run.stages, dict[str, Stage]()
    shards = old["corpus"].summary["shards"] if "corpus" in old else 0

    def add(name: str, origin: str, sources: dict[str, Source], warns: bool = True, **figures: Any) -> None:
        stage = old[origin]
        warnings = stage.record["warnings"] if warns else []
        private = [text for text in warnings if text.startswith(_EDIT_WARNING)]
        public = [text for text in warnings if text not in private]
        path, summary = path_for(name, old.values()), stage.summary | figures
        stages[name] = Converted(path, stage, sources, summary, public, private, shards)

    model = _OldModel(old)
    add("rules", "senses", {}, warns=False, cues={}, sections=[])
    add("words", "senses", unchanged(old["senses"], "corrections"), warns=False)
    resolving: dict[str, Any] = {
        "glossary": False,
        "min_confidence": 0.5,
        "min_frequency": 2,
        "reads_definitions": True,
    }
    add(
        "senses", "senses", {"senses": model.senses} | unchanged(old["senses"], "profiles"), corrections=[], **resolving
    )
    add("dictionary", "dictionary", {"entries": model.entries, "forms": model.forms})
    names = {"named_terms": model.entries, "members": model.members} | unchanged(old["dictionary"], "hierarchy")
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
        add("context", "context", unchanged(old["context"], "links", "neighbours"))
        topics = unchanged(old["topics"], "trace", "topic_choice")
        topics["best_tokens"] = lambda _: old["topics"].read("topic_terms")
        add("topics", "topics", topics, themes={}, blank_gets_prior=True)
        names |= {"vocabulary": model.items} | unchanged(old["labels"], "topics")
        names["topic_map"] = lambda _: old["labels"].read("topics").select("topic_id", fitted_id="topic_id")
        names |= unchanged(old["topics"], "topic_terms", "token_topics")
    named = [topic["name"] for topic in edits_of(old).get("topics", [])]
    labels = old["labels"].read("topics")["label"].to_list() if with_topics else []
    references = {label: topic for topic, label in enumerate(labels, 1) if label in named}
    figures = {"named_topics": named, "topic_labels": labels, "topic_references": references}
    add("names", "labels" if with_topics else "dictionary", names, with_topics, **figures)
    if "corpus" not in old:
        return stages

    notes = _OldNotes(old, Model(stages), model.keys)
    add("corpus", "corpus", unchanged(old["corpus"], "documents", "texts"))
    text = notes.read_again("tokens", "types", "headings", "sizes") | {"brackets": notes.brackets}
    add("text", "text", text, sections={}, shard_keys=[])
    screen = {table: lambda _, table=table: empty(table) for table in ("passages", "noise", "copied_types")}
    add("screen", "text", screen | {"copied_sizes": notes.copied_sizes}, warns=False, words=0, documents=0)
    add("abbreviations", "text", notes.read_again("uses") | {"sense_counts": cache(notes.sense_counts)}, warns=False)
    add("qualify", "text", {"scopes": notes.scopes}, warns=False)
    add("markup", "markup", {"spans": notes.spans, "found_variants": notes.variants}, warns=False)
    if run.kind != "apply":
        add("lexicon", "text", {}, warns=False)
    if with_topics:
        add("bags", "bags", unchanged(old["bags"], "bags"))
        add("shares", "shares", {"mixtures": lambda at: old["shares"].read("document_topics", at)})
    tables = dict.fromkeys(("terms", "variants", "acronyms"), old["markup"])
    if "groups" in old:
        tables |= dict.fromkeys(("groups", "group_topics", "group_terms"), old["groups"])
    stages["present"] = _Present(old["markup"].path, tables)
    return stages


@dataclass(frozen=True)
class _Present(Stage):
    """Format 2's stage of public tables, which format 1 kept in two."""

    holders: Mapping[str, Stage]

    def holds(self, table: str) -> bool:
        return table in self.holders

    def read(self, table: str, shard: int | None = None) -> pl.DataFrame:
        return self.holders[table].read(table)


class _OldNotes:
    """The annotations of the documents. `keys` has the key of each `term_id`."""

    def __init__(self, old: Mapping[str, Stage], model: Model, keys: pl.DataFrame) -> None:
        self._old, self._model, self._keys = old, model, keys
        self._shard = lru_cache(maxsize=2)(self._read)

    def _read(self, number: int) -> Shard:
        shard = Shard(self._model)
        shard.keep({table: self._old["corpus"].read(table, number) for table in ("documents", "texts")})
        self._model.annotate(shard, ["text", "abbreviations", "qualify"])
        return shard

    def read_again(self, *tables: str) -> dict[str, Source]:
        return {table: lambda at, table=table: self._shard(at)[table] for table in tables}  # type: ignore[misc]

    def _by_place(self, stage: str, table: str, number: int) -> pl.DataFrame:
        """An old table, with the place of each `document` in its shard."""
        places = self._old["corpus"].read("documents", number)["document_id",].with_row_index("document")
        return self._old[stage].read(table, number).join(places, on="document_id", maintain_order="left")

    def brackets(self, number: int) -> pl.DataFrame:
        return self._by_place("text", "definitions", number)

    def copied_sizes(self, number: int) -> pl.DataFrame:
        return self._old["corpus"].read("documents", number).with_columns(words=0, mostly=False)

    def sense_counts(self, _: None) -> pl.DataFrame:
        shards = map(self._shard, range(self._old["corpus"].summary["shards"]))
        return add_up((count_uses(shard["uses"]) for shard in shards), *COUNTED_BY)

    def variants(self, _: None) -> pl.DataFrame:
        variants = self._old["markup"].read("variants").join(self._keys, on="term_id", maintain_order="left")
        return variants.with_columns(pl.col("variant").str.to_lowercase())

    def spans(self, number: int) -> pl.DataFrame:
        mentions, tokens = self._by_place("markup", "mentions", number), self._shard(number).tokens
        owners, starts = mentions["document"].to_numpy().astype(np.int64) << 32, tokens.document.astype(np.int64) << 32
        first = np.searchsorted(starts | tokens.start, owners | mentions["start"].to_numpy(), "right") - 1
        stop = np.searchsorted(starts | tokens.start, owners | mentions["end"].to_numpy())
        places = {"first": first, "stop": stop, "sentence": tokens.sentence[first], "section": tokens.section[first]}
        return mentions.with_columns(**places).join(self._keys, on="term_id", maintain_order="left")

    def scopes(self, number: int) -> pl.DataFrame:
        """Today's scopes, but for those that would change an old mention's flag. An old flag has a scope of its own."""
        mentions = self._by_place("markup", "mentions", number).cast({"document": pl.Int32, "start": pl.Int32})
        scopes = self._shard(number)["scopes"].cast(dict(TABLES["scopes"].columns)).with_row_index()  # type: ignore[arg-type]
        for flag in _OLD_FLAGS:
            unflagged = mentions.filter(~pl.col(flag)).select("document", place="start")
            clashing = scopes.filter(flag=flag).join(unflagged, on="document")
            clashing = clashing.filter(pl.col("place").is_between("start", "end", "left"))
            scopes = scopes.join(clashing, on="index", how="anti", maintain_order="left")
            flagged = mentions.filter(flag).select("document", "start").unique(maintain_order=True)
            missed = with_flags(flagged, scopes).filter(~pl.col(flag))
            own = missed.select("document", "start", end=pl.col("start") + 1, flag=pl.lit(flag), closed=False)
            scopes = pl.concat([scopes, own], how="diagonal")
        return scopes.sort("flag", "document", "start")


def _respelled(column: str, words: Mapping[str, str]) -> pl.Expr:
    return pl.col(column).str.split(" ").list.eval(pl.element().replace(dict(words))).list.join(" ")


@dataclass
class _OldModel:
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
        return self.old["dictionary"].read("entries").join(self.keys, on="term_id", maintain_order="left")

    def members(self, _: object) -> pl.DataFrame:
        return self.entries().with_columns(merged=False)

    def forms(self, _: object) -> pl.DataFrame:
        keys = {f"={row}": sense_key(words) for row, words in enumerate(self.senses()["words"]) if words}
        forms = self.old["dictionary"].read("forms").with_columns(_respelled("form", keys | self._lowered))
        in_capitals = {acronym.lower(): acronym for acronym in self._acronyms if stays_in_capitals(acronym)}
        forms = pl.concat([forms, forms.with_columns(_respelled("form", in_capitals))])
        return forms.unique("form", keep="first", maintain_order=True).join(
            self.keys, on="term_id", maintain_order="left"
        )

    def items(self, _: object) -> pl.DataFrame:
        stage = self.old["vocabulary"]
        table = stage.read("vocabulary").hstack(stage.read("items"))
        table = table.with_columns(word=pl.when(pl.col("term_id").is_null()).then("item"), negated=False)
        table = table.with_columns(pl.col("word").replace(self._lowered))
        return table.join(self.keys, on="term_id", how="left", maintain_order="left")

    def phrases(self, _: object) -> pl.DataFrame:
        return self.keys.filter(pl.col("term_id").is_in(self.old["vocabulary"].read_array("phrases").tolist()))

    @cached_property
    def _acronyms(self) -> list[str]:
        return self.old["senses"].read("senses")["acronym"].unique(maintain_order=True).to_list()

    @cached_property
    def _lowered(self) -> dict[str, str]:
        """Format 1 had another rule for which unresolved acronyms stay in capitals. CT did, and no longer does."""
        return {acronym: acronym.lower() for acronym in self._acronyms if not stays_in_capitals(acronym)}

    @cached_property
    def keys(self) -> pl.DataFrame:
        own = self.old["dictionary"].read("forms").unique("term_id", keep="first", maintain_order=True)
        return own.select("term_id", key=pl.Series(distinct_keys(own["words"].to_list()), dtype=pl.String))

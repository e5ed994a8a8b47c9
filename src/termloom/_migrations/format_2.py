"""From format 2 to format 3.

Format 2 had a `present` stage with a copy of every annotation, and knew a term there by its rank. Its counts are kept,
by key. Its copies are not needed, but for the phrases that an edit added, which are found again.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache, partial
from typing import Any

import polars as pl

from termloom._migrations.converted import Converted, Source, path_for, unchanged
from termloom._model import Model, Shard
from termloom._query import Result
from termloom._query.counts import count_shard
from termloom._query.groups import Grouping
from termloom._store import Shards, Stage, empty
from termloom._store.layout import LAYOUT
from termloom._text.counts import add_up


def migrated(run: Result) -> dict[str, Stage]:
    """The stages of format 3, given a run with those of format 2. A missing stage raises KeyError."""
    old, stages = run.stages, dict(run.stages)
    model = Model(stages)
    shards = Shards(stages, model)

    def convert(name: str, origin: Stage, sources: Mapping[str, Source], warns: bool = True, **figures: Any) -> None:
        kept = unchanged(origin, *filter(origin.holds, LAYOUT[name].tables))
        warnings: list[list[str]] = [
            origin.record.get(kind, []) if warns else [] for kind in ("warnings", "private_warnings")
        ]
        path, summary = path_for(name, old.values()), origin.summary | figures
        stages[name] = Converted(path, origin, kept | dict(sources), summary, warnings[0], warnings[1], len(shards))

    convert("rules", old["rules"], {}, screens_text=bool(old["words"].summary.get("screens_text")))
    convert("words", old["words"], {})
    convert("dictionary", old["dictionary"], {}, reads_long_forms=False)
    titled = {table: partial(_titled, old["names"], table) for table in ("topics", "topic_tree")}
    names: dict[str, Source] = {table: source for table, source in titled.items() if old["names"].holds(table)}
    convert("names", old["names"], names | {"key_concepts": lambda _: empty("key_concepts")})
    if "topics" in old:
        convert("vocabulary", old["vocabulary"], {})
        convert("topics", old["topics"], {"title_choices": lambda _: empty("title_choices")})
    if "bags" in old:
        convert("bags", old["bags"], {"subjects": lambda _: empty("subjects")})
    if "corpus" in old:
        sizes = [part.height for part in shards.parts("documents")]
        numbered = [] if old["corpus"].summary["id_column"] else [[1, sum(sizes)]]
        revisions: dict[str, Any] = dict.fromkeys(("earlier_shards", "replaced", "unchanged", "withdrawn"), 0)
        convert("corpus", old["corpus"], {}, sizes=sizes, numbered=numbered, **revisions)
        markup, present = old["markup"], old["present"]
        marked: dict[str, Source] = {
            "spans": lambda at: markup.read("spans", at).with_columns(in_abbreviation=False),
            "found_concepts": lambda _: empty("found_concepts"),
        }
        convert("markup", markup, marked)
        if model.added_phrases.height:
            convert("additions", present, {"added_spans": lambda at: _added_spans(shards, at)}, warns=False)
        convert("counts", present, _counts(present, shards))
        if present.holds("groups"):
            convert("groups", present, {}, warns=False)
    return {name: stages[name] for name in LAYOUT if name in stages}


def _titled(names: Stage, table: str, _: None) -> pl.DataFrame:
    return names.read(table).with_columns(title="label")


def _added_spans(shards: Shards, number: int) -> pl.DataFrame:
    shard = Shard(shards.model)
    shard.tokens = shards[number].tokens
    return shards.model.annotate(shard, ["additions"])["added_spans"]


def _counts(present: Stage, shards: Shards) -> dict[str, Source]:
    def by_key(table: pl.DataFrame) -> pl.DataFrame:
        keys = shards.model.terms["term_id", "key"]
        return table.drop("key", strict=False).join(keys, on="term_id", how="left", maintain_order="left")

    @cache
    def group_counts(_: None) -> pl.DataFrame:
        grouping, counts = Grouping.of(shards), []
        for shard, start, stop in zip(shards, shards.starts, shards.starts[1:], strict=False):
            members = grouping.members_between(start, stop)
            counts.append(count_shard(shard, grouping.patients[start:stop], members, None).groups)
        return by_key(add_up(counts, "group", "term_id"))

    def keyed(table: str) -> Source:
        return lambda _: by_key(present.read(table))

    sources = {"term_counts": keyed("terms"), "variant_counts": keyed("variants"), "acronym_counts": keyed("acronyms")}
    if present.holds("groups"):
        sources |= {"distinctive_terms": keyed("group_terms"), "group_counts": group_counts}
    return sources

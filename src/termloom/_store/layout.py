"""The run folder's format, as data: its files, and its stages with their tables."""

from __future__ import annotations

import re
from typing import TypeVar

import polars as pl

from termloom._store import shown_stages, term_stages, topic_stages

Frame = TypeVar("Frame", pl.DataFrame, pl.LazyFrame)

FORMAT = 3
MANIFEST = "termloom.json"
LOCK = ".termloom"  # marks the folder as ours before there is a manifest
STAGES = "stages"
STAGE_RECORD = "stage.json"
REPORT = "report"
REPORT_WITHOUT_TEXT = "report-no-text"
EDITS = "edits"
READERS = "readers"  # a lock for each command that is reading the run
VERDICTS = "review/verdicts.jsonl"
COHORTS = "cohorts"  # the definitions that were made in the browser
KEPT_FILES = "lists"  # those that were given in Python as values
FITTED_RUN = "fitted_run"  # among an applied run's files, the run whose notes its model was fitted on
LIVE_EDITS = "edits/live.toml"  # what `termloom serve` was last asked for

# In the order in which they are made.
LAYOUT = {
    "corpus": term_stages.CORPUS,
    "rules": term_stages.RULES,
    "text": term_stages.TOKENS,
    "screen": term_stages.SCREEN,
    "words": term_stages.WORDS,
    "lexicon": term_stages.LEXICON,
    "senses": term_stages.SENSES,
    "abbreviations": term_stages.ABBREVIATIONS,
    "qualify": term_stages.QUALIFY,
    "concepts": term_stages.CONCEPTS,
    "index": term_stages.INDEX,
    "dictionary": term_stages.DICTIONARY,
    "markup": term_stages.MARKUP,
    "values": term_stages.VALUES,
    "vocabulary": topic_stages.VOCABULARY,
    "bags": topic_stages.BAGS,
    "context": topic_stages.CONTEXT,
    "vectors": topic_stages.VECTORS,
    "topics": topic_stages.TOPICS,
    "shares": topic_stages.SHARES,
    "baseline": topic_stages.BASELINE,
    "names": shown_stages.NAMES,
    "additions": shown_stages.ADDITIONS,
    "counts": shown_stages.COUNTS,
    "concept_counts": shown_stages.CONCEPT_COUNTS,
    "groups": shown_stages.GROUPS,
    "changes": shown_stages.CHANGES,
}
TABLES = {name: table for stage in LAYOUT.values() for name, table in stage.tables.items()}
STAGE_OF = {table: name for name, stage in LAYOUT.items() for table in stage.tables}
MODEL_STAGES = tuple(name for name, stage in LAYOUT.items() if stage.in_model)
TOPIC_STAGES = ("vocabulary", "bags", "context", "topics", "shares")
OPTIONAL_STAGES = (
    "concepts",
    "values",
    "concept_counts",
    "index",
    "vectors",
    "baseline",
    "additions",
    "groups",
    "changes",
)


def table_file(table: str, shard: int | None) -> str:
    return f"{table}.parquet" if shard is None else f"{table}-{shard:06}.parquet"


def conform(name: str, frame: Frame) -> Frame:
    """A frame with just the declared columns of a table, with their types. It fails if one is missing."""
    table = TABLES[name]
    declared = [pl.col(column).cast(kind) for column, kind in table.columns.items()]
    if table.further is None:
        return frame.select(declared)
    names = frame.collect_schema().names()
    kept = [column for column in names if column in table.columns or re.fullmatch(table.further, column, re.DOTALL)]
    return frame.with_columns(declared).select(kept)


def empty(name: str) -> pl.DataFrame:
    return pl.DataFrame(schema=TABLES[name].columns)

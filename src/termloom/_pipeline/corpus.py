"""The corpus stage: the documents, in shards."""

from __future__ import annotations

import shutil
from typing import Any

import polars as pl

from termloom._corpus.columns import find_column
from termloom._corpus.dates import parse_dates
from termloom._corpus.records import Log
from termloom._corpus.shards import Sharder
from termloom._corpus.sources import read_source
from termloom._errors import TermloomError
from termloom._pipeline.job import Job
from termloom._present.groups import check_groups
from termloom._store.layout import LOCK
from termloom._store.stage import Stage


def read_corpus(job: Job, source: Any, allow_empty: bool = False) -> None:
    settings, log = job.settings.reading, Log()
    sharder, incoming = Sharder(settings.date_column), job.folder.scratch("corpus")
    try:
        documents = read_source(source, settings, log, incoming.path, LOCK)
        for shard, (rows, texts) in enumerate(sharder.shards(documents)):
            job.progress(f"Reading ({sharder.counts['documents']:,} documents)", 0, 0)
            incoming.write("documents", rows, shard)
            incoming.write("texts", texts, shard)
        if not sharder.counts["documents" if allow_empty else "distinct"]:
            skipped = "".join(f" Skipped {kind}: {count}." for kind, count in log.skipped.items())
            raise TermloomError(f"The input holds no usable text.{skipped} Check the path and --text-column.")
        columns = list(sharder.columns.values())
        group_column = settings.group_by and find_column(settings.group_by, columns, "--group-by", "the metadata")
        date_column = settings.date_column and find_column(
            settings.date_column, columns, "--date-column", "the metadata"
        )
        dates = parse_dates(sharder.date_places, settings.date_order)
        kinds = "documents", "distinct", "duplicates", "empty", "shards"
        summary: dict[str, Any] = {kind: sharder.counts[kind] for kind in kinds}
        summary |= {"files": log.files, "skipped": dict(log.skipped), "text_column": None, "id_column": None}
        summary |= log.columns | {"group_column": group_column, "date_column": date_column}

        if group_column:
            check_groups(_values(incoming, group_column, summary["shards"]))

        job.text_digests = sharder.text_digests
        stage = job.stage("corpus", sharder.digest.hexdigest(), summary, settings.date_order)
        if not stage.finished:
            for shard in range(summary["shards"]):
                rows = incoming.read("documents", shard)
                rows = rows.with_columns(pl.lit(None, pl.String).alias(name) for name in columns if name not in rows)
                if date_column:
                    rows = rows.with_columns(
                        pl.col(date_column).replace_strict(dates, default=None, return_dtype=pl.Date)
                    )
                stage.write("documents", rows, shard)
                stage.take("texts", shard, incoming)
            warnings = [f"Skipped {kind}: {count:,}." for kind, count in log.skipped.items() if kind != "hidden files"]
            if broken := sharder.counts["broken_characters"]:
                warnings.append(f"Broken characters (half a surrogate pair) were replaced: {broken:,}.")
            stage.finish(summary, warnings)
    finally:
        shutil.rmtree(incoming.path, ignore_errors=True)


def _values(incoming: Stage, column: str, shards: int) -> pl.Series:
    """The distinct values of a metadata column, which the first shards may lack."""
    parts = (incoming.read("documents", shard) for shard in range(shards))
    return pl.concat(part[column].unique() for part in parts if column in part).unique()

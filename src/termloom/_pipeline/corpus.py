"""The corpus stage: the documents, in shards."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import polars as pl

from termloom._corpus.dates import When, parse_dates, with_dates
from termloom._corpus.names import column_key, find_column, listed, unique_names
from termloom._corpus.patients import alike_ids, names_nobody
from termloom._corpus.records import Document, Log
from termloom._corpus.shards import Sharder
from termloom._corpus.shifts import shifts_table
from termloom._corpus.sources import read_source
from termloom._disk import discard
from termloom._errors import TermloomError
from termloom._pipeline.merging import Batch, batch_settings, merge
from termloom._pipeline.workers import Progress
from termloom._query import Result
from termloom._query.groups import check_groups
from termloom._settings.reading import ReadSettings
from termloom._store import RunFolder, Stage
from termloom._store.layout import LOCK

_INPUTS_NAMED = 3
_MOSTLY_TEXT = ".csv", ".tsv", ".jsonl"  # the size of such a file tells how much text is to come


def read_corpus(
    folder: RunFolder,
    source: Any,
    settings: ReadSettings,
    progress: Progress,
    on_characters: Callable[[int], None],
    usual_patient_column: str | None,
    earlier: Result | None = None,
    allow_empty: bool = False,
) -> Stage:
    """Read `source` into shards, after those of an `earlier` run. With `allow_empty`, they may all be blank.

    The `usual_patient_column`, that of an earlier run, is used if these documents have it too. `on_characters`
    is told how much text there is, as that becomes known.
    """
    files = None if earlier else _plain_files(source)
    read_from = files and folder.digest([files, list(map(str, files)), settings, usual_patient_column, allow_empty])
    for stage in folder.finished_stages("corpus") if read_from else ():
        if stage.summary.get("read_from") == read_from:
            return stage
    on_characters(sum(path.stat().st_size for path in files or () if path.suffix in _MOSTLY_TEXT))
    log, sharder = Log(), Sharder(settings.date_column)
    incoming, merged = folder.scratch("corpus"), folder.scratch("corpus-merged")
    old = (
        Batch.of(earlier.stages["corpus"], earlier.shards.parts("documents"), earlier.summary["corpus"])
        if earlier
        else None
    )
    try:
        progress("Reading", 0, 0)
        numbered: list[list[int]] = []
        documents = _numbered_after(old, read_source(source, settings, log, incoming.path, LOCK), numbered)
        for shard, (rows, texts) in enumerate(sharder.shards(documents)):
            progress(f"Reading ({sharder.counts['documents']:,} documents so far)", 0, 0)
            on_characters(sharder.counts["characters"])
            incoming.write("documents", rows, shard)
            incoming.write("texts", texts, shard)
        if not (sharder.counts["documents"] or (old and (log.withdrawn or log.superseded))):
            raise no_text(log)
        progress(f"Read {sharder.counts['documents']:,} documents", 0, 0)
        metadata, places = list(sharder.columns.values()), sharder.date_places
        if earlier and old:
            settings = batch_settings(settings, earlier.settings, old, metadata)
            if settings.date_column and settings.date_column != sharder.date_column:
                column = find_column(settings.date_column, metadata, "--date-column", "the metadata")
                values = _values(incoming, column, len(sharder.sizes)).drop_nulls().sort()
                places = dict.fromkeys(values, f"The new documents' column {column!r}")
        dates = parse_dates(places, settings.date_order)
        log.patient_column = log.patient_column or usual_patient_column
        summary = _counts(sharder, log) | column_roles(metadata, dates, settings, log)
        summary |= {"sizes": sharder.sizes, "text_digests": sharder.text_digests, "may_be_empty": allow_empty}
        summary |= {"numbered": numbered, "earlier_shards": 0, "replaced": 0, "unchanged": 0, "withdrawn": 0}

        if patient := summary["patient_column"]:
            nobody = _values(incoming, patient, summary["shards"]).to_frame("id").filter(names_nobody(pl.col("id")))
            if nobody.height:
                log.notices.append(f"Notes whose patient is {listed(nobody['id'].sort())} have no patient.")

        read, digest, parts = incoming, sharder.digest.hexdigest(), _typed_rows(incoming, metadata, dates, summary)
        if old or any(map(sharder.has, log.withdrawn)):
            summary, digest = merge(old, Batch.of(incoming, parts, summary), settings.date_order, log, merged)
            read, parts = merged, (merged.read("documents", shard) for shard in range(summary["shards"]))
        summary["read_from"] = read_from
        summary["characters"] = sharder.counts["characters"] + (
            earlier.summary["corpus"]["characters"] or 0 if earlier else 0
        )
        if not summary["documents" if allow_empty else "distinct"]:
            raise no_text(log)
        if summary["group_column"]:
            check_groups(_values(read, summary["group_column"], summary["shards"]))
        if patient := summary["patient_column"]:
            log.notices += alike_ids(_values(read, patient, summary["shards"]).cast(pl.String))

        warnings = []
        if broken := sharder.counts["broken_characters"]:
            warnings.append(f"Broken characters (half a surrogate pair) were replaced: {broken:,}.")
        shifts = _shifts(log, sharder, earlier)
        if shifts.height:
            digest += hashlib.blake2b(shifts.write_csv().encode()).hexdigest()
            shifts = shifts.filter(
                pl.col("document_id").is_in(_values(read, "document_id", summary["shards"]).implode())
            )
        stage = folder.stage("corpus", [digest, summary, settings.date_order, log.warnings()])
        if stage.finished:
            return stage
        for shard, rows in enumerate(parts):
            stage.write("documents", rows, shard)
            stage.take("texts", shard, read)
        if shifts.height:
            stage.write("shifts", shifts)
        # The log names files, which may be named after patients, so it goes with the warnings that are never shared.
        stage.finish(summary, warnings, private_warnings=log.warnings())
        return stage
    finally:
        for scratch in incoming, merged:
            discard(scratch.path)


def _plain_files(source: Any) -> list[Path] | None:
    """The files that a source names, if it is nothing else. A rerun on the same ones need not read them again."""
    paths = list(source) if isinstance(source, list | tuple) else [source]
    if paths and all(isinstance(path, Path) and path.is_file() for path in paths):
        return paths
    return None


def _shifts(log: Log, sharder: Sharder, earlier: Result | None) -> pl.DataFrame:
    """The shifts of the new documents, and of the earlier ones that were not read again."""
    shifts = shifts_table({one: rows for one, rows in log.shifts.items() if one not in log.unread})
    if not (earlier and earlier.has("shifts")):
        return shifts
    old = earlier.stored("shifts")
    stays = [one in log.unread or not sharder.has(one) for one in old["document_id"]]
    return pl.concat([old.filter(stays), shifts])


def no_text(log: Log) -> TermloomError:
    message = ["The input holds no usable text.", *log.skip_warnings(), "Check the path and --text-column."]
    return TermloomError(" ".join(message))


def _numbered_after(old: Batch | None, documents: Iterable[Document], ranges: list[list[int]]) -> Iterator[Document]:
    """Documents with no ids of their own go on from the earlier run's highest number. `ranges` gets their range."""
    last = 0
    if old:
        numbers = old.rows["document_id"].cast(pl.Int64, strict=False).drop_nulls()
        last = int(numbers.to_numpy().max(initial=0))
    for document in documents:
        if document.id and document.numbered:
            number = last + int(document.id)
            ranges[:] = [[last + 1, number]]
            document = document._replace(id=str(number))
        yield document


def _typed_rows(
    incoming: Stage, metadata: list[str], dates: dict[str, When | None], summary: dict[str, Any]
) -> Iterator[pl.DataFrame]:
    """Each shard's documents, with every column of the metadata, and with dates in the date column."""
    for shard in range(summary["shards"]):
        rows = incoming.read("documents", shard)
        rows = rows.with_columns(pl.lit(None, pl.String).alias(name) for name in metadata if name not in rows)
        if patient := summary["patient_column"]:
            rows = rows.with_columns(pl.when(~names_nobody(pl.col(patient))).then(pl.col(patient)))
        if group := summary["group_column"]:  # macOS may store a letter and its accent as two characters
            rows = rows.with_columns(pl.col(group).str.normalize("NFC"))
        if summary["date_column"]:
            rows = with_dates(rows, dates, summary["date_column"], summary["precision_column"])
        yield rows


def _counts(sharder: Sharder, log: Log) -> dict[str, Any]:
    counts = {kind: sharder.counts[kind] for kind in ("documents", "distinct", "duplicates", "empty", "shards")}
    inputs = log.inputs[:_INPUTS_NAMED] + (["others"] if len(log.inputs) > _INPUTS_NAMED else [])
    met = {"inputs": inputs, "files": log.files, "left_out": log.left_out, "skipped": dict(log.skipped)}
    return counts | met | {"encodings": sorted(log.encodings)}


def column_roles(
    metadata: list[str], dates: dict[str, When | None], settings: ReadSettings, log: Log
) -> dict[str, Any]:
    """Which column served for what. One text column is `text_column`, and several are `text_columns`."""

    def named(wanted: str | None, flag: str) -> str | None:
        return find_column(wanted, metadata, flag, "the metadata") if wanted else None

    patient_column = named(settings.patient_column, "--patient-column")
    for usual in filter(None, (log.patient_column, log.likely_patient_column)):
        patient_column = patient_column or next((n for n in metadata if column_key(n) == column_key(usual)), None)
    lacks_months = any(when and when.precision in ("quarter", "year") for when in dates.values())
    return {
        "text_column": log.text_columns[0] if len(log.text_columns) == 1 else None,
        "text_columns": log.text_columns if len(log.text_columns) > 1 else [],
        "id_column": log.id_column,
        "patient_column": patient_column,
        "group_column": named(settings.group_by, "--group-by"),
        "date_column": named(settings.date_column, "--date-column"),
        "precision_column": unique_names([*metadata, "date_precision"])[-1] if lacks_months else None,
    }


def _values(incoming: Stage, column: str, shards: int) -> pl.Series:
    """The distinct values of a metadata column, which the first shards may lack."""
    parts = (incoming.read("documents", shard) for shard in range(shards))
    return pl.concat(part[column].unique() for part in parts if column in part).unique()

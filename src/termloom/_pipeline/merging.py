"""Joining new documents to an earlier run's: their columns, and the notes that are corrected or withdrawn."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

import polars as pl

from termloom._corpus.dates import parse_dates, with_dates
from termloom._corpus.names import column_key, unique_names
from termloom._corpus.records import Log
from termloom._corpus.shards import Sharder
from termloom._errors import TermloomError
from termloom._settings.reading import ReadSettings
from termloom._store import Stage

# The setting that names the column of each role. The text and the id have one place in every run already.
_ROLES = {"patient_column": "patient_column", "group_column": "group_by", "date_column": "date_column"}
# While two batches are joined, the precision of each date goes by this name, which the reader gives to no column.
_PRECISION = "^date precision"


@dataclass(frozen=True)
class Batch:
    """Some shards of documents. Their ids and metadata are in memory, and their texts stay in the `stage`."""

    stage: Stage
    rows: pl.DataFrame
    summary: dict[str, Any]

    @classmethod
    def of(cls, stage: Stage, parts: Iterator[pl.DataFrame], summary: dict[str, Any]) -> Batch:
        rows = pl.concat([pl.DataFrame(schema={"document_id": pl.String}), *parts], how="diagonal_relaxed")
        if name := summary["precision_column"]:
            rows = rows.rename({name: _PRECISION})
        elif name := summary["date_column"]:
            rows = rows.with_columns(pl.when(pl.col(name).is_not_null()).then(pl.lit("day")).alias(_PRECISION))
        return cls(stage, rows.drop("duplicate_of", strict=False), summary)

    def shards(self) -> Iterator[pl.DataFrame]:
        sizes = self.summary["sizes"]
        return map(self.rows.slice, accumulate(sizes, initial=0), sizes)

    def notes(self, ids: set[str]) -> dict[str, tuple[dict[str, Any], bytes | None]]:
        """By id, the metadata of some documents and a digest of their text, which is None for a blank one."""
        found, wanted = {}, _among(ids)
        for shard, rows in enumerate(self.shards()):
            if (rows := rows.filter(wanted)).height:
                texts = self.stage.read("texts", shard).filter(wanted)["text"]
                for row, text in zip(rows.iter_rows(named=True), texts, strict=True):
                    found[row["document_id"]] = row, hashlib.blake2b(text.encode()).digest() if text.strip() else None
        return found


def batch_settings(settings: ReadSettings, earlier: dict[str, Any], old: Batch, columns: list[str]) -> ReadSettings:
    """The settings with the columns that the new documents really have. `earlier` is the earlier run's settings.

    A name that is carried on from that run gives way to the run's own name for the column, or to none.
    """
    keys, found = set(map(column_key, columns)), {}
    for role, setting in _ROLES.items():
        asked = getattr(settings, setting)
        if asked in (None, earlier.get(setting)):
            names = asked, old.summary[role]
            found[setting] = next((name for name in names if name and column_key(name) in keys), None)
    return replace(settings, **found)


def merge(old: Batch | None, new: Batch, date_order: str | None, log: Log, target: Stage) -> tuple[dict[str, Any], str]:
    """Write the documents that stand into `target`, the earlier ones first. Gives their summary and their digest."""
    summary, dropped_old, dropped_new = dict(new.summary), set[str](), set[str]()
    retracted = log.withdrawn
    if old:
        old, new = _with_same_columns(old, new, date_order, log)
        summary |= _joined_summary(old.summary, new.summary)
        retracted = _newly_superseded(old, log) | retracted
    withdrawn = {one for batch in (old, new) if batch for one in _retracted_in(batch, retracted, log)}
    if old:
        repeated, replaced, emptied = _collisions(old, new, withdrawn, log)
        new = _with_inherited_columns(new, old, replaced)
        withdrawn |= emptied
        dropped_old, dropped_new = replaced, repeated
        summary |= {"replaced": len(replaced), "unchanged": len(repeated)}
        if replaced:
            log.doubts["Earlier notes that were replaced by a new one with their id"] = len(replaced)
    if withdrawn:
        log.doubts["Notes that were withdrawn or superseded, and are left out"] = len(withdrawn)

    batches = [(batch, ids | withdrawn) for batch, ids in ((old, dropped_old), (new, dropped_new)) if batch]
    columns = pl.concat([batch.rows.clear() for batch, _ in batches], how="diagonal_relaxed")
    metadata = [name for name in columns.columns if name not in ("document_id", _PRECISION)]
    is_coarse = any(_lacks_months(batch.rows.filter(~_among(ids))) for batch, ids in batches)
    precision = unique_names([*metadata, "date_precision"])[-1] if is_coarse else None
    shown = ["document_id", *metadata, *([pl.col(_PRECISION).alias(precision)] if precision else [])]
    columns = columns.select("document_id", *metadata).with_columns(pl.lit(None, pl.String).alias(_PRECISION))

    sharder = Sharder(None)
    for batch, ids in batches:
        summary["earlier_shards"] = len(sharder.sizes)  # the new batch comes last
        stays = ~_among(ids)
        for shard, rows in enumerate(batch.shards()):
            kept, number = pl.concat([columns, rows.filter(stays)], how="diagonal_relaxed"), len(sharder.sizes)
            if kept.is_empty():
                continue
            texts = batch.stage.read("texts", shard).filter(stays)
            target.write("documents", sharder.recount(kept.select(shown), texts["text"]), number)
            target.write("texts", texts, number)
    counts = {kind: sharder.counts[kind] for kind in ("documents", "distinct", "duplicates", "empty", "shards")}
    summary |= counts | {"sizes": sharder.sizes, "text_digests": sharder.text_digests}
    return summary | {"precision_column": precision, "withdrawn": len(withdrawn)}, sharder.digest.hexdigest()


def _among(ids: Iterable[str]) -> pl.Expr:
    return pl.col("document_id").is_in(pl.Series(list(ids), dtype=pl.String).implode())


def _lacks_months(rows: pl.DataFrame) -> bool:
    return _PRECISION in rows and rows[_PRECISION].is_in(["quarter", "year"]).any()


def _with_same_columns(old: Batch, new: Batch, date_order: str | None, log: Log) -> tuple[Batch, Batch]:
    """Both batches, with the new one's columns under the earlier one's names, and one column for each role."""
    known = {column_key(name): name for name in old.rows.columns if name != _PRECISION}
    names = {name: known.get(column_key(name), name) for name in new.rows.columns if name != _PRECISION}
    rows, roles, moved = new.rows.rename(names), {}, {}
    for role, setting in _ROLES.items():
        ours, theirs = old.summary[role], names.get(new.summary[role])
        what, flag = role.removesuffix("_column"), "--" + setting.replace("_", "-")
        if ours and not theirs and rows.height:
            log.notices.append(
                f"The new documents have no column {ours!r}, so they have no {what}. "
                f"If theirs has another name, update again with {flag}."
            )
        if theirs and not ours and theirs not in old.rows:
            log.notices.append(f"The earlier documents have no column {theirs!r}, so they have no {what}.")
        # A column that both batches have takes over the role. Any other is the same column under another name.
        if ours and theirs and theirs not in old.rows:
            moved[ours], roles[role] = theirs, ours
        else:
            roles[role] = theirs or ours
    if old.summary["id_column"] and new.summary["numbered"]:
        log.notices.append(
            f"The new documents have no column {old.summary['id_column']!r}, so they are numbered and replace none. "
            "If their ids have another name, update again with --id-column."
        )
    displaced = [name for name in moved if name in rows and name not in moved.values()]
    if displaced:
        spare = unique_names([*rows.columns, *(f"input_{name}" for name in displaced)])[rows.width :]
        rows = rows.rename(dict(zip(displaced, spare, strict=True)))
        log.notices += [
            f"The new documents' column {a!r} is kept as {b!r}." for a, b in zip(displaced, spare, strict=True)
        ]
    rows = rows.with_columns(pl.col(theirs).alias(ours) for ours, theirs in moved.items())
    rows = rows.drop({*moved.values()} - {*roles.values()})

    earlier_rows, date = old.rows, roles["date_column"]
    if date != old.summary["date_column"]:
        earlier_rows = earlier_rows.drop(_PRECISION, strict=False).cast(pl.String)
        if date in earlier_rows:
            places = dict.fromkeys(earlier_rows[date].drop_nulls(), f"The earlier run's column {date!r}")
            earlier_rows = with_dates(earlier_rows, parse_dates(places, date_order), date, _PRECISION)
    return Batch(old.stage, earlier_rows, old.summary | roles), Batch(new.stage, rows, new.summary | roles)


def _joined_summary(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    """What was skipped in either batch is missing from the run, and the headings of both stand in its texts."""
    skipped = {
        kind: old["skipped"].get(kind, 0) + new["skipped"].get(kind, 0) for kind in old["skipped"] | new["skipped"]
    }
    return {
        **{role: new[role] for role in _ROLES},
        "text_columns": list(dict.fromkeys([*(old["text_columns"] or []), *new["text_columns"]])),
        "skipped": skipped,
        "numbered": old["numbered"] + new["numbered"],
    }


def _newly_superseded(old: Batch, log: Log) -> dict[str, str | None]:
    """The superseded notes, but for those that the run was made with although they were superseded already."""
    known = set(old.rows.filter(status="superseded")["document_id"]) if "status" in old.rows else set()
    return {identifier: subject for identifier, subject in log.superseded.items() if identifier not in known}


def _retracted_in(batch: Batch, retracted: dict[str, str | None], log: Log) -> Iterator[str]:
    """The ids in a batch that the input retracts. Another patient's note with such an id is another note."""
    rows = batch.rows.filter(_among(retracted))
    for row in rows.iter_rows(named=True):
        subject, claimed = row.get("subject"), retracted[row["document_id"]]
        if subject and claimed and subject != claimed:
            log.doubts["Notes that are kept, since what withdraws them names another patient"] += 1
        else:
            yield row["document_id"]


def _collisions(old: Batch, new: Batch, withdrawn: set[str], log: Log) -> tuple[set[str], set[str], set[str]]:
    """Of the ids that both batches have: those that bring nothing new, a correction, and a blank that withdraws."""
    ids = set(new.rows.join(old.rows, on="document_id", how="semi")["document_id"]) - withdrawn
    repeated, replaced, emptied = set[str](), set[str](), set[str]()
    before, patient = old.notes(ids), new.summary["patient_column"]
    for identifier, (row, text) in new.notes(ids).items():
        old_row, old_text = before[identifier]
        is_same_text = text == old_text or identifier in log.unread
        if patient in old_row and old_row[patient] != row.get(patient) and (old_row[patient] or not is_same_text):
            raise TermloomError(
                "A new document has an earlier one's id, but not its patient. A correction needs both: "
                "check --patient-column. Other notes need ids of their own: choose a unique --id-column."
            )
        if identifier in log.unread or (is_same_text and row.items() <= (dict.fromkeys(row) | old_row).items()):
            repeated.add(identifier)
        elif not is_same_text and _is_position(identifier, old, new):
            raise TermloomError(
                "A new document's id is repeated from an earlier one whose id is only the number of its row, so it "
                "cannot be a correction. Choose a unique --id-column, or give the file another name."
            )
        else:
            (emptied if old_text and not text else replaced).add(identifier)
    return repeated, replaced, emptied


def _is_position(identifier: str, old: Batch, new: Batch) -> bool:
    """Whether termloom made this id from the number of a row, as in "12" or "notes.csv:12"."""
    file, _, number = identifier.rpartition(":")
    if not number.isdecimal():
        return False
    if file:
        return new.summary["id_column"] is None
    return any(first <= int(number) <= last for first, last in old.summary["numbered"])


def _with_inherited_columns(new: Batch, old: Batch, replaced: set[str]) -> Batch:
    """A corrected note keeps its earlier values in the columns that the new batch lacks."""
    lacking = [name for name in old.rows.columns if name not in new.rows]
    values = old.rows.filter(_among(replaced)).select("document_id", *lacking)
    return replace(new, rows=new.rows.join(values, on="document_id", how="left", maintain_order="left"))

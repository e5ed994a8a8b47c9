"""A finished run, as its views (the report, the exports, the API) read it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from termloom._errors import TermloomError
from termloom._store import format_1
from termloom._store.layout import (
    FORMAT,
    LAYOUT,
    MANIFEST,
    MODEL_STAGES,
    OPTIONAL_STAGES,
    STAGE_OF,
    STAGES,
    TABLES,
    TOPIC_STAGES,
)
from termloom._store.stage import Stage, damaged, read_json


@dataclass(frozen=True, eq=False)
class Result:
    path: Path
    kind: str  # "fit", "update", "apply", or "model" for a model shared without its notes
    settings: dict[str, Any]  # flat, as JSON; a file is given by its name alone
    edits: dict[str, Any]  # as an edits file states them
    versions: dict[str, str]
    stages: dict[str, Stage]
    own_warnings: list[str]
    format: int = FORMAT  # as it stands on disk
    files: dict[str, list[str]] = field(default_factory=dict)  # by setting, relative to the run; a model has none

    @staticmethod
    def exists(path: Path) -> bool:
        return (path / MANIFEST).is_file()

    @classmethod
    def open(cls, path: Path) -> Result:
        """Open a run of this format or an earlier one. Nothing is written."""
        if not cls.exists(path):
            unfinished = (path / STAGES).is_dir()
            remedy = "Run the same command again to finish it." if unfinished else "Give the folder that -o named."
            raise TermloomError(f"{path} is not a finished termloom run. {remedy}")
        check_format(path)
        try:
            return cls._from_manifest(path, read_json(path / MANIFEST))
        except (KeyError, TypeError, AttributeError):
            raise damaged(path / MANIFEST) from None

    @classmethod
    def _from_manifest(cls, path: Path, manifest: dict[str, Any]) -> Result:
        folders, kind = manifest["stages"], manifest["kind"]
        if not all(re.fullmatch(f"{re.escape(name)}-[0-9a-f]+", folder) for name, folder in folders.items()):
            raise damaged(path / MANIFEST)
        stages = {name: Stage(path.absolute() / STAGES / folder) for name, folder in folders.items()}
        for stage in stages.values():
            _ = stage.record  # read now, so that a later rerun cannot mix two results
        if manifest["format"] == 1:
            edits, stages = format_1.edits_of(stages), format_1.migrated(stages)
        elif manifest["format"] == FORMAT and _is_whole(kind, set(stages)):
            edits = dict(manifest["edits"])
        else:
            raise damaged(path / MANIFEST)
        settings, versions = dict(manifest["settings"]), dict(manifest["versions"])
        warnings, files = list(manifest["warnings"]), dict(manifest.get("files", {}))
        return cls(path, kind, settings, edits, versions, stages, warnings, manifest["format"], files)

    @property
    def summary(self) -> dict[str, dict[str, Any]]:
        """Each stage's figures, by the stage's name."""
        return {name: stage.summary for name, stage in self.stages.items()}

    @property
    def warnings(self) -> list[str]:
        about_edits = [warning for stage in self.stages.values() for warning in stage.record["private_warnings"]]
        return self.stage_warnings + about_edits + self.own_warnings

    @property
    def stage_warnings(self) -> list[str]:
        """The warnings that hold only counts."""
        return [warning for stage in self.stages.values() for warning in stage.record["warnings"]]

    @property
    def shards(self) -> int:
        """Every sharded table is cut at the same documents, in input order."""
        return self.stages["corpus"].summary["shards"] if "corpus" in self.stages else 0

    @property
    def public_tables(self) -> list[str]:
        return [name for name, table in TABLES.items() if table.public and self.has(name)]

    @property
    def model_edits(self) -> dict[str, Any]:
        """The edits for a model to keep: without the ids of documents."""
        topics = [{"name": topic["name"], "tokens": topic["tokens"]} for topic in self.edits.get("topics", [])]
        return self.edits | {"topics": topics} if topics else self.edits

    def files_of(self, setting: str) -> list[Path]:
        """The files or the folder that a setting named, if they are still where they were."""
        paths = [(self.path.resolve() / way).resolve() for way in self.files.get(setting, [])]
        if not (paths and all(path.exists() for path in paths)):
            flag = "--" + setting.replace("_", "-")
            raise TermloomError(f"The run was made with {flag}, whose files termloom cannot find. Give {flag} again.")
        return paths

    def has(self, table: str) -> bool:
        return STAGE_OF[table] in self.stages and self.stages[STAGE_OF[table]].holds(table)

    def scan(self, table: str) -> pl.LazyFrame:
        if table == "topics":
            return self.table(table).lazy()
        return self.require(table).scan(table, self.shards if TABLES[table].sharded else None)

    def table(self, table: str) -> pl.DataFrame:
        return pl.concat(self.parts(table), rechunk=True)

    def parts(self, table: str) -> Iterator[pl.DataFrame]:
        """A table in pieces that fit in memory."""
        stage = self.require(table)
        if table == "topics" and self.has("new_shares"):  # the model's own table knows nothing of new documents
            yield stage.read(table).with_columns(self.table("new_shares")["new_share"])
            return
        for shard in range(self.shards) if TABLES[table].sharded else [None]:
            yield stage.read(table, shard)

    def require(self, table: str) -> Stage:
        """The stage that holds a table, or an error that says why the run has none."""
        if self.has(table):
            return self.stages[STAGE_OF[table]]
        if self.kind == "model":
            reason = "it is a model shared without its notes. Apply it to documents first"
        elif self.format == 1 and table in format_1.LATER_TABLES:
            reason = "it was saved by a release that had none. Run it again"
        elif STAGE_OF[table] == "changes" and self.kind == "fit":
            reason = "it has no new documents. Use `termloom apply` or `termloom update`"
        elif STAGE_OF[table] == "changes" or (table == "topic_tree" and self.has("topics")):
            reason = "its model was fitted by an earlier release. Fit it again"
        elif table.startswith("group"):
            reason = "it was made without --group-by or --date-column"
        else:
            reason = "it was made without topics. Use `termloom run`"
        raise TermloomError(f"This run has no {table} table: {reason}.")


def check_format(path: Path) -> None:
    """Refuse a run from a later release, whether to read it or to write over it."""
    try:
        version = int(read_json(path / MANIFEST)["format"])
    except (ValueError, KeyError, TypeError):
        return
    if version > FORMAT:
        raise TermloomError(f"{path} has format {version}, and this termloom reads up to {FORMAT}. Upgrade termloom.")


def _is_whole(kind: str, stages: set[str]) -> bool:
    possible = set(MODEL_STAGES if kind == "model" else LAYOUT)
    if kind == "apply":
        possible.remove("lexicon")  # the dictionary holds all that a model needs of it
    required = possible - set(OPTIONAL_STAGES)
    return stages <= possible and stages & required in (required, required - set(TOPIC_STAGES))

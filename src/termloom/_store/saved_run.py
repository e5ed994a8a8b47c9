"""A finished run: its manifest, and its stages."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from termloom._errors import TermloomError
from termloom._store.layout import (
    FITTED_RUN,
    FORMAT,
    LAYOUT,
    MANIFEST,
    MODEL_STAGES,
    OPTIONAL_STAGES,
    STAGES,
    TOPIC_STAGES,
)
from termloom._store.stage import Stage, damaged, read_json


@dataclass(frozen=True, eq=False)
class SavedRun:
    path: Path
    kind: str  # "fit", "update", "apply", or "model" for a model shared without its notes
    settings: dict[str, Any]  # flat, as JSON; a file is given by its name alone
    edits: dict[str, Any]  # as an edits file states them
    versions: dict[str, str]
    stages: dict[str, Stage]
    own_warnings: list[str]
    files: dict[str, list[str]] = field(default_factory=dict)  # by setting, relative to the run; a model has none
    file_digests: dict[str, str] = field(default_factory=dict)  # by setting: of its `files`, as they were read
    origin: dict[str, Any] = field(default_factory=dict)  # of the run that was applied or updated

    @classmethod
    def as_written(cls, path: Path) -> tuple[Self, int]:
        """A run with the stages that are on disk, and its format. Those of an older format must still be migrated."""
        if not is_run(path):
            unfinished = (path / STAGES).is_dir()
            remedy = "Run the same command again to finish it." if unfinished else "Give the folder that -o named."
            raise TermloomError(f"{path} is not a finished termloom run. {remedy}")
        check_format(path)
        manifest = read_json(path / MANIFEST)
        folders = manifest["stages"]
        if not all(re.fullmatch(f"{re.escape(name)}-[0-9a-f]+", folder) for name, folder in folders.items()):
            raise damaged(path / MANIFEST)
        stages = {name: Stage(path.absolute() / STAGES / folder) for name, folder in folders.items()}
        for stage in stages.values():
            _ = stage.record  # read now, so that a later rerun cannot mix two results
        settings, edits, versions, files = (
            dict(manifest.get(name, {})) for name in ("settings", "edits", "versions", "files")
        )
        digests, origin = dict(manifest.get("file_digests", {})), dict(manifest.get("origin", {}))
        warnings = list(manifest["warnings"])
        saved = cls(path, manifest["kind"], settings, edits, versions, stages, warnings, files, digests, origin)
        return saved, manifest["format"]

    @property
    def is_whole(self) -> bool:
        """Whether it has the stages that a run of its kind must have."""
        possible = set(MODEL_STAGES if self.kind == "model" else LAYOUT)
        if self.kind == "apply":
            possible.remove("lexicon")  # the dictionary holds all that a model needs of it
        required, stages = possible - set(OPTIONAL_STAGES), set(self.stages)
        return stages <= possible and stages & required in (required, required - set(TOPIC_STAGES))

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
    def model_edits(self) -> dict[str, Any]:
        """The edits for a model to keep: without the ids of documents."""
        topics = [{"name": topic["name"], "tokens": topic["tokens"]} for topic in self.edits.get("topics", [])]
        return self.edits | {"topics": topics} if topics else self.edits

    @property
    def fitted_run(self) -> Path | None:
        """Where the run with the notes that its model was fitted on was last seen, if that is known."""
        if self.kind in ("fit", "update"):
            return self.path
        return next((self.path.resolve() / way for way in self.files.get(FITTED_RUN, [])), None)

    def files_of(self, setting: str) -> list[Path]:
        """The files or the folder that a setting named, if they are still where they were."""
        paths = [(self.path.resolve() / way).resolve() for way in self.files.get(setting, [])]
        if not (paths and all(path.exists() for path in paths)):
            flag = "--" + setting.replace("_", "-")
            raise TermloomError(f"The run was made with {flag}, whose files termloom cannot find. Give {flag} again.")
        return paths


def is_run(path: Path) -> bool:
    return (path / MANIFEST).is_file()


def check_format(path: Path) -> None:
    """Refuse a run from a later release, whether to read it or to write over it."""
    try:
        version = int(read_json(path / MANIFEST)["format"])
    except (ValueError, KeyError, TypeError):
        return
    if version > FORMAT:
        raise TermloomError(f"{path} has format {version}, and this termloom reads up to {FORMAT}. Upgrade termloom.")

"""Opening a run of any released format. Only this package knows the older ones, and it changes nothing on disk."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from termloom._migrations import format_1, format_2
from termloom._migrations.converted import OldStage
from termloom._query import Result
from termloom._store import damaged
from termloom._store.layout import FORMAT, MANIFEST

__all__ = ["open_run"]


def open_run(path: Path) -> Result:
    """A run in the current format. An older one goes through each later format in turn."""
    try:
        run, version = Result.as_written(path)
        if version in (1, 2):
            run = replace(run, stages={name: OldStage(stage.path) for name, stage in run.stages.items()})
        if version == 1:
            run = replace(run, edits=format_1.edits_of(run.stages), stages=format_1.migrated(run))
        if version in (1, 2):
            run = replace(run, stages=format_2.migrated(run))
        if run.is_whole and 1 <= version <= FORMAT:
            return run
    except (KeyError, TypeError, AttributeError):
        pass
    raise damaged(path / MANIFEST)

"""The end of a run: its stages, edits and report take the place of the folder's earlier ones."""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import Any

from termloom._corpus.given_values import is_given
from termloom._disk import remove
from termloom._errors import TermloomError
from termloom._migrations import open_run
from termloom._pipeline.earlier import digest_of
from termloom._pipeline.job import Job
from termloom._pipeline.kept_edits import live_edits
from termloom._query import Result
from termloom._report import notes_writer, replacing_report
from termloom._store import RunFolder
from termloom._store.layout import LAYOUT, LIVE_EDITS, REPORT, REPORT_WITHOUT_TEXT


def live_content(folder: RunFolder) -> bytes | None:
    live = folder.path / LIVE_EDITS
    return live.read_bytes() if live.exists() else None


def finish(job: Job, run: Result, report: bool, live_at_start: bytes | None) -> Result:
    """Publish a new `run`, with the files that it was made with. It takes the place of the server's edits too."""
    folder, given = job.folder, job.settings.files()
    files = {
        name: [folder.way_to(folder.keep_file(path) if is_given(path) else path) for path in paths]
        for name, paths in given.items()
    }
    run = replace(run, files=run.files | files, file_digests={name: digest_of(paths) for name, paths in given.items()})
    live = live_content(folder)
    is_superseded = live is not None and not _states(folder, run.edits)
    if live is not None and is_superseded:
        kept_as = folder.keep_edits_file(live)
        if live != live_at_start:
            lost = (
                f"Edits were saved with termloom serve while this run was being made. They are in its file {kept_as}."
            )
            run = replace(run, own_warnings=[*run.own_warnings, lost])
    result = publish(job, run, report)
    if is_superseded and live_content(folder) == live:  # or the next server would undo this run's edits
        remove(folder.path / LIVE_EDITS)
    return result


def draft(
    job: Job, kind: str, settings: dict[str, Any], edits: dict[str, Any], warnings: list[str], **more: Any
) -> Result:
    """The run that a job's stages make. `more` has its other fields."""
    stages = {name: job.stages[name] for name in LAYOUT if name in job.stages}
    return Result(job.folder.path, kind, settings, edits, job.folder.versions, stages, warnings, **more)


def begin_report(job: Job) -> None:
    """The notes' part of the report needs no topics and no names, so it is written while those are being made."""
    if write := notes_writer(draft(job, "fit", {}, {}, []), job.folder.path / REPORT):
        job.meanwhile("report", lambda job: write(partial(job.map_shards, "Writing the report")))


def publish(job: Job, result: Result, report: bool) -> Result:
    """Commit a run. However this is interrupted, no report stands beside another run's tables."""
    folder = job.folder
    if result.edits:
        folder.keep_edits(result.edits)
    with ExitStack() as reports:
        if report:
            job.progress("Writing the report", 0, 0)
            reports.enter_context(replacing_report(result, folder.path / REPORT, with_text=True, wait=job.finish))
        if (folder.path / REPORT_WITHOUT_TEXT).is_dir():
            reports.enter_context(replacing_report(result, folder.path / REPORT_WITHOUT_TEXT, with_text=False))
        folder.commit(result)
    folder.remove_other_stages(result)
    return open_run(folder.path)


def _states(folder: RunFolder, edits: dict[str, Any]) -> bool:
    """Whether the server's file has just these edits. One that was spoilt by hand has not."""
    try:
        return live_edits(folder.path) == edits
    except TermloomError:
        return False

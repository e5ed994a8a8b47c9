"""The end of a run: its stages, edits and report take the place of the folder's earlier ones."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any

from termloom._errors import TermloomError
from termloom._pipeline.job import Job
from termloom._report.writer import replacing_report
from termloom._store.layout import LAYOUT, REPORT, REPORT_WITHOUT_TEXT
from termloom._store.result import Result


def finish(
    job: Job, kind: str, settings: dict[str, Any], edits: dict[str, Any], warnings: list[str], report: bool
) -> Result:
    """Commit the job's stages. However this is interrupted, no report stands beside another run's tables."""
    folder = job.folder
    if earlier := _earlier_edits(job):
        kept_as = folder.keep_edits(earlier)
        if not edits and not job.settings.method.edits:
            warnings = [
                *warnings,
                "The last run in this folder had edits, and this one has none. "
                f"To get them back, run again with --edits and the run folder's file {kept_as}.",
            ]
    if edits:
        folder.keep_edits(edits)

    stages = {name: job.stages[name] for name in LAYOUT if name in job.stages}
    result = Result(
        folder.path, kind, settings, edits, folder.versions, stages, warnings, files=job.settings.files(folder.path)
    )
    with ExitStack() as reports:
        if report:
            job.progress("Writing the report", 0, 0)
            reports.enter_context(replacing_report(result, folder.path / REPORT, with_text=True))
        if (folder.path / REPORT_WITHOUT_TEXT).is_dir():
            reports.enter_context(replacing_report(result, folder.path / REPORT_WITHOUT_TEXT, with_text=False))
        folder.commit(result)
    folder.remove_other_stages(result)
    return Result.open(folder.path)


def _earlier_edits(job: Job) -> dict[str, Any]:
    try:
        return Result.open(job.folder.path).edits
    except TermloomError:  # there is no earlier run, or a damaged one, whose edits are in the folder already
        return {}

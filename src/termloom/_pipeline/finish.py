"""The end of a run: its stages, edits and report take the place of the folder's earlier ones."""

from __future__ import annotations

from contextlib import ExitStack
from pathlib import Path
from typing import Any

from termloom._corpus.config import read_toml
from termloom._corpus.given_values import is_given
from termloom._errors import TermloomError
from termloom._migrations import open_run
from termloom._pipeline.job import Job
from termloom._query import Result
from termloom._report import replacing_report
from termloom._settings.edits import parse_edits
from termloom._store.layout import FITTED_RUN, LAYOUT, LIVE_EDITS, REPORT, REPORT_WITHOUT_TEXT


def finish(
    job: Job,
    kind: str,
    settings: dict[str, Any],
    edits: dict[str, Any],
    warnings: list[str],
    report: bool,
    fitted_run: Path | None = None,
) -> Result:
    """Publish the job's result. The edits that it supersedes are kept, and a warning says where."""
    folder, live = job.folder, job.folder.path / LIVE_EDITS
    served = _served_edits(job) if live.exists() else edits
    superseded = live.read_bytes() if served != edits else None
    lost = None
    if earlier := _earlier_edits(job):
        kept_as = folder.keep_edits(earlier)
        if not edits and not job.settings.method.edits:
            lost = "The last run in this folder had edits, and this one has none."
    if superseded is not None and (served is None or _lacks_some(edits, served)):
        kept_as = folder.keep_edits_file(superseded)
        lost = "This run lacks edits that were saved with termloom serve."
    if lost:
        warnings = [*warnings, f"{lost} To get them back, run again with --edits and the run folder's file {kept_as}."]

    files = {
        name: [folder.way_to(folder.keep_file(path) if is_given(path) else path) for path in paths]
        for name, paths in job.settings.files().items()
    }
    if fitted_run:  # its notes decide what an applied run may share
        files[FITTED_RUN] = [folder.way_to(fitted_run)]
    result = publish(job, kind, settings, edits, warnings, files, report)
    if superseded is not None and live.read_bytes() == superseded:  # or the next server would undo this run's edits
        live.unlink()
    return result


def publish(
    job: Job,
    kind: str,
    settings: dict[str, Any],
    edits: dict[str, Any],
    warnings: list[str],
    files: dict[str, list[str]],
    report: bool,
) -> Result:
    """Commit the job's stages. However this is interrupted, no report stands beside another run's tables."""
    folder = job.folder
    if edits:
        folder.keep_edits(edits)

    stages = {name: job.stages[name] for name in LAYOUT if name in job.stages}
    result = Result(folder.path, kind, settings, edits, folder.versions, stages, warnings, files)
    with ExitStack() as reports:
        if report:
            job.progress("Writing the report", 0, 0)
            reports.enter_context(replacing_report(result, folder.path / REPORT, with_text=True))
        if (folder.path / REPORT_WITHOUT_TEXT).is_dir():
            reports.enter_context(replacing_report(result, folder.path / REPORT_WITHOUT_TEXT, with_text=False))
        folder.commit(result)
    folder.remove_other_stages(result)
    return open_run(folder.path)


def _earlier_edits(job: Job) -> dict[str, Any]:
    try:
        return open_run(job.folder.path).edits
    except TermloomError:  # there is no earlier run, or a damaged one, whose edits are in the folder already
        return {}


def _served_edits(job: Job) -> dict[str, Any] | None:
    """What the file of live edits states, or None if it has been spoilt by hand."""
    try:
        return parse_edits(read_toml(job.folder.path / LIVE_EDITS), LIVE_EDITS).stated()
    except TermloomError:
        return None


def _lacks_some(edits: dict[str, Any], others: dict[str, Any]) -> bool:
    def entries(stated: Any) -> list[Any]:
        return list(stated.items()) if isinstance(stated, dict) else stated

    return any(entry not in entries(edits.get(kind, [])) for kind, some in others.items() for entry in entries(some))

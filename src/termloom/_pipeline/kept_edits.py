"""Which edits a run is made with, so that none that the user has saved is dropped without a word."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from termloom._corpus.config import read_toml
from termloom._errors import TermloomError
from termloom._migrations import open_run
from termloom._query import Result
from termloom._settings.edits import Edits, changes_between, count_lacking, parse_edits, with_changes_made
from termloom._store import RunFolder
from termloom._store.layout import LIVE_EDITS, MANIFEST
from termloom._store.stage import read_json


def live_edits(run: Path) -> dict[str, Any] | None:
    """What the server last saved in a run, or None if it saved nothing. A spoilt file raises TermloomError."""
    live = run / LIVE_EDITS
    return parse_edits(read_toml(live), live.name).stated() if live.exists() else None


def saved_edits(run: Path, in_effect: dict[str, Any], warnings: list[str]) -> dict[str, Any]:
    """A run's edits, with any that the server saved but had not yet applied."""
    try:
        live = live_edits(run)
    except TermloomError as error:
        warnings.append(f"Edits that were saved with termloom serve could not be read. {error}")
        return in_effect
    return in_effect if live is None else live


def edits_for(folder: RunFolder, given: Edits | None, earlier: Result | None) -> tuple[Edits, list[str]]:
    """The edits of a fit or an update into `folder`, and what to tell the user of them.

    A `given` file is all of them. Otherwise a rerun keeps the folder's, and an update takes the `earlier` run's.
    """
    warnings: list[str] = []
    in_effect, inherited = _recorded_edits(folder.path)
    own = saved_edits(folder.path, in_effect, warnings)
    carried = saved_edits(earlier.path, earlier.edits, warnings) if earlier else {}
    if given is not None:
        if in_effect:
            folder.keep_edits(in_effect)
        for edits, whose in (own, "the last run in this folder"), (carried, "the run that was updated"):
            if lost := count_lacking(given.stated(), edits):
                warnings.append(
                    f"Edits of {whose} that the edits file lacks, and that no longer apply: {lost:,}. To get them "
                    f"back, run again with --edits and the run folder's file {folder.keep_edits(edits)}."
                )
        return given, warnings

    # An update that is made again follows its RUN's edits, and adds what was edited in this folder since.
    changes = changes_between(inherited if earlier else {}, own)
    if changes:
        warnings.append(
            f"Edits of the last run in this folder that were kept: {len(changes):,}. "
            "To clear them, give --edits an empty file."
        )
    return Edits(**with_changes_made(carried, changes)), warnings


def waiting_edits(model: Result) -> list[str]:
    """A warning if the server saved edits in a run and stopped before they took effect."""
    warnings: list[str] = []
    if waiting := changes_between(model.edits, saved_edits(model.path, model.edits, warnings)):
        warnings.append(
            f"Edits saved with termloom serve that are not yet in the run that was applied: {len(waiting):,}. "
            "Serve that run until they are in effect, or run it again, and then apply it again."
        )
    return warnings


def _recorded_edits(folder: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """The edits of a folder's last run, and those that it took from a run that it updated."""
    try:
        last = open_run(folder)
        return last.edits, last.origin.get("edits", {})
    except TermloomError:
        pass
    try:  # a run with a damaged stage is mended by a rerun, which must keep its edits too
        manifest = read_json(folder / MANIFEST)
        return parse_edits(manifest["edits"], MANIFEST).stated(), manifest.get("origin", {}).get("edits", {})
    except (TermloomError, KeyError, AttributeError):
        return {}, {}

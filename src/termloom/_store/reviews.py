"""What users keep in a run besides edits: reviewers' verdicts, and the cohorts that they define in the browser."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import filelock
import tomli_w

from termloom._disk import make_folder, move, write_atomically
from termloom._errors import TermloomError
from termloom._store.layout import COHORTS, VERDICTS

_COHORT_NAME = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)$)[^\W_]([\w -]{0,58}[^\W_])?", re.IGNORECASE)


class Verdict(NamedTuple):
    condition: str
    document_id: str
    reviewer: str
    verdict: str | None  # present, absent, uncertain or unsure; None withdraws an earlier one
    comment: str
    about: list[str]  # the condition's questions at that time
    text_digest: int  # of the note as it was read
    blind: bool = False  # it was given in the browser, without sight of any other answer


def latest_verdicts(run: Path) -> dict[tuple[str, str, str], Verdict]:
    """By condition, note and reviewer, the latest word, even if that withdrew a verdict."""
    try:
        lines = (run / VERDICTS).read_bytes().splitlines()
        return {one[:3]: one for one in (Verdict(**json.loads(line)) for line in lines if line.strip())}
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError):
        raise TermloomError(f"{run / VERDICTS} is damaged. Restore it, or move it away to review afresh.") from None


def read_verdicts(run: Path) -> list[Verdict]:
    """The verdicts and comments that stand."""
    return [one for one in latest_verdicts(run).values() if one.verdict or one.comment]


def add_verdicts(run: Path, verdicts: Iterable[Verdict]) -> None:
    """Earlier verdicts stay in the file, as a record of what was changed."""
    if lines := "".join(json.dumps(one._asdict()) + "\n" for one in verdicts):
        path = run / VERDICTS
        make_folder(path.parent, private=True)
        with filelock.FileLock(path.with_suffix(".lock")):
            write_atomically(path, (path.read_bytes() if path.exists() else b"") + lines.encode(), private=True)


def saved_cohorts(run: Path) -> dict[str, Path]:
    """The cohort files in a run, by name."""
    return {path.stem: path for path in sorted((run / COHORTS).glob("*.toml"))}


def _cohort_path(run: Path, name: str, own_name: str) -> Path:
    """Where the cohort that is called `own_name` may be kept as `name`. Some disks ignore capitals."""
    if not _COHORT_NAME.fullmatch(name):
        raise TermloomError("A cohort's name is its file's: give up to 60 letters, digits, spaces and hyphens.")
    if any(other != own_name and other.lower() == name.lower() for other in saved_cohorts(run)):
        raise TermloomError("Another cohort has this name. Give another.")
    return run / COHORTS / f"{name}.toml"


def rename_cohort(run: Path, name: str, new_name: str) -> None:
    move(saved_cohorts(run)[name], _cohort_path(run, new_name, name))


def save_cohort(run: Path, name: str, conditions: Mapping[str, Any]) -> None:
    path = _cohort_path(run, name, name)
    make_folder(path.parent, private=True)
    header = "# A cohort's definition. Give this file to `termloom cohort`.\n"
    write_atomically(path, (header + tomli_w.dumps(conditions)).encode(), private=True)


def carry_on(earlier: Path, run: Path) -> None:
    """Give an update the verdicts and cohorts of the run that it came from, beside any that it has."""
    own = latest_verdicts(run)
    add_verdicts(run, [one for one in read_verdicts(earlier) if one[:3] not in own])
    for name, path in saved_cohorts(earlier).items():
        if name not in saved_cohorts(run):
            make_folder(run / COHORTS, private=True)
            write_atomically(run / COHORTS / path.name, path.read_bytes(), private=True)

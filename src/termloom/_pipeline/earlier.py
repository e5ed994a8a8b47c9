"""What a run takes from the one that it applies, updates or revises, and how it knows that one and its files again."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from termloom._errors import TermloomError
from termloom._query.result import Result
from termloom._settings.resolve import options
from termloom._store import RunFolder
from termloom._store.layout import MANIFEST
from termloom._store.stage import read_json

TAGGING_FILES = "cues", "spacy"  # the settings whose files serve only the tagging, which no edit repeats
_LARGEST_COMPARED = 8 << 20  # bytes


def carried_settings(earlier: Result, given: Mapping[str, Any]) -> dict[str, Any]:
    """The run's settings, under those that were `given`. Its edits and themes are in the run itself."""
    if earlier.kind not in ("fit", "update"):
        raise TermloomError("update needs a run that was fitted on its own notes. Give the folder of that run.")
    carried = {}
    for option in options():
        value = earlier.settings.get(option.name)
        if option.name in given or option.name in ("edits", "themes") or value is None or value == []:
            continue
        if {Path, tuple} & set(option.kinds) or option.name in earlier.files:
            paths = earlier.files_of(option.name)
            value = paths if tuple in option.kinds else paths[0]
        carried[option.name] = value
    return carried | dict(given)


def settings_of(result: Result, with_files: bool) -> dict[str, Any]:
    """The run's settings. Only a refit reads its lexicons, lists and models again."""
    settings = {option.name: result.settings.get(option.name) for option in options() if not option.holds_names}
    if not with_files:
        return settings
    try:
        with_paths = carried_settings(result, dict.fromkeys(TAGGING_FILES))
        return with_paths | {"themes": result.files_of("themes")[0] if "themes" in result.files else None}
    except TermloomError as error:
        raise TermloomError(
            f"This edit needs a new fit, which must be run from the command line with --edits. {error}"
        ) from None


def check_revisable(result: Result) -> None:
    if result.kind == "model":
        raise TermloomError(f"{result.path} is a model shared without its notes. Serve the run that it came from.")
    if result.kind == "apply":
        raise TermloomError(
            f"{result.path} takes its terms and topics from the run that was applied. "
            "Serve that run to edit them, or open this one's report/index.html."
        )
    if not result.has("broader"):  # its edits are part of its tables, and cannot be undone
        raise TermloomError(f"{result.path} was saved by an earlier release. Run it again, and then serve it.")


def origin_of(run: Result, folder: RunFolder) -> dict[str, Any]:
    """What a run that is made from `run` keeps, to know it again: where it is, and what it holds."""
    stages = " ".join(stage.path.name for stage in run.stages.values())
    return {"path": folder.way_to(run.path), "digest": hashlib.sha256(stages.encode()).hexdigest()[:16]}


def check_replaceable(folder: RunFolder, command: str, source: Result) -> None:
    """Refuse a folder that holds a run, unless the same `command` made that from the same `source`."""
    if not (folder.path / MANIFEST).exists():
        return
    with suppress(TermloomError):
        manifest = read_json(folder.path / MANIFEST)
        # The source may have been edited where it is, or moved as it is.
        made_from = manifest.get("origin", {})
        if manifest.get("kind") == command and any(made_from.get(k) == v for k, v in origin_of(source, folder).items()):
            return
    raise TermloomError(
        f"{folder.path} holds a run that `termloom {command}` did not make from {source.path}, so it is left alone. "
        "Give -o a new folder, or delete that one."
    )


def digest_of(paths: Iterable[Path]) -> str:
    """What changes when any of some files or folders does. A large file goes by its size and time, to be quick."""
    digest = hashlib.sha256()
    for path in paths:
        for file in filter(Path.is_file, [path, *sorted(path.rglob("*"))]):
            status = file.stat()
            is_large = status.st_size > _LARGEST_COMPARED
            digest.update(f"{status.st_size} {int(status.st_mtime)}".encode() if is_large else file.read_bytes())
    return digest.hexdigest()[:16]


def changed_files(run: Result) -> dict[str, str]:
    """By setting, the present digest of the files that have changed since the run read them."""
    changed = {}
    for name, digest in run.file_digests.items():
        with suppress(TermloomError, OSError):  # files that are gone are asked for when they are needed
            if (now := digest_of(run.files_of(name))) != digest:
                changed[name] = now
    return changed


def changed_file_warning(setting: str, is_used: bool) -> str:
    flag = "--" + setting.replace("_", "-")
    outcome = "These results follow it as it is now." if is_used else "Run the command again for that to take effect."
    return f"What {flag} names has changed since the run was made. {outcome}"

"""From the paths that the user gave to the files to read."""

from __future__ import annotations

import glob
import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from termloom._corpus.files import File
from termloom._corpus.header import expected_names
from termloom._corpus.names import keys_in_line
from termloom._corpus.own_outputs import OwnOutputs
from termloom._corpus.records import Log
from termloom._disk import move
from termloom._errors import TermloomError
from termloom._settings.reading import ReadSettings

_ENDINGS = "csv|tsv|txt|jsonl?|ndjson|xlsx?|parquet|nbib|gz|docx|pdf|rtf|html?|xml|ris|hl7"
_PATH_LIKE = re.compile(rf"\S*[^\s.]\.({_ENDINGS})", re.IGNORECASE)
# What operating systems, Office, Hadoop and Spark leave beside the data.
_HIDDEN = re.compile(
    r"(\.|~\$|_committed_|_started_).*|thumbs\.db|desktop\.ini|__macosx|_success|_(common_)?metadata|_temporary",
    re.IGNORECASE,
)


class Input(NamedTuple):
    file: File
    among_others: bool
    partitions: dict[str, str | None]  # columns that the names of its folders give, as in ward=3/part-0.parquet


def are_paths(items: list[object]) -> bool:
    """Whether the first items of a list are paths, and not texts."""
    return bool(items) and (all(map(_is_path, items)) or all(map(_names_a_file, items)))


def _is_path(item: object) -> bool:
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    if len(item) >= 1000:
        return False
    if _PATH_LIKE.fullmatch(item):
        return True
    has_folder = any(separator in item.strip(separator) for separator in _separators())
    return has_folder and bool(_matches(Path(item)))


def _names_a_file(item: object) -> bool:
    """A lone word that is also a folder's name may still be a text."""
    return isinstance(item, str) and bool({".", *_separators()} & set(item.strip("."))) and os.path.lexists(item)


def _separators() -> set[str]:
    return {"/", os.sep}  # Windows takes both


def _matches(path: Path) -> list[Path]:
    """A path that exists, or those that match its wildcards, which the shells of Windows do not expand."""
    if os.path.lexists(path):  # Path.exists raises on a long name
        return [path]
    if not {"*", "?"} & set(str(path)) or "\0" in str(path):
        return []
    pattern = str(path).replace("[", "[[]")
    return sorted(map(Path, glob.glob(pattern, recursive=True)))  # noqa: PTH207 (Path.glob takes no absolute pattern)


def find_inputs(given: Iterable[Path], settings: ReadSettings, log: Log, spool: Path, run_marker: str) -> list[Input]:
    """The files under these paths, in order. A pipe is copied into the private folder `spool`, to be read twice.

    termloom's own exports and reports are read only if there is nothing else.
    """
    paths = [path for pattern in given for path in _existing(pattern)]
    several = len(paths) > 1
    runs = {path for path in paths if several and os.path.lexists(path / run_marker)}
    inputs, passed_over = [], list(runs)
    for number, path in enumerate(paths):
        if runs and not runs.isdisjoint([path, *path.parents]):
            continue
        if path.is_dir():
            for inner in _walk(path, log, run_marker, passed_over):
                name = (inner if several else inner.relative_to(path)).as_posix()
                inputs.append(Input(File(inner, name, settings.encoding), True, _partitions(inner.relative_to(path))))
        elif str(path) == "-" or not path.is_file():
            inputs.append(Input(_copied_pipe(path, spool / f"piped-{number}", settings), several, {}))
        else:
            inputs.append(Input(File(path, path.as_posix() if several else path.name, settings.encoding), several, {}))

    # The run that is being made holds the spool, and is not worth a mention.
    if others := sum(not spool.resolve().is_relative_to(run.resolve()) for run in passed_over):
        log.skipped["termloom's own runs"] += others
    own = OwnOutputs()
    notes = [one for one in inputs if one.file.path not in own] or inputs
    if len(notes) < len(inputs):
        log.skipped["files of termloom's own exports and reports"] += len(inputs) - len(notes)
    return notes


def _existing(path: Path) -> list[Path]:
    """What one given path stands for: standard input, itself, or the matches of its wildcards."""
    if str(path) == "-":
        return [path]
    if paths := _matches(path):
        return paths
    # What has many words may be a note, which no message quotes.
    named = f"no file or folder {path}" if len(str(path).split()) < 5 else "no such file or folder"
    hint = " (In Python, texts are given as a list.)" if " " in path.name else ""
    raise TermloomError(f"There is {named}.{hint}")


def _walk(folder: Path, log: Log, run_marker: str, runs: list[Path]) -> Iterator[Path]:
    """A folder's files in name order. Links are not entered, nor are termloom's own runs, which join `runs`."""
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        path = Path(entry.path)
        if _HIDDEN.fullmatch(entry.name):
            log.skipped["hidden files"] += 1
        elif entry.is_file():
            yield path
        elif not entry.is_dir(follow_symlinks=False):
            log.skipped["links and special files"] += 1
        elif os.path.lexists(path / run_marker):
            runs.append(path)
        else:
            yield from _walk(path, log, run_marker, runs)


def _partitions(path: Path) -> dict[str, str | None]:
    columns: dict[str, str | None] = {}
    for folder in path.parent.parts:
        column, equals, value = folder.partition("=")
        if column and equals:
            columns[unquote(column)] = None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
    return columns


def _copied_pipe(path: Path, copy: Path, settings: ReadSettings) -> File:
    with copy.open("wb") as target, sys.stdin.buffer if str(path) == "-" else path.open("rb") as pipe:
        shutil.copyfileobj(pipe, target)
    suffix = _likely_suffix(File(copy, "stdin", settings.encoding), settings)
    return File(move(copy, copy.with_suffix(suffix)), "stdin", settings.encoding)


def _likely_suffix(file: File, settings: ReadSettings) -> str:
    """The ending for formats that are known by theirs: JSON and delimited text. The others show in the content."""
    opening = file.opening().lstrip()
    if opening.startswith("PK\x03\x04"):
        return "" if "word/" in opening else ".xlsx"
    if re.match(r'\{\s*"|\[\s*[{"]', opening):
        has_many_lines = len(list(islice(file.lines(), 2))) > 1
        return ".jsonl" if has_many_lines else ".json"
    if opening.startswith(("<", "MSH|", "FHS|", "BHS|", "PAR1", "PMID-", "TY  -")):
        return ".txt"
    lines = [line for line in opening.splitlines() if line.strip()]
    rows = [keys_in_line(line) for line in lines[:3]]
    expected = expected_names(settings.text_columns)
    has_header = any(expected & set(row) and (len(row) > 1 or row == ["text"]) for row in rows)
    return ".csv" if has_header or settings.text_columns else ".txt"

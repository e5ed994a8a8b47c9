"""Lists, dicts and frames given in Python in place of a file.

Each is written as the file that it stands for, so that one reader checks it and one digest keys its stages.
"""

from __future__ import annotations

import csv
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import tomli_w

from termloom._corpus.frames import as_text, is_frame, read_frames
from termloom._corpus.paths import are_paths
from termloom._errors import TermloomError

GIVEN = "given"  # the name of any folder that holds such files


def as_files(given: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """The settings, with a file in `folder` for each value that stands for one."""
    settings = dict(given)
    for name, (ending, write) in _WRITERS.items():
        value: Any = given.get(name)
        if not (_is_several(value) or is_frame(value)):
            continue
        if not (is_frame(value) or isinstance(value, Mapping)):
            value = settings[name] = _listed(value)
            if name == "lexicon" and _names_files(value):
                continue
        settings[name] = folder / GIVEN / f"{GIVEN}-{name}.{ending}"
        settings[name].parent.mkdir(exist_ok=True)
        try:
            write(value, settings[name])
        except TypeError:
            raise TermloomError(f"{name} has no shape that termloom knows. See the manual's page on Python.") from None
    return settings


def is_given(path: Path) -> bool:
    """Whether `as_files` wrote a file, or it is a run's copy of one."""
    return path.parent.name == GIVEN and path.name.startswith(f"{GIVEN}-")


def _listed(values: Iterable[Any]) -> list[Any]:
    return sorted(values, key=str) if isinstance(values, set | frozenset) else list(values)


def _names_files(items: list[Any]) -> bool:
    """Whether a list is one of lexicons, and not of phrases."""
    paths: list[Any] = [item for item in items if isinstance(item, str | os.PathLike)]
    return not items or are_paths(paths) or any(map(os.path.isfile, paths))


def _is_several(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _records(frame: Any) -> list[dict[str, Any]]:
    return [row.cells for row in read_frames([frame], "the frame")]


def _table_writer(*columns: str) -> Callable[[Any, Path], None]:
    """Writes a frame or dicts under their own names, and texts, tuples or a dict's items under `columns`."""

    def write(value: Any, path: Path) -> None:
        if isinstance(value, Mapping):
            value = [(key, one) for key, some in value.items() for one in (some if _is_several(some) else [some])]
        items = _records(value) if is_frame(value) else value
        rows = [item if isinstance(item, Mapping) else _named(item, columns) for item in items]
        header = list(dict.fromkeys(name for row in rows for name in row))
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, quoting=csv.QUOTE_ALL)
            # A row that starts with # would be a comment, and "#NOF" is a fracture. So a row starts with its number,
            # or with a space where the reader may have to go by the order of the columns.
            numbered = columns[0] in header
            writer.writerow(["", *header] if numbered else header)
            for number, row in enumerate(rows, 1):
                cells = [as_text(row.get(name)) or "" for name in header]
                if numbered:
                    cells.insert(0, str(number))
                elif cells and cells[0].startswith("#"):
                    cells[0] = " " + cells[0]
                writer.writerow(cells)

    return write


def _named(item: Any, columns: tuple[str, ...]) -> dict[str, Any]:
    cells = list(item) if _is_several(item) else [item]
    if len(cells) > len(columns) or isinstance(item, os.PathLike):
        raise TypeError
    return dict.fromkeys(columns) | dict(zip(columns, cells, strict=False))


def _write_words(value: Any, path: Path) -> None:
    """A word a line, after a space, so that one that starts with # is no comment."""
    if is_frame(value):
        value = [cell for row in _records(value) for cell in row.values() if cell]
    path.write_text("".join(" " + word + "\n" for word in value), encoding="utf-8")


def _write_toml(value: Any, path: Path) -> None:
    """A frame of two columns, or a list of pairs, gives each name in the first its values in the second."""
    if not isinstance(value, Mapping):
        pairs = [list(row.values()) for row in _records(value)] if is_frame(value) else value
        value = {}
        for pair in pairs:
            if not _is_several(pair) or len(pair) != 2:
                raise TypeError
            value.setdefault(pair[0], []).append(pair[1])
    path.write_text(tomli_w.dumps(_plain(value)), encoding="utf-8")


def _plain(value: Any) -> Any:
    """With a list for each tuple, set, array or series."""
    if isinstance(value, Mapping):
        return {str(key): _plain(one) for key, one in value.items()}
    if is_frame(value):
        raise TypeError
    return list(map(_plain, _listed(value))) if _is_several(value) else value


# By setting: the ending of its file, and what writes one.
_WRITERS: dict[str, tuple[str, Callable[[Any, Path], None]]] = {
    "lexicon": ("csv", _table_writer("term", "concept_id", "concept_group")),
    "abbreviations": ("csv", _table_writer("acronym", "long_form")),
    **dict.fromkeys(("stoplist", "topic_stoplist", "extra_stoplist"), ("txt", _write_words)),
    **dict.fromkeys(("edits", "cues", "themes"), ("toml", _write_toml)),
}

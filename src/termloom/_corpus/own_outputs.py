"""Knowing termloom's own exports, cohorts and reports when they lie among the notes."""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path

EXPORT_RECORD = ".termloom-exports.json"
REPORT_PAGE, REPORT_DATA = "index.html", "termloom-data-"
MARK = '<meta name="generator" content="termloom">'
Record = dict[str, dict[str, list[str]]]  # by kind of export and file name: the digests that our file may have


def read_export_record(folder: Path) -> Record:
    """A record that is missing or damaged claims no file."""
    try:
        record = json.loads((folder / EXPORT_RECORD).read_bytes())
        return {
            kind: {name: list(digests) for name, digests in files.items() if Path(name).name == name}
            for kind, files in record.items()
        }
    except (FileNotFoundError, ValueError, TypeError, AttributeError):
        return {}


def is_report(page: Path) -> bool:
    with page.open("rb") as file:
        return MARK.encode() in file.read(1000)


class OwnOutputs:
    """The files that termloom wrote, even if the user has since changed them."""

    def __init__(self) -> None:
        self._exported: dict[Path, set[str]] = {}

    def __contains__(self, file: Path) -> bool:
        folder = file.parent
        if folder not in self._exported:
            self._exported[folder] = set()
            with suppress(OSError):  # another user's record
                self._exported[folder].update(*read_export_record(folder).values())
        if file.name in self._exported[folder] or folder.name.startswith(REPORT_DATA):
            return True
        return file.name == REPORT_PAGE and is_report(file)

"""Listing folders for the page. A browser's own dialog gives no path, only a copy, and notes are never copied."""

from __future__ import annotations

import ctypes
import os
import stat
import string
from contextlib import suppress
from pathlib import Path
from typing import Any

from termloom._disk import WINDOWS
from termloom._serve.start.choices import chosen_path

_MOST_LISTED = 1000


def listing(typed: str) -> dict[str, Any]:
    """What a folder holds, folders first. A file's path gives its folder and the file as `chosen`; none gives home."""
    typed = typed.strip().strip('"')  # Explorer's "Copy as path" adds quotes
    path = chosen_path(os.path.abspath(typed) if Path(typed).is_absolute() else typed or str(Path.home()))  # noqa: PTH100
    folder = path if path.is_dir() else path.parent
    with os.scandir(folder) as found:
        entries = sorted(filter(None, map(_entry, found)), key=lambda one: ("size" in one, one["name"].casefold()))
    return {
        "path": str(folder),
        "above": [{"name": one.name or str(one), "path": str(one)} for one in reversed([folder, *folder.parents])],
        "entries": entries[:_MOST_LISTED],
        "unlisted": len(entries[_MOST_LISTED:]),
        "chosen": None if path == folder else str(path),
        "places": [{"name": name, "path": str(place)} for name, place in _places().items()],
    }


def _entry(found: os.DirEntry[str]) -> dict[str, Any] | None:
    """A folder, or a file with its size. What the system's own dialog hides is left out."""
    with suppress(OSError):  # a broken link
        status = found.stat()
        if found.name.startswith((".", "~$")) or getattr(status, "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_HIDDEN:
            return None
        if found.is_dir():
            return {"name": found.name, "path": found.path}
        if found.is_file():
            return {"name": found.name, "path": found.path, "size": status.st_size}
    return None


def _places() -> dict[str, Path]:
    home = Path.home()
    places = {"Home": home}
    for name in "Desktop", "Documents", "Downloads":
        # OneDrive moves these folders into its own.
        for parent in home, Path(os.environ.get("ONEDRIVE") or home):
            if (parent / name).is_dir():
                places[name] = parent / name
    if WINDOWS:  # asking each drive would wait for any that is offline
        drives = ctypes.windll.kernel32.GetLogicalDrives()  # type: ignore[attr-defined, unused-ignore]
        places |= {f"{one}:": Path(f"{one}:\\") for bit, one in enumerate(string.ascii_uppercase) if drives >> bit & 1}
    return places

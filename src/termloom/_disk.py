"""Writing, moving and removing files: privately where they hold notes, and in ways that also work on Windows."""

from __future__ import annotations

import ctypes
import errno
import importlib
import os
import secrets
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from termloom._errors import TermloomError

WINDOWS = os.name == "nt"
PARTIAL_FILES = ".termloom-*.partial"
LONGEST_INNER_PATH = 100  # characters that we add to the path of a folder that we write into
_LONGEST_WINDOWS_PATH = 259
_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.5)  # seconds
# What mkdir(mode=0o700) sets on Windows: full access for the system, administrators and the owner, and none inherited.
_OWNER_ONLY = "D:P(A;{0};FA;;;SY)(A;{0};FA;;;BA)(A;{0};FA;;;OW)"
_DACL_SECURITY_INFORMATION = 4


def write_atomically(path: Path, data: bytes | memoryview, private: bool = False) -> None:
    """Write a file whole or not at all. A `private` one is for its owner alone, wherever it lies."""
    partial = path.with_name(PARTIAL_FILES.replace("*", secrets.token_hex(6)))
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if private else 0o666)) as file:
            if private:
                restrict(partial)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        move(partial, path)
    except BaseException:
        discard(partial)
        raise


def move(source: Path, target: Path) -> Path:
    """Rename a file or a folder. A file replaces any that has the name."""
    _patiently(lambda: source.replace(target))
    return target


def remove(path: Path) -> None:
    """Remove a file, or a folder with all that it holds, if there is one."""

    def attempt() -> None:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)

    _patiently(attempt)


def discard(path: Path) -> None:
    """Remove as much as can be removed, of something that a later command will try again."""
    try:
        remove(path)
    except OSError:
        shutil.rmtree(path, ignore_errors=True)


def _patiently(action: Callable[[], object]) -> None:
    """Windows refuses to rename or delete what a virus scanner or an indexer has open, which lasts a moment."""
    for pause in _PAUSES:
        try:
            action()
            return
        except OSError as error:
            # A folder is "not empty" while a deleted file in it is still open.
            if not isinstance(error, PermissionError) and error.errno != errno.ENOTEMPTY:
                raise
        time.sleep(pause)
    action()


def make_folder(path: Path, private: bool) -> None:
    """Have a folder. One that already holds files keeps its permissions, since others may need those."""
    path.mkdir(0o700 if private else 0o777, parents=True, exist_ok=True)
    if private and not any(path.iterdir()):
        restrict(path)


def restrict(path: Path) -> None:
    """Leave a file or a folder to its owner alone, unless it is another's or its disk has no permissions."""
    if WINDOWS:
        _restrict_on_windows(path)
    else:
        with suppress(OSError):
            path.chmod(0o700 if path.is_dir() else 0o600)


def _restrict_on_windows(path: Path) -> None:
    """There chmod sets no access, and mkdir does so only from Python 3.11.10 and 3.12.4, and for a new folder."""
    libraries = ctypes.windll  # type: ignore[attr-defined, unused-ignore]
    rules, descriptor = _OWNER_ONLY.format("OICI" if path.is_dir() else ""), ctypes.c_void_p()
    if libraries.advapi32.ConvertStringSecurityDescriptorToSecurityDescriptorW(
        rules, 1, ctypes.byref(descriptor), None
    ):
        libraries.advapi32.SetFileSecurityW(str(path), _DACL_SECURITY_INFORMATION, descriptor)
        libraries.kernel32.LocalFree(descriptor)


def check_path_length(folder: Path, inner: int = LONGEST_INNER_PATH) -> None:
    """Refuse a folder in which Windows could not name a file whose path adds `inner` characters."""
    path, longest = str(folder.absolute()), _LONGEST_WINDOWS_PATH - inner
    if WINDOWS and len(path) > longest and not path.startswith("\\\\?\\") and not _has_long_paths():
        raise TermloomError(
            f"The path of {folder} has {len(path)} characters, and Windows leaves room for {longest} here. "
            "Give -o a folder with a shorter path."
        )


def _has_long_paths() -> bool:
    registry: Any = importlib.import_module("winreg")
    try:
        with registry.OpenKey(registry.HKEY_LOCAL_MACHINE, r"SYSTEM\CurrentControlSet\Control\FileSystem") as key:
            return bool(registry.QueryValueEx(key, "LongPathsEnabled")[0])
    except OSError:
        return False

"""Folders for work in progress. If their process is killed, the next command that comes by removes them."""

from __future__ import annotations

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

import filelock

from termloom._disk import discard, make_folder

_TEMPORARY, _HIDDEN = "termloom-", ".termloom-"
_LOCK, _CONTENT = "lock", "new"


class _Lease(filelock.FileLock):
    def __del__(self, *_: object) -> None:
        """A forked child shares the lock, and must not release it for its parent by dropping this object."""


class Scratch:
    """An empty folder, `path`, hidden in `parent` or else in the system's temporary folder, until `close`.

    It lies beside a lock, which the system drops when the process dies. It is made after the lock is taken, and
    removed first, so one whose lock is free has been abandoned.
    """

    def __init__(self, parent: Path | None = None, private: bool = True, purpose: str = "") -> None:
        remove_abandoned(parent)
        place, prefix = _place(parent)
        self.root = place / f"{prefix}{purpose}{secrets.token_hex(4)}"
        self.root.mkdir(0o700 if private else 0o777)  # never one that is already there
        make_folder(self.root, private)
        self._owner, self._lease = os.getpid(), _Lease(self.root / _LOCK, thread_local=False)
        self._lease.acquire()
        self.path = self.root / _CONTENT
        self.path.mkdir()

    def close(self) -> None:
        if os.getpid() == self._owner:  # not when a forked child exits
            _empty(self.root)
            self._lease.release()  # Windows deletes no file that is open
            if not self.path.exists():
                discard(self.root)

    def has_rival(self, purpose: str) -> bool:
        """Whether another is in use in the same parent, for this purpose."""
        others = (root for root in self.root.parent.glob(f"{_HIDDEN}{purpose}*") if root != self.root)
        return any((root / _CONTENT).is_dir() and not _is_abandoned(root) for root in others)

    def __enter__(self) -> Path:
        return self.path

    def __exit__(self, *_: object) -> None:
        self.close()


def remove_abandoned(parent: Path | None = None) -> None:
    """Remove what this user's killed processes left in `parent`, or else in the system's temporary folder."""
    place, prefix = _place(parent)
    for root in list(place.glob(f"{prefix}*")):
        with suppress(OSError):  # it is another user's, or another command has just removed it
            is_mine = not hasattr(os, "getuid") or parent is not None or root.lstat().st_uid == os.getuid()
            if is_mine and not root.is_symlink() and _is_abandoned(root):
                _empty(root)
                if not (root / _CONTENT).exists():
                    discard(root)


def _place(parent: Path | None) -> tuple[Path, str]:
    return (Path(tempfile.gettempdir()), _TEMPORARY) if parent is None else (parent, _HIDDEN)


def _is_abandoned(root: Path) -> bool:
    # The name alone is no proof that a folder is ours: a user may have a "termloom-results" in the temporary folder.
    if not ((root / _CONTENT).is_dir() and (root / _LOCK).is_file()):
        return False
    try:
        with filelock.FileLock(root / _LOCK, blocking=False):
            pass
    except filelock.Timeout:
        return False
    (root / _LOCK).touch()  # releasing may have removed it, and this process too may be killed
    return True


def _empty(root: Path) -> None:
    for path in sorted(root.glob("*"), key=lambda path: path.name == _CONTENT):
        if path.name != _LOCK:
            discard(path)

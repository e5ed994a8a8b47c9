"""Putting files into a user's folder: whole or not at all, and never over one that is not ours or that they changed."""

from __future__ import annotations

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from termloom._errors import TermloomError
from termloom._store import write_atomically

_RECORD = ".termloom-exports.json"  # by kind of export and file name: the digests that the file may have if it is ours
_STAGING = ".termloom-exporting"
Record = dict[str, dict[str, list[str]]]


@contextmanager
def replacing(folder: Path, kind: str) -> Iterator[Path]:
    """Gives an empty folder to write into. Its files then replace those of the last export of this `kind`."""
    if folder.exists() and not folder.is_dir():
        raise TermloomError(f"{folder} is a file. Give -o a folder.")
    created = not folder.exists()
    staging = folder / _STAGING
    staging.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(staging / "lock", blocking=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise TermloomError(f"Another termloom is exporting to {folder}. Wait for it.") from None
    try:
        shutil.rmtree(staging / "new", ignore_errors=True)  # left by an export that was killed
        (staging / "new").mkdir()
        yield staging / "new"
        _publish(staging / "new", folder, kind)
    finally:
        lock.release()
        shutil.rmtree(staging, ignore_errors=True)
        if created:
            with suppress(OSError):
                folder.rmdir()  # only if it is still empty


def _publish(new: Path, folder: Path, kind: str) -> None:
    """Move the files of `new` into `folder`, and remove those that the last export of this kind left unchanged."""
    record = _read_record(folder)
    earlier = record.get(kind, {})
    written = {path.name: _digest(path) for path in sorted(new.iterdir())}
    present = {name: _digest(folder / name) for name in {*earlier, *written} if (folder / name).exists()}
    for name in sorted(written.keys() & present.keys()):
        if present[name] not in (written[name], *earlier.get(name, [])):
            why = "has been changed since it was exported" if name in earlier else "is no earlier export"
            raise TermloomError(f"{folder / name} {why}, so it is left alone. Move it, or give -o another folder.")
    ours = [name for name in present if name in written or present[name] in earlier[name]]

    # Both versions are on record while they change places. The old files all go before any new one comes,
    # so that even a killed export leaves no mixture of two runs.
    either = earlier | {name: [*earlier.get(name, []), digest] for name, digest in written.items()}
    _write_record(folder, record | {kind: either})
    try:
        for name in ours:
            (folder / name).unlink()
        for name in written:
            (new / name).replace(folder / name)
    except BaseException:
        for name in {*ours, *written}:
            (folder / name).unlink(missing_ok=True)
        raise
    _write_record(folder, record | {kind: {name: [digest] for name, digest in written.items()}})


def _digest(path: Path) -> str:
    if path.is_dir():
        return "a folder"
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _read_record(folder: Path) -> Record:
    """A record that is missing or damaged claims no file."""
    try:
        record = json.loads((folder / _RECORD).read_bytes())
        return {
            kind: {name: list(digests) for name, digests in files.items() if Path(name).name == name}
            for kind, files in record.items()
        }
    except (FileNotFoundError, ValueError, TypeError, AttributeError):
        return {}


def _write_record(folder: Path, record: Record) -> None:
    write_atomically(folder / _RECORD, json.dumps(record, indent=1, sort_keys=True).encode())

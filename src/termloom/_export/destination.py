"""Putting files into a user's folder: whole or not at all, and never over one that is not ours or that they changed."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from termloom._corpus.own_outputs import EXPORT_RECORD, Record, read_export_record
from termloom._disk import check_path_length, make_folder, move, restrict, write_atomically
from termloom._errors import TermloomError
from termloom._store import Scratch

_FOR_SHARING = frozenset(["figures"])  # every other kind is for its owner alone
_PURPOSE = "export"


@contextmanager
def replacing(folder: Path, kind: str, read_back: Collection[str] = ()) -> Iterator[Path]:
    """Gives an empty folder to write into. Its files then replace those of the last export of this `kind`.

    The files that are named in `read_back` may have been changed, since what the user wrote in them is kept elsewhere.
    """
    if folder.exists() and not folder.is_dir():
        raise TermloomError(f"{folder} is a file. Give -o a folder.")
    check_path_length(folder)
    created, private = not folder.exists(), kind not in _FOR_SHARING
    make_folder(folder, private)
    try:
        scratch = Scratch(folder, private, _PURPOSE)
        with scratch as new:
            if scratch.has_rival(_PURPOSE):
                raise TermloomError(f"Another termloom is exporting to {folder}. Wait for it.")
            yield new
            if private:
                for path in new.iterdir():
                    restrict(path)
            _publish(new, folder, kind, read_back)
    finally:
        if created:
            with suppress(OSError):
                folder.rmdir()  # only if it is still empty


def _publish(new: Path, folder: Path, kind: str, read_back: Collection[str]) -> None:
    """Move the files of `new` into `folder`, and remove those that the last export of this kind left unchanged."""
    record = read_export_record(folder)
    earlier = record.get(kind, {})
    written = {path.name: _digest(path) for path in sorted(new.iterdir())}
    present = {name: _digest(folder / name) for name in {*earlier, *written} if (folder / name).exists()}
    for name in sorted(written.keys() & present.keys()):
        if present[name] not in (written[name], *earlier.get(name, [])) and name not in read_back:
            why = "has been changed since it was exported" if name in earlier else "is no earlier export"
            raise TermloomError(f"{folder / name} {why}, so it is left alone. Move it, or give -o another folder.")
    ours = [name for name in present if name in written or present[name] in earlier[name]]

    # Both versions are on record while they change places. The old files all go before any new one comes,
    # so that even a killed export leaves no mixture of two runs.
    either = earlier | {name: [*earlier.get(name, []), digest] for name, digest in written.items()}
    _write_record(folder, new, record | {kind: either})
    old = new.with_name("old")
    old.mkdir()
    _move_all(
        [(folder / name, old / name) for name in ours] + [(new / name, folder / name) for name in written], folder
    )
    _write_record(folder, new, record | {kind: {name: [digest] for name, digest in written.items()}})


def _move_all(moves: list[tuple[Path, Path]], folder: Path) -> None:
    """Make every move into or out of `folder`, or else undo those that were made."""
    begun = []
    try:
        for source, target in moves:
            begun.append((source, target))
            move(source, target)
    except BaseException as error:
        for source, target in reversed(begun):
            if not source.exists():
                move(target, source)
        if isinstance(error, PermissionError):
            raise _in_use(folder / begun[-1][0].name) from None
        raise


def _in_use(path: Path) -> TermloomError:
    return TermloomError(
        f"{path} is open in another program, such as Excel, or is protected. The last export is left as it was. "
        "Close the file and export again, or give -o another folder."
    )


def _digest(path: Path) -> str:
    if path.is_dir():
        return "a folder"
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except PermissionError:
        raise _in_use(path) from None


def _write_record(folder: Path, new: Path, record: Record) -> None:
    """It is written beside `new`, so that a kill leaves no part of it in `folder`."""
    private = not record.keys() <= _FOR_SHARING  # files may be named after documents
    draft = new.with_name("record")
    write_atomically(draft, json.dumps(record, indent=1, sort_keys=True).encode(), private)
    move(draft, folder / EXPORT_RECORD)

"""A run folder while it is being written. The manifest changes last, so the previous result opens until then."""

from __future__ import annotations

import hashlib
import itertools
import json
import os
import uuid
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import filelock
import tomli_w

from termloom._disk import (
    PARTIAL_FILES,
    check_path_length,
    discard,
    make_folder,
    move,
    remove,
    restrict,
    write_atomically,
)
from termloom._errors import TermloomError
from termloom._forks import refuse_if_stuck
from termloom._store.layout import EDITS, FORMAT, KEPT_FILES, LIVE_EDITS, LOCK, MANIFEST, READERS, REPORT, STAGES
from termloom._store.saved_run import SavedRun, check_format, is_run
from termloom._store.scratch import remove_abandoned
from termloom._store.stage import Stage

_LIBRARIES = "termloom numpy scipy numba polars gensim simplemma pystemmer rapidfuzz".split()


class Busy(TermloomError):
    """Another process is writing to a run."""


@dataclass(frozen=True)
class RunFolder:
    path: Path
    versions: dict[str, str]
    private: bool = True

    def digest(self, key: Any) -> str:
        """A short hash of `key` (stages, files, settings, plain values), this program and its libraries."""
        described = json.dumps([self.versions, program_digest(), key], default=_fingerprint)
        return hashlib.sha256(described.encode()).hexdigest()[:16]

    def stage(self, name: str, key: Any) -> Stage:
        """The stage that a key determines. One that is damaged starts afresh."""
        stage = Stage(self.path / STAGES / f"{name}-{self.digest(key)}")
        if stage.finished and not _is_sound(stage):
            remove(stage.path)
            stage = Stage(stage.path)
        stage.path.mkdir(exist_ok=True)
        return stage

    def finished_stages(self, name: str) -> list[Stage]:
        """The sound stages of one name that earlier runs left here."""
        stages = map(Stage, sorted((self.path / STAGES).glob(f"{name}-*")))
        return [stage for stage in stages if stage.finished and _is_sound(stage)]

    def scratch(self, name: str) -> Stage:
        """An empty stage, for files whose key is known only once they are written."""
        path = self.path / STAGES / f"{name}-incoming"
        remove(path)
        path.mkdir()
        return Stage(path)

    def adopt(self, name: str, stage: Stage) -> Stage:
        """A finished stage of any run or format, as one in this folder."""
        target = Stage(self.path / STAGES / stage.path.name)
        if stage == target:  # its files are checked as they are read
            return stage
        if target.finished and _is_sound(target):  # the folder's last result may rest on it
            return target
        copy = self.scratch(name)
        stage.copy_to(copy)
        remove(target.path)
        return Stage(move(copy.path, target.path))

    def keep_edits(self, edits: Mapping[str, Any]) -> str:
        """Have an edits file with this content in the folder, and give its path there. None is ever replaced."""
        content = f"# Edits that made a run in this folder. Give this file to --edits.\n{tomli_w.dumps(edits)}".encode()
        return self.keep_edits_file(content)

    def keep_edits_file(self, content: bytes) -> str:
        make_folder(self.path / EDITS, self.private)
        paths = (self.path / EDITS / f"edits-{number}.toml" for number in itertools.count(1))
        path = next(path for path in paths if not path.exists() or path.read_bytes() == content)
        if not path.exists():
            write_atomically(path, content)
        return f"{EDITS}/{path.name}"

    def keep_file(self, path: Path) -> Path:
        """A copy in this folder of a file that will not last, under the same name and in a folder of the same name."""
        copy = self.path / KEPT_FILES / self.digest(path) / path.parent.name / path.name
        make_folder(self.path / KEPT_FILES, self.private)
        copy.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(copy, path.read_bytes())
        return copy

    def way_to(self, path: Path) -> str:
        """From this folder, so that the two can move together."""
        try:
            return os.path.relpath(path.resolve(), self.path.resolve())
        except ValueError:  # on another drive
            return str(path.resolve())

    def commit(self, result: SavedRun) -> None:
        """Make `result`, whose stages are in this folder, the one that opens."""
        manifest = {
            "format": FORMAT,
            "kind": result.kind,
            "settings": result.settings,
            "edits": result.edits,
            "files": result.files,
            "file_digests": result.file_digests,
            "origin": result.origin,
            "versions": result.versions,
            "warnings": result.own_warnings,
            "stages": {name: stage.path.name for name, stage in result.stages.items()},
        }
        write_atomically(self.path / MANIFEST, json.dumps(manifest, indent=1).encode(), self.private)

    def remove_other_stages(self, result: SavedRun) -> None:
        """Unless a command is reading them. The next run here then removes them."""
        if _has_readers(self.path):
            return
        kept = {stage.path.name for stage in result.stages.values()}
        for path in (self.path / STAGES).iterdir():
            if path.name not in kept:
                discard(path)


@cache
def version(library: str) -> str:
    """A library's version, or "none": gensim is not installed on every Python."""
    return next((found.version for found in distributions(name=library)), "none")


def save_live_edits(run: Path, edits: Mapping[str, Any]) -> None:
    make_folder(run / EDITS, private=True)
    header = "# termloom serve writes this file again at each edit. Give it to --edits to keep them in a later run.\n"
    write_atomically(run / LIVE_EDITS, (header + tomli_w.dumps(edits)).encode())


def _is_sound(stage: Stage) -> bool:
    try:
        stage.verify()
    except TermloomError:
        return False
    return True


@cache
def program_digest() -> int:
    """A checksum of the code and the shipped data, on which every result depends."""
    package, checksum = Path(__file__).parent.parent, 0
    for folder, inner, names in os.walk(package):
        inner[:] = sorted(set(inner) - {"__pycache__"})
        for name in sorted(names):
            with open(os.path.join(folder, name), "rb") as file:  # noqa: PTH118, PTH123 - paths would double the time
                checksum = zlib.crc32(file.read(), checksum)
    return checksum


@contextmanager
def writing(path: Path, private: bool = True) -> Iterator[RunFolder]:
    """Become a run folder's only writer. The system drops the lock when a process dies.

    The folder is left to its owner alone, unless it is for a model and so not `private`.
    """
    refuse_if_stuck()
    check_path_length(path)
    remove_abandoned(path)
    ours = (path / LOCK).exists() or (path / MANIFEST).exists()
    if path.exists() and not ours and (not path.is_dir() or any(path.iterdir())):
        raise TermloomError(f"{path} exists and is not a termloom run, so it is left alone. Give -o a new folder.")
    check_format(path)
    created = not path.exists()
    make_folder(path, private)
    lock = filelock.FileLock(path / f"{LOCK}.held", blocking=False)
    (path / LOCK).touch()
    try:
        lock.acquire()
    except filelock.Timeout:
        raise Busy(f"Another termloom is writing to {path}. Wait for it, or give -o another folder.") from None
    try:
        make_folder(path / STAGES, private)
        if private:
            restrict(path)
            restrict(path / STAGES)  # in case the folder itself is another user's
        remove_abandoned(path / REPORT)
        for leftover in path.glob(PARTIAL_FILES):
            discard(leftover)
        yield RunFolder(path.absolute(), {name: version(name) for name in _LIBRARIES}, private)
    finally:
        lock.release()
        if created and not any((path / STAGES).glob("corpus-*")) and not is_run(path):  # the input was refused
            discard(path)


@contextmanager
def being_read(path: Path) -> Iterator[None]:
    """Keep a run's stages from being removed, so that an export during live edits is of one state."""
    lock = filelock.FileLock(path / READERS / uuid.uuid4().hex)
    with suppress(OSError):  # a folder that we cannot write to is not being edited by us either
        if (path / STAGES).is_dir():
            lock.acquire()
    try:
        yield
    finally:
        lock.release()
        if os.path.lexists(lock.lock_file):
            discard(Path(lock.lock_file))


def _has_readers(path: Path) -> bool:
    for lease in (path / READERS).glob("*"):
        try:
            with filelock.FileLock(lease, blocking=False):
                pass
        except filelock.Timeout:
            return True
        discard(lease)  # its reader was killed
    return False


def model_key(name: str | None) -> Any:
    """What changes when a model, given as a folder or an installed package, is trained again or upgraded."""
    if name and Path(name).is_dir():
        return sorted(path for path in Path(name).rglob("*") if path.is_file())
    return name and [name, *(package.version for package in distributions(name=name))]


def _fingerprint(value: Any) -> Any:
    if isinstance(value, Stage):
        return value.path.name
    if isinstance(value, Path):
        ending = Path(value.name.lower().removesuffix(".gz")).suffix  # it decides how the bytes are parsed
        with value.open("rb") as file:
            return [ending, hashlib.file_digest(file, "sha256").hexdigest()]
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    raise TypeError(f"{type(value).__name__} cannot key a stage")

"""Writing a report: one file if it is small, or else a page beside a folder of data."""

from __future__ import annotations

import base64
import hashlib
import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import polars as pl
from zlib_ng import zlib_ng  # it packs twice as fast as Python's own

from termloom._corpus.own_outputs import REPORT_DATA, REPORT_PAGE, is_report
from termloom._disk import check_path_length, make_folder, move, remove, restrict
from termloom._errors import TermloomError
from termloom._query import FLOOR, Content, CountedFloor, Finder, Result, marks, read_content, shareable
from termloom._query.cohorts import saved_outlines
from termloom._report import catalogue, concepts, notes
from termloom._report.chunks import Chunk
from termloom._report.documents import Documents
from termloom._report.overview import overview
from termloom._report.page import page
from termloom._report.topic_words import listed_tokens
from termloom._store import Scratch, program_digest, saved_cohorts, write_atomically

_LARGEST_SINGLE_FILE = 8_000_000  # characters
_CHARACTERS_A_WORD, _CHARACTERS_A_TERM = 14, 500  # about, in a report's data
_LONGEST_INNER_PATH = 85  # characters
_MOST_WAITING, _PACKING_LEVEL = 32, 5  # chunks; and a level that packs nearly as well as the slowest


def write_report(result: Result, folder: Path, with_text: bool, shared: Content | None = None) -> Path:
    """Write a saved run's report into a folder, and give its page."""
    with replacing_report(result, folder, with_text, shared) as target:
        return target


def notes_writer(result: Result, folder: Path) -> Callable[[notes.MapShards], object] | None:
    """What writes ahead the notes' part of a large report, given a run that has only been marked up so far."""
    name = _data_folder_name(result, with_text=True)
    if not name:
        return None
    make_folder(folder, private=True)
    data = _DataFolder(folder / name, packed=True)
    restrict(data.path)
    return lambda map_shards: data.lasting(notes.note_chunks(result, data.keep, map_shards))


@contextmanager
def replacing_report(
    result: Result,
    folder: Path,
    with_text: bool,
    shared: Content | None = None,
    wait: Callable[[], None] = lambda: None,
) -> Iterator[Path]:
    """Prepare a report, and publish it when the block ends. The old one opens until the block starts, but not in it.

    `wait` returns once any `notes_writer` that was begun for this folder has ended.
    """
    target = folder / REPORT_PAGE
    if target.exists() and not is_report(target):
        raise TermloomError(f"{target} is not a termloom report, so it is left alone. Give -o another folder.")
    check_path_length(folder, _LONGEST_INNER_PATH)
    make_folder(folder, private=with_text)
    with Scratch(folder, private=with_text) as new:
        data, versions = _prepare(result, _content(result, with_text, shared), folder, new, with_text, wait)
        remove(target)
        yield target
        # The old data goes first, so that a page without text never stands beside notes.
        for stale in folder.glob(f"{REPORT_DATA}*"):
            if data and stale == data.path:
                data.remove_all_but(versions)
            else:
                remove(stale)
        for path in sorted(new.iterdir(), key=lambda path: path.name == REPORT_PAGE):
            if with_text:
                restrict(path)
            move(path, folder / path.name)


def _prepare(
    result: Result, content: Content, folder: Path, new: Path, with_text: bool, wait: Callable[[], None]
) -> tuple[_DataFolder | None, dict[str, str]]:
    """Write the page into `new`, and any data too, unless `folder` has data to add to. Gives the chunks' versions."""
    numbers = marks.key_numbers(result.model)
    ids = result.model.terms["term_id", "key"].join(numbers, on="key")
    content = concepts.with_concept_ids(catalogue.with_page_ids(content, ids), result)
    documents = Documents(result, ids) if with_text else None
    chunks = _chunks(result, content, numbers, documents)

    data, held, contents = None, dict[str, str](), "{}"
    if name := _data_folder_name(result, with_text):
        # A text-free report stays readable, so that it can be checked before it is shared.
        data = _DataFolder((folder if (folder / name).is_dir() else new) / name, packed=with_text)
        versions = data.changing(chunks)
        wait()
        if with_text:
            contents = data.lasting(notes.note_chunks(result, data.keep))
    else:
        wait()
        held.update([*(notes.note_chunks(result, held.__setitem__) if with_text else ()), *chunks])
        contents, versions = held.pop(notes.CONTENTS, contents), dict.fromkeys(sorted(held), "")
    where = {"key": report_key(result, with_text), "folder": data and data.path.name, "versions": versions}
    run = overview(result, content, documents) | json.loads(contents) | where
    if with_text and saved_cohorts(result.path):
        run["cohorts"] = saved_outlines(Finder(result))
    write_atomically(new / REPORT_PAGE, page([("run", json.dumps(run)), *sorted(held.items())]).encode())
    return data, versions


def _data_folder_name(result: Result, with_text: bool) -> str | None:
    """The folder that a report's data needs, if it is too much for one file."""
    size = _CHARACTERS_A_TERM * result.table("entries").height
    size += with_text * _CHARACTERS_A_WORD * result.stages["text"].summary["words"]
    return f"{REPORT_DATA}{_key(result, with_text, notes.STAGES)}" if size > _LARGEST_SINGLE_FILE else None


def report_key(result: Result, with_text: bool) -> str:
    """What tells the reports of two results apart."""
    return _key(result, with_text, result.stages)


def _key(result: Result, with_text: bool, stages: Iterable[str]) -> str:
    """It covers this program too, as another release may write other data for the same run."""
    folders = [result.stages[name].path.name for name in stages if name in result.stages]
    return hashlib.sha256(repr([with_text, program_digest(), folders]).encode()).hexdigest()[:8]


def _content(result: Result, with_text: bool, shared: Content | None) -> Content:
    """A report without text shows what is `shared`, which is by default what the usual floor allows."""
    if with_text:
        content = read_content(result)
        return replace(content, acronyms=marks.with_sense_numbers(content.acronyms, result))
    content = shared or shareable(CountedFloor(result, FLOOR))
    # A text-free report has no keys, as one may spell out what is withheld. Names outlast a rerun too.
    return replace(content, terms=content.terms.with_columns(key="term"))


def _chunks(result: Result, content: Content, numbers: pl.DataFrame, documents: Documents | None) -> Iterator[Chunk]:
    """All that an edit may change."""
    with ThreadPoolExecutor(1) as thread:
        terms = thread.submit(list, catalogue.term_chunks(content, numbers))  # they take as long as all the rest
        if documents:
            yield from documents.chunks()
            yield catalogue.token_chunk(content)
            if result.has("groups"):
                yield from catalogue.group_count_chunks(result, numbers)
        if content.concepts is not None:
            yield from concepts.concept_chunks(content.concepts)
            yield from concepts.edited_concept_chunks(result) if documents else ()
        best = documents.best if documents else None
        yield from catalogue.topic_chunks(content, listed_tokens(result, content), best)
        yield from terms.result()


class _DataFolder:
    """A script for each chunk, since a page opened from file:// can fetch nothing else. None is written twice."""

    def __init__(self, path: Path, packed: bool) -> None:
        self.path, self._packed = path, packed
        path.mkdir(exist_ok=True)

    def lasting(self, chunks: Iterator[Chunk]) -> str:
        """Write the notes' chunks, unless the folder has them from before an edit. Gives their contents."""
        contents = self.path / f"{notes.CONTENTS}.json"
        if not contents.exists():
            write_atomically(contents, self._write(chunks).encode())
        return contents.read_text(encoding="utf-8")

    def changing(self, chunks: Iterable[Chunk]) -> dict[str, str]:
        """Write each chunk under its name and a version that follows from its content. Gives those versions."""
        versions = {}

        def missing() -> Iterator[Chunk]:
            for name, data in chunks:
                versions[name] = "." + hashlib.sha1(data.encode(), usedforsecurity=False).hexdigest()[:10]
                if not (self.path / f"{name}{versions[name]}.js").exists():
                    yield name + versions[name], data

        self._write(missing())
        return versions

    def remove_all_but(self, versions: dict[str, str]) -> None:
        current = {f"{name}{version}.js" for name, version in versions.items()}
        for path in self.path.glob("*.*.*"):
            if path.name not in current:
                remove(path)

    def _write(self, chunks: Iterable[Chunk]) -> str:
        """Pack and write some chunks while the next are being made. Gives the data of the last."""
        data = ""
        writing: deque[Future[None]] = deque()
        with ThreadPoolExecutor(2) as threads:
            for name, data in chunks:
                writing.append(threads.submit(self.keep, name, data))
                if len(writing) > _MOST_WAITING:
                    writing.popleft().result()
        for write in writing:
            write.result()
        return data

    def keep(self, name: str, data: str) -> None:
        if self._packed:
            script = b"termloomPacked('%b');" % base64.b64encode(zlib_ng.compress(data.encode(), _PACKING_LEVEL))
        else:
            script = f"termloomData({json.dumps(data, ensure_ascii=False)});".encode()
        partial = self.path / f"{name}.js.partial"
        partial.write_bytes(script)
        move(partial, self.path / f"{name}.js")

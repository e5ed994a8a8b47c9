"""Writing a report: one file if it is small, or else a page beside a folder of data."""

from __future__ import annotations

import base64
import hashlib
import json
import shutil
import zlib
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path

from termloom._errors import TermloomError
from termloom._report import catalogue
from termloom._report.chunks import Chunk
from termloom._report.content import Content, read_content
from termloom._report.documents import Documents
from termloom._report.overview import overview
from termloom._report.page import MARK, page
from termloom._report.sharing import shareable
from termloom._store.result import Result
from termloom._store.stage import write_atomically

DATA_FOLDER = "termloom-data-"
_LARGEST_SINGLE_FILE = 8_000_000  # characters
_MOST_WAITING, _PACKING_LEVEL = 32, 5  # chunks; and a level that packs nearly as well as the slowest


def write_report(result: Result, folder: Path, with_text: bool) -> Path:
    """Write a saved run's report into a folder, and give its page."""
    with replacing_report(result, folder, with_text) as target:
        return target


@contextmanager
def replacing_report(result: Result, folder: Path, with_text: bool) -> Iterator[Path]:
    """Prepare a report, and publish it when the block ends. The old one opens until the block starts, but not in it."""
    content, target = read_content(result), folder / "index.html"
    if target.exists():
        with target.open("rb") as file:
            if MARK.encode() not in file.read(1000):
                raise TermloomError(f"{target} is not a termloom report, so it is left alone. Give -o another folder.")
    content = content if with_text else _addressed_by_name(shareable(result, content))
    documents = Documents(result, content) if with_text else None
    key = report_key(result, with_text)

    folder.mkdir(parents=True, exist_ok=True)
    chunks, held, size, data = _chunks(content, documents), [], 0, None
    for chunk in chunks:
        held.append(chunk)
        size += len(chunk[1])
        if size > _LARGEST_SINGLE_FILE:
            # A text-free report stays readable, so that it can be checked before it is shared.
            data = _write_data(chain(held, chunks), folder / f"{DATA_FOLDER}{key}", packed=with_text)
            held = []
            break
    run = overview(result, content, documents) | {"key": key, "folder": data}
    ready = target.with_suffix(".ready")
    write_atomically(ready, page([("run", json.dumps(run)), *sorted(held)]).encode())
    target.unlink(missing_ok=True)
    yield target
    ready.replace(target)
    for stale in folder.glob(f"{DATA_FOLDER}*"):
        if stale.name != data:
            shutil.rmtree(stale)


def report_key(result: Result, with_text: bool) -> str:
    """What tells the reports of two results apart."""
    return hashlib.sha256(repr([with_text, *(s.path.name for s in result.stages.values())]).encode()).hexdigest()[:8]


def _addressed_by_name(content: Content) -> Content:
    """A text-free report has no keys, as one may spell out what is withheld. Names outlast a rerun too."""
    return replace(content, terms=content.terms.with_columns(key="term"))


def _chunks(content: Content, documents: Documents | None) -> Iterator[Chunk]:
    if documents:
        yield from documents.chunks()
        yield catalogue.token_chunk(content)
    yield from catalogue.term_chunks(content)
    yield from catalogue.topic_chunks(content, documents.best if documents else None)


def _write_data(chunks: Iterator[Chunk], folder: Path, packed: bool) -> str:
    """Write a file for each chunk, while the next ones are being made. Gives the folder's name."""
    partial = folder.with_suffix(".partial")
    partial.mkdir(exist_ok=True)
    writing: deque[Future[None]] = deque()
    with ThreadPoolExecutor(2) as threads:
        for name, data in chunks:
            writing.append(threads.submit(_write_script, partial / f"{name}.js", data, packed))
            if len(writing) > _MOST_WAITING:
                writing.popleft().result()
    for write in writing:
        write.result()
    shutil.rmtree(folder, ignore_errors=True)
    return partial.rename(folder).name


def _write_script(path: Path, data: str, packed: bool) -> None:
    """A script, since a page opened from file:// can fetch nothing else."""
    if packed:
        path.write_bytes(b"termloomPacked('%b');" % base64.b64encode(zlib.compress(data.encode(), _PACKING_LEVEL)))
    else:
        path.write_bytes(f"termloomData({json.dumps(data, ensure_ascii=False)});".encode())

"""Writing a report: one file if it is small, or else a page beside a folder of data."""

from __future__ import annotations

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl

from termloom._errors import TermloomError
from termloom._report import catalogue
from termloom._report.chunks import INDEX_ROWS, Chunk
from termloom._report.content import Content, read_content
from termloom._report.documents import Documents
from termloom._report.methods import methods
from termloom._report.page import MARK, page
from termloom._report.sharing import shareable
from termloom._store.result import Result
from termloom._store.stage import write_atomically

_DATA = "termloom-data-"
_LARGEST_SINGLE_FILE = 8_000_000  # characters
_LEADING_TERMS, _LEADING_TOKENS, _NAMING_DOCUMENTS = 20, 10, 15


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
    content = content if with_text else shareable(result, content)
    most_terms = int(content.terms["term_id"].to_numpy().max(initial=0))
    documents = Documents(result, content.token_topics, most_terms) if with_text else None
    key = hashlib.sha256(repr([with_text, *(s.path.name for s in result.stages.values())]).encode()).hexdigest()[:8]

    folder.mkdir(parents=True, exist_ok=True)
    chunks, held, size, data = _chunks(content, documents), [], 0, None
    for chunk in chunks:
        held.append(chunk)
        size += len(chunk[1])
        if size > _LARGEST_SINGLE_FILE:
            data = _write_data(chain(held, chunks), folder / f"{_DATA}{key}")
            held = []
            break
    overview = _overview(result, content, documents) | {"key": key, "folder": data}
    ready = target.with_suffix(".ready")
    write_atomically(ready, page([("run", json.dumps(overview)), *sorted(held)]).encode())
    target.unlink(missing_ok=True)
    yield target
    ready.replace(target)
    for stale in folder.glob(f"{_DATA}*"):
        if stale.name != data:
            shutil.rmtree(stale)


def _chunks(content: Content, documents: Documents | None) -> Iterator[Chunk]:
    if documents:
        yield from documents.chunks()
    yield from catalogue.term_chunks(content, documents.postings if documents else None)
    yield from catalogue.topic_chunks(content, documents.best if documents else None)


def _write_data(chunks: Iterator[Chunk], folder: Path) -> str:
    """As scripts, since a page opened from file:// can fetch nothing else."""
    partial = folder.with_suffix(".partial")
    partial.mkdir(exist_ok=True)
    for name, data in chunks:
        # A string is parsed faster than a literal, and "__proto__" means nothing in it.
        quoted = data.rstrip().replace("\\", "\\\\").replace("'", "\\'")
        (partial / f"{name}.js").write_bytes(f"termloomData('{name}','{quoted}');".encode())
    shutil.rmtree(folder, ignore_errors=True)
    return partial.rename(folder).name


def _overview(result: Result, content: Content, documents: Documents | None) -> dict[str, Any]:
    """All that the first view needs, and where the rest is."""
    leading = content.topic_terms.group_by("topic_id").agg(leading=pl.col("term").head(_LEADING_TOKENS))
    topics = content.topics.join(leading, on="topic_id", how="left", maintain_order="left")
    if documents:  # so that a topic's name can follow its documents
        best = documents.best.group_by("topic_id").agg(documents=pl.col("id").head(_NAMING_DOCUMENTS))
        topics = topics.join(best, on="topic_id", how="left", maintain_order="left")
    paragraph, references = methods(result)
    return {
        "summary": content.summary,
        "warnings": content.warnings,
        "settings": content.settings,
        "edits": content.edits,
        "methods": paragraph,
        "references": references,
        "withText": documents is not None,
        "terms": content.terms.height,
        "documents": documents.count if documents else 0,
        "documentStarts": documents.starts if documents else [],
        "sizes": {"index": INDEX_ROWS, "terms": catalogue.TERMS_TOGETHER, "groups": catalogue.GROUPS_TOGETHER},
        "leadingTerms": content.terms.head(_LEADING_TERMS).to_dicts(),
        "topics": topics.with_columns(pl.col("leading").fill_null([])).to_dicts(),
        "groups": catalogue.numbered_groups(content).to_dicts(),
    } | {name: result.table(name).rows() if result.has(name) else [] for name in ("trace", "topic_choice")}

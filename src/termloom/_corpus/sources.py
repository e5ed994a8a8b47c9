"""From whatever the user gave to a stream of documents."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from termloom._corpus.columns import documents_of
from termloom._corpus.frames import as_text, is_frame, is_missing, read_frames
from termloom._corpus.paths import are_paths, find_inputs
from termloom._corpus.reader import Reader
from termloom._corpus.records import Document, Log, Row
from termloom._corpus.selection import Selection
from termloom._corpus.shards import Sharder
from termloom._errors import TermloomError
from termloom._settings.reading import ReadSettings


def read_source(source: Any, settings: ReadSettings, log: Log, spool: Path, run_marker: str) -> Iterator[Document]:
    """The documents of a path or a frame, or of any iterable of paths, frames, texts or dicts.

    `spool` is a private folder for copies, and a folder that holds `run_marker` is not entered.
    """
    if is_frame(source):
        source = [source]
    elif isinstance(source, str | os.PathLike):
        source = [Path(source)]
    elif settings.id_column and hasattr(source, "to_frame"):  # a pandas Series, whose index has the ids
        source = [source.to_frame("text")]
    if isinstance(source, bytes | dict) or not isinstance(source, Iterable):
        raise TermloomError("The source must be a path, a list of paths, texts or dicts, or a pandas or Polars frame.")
    selection = Selection(settings.where, log)
    yield from _read_items(iter(source), settings, selection, log, spool, run_marker)
    selection.check()


def _read_items(
    items: Iterator[Any], settings: ReadSettings, selection: Selection, log: Log, spool: Path, run_marker: str
) -> Iterator[Document]:
    start = list(islice(items, 1))
    if start and is_frame(start[0]):
        rows = read_frames(chain(start, items), "the frame", settings.id_column)
        numbered = documents_of(rows, "the frame", settings, selection, log)
    else:
        start += islice(items, 99)
        if are_paths(start):
            paths = list(map(Path, chain(start, items)))
            log.inputs = [path.name or str(path) for path in paths]
            inputs = find_inputs(paths, settings, log, spool, run_marker)
            yield from Reader(inputs, settings, selection, log, spool).documents()
            return
        rows = (_item_row(number, item) for number, item in enumerate(chain(start, items), 1))
        if any(isinstance(item, dict) for item in start):
            numbered = documents_of(rows, "the list", settings, selection, log)
        else:  # the caller holds these very strings, and will cut them at our offsets
            numbered = documents_of(rows, "the list", ReadSettings(), selection, log, verbatim=True)
    for number, document in numbered:
        yield document._replace(id=document.id or str(number), numbered=not document.id)


def _item_row(number: int, item: Any) -> Row:
    place = f"the list, item {number}"
    if isinstance(item, dict):
        return Row(place, {str(key): as_text(value) for key, value in item.items()})
    if not (isinstance(item, str) or is_missing(item)):
        raise TermloomError(f"{place}: expected text, not {type(item).__name__}.")
    return Row(place, {"text": as_text(item)})


def batches_of(records: list[dict[str, str | None]]) -> Iterator[list[str]]:
    """The texts of some records as a run would read and cut them, for a model to annotate in memory."""
    documents = _read_items(iter(records), ReadSettings(), Selection(None, Log()), Log(), Path(), "") if records else ()
    shards = [texts["text"].to_list() for _, texts in Sharder(None).shards(documents)]
    return iter(shards or [[]])

"""What an update or a revision takes from the run that it carries on: the documents and the settings."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl

from termloom._corpus.records import Document
from termloom._errors import TermloomError
from termloom._query.result import Result
from termloom._settings.resolve import options


def carried_settings(earlier: Result, given: Mapping[str, Any]) -> dict[str, Any]:
    """The run's settings, under those that were `given`. Its edits and themes are in the run itself."""
    if earlier.kind not in ("fit", "update"):
        raise TermloomError("update needs a run that was fitted on its own notes. Give the folder of that run.")
    carried = {}
    for option in options():
        value = earlier.settings.get(option.name)
        if option.name in given or option.name in ("edits", "themes") or value is None or value == []:
            continue
        if {Path, tuple} & set(option.kinds) or option.name in earlier.files:
            paths = earlier.files_of(option.name)
            value = paths if tuple in option.kinds else paths[0]
        carried[option.name] = value
    return carried | dict(given)


def settings_of(result: Result, with_files: bool) -> dict[str, Any]:
    """The run's settings. Only a refit reads its lexicons, lists and models again."""
    settings = {option.name: result.settings.get(option.name) for option in options() if not option.holds_names}
    if not with_files:
        return settings
    try:
        with_paths = carried_settings(result, dict.fromkeys(("cues", "spacy")))  # those only serve the tagging
        return with_paths | {"themes": result.files_of("themes")[0] if "themes" in result.files else None}
    except TermloomError as error:
        raise TermloomError(
            f"This edit needs a new fit, which must be run from the command line with --edits. {error}"
        ) from None


def check_revisable(result: Result) -> None:
    if result.kind == "model":
        raise TermloomError(f"{result.path} is a model shared without its notes. Serve the run that it came from.")
    if result.kind == "apply":
        raise TermloomError(
            f"{result.path} takes its terms and topics from the run that was applied. "
            "Serve that run to edit them, or open this one's report/index.html."
        )
    if not result.has("broader"):  # its edits are part of its tables, and cannot be undone
        raise TermloomError(f"{result.path} was saved by an earlier release. Run it again, and then serve it.")


def after_earlier(earlier: Result, new: Iterable[Document]) -> Iterator[Iterable[Document]]:
    """Each of a run's shards, and then the `new` documents. Those with no ids of their own go on from its numbers."""
    yield from _earlier_shards(earlier)
    numbers = (part["document_id"].cast(pl.Int64, strict=False) for part in earlier.parts("documents"))
    last = int(pl.concat(numbers).drop_nulls().to_numpy().max(initial=0))
    yield (one._replace(id=str(last + int(one.id))) if one.id and one.numbered else one for one in new)


def _earlier_shards(earlier: Result) -> Iterator[list[Document]]:
    """A run's documents as they would be read again, shard by shard."""
    corpus = earlier.summary["corpus"]
    for rows, texts in zip(earlier.parts("documents"), earlier.parts("texts"), strict=True):
        documents = []
        for row, text in zip(rows.drop("duplicate_of").iter_rows(named=True), texts["text"], strict=True):
            identifier, precision = row.pop("document_id"), row.pop(corpus["precision_column"], None)
            if day := row.get(corpus["date_column"]):
                row[corpus["date_column"]] = _spelled(day, precision)
            documents.append(Document(identifier, text, row, "the earlier run"))
        yield documents


def _spelled(day: date, precision: str | None) -> str:
    spellings = {"year": f"{day.year}", "quarter": f"{day.year}-Q{(day.month + 2) // 3}", "month": day.isoformat()[:7]}
    return spellings.get(precision or "day", day.isoformat())

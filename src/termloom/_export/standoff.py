"""Texts with their mentions: for brat, and as FlexiTerm writes them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from termloom._export.tables import write_frames
from termloom._query import Result
from termloom._settings.cues import FLAGS

_BRAT_ATTRIBUTES = "".join(f"{flag.title()}\tArg:Term\n" for flag in FLAGS)
_BRAT_OVERLAPS = "<OVERLAP>\tArg1:Term, Arg2:Term, <OVL-TYPE>:<ANY>"  # mentions nest and cross
_BRAT_CONFIGURATION = (
    f"[entities]\nTerm\n\n[relations]\n{_BRAT_OVERLAPS}\n\n[events]\n\n[attributes]\n{_BRAT_ATTRIBUTES}"
)
_RESERVED = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)  # on Windows
_LINE = re.compile(r"\S(?:[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]*\S)?")


def _marked_documents(result: Result) -> Iterator[tuple[str, str, list[dict[str, Any]]]]:
    """Each document's id, text and mentions of terms."""
    for texts, mentions in zip(result.parts("texts"), result.parts("mentions"), strict=True):
        by_document = mentions.drop_nulls("term_id").rows_by_key("document_id", named=True)
        yield from ((name, text, by_document.get(name, [])) for name, text in texts.rows())


def write_brat(result: Result, folder: Path) -> None:
    """Write a .txt and an .ann file for each document, and `files.csv`, which says whose they are."""
    terms = dict(result.table("terms")["term_id", "term"].rows())
    (folder / "annotation.conf").write_text(_BRAT_CONFIGURATION, encoding="utf-8")
    files: dict[
        str, tuple[str, str]
    ] = {}  # by stem in lower case, as some file systems ignore case: the id and the stem
    for name, text, mentions in _marked_documents(result):
        stem = re.sub(r"[^A-Za-z0-9_-]+", "_", name.removesuffix(".txt")).strip("_-")[:80] or "document"
        while stem.lower() in files or _RESERVED.fullmatch(stem):
            stem = f"{stem}_{len(files) + 1}"
        files[stem.lower()] = name, stem
        (folder / f"{stem}.txt").write_bytes(text.encode())
        (folder / f"{stem}.ann").write_bytes("".join(_brat_lines(mentions, terms)).encode())
    write_frames([pl.DataFrame(list(files.values()), ["document_id", "file"], orient="row")], folder / "files.csv")


def _brat_lines(mentions: list[dict[str, Any]], terms: dict[int, str]) -> Iterator[str]:
    attributes = 0
    for number, mention in enumerate(mentions, 1):
        pieces = list(_LINE.finditer(mention["text"]))  # brat's spans cannot cross a line break
        spans = ";".join(f"{mention['start'] + piece.start()} {mention['start'] + piece.end()}" for piece in pieces)
        yield f"T{number}\tTerm {spans}\t{' '.join(piece[0] for piece in pieces)}\n"
        name = " ".join(terms[mention["term_id"]].split())
        yield f"#{number}\tAnnotatorNotes T{number}\t{mention['term_id']}: {name}\n"
        for flag in filter(mention.get, FLAGS):
            attributes += 1
            yield f"A{attributes}\t{flag.title()} T{number}\n"


def write_flexiterm(result: Result, folder: Path) -> None:
    """Write `terminology.csv` and `annotations.json`, with FlexiTerm's own columns and keys."""
    documents = result.summary["corpus"]["distinct"]
    terms = result.table("terms").select("term_id", c="c_value", df="document_frequency")
    table = terms.join(result.table("variants"), on="term_id", maintain_order="left_right").select(
        id="term_id",
        variant=pl.col("variant").str.to_lowercase(),
        c="c",
        f="frequency",
        df="df",
        c_idf=(pl.col("c") * (documents / pl.col("df")).log10()).round(3),
    )
    write_frames([table], folder / "terminology.csv", separator="\t")
    with (folder / "annotations.json").open("w", encoding="utf-8") as file:
        for number, (name, text, mentions) in enumerate(_marked_documents(result)):
            entities = [
                {"start": m["start"], "end": m["end"], "label": str(m["term_id"])} for m in mentions if m["longest"]
            ]
            file.write((",\n" if number else "[") + json.dumps({"text": text, "title": name, "ents": entities}))
        file.write("]\n")

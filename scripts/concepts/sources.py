"""The names and links that are taken from open vocabularies. NOTICE.md gives their credit and licences."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZipFile

import polars as pl
from lists import Concept, is_short_form

from termloom._concepts.index import NOUN
from termloom._english.words import zipf

_HUMAN_DISEASE = "MONDO:0700096"
_LONGEST = 6  # words
_EVERYDAY = 3.0  # the Zipf frequency from which a lone word may mean other things, unless our own lists have it
# The ontology's ways of filing diseases, which no clinician asks for.
_FILING = re.compile(
    r" by |^(human|syndromic|acute|chronic|idiopathic|inflammatory|iatrogenic|systemic|post-infectious) dis\w+$"
    r"|^disease |^disorder of |, non-human|^rare |susceptibility|^obsolete"
)
# Forms that only a gene tells apart, and what is no phrase of a note.
_UNWRITTEN = re.compile(r"caused by|mutation|[,;()\[\]]|susceptib|^\W")
_NUMBERED = re.compile(r"(?<!type)(?<!stage)(?<!grade)(?<!trisomy) \d+\w?$|[A-Z]{2,}\d*\w*-(related|associated)")
# By the start of a tree number. Only operations are added from MeSH; its other headings only give ids.
_MESH_KINDS = {"A": "anatomy", "C": "problem", "F03": "problem", "D": "drug", "E01": "test", "E02": "procedure"}
_MESH_KINDS |= {"E03": "procedure", "E04": "procedure", "E07": "device"}


def _is_usable(text: str) -> bool:
    words = text.split()
    if len(words) == 1 and (is_short_form(text) or len(text) < 6 or zipf(text.lower()) >= _EVERYDAY):
        return False
    return len(words) <= _LONGEST and not _UNWRITTEN.search(text) and not _NUMBERED.search(text)


def read_mondo(wheel: Path) -> list[Concept]:
    """Human diseases with their exact synonyms and their links, from the newest release in the wheel."""
    import zstandard

    with (
        ZipFile(wheel) as files,
        zstandard.open(files.open(max(n for n in files.namelist() if "/MONDO-" in n))) as file,
    ):
        entries = json.load(file)
    concepts = {}
    for source_id, entry in entries.items():
        label = entry["label"]
        if _HUMAN_DISEASE in entry["ancestors"] and not (entry["deprecated"] or _FILING.search(label)):
            wordings = [(text, NOUN) for text in [label, *entry.get("synonyms", [])] if _is_usable(text)]
            if not _NUMBERED.search(label) and (wordings or " " not in label):
                concepts[source_id] = Concept(label, "problem", source_id=source_id, wordings=wordings)

    def nearest_kept(source_id: str) -> Iterator[Concept]:
        for parent in (one for one, steps in entries[source_id]["ancestors"].items() if steps == 1 and one in entries):
            yield from [concepts[parent]] if parent in concepts else nearest_kept(parent)

    for source_id, concept in concepts.items():
        concept.parents = list(dict.fromkeys(nearest_kept(source_id)))
    return list(concepts.values())


def read_mesh(table: Path) -> Iterator[tuple[Concept, bool]]:
    """Each heading in its natural order, and whether it is an operation."""
    rows = pl.read_csv(table, separator="\t", quote_char=None).filter(pl.col("concept_id").str.starts_with("MESH:"))
    for heading, source_id, trees in rows.rows():
        name = " ".join(reversed(heading.split(", "))).lower()
        is_operation = "E04" in trees and _is_usable(name)
        for kind in {
            kind for tree in trees.split("|") for start, kind in _MESH_KINDS.items() if tree.startswith(start)
        }:
            yield (
                Concept(name, kind, source_id=source_id, wordings=[(name, NOUN)]),
                is_operation and kind == "procedure",
            )

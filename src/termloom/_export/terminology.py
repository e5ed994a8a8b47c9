"""The terms as entries for a terminologist: each with its spellings, abbreviations and broader terms."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

import polars as pl

from termloom._query import Result, broader_keys


@dataclass(frozen=True)
class Entry:
    term_id: int
    key: str
    term: str
    kind: str | None
    concept_id: str | None
    concept: str | None  # the key of ours that it is a wording of
    broader_concept: str | None  # or else a kind of
    variants: list[str]  # commonest first, without the term itself and its abbreviations
    abbreviations: list[str]
    broader: list[int]  # the ids of the terms that it is a kind of


@dataclass(frozen=True)
class Concept:
    name: str
    kind: str
    source_id: str | None
    broader: list[str]  # keys


def read_concepts(result: Result) -> dict[str, Concept]:
    """The run's concepts by key, commonest first."""
    if not result.has("concepts"):
        return {}
    rows = result.table("concepts").select("concept", "name", "kind", "source_id", broader_keys())
    return {key: Concept(*fields) for key, *fields in rows.rows()}


def read_entries(result: Result) -> dict[int, Entry]:
    """The run's terms by id, best first."""
    terms = result.table("terms")
    spellings = _lists(result.table("variants"), "variant")
    acronyms = _lists(result.table("acronyms"), "acronym")
    # "Heart failure clinic" holds "heart failure", but is no kind of it.
    links = result.table("hierarchy").filter(pl.col("broader_id").is_in(terms["term_id"].implode()), relation="head")
    broader = _lists(links, "broader_id")

    entries = {}
    for row in terms.iter_rows(named=True):
        term_id, taken = row["term_id"], {row["term"].lower()}
        abbreviations = _new_spellings(acronyms[term_id], taken)
        variants = _new_spellings(spellings[term_id], taken)
        entries[term_id] = Entry(
            term_id,
            row["key"],
            row["term"],
            row["kind"],
            row["concept_id"],
            row["concept"],
            row["broader_concept"],
            variants,
            abbreviations,
            broader[term_id],
        )
    return entries


def _lists(table: pl.DataFrame, column: str) -> dict[int, list]:
    """A column's values by `term_id`, in the table's order."""
    return defaultdict(list, table.group_by("term_id").agg(column).rows())


def _new_spellings(spellings: list[str], taken: set[str]) -> list[str]:
    """Those that differ in more than case from each other and from `taken`, to which they are added."""
    new = []
    for spelling in spellings:
        if spelling.lower() not in taken:
            taken.add(spelling.lower())
            new.append(spelling)
    return new

"""The terminology as one sheet to read."""

from __future__ import annotations

from pathlib import Path

import polars as pl

from termloom._export.excerpts import excerpt
from termloom._export.tables import write_frames
from termloom._export.terminology import Concept, Entry, read_concepts, read_entries
from termloom._query import IS_PRESENT, Result

_LONGEST_EXAMPLE = 300  # characters
_COUNTS = "frequency", "present_frequency", "document_frequency", "patient_frequency"
_TEXT_COLUMNS = "term", "kind", "variants", "abbreviations", "broader_terms", "concept_id"


def write_glossary(result: Result, folder: Path) -> None:
    """Write `glossary.csv`: a row for each term, with its spellings, its counts and an example."""
    entries, terms = read_entries(result), result.table("terms")
    concepts = read_concepts(result)
    names = {key: concept.name for key, concept in concepts.items()}
    rows = [
        (
            entry.term,
            entry.kind,
            _listed(entry.variants),
            _listed(entry.abbreviations),
            _listed([entries[term_id].term for term_id in entry.broader]),
            entry.concept_id,
        )
        for entry in entries.values()
    ]
    sheet = pl.DataFrame(rows, dict.fromkeys(_TEXT_COLUMNS, pl.String), orient="row").with_columns(
        *terms.select(_COUNTS),
        example=terms["term_id"].replace_strict(_examples(result), default=None, return_dtype=pl.String),
        key=terms["key"],
        concept=terms["concept"].replace_strict(names, default=None, return_dtype=pl.String),
        broader_concepts=pl.Series([_listed(_above(entry, concepts)) for entry in entries.values()], dtype=pl.String),
    )
    write_frames([sheet], folder / "glossary.csv", for_excel=True)


def _above(entry: Entry, concepts: dict[str, Concept]) -> list[str]:
    """The names of the nearest concepts that a term is a kind of."""
    keys = concepts[entry.concept].broader if entry.concept in concepts else [entry.broader_concept]
    return [concepts[key].name for key in keys if key in concepts]


def _listed(values: list[str]) -> str | None:
    return "; ".join(values) or None


def _examples(result: Result) -> dict[int, str]:
    """By term: the sentence of its first mention, preferring one that stands whole and that the patient has."""
    examples: dict[int, str] = {}
    merits: dict[int, int] = {}
    merit = 2 * pl.col("longest").cast(pl.Int8) + IS_PRESENT.cast(pl.Int8)
    for texts, mentions in zip(result.parts("texts"), result.parts("mentions"), strict=True):
        text_of = dict(texts.rows())
        best = (
            mentions.drop_nulls("term_id").with_columns(merit=merit).sort("merit", descending=True, maintain_order=True)
        )
        best = best.unique("term_id", keep="first").select("term_id", "merit", "document_id", "start", "end")
        for term_id, its_merit, document, start, end in best.rows():
            if its_merit > merits.get(term_id, -1):
                merits[term_id] = its_merit
                examples[term_id] = excerpt(text_of[document], start, end, _LONGEST_EXAMPLE)
    return examples

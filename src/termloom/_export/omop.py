"""Mentions as rows of NOTE_NLP, in version 5.4 of the OMOP Common Data Model."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import polars as pl

from termloom._export.excerpts import excerpt
from termloom._export.tables import write_frames
from termloom._export.terminology import read_concepts
from termloom._query import IS_PRESENT, Result
from termloom._store.layout import MANIFEST

_LONGEST_TEXT = 249  # of varchar(250): a cell that starts like a formula gains an apostrophe
_LONGEST_CONCEPT = 1000
_LARGEST_ID = 2**31 - 1  # of the CDM's type integer
_NO_MATCHING_CONCEPT = 0
_VOCABULARY_FILES = "concept", "concept_synonym"
_MODIFIERS = {
    "Negation=true": pl.col("negated"),
    "Uncertain=true": pl.col("uncertain"),
    "Subject=other": pl.col("other_person"),
    "Conditional=true": pl.col("hypothetical"),
    "Nested=true": ~pl.col("longest"),
}


def write_omop(result: Result, folder: Path) -> None:
    ids = pl.concat(shard.ids for shard in result.shards)
    note_ids = ids.cast(pl.Int64, strict=False)
    if not note_ids.cast(pl.String).equals(ids):  # OMOP's ids are integers
        note_ids = pl.int_range(1, len(ids) + 1, eager=True)
        write_frames([pl.DataFrame({"note_id": note_ids, "document_id": ids})], folder / "note_ids.csv")
    write_frames(_rows(result, note_ids), folder / "NOTE_NLP.csv")


def _rows(result: Result, note_ids: pl.Series) -> Iterator[pl.DataFrame]:
    """NOTE_NLP a shard at a time. `note_ids` has one for each document."""
    concepts = result.table("terms").select("term_id", "concept_id")
    concept = pl.col("concept_id").cast(pl.Int64, strict=False) if _has_omop_concepts(result) else pl.lit(None)
    made_on = date.fromtimestamp((result.path / MANIFEST).stat().st_mtime)
    modifiers: list[pl.Expr] = [pl.when(holds).then(pl.lit(modifier)) for modifier, holds in _MODIFIERS.items()]
    modifiers.append("Section=" + pl.col("section"))
    modifiers.append("Concept=" + pl.col("concept_id").str.head(_LONGEST_CONCEPT))
    modifiers += ["Meaning=" + pl.col("concept"), "Source=" + pl.col("source_id")]
    sources = {key: concept.source_id for key, concept in read_concepts(result).items()}

    # The rows are numbered on from a place that depends on the run, so that several exports can share a table.
    documents, written = 0, zlib.crc32(" ".join(sorted(stage.path.name for stage in result.stages.values())).encode())
    shifts = result.stored("shifts") if result.has("shifts") else None
    for texts, mentions in zip(result.parts("texts"), result.parts("mentions"), strict=True):
        notes = texts.select("document_id", note_id=note_ids.slice(documents, texts.height))
        text_of = dict(texts.rows())
        places = mentions["document_id", "start", "end"].iter_rows()
        snippets = [excerpt(text_of[document], start, end, _LONGEST_TEXT) for document, start, end in places]
        rows = mentions.join(notes, on="document_id", how="left", maintain_order="left")
        rows = rows.join(concepts, on="term_id", how="left", maintain_order="left")
        rows = rows.with_columns(
            source_id=pl.col("concept").replace_strict(sources, default=None, return_dtype=pl.String)
        )
        yield rows.with_columns(snippet=pl.Series(snippets, dtype=pl.String)).select(
            note_nlp_id=(pl.int_range(pl.len(), dtype=pl.Int64) + written) % _LARGEST_ID + 1,
            note_id="note_id",
            section_concept_id=None,
            snippet="snippet",
            offset=pl.col("start") if shifts is None else _offsets_in_cells(mentions, shifts),
            lexical_variant=pl.col("text").str.replace_all(r"\s+", " ").str.head(_LONGEST_TEXT),
            note_nlp_concept_id=concept.fill_null(_NO_MATCHING_CONCEPT),
            note_nlp_source_concept_id=None,
            nlp_system=pl.lit(f"termloom {result.versions['termloom']}"),
            nlp_date=made_on,
            nlp_datetime=None,
            term_exists=pl.when(IS_PRESENT).then(pl.lit("Y")).otherwise(pl.lit("N")),
            term_temporal=pl.col("historical").replace_strict({True: "past", False: "present"}, return_dtype=pl.String),
            term_modifiers=pl.concat_str(modifiers, separator=";", ignore_nulls=True).replace("", None),
        )
        documents += texts.height
        written += mentions.height


def _offsets_in_cells(mentions: pl.DataFrame, shifts: pl.DataFrame) -> pl.Series:
    """Where each mention starts in the user's `note_text`, or null if its first word is not written out there."""
    shifts = shifts.join(mentions, on="document_id", how="semi")
    places = mentions.select("document_id", at=pl.col("start").cast(pl.Int32)).with_row_index().sort("at")
    ordered = shifts.sort("start", maintain_order=True)
    places = places.join_asof(ordered, left_on="at", right_on="start", by="document_id", check_sortedness=False)
    at = pl.col("at")
    offset = pl.when(pl.col("end").is_null()).then(at).when(at < pl.col("end")).then(at + pl.col("shift"))
    return places.sort("index").select(offset).to_series()


def _has_omop_concepts(result: Result) -> bool:
    """Whether every concept id is OMOP's. SNOMED's are numbers too, and would point at other concepts."""
    names = [name.lower().partition(".")[0] for name in result.settings["lexicon"]]
    return all(name in _VOCABULARY_FILES for name in names)

"""UMLS, SNOMED CT and OMOP's vocabulary, which have millions of rows and come as several files."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import Literal

import polars as pl

from termloom._corpus.delimited import is_blank
from termloom._corpus.files import File
from termloom._corpus.header import HEADER_SEARCH
from termloom._corpus.names import column_key, keys_in_line
from termloom._errors import TermloomError

BATCH = 200_000  # rows
Part = Literal["MRCONSO", "MRSTY", "descriptions", "concepts", "CONCEPT", "CONCEPT_SYNONYM"]

_UMLS_COLUMNS = {
    "MRCONSO": "cui lat ts lui stt sui ispref aui saui scui sdui sab tty code str srl suppress cvf".split(),
    "MRSTY": "cui tui stn sty atui cvf".split(),
}
_UMLS_ROWS: dict[Part, str] = {"MRCONSO": r"C\w\d+\|[A-Z]{3}\|([^|]*\|){15}", "MRSTY": r"C\w\d+\|T\d{3}\|"}
_HEADERS: dict[Part, set[str]] = {
    "descriptions": {"id", "effectivetime", "active", "conceptid", "languagecode", "typeid", "term"},
    "concepts": {"id", "effectivetime", "active", "definitionstatusid"},
    "CONCEPT": {"conceptid", "conceptname", "domainid"},
    "CONCEPT_SYNONYM": {"conceptid", "conceptsynonymname", "languageconceptid"},
}
_FULL_NAME, _SYNONYM = "900000000000003001", "900000000000013009"  # SNOMED's types of description
_SEMANTIC_TAG = r"\s\(([^()]+)\)$"  # "Pleural effusion (disorder)"
_OMOP_ENGLISH_OR_UNSTATED = ["4180186", "0", ""]
# Where concepts share a name, a note most likely means the one whose kind comes first here. Other kinds come last.
_SNOMED_TAGS = (
    ("disorder",),
    ("finding",),
    ("procedure", "regime/therapy"),
    ("substance", "medicinal product", "clinical drug", "product"),
    ("body structure", "organism", "physical object", "observable entity"),
    ("situation", "event", "morphologic abnormality"),
)
_OMOP_DOMAINS = (("Condition",), ("Drug", "Procedure", "Measurement", "Device"), ("Observation", "Spec Anatomic Site"))


def part_of(file: File) -> Part | None:
    """Which file of a terminology this is, if any."""
    return _start(file)[0]


def _start(file: File) -> tuple[Part | None, int, str]:
    """The part, the number of lines above its header or first row, and that line."""
    for above, line in enumerate(re.split(r"\r\n|\r|\n", file.opening())[:HEADER_SEARCH]):
        for part, row in _UMLS_ROWS.items():
            if re.match(row, line):
                return part, above, line
        names = set(keys_in_line(line))
        for part, needed in _HEADERS.items():
            if needed <= names:
                return part, above, line
    return None, 0, ""


def companions(path: Path) -> list[Path]:
    """The files of the same release that lie beside this one, and say more of its concepts."""
    part = part_of(File(path, path.name))
    if part == "MRCONSO":
        wanted = r"MRSTY\.RRF(\.\w\w)?"
    elif part == "descriptions":
        release = re.fullmatch(r"sct2_Description_([a-z]+)[^_]*(_.*?)(\.gz)?", path.name, re.IGNORECASE)
        wanted = re.escape(f"sct2_Concept_{release[1]}{release[2]}") if release else ""
    elif part in ("CONCEPT", "CONCEPT_SYNONYM"):
        wanted = r"CONCEPT(_SYNONYM)?\.(csv|tsv)"
    else:
        return []
    names = re.compile(rf"{wanted}(\.gz)?", re.IGNORECASE)
    return sorted(other for other in path.parent.iterdir() if other != path and names.fullmatch(other.name))


def umls_entries(file: File, type_files: Sequence[File]) -> Iterator[pl.DataFrame]:
    """MRCONSO's English strings that are not suppressed. The group is the concept's first semantic type in MRSTY."""
    types = _table(type_files, "MRSTY", "cui", "sty").unique("cui", keep="first")
    for batch in _batches(file, "MRCONSO", "cui", "lat", "str", "suppress"):
        names = batch.filter(pl.col("lat") == "ENG", pl.col("suppress").is_in(["N", ""]))
        names = names.join(types, on="cui", how="left", maintain_order="left")
        yield names.select(entry="str", concept_id="cui", concept_group="sty")


def snomed_entries(file: File, concept_files: Sequence[File]) -> Iterator[pl.DataFrame]:
    """The active English descriptions of active concepts. The group is the tag that ends the concept's full name."""
    columns = "id", "effectivetime", "active", "conceptid", "languagecode", "typeid", "term"
    concepts = _current(_table(concept_files, "concepts", "id", "effectivetime", "active"))
    retired = concepts.filter(pl.col("active") != "1").select(conceptid="id")
    names = _current(_table([file], "descriptions", *columns)).filter(
        pl.col("active") == "1",
        pl.col("languagecode").str.to_lowercase().str.starts_with("en"),
        pl.col("typeid").is_in([_FULL_NAME, _SYNONYM]),
    )
    names = names.join(retired, on="conceptid", how="anti", maintain_order="left")
    is_full_name, term = pl.col("typeid") == _FULL_NAME, pl.col("term")
    tags = names.filter(is_full_name).select("conceptid", tag=term.str.extract(_SEMANTIC_TAG))
    names = names.join(tags.unique("conceptid", keep="first"), on="conceptid", how="left", maintain_order="left")
    entry = pl.when(is_full_name).then(term.str.replace(_SEMANTIC_TAG, "")).otherwise(term)
    names = names.sort(_rank("tag", _SNOMED_TAGS), maintain_order=True)
    yield from names.select(entry=entry, concept_id="conceptid", concept_group="tag").iter_slices(BATCH)


def _rank(column: str, kinds: Sequence[Sequence[str]]) -> pl.Expr:
    ranks = {kind.lower(): rank for rank, equals in enumerate(kinds) for kind in equals}
    return pl.col(column).str.to_lowercase().replace_strict(ranks, default=len(kinds), return_dtype=pl.UInt8)


def _current(rows: pl.DataFrame) -> pl.DataFrame:
    """Each component's latest row. A Full release holds its whole history, and a Snapshot only this."""
    rows = rows.with_row_index("row").sort("effectivetime", maintain_order=True)
    return rows.unique("id", keep="last").sort("row")


def omop_entries(concept_files: Sequence[File], synonym_files: Sequence[File]) -> Iterator[pl.DataFrame]:
    """The names and English synonyms of valid concepts. The group is the concept's domain.

    Clinical concepts come before others, such as a questionnaire's answers, and then standard ones before the rest.
    """
    columns = "conceptid", "conceptname", "domainid", "conceptclassid", "standardconcept", "invalidreason"
    domain = _rank("domainid", _OMOP_DOMAINS)
    concepts = _table(concept_files, "CONCEPT", *columns).select(
        "conceptid",
        "domainid",
        entry="conceptname",
        invalid=pl.col("invalidreason").str.to_uppercase().is_in(["D", "U"]),
        unclinical=(domain == len(_OMOP_DOMAINS)) | (pl.col("conceptclassid").str.to_lowercase() == "answer"),
        unstandard=pl.col("standardconcept").str.to_uppercase() != "S",
        domain=domain,
    )
    synonyms = _table(synonym_files, "CONCEPT_SYNONYM", "conceptid", "conceptsynonymname", "languageconceptid")
    synonyms = synonyms.filter(pl.col("languageconceptid").is_in(_OMOP_ENGLISH_OR_UNSTATED))
    synonyms = synonyms.select("conceptid", entry="conceptsynonymname")
    synonyms = synonyms.join(concepts.drop("entry"), on="conceptid", how="left", maintain_order="left")
    names = pl.concat([concepts, synonyms], how="diagonal").filter(~pl.col("invalid").fill_null(False))
    names = names.sort("unclinical", "unstandard", "domain", nulls_last=True, maintain_order=True)
    yield from names.select("entry", concept_id="conceptid", concept_group="domainid").iter_slices(BATCH)


def _table(files: Sequence[File], part: Part, *columns: str) -> pl.DataFrame:
    batches = [batch for file in files for batch in _batches(file, part, *columns)]
    return pl.concat([pl.DataFrame(schema=dict.fromkeys(columns, pl.String)), *batches])


def _batches(file: File, part: Part, *columns: str) -> Iterator[pl.DataFrame]:
    """These columns of a file, as text. One that the file lacks is empty."""
    rows = _rows(file, part)
    header = _UMLS_COLUMNS.get(part) or [column_key(name) for name in next(rows)]
    present = [column for column in columns if column in header]
    absent = {column: pl.lit("") for column in columns if column not in header}
    picked = map(itemgetter(*map(header.index, present)), rows)
    while batch := list(islice(picked, BATCH)):
        table = pl.DataFrame(batch, schema=dict.fromkeys(present, pl.String), orient="row")
        yield table.select(pl.all().str.strip_chars()).with_columns(**absent).select(columns)


def _rows(file: File, part: Part) -> Iterator[list[str]]:
    """The header, if the part has one, and the rows, which must all be as wide as it."""
    _, above, first = _start(file)
    separator = "|" if part in _UMLS_COLUMNS else max("\t,;|", key=first.count)
    # As released, none of them quotes its cells. A copy that was saved from a database or a spreadsheet does.
    quoted = separator in ",;" or first.startswith('"')
    lines = islice(file.lines(), above, None)
    reader = csv.reader(lines, delimiter=separator, quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE)
    width = len(_UMLS_COLUMNS.get(part, []))
    try:
        for cells in reader:
            if not is_blank(cells):
                width = width or len(cells)
                if len(cells) < width or any(cells[width:]):
                    raise csv.Error
                yield cells
    except csv.Error:
        place = f"{file.name}, line {above + reader.line_num}"
        raise TermloomError(f"--lexicon: {place}: the row is cut short or damaged. Copy the file again.") from None

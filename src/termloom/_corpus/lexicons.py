"""The user's lexicons, in any format, as batches of entries."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import polars as pl

from termloom._corpus.files import File
from termloom._corpus.formats import format_of
from termloom._corpus.header import HEADER_SEARCH
from termloom._corpus.names import keys_in_line
from termloom._corpus.obo import obo_entries
from termloom._corpus.records import Log, Unreadable
from termloom._corpus.terminologies import BATCH, Part, companions, omop_entries, part_of, snomed_entries, umls_entries
from termloom._corpus.word_lists import cell_at, column_at, is_comment, list_grids, list_tables
from termloom._errors import TermloomError

Entry = tuple[str, str | None, str | None]  # the phrase, its concept id, and its group
_COLUMNS = dict.fromkeys(("entry", "concept_id", "concept_group"), pl.String)
# The keys of columns, as regular expressions, the surest first.
_TERM = (
    *"term synonym str string phrase name label text variant entry conceptname preferredterm preferredlabel".split(),
    *("terms", "display", "(long|full|code)?desc(ription)?", "shortdesc(ription)?", "title"),
)
_CODE_SYSTEM = r"(icd\d*(cm|pcs)?|snomed(ct)?|sct|loinc|rxnorm|meddra|mesh|hpo|umls|cpt|opcs\d?|atc)"
_CONCEPT = (
    *("conceptid", "concept", "cui", "rxcui", "conceptcode", "code", rf"{_CODE_SYSTEM}(concept)?(code|id|cui)?", "id"),
    "(read|dx|diagnosis|procedure|drug|term|med)(code|id)",
)
_GROUP = ("conceptgroup", "group", "semanticgroup", "semantictype", "category", "type", "domain(id)?")
# JSON, OWL and Turtle, and the files of UMLS and SNOMED that hold no names.
_OTHER_FORMATS = re.compile(
    r'[{\[]\s*["{\[]|<[?!a-z]|@prefix|@base|Prefix[(:]|PREFIX |id\teffectiveTime|(?:[^|\r\n]*\|){7}'
)
_WHOLE_NUMBER = re.compile(r"\d{4,}\.0")  # as pandas writes a column with gaps; 428.0 is a code of ICD-9
_MOST_WORDS = 20  # of a usual entry


def lexicon_files(paths: Iterable[Path]) -> list[Path]:
    """All the files that `read_lexicons` opens: these, and any beside them that belong to the same terminology."""
    files: dict[Path, Path] = {}
    for path in paths:
        for one in (path, *companions(path)):
            files.setdefault(one.resolve(), one)
    return list(files.values())


def read_lexicons(paths: Iterable[Path], log: Log | None = None) -> Iterator[pl.DataFrame]:
    """Batches of at most 200,000 entries, in the order of the files, and within a terminology the likeliest first.

    The columns are `entry`, `concept_id` and `concept_group`, of which the last two may be null, and `normalised`.
    That is true for MedTagger's keys, whose words are base forms, without stop words and perhaps in another order.
    """
    files = [File(path, path.name) for path in lexicon_files(paths)]
    parts = {file: part_of(file) for file in files}
    for file in files:
        count = 0
        batches, normalised = _batches(file, parts, log or Log())
        if batches is None:
            continue
        for batch in batches:
            batch = batch.with_columns(
                pl.col("entry").str.replace_all(r"\s+", " ").str.strip_chars().str.normalize("NFC"),
                normalised=normalised,
            )
            batch = batch.filter(pl.col("entry") != "")
            count += batch.height
            if batch.height:
                yield batch
        if not count:
            raise TermloomError(f"--lexicon: {file.name} has no entries, or none that are current and in English.")


def _batches(file: File, parts: dict[File, Part | None], log: Log) -> tuple[Iterator[pl.DataFrame] | None, bool]:
    """A file's entries, or None if they come with another file's; and whether they are normalised keys."""

    def those(*wanted: Part) -> list[File]:
        return [other for other, part in parts.items() if part in wanted]

    part = parts[file]
    if part is None:
        entries, normalised = _entries(file, log)
        return _in_batches(entries, file), normalised
    if part == "MRCONSO":
        return umls_entries(file, those("MRSTY")), False
    if part == "descriptions":
        return snomed_entries(file, those("concepts")), False
    if part == "MRSTY" and not those("MRCONSO"):
        raise TermloomError(f"--lexicon: {file.name} has types but no names. Give MRCONSO.RRF too.")
    if part == "concepts" and not those("descriptions"):
        raise TermloomError(f"--lexicon: {file.name} has concepts but no names. Give the sct2_Description file too.")
    omop_files = those("CONCEPT", "CONCEPT_SYNONYM")
    if omop_files and file == omop_files[0]:  # they are read together, in the turn of the first
        return omop_entries(those("CONCEPT"), those("CONCEPT_SYNONYM")), False
    return None, False


def _entries(file: File, log: Log) -> tuple[Iterator[Entry], bool]:
    """The entries of a file that is no part of a terminology, and whether they are normalised keys."""
    try:
        kind = format_of(file)
    except Unreadable as error:
        raise TermloomError(f"--lexicon: {error}") from None
    if kind == "workbook":
        return _table(file, log), False
    if kind not in ("text", "delimited"):
        raise _unknown(file)
    start = [line for line in islice(file.lines(), 200) if line.strip() and not is_comment([line])]
    if file.suffix == ".obo" or any(line.startswith(("[Term]", "format-version:")) for line in start):
        return obo_entries(file), False
    if start and _is_header(start[0]):
        return _table(file, log), False
    if file.suffix == ".rrf" or _OTHER_FORMATS.match("".join(start).lstrip()):
        raise _unknown(file)
    if kind == "delimited" or any(map(_is_header, start[:HEADER_SEARCH])):
        return _table(file, log), False
    if start and all(line.count("|") >= 2 for line in start):
        return _medtagger(file), True
    if start and all("\t" in line for line in start):
        return _table(file, log), False
    return ((line, None, None) for line in file.lines() if not is_comment([line])), False


def _is_header(line: str) -> bool:
    keys = keys_in_line(line)
    return column_at(keys, _TERM) is not None and column_at(keys, _CONCEPT + _GROUP) is not None


def _unknown(file: File) -> TermloomError:
    return TermloomError(
        f"--lexicon: {file.name} is in no format that termloom knows. Give one phrase a line, a table of term and "
        "concept_id, OBO, a MedTagger dictionary, UMLS's MRCONSO, SNOMED CT's descriptions or OMOP's CONCEPT."
    )


def _in_batches(entries: Iterator[Entry], file: File) -> Iterator[pl.DataFrame]:
    filled = (entry for entry in entries if entry[0].strip())
    first = list(islice(filled, 200))
    if not _are_phrases([entry[0] for entry in first]):
        raise _unknown(file)
    everything = chain(first, filled)
    while batch := list(islice(everything, BATCH)):
        yield pl.DataFrame(batch, schema=_COLUMNS, orient="row")


def _are_phrases(entries: Sequence[str]) -> bool:
    """False for a column of numbers, or for notes that were given by mistake."""
    phrases = [entry for entry in entries if any(map(str.isalpha, entry)) and len(entry.split()) <= _MOST_WORDS]
    return not entries or 2 * len(phrases) > len(entries)


def _table(file: File, log: Log) -> Iterator[Entry]:
    """Without a header the columns are the term, its concept id and its group, if the second looks like an id."""
    groups: dict[str, str] = {}  # the first spelling of each, whatever its case
    for name, (term, concept, group), rows in list_tables(list_grids(file, log), log, _TERM, _CONCEPT, _GROUP):
        if term is None:
            start = list(islice(rows, HEADER_SEARCH))
            number, first = next((row for row in start if cell_at(row[1], 1)), start[0])
            if cell_at(first, 1) and not re.search(r"\d", first[1]):
                raise TermloomError(f"{name}, row {number}: name the columns term, concept_id and (if any) group.")
            term, concept, group, rows = 0, 1, 2, chain(start, rows)
        for number, cells in rows:
            if not (entry := cell_at(cells, term)):
                log.skip("rows of a lexicon without a term", f"{name}, row {number}")
            code, kind = cell_at(cells, concept), cell_at(cells, group)
            if code and _WHOLE_NUMBER.fullmatch(code):
                code = code.removesuffix(".0")
            yield entry or "", code, kind and groups.setdefault(kind.casefold(), kind)


def _medtagger(file: File) -> Iterator[Entry]:
    """A line is key|concept|group, or has one more field after the key."""
    for number, line in enumerate(file.lines(), 1):
        if line.strip() and not line.startswith("#"):
            key, *rest = line.strip().split("|")
            if len(rest) < 2:
                raise TermloomError(f"{file.name}, line {number}: expected key|concept|group, as on the lines above.")
            concept, group = rest if len(rest) == 2 else rest[1:3]
            yield re.sub(r"[\t_]", " ", key), concept or None, group or None

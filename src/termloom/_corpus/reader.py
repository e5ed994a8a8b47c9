"""Reading files of any format, one after another, as documents."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, groupby, takewhile
from operator import itemgetter
from pathlib import Path

from termloom._corpus import fhir
from termloom._corpus.attachments import Referenced, Resource, embedded_text
from termloom._corpus.bulk_exports import servers_by_folder
from termloom._corpus.cda import read_cda
from termloom._corpus.citations import as_versions, read_medline, read_pubmed_xml, read_ris
from termloom._corpus.columns import documents_of
from termloom._corpus.delimited import read_grid
from termloom._corpus.extraction import DOCUMENT_FORMATS, document_text
from termloom._corpus.files import File
from termloom._corpus.formats import Format, format_of
from termloom._corpus.frames import read_parquet
from termloom._corpus.header import under_header
from termloom._corpus.hl7 import read_hl7
from termloom._corpus.json_records import read_records, record_row
from termloom._corpus.paths import Input
from termloom._corpus.records import Document, Log, Row, Unreadable
from termloom._corpus.selection import Selection
from termloom._corpus.versions import Versions
from termloom._corpus.web_tables import read_web_table
from termloom._corpus.workbooks import read_workbook
from termloom._errors import TermloomError
from termloom._settings.reading import ReadSettings

_CITATIONS = {"medline": (read_medline, "pmid"), "pubmed": (read_pubmed_xml, "pmid"), "ris": (read_ris, "id")}


class Reader:
    """Holds what spans files: the versions of records, and the FHIR resources that notes refer to."""

    def __init__(self, inputs: list[Input], settings: ReadSettings, selection: Selection, log: Log, spool: Path):
        self._inputs, self._settings, self._selection, self._log = inputs, settings, selection, log
        self._referenced = Referenced(self._all_resources, spool / "referenced")
        self._versions = Versions(spool / "versions", log)
        self._citations: set[int] = set()  # the numbers of the inputs whose texts may still hold markup
        self._servers: dict[Path, str] | None = None

    def documents(self) -> Iterator[Document]:
        """Among several files, one that cannot be read is named and counted.

        Records that a later file could correct come last, once all files are read.
        """
        log = self._log
        for source, one in enumerate(self._inputs):
            begun, held = False, len(self._versions)
            try:
                for document in self._read(one, source):
                    begun = True
                    yield document
            except Unreadable as error:
                if begun or len(self._versions) > held or not one.among_others:  # half must not pass for the whole
                    raise TermloomError(str(error)) from None
                log.skip(error.kind, one.file.name)
                continue
            log.files += 1
            log.encodings |= one.file.encodings_met
            if len(one.file.encodings_met) > 1:
                log.doubt("Files that mix encodings, and were decoded line by line", one.file.name)
        for source, rows in groupby(self._versions.standing(), itemgetter(0)):
            yield from self._table(self._inputs[source], (row for _, row in rows), source not in self._citations)
        if unwanted := self._referenced.met - self._referenced.wanted:
            log.skipped["FHIR Binary resources that no note refers to"] += len(unwanted)

    def _read(self, one: Input, source: int) -> Iterator[Document]:
        file, versions = one.file, self._versions
        kind = format_of(file, self._settings.text_columns)
        if kind in DOCUMENT_FORMATS:
            yield from self._whole_file(file, kind)
        elif kind == "json":
            yield from self._json(one, source)
        elif kind == "hl7":
            versions.add(read_hl7(file, self._log, len(versions)), source)
        elif kind == "cda":
            versions.add(read_cda(file, self._log, embedded_text), source)
        elif kind in _CITATIONS:
            read, id_column = _CITATIONS[kind]
            self._citations.add(source)
            versions.add(as_versions(read(file), id_column, len(versions)), source, id_column)
        else:
            yield from self._table(one, self._counted_if_empty(self._rows(file, kind), file))

    def _whole_file(self, file: File, kind: Format) -> Iterator[Document]:
        folder: dict[str, str | None] = {"folder": Path(file.name).parent.as_posix()} if "/" in file.name else {}
        if self._selection.keeps(folder):
            yield Document(file.name.removesuffix(".gz"), document_text(file, kind, self._log), folder, file.name)

    def _rows(self, file: File, kind: Format) -> Iterator[Row]:
        if kind == "workbook":
            return read_workbook(file, self._settings.text_columns, self._log)
        if kind == "parquet":
            return read_parquet(file)
        grid = read_web_table(file, self._log) if kind == "web table" else read_grid(file)
        return under_header(grid, file.name, self._settings.text_columns)

    def _json(self, one: Input, source: int) -> Iterator[Document]:
        records = read_records(one.file)
        first = next(records, None)
        if first is None:
            self._log.skip("tables without rows", one.file.name)
        elif fhir.is_export_log(first[1]):
            self._log.skipped["logs and manifests of a FHIR export"] += 1
        elif fhir.is_resource(first[1]):
            records, patients = chain([first], records), self._versions.patients
            notes = fhir.read_resources(records, self._server(one), self._referenced, patients, self._log)
            self._versions.add(notes, source)
        else:
            yield from self._table(one, (record_row(place, record) for place, record in chain([first], records)))

    def _table(self, one: Input, rows: Iterator[Row], verbatim: bool = False) -> Iterator[Document]:
        if one.partitions:
            rows = (Row(place, one.partitions | cells) for place, cells in rows)
        name = one.file.name
        for number, document in documents_of(rows, name, self._settings, self._selection, self._log, verbatim=verbatim):
            if document.id is None:
                identifier = f"{name}:{number}" if one.among_others else str(number)
                document = document._replace(id=identifier, numbered=not one.among_others)
            yield document

    def _counted_if_empty(self, rows: Iterator[Row], file: File) -> Iterator[Row]:
        first = next(rows, None)
        if first is None:
            self._log.skip("tables without rows", file.name)
        else:
            yield from chain([first], rows)

    def _server(self, one: Input) -> str:
        if self._servers is None:
            self._servers = servers_by_folder([other.file for other in self._inputs])
        return self._servers.get(one.file.path.parent, "")

    def _all_resources(self) -> Iterator[Resource]:
        for one in self._inputs:
            with suppress(Unreadable):  # it is reported when its own turn comes
                if format_of(one.file) == "json":
                    for place, record in takewhile(lambda item: fhir.is_resource(item[1]), read_records(one.file)):
                        yield from (resource for _, resource in fhir.unbundled(record, place, self._server(one)))

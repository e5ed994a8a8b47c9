"""Reading files of any format, one after another, as documents."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, takewhile
from pathlib import Path

from termloom._corpus import fhir
from termloom._corpus.attachments import Binaries, Resource
from termloom._corpus.citations import read_medline, read_pubmed_xml, read_ris
from termloom._corpus.columns import documents_of
from termloom._corpus.delimited import read_grid
from termloom._corpus.extraction import DOCUMENT_FORMATS, document_text
from termloom._corpus.files import File
from termloom._corpus.formats import JSON, Format, format_of
from termloom._corpus.frames import read_parquet
from termloom._corpus.header import under_header
from termloom._corpus.json_records import read_records, record_row
from termloom._corpus.paths import Input
from termloom._corpus.records import Document, Log, Row, Unreadable
from termloom._corpus.selection import Selection
from termloom._corpus.workbooks import read_workbook
from termloom._errors import TermloomError
from termloom._settings.reading import ReadSettings

_REPEATS = "records that repeat an earlier one"


class Reader:
    """Holds what spans files: the records already met, and FHIR's Binary resources."""

    def __init__(self, inputs: list[Input], settings: ReadSettings, selection: Selection, log: Log, spool: Path):
        self._inputs, self._settings, self._selection, self._log = inputs, settings, selection, log
        self._binaries = Binaries(self._all_resources, spool / "binaries")
        self._versions: dict[str, list[bytes]] = {}  # by a record's id: digests of the texts that came under it

    def documents(self) -> Iterator[Document]:
        """Among several files, one that cannot be read is named and counted."""
        log = self._log
        for one in self._inputs:
            begun = False
            try:
                for document in self._read(one):
                    begun = True
                    yield document
            except Unreadable as error:
                if begun or not one.among_others:  # half a table must not pass for the whole
                    raise TermloomError(str(error)) from None
                log.skip(error.kind, one.file.name)
                continue
            log.files += 1
            log.encodings |= one.file.encodings_met
            if len(one.file.encodings_met) > 1:
                log.doubt("Files that mix encodings, and were decoded line by line", one.file.name)
        if unwanted := self._binaries.met - self._binaries.wanted:
            log.skipped["FHIR Binary resources that no note refers to"] += len(unwanted)

    def _read(self, one: Input) -> Iterator[Document]:
        kind = format_of(one.file)
        if kind in DOCUMENT_FORMATS:
            yield from self._whole_file(one.file, kind)
        elif kind == "json":
            yield from self._json(one)
        elif kind == "medline":
            yield from self._table(one, self._once(read_medline(one.file), "pmid"))
        elif kind == "pubmed":
            yield from self._table(one, self._once(read_pubmed_xml(one.file, self._log), "pmid"))
        elif kind == "ris":
            yield from self._table(one, self._once(read_ris(one.file), "id"))
        else:
            yield from self._table(one, self._counted_if_empty(self._rows(one.file, kind), one.file))

    def _whole_file(self, file: File, kind: Format) -> Iterator[Document]:
        folder: dict[str, str | None] = {"folder": Path(file.name).parent.as_posix()} if "/" in file.name else {}
        if self._selection.keeps(folder):
            yield Document(file.name.removesuffix(".gz"), document_text(file, kind, self._log), folder, file.name)

    def _rows(self, file: File, kind: Format) -> Iterator[Row]:
        if kind == "workbook":
            return read_workbook(file, self._settings.text_columns, self._log)
        if kind == "parquet":
            return read_parquet(file)
        return under_header(read_grid(file), file.name, self._settings.text_columns)

    def _json(self, one: Input) -> Iterator[Document]:
        records = read_records(one.file)
        first = next(records, None)
        if first is None:
            self._log.skip("tables without rows", one.file.name)
        elif fhir.is_export_log(first[1]):
            self._log.skipped["logs and manifests of a FHIR export"] += 1
        elif fhir.is_resource(first[1]):
            rows = fhir.read_resources(chain([first], records), self._binaries, self._log)
            for document in self._table(one, self._once(rows, "id"), verbatim=True):
                if document.metadata.get("subject"):
                    self._log.patient_column = self._log.patient_column or "subject"
                yield document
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

    def _once(self, rows: Iterator[Row], id_column: str) -> Iterator[Row]:
        """Searches and exports overlap, and their users cannot choose other ids, so a repeated record is kept once.

        A PMID is one article, however it was exported. Another id with a new text is kept, and numbered.
        """
        for row in rows:
            identifier = row.cells[id_column] or ""
            text = "" if id_column == "pmid" else row.cells["text"] or ""
            digest = hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()
            versions = self._versions.setdefault(identifier, [])
            if digest in versions:
                self._log.skipped[_REPEATS] += 1
                continue
            versions.append(digest)
            if len(versions) > 1:
                row.cells[id_column] = f"{identifier}#{len(versions)}"
                self._log.doubt("Records with an earlier one's id but another text, kept as ID#2 and so on", row.place)
            yield row

    def _all_resources(self) -> Iterator[Resource]:
        for one in self._inputs:
            if one.file.suffix in JSON:
                with suppress(Unreadable):  # it is reported when its own turn comes
                    for place, record in takewhile(lambda item: fhir.is_resource(item[1]), read_records(one.file)):
                        yield from (resource for _, resource in fhir.unbundled(record, place))

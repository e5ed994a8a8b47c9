"""Excel and OpenDocument workbooks."""

from __future__ import annotations

import io
import zipfile
import zlib
from collections.abc import Collection, Iterator

import polars as pl

from termloom._corpus.files import File
from termloom._corpus.guards import check_sheets
from termloom._corpus.header import Grid, expected_names, under_header
from termloom._corpus.names import column_key
from termloom._corpus.records import LARGEST_UNSTREAMED, Log, Row, Unreadable
from termloom._errors import TermloomError

_OTHER_SHEETS = "worksheets without the notes' columns"
_MIDNIGHT = r"^(\d{4}-\d\d-\d\d) 00:00:00$"  # the time that a workbook gives to a plain date
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")  # the name of the part that holds a protected workbook


def read_sheets(file: File, log: Log) -> Iterator[tuple[str, Grid]]:
    """Each visible sheet's name and cells. Cells have their stored values, without number formats."""
    import fastexcel

    content = file.read_bytes(LARGEST_UNSTREAMED)
    try:
        if zipfile.is_zipfile(io.BytesIO(content)):
            file.check_archive(content, LARGEST_UNSTREAMED)
            check_sheets(content, file.name)
        book = fastexcel.read_excel(content)
        for name in book.sheet_names:
            sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if sheet.visible != "visible":
                log.skip("hidden worksheets", file.name)
                continue
            table = sheet.to_polars().select(pl.all().cast(pl.String).fill_null("").str.replace(_MIDNIGHT, "$1"))
            rows = enumerate(map(list, table.iter_rows()), 1)
            yield name, ((number, cells) for number, cells in rows if any(map(str.strip, cells)))
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        if _ENCRYPTED in content:
            raise Unreadable(f"{file.name} is encrypted. Save a copy without a password.", "encrypted files") from None
        raise Unreadable(f"{file.name} is damaged, protected or no workbook. Save it again as .xlsx.") from None


def read_workbook(file: File, named: Collection[str], log: Log) -> Iterator[Row]:
    """The rows of the sheet of notes and of any others with the same columns, given the text columns named."""
    sheets = list(read_sheets(file, log))
    tables, refusal = [], None
    for name, grid in sheets:
        try:
            rows = list(under_header(grid, file.name if len(sheets) == 1 else f"{file.name}, sheet {name}", named))
        except TermloomError as error:
            refusal = refusal or error
            log.skipped[_OTHER_SHEETS] += 1
            continue
        if rows:
            tables.append(rows)
    if refusal and not tables:
        raise refusal

    def promise(rows: list[Row]) -> tuple[bool, int]:
        has_expected_column = bool(expected_names(named) & _keys(rows))
        return has_expected_column, sum(len(cell or "") for row in rows for cell in row.cells.values())

    wanted = _keys(max(tables, key=promise)) if tables else set()
    for rows in tables:
        if _keys(rows) == wanted:
            yield from rows
        else:
            log.skipped[_OTHER_SHEETS] += 1


def _keys(rows: list[Row]) -> set[str]:
    return set(map(column_key, rows[0].cells))

"""Which format a file is in. Content counts for more than the ending, since exports are often misnamed."""

from __future__ import annotations

import re
import zipfile
from collections.abc import Collection
from typing import Literal

from termloom._corpus.files import File
from termloom._corpus.header import could_be_names
from termloom._corpus.hl7_messages import HEADER
from termloom._corpus.names import ID_NAMES, PATIENT_NAMES, TEXT_NAMES, column_key
from termloom._corpus.records import Unreadable

Format = Literal[
    "text", "word", "pdf", "rtf", "html", "xml", "delimited", "workbook", "parquet", "json", "medline", "pubmed", "ris",
    "hl7", "cda", "web table",
]  # fmt: skip
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_JSON = (".json", ".jsonl", ".ndjson")
_WORD = (".docx", ".docm")
_UNREAD_DOCUMENTS = (".doc", ".odt", ".ppt", ".pptx", ".msg")
_BINARY = (".zip", ".png", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".dcm", ".exe", ".bin")
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# Tables that termloom does not read: what each is, how it starts, its endings, and how to get a CSV file from it.
_OTHER_TABLES: tuple[tuple[str, bytes, tuple[str, ...], str], ...] = (
    ("an SQLite database", rb"SQLite format 3\0", (), "`sqlite3 -header -csv`"),
    ("a Stata file", rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\0", (), "Stata's `export delimited`"),
    ("an SPSS file", rb"\$FL[23]@\(#\)", (".sav", ".zsav", ".por"), "File > Save As in SPSS"),
    ("a SAS file", rb"HEADER RECORD\*{7}LIB", (".sas7bdat", ".xpt"), "PROC EXPORT"),
    ("an Access database", rb"\0\x01\0\0Standard (Jet|ACE)", (), "External Data > Export > Text File"),
    ("a file of R's", rb"RD[XA][23]\n", (".rds", ".rdata", ".rda"), "write.csv"),
    ("an Arrow file", rb"ARROW1\0", (), "pandas or Polars"),
)
_MAIL = re.compile(r"(?:[\w-]+:.*\n(?:[ \t].*\n)*)*?MIME-Version: *1", re.IGNORECASE)

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")
_FIRST_TAG = re.compile(r"(?:<\?[^>]*>\s*|<!--.*?-->\s*|<!DOCTYPE[^>]*>\s*)*+<([\w:-]+)([^>]*)", re.I | re.S)
_HTML_TAGS = ("html", "head", "body", "meta", "div", "p", "table", "span", "h1", "h2", "h3", "pre", "font")
# Some databases put a few lines about themselves above the first record.
_RIS = re.compile(r"(?:.{0,200}[\r\n]+){0,8}TY  - \w+ *[\r\n]+[A-Z][A-Z0-9]  -")


def format_of(file: File, text_columns: Collection[str] = ()) -> Format:
    """Raises Unreadable for a file that is in no format that termloom reads.

    The `text_columns` that the user named show a table's header, as the usual names do.
    """
    return _binary_format(file) or _text_format(file, text_columns)


def _binary_format(file: File) -> Format | None:
    start = file.first_bytes(32)
    for what, signature, endings, way_out in _OTHER_TABLES:
        if re.match(signature, start) or file.suffix in endings:
            raise Unreadable(
                f"{file.name} is {what}, which termloom does not read. Save the notes' table as CSV, with {way_out}.",
                "databases and files of statistical programs, such as SQLite, Stata and SPSS",
            )
    if start.startswith(b"%PDF-") or file.suffix == ".pdf":
        return "pdf"
    if start.startswith(b"{\\rtf"):
        return "rtf"
    if file.suffix in WORKBOOKS:
        return "workbook" if start.startswith((_ZIP, _OLD_OFFICE)) else _false_workbook(file)
    if file.suffix == ".parquet" or start.startswith(b"PAR1\x15"):
        return "parquet"
    if file.suffix in _WORD and start.startswith(_OLD_OFFICE):  # Word wraps an encrypted file in its old container
        raise Unreadable(
            f"{file.name} is encrypted, or in Word's old format. Save it as .docx without a password.",
            "encrypted files",
        )
    if file.suffix in _WORD:
        return "word"
    if file.suffix in _BINARY:
        raise Unreadable(
            f"termloom does not read {file.suffix} files such as {file.name}. Unpack it, or save it as plain text.",
            "binary files",
        )
    if start.startswith(_ZIP) and (zipped := _zipped_format(file)):
        return zipped
    if file.suffix in _UNREAD_DOCUMENTS and start.startswith((_ZIP, _OLD_OFFICE)):
        raise Unreadable(
            f"termloom does not read {file.suffix} files such as {file.name}. Save it as .docx, PDF or plain text.",
            "documents in other formats",
        )
    return None


def _false_workbook(file: File) -> Format:
    """Reporting tools give Excel's ending to whatever Excel can open."""
    opening = file.opening().lstrip()
    if _is_binary(opening):
        return "workbook"
    _refuse_wrapped(file, opening)
    if opening.startswith("<"):
        return "web table"
    is_table = any("\t" in line for line in opening.splitlines()[:5]) or _has_header(opening, ())
    return "delimited" if is_table else "workbook"


def _refuse_wrapped(file: File, opening: str) -> None:
    """Refuse formats that are text, but whose text is mostly not the notes'."""
    if _MAIL.match(opening):
        what, way_out = "an e-mail or a web page in one file (MIME)", "Open it and save it as .docx, PDF or .xlsx"
    elif opening.startswith("<") and re.search(r"<(\w+:)?Workbook\s[^>]*office:spreadsheet", opening):
        what, way_out = "an XML Spreadsheet 2003", "Open it in Excel and save it as .xlsx"
    elif opening.startswith("<") and "urn:hl7-org:v2xml" in opening:
        what, way_out = "HL7 version 2 as XML", "Export it in the usual form, with bars between the fields"
    else:
        return
    raise Unreadable(f"{file.name} is {what}, which termloom does not read. {way_out}.", "documents in other formats")


def _is_binary(opening: str) -> bool:
    """A note may hold a stray control character. In compressed or binary data, one byte in twelve is one."""
    return len(_CONTROL.findall(opening)) > 2 + len(opening) / 50


def _has_header(opening: str, text_columns: Collection[str]) -> bool:
    """Whether a text opens as a table of notes does: with names of columns, of which one is the text's."""
    first, *below = opening.splitlines() or [""]
    for separator in "\t|,;":
        names = first.split(separator)
        keys = set(map(column_key, names))
        if len(names) > 1 and could_be_names(names) and any(separator in line for line in below[:3]):
            is_usual = keys & TEXT_NAMES and keys & {*ID_NAMES, *PATIENT_NAMES, "line"} - {"patient"}
            is_sure = keys & {"notetext", "reporttext"} or ("text" in keys and separator == "\t")
            if (is_usual or is_sure or keys & set(map(column_key, text_columns))) and ":" not in first:
                return True
    return False


def _zipped_format(file: File) -> Format | None:
    try:
        with file.open_bytes() as stream:
            parts = zipfile.ZipFile(stream).namelist()
    except zipfile.BadZipFile:
        return None
    if "word/document.xml" in parts:
        return "word"
    if "xl/workbook.xml" in parts:
        return "workbook"
    return None


def _text_format(file: File, text_columns: Collection[str]) -> Format:
    opening = file.opening().lstrip()
    if _is_binary(opening):
        raise Unreadable(
            f"{file.name} is not text in UTF-8, UTF-16 or Windows-1252. If it is text, name its --encoding.",
            "binary files",
        )
    if HEADER.match(opening):
        return "hl7"
    if file.suffix in (".csv", ".tsv"):
        return "delimited"
    _refuse_wrapped(file, opening)
    if file.suffix in _JSON or re.match(r'[\[\s]*\{\s*"[^"\n]*"\s*:', opening):
        return "json"
    if opening.startswith("{\\rtf"):
        return "rtf"
    if re.match(r"PMID- *\d", opening):
        return "medline"
    if _RIS.match(opening) or file.suffix == ".ris":
        return "ris"
    if markup := _markup_format(file, opening):
        return markup
    if _has_header(opening, text_columns):
        return "delimited"
    # An interface's log has lines of its own around the messages.
    if any(HEADER.search(line, 0, 200) for line in opening.splitlines()[:5]):
        return "hl7"
    if file.suffix == ".hl7":
        raise Unreadable(f"{file.name} holds no HL7 message, which would start with MSH. Export it again.")
    return "text"


def _markup_format(file: File, opening: str) -> Format | None:
    if opening.startswith(("<?xml", "<!--")) and not _FIRST_TAG.match(opening):  # a long comment comes first
        opening = file.first_bytes(1 << 18).decode(errors="replace").lstrip("\ufeff \t\r\n")
    first = _FIRST_TAG.match(opening)
    tag, attributes = (first[1].lower(), first[2]) if first else ("", "")
    if tag in ("pubmedarticleset", "pubmedarticle", "medlinecitationset"):
        return "pubmed"
    if first and re.search(r"<(\w+:)?ClinicalDocument[\s>]", opening):
        return "cda"
    if re.search(r"""xmlns(:\w+)?=["']http://hl7\.org/fhir["']""", attributes):
        raise Unreadable(f"{file.name} is FHIR as XML. Export it as JSON or NDJSON.", "FHIR files in XML, not JSON")
    if file.suffix in (".html", ".htm", ".xhtml") or tag in _HTML_TAGS:
        return "html"
    if first and (file.suffix == ".xml" or opening.startswith("<?xml")):
        return "xml"
    return None

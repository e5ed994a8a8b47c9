"""Which format a file is in. Content counts for more than the ending, since exports are often misnamed."""

from __future__ import annotations

import re
import zipfile
from typing import Literal

from termloom._corpus.files import File
from termloom._corpus.records import Unreadable

Format = Literal[
    "text", "word", "pdf", "rtf", "html", "xml", "delimited", "workbook", "parquet", "json", "medline", "pubmed", "ris"
]
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
JSON = (".json", ".jsonl", ".ndjson")
_WORD = (".docx", ".docm")
_UNREAD_DOCUMENTS = (".doc", ".odt", ".ppt", ".pptx", ".msg")
_BINARY = (".zip", ".png", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".dcm", ".exe", ".bin")
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")
_FIRST_TAG = re.compile(r"(?:<\?[^>]*>\s*|<!--.*?-->\s*|<!DOCTYPE[^>]*>\s*)*+<([\w:-]+)([^>]*)", re.I | re.S)
_HTML_TAGS = ("html", "head", "body", "meta", "div", "p", "table", "span", "h1", "h2", "h3", "pre", "font")
# Some databases put a few lines about themselves above the first record.
_RIS = re.compile(r"(?:.{0,200}[\r\n]+){0,8}TY  - \w+ *[\r\n]+[A-Z][A-Z0-9]  -")


def format_of(file: File) -> Format:
    """Raises Unreadable for a file that is in no format that termloom reads."""
    return _binary_format(file) or _text_format(file)


def _binary_format(file: File) -> Format | None:
    start = file.first_bytes(8)
    if start.startswith(b"%PDF-") or file.suffix == ".pdf":
        return "pdf"
    if start.startswith(b"{\\rtf"):
        return "rtf"
    if file.suffix in WORKBOOKS:
        return "workbook"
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


def _text_format(file: File) -> Format:
    opening = file.opening().lstrip()
    # A note may hold a stray control character. In compressed or binary data, one byte in twelve is one.
    if len(_CONTROL.findall(opening)) > 2 + len(opening) / 50:
        raise Unreadable(
            f"{file.name} is not text in UTF-8, UTF-16 or Windows-1252. If it is text, name its --encoding.",
            "binary files",
        )
    if file.suffix in (".csv", ".tsv"):
        return "delimited"
    if file.suffix in JSON:
        return "json"
    if opening.startswith("{\\rtf"):
        return "rtf"
    if re.match(r"PMID- *\d", opening):
        return "medline"
    if _RIS.match(opening) or file.suffix == ".ris":
        return "ris"
    return _markup_format(file, opening) or "text"


def _markup_format(file: File, opening: str) -> Format | None:
    first = _FIRST_TAG.match(opening)
    tag, attributes = (first[1].lower(), first[2]) if first else ("", "")
    if tag in ("pubmedarticleset", "pubmedarticle", "medlinecitationset"):
        return "pubmed"
    if re.search(r"""xmlns(:\w+)?=["']http://hl7\.org/fhir["']""", attributes):
        raise Unreadable(f"{file.name} is FHIR as XML. Export it as JSON or NDJSON.", "FHIR files in XML, not JSON")
    if file.suffix in (".html", ".htm", ".xhtml") or tag in _HTML_TAGS:
        return "html"
    if first and (file.suffix == ".xml" or opening.startswith("<?xml")):
        return "xml"
    return None

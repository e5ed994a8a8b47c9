"""The text layer of a PDF."""

from __future__ import annotations

import threading
from contextlib import closing
from typing import Any

from termloom._corpus.files import File
from termloom._corpus.guards import check_pdf
from termloom._corpus.records import LARGEST_DOCUMENT, MOST_PAGES, Log, Unreadable
from termloom._errors import TermloomError

_ONE_AT_A_TIME = threading.Lock()  # PDFium is not thread-safe
_LINE_END_HYPHENS = str.maketrans("\x02\ufffe", "--")  # PDFium's marks where it joined "left-" and "sided"


def pdf_text(file: File, log: Log) -> str:
    """The pages' text, parted by blank lines. Raises Unreadable for a scan, or an encrypted or damaged file."""
    import pypdfium2

    content = file.read_bytes(LARGEST_DOCUMENT)
    check_pdf(content, file.name)
    try:
        with _ONE_AT_A_TIME, closing(pypdfium2.PdfDocument(content)) as document:
            if len(document) > MOST_PAGES:
                raise TermloomError(f"{file.name} is over the limit of {MOST_PAGES:,} pages. Split it.")
            pages = [_page_text(page) for page in document]
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise Unreadable(f"{file.name} is encrypted. Save a copy without a password.", "encrypted files") from None
        raise Unreadable(f"{file.name} is damaged or no PDF. Save it again.") from None
    if not any(pages):
        raise Unreadable(f"{file.name} is a scan, with no text layer. Put it through OCR first.", "scans without text")
    if None in pages:
        log.skip("scanned pages without text", file.name, pages.count(None))
    return "\n\n".join(page for page in pages if page)


def _page_text(page: Any) -> str | None:
    """None for a page that is only a picture."""
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    with closing(page):
        text: str = page.get_textpage().get_text_range().strip()
        if not text and any(page.get_objects([FPDF_PAGEOBJ_IMAGE])):
            return None
    return text.replace("\r\n", "\n").translate(_LINE_END_HYPHENS)

"""The text of a file or attachment that is one document."""

from __future__ import annotations

from collections.abc import Iterator
from xml.etree import ElementTree

from termloom._corpus.files import File
from termloom._corpus.formats import Format
from termloom._corpus.guards import check_xml
from termloom._corpus.pdf import pdf_text
from termloom._corpus.records import Log, Unreadable
from termloom._corpus.rtf import rtf_text
from termloom._corpus.web_page import html_text
from termloom._corpus.word import word_text

DOCUMENT_FORMATS = ("text", "word", "pdf", "rtf", "html", "xml")


def document_text(file: File, kind: Format, log: Log) -> str:
    """Plain text comes back untouched. Raises Unreadable for a scan, or an encrypted or damaged file."""
    if kind == "word":
        return word_text(file, log)
    if kind == "pdf":
        return pdf_text(file, log)
    text = file.read_text()
    if kind == "rtf":
        shown = rtf_text(text, file.name)
        if not shown and "\\pict" in text:
            raise Unreadable(
                f"{file.name} is a scan, or only pictures. Put it through OCR first.", "scans without text"
            )
        return shown
    if kind == "html":
        return html_text(text, file.name)
    if kind == "xml":
        check_xml(text, file.name)
        try:
            text = "\n".join(_passages(ElementTree.fromstring(text.lstrip())))
        except (ElementTree.ParseError, RecursionError):
            raise Unreadable(f"{file.name} is damaged or incomplete XML. Export it again.") from None
        log.doubt("XML files of no known kind, each read as one document without its tags", file.name)
    return text


def _passages(element: ElementTree.Element) -> Iterator[str]:
    """An element with words of its own is one passage, whatever tags stand among them."""
    own = [element.text, *(child.tail for child in element)]
    if any(text and text.strip() for text in own):
        yield "".join(element.itertext()).strip()
    else:
        for child in element:
            yield from _passages(child)

"""The text of a Word document."""

from __future__ import annotations

import io
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

from termloom._corpus.files import File
from termloom._corpus.guards import DEEPEST_XML, check_word, too_deep
from termloom._corpus.markup import CELL_BREAK
from termloom._corpus.records import LARGEST_DOCUMENT, Log, Unreadable
from termloom._errors import TermloomError

_MARGINS = ("footnotes", "endnotes", "header", "footer")
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Tracked deletions, a text box's second copy for old versions of Word, and formatting (which has tab stops).
_UNSEEN = ("del", "moveFrom", "Fallback", "pPr")


def word_text(file: File, log: Log) -> str:
    """The body with its tables and text boxes, then notes, headers and footers. Tracked changes count as accepted."""
    import docx
    from docx.opc.exceptions import OpcError
    from docx.oxml.parser import parse_xml

    content = file.read_bytes(LARGEST_DOCUMENT)
    try:
        file.check_archive(content, LARGEST_DOCUMENT)
        check_word(content, file.name)
        document = docx.Document(io.BytesIO(content))
        links = [link for link in document.part.rels.values() if not link.is_external]
        kinds = [link.reltype.rpartition("/")[2] for link in links]
        parts = [document.element]
        for margin in _MARGINS:
            parts += [
                parse_xml(link.target_part.blob) for link, kind in zip(links, kinds, strict=True) if kind == margin
            ]
    except TermloomError:
        raise
    except (
        OpcError,
        zipfile.BadZipFile,
        zlib.error,
        KeyError,
        ValueError,
        SyntaxError,
        EOFError,
        RuntimeError,
    ) as error:
        if "Excessive depth" in str(error):
            raise too_deep(file.name, DEEPEST_XML) from None
        raise Unreadable(f"{file.name} is damaged or no Word document. Save it again as .docx or plain text.") from None
    # python-docx's own `text` leaves out tracked insertions, form fields and text boxes, so its tree is walked.
    body, *margins = [_text(part).strip() for part in parts]
    if not body and "image" in kinds:
        raise Unreadable(f"{file.name} holds pictures and no text. Put it through OCR first.", "scans without text")
    if "aFChunk" in kinds:
        log.skip("pages embedded in Word files, until Word saves them again", file.name, kinds.count("aFChunk"))
    return "\n\n".join(text for text in dict.fromkeys([body, *margins]) if text)


def _text(element: Any) -> str:
    return "".join(_pieces(element))


def _pieces(parent: Any) -> Iterator[str]:
    for element in parent.iterchildren("{*}*"):
        tag = element.tag.rpartition("}")[2]
        if tag == "t":
            yield element.text or ""
        elif tag in _CHARACTERS:
            yield _CHARACTERS[tag]
        elif tag == "p":
            yield _text(element) + "\n"
        elif tag == "tr":
            cells = (_text(cell).strip() for cell in element.iterchildren("{*}*"))
            yield CELL_BREAK.join(cell for cell in cells if cell) + "\n"
        elif tag == "txbxContent":
            yield "\n" + _text(element)
        elif tag not in _UNSEEN:
            yield from _pieces(element)

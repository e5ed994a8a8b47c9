"""What a cell of text holds: a note, nothing, or a whole HL7 message or CDA document."""

from __future__ import annotations

from pathlib import Path

from termloom._corpus.attachments import embedded_text
from termloom._corpus.cda import read_cda
from termloom._corpus.files import File
from termloom._corpus.hl7 import read_hl7
from termloom._corpus.hl7_messages import HEADER
from termloom._corpus.markup import cell_text
from termloom._corpus.records import Log, Unreadable


def note_text(cell: str, place: str, log: Log) -> str:
    """A cell without its markup. Raises Unreadable for damaged RTF."""
    message = _message_text(cell, place, log)
    return cell_text(cell, place) if message is None else message


def _message_text(cell: str, place: str, log: Log) -> str | None:
    """The text of the reports in a message or document, or None for any other cell. The row gives id and patient."""
    opening = cell[:2000].lstrip()
    is_cda = opening.startswith("<") and "ClinicalDocument" in opening
    if not (is_cda or HEADER.match(opening)):
        return None
    file = File(Path("cell"), place, "utf-8", cell.encode(errors="replace"))
    try:
        versions = list(read_cda(file, log, embedded_text) if is_cda else read_hl7(file, log))
    except Unreadable as error:
        log.skip(f"cells that hold {error.kind}", place)
        return ""
    log.skipped.update(version.withdrawn for version in versions if version.withdrawn)
    return "\n\n".join(version.cells["text"] or "" for version in versions if not version.withdrawn)

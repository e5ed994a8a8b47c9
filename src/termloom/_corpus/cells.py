"""What a cell of text holds: a note, nothing, or a whole HL7 message or CDA document."""

from __future__ import annotations

import re
from pathlib import Path

from termloom._corpus.attachments import embedded_text
from termloom._corpus.cda import read_cda
from termloom._corpus.files import File
from termloom._corpus.hl7 import read_hl7
from termloom._corpus.hl7_messages import HEADER
from termloom._corpus.markup import cell_text
from termloom._corpus.records import Log, Unreadable

_ELEMENTS = (
    "a abbr address article b big blockquote body br caption center cite code col colgroup dd del div dl dt em "
    "fieldset font footer form h[1-6] head header hr html i img input ins label legend li link main mark meta nav nobr "
    "noscript ol optgroup option p pre q s script section select small span strike strong style sub sup svg table "
    "tbody td template textarea tfoot th thead title tr tt u ul wbr"
).replace(" ", "|")
# "CRP<limit but WBC>12" and the placeholder "<NAME>" are no tags, even in a note that has some.
_NO_TAG = re.compile(
    rf"<(?=[a-z])(?!(?:{_ELEMENTS})(?:\s+(?:hidden|checked|selected|disabled|nowrap|noshade|border|multiple))*\s*/?>"
    rf"|(?:{_ELEMENTS})\s[^<>=]{{0,40}}=|\w+[:-][\w-]+(?:\s*/?>|\s[^<>=]*=)|[\w-]+\s+[\w:-]+=[\"'])",
    re.IGNORECASE,
)


def note_text(cell: str, place: str, log: Log) -> str:
    """A cell without its markup. Raises Unreadable for damaged RTF."""
    if (message := _message_text(cell, place, log)) is not None:
        return message
    text = cell_text(cell, place)
    if text != cell and not cell.lstrip().startswith("{\\rtf"):
        guarded = _NO_TAG.sub(lambda mark: "<" if _is_closed(cell, mark.end()) else "&lt;", cell)
        return text if guarded == cell else cell_text(guarded, place)
    return text


def _is_closed(cell: str, at: int) -> bool:
    """Whether the name at this offset comes again in a closing tag nearby, and so is an element's after all."""
    name = re.split(r"\W", cell[at : at + 40])[0]
    return cell.find(f"</{name}>", at, at + 5000) >= 0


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

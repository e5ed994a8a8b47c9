"""What readers hand on, and the limits that they hold input to."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from termloom._errors import TermloomError

LONGEST_DOCUMENT = 50_000_000  # characters
LARGEST_DOCUMENT = 200 << 20  # bytes of a file that is one document
LARGEST_UNSTREAMED = 2 << 30  # bytes of a JSON file or a workbook, which are read whole
MOST_PAGES = 5000
DEEPEST_JSON = 64
# A compressed file may unpack to this many bytes, or to this many times its size if that is more.
UNPACKED_BYTES, UNPACKED_RATIO = 256 << 20, 100
_NAMES_SHOWN = 20


class Row(NamedTuple):
    place: str  # for messages: "notes.csv, row 12"
    cells: dict[str, str | None]


class Document(NamedTuple):
    id: str | None
    text: str
    metadata: dict[str, str | None]
    place: str
    numbered: bool = False  # its id is only the number of its row


class Unreadable(TermloomError):
    """A file or attachment with no text to give. Among others it is counted under `kind`; alone, it is a mistake."""

    def __init__(self, message: str, kind: str = "damaged files") -> None:
        super().__init__(message)
        self.kind = kind


def too_long(place: str) -> TermloomError:
    return TermloomError(f"{place}: the document is over the limit of {LONGEST_DOCUMENT:,} characters. Split it.")


@dataclass
class Log:
    """What a reading met, for the summary and the warnings."""

    inputs: list[str] = field(default_factory=list)  # the names of the paths that were given, without their folders
    files: int = 0
    left_out: int = 0  # rows that --where did not select
    extracted: int = 0  # rows whose text was taken out of markup
    encodings: set[str] = field(default_factory=set)
    skipped: Counter[str] = field(default_factory=Counter)
    doubts: Counter[str] = field(default_factory=Counter)  # what was read, but deserves a look
    first_rows: list[Row] = field(default_factory=list, repr=False)  # of the latest table, for a preview
    text_columns: list[str] = field(default_factory=list)
    id_column: str | None = None
    patient_column: str | None = None  # the one that a format itself declares
    # By id, with their patients: the notes that were entered in error or that another replaces, and the superseded.
    withdrawn: dict[str, str | None] = field(default_factory=dict)
    superseded: dict[str, str | None] = field(default_factory=dict)
    unread: set[str] = field(default_factory=set)  # the ids of notes that are blank only because they could not be read
    shifts: dict[str, np.ndarray] = field(default_factory=dict)  # by id, of OMOP notes whose markup was taken out
    notices: list[str] = field(default_factory=list)  # whole sentences
    likely_patient_column: str | None = None  # the first that is named as patients' ids usually are
    _names: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def skip(self, kind: str, name: str, count: int = 1) -> None:
        """Count what was not read, and keep the name of its file or place for the warning."""
        self.skipped[kind] += count
        self._names[kind].append(name)

    def doubt(self, kind: str, name: str) -> None:
        """Count what was read in a way that the user may not expect."""
        self.doubts[kind] += 1
        self._names[kind].append(name)

    def skip_warnings(self) -> list[str]:
        """One sentence for each kind of thing that was skipped."""
        return [f"Skipped {kind}: {self._counted(kind, count)}." for kind, count in self.skipped.items()]

    def warnings(self) -> list[str]:
        """All that the user should be told. Hidden files are in most folders, so only the summary counts them."""
        warnings = [warning for warning in self.skip_warnings() if not warning.startswith("Skipped hidden files")]
        warnings += [f"{kind}: {self._counted(kind, count)}." for kind, count in self.doubts.items()]
        if self.extracted:
            warnings.append(
                f"Rows with HTML, RTF, entities or escaped line breaks: {self.extracted:,}. "
                "Their offsets are into the extracted text."
            )
        return warnings + self.notices

    def _counted(self, kind: str, count: int) -> str:
        names = self._names.get(kind, [])
        if not names:
            return f"{count:,}"
        shown = "; ".join(names[:_NAMES_SHOWN])
        if len(names) > _NAMES_SHOWN:
            shown += f"; and {len(names) - _NAMES_SHOWN:,} more"
        return f"{count:,} ({shown})"

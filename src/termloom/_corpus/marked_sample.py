"""Reading a cohort's sample.csv back, as a spreadsheet has saved it."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from termloom._corpus.delimited import read_grid
from termloom._corpus.files import File
from termloom._corpus.names import column_key
from termloom._errors import TermloomError

_SPELLINGS = {
    "yes": "yes y true t 1 1.0 correct right ok agree ✓ ✔ √ +",
    "no": "no n false f 0 0.0 incorrect wrong disagree ✗ ✘",
    "unsure": "unsure u ? ?? maybe unclear unknown notsure dontknow don'tknow dk n/a na",
    **{status: status for status in ("present", "absent", "uncertain")},
}
_ANSWERS = {spelling: answer for answer, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_NEEDED = "condition", "status", "document_id", "correct"
_SHOWN = "patient_id", "text", "sentence", "section", "cue"
_OURS = *_NEEDED, *_SHOWN, "reviewer", "comment", "verdict", "question", "note"


class Mark(NamedTuple):
    row: int
    condition: str
    status: str | None  # termloom's, when the file was written
    document_id: str
    correct: str | None  # yes, no, unsure, or what the note's status should be
    reviewer: str
    comment: str  # with the cells of any column that the reviewer added
    verdict: str | None  # the one that the run had when the file was written
    question: str  # what the condition asked when the file was written
    note: str


def read_marks(path: Path) -> Iterator[Mark]:
    """The rows in which a reviewer has written anything, or had."""
    rows = read_grid(File(path, path.name))
    names = {column_key(name): name for name in _OURS}
    for _, cells in rows:  # a title may stand above the header
        header = [names.get(column_key(cell), cell.strip()) for cell in cells]
        if set(_NEEDED) <= set(header):
            break
    else:
        raise TermloomError(f"{path} lacks one of the columns {', '.join(_NEEDED)}. Restore it, or move it away.")
    for number, cells in rows:
        named = list(zip([*header, *[""] * len(cells)], map(str.strip, cells), strict=False))
        row = dict.fromkeys(_OURS, "") | dict(named)
        added = [f"{name}: {cell}".lstrip(": ") for name, cell in named if cell and name not in _OURS]
        spelling = "".join(row["correct"].lower().replace("’", "'").split()).strip(".!'")
        if spelling and spelling not in _ANSWERS:
            raise TermloomError(f"{path}, row {number}: under correct, write yes, no or unsure.")
        comment = "; ".join(filter(None, [row["comment"], *added]))
        if spelling or comment or row["verdict"]:
            status, verdict = row["status"].lower() or None, row["verdict"].lower() or None
            yield Mark(
                number, row["condition"], status, row["document_id"], _ANSWERS.get(spelling), row["reviewer"], comment,
                verdict, row["question"], row["note"],
            )  # fmt: skip

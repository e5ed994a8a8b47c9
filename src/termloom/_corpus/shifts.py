"""Where the words of an extracted text stand in the cell that it came from."""

from __future__ import annotations

import re
from collections.abc import Mapping
from difflib import SequenceMatcher

import numpy as np
import polars as pl

_WORD = r"([A-Za-z0-9]+|[^\x00-\x7f])"
_TEXT = re.compile(_WORD)
# Tags, entities and escapes are matched, so that their letters are not taken for words.
_MARKUP = r"</?[A-Za-z][^<>]*>|&#?\w{1,31};|_x000D_|\\\.br\\|\\[nrt]|"
_CELL, _RTF_CELL = re.compile(_MARKUP + _WORD), re.compile(r"\\'[0-9a-fA-F]{2}|\\[a-z]+-?\d*|" + _WORD)


def shifts_between(text: str, cell: str) -> np.ndarray:
    """Rows of a start and an end in `text`, and what to add to an offset between them to get one into `cell`."""
    ours = list(_TEXT.finditer(text))
    pattern = _RTF_CELL if cell.lstrip().startswith("{\\rtf") else _CELL
    theirs = [word for word in pattern.finditer(cell) if word[1]]
    words, written = [word[0] for word in ours], [word[0] for word in theirs]
    blocks = [(0, 0, len(words))] if words == written else SequenceMatcher(None, words, written).get_matching_blocks()
    rows = [[0, 0, 0]]
    for at, other, size in blocks:
        for word, original in zip(ours[at : at + size], theirs[other : other + size], strict=True):
            shift = original.start() - word.start()
            if shift == rows[-1][2]:
                rows[-1][1] = word.end()
            else:
                rows.append([word.start(), word.end(), shift])
    return np.array(rows, np.int32)


def shifts_table(shifts: Mapping[str, np.ndarray]) -> pl.DataFrame:
    """One table of the shifts of each document, by its id."""
    rows = np.concatenate([np.empty((0, 3), np.int32), *shifts.values()])
    owners = np.repeat(np.arange(len(shifts)), [len(part) for part in shifts.values()] or 0)
    ids = pl.Series("document_id", list(shifts), pl.String).gather(owners)
    return pl.DataFrame(rows, schema=["start", "end", "shift"], orient="row").insert_column(0, ids)

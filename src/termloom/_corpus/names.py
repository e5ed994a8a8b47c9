"""The names of columns: how they are compared, and those that termloom knows; and the names of no value."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import islice

from termloom._errors import TermloomError

SURE_TEXT_NAMES = ("text", "notetext", "reporttext")
TEXT_NAMES = frozenset([*SURE_TEXT_NAMES, *"note notes report abstract body content narrative transcription".split()])
ID_NAMES = ("documentid", "docid", "noteid", "reportid", "id", "pmid")
# The surest come first. A bare "subject" is as often what a message is about.
PATIENT_NAMES = (
    *(
        who + number
        for who in ("person", "patient", "pat", "pt", "subject", "subj", "participant")
        for number in ("id", "identifier", "key", "number", "num", "nbr", "no", "code", "ref", "uuid", "mrn", "mrnid")
    ),
    *"mrn medicalrecordnumber medicalrecordno medrecno empi usubjid patientdurablekey".split(),
    *"nhsnumber nhsno chinumber hospitalnumber hospitalno hospno patient participant".split(),
)
# What databases, spreadsheets and statistics programs write for an id or a date that they lack.
NO_VALUE = r"#?n/?a|<na>|[(<\[]?null[)>\]]?|none|nan|nat|unknown|[-.?]|\\n"


def column_key(name: str) -> str:
    """What a column's spellings share: "Note Text" and "note_text"."""
    return re.sub(r"[\W_]+", "", name.casefold()) or name


def keys_in_line(line: str) -> list[str]:
    """The column keys that a line would give if it were a header, whichever separator it has."""
    return [column_key(name) for name in re.split(r"[\t,;|]", line)]


def unique_names(header: Iterable[str]) -> list[str]:
    """A name for each column, also where the header has a blank or a repeat."""
    names: dict[str, str] = {}
    for number, cell in enumerate(header, 1):
        name = cell.strip() or f"column_{number}"
        while column_key(name) in names:
            name = f"{name}_{number}"
        names[column_key(name)] = name
    return list(names.values())


def find_column(wanted: str, columns: Sequence[str], flag: str, name: str) -> str:
    """The table's spelling of the column that the option `flag` asks for. `name` is the table's, for the message."""
    for column in (wanted, *columns):
        if column in columns and column_key(column) == column_key(wanted):
            return column
    raise TermloomError(f"{flag}: {name} has no column {wanted!r}. Its columns: {listed(columns) or 'none'}.")


def listed(columns: Iterable[str]) -> str:
    """The first columns' names for a message, each cut short in case it is really a note."""
    return ", ".join(repr(column[:40]) for column in islice(columns, 30))

"""How a stage's tables, arrays and summary are declared."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, TypedDict, Unpack

import polars as pl

TEXT, COUNT, REAL, FLAG = pl.String(), pl.Int64(), pl.Float64(), pl.Boolean()
PLACE, BYTE = pl.Int32(), pl.UInt8()  # a place is an offset, or the number of a token or document in its shard


Reference = Literal[
    "plain", "key", "term_id", "token", "token_id", "words", "form", "name", "word_hash", "concept", "rebuilt"
]


class _Leaving(TypedDict, total=False):
    """The names, parted by spaces, of what may leave in a model, by what each refers to."""

    plain: str  # numbers, our own wording, or what only repeats other columns of its row
    key: str  # a term's key
    term_id: str
    token: str  # a token of the topics
    token_id: str
    words: str  # words of the notes
    form: str  # those, with a mark for each abbreviation
    name: str  # a term's name, which the user may have given
    word_hash: str
    concept: str  # the key of a built-in concept that the notes have
    rebuilt: str  # the export has a rule of its own for it


def leaving(**names: Unpack[_Leaving]) -> dict[str, Reference]:
    """Declare what may leave. A column, figure or array that is not declared is left empty in a shared model."""
    return {name: reference for reference, some in names.items() for name in str(some).split()}  # type: ignore[misc]


@dataclass(frozen=True)
class Table:
    columns: dict[str, pl.DataType]
    sharded: bool = False
    further: str | None = None  # a pattern for columns whose names depend on the run
    stepwise: tuple[str, ...] = ()  # columns that are stored as steps from row to row, which pack far smaller
    leaves: dict[str, Reference] = field(default_factory=dict)
    by_token: bool = False  # row i describes token id i


@dataclass(frozen=True)
class StageLayout:
    tables: dict[str, Table]
    summary: tuple[str, ...] = ()  # the names of its figures
    arrays: tuple[str, ...] = ()
    after: tuple[str, ...] = ()  # the stages that it is made from, whose keys are part of its own
    in_model: bool = False  # `apply` needs it. Such a stage holds no document, id or metadata.
    leaves: dict[str, Reference] = field(default_factory=dict)  # of its figures and arrays

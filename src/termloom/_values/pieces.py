"""What a sentence is read as: subjects, the pieces that may be their values, and the pairs that are found."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

VALUE, DOSE, ROUTE, FREQUENCY = "value", "dose", "route", "frequency"  # saved runs hold these
TEST, DRUG = "test", "drug"


@dataclass(slots=True)
class Subject:
    """What a value may be of. It runs from the token `first` to the one before `stop`."""

    first: int
    stop: int
    kind: str
    concept: str | None = None
    is_implied: bool = False  # it is only a sign of its concept, as "fever" is of temperature
    has_value: bool = False


@dataclass(slots=True)
class Piece:
    """A quantity, a route or a frequency, from the offset `start` to `end`."""

    start: int
    end: int
    attribute: str = VALUE  # every quantity begins as this
    number: float | None = None
    high: float | None = None
    comparator: str | None = None
    unit: str | None = None
    category: str | None = None  # what it says, if that is no number
    second: tuple[float, float | None] | None = None  # the number or range after a slash
    is_decade: bool = False  # "the 130s"
    first: int = 0
    stop: int = 0
    is_taken: bool = False

    @property
    def is_bound(self) -> bool:
        """Whether it is a range or has a comparator, as targets and reference ranges do."""
        return self.high is not None or self.comparator is not None

    def in_unit(self, unit: str | None) -> Piece:
        """A copy with another unit. It is made often, and `dataclasses.replace` is slow."""
        return Piece(
            self.start, self.end, self.attribute, self.number, self.high, self.comparator, unit,
            first=self.first, stop=self.stop,
        )  # fmt: skip


class Found(NamedTuple):
    subject: Subject | None
    piece: Piece
    concept: str | None
    is_earlier: bool = False  # it is where a change began: "up from 25%"

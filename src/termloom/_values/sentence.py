"""One sentence, with its subjects and the pieces that may be their values."""

from __future__ import annotations

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterable
from dataclasses import dataclass, field

from termloom._values.directions import read_direction
from termloom._values.lists import listed
from termloom._values.pieces import VALUE, Found, Piece, Subject
from termloom._values.quantities import DATE, read_quantity

# What may begin at a token, as bits.
QUANTITY, DIRECTION, AFTER_COMPARATOR = 1, 2, 4
_PERIODS = frozenset({"min", "h", "d", "wk", "mo", "a"})


@dataclass(slots=True)
class Sentence:
    """Its tokens are numbered from 0. `roles` has a letter for each, as roles.py explains."""

    document: int
    origin: int  # its first token's number in the batch
    text: str  # of the whole document
    starts: list[int]
    ends: list[int]
    roles: str
    subjects: list[Subject]
    pieces: list[Piece] = field(default_factory=list)
    found: list[Found] = field(default_factory=list)

    def word(self, token: int) -> str:
        """In lower case. Beyond the sentence there is none."""
        return self.text[self.starts[token] : self.ends[token]].lower() if 0 <= token < len(self.starts) else ""

    def words(self, first: int, stop: int) -> list[str]:
        return [self.word(token) for token in range(first, stop)]

    def has_word(self, first: int, stop: int, name: str) -> bool:
        """Whether some tokens have a word of a list."""
        return not listed(name).isdisjoint(self.words(first, stop))

    def role(self, token: int) -> str:
        return self.roles[token] if 0 <= token < len(self.roles) else ";"

    def tokens_of(self, start: int, end: int) -> tuple[int, int]:
        """The first token of some characters, and the one after their last."""
        return bisect_right(self.starts, start) - 1, bisect_left(self.starts, end)

    def set_roles(self, first: int, stop: int, role: str) -> None:
        self.roles = self.roles[:first] + role * (stop - first) + self.roles[stop:]

    def add(self, subject: Subject) -> None:
        insort(self.subjects, subject, key=lambda one: one.first)
        self.set_roles(subject.first, subject.stop, "S")

    def give(self, subject: Subject, piece: Piece, concept: str | None = None, is_earlier: bool = False) -> None:
        piece.is_taken = subject.has_value = True
        self.found.append(Found(subject, piece, concept or subject.concept, is_earlier))

    def read_pieces(self, openings: Iterable[tuple[int, int]]) -> None:
        """Read what begins at some tokens of the batch, each with its bits. Put pieces and subjects in `roles`."""
        roles, reached = list(self.roles), 0
        for subject in self.subjects:
            roles[subject.first : subject.stop] = "S" * (subject.stop - subject.first)
        for place, bits in openings:
            token = place - self.origin
            if token < reached or roles[token] == "S":
                continue
            piece = read_direction(self.text, self.starts[token]) if bits & DIRECTION else None
            if not piece and bits & QUANTITY:
                piece = self._quantity(token, bits, roles)
            if piece:
                piece.first = max(bisect_right(self.starts, piece.start) - 1, reached)
                piece.stop = reached = bisect_left(self.starts, piece.end)
                role = "w" if piece.attribute == DATE or is_period(piece) else "#" if piece.attribute == VALUE else "D"
                roles[piece.first : piece.stop] = role * (piece.stop - piece.first)
                if piece.attribute != DATE:
                    self.pieces.append(piece)
        self.roles = "".join(roles)
        self.subjects = [one for one in self.subjects if roles[one.first] == "S"]

    def _quantity(self, token: int, bits: int, roles: list[str]) -> Piece | None:
        start, before = self.starts[token], self.word(token - 1)
        after_subject = token > 0 and roles[token - 1] == "S"
        if (
            start > 1
            and self.text[start - 1] in "-‐/"
            and self.text[start - 2].isalnum()
            and not after_subject
            and before != "k"
        ):
            return None  # "COVID-19", "L4-5"
        piece = read_quantity(self.text, start, before, bool(bits & AFTER_COMPARATOR))
        if not piece or piece.attribute == DATE:
            return piece
        last = bisect_left(self.starts, piece.end) - 1
        if piece.unit and roles[last] == "S" and "/" not in piece.unit and "#" in self.roles[last + 1 : last + 3]:
            # In "Na 140 K 4.1" and "BP 120/80 HR 70", what looks like a unit is the next subject.
            piece = read_quantity(self.text[: self.starts[last]], start, before, piece.start < start)
        if piece and not piece.unit:
            is_year = piece.end - start == 4 and 1900 < (piece.number or 0) < 2100
            is_date = (is_year or piece.second is not None) and before in ("on", "in", "since", "dated")
            if is_date or (before in listed("numbers.labels") and not after_subject):
                piece.attribute = DATE
        return piece


def is_period(piece: Piece) -> bool:
    """Whether a quantity is a length of time that more often says when or for how long than what was measured."""
    return piece.unit in _PERIODS

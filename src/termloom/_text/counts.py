"""How often words occur, and adding up such counts over shards."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from termloom._text.language import foreign_documents
from termloom._text.spelling import Speller
from termloom._text.tokens import HEADING, SHOUTED, Tokens, is_word_or_number

_FEWEST_ROWS = 1_000_000


def count_words(tokens: Tokens) -> pl.DataFrame:
    """A row for each type: `text`, `lemma`, `count`, and `in_prose` for uses outside headings and runs of capitals."""
    types = tokens.types_frame()
    in_prose = ~tokens.flagged(SHOUTED | HEADING)
    return types.with_columns(
        count=np.bincount(tokens.type, minlength=types.height),
        in_prose=np.bincount(tokens.type[in_prose], minlength=types.height),
    )


def document_sizes(tokens: Tokens, distinct: np.ndarray) -> pl.DataFrame:
    """A row for each document: its `words`, and whether it is `counted` and `foreign`. Only `distinct` ones count."""
    wordlike = tokens.written(is_word_or_number)
    words = np.bincount(tokens.document[wordlike], minlength=len(distinct)) * distinct
    foreign = foreign_documents(tokens, len(distinct))
    return pl.DataFrame({"counted": words > 0, "words": words, "foreign": foreign})


def base_counts(words: pl.DataFrame, speller: Speller) -> dict[str, int]:
    """How often each base occurs, given the `count` of each `lemma`."""
    based = words.select("count", base=pl.Series(speller.bases(words["lemma"].to_list()), dtype=pl.String))
    return dict(based.group_by("base").sum().sort("base").rows())


class Sums:
    """Sums of frames by some key columns. Merging whenever the backlog outgrows the total keeps time linear."""

    def __init__(self, *keys: str) -> None:
        self._keys, self._backlog = keys, 0
        self._held: list[pl.DataFrame] = []

    def add(self, frame: pl.DataFrame) -> None:
        self._held.append(frame.with_columns(pl.exclude(self._keys).cast(pl.Int64)))
        self._backlog += frame.height
        if self._backlog > max(_FEWEST_ROWS, 2 * self._held[0].height):
            self._held, self._backlog = [self._merged()], 0

    def total(self) -> pl.DataFrame:
        """A row for each key, sorted."""
        return self._merged().sort(self._keys)

    def _merged(self) -> pl.DataFrame:
        return pl.concat(self._held, how="diagonal").group_by(self._keys).sum()


class FirstSources:
    """For each value of some key columns, up to `most` of the distinct `source`s that stand beside it.

    Sources past that would only fill the memory. As with `Sums`, merging seldom keeps time linear.
    """

    def __init__(self, keys: Sequence[str], most: int) -> None:
        self._keys, self._most, self._backlog = keys, most, 0
        self._held: list[pl.DataFrame] = []

    def add(self, frame: pl.DataFrame) -> None:
        self._held.append(frame.select(*self._keys, "source").drop_nulls("source").unique())
        self._backlog += self._held[-1].height
        if self._backlog > max(_FEWEST_ROWS, 2 * self._held[0].height):
            self._held, self._backlog = [self.rows()], 0

    def rows(self) -> pl.DataFrame:
        return pl.concat(self._held).unique().group_by(self._keys).head(self._most)


def add_up(frames: Iterable[pl.DataFrame], *keys: str) -> pl.DataFrame:
    """The total of some frames' `Sums`."""
    sums = Sums(*keys)
    for frame in frames:
        sums.add(frame)
    return sums.total()

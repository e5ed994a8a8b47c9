"""Passages that a document shares word for word with an earlier one, as when a note is copied forward.

Each document is cut into overlapping windows of whole sentences. A window is copied if an earlier document has it.
"""

from __future__ import annotations

import numpy as np
import polars as pl

from termloom._jit import inner, kernel
from termloom._text.hashing import hash_ranges, hash_strings
from termloom._text.tokens import SENTENCE_START, Tokens, count_in, is_word_or_number

# Many patients' notes have "No pleural effusion or pneumothorax", and each of them means it.
_FEWEST_WORDS = 40
_MOSTLY = 0.5  # of a document's words


def windows_of(tokens: Tokens) -> pl.DataFrame:
    """The shortest runs of sentences with enough words that start or end at each sentence, in reading order.

    The columns are `document`, the offsets `start` and `end`, and the `hash` of the run's tokens.
    """
    first = np.flatnonzero(tokens.flagged(SENTENCE_START))
    stop = np.append(first, len(tokens))[1:]
    words = count_in(tokens.written(is_word_or_number), first, stop)
    before = np.concatenate([[0], np.cumsum(words)])  # the words before each sentence, and in all

    sentence = np.arange(len(first))
    reaches = np.searchsorted(before, before[:-1] + _FEWEST_WORDS) - 1
    goes_back_to = np.searchsorted(before, before[1:] - _FEWEST_WORDS, "right") - 1
    ends = pl.DataFrame({"opens": np.append(sentence, goes_back_to), "closes": np.append(reaches, sentence)})
    ends = ends.filter(pl.col("opens") >= 0, pl.col("closes") < len(first)).unique().sort("opens", "closes")
    opens, closes = ends["opens"].to_numpy(), ends["closes"].to_numpy()
    within = tokens.document[first[opens]] == tokens.document[first[closes]]
    opens, closes = opens[within], closes[within]

    sentence_hashes = hash_ranges(hash_strings(tokens.texts)[tokens.type], first, stop)
    return pl.DataFrame(
        {
            "document": tokens.document[first[opens]],
            "start": tokens.start[first[opens]],
            "end": tokens.end[stop[closes] - 1],
            "hash": hash_ranges(sentence_hashes, opens, closes + 1),
        }
    )


class SeenWindows:
    """The hashes of all windows so far. Shards must come in order."""

    def __init__(self) -> None:
        self._slots = np.zeros(0, np.uint64)
        self._used = 0

    def copied_passages(self, windows: pl.DataFrame) -> pl.DataFrame:
        """Note a shard's `windows`, and give the `document`, `start` and `end` of what is copied, without overlaps."""
        self._make_room(windows.height)
        hashes = np.maximum(windows["hash"].to_numpy(), np.uint64(1))  # 0 marks a free slot
        seen = _look_up_and_add(self._slots, hashes, windows["document"].to_numpy(writable=True))
        self._used += int((~seen).sum())
        reached = pl.col("end").cum_max().shift(fill_value=-1).over("document")
        copied = windows.filter(seen).with_columns(passage=(pl.col("start") > reached).cum_sum())
        return copied.group_by("passage", maintain_order=True).agg(
            pl.col("document", "start").first(), pl.col("end").max()
        )

    def _make_room(self, more: int) -> None:
        if 4 * (self._used + more) >= 3 * len(self._slots):
            held = self._slots[self._slots > 0]
            self._slots = np.zeros(2 * (self._used + more) + 1, np.uint64)
            _look_up_and_add(self._slots, held, np.zeros(len(held), np.int32))


@inner
def _slot(slots: np.ndarray, value: np.uint64) -> int:
    """Where a hash table holds a value, or else where it would."""
    at = int(np.int64(value % np.uint64(len(slots))))
    while slots[at] != 0 and slots[at] != value:
        at = at + 1 if at + 1 < len(slots) else 0
    return at


@kernel
def _look_up_and_add(slots: np.ndarray, hashes: np.ndarray, document: np.ndarray) -> np.ndarray:
    """Whether an earlier document had each hash. A document's own are added only once all of them are looked up."""
    seen = np.zeros(len(hashes), np.bool_)
    opening = 0
    for at in range(len(hashes)):
        seen[at] = slots[_slot(slots, hashes[at])] != 0
        if at + 1 == len(hashes) or document[at + 1] != document[at]:
            for value in hashes[opening : at + 1]:
                slots[_slot(slots, value)] = value
            opening = at + 1
    return seen


def in_passages(document: np.ndarray, offset: np.ndarray, passages: pl.DataFrame) -> np.ndarray:
    """Whether each place lies in one of `passages` (`document`, `start`, `end`), which are in order and apart."""
    if passages.is_empty():
        return np.zeros(len(document), bool)
    owners = passages["document"].to_numpy().astype(np.int64) << 32
    inside = np.isin(document, passages["document"].to_numpy(), kind="table")  # most documents have no passage
    places = document[inside].astype(np.int64) << 32 | offset[inside]
    latest = np.searchsorted(owners | passages["start"].to_numpy(), places, "right") - 1
    inside[inside] = (latest >= 0) & (places < (owners | passages["end"].to_numpy())[latest])
    return inside


def copied_words(copied: Tokens, words: np.ndarray) -> pl.DataFrame:
    """A row for each document: how many of its `words` are among the `copied` tokens, and whether it is `mostly` so."""
    counts = np.bincount(copied.document[copied.written(is_word_or_number)], minlength=len(words))
    return pl.DataFrame({"words": counts, "mostly": counts > _MOSTLY * words})

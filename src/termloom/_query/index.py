"""Which documents have each pair of neighbouring words, for a corpus too large to read through at each search.

A word's code comes from its base, so all its spellings share one. A pair's number sorts by its first word, so a lone
word is a range of pairs. The index is cut into parts by that number, afresh for each segment of the corpus. It says
where a phrase may be, and whoever searches then reads those documents. The report's page gets the same parts.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, reduce
from itertools import islice, pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl

from termloom._concepts import of_same_root
from termloom._english.lists import stop_words
from termloom._english.words import lemma
from termloom._model import Shard
from termloom._terms.search import spelled_out_tokens
from termloom._text.counts import Sums
from termloom._text.hashing import hash_strings
from termloom._text.spans import expand
from termloom._text.tokens import is_word_or_number

if TYPE_CHECKING:
    from termloom._query.result import Result

FEWEST_WORDS = 2_000_000  # a smaller corpus is read through in under a second
SECOND_WORDS = 1 << 16  # how many codes a pair tells apart in its second place
_CODES, _DOCUMENT_BITS = 1 << 26, 21  # so that a pair and a document of its segment fit in one number
_SHARDS_A_SEGMENT, _PLACES_A_PART = 64, 100_000
_COMPOUND = r"[\p{L}\p{N}\p{M}]+(?:[-‐‑–][\p{L}\p{N}\p{M}]+)*"
_HYPHEN = re.compile("[-‐‑–]")
_LONGEST_WORD = 40


class ShardPairs(NamedTuple):
    places: np.ndarray  # each distinct pair and document, as one number
    words: pl.DataFrame  # its rows of the written_words table
    documents: int


def pair_number(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first * SECOND_WORDS + second % SECOND_WORDS


def _codes(bases: Sequence[str]) -> np.ndarray:
    return (hash_strings([base.lower() for base in bases]) % np.uint64(_CODES)).astype(np.int64)


def pairs_in(shard: Shard) -> ShardPairs:
    """The pairs of a shard's words as they are written, and as they are with the abbreviations spelled out."""
    spelled, _ = spelled_out_tokens(shard.tokens)
    is_word = np.fromiter(map(is_word_or_number, spelled.lemmas), bool)[spelled.type]
    codes, documents, words = _as_written(shard)
    streams = (codes, documents), (_codes(spelled.lemmas)[spelled.type[is_word]], spelled.document[is_word])
    places = []
    for codes, documents in streams:
        following = np.roll(codes, -1) * (np.diff(documents, append=-1) == 0)
        places.append(pair_number(codes, following) << _DOCUMENT_BITS | documents)
    ordered = np.sort(np.concatenate(places))
    return ShardPairs(ordered[np.diff(ordered, prepend=-1) > 0], words, len(shard.texts))


def _as_written(shard: Shard) -> tuple[np.ndarray, np.ndarray, pl.DataFrame]:
    """The code and the document of each word in turn, cut as the page cuts them; and the written_words rows."""
    # Cutting at spaces is quick, and leaves the slow pattern to the few pieces that are distinct.
    pieces = shard["texts"].select(piece=pl.col("text").str.split(" ")).with_row_index("document").explode("piece")
    distinct = pieces.drop_nulls().group_by("piece").agg(documents=pl.col("document").n_unique()).with_row_index("row")
    pieces = pieces.join(distinct["piece", "row"], on="piece", maintain_order="left")
    found = distinct.select("row", "documents", compound=compounds_in(pl.col("piece"))).explode("compound").drop_nulls()

    parts = found.select("row", part=pl.col("compound").str.extract_all(r"[^-‐‑–]+")).explode("part")
    spellings = parts["part"].unique().to_list()
    code_of = dict(zip(spellings, _codes(shard.model.speller.bases(map(lemma, spellings))).tolist(), strict=True))
    sizes, row = np.bincount(parts["row"].to_numpy(), minlength=distinct.height), pieces["row"].to_numpy()
    piece, part = expand((np.cumsum(sizes) - sizes)[row], sizes[row])
    codes = parts["part"].replace_strict(code_of, return_dtype=pl.Int64).to_numpy()[part]

    rows = [
        (word, code_of[first], code_of[last], documents)
        for compound, documents in found.group_by("compound").agg(pl.sum("documents")).rows()
        for word, first, last in words_finding(compound)
    ]
    columns = {"word": pl.String, "first": pl.Int64, "last": pl.Int64, "documents": pl.Int64}
    return codes, pieces["document"].to_numpy().astype(np.int64)[piece], pl.DataFrame(rows, columns, orient="row")


def compounds_in(text: pl.Expr) -> pl.Expr:
    """A text's words in lower case, with their hyphens and without a possessive."""
    return text.str.to_lowercase().str.replace_all(r"['’]s\b", "").str.extract_all(_COMPOUND)


def words_finding(compound: str) -> list[tuple[str, str, str]]:
    """What finds a word with hyphens, each with its first and last part. So "xray" finds "x-ray-guided"."""
    parts = _HYPHEN.split(compound)
    runs = [[part] for part in parts] + ([*map(list, pairwise(parts)), parts] if len(parts) > 1 else [])
    words = dict.fromkeys(("".join(run), run[0], run[-1]) for run in runs)
    return [word for word in words if len(word[0]) <= _LONGEST_WORD]


def index_tables(shards: Iterable[ShardPairs]) -> Iterator[tuple[str, int | None, pl.DataFrame]]:
    """The index stage's tables, each with its name and the number of its part, given every shard's pairs in order."""
    remaining, before = iter(shards), 0
    words, bounds = Sums("word", "first", "last"), list[tuple[int, int, int]]()
    while segment := list(islice(remaining, _SHARDS_A_SEGMENT)):
        starts = np.cumsum([0, *(shard.documents for shard in segment)])
        places = np.concatenate([one.places + start for one, start in zip(segment, starts, strict=False)])
        places.sort()
        for shard in segment:
            words.add(shard.words)
        for part in _parts(places, before):
            yield "pairs", len(bounds), part
            bounds.append((len(bounds), part["pair"][0], part["pair"][-1]))
        before += int(starts[-1])
    yield "pair_ranges", None, pl.DataFrame(bounds, ["part", "low", "high"], orient="row")
    yield "written_words", None, words.total()


def _parts(places: np.ndarray, before: int) -> Iterator[pl.DataFrame]:
    """Each `pair` with the `steps` from one of its documents to the next, which pack far smaller than their numbers.

    `before` is the number of the segment's first document.
    """
    start = 0
    while start < len(places):
        last_pair = int(places[min(start + _PLACES_A_PART, len(places)) - 1]) >> _DOCUMENT_BITS
        stop = int(np.searchsorted(places, ((last_pair + 1) << _DOCUMENT_BITS) - 1, "right"))
        pairs, documents = np.divmod(places[start:stop], 1 << _DOCUMENT_BITS)
        steps = np.where(np.diff(pairs, prepend=-1) > 0, before + documents, np.diff(documents, prepend=0))
        yield (
            pl.DataFrame({"pair": pairs, "steps": steps})
            .set_sorted("pair")
            .group_by("pair", maintain_order=True)
            .agg("steps")
        )
        start = stop


def index_of(result: Result) -> Iterator[tuple[str, int | None, pl.DataFrame]]:
    """A run's index, as `index_tables` gives it. It is made now if the run has not kept one."""
    if "index" not in result.stages:
        yield from index_tables(map(pairs_in, result.shards))
        return
    stage = result.stages["index"]
    for part in stage.read("pair_ranges")["part"]:
        yield "pairs", part, stage.read("pairs", part)
    yield from ((table, None, stage.read(table)) for table in ("pair_ranges", "written_words"))


def shards_with(result: Result, phrases: Iterable[str], any_order: bool = False) -> Sequence[int]:
    """The numbers of the shards that may have one of some phrases, which are bases parted by spaces.

    In `any_order`, a phrase may also have other words of the same roots.
    """
    if "index" not in result.stages:
        return range(len(result.shards))
    stage = result.stages["index"]
    bounds, starts = stage.read("pair_ranges"), result.shards.starts

    @cache
    def documents_with(low: int, high: int) -> np.ndarray:
        has = np.zeros(starts[-1], bool)
        for part in bounds.filter(pl.col("low") <= high, pl.col("high") >= low)["part"]:
            steps = stage.read("pairs", part).filter(pl.col("pair").is_between(low, high))["steps"]
            has[steps.list.eval(pl.element().cum_sum()).explode(empty_as_null=False).to_numpy()] = True
        return np.packbits(has)

    def with_any(codes: np.ndarray) -> np.ndarray:
        ranges = ((code * SECOND_WORDS, (code + 1) * SECOND_WORDS - 1) for code in codes.tolist())
        return reduce(np.bitwise_or, (documents_with(*one) for one in ranges))

    found = np.zeros(len(result.shards), bool)
    for phrase in phrases:
        codes = _codes([word for word in phrase.split() if is_word_or_number(word)])
        if found.all() or not len(codes):
            return range(len(result.shards))
        if any_order:
            words = [word for word in phrase.split() if is_word_or_number(word) and word not in stop_words() | {"of"}]
            having = [with_any(_codes(of_same_root(word))) for word in words]
        else:
            having = [documents_with(pair, pair) for pair in pair_number(codes[:-1], codes[1:]).tolist()]
        documents = np.flatnonzero(np.unpackbits(reduce(np.bitwise_and, having or [with_any(codes[:1])])))
        found[np.searchsorted(starts, documents, "right") - 1] = True
    return np.flatnonzero(found).tolist()

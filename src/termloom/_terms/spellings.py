"""How the candidates are written, and how often each spelling occurs."""

from __future__ import annotations

import numpy as np
import polars as pl

from termloom._terms.candidates import CLOSES, OPENS, written_as
from termloom._text import tags
from termloom._text.hashing import hash_ranges, hash_strings
from termloom._text.spans import Spans
from termloom._text.tokens import ABBREVIATION, BOILERPLATE, HEADING, JOINED, SENTENCE_START, SHOUTED, Tokens, count_in

COUNTS = (
    "count",  # a spelling's occurrences; and then those of them that:
    "whole",  # are a whole noun phrase
    "opens",  # start one
    "closes",  # end one
    "longest",  # are the longest candidate
    "adjectival",  # start with an adjective
    "participial",  # hold a participle
    "proper",  # end in a proper noun
)
_GAPS = " ", "-", ""
_SPACE, _HYPHEN, _NO_GAP = range(3)
_MOST_SPELLINGS = 2_000_000  # past this, those seen once are left out of C-values and variants


def count_spellings(tokens: Tokens, candidates: Spans) -> pl.DataFrame:
    """A row for each `written` spelling, with its `form` (its bases) and COUNTS outside headings and boilerplate."""
    spans = candidates.where(count_in(tokens.flagged(HEADING | BOILERPLATE), candidates.first, candidates.stop) == 0)
    shown = tokens.texts + [text.lower() for text in tokens.texts]
    piece = tokens.type + len(tokens.texts) * _has_incidental_capitals(tokens)  # each token's place in `shown`
    gap = np.where(tokens.flagged(JOINED), _HYPHEN, np.where(tokens.among({"'s"}), _NO_GAP, _SPACE))

    # Equal spellings are found by hash, so that each string is built only once.
    token_hashes = hash_strings(shown)[piece] + gap.astype(np.uint64) + tokens.hashed(tokens.lemmas)
    found = pl.DataFrame({"first": spans.first, "stop": spans.stop, "edges": spans.value, "longest": spans.longest()})
    found = found.with_columns(
        hash=hash_ranges(token_hashes, spans.first, spans.stop),
        adjectival=tokens.tag[spans.first] == tags.JJ,
        participial=count_in(tokens.tagged(tags.VBG, tags.VBN, tags.VBD), spans.first, spans.stop) > 0,
        proper=tokens.tag[spans.stop - 1] == tags.NNP,
    )
    # Columns are summed far sooner than expressions are.
    edges = pl.col("edges")
    found = found.with_columns(whole=edges == OPENS | CLOSES, opens=edges & OPENS > 0, closes=edges & CLOSES > 0)
    counted = found.group_by("hash", maintain_order=True).agg(
        pl.col("first", "stop").first(), pl.col(*COUNTS[1:]).sum(), count=pl.len()
    )

    first, stop = counted["first"].to_numpy(), counted["stop"].to_numpy()
    gapped = pl.concat([between + pl.Series(shown, dtype=pl.String) for between in _GAPS])  # by gap, and then piece
    bases = pl.Series([None if base == "'s" else base for base in tokens.lemmas], dtype=pl.String)
    written = _joined(gapped, piece + gap * len(shown), piece + _NO_GAP * len(shown), first, stop, "")
    form = _joined(bases, tokens.type, tokens.type, first, stop, " ")
    return counted.select(pl.col(*COUNTS).cast(pl.UInt32)).with_columns(form=form, written=written)


def _joined(
    strings: pl.Series, later: np.ndarray, opening: np.ndarray, first: np.ndarray, stop: np.ndarray, separator: str
) -> pl.Series:
    """For each span, its tokens' `strings` joined. `opening` and `later` give each token's place among those."""
    sizes = stop - first
    parts, rows = [strings.clear()], [np.zeros(0, np.int64)]
    for size in np.flatnonzero(
        np.bincount(sizes)
    ).tolist():  # spans of one size are joined as so many columns, which is quick
        rows.append(np.flatnonzero(sizes == size))
        starts = first[rows[-1]]
        columns = [strings.gather((later if step else opening)[starts + step]) for step in range(size)]
        parts.append(pl.select(pl.concat_str(columns, separator=separator, ignore_nulls=True)).to_series())
    return pl.concat(part.alias("") for part in parts).gather(np.argsort(np.concatenate(rows), kind="stable"))


def _has_incidental_capitals(tokens: Tokens) -> np.ndarray:
    """Tokens whose capitals are no part of their spelling: they only open a sentence or an item, or shout."""
    shouted_word = written_as(tokens, tokens.flagged(SHOUTED) & tokens.commoner_than(0), lambda text: len(text) > 1)
    spelled = set(tokens.texts)
    after_mark = tokens.before(tokens.among({":", ",", ")", "-"}))
    opens_item = written_as(tokens, after_mark, lambda text: text.lower() in spelled)
    capitalised = written_as(tokens, tokens.flagged(SENTENCE_START) | opens_item, lambda text: text[1:].islower())
    unresolved_acronym = np.array([base[0].isupper() for base in tokens.lemmas], bool).take(tokens.type)
    return (shouted_word | capitalised) & ~tokens.flagged(ABBREVIATION) & ~unresolved_acronym


def without_negligible(spellings: pl.DataFrame) -> pl.DataFrame:
    """A long piece of a longer phrase, seen once, is neither a term nor likely to be a variant of one."""
    repeated = pl.col("count").sum().over("form") > 1
    if spellings.height > _MOST_SPELLINGS:
        return spellings.filter(repeated)
    piece = (pl.col("longest") + pl.col("whole") == 0) & (pl.col("form").str.count_matches(" ", literal=True) > 2)
    return spellings.filter(repeated | ~piece)

"""Which of a corpus's words may be shared, judged by how they are used and for how many sources."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from termloom._english.lists import stop_words
from termloom._text.counts import FirstSources, Sums
from termloom._text.tokens import LINE_START, SENTENCE_START, Tokens, is_word_or_number
from termloom._text.word_uses import Uses, uses_in, vocabulary_of

NAME, RARE, UNKNOWN = "used as a name or an identifier", "under the floor", "not known vocabulary, nor widely used"
_NAMED_SHARE = 0.05  # of its uses, from which a word that we do not know is taken for a name in all
_PLAIN_SHARE = 0.3  # of its uses, from which a general word that opens a sentence is taken for that word
_PAIR = "lemma", "next"


class Bars(NamedTuple):
    """How many sources a word needs."""

    known: int
    unknown: int


class Verdicts(NamedTuple):
    words: pl.DataFrame  # each `lemma`, and `why` it is withheld, which is null if it is not
    named_pairs: pl.DataFrame  # the `lemma` and the `next` of names that are made of plain words, such as Mill Farm


def judge_words(shards: Iterable[tuple[Tokens, pl.Series]], bars: Bars) -> Verdicts:
    """Each shard is given as its tokens, and the source of each of its documents."""
    counts, pairs, seen = Sums("lemma"), Sums(*_PAIR), FirstSources(["lemma", "plain"], bars.unknown)
    for tokens, sources in shards:
        uses = uses_in(tokens)
        lemmas = pl.Series(tokens.lemmas, dtype=pl.String).gather(tokens.type)
        table = pl.DataFrame({"lemma": lemmas, "source": sources.gather(tokens.document), **uses._asdict()})
        pairs.add(_pairs(tokens, lemmas, uses))
        table = table.filter(tokens.written(is_word_or_number))
        counts.add(table.group_by("lemma").agg(pl.col("named", "proper", "plain").sum(), uses=pl.len()))
        seen.add(table.filter(~pl.col("named"), ~pl.col("proper")))

    spread = seen.rows().group_by("lemma").agg(sources=pl.col("source").n_unique(), plain_sources=pl.col("plain").sum())
    words = counts.total().join(spread, on="lemma", how="left").fill_null(0)
    words = words.with_columns(vocabulary=pl.Series(list(map(vocabulary_of, words["lemma"])), dtype=pl.String))
    named, titled, plain = map(pl.col, ("named", "titled", "plain"))
    named_pairs = pairs.total().filter((2 * named > plain + titled) | ((titled > 0) & (plain == 0))).select(_PAIR)
    return Verdicts(words.select("lemma", why=_why(bars)), named_pairs)


def _why(bars: Bars) -> pl.Expr:
    uses, named, proper, plain = map(pl.col, ("uses", "named", "proper", "plain"))
    sources, plain_sources, vocabulary = map(pl.col, ("sources", "plain_sources", "vocabulary"))
    seldom_named = (named < _NAMED_SHARE * uses) & (proper < plain)
    opens_sentences = (named + proper == 0) & (
        (sources >= bars.unknown) | ((sources >= bars.known) & (plain >= _PLAIN_SHARE * uses))
    )
    # "Mr White" does not cost the notes their white cells, unless the word is mostly his.
    outweighs = (plain_sources >= bars.known) & (plain > named + proper)
    allowed = (
        pl.when(vocabulary == "clinical")
        .then((plain_sources >= bars.known) | ((sources >= bars.known) & (named < _NAMED_SHARE * uses)))
        .when(vocabulary == "general")
        .then(outweighs | opens_sentences | (plain_sources >= bars.unknown))
        .when(vocabulary == "short form")
        .then(plain_sources >= bars.known)
        .otherwise((plain_sources >= bars.unknown) & (seldom_named | (plain > 4 * (named + proper))))
    )
    why = pl.when(named + proper > plain).then(pl.lit(NAME)).when(vocabulary == "unknown").then(pl.lit(UNKNOWN))
    return pl.when(~allowed).then(why.otherwise(pl.lit(RARE)))


def _pairs(tokens: Tokens, lemmas: pl.Series, uses: Uses) -> pl.DataFrame:
    """How often each two words that stand together are `named`, only `titled`, or `plain`."""
    word = tokens.written(is_word_or_number) & ~tokens.among(stop_words())
    first = np.flatnonzero(word & tokens.after(word & ~tokens.flagged(SENTENCE_START | LINE_START)))
    naming = uses.named | uses.proper
    named = naming[first] | naming[first + 1]
    titled = uses.titled[first] & uses.titled[first + 1] & ~named
    counts = {"named": named, "titled": titled, "plain": ~(named | titled)}
    return (
        pl.DataFrame({"lemma": lemmas.gather(first), "next": lemmas.gather(first + 1), **counts}).group_by(_PAIR).sum()
    )

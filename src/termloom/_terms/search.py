"""Finding phrases that a user gives, whether or not they are terms."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from termloom._abbreviations.names import sense_key, spelled_out
from termloom._english.lists import stop_words
from termloom._terms.matching import Matcher, describe_spans, is_ruled_out
from termloom._text import tags
from termloom._text.sentences import sentences_around
from termloom._text.spans import Spans, expand
from termloom._text.tokens import ABBREVIATION, HEADING, JOINED, SENTENCE_START, Tokens

_MOST_MODIFIERS, _MOST_FOLLOWING = 3, 2  # words of a wording, beside its phrase


def find_phrases(tokens: Tokens, phrases: pl.DataFrame, hyphenated: Sequence[str] = ()) -> pl.DataFrame:
    """The spans of `phrases` (`key` and `words`), spelled out or abbreviated, with their `key`.

    `hyphenated` is as for a `Matcher`.
    """
    held = sentences_with(tokens, {phrase.rpartition(" ")[2] for phrase in phrases["words"].to_list()})
    spelled, origin = spelled_out_tokens(tokens.where(held))
    origin = held[origin]
    matcher = Matcher(phrases["words"], phrases["key"], hyphenated=hyphenated)
    found = matcher.find(spelled)
    edge = np.diff(origin, prepend=-1, append=-1) != 0
    kept = np.ones(len(found.first), bool)
    for at in np.flatnonzero(~edge[found.first]).tolist():
        before = spelled.type[np.searchsorted(origin, origin[found.first[at]]) : found.first[at]]
        kept[at] = not is_ruled_out([spelled.lemmas[number] for number in before.tolist()])
    found = found.where(kept)
    spans = Spans(origin[found.first], origin[found.stop - 1] + 1, found.value)
    described = describe_spans(tokens, spans, ~(edge[found.first] & edge[found.stop]))
    return described.with_columns(key=matcher.keys.gather(spans.value))


def sentences_with(tokens: Tokens, bases: set[str]) -> np.ndarray:
    """The indexes of the tokens of the sentences with one of some bases, and of those on either side of them."""
    by_type = np.fromiter(map(bases.__contains__, tokens.lemmas), bool, len(tokens.lemmas))
    mark = sense_key("")
    abbreviated = [kind for kind, base in enumerate(tokens.lemmas) if mark in base]
    by_type[abbreviated] = [not bases.isdisjoint(spelled_out([tokens.lemmas[kind]])) for kind in abbreviated]
    return sentences_around(tokens, np.flatnonzero(by_type.take(tokens.type)))


def spelled_out_types(tokens: Tokens) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The tokens' bases and then their long forms' words; and for each word of the text, its token and its base."""
    bases = list(tokens.lemmas)
    firsts, sizes = np.arange(len(bases)), np.ones(len(bases), np.intp)
    for kind in np.unique(tokens.type[tokens.flagged(ABBREVIATION)]).tolist():
        words = spelled_out([bases[kind]])
        firsts[kind], sizes[kind] = len(bases), len(words)
        bases += words
    return bases, *expand(firsts.take(tokens.type), sizes.take(tokens.type))


def spelled_out_tokens(tokens: Tokens) -> tuple[Tokens, np.ndarray]:
    """The tokens with each resolved abbreviation replaced by its long form's words; and each new token's origin."""
    bases, origin, types = spelled_out_types(tokens)
    written = np.full(len(bases), -1)
    written[types] = tokens.type[origin]
    used = np.flatnonzero(written >= 0)  # a few sentences have far fewer types than their shard
    word = (np.cumsum(written >= 0) - 1).take(types)
    lemmas, texts = [bases[kind] for kind in used.tolist()], [tokens.texts[kind] for kind in written[used].tolist()]
    spelled = tokens.where(origin)
    continues = np.diff(origin, prepend=-1) == 0
    flags = np.where(continues, spelled.flags & ~np.uint8(SENTENCE_START | JOINED), spelled.flags)
    return replace(spelled, type=word, flags=flags, texts=texts, lemmas=lemmas), origin


def wordings_of(tokens: Tokens, spans: pl.DataFrame) -> pl.Series:
    """The noun phrase that each span stands in, as bases: "pulmonary hypertension" for "hypertension".

    The `tokens` need only be those of the spans' sentences.
    """
    spelled, origin = spelled_out_tokens(tokens)
    found, opening = Spans.of(spans), tokens.at(spans)
    bounds = np.searchsorted(origin, [opening, opening + found.stop - found.first])
    found = found._replace(first=bounds[0], stop=bounds[1])
    noun = spelled.tagged(*tags.NOUNS, tags.FW)
    label = spelled.tagged(tags.CD) & spelled.before(noun)  # "type 2"
    usable = ~spelled.among(stop_words()) | spelled.flagged(ABBREVIATION)
    in_heading = spelled.flagged(HEADING)
    opens = spelled.flagged(SENTENCE_START) | (in_heading != spelled.before(in_heading))
    modifier, noun = (noun | label | spelled.tagged(tags.JJ)) & usable, noun & usable
    modifiers_from, _ = spelled.runs(opens | ~spelled.before(modifier))
    _, nouns_to = spelled.runs(opens | ~noun)
    first = np.maximum(modifiers_from[found.first], found.first - _MOST_MODIFIERS)
    last = np.minimum(nouns_to[found.stop - 1], found.stop - 1 + _MOST_FOLLOWING)
    is_verb = spelled.tagged(tags.VB, tags.VBD)[found.first]  # "the child [vomited] blood"
    first, last = np.where(is_verb, found.first, first), np.where(is_verb, found.stop - 1, last)
    # A long form is never cut.
    first, stop = np.searchsorted(origin, origin[first]), np.searchsorted(origin, origin[last], "right")
    wordings = (
        " ".join(spelled.lemmas[kind] for kind in spelled.type[begin:end].tolist()).replace(" 's", "")
        for begin, end in zip(first.tolist(), stop.tolist(), strict=True)
    )
    return pl.Series("wording", list(wordings), dtype=pl.String)

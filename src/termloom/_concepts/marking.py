"""Where concepts stand in documents, and whether each wording there really names its concept."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import polars as pl

from termloom._concepts.index import (
    AMBIGUOUS,
    DENIAL,
    NONE,
    NOUN,
    Index,
    Wording,
    of_same_root,
    turned_round,
    without_articles,
)
from termloom._concepts.reordering import find_phrases
from termloom._concepts.vocabulary import Vocabulary, vocabulary
from termloom._concepts.words import Words
from termloom._english.lists import word_list
from termloom._terms.matching import describe_spans, in_reading_order
from termloom._terms.search import sentences_with
from termloom._text.spans import Spans, expand
from termloom._text.tokens import Tokens, count_in, opens_with_digit

# What a span does for its concept. Saved runs hold these.
NAMES = "names"
MEASURES = "measures"  # it names it only since a number follows: "sats 94%"
NAMES_LACK = "names a lack"  # it opens with a denial, and yet affirms it: "no appetite"
DENIES = "denies"  # "afebrile"
OTHER_THING = "other thing"  # it is the name of something else that holds the words: "diabetes insipidus"
_LONGEST_SITE = 4  # words
_USES = pl.Series("use", [NAMES, OTHER_THING, DENIES, NAMES_LACK, MEASURES])


def find_concepts(tokens: Tokens) -> pl.DataFrame:
    """Spans as `describe_spans` gives them, nested ones too, in reading order, each with its `concept` and `use`."""
    known = vocabulary()
    words, index = Words(tokens, known), known.index
    whole, coordinated = find_phrases(words, index)
    lone = np.flatnonzero(words.lone_rows != NONE)
    found = Spans.joined([whole, Spans(lone, lone + 1, words.lone_rows[lone]), coordinated])
    may_hide = np.arange(len(found.first)) < len(whole.first)
    uses, found = index.rows["use"][found.value], found._replace(value=index.concepts_at(found.value))
    kept = (uses != AMBIGUOUS) | known.are(found.value, "test") & _leads_to_number(words)[found.stop]
    order = np.flatnonzero(kept)[_by_start(found.where(kept))]
    found, uses, may_hide = found.where(order), uses[order], may_hide[order]

    denies = (uses == DENIAL) | _denied_by_prefix(words, found)
    hidden, found = _in_other_things(words, known, found, may_hide, ~denies)
    order = _by_start(found)
    order = order[~known.are(found.value[order], "exception")]
    use = np.select([hidden, denies, words.among({"no", "without"})[found.first], uses == AMBIGUOUS], [1, 2, 3, 4])
    order = order[~found._replace(value=len(_USES) * found.value + use).where(order).repeated()]
    described = _described(tokens, words.origin, found.where(order))
    keys = known.concepts["concept"].gather(found.value[order])
    return in_reading_order([described.with_columns(keys, _USES.gather(use[order]))])


def find_reordered(tokens: Tokens, phrases: Sequence[str]) -> pl.DataFrame:
    """The spans of phrases of several bases that are no concept's, in any order that means the same, by `key`."""
    wordings = [
        Wording(some, number, NOUN)
        for number, bases in enumerate(without_articles(phrase.split(" ")) for phrase in phrases)
        for some in (bases, turned_round(bases))
        if some and len(some) > 1
    ]
    longest = (max(wording.words, key=len) for wording in wordings)  # likely the rarest
    held = sentences_with(tokens, {alike for word in longest for alike in of_same_root(word)})
    if not len(held):
        return _described(tokens, held, Spans(held, held, held)).with_columns(key=pl.lit(None, pl.String))
    words, index = Words(tokens.where(held), vocabulary()), Index.of(wordings)
    found = Spans.joined(find_phrases(words, index))
    found = found.where(~_after_prefix(words)[found.first] & ~_denied_by_prefix(words, found))
    found = found.where(_by_start(found))
    keys = pl.Series("key", phrases, pl.String).gather(index.concepts_at(found.value))
    return _described(tokens, np.where(words.origin == NONE, NONE, held[words.origin]), found).with_columns(keys)


def _by_start(spans: Spans) -> np.ndarray:
    """The order by start, longer first."""
    return np.argsort((spans.first << 32) - spans.stop, kind="stable")


def _described(tokens: Tokens, origin: np.ndarray, found: Spans) -> pl.DataFrame:
    """`origin` has each word's token."""
    partial = (origin[found.first - 1] == origin[found.first]) | (origin[found.stop] == origin[found.stop - 1])
    return describe_spans(tokens, Spans(origin[found.first], origin[found.stop - 1] + 1, found.value), partial)


def _leads_to_number(words: Words) -> np.ndarray:
    """For each word, whether a number stands there or is led to: "sats [were] 94%"."""
    number, leading = words.written(opens_with_digit), words.listed("leading_to_number")
    for _ in range(2):
        number |= leading & np.roll(number, -1)
    return number & (words.linked | leading)


def _after_prefix(words: Words) -> np.ndarray:
    """Which words follow one that reverses them: "pre-diabetes", "non Hodgkin lymphoma"."""
    prefix = np.roll(words.among(word_list("grammar.reversing_prefixes")), 1)
    return words.linked & (prefix & words.joined | np.roll(words.among({"non"}), 1))


def _denied_by_prefix(words: Words, found: Spans) -> np.ndarray:
    """As in "non-diabetic", and in the long form "no acute distress"."""
    after_non = np.roll(words.among({"non"}), 1) & words.linked
    denying = words.among(word_list("abbreviations.negations") | {"without"})
    opening = np.searchsorted(words.origin[: words.count], words.origin[found.first])
    in_denial = count_in(denying, opening, found.first) > 0
    of_person = np.roll(after_non, 1) & words.listed("people")
    lone = after_non[found.first] & (found.stop - found.first == 1) & ~words.continues[found.stop]
    return in_denial | lone | of_person[found.stop - 1]


def _has_site(words: Words, found: Spans) -> np.ndarray:
    """Whether a part of the body stands just before each span, or soon after its "of"."""
    site, linked, after = words.bodily, words.linked, found.stop
    follows = np.zeros(len(after), bool)
    for ahead in range(_LONGEST_SITE, 0, -1):
        follows = linked[after + ahead] & (site[after + ahead] | words.modifier[after + ahead] & follows)
    return linked[found.first] & site[found.first - 1] | words.among({"of"})[after] & follows


def _in_other_things(
    words: Words, known: Vocabulary, found: Spans, may_hide: np.ndarray, may_be_hidden: np.ndarray
) -> tuple[np.ndarray, Spans]:
    """Which spans are only part of the name of another thing; and the spans, with those grown to that whole name.

    `found` is valued by concept, and ordered by start.
    """
    prefixed = _after_prefix(words)[found.first] & may_be_hidden
    renamed = words.listed("other_things")[found.stop] & known.are(found.value, "problem")
    renamed |= words.listed("of_the_body")[found.stop] & known.are(found.value, "drug")
    renamed &= words.linked[found.stop]
    hidden, first, stop = prefixed | renamed, found.first - prefixed, found.stop + renamed
    hidden |= words.listed("or_a_shape")[found.first] & (found.stop - found.first == 1) & _has_site(words, found)

    outer = np.flatnonzero(may_hide)
    low, high = (np.searchsorted(found.first, bound[outer]) for bound in (found.first, found.stop))
    which, inner = expand(low, high - low)
    outer = outer[which]
    pairs = found.value[outer] << 32 | found.value[inner]
    at = np.minimum(np.searchsorted(known.hiding, pairs), len(known.hiding) - 1)
    hides = (known.hiding[at] == pairs) & (found.stop[inner] <= found.stop[outer])
    outer, inner = outer[hides][::-1], inner[hides][::-1]  # the earliest and longest is written last
    hidden[inner], first[inner], stop[inner] = True, found.first[outer], found.stop[outer]
    return hidden, Spans(first, stop, found.value)

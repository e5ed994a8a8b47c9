"""Following wordings through the words of a text: straight on, and in the other orders that mean the same."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from termloom._concepts.index import NONE, PHRASE, Index, step
from termloom._concepts.words import Words
from termloom._english.lists import word_list
from termloom._text import tags
from termloom._text.spans import Spans
from termloom._text.tokens import is_word_or_number

_LONGEST_LIST, _LONGEST_SITE, _LONGEST_HEAD = 8, 8, 4  # words


class Stretches(NamedTuple):
    """Words that are a wording or its beginning."""

    first: np.ndarray
    stop: np.ndarray
    state: np.ndarray
    row: np.ndarray

    def where(self, chosen: np.ndarray) -> Stretches:
        return Stretches(*(values[chosen] for values in self))


class Phrases(NamedTuple):
    """The wordings of several words, as spans that are valued by their rows in the index."""

    whole: Spans  # all their words belong to them
    coordinated: Spans  # they share some words with another phrase, and reach over its others


def find_phrases(words: Words, index: Index) -> Phrases:
    return _Finder(words, index).phrases()


class _Finder:
    def __init__(self, words: Words, index: Index) -> None:
        self._words, self._index = words, index
        opening = step(PHRASE, words.root_hashes)
        rows = index.find(opening)
        first = np.flatnonzero((rows != NONE).take(words.type[: words.count]))
        lone = Stretches(first, first + 1, opening[words.type[first]], rows[words.type[first]])
        going_on = lone.where(words.linked[lone.stop])
        longer = self._followed(going_on.first, going_on.stop, going_on.state)
        self._straight = longer.where(index.concepts_at(longer.row) != NONE)
        both = Stretches(*map(np.concatenate, zip(lone, longer, strict=True)))
        self._beginnings = both.where(index.rows["goes_on"][both.row])

    def phrases(self) -> Phrases:
        straight = Spans(self._straight.first, self._straight.stop, self._straight.row)
        whole = [straight, *self._interrupted(), *self._predicated(), *self._placed(), *self._inverted()]
        return Phrases(Spans.joined(whole), Spans.joined([*self._sharing_head(), *self._sharing_modifier()]))

    def _followed(self, label: np.ndarray, at: np.ndarray, state: np.ndarray) -> Stretches:
        """Every stretch that goes on from a `state` with the words from `at`. Each has its `label` for `first`."""
        words, index, parts = self._words, self._index, []
        while True:
            state = step(state, words.root_hashes[words.type[at]])
            found = Stretches(label, at + 1, state, index.find(state))
            parts.append(found := found.where(found.row != NONE))
            label, at, state, _ = found.where(index.rows["goes_on"][found.row] & words.linked[found.stop])
            if not len(at):
                return Stretches(*map(np.concatenate, zip(*parts, strict=True)))

    def _resumed(self, beginnings: Stretches, at: np.ndarray) -> tuple[np.ndarray, Stretches]:
        """The wordings that some beginnings make with the words from `at`, and the place of each one's beginning."""
        found = self._followed(np.arange(len(at)), at, beginnings.state)
        found = found.where(self._index.concepts_at(found.row) != NONE)
        return found.first, found._replace(first=beginnings.first[found.first])

    def _interrupted(self) -> Iterator[Spans]:
        """As in "knee [joint] pain" and "breast [invasive] carcinoma"."""
        words = self._words
        passable = words.listed("transparent") & words.linked
        some = self._beginnings.where(passable[self._beginnings.stop])
        some = some.where(~words.names_finding[some.stop - 1] | words.derived[some.stop - 1])
        for gap in 1, 2:
            some = some.where(passable[some.stop + gap - 1] & words.linked[some.stop + gap])
            _, found = self._resumed(some, some.stop + gap)
            yield Spans(found.first, found.stop, found.row)

    def _predicated(self) -> Iterator[Spans]:
        """As in "her knee is [very] swollen"."""
        words = self._words
        some = self._beginnings.where(words.listed("copulas")[self._beginnings.stop])
        some = some.where(words.bodily[some.stop - 1] & words.linked[some.stop] & words.linked[some.stop + 1])
        adverb = words.tagged(tags.RB) & ~words.among({"not", "n't", "never", "no", "non"})
        at = some.stop + 1 + adverb[some.stop + 1]
        is_adjective = words.derived[at] & words.linked[at]
        _, found = self._resumed(some.where(is_adjective), at[is_adjective])
        yield Spans(found.first, found.stop, found.row).where(~words.continues[found.stop])

    def _placed(self) -> Iterator[Spans]:
        """As in "cancer of the left breast", "pain in the neck and back" and "mass in the upper lobe of the lung"."""
        words = self._words
        of, part, joint = words.among({"of"}), words.listed("parts"), words.listed("joints") | words.among({","})
        places, spreading = words.listed("places"), words.listed("spreading")
        sites = self._beginnings.where(~words.continues[self._beginnings.stop])
        sites = sites.where(~(part[sites.stop - 1] & of[sites.stop]))  # "the back of the head" is no back
        at, is_listed = sites.first, np.zeros(len(sites.first), bool)
        for _ in range(_LONGEST_SITE):
            alive = words.linked[at]
            sites, at, is_listed = sites.where(alive), at[alive] - 1, is_listed[alive]
            bodily = words.bodily[sites.stop - 1]
            # Only a place may be one of a list, or follow another word than "of". "Loss of weight" is neither.
            arrived = places[at] & words.linked[at] & (bodily | of[at] & ~is_listed)
            arrived &= ~is_listed | ~self._opens_statement(sites.stop)
            spread = spreading[at - 1] | spreading[at - 2] | spreading[at - 3] | spreading[at - 4]
            arrived &= of[at] | ~spread | spreading[at - 1] & words.names_finding[at - 1]
            yield from self._with_head_before(sites.where(arrived), at[arrived])
            follows_site = joint[at] & (words.bodily[at - 1] | joint[at - 1])
            passes = bodily & (words.modifier[at] & ~words.names_finding[at] | follows_site | of[at] & part[at - 1])
            sites, at, is_listed = sites.where(passes), at[passes], (is_listed | joint[at])[passes]

    def _opens_statement(self, stop: np.ndarray) -> np.ndarray:
        """After "pain in the neck, and", a "chest" that is followed by "is clear" has no pain."""
        return self._words.tagged(tags.VB, tags.VBD, tags.VBN, tags.JJ, tags.MD)[stop] & self._words.linked[stop]

    def _inverted(self) -> Iterator[Spans]:
        """As in "diabetes, type 2", "hernia, inguinal", "fracture left hip" and "a swollen knee"."""
        words = self._words
        closes = ~words.linked | ~words.written(is_word_or_number) & ~words.among({":", "/"})
        some = self._beginnings
        is_label = words.among(word_list("terms.classifiers"))[some.first] & (some.stop - some.first == 2)
        chosen = (is_label | words.bodily[some.stop - 1] & ~words.continues[some.stop]) & words.linked[some.first]
        some, is_label = some.where(chosen), is_label[chosen]
        side = words.listed("sides") & words.linked
        at = some.first - side[some.first - 1]
        at -= side[at - 1]
        has_side = at < some.first
        has_mark = (words.among({",", "(", "-"}) & words.linked)[at - 1]
        is_adjective = words.derived[at - 1] & ~words.tagged(tags.VBD)[at - 1] & ~words.bodily[at - 1]
        # "No masses, abdomen soft" places no mass.
        sure = is_label | np.where(has_mark, closes[some.stop], is_adjective | has_side | closes[some.stop])
        sure &= is_label | ~has_mark | has_side | words.derived[some.stop - 1] | words.among({"("})[at - 1]
        yield from self._with_head_before(some.where(sure), (at - has_mark)[sure])

    def _with_head_before(self, modifiers: Stretches, stop: np.ndarray) -> Iterator[Spans]:
        """The wordings that some beginnings make with the words that end at each `stop`."""
        for size in range(1, _LONGEST_HEAD + 1):
            origin, found = self._resumed(modifiers, stop - size)
            yield Spans(stop[origin] - size, modifiers.stop[origin], found.row).where(found.stop == stop[origin])
            fits = self._words.linked[stop - size]
            modifiers, stop = modifiers.where(fits), stop[fits]

    def _sharing_head(self) -> Iterator[Spans]:
        """As in "breast [and ovarian] cancer". But "diabetes and kidney disease" is no diabetic kidney disease."""
        words = self._words
        joint, comma = words.listed("joints"), words.among({","})
        some = self._beginnings.where(((joint | comma) & words.linked)[self._beginnings.stop])
        some = some.where(~words.names_finding[some.stop - 1])
        known = np.sort(self._straight.first << 32 | self._straight.stop)
        at, after_joint = some.stop, np.full(len(some.stop), NONE)
        for _ in range(_LONGEST_LIST):
            listed = words.modifier[at] & ~words.names_finding[at] | joint[at] | comma[at] & (after_joint == NONE)
            alive = listed & words.linked[at + 1]
            after_joint = np.where(joint[at], at + 1, after_joint)[alive]
            some, at = some.where(alive), at[alive] + 1
            ready = (after_joint != NONE) & (after_joint < at)
            origin, found = self._resumed(some.where(ready), at[ready])
            head, last_item = at[ready][origin], after_joint[ready][origin]
            both_places = words.bodily[some.stop[ready][origin] - 1] & words.bodily[head - 1]
            parallel = both_places | np.isin(last_item << 32 | found.stop, known)
            yield Spans(found.first, found.stop, found.row).where(parallel)

    def _sharing_modifier(self) -> Iterator[Spans]:
        """As in "hepatitis [B and] C" and "atrial [fibrillation/]flutter". "Heart disease and cancer" is neither."""
        words = self._words
        joint, comma = words.listed("joints"), words.among({","})
        label = words.written(lambda text: len(text) <= 2 and text.isalnum() and not text.islower())
        some = self._beginnings.where(((joint | comma) & words.linked)[self._beginnings.stop + 1])
        some = some.where(np.isin(some.first << 32 | some.stop + 1, self._straight.first << 32 | self._straight.stop))
        at, is_label = some.stop + 1, label[some.stop]
        for _ in range(_LONGEST_LIST // 2):
            joined = joint[at] | comma[at] & joint[at + 1]
            alive = (joined | comma[at] & is_label) & words.linked[at]
            at = (at + 1 + (comma[at] & joint[at + 1]))[alive]
            some, is_label = some.where(alive), is_label[alive]
            alive = words.linked[at] & ~words.names_finding[at] & (label[at] == is_label)
            some, at, is_label = some.where(alive), at[alive], is_label[alive]
            _, found = self._resumed(some, at)
            ends = ~words.continues[found.stop] | words.listed("labelled")[found.stop]
            ends &= ~(words.bodily[found.stop - 1] & self._opens_statement(found.stop))
            yield Spans(found.first, found.stop, found.row).where(ends)
            at = at + 1

"""What the words beside a short form say that it is, against what each of its senses is.

"Admitted to" is followed by a place. Where no known sense is one, the form is the site's own.
"""

from __future__ import annotations

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
import polars as pl

from termloom._english.lists import data_file, phrases_in
from termloom._settings.cues import SECTION_KINDS
from termloom._text import tags
from termloom._text.spans import expand
from termloom._text.tokens import JOINED, SENTENCE_START, SHOUTED, Tokens

_CLASSES = "place person study problem drug procedure test anatomy device noun adjective unit other".split()
_BITS = {name: 1 << number for number, name in enumerate(_CLASSES)}
_ANY = (1 << len(_CLASSES)) - 1
_PLACE_OR_PERSON = _BITS["place"] | _BITS["person"]
_LONGEST, _LONGEST_NAME = 3, 2  # words
_REACH = _LONGEST + _LONGEST_NAME + 1  # with an article
_EXAMINATION = SECTION_KINDS.index("examination") + 1
_NUMBER, _ARTICLE, _TIME = 1, 2, 3  # in place of a word's number; 0 is any other word


class Roles(NamedTuple):
    """For each use or phrase, as bits: the classes that it points to, and those that it leaves possible."""

    likely: np.ndarray
    possible: np.ndarray


class _Phrases(NamedTuple):
    numbers: dict[str, int]  # of their words
    keys: np.ndarray  # sorted: a phrase's words from the short form outwards, as digits; negative if they come before
    roles: Roles


@cache
def _phrases() -> _Phrases:
    listed = data_file("glossary/roles")
    numbers = {"#": _NUMBER} | dict.fromkeys(listed["words"]["articles"].split(), _ARTICLE)
    numbers |= dict.fromkeys(listed["words"]["times"].split(), _TIME)
    rows = []
    for role in listed["roles"].values():
        likely, allowed = (sum(map(_BITS.__getitem__, role[name].split())) for name in ("is", "may_be"))
        for phrase in phrases_in(role["phrases"]):
            side = 1 if phrase.startswith("_") else -1
            choices = [
                [numbers.setdefault(word, len(numbers) + 1) << 16 * place for word in words.split("/")]
                for place, words in enumerate(phrase.split()[::side][1:])
            ]
            rows += [(side * sum(digits), likely, likely | allowed) for digits in product(*choices)]
    keys, likely_of, possible = np.array(sorted(rows)).T
    return _Phrases(numbers, keys, Roles(likely_of, possible))


def classes_of(senses: pl.DataFrame) -> np.ndarray:
    """What each row of the table of senses is, as bits. No context rules out a word, or the user's own sense."""
    head = pl.col("words").str.replace(r" (?:of|for|in) .*", "").str.extract(r"(\S+)$")
    kind, source = pl.col("type"), pl.col("source")

    def headed(name: str) -> pl.Expr:
        heads = data_file("glossary/roles")["heads"][name].split()
        endings = "|".join(word[1:] for word in heads if word[0] == "-")
        return pl.col("head").is_in(heads) | (pl.col("head").str.contains(f"...(?:{endings})$") if endings else False)

    classes = (
        pl.when(source.is_in(["list", "edit"]) | pl.col("words").is_null())
        .then(_ANY)
        .when((kind == "test") & headed("study"))
        .then(_BITS["study"] | _BITS["test"])
        .when(kind != "noun")
        .then(kind.replace_strict(_BITS, default=_ANY))
        .when(headed("place"))
        .then(_BITS["place"])
        .when(source != "glossary")  # "noun" there means only that its type is not known
        .then(pl.when(headed("person") | (source == "defined")).then(_ANY).otherwise(_ANY & ~_PLACE_OR_PERSON))
        .when(headed("person"))
        .then(_BITS["person"])
        .otherwise(_BITS["noun"])
    )
    return senses.with_columns(head=head).select(classes).to_series().to_numpy().astype(np.int64)


class _Neighbours:
    """The tokens around some uses. One outside a use's sentence has no word, tag or flag."""

    def __init__(self, tokens: Tokens, first: np.ndarray, last: np.ndarray) -> None:
        self._tokens, self._sentence = tokens, tokens.sentence[first]
        near = np.zeros(len(tokens.texts), bool)
        near[tokens.type.take(expand(first - _REACH, last - first + 2 * _REACH)[1], mode="clip")] = True
        number, words = _phrases().numbers.get, map(tokens.words.__getitem__, np.flatnonzero(near).tolist())
        self._words = np.zeros(len(near), np.int64)
        self._words[near] = [_NUMBER if word[0].isdigit() else number(word, 0) for word in words]

    def _inside(self, at: np.ndarray) -> np.ndarray:
        return (at >= 0) & (at < len(self._tokens)) & (self._tokens.sentence.take(at, mode="clip") == self._sentence)

    def word(self, at: np.ndarray) -> np.ndarray:
        return self._words[self._tokens.type.take(at, mode="clip")] * self._inside(at)

    def tagged(self, at: np.ndarray, *wanted: int) -> np.ndarray:
        is_wanted = np.bincount(wanted, minlength=len(tags.TAGS)) > 0
        return is_wanted[self._tokens.tag.take(at, mode="clip")] & self._inside(at)

    def flagged(self, at: np.ndarray, flags: int) -> np.ndarray:
        return (self._tokens.flags.take(at, mode="clip") & flags > 0) & self._inside(at)

    def ends_phrase(self, at: np.ndarray) -> np.ndarray:
        """Whether no noun phrase runs on. "Admitted to the CHF service" says nothing of CHF."""
        runs_on = self.tagged(at + 1, *tags.NOUNS, tags.JJ, tags.POS) | self.flagged(at + 1, JOINED)
        return ~runs_on | (self.word(at + 1) == _TIME)

    def is_name(self, at: np.ndarray) -> np.ndarray:
        named = self.tagged(at, *tags.NOUNS, tags.CD) & ~self.flagged(at, SHOUTED | SENTENCE_START)
        named &= self.word(at) == 0
        named[named] = [self._tokens.texts[kind][0].isupper() for kind in self._tokens.type[at[named]].tolist()]
        return named


def roles_of(tokens: Tokens, uses: pl.DataFrame, wanted: np.ndarray) -> Roles:
    """What the words on either side say of the `wanted` uses. `uses` is from `Finder.find`."""
    roles = Roles(np.zeros(uses.height, np.int64), np.full(uses.height, _ANY))
    wanted = wanted & ~uses["attached"].to_numpy() & (uses["text"].str.len_chars() > 1).to_numpy()
    first, stop, in_heading = (uses[name].to_numpy()[wanted] for name in ("first", "stop", "in_heading"))
    first, last = first.astype(np.int64), stop.astype(np.int64) - 1
    near = _Neighbours(tokens, first, last)
    likely, possible = _by_phrases(near, first, last)

    # "The PO-12" is a model or a code, and what an examination has a heading for is no drug.
    is_code = (near.word(first - 1) == _ARTICLE) & (near.word(last + 1) == _NUMBER) & near.flagged(last + 1, JOINED)
    possible[is_code] &= ~(_BITS["other"] | _BITS["unit"])
    is_examined = in_heading & (tokens.section[first] == _EXAMINATION)
    possible[is_examined & (near.word(last + 2) != _NUMBER)] &= ~_BITS["drug"]
    roles.likely[wanted], roles.possible[wanted] = likely & possible, possible
    return roles


def _by_phrases(near: _Neighbours, first: np.ndarray, last: np.ndarray) -> Roles:
    # A phrase reaches over an article, and over the start of a name that the short form ends: "takes Mucinex DM".
    start = first.copy()
    for _ in range(_LONGEST_NAME):
        start -= near.is_name(start - 1)
    in_name = start < first
    start -= near.word(start - 1) == _ARTICLE
    is_whole = near.ends_phrase(last)
    # The verb has another subject in "her son with CHF was informed".
    is_object = near.tagged(start - 1, tags.IN, tags.TO) & near.tagged(last + 1, *tags.VERBS)

    phrases = _phrases()
    likely, possible = np.zeros(len(first), np.int64), np.full(len(first), _ANY)
    for side, edge in ((-1, start), (1, last)):
        key, going = np.zeros(len(first), np.int64), is_whole if side < 0 else ~is_object
        for place in range(_LONGEST):
            at = edge + side * (place + 1)
            word = near.word(at)
            key, going = key + side * (word << 16 * place), going & (word > 0)
            use = np.flatnonzero(going)
            found = np.searchsorted(phrases.keys, key[use]).clip(max=len(phrases.keys) - 1)
            hit = phrases.keys[found] == key[use]
            if side < 0:  # after other phrases, a name and a short form are two things: "seen by Ann Lee RN"
                hit &= ~in_name[use] | (phrases.roles.likely[found] == _BITS["drug"])
            else:
                hit &= near.ends_phrase(at)[use]
            likely[use[hit]] |= phrases.roles.likely[found[hit]]
            possible[use[hit]] &= phrases.roles.possible[found[hit]]
    return Roles(likely, possible)

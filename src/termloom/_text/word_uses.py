"""Whether a word is known vocabulary, and whether each of its uses is that of a name or of a plain word."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from typing import Literal, NamedTuple

import numpy as np

from termloom._english.glossary import glossary
from termloom._english.lists import FOLDER, data_file, phrases_in, stop_words, word_list
from termloom._english.words import in_dictionary, is_proper_noun, lemma
from termloom._text.identifiers import find_eponyms, find_identifiers
from termloom._text.spelling import american
from termloom._text.tokens import HEADING, JOINED, LINE_START, SENTENCE_START, SHOUTED, Tokens, opens_with_digit

Vocabulary = Literal["clinical", "short form", "general", "unknown"]

_TOO_SHORT_TO_IDENTIFY = re.compile(r"[a-z]|[a-z]?\d{1,2}|\d\.\d{1,2}")
_LONGEST_ACRONYM, _SHORTEST_STEM = 5, 3


class Uses(NamedTuple):
    """Masks of tokens. A use that is in none, such as a capital that opens a sentence, is no evidence either way."""

    named: np.ndarray  # it stands where a name, number or address does
    proper: np.ndarray  # it is capitalised for no other reason that we know
    plain: np.ndarray  # it is in lower case, an acronym, a number, an eponym, or a drug before its dose
    titled: np.ndarray  # it is capitalised outside a heading, whatever the word; two in a row may be a name


@lru_cache(maxsize=1 << 18)
def vocabulary_of(word: str) -> Vocabulary:
    """What a lemma is known as. General frequency is no guide, since names and places are common too."""
    if word in _clinical_words() or american(word) in _clinical_words():
        return "clinical"
    if _TOO_SHORT_TO_IDENTIFY.fullmatch(word):
        return "general"
    if word in _short_forms():
        return "short form"
    if word in _names() or not word.isalpha() or is_proper_noun(word):
        return "unknown"
    if word[_SHORTEST_STEM:].endswith(_listed("endings")):
        return "clinical"
    return "general" if in_dictionary(word) else "unknown"


def uses_in(tokens: Tokens) -> Uses:
    """`tokens` must have their own lemmas, and not bases."""
    kinds = np.array(list(map(vocabulary_of, tokens.lemmas)), object)
    clinical, short_form, general = ((kinds == kind)[tokens.type] for kind in ("clinical", "short form", "general"))
    capitalised = tokens.written(lambda text: text[0].isupper() and not text.isupper())
    capitals = tokens.written(lambda text: len(text) > 1 and text.isupper())
    acronym = tokens.written(_is_acronym) & (short_form | ~tokens.flagged(SHOUTED | HEADING))

    named = find_identifiers(tokens) | (_in_frames(tokens) & (capitalised | ~(clinical | short_form)))
    dosed = tokens.after(tokens.written(opens_with_digit)) & tokens.after(tokens.among(word_list("terms.doses")), 2)
    of_a_thing = find_eponyms(tokens) | dosed  # but "Robin's fracture" does not make a plain word of Robin
    plain = (~(capitalised | capitals) | acronym | (of_a_thing & ~general)) & ~named
    in_title = tokens.flagged(HEADING | SHOUTED) | of_a_thing
    explained = tokens.flagged(SENTENCE_START | LINE_START) | in_title | clinical
    titled = capitalised & ~in_title & ~tokens.among(_listed("eponyms"))
    return Uses(named, ~(plain | named | explained), plain, titled)


def _is_acronym(text: str) -> bool:
    return sum(map(str.isupper, text)) > 1 and len(text) <= _LONGEST_ACRONYM


def _in_frames(tokens: Tokens) -> np.ndarray:
    """The Rao of "discussed with rao", and the Mill Farm of "lives at mill farm"."""

    def after_any(name: str) -> np.ndarray:
        found = np.zeros(len(tokens), bool)
        for phrase in phrases_in(data_file("sharing")[name]):
            words = reversed(phrase.split())
            found |= np.logical_and.reduce([tokens.before(tokens.among([w]), n) for n, w in enumerate(words, 1)])
        return found

    possible = tokens.written(lambda text: text[0].isalpha()) & ~tokens.among(stop_words())
    possible &= ~tokens.flagged(LINE_START)
    place = after_any("before_place") & possible
    found = (after_any("before_person") & possible) | place
    return found | (possible & (tokens.before(place) | (tokens.before(found) & tokens.flagged(JOINED))))


@cache
def _listed(name: str) -> tuple[str, ...]:
    return tuple(data_file("sharing")[name].split())


@cache
def _names() -> frozenset[str]:
    return frozenset([*_listed("names"), *data_file("identifiers")["names"]["given"].split()])


@cache
def _short_forms() -> frozenset[str]:
    return frozenset(word for entry in glossary() for word in _lemmas_in(entry.short_form))


@cache
def _clinical_words() -> frozenset[str]:
    """The words of the lists of kinds and of the glossary's long forms, but for those that are often names."""
    kinds = (data_file(f"kinds/{path.stem}") for path in (FOLDER / "kinds").glob("*.toml"))
    texts = [text for lists in kinds for text in lists.values()]
    # A capital in a long form marks a name, of which only some are safe by themselves.
    texts += [word for entry in glossary() for text in entry.wordings for word in text.split() if word.islower()]
    listed = _lemmas_in(" ".join([*texts, *_listed("eponyms"), *stop_words()]))
    return frozenset(listed - _names())


def _lemmas_in(text: str) -> set[str]:
    return set(map(lemma, re.findall(r"[^\W_]+", text)))

"""Runs of tokens that could be terms."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from termloom._abbreviations.shapes import is_placeholder
from termloom._english.lists import stop_words, word_list
from termloom._english.words import COMMON_WORD, LONGEST_WORD
from termloom._settings.cues import Lists
from termloom._settings.presets import TermMethod
from termloom._terms.cue_words import cue_limits
from termloom._text import tags
from termloom._text.identifiers import find_identifiers
from termloom._text.spans import Spans
from termloom._text.tokens import (
    ABBREVIATION,
    HEADING,
    JOINED,
    SENTENCE_START,
    SHOUTED,
    Tokens,
    opens_with_digit,
)

LONGEST = 7  # tokens
_LONGEST_RUN = 100  # of nouns and modifiers. A longer one is a list of words, whose neighbours make no phrase.
# A candidate's value says what it has of these: no word extends it on the left; none does on the right.
OPENS, CLOSES = 1, 2
LETTER_LABEL = re.compile(r"[A-Z]|[IVX]{2,4}|[α-ω]")
_NUMBER_LABEL = re.compile(r"\d\d?[a-cA-C]?")


class _Roles(NamedTuple):
    """What each token can be in a noun phrase."""

    noun: np.ndarray
    modifier: np.ndarray
    label: np.ndarray  # the B of "hepatitis B", which is a noun that cannot open a phrase


def default_stoplist(method: TermMethod) -> frozenset[str]:
    if method.variant_key == "stem set":
        return stop_words() | word_list("terms.flexiterm_stop_words") | word_list("terms.weak_modifiers")
    return stop_words()


def noun_phrases(tokens: Tokens, stoplist: Collection[str], in_notes: bool, cues: Lists) -> Spans:
    """Our candidates: every noun phrase with the phrases nested in it, and pairs joined by a preposition.

    None holds a cue. `in_notes` says that the documents are clinical notes, and `cues` holds the user's own cues.
    """
    joined, heading = tokens.flagged(JOINED), tokens.flagged(HEADING)
    linked = ~tokens.flagged(SENTENCE_START) & (heading == tokens.before(heading))  # to the token before
    acronym = _acronyms(tokens)
    limits = cue_limits(tokens, acronym, in_notes, cues)
    noun, modifier, label = (role & ~limits.left_out for role in _roles(tokens, stoplist, linked, acronym))
    linked &= ~tokens.before(limits.cannot_go_on)
    member = noun | modifier

    # "Crohn's disease" is one phrase, and "patient's mother" is not.
    possessive = tokens.among({"'s"}) & tokens.after(member & linked)
    owner = noun & tokens.after(possessive)
    case_says_nothing = tokens.flagged(SENTENCE_START | SHOUTED) | written_as(tokens, owner, str.islower)
    possessive &= tokens.before(owner & (~case_says_nothing | ~tokens.commoner_than(COMMON_WORD)))
    preposition = tokens.among(word_list("terms.prepositions")) & ~member & tokens.before(noun) & linked
    preposition &= ~limits.left_out
    article = tokens.among({"the"}) & tokens.before(preposition & tokens.among({"of"}))  # "base of the tongue"

    extends_left = tokens.before(member | possessive) & linked
    run_start, run_end = tokens.runs(~(member | possessive) | ~extends_left)
    closers = np.cumsum(noun & ~limits.cannot_close, dtype=np.int32)
    extends_right = closers[run_end] > closers
    can_close = noun & ~tokens.after(joined) & ~limits.cannot_close
    goes_on = tokens.after((member | possessive | preposition | article) & linked)

    # Every phrase grows by a token in each round.
    can_open = member & ~joined & ~label & ~tokens.among(word_list("terms.compound_endings")) & ~limits.cannot_open
    first = np.flatnonzero(can_open & (run_end - run_start < _LONGEST_RUN))
    prepositions = np.zeros(len(first), np.int8)
    found = []
    for length in range(1, LONGEST + 1):
        last = first + length - 1
        prepositions = prepositions + preposition[last]
        edges = OPENS * ~extends_left[first] + CLOSES * ~extends_right[last]
        found.append(Spans(first, last + 1, edges).where(can_close[last] & (prepositions < 2)))
        first, prepositions = first[goes_on[last]], prepositions[goes_on[last]]
    return Spans.joined(found)


def written_as(tokens: Tokens, chosen: np.ndarray, test: Callable[[str], object]) -> np.ndarray:
    """Which of some `chosen` tokens have a spelling that passes a test. No other spelling is tested."""
    at = np.flatnonzero(chosen)
    types = tokens.type[at]
    tested = np.flatnonzero(np.bincount(types)).tolist()
    passes, found = np.zeros(len(tokens.texts), bool), np.zeros(len(tokens), bool)
    passes[tested] = np.fromiter(map(test, map(tokens.texts.__getitem__, tested)), bool, len(tested))
    found[at] = passes[types]
    return found


def _in_compound_with(tokens: Tokens, chosen: np.ndarray) -> np.ndarray:
    """The chosen tokens, and those that hyphens join to one."""
    first, last = tokens.compounds
    at, found = np.flatnonzero(first != last), chosen.copy()
    found[at] = np.isin(first[at], first[at[chosen[at]]])
    return found


def _acronyms(tokens: Tokens) -> np.ndarray:
    """Tokens that are no stop word or cue, whatever they spell: AS, but not "Dr"."""
    unresolved = np.fromiter(map(str.isupper, tokens.lemmas), bool).take(tokens.type)
    return unresolved | written_as(tokens, tokens.flagged(ABBREVIATION), str.isupper)


def _roles(tokens: Tokens, stoplist: Collection[str], linked: np.ndarray, acronym: np.ndarray) -> _Roles:
    tag, compound = compound_tags(tokens)
    tag[_nouns_taken_for_verbs(tokens) & linked] = tags.NN
    number = tokens.written(opens_with_digit)
    unit = np.fromiter(map(word_list("terms.units").__contains__, tokens.lemmas), bool).take(tokens.type)
    wordlike = tokens.written(lambda text: text[0].isalpha() and "." not in text and len(text) <= LONGEST_WORD)
    wordlike |= tokens.flagged(ABBREVIATION)

    stopped = tokens.among(stoplist) & ~compound & ~acronym
    placeholder = written_as(tokens, tokens.written(str.isupper) & ~tokens.flagged(ABBREVIATION), is_placeholder)
    withheld = _in_compound_with(tokens, placeholder)  # "XXXX-year-old"
    usable = ~_measures(tokens, number, unit, wordlike) & ~stopped & ~withheld & ~find_identifiers(tokens)

    code = written_as(tokens, wordlike & _is_any(tag, tags.CD, tags.SYM), _is_code)  # "p53"
    opens_clause = tokens.before(tokens.among({"the"}) | ~tokens.written(str.isalpha), 2)
    after_subject = tokens.before(tokens.among(word_list("grammar.patient"))) & opens_clause
    reports = tokens.before(tokens.among(word_list("grammar.people"))) & tokens.among(word_list("grammar.reporting"))
    verb = ((tag == tags.NNS) & after_subject) | reports  # "The patient states", "this female presents"
    noun = usable & (_is_any(tag, *tags.NOUNS, tags.FW) | code) & ~verb
    label = _labels(tokens, tag, noun, number | unit) & linked & ~compound
    noun |= label

    opening = ~linked | tokens.before(_is_any(tag, tags.DT, tags.JJ))
    past_participle = (tag == tags.VBN) & (opening | tokens.before(tag == tags.IN))  # "an enlarged heart"
    present_participle = (tag == tags.VBG) & opening & linked  # "the ascending aorta"
    modifier = usable & ((tag == tags.JJ) | past_participle | present_participle) & ~noun
    return _Roles(noun, modifier, label)


def compound_tags(tokens: Tokens) -> tuple[np.ndarray, np.ndarray]:
    """Each token's tag, with one tag for all of a hyphenated compound; and whether it is in one."""
    first, last = tokens.compounds
    compound = first != last
    tag, at = tokens.tag.copy(), np.flatnonzero(compound)
    tag[at] = tags.compound_tag(tokens.tag[first[at]], tokens.tag[last[at]])
    return tag, compound


def _measures(tokens: Tokens, number: np.ndarray, unit: np.ndarray, wordlike: np.ndarray) -> np.ndarray:
    """Tokens that give an amount, and name nothing."""
    first, last = tokens.compounds
    measured_compound = number[first] & _in_compound_with(tokens, unit)  # "45-year-old"
    no_word = ~_in_compound_with(tokens, wordlike)  # "3-4"
    unit_of_number = unit & tokens.before(number) & (first == last)  # "5 mg"
    suture_size = tokens.among({"0"})[first]  # "0-Vicryl"
    slashed = tokens.before(tokens.among({"/"}))
    after_slash = (slashed & unit) | written_as(tokens, slashed, re.compile("[a-z]").fullmatch)  # "mg/ml", "y/o"
    return measured_compound | no_word | unit_of_number | suture_size | after_slash


def _labels(tokens: Tokens, tag: np.ndarray, noun: np.ndarray, amount: np.ndarray) -> np.ndarray:
    """Letters and numbers that name a kind: "hepatitis B", "type 2"."""
    classified = tokens.before(tokens.among(word_list("terms.classifiers")))
    slash = tokens.among({"/"})
    shouted_article = tokens.flagged(SHOUTED) & (tag == tags.DT)  # "GAVE PATIENT A DOSE"
    other_reading = tokens.among({"i", "x"}) | tokens.after(slash)  # "the pain I had", "cough x 3", "pain R/O"
    letter = written_as(tokens, tokens.before(noun) & ~shouted_article, LETTER_LABEL.fullmatch)
    number = written_as(tokens, classified & ~tokens.after(amount | slash), _NUMBER_LABEL.fullmatch)
    return (letter & (classified | ~other_reading)) | number


def _nouns_taken_for_verbs(tokens: Tokens) -> np.ndarray:
    """The "tear" of "a cuff tear was seen": a noun elsewhere, with no object, and no subject that agrees with it."""
    noun_elsewhere = (np.bincount(tokens.type[tokens.tag == tags.NN], minlength=len(tokens.texts)) > 0).take(
        tokens.type
    )
    no_object = tokens.after(tokens.tagged(tags.IN, tags.VB, tags.VBD, tags.XX))
    verb = (tokens.tag == tags.VB) & noun_elsewhere & no_object & tokens.before(tokens.tagged(tags.NN, tags.JJ))
    return written_as(tokens, verb, lambda text: not text.endswith("s"))


def _is_any(tag: np.ndarray, *wanted: int) -> np.ndarray:
    return np.logical_or.reduce([tag == one for one in wanted])


def _is_code(text: str) -> bool:
    return not (text.isascii() and text.isalpha())

"""Tokens that look like a person's name, a record or phone number, or an e-mail or street address.

These are rules about titles, labels, shapes and capitals. They miss some, and are no de-identification.
"""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cache, lru_cache

import numpy as np

from termloom._english.lists import data_file, stop_words, word_list
from termloom._english.words import COMMON_WORD, fold, zipf
from termloom._text import tags
from termloom._text.tokens import HEADING, JOINED, LINE_START, SENTENCE_START, SHOUTED, Tokens

_LONGEST_NAME, _LONGEST_NUMBER, _LONGEST_ADDRESS = 5, 8, 12  # tokens
_SHAPES = {
    "initial": re.compile(r"[A-Z]|(?:[A-Z]\.){2,3}"),
    "has_digit": re.compile(r".{0,40}\d.*", re.DOTALL),
    "digits": re.compile(r"\d{3,5}"),
    "house_number": re.compile(r"\d{1,5}[A-Za-z]?"),
    # But not the SB203580 or rs1801133 of a paper.
    "long_number": re.compile(r"[A-Za-z]?\d{6,}[A-Za-z]{0,2}|(?!rs)[A-Za-z]{2,4}\d{7,}[A-Za-z]{0,2}"),
    "outward_code": re.compile(r"[A-Z]{1,2}\d[A-Z\d]?"),  # of a British postcode
    "inward_code": re.compile(r"\d[A-Z]{2}"),
}
_MARKS = ".", ",", ":", "@", "'s", "by", "is", "was", "a", "name"
_CASES = "capitalised", "capitals", "lower_case", "common", "no_name"


class _Reading:
    """Masks of tokens by class: a list of identifiers.toml, a shape, a mark or a case.

    One number for each spelling holds all its classes, so that a mask costs little.
    """

    def __init__(self, tokens: Tokens) -> None:
        self.tokens, self.before, self.after = tokens, tokens.before, tokens.after
        self._classes = np.fromiter(map(_classes_of, tokens.texts), np.uint64, len(tokens.texts)).take(tokens.type)
        self._masks: dict[str, np.ndarray] = {}
        self.goes_on = ~tokens.flagged(SENTENCE_START | LINE_START)
        # Capitals say little in "SEEN BY DR OKONKWO TODAY", so there a name must be no ordinary word.
        unusual_capitals = self["capitals"] & (~self["common"] | self["names.given"])
        self.namelike = (self["capitalised"] | unusual_capitals) & ~self["no_name"] & ~self.after(self[":"])

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self._masks:
            self._masks[name] = (self._classes & np.uint64(_bits()[name])) != 0
        return self._masks[name]

    def spread(self, found: np.ndarray, over: np.ndarray, steps: int) -> np.ndarray:
        """`found`, with up to `steps` tokens after each, as long as they are all in `over`."""
        for _ in range(steps):
            found = found | (self.before(found) & over)
        return found

    def spread_back(self, found: np.ndarray, over: np.ndarray, steps: int) -> np.ndarray:
        """The same backwards, within a sentence."""
        for _ in range(steps):
            found = found | (self.after(found & self.goes_on) & over)
        return found

    def following(self, opener: np.ndarray, mark: str) -> np.ndarray:
        """The tokens just after an `opener`, with or without a `mark` between them."""
        return self.before(opener | (self.before(opener) & self[mark]))


def find_identifiers(tokens: Tokens) -> np.ndarray:
    """For each token, whether it looks like part of a name, a record or phone number, or an address."""
    read = _Reading(tokens)
    return _names(read) | _numbers(read) | _emails(read) | _addresses(read)


def find_eponyms(tokens: Tokens) -> np.ndarray:
    """For each token, whether it is a name that stands before the word for a disease, a sign or a device."""
    return _eponyms(_Reading(tokens))


def _names(read: _Reading) -> np.ndarray:
    initial = read["initial"] & (~read["no_name"] | read.after(read["."]))  # not "Dr. Rao I think"
    stop_of_initial = read["."] & read.before(initial)
    # "Dr. J. Smith" goes on, and "by Dr. X. Cultures were sent" does not.
    surname = read.before(stop_of_initial) & (read.tokens.tagged(tags.NNP) | initial)
    word = read.namelike | read["initial"]
    part = (read.namelike | initial | read["names.particles"] | stop_of_initial) & (read.goes_on | surname)

    certain = read.spread(_after_title(read) | _after_label(read), part, _LONGEST_NAME)
    eponym = _eponyms(read)
    not_acronym = read["capitalised"] | read.tokens.flagged(SHOUTED)  # as ANA is
    given = read["names.given"] & read.namelike & not_acronym & ~read.tokens.flagged(JOINED)  # "Charcot-Marie"
    likely = read.spread(given | _after_relative(read), part, _LONGEST_NAME) | _before_role_or_age(read, word)
    names = (certain | (likely & ~eponym)) & word
    return names | (_elsewhere_in_document(read, names) & ~eponym)


def _after_title(read: _Reading) -> np.ndarray:
    """The Rao of "Dr. Rao", but not the Contin of "MS Contin"."""
    by_case = read["names.titles_by_case"]
    title = read["names.titles"] & (read["capitalised"] | ~by_case)
    # "DR" may be diabetic retinopathy, or the end of HLA-DR.
    title &= ~read.tokens.flagged(JOINED) & (~read["capitals"] | read.tokens.flagged(SHOUTED) | read.after(read["."]))
    shouted_title = by_case & read["capitals"] & read.tokens.flagged(SHOUTED)  # "MR OKONKWO", but not "MR IMAGING"
    particle = read["names.particles"] & read.after(read.namelike)
    unlisted = read.following(shouted_title, ".") & read.namelike & ~read.tokens.commoner_than(2.5)
    return (read.following(title, ".") & (read.namelike | read["initial"] | particle)) | unlisted


def _after_label(read: _Reading) -> np.ndarray:
    """The names of "Surgeon: Tomas Lindqvist", "Name: LINDQVIST, Tomas" and "signed by T. Lindqvist"."""
    after_word = read.before(read["capitalised"] | read["capitals"] | read["lower_case"]) & read.goes_on
    of_a_thing = read["name"] & after_word & ~read.before(read["names.before_name"])
    colon = read[":"] & read.before(read["names.labels"] & ~of_a_thing)
    signed = read["by"] & read.before(read["names.signing"])
    opens = read.following(colon, ",") | read.following(signed, ":")

    two_words = read.after(read.namelike & read.goes_on)
    surname_first = read.after(read[","]) & read.after(read.namelike, 2)
    initial = read["initial"] & read.after(read["."])
    first = opens & (initial | (read.namelike & (two_words | surname_first | ~read["common"])))  # not "Patient: Alert"
    return first | read.before(first & surname_first, 2)


def _after_relative(read: _Reading) -> np.ndarray:
    """The name of "her daughter, Oluchi"."""
    relative = read["names.relatives"] & read.before(read["names.owners"])
    return read.following(relative, ",") & read["capitalised"] & read.namelike & read.goes_on


def _before_role_or_age(read: _Reading, word: np.ndarray) -> np.ndarray:
    """The names of "Ines Varga, MD" and "Ines Varga is a 54-year-old"."""
    capitalised = read["capitalised"] & read.namelike
    full_name = capitalised & (read.before(word) | read.before(read["."]) & read.before(read["initial"], 2))
    credential = read["names.credentials"] & ~read["lower_case"]
    before_role = full_name & read.after(credential | (read[","] & read.after(credential)))
    an_age = read["a"] & read.after(read["has_digit"]) & read.after(read["names.ages"], 2)
    before_age = capitalised & read.after(read["is"] | read["was"] | read[","]) & read.after(an_age, 2)
    before_age &= full_name | ~read["common"]
    return read.spread_back(before_role | before_age, capitalised | read["initial"] | read["."], 3)


def _eponyms(read: _Reading) -> np.ndarray:
    """The names of "Foley catheter", "Crohn's disease" and "Austin Moore prosthesis"."""
    head = read["names.eponym_heads"] & read.goes_on
    last = read.namelike & read.after(head | (read["'s"] & read.after(head)))
    return read.spread_back(last, read.namelike, 2)


def _elsewhere_in_document(read: _Reading, names: np.ndarray) -> np.ndarray:
    """The other uses of a name in its own document: after "Mrs Varga", the Varga of "Varga family"."""
    tokens = read.tokens
    ordinary = read["common"] & tokens.flagged(SENTENCE_START | HEADING | SHOUTED)  # "White cells", after "Mr White"
    known, possible = np.flatnonzero(names & read.namelike), np.flatnonzero(read.namelike & ~ordinary)
    found = np.zeros(len(tokens), bool)
    if len(known):
        found[possible] = np.isin(tokens.word_in_document(possible), tokens.word_in_document(known))
    return found


def _numbers(read: _Reading) -> np.ndarray:
    """The numbers of "MRN: ZX-4471", "record no. 88", "A1234567" and "020 7946 0018"."""
    number_word = read["numbers.number_words"]
    label = (read["numbers.labels"] & ~read.tokens.flagged(JOINED)) | (number_word & read.before(read["numbers.kinds"]))
    lead = read.spread(label, number_word | read[":"] | read["."], 3)
    joined = read.tokens.flagged(JOINED)
    with_digit = read["has_digit"] | read.after(read["has_digit"] & joined)
    labelled = read.before(lead) & with_digit & ~label & ~joined  # not the protein Id-3

    digits = read["digits"]
    three_groups = digits & read.after(digits) & read.after(digits, 2)
    first = labelled | three_groups | read["long_number"]
    return read.spread(first, joined | (digits & read.goes_on), _LONGEST_NUMBER)


def _emails(read: _Reading) -> np.ndarray:
    attached = read.tokens.touches_previous | read.tokens.flagged(JOINED)
    sign = read["@"] & attached & read.after(attached & ~read["has_digit"])  # not "2L@88%"
    if not sign.any():
        return sign
    first, _ = read.tokens.runs(~attached)
    return np.isin(first, first[sign])


def _addresses(read: _Reading) -> np.ndarray:
    """All of "14 Larkspur Lane, Ashby" and "Larkspur Road", a postcode, and what follows "Address:"."""
    word = (read["capitalised"] | read["capitals"]) & ~read["no_name"]
    numbered = read.spread(read.before(read["house_number"]) & word & read.goes_on, word & read.goes_on, 2)
    street = read["addresses.streets"] & read.before(word)
    street |= read["addresses.streets_by_number"] & read.before(numbered) & ~read["capitals"]  # not "2 Head CT"
    street &= ~read["lower_case"] & read.goes_on
    found = read.spread_back(street, word | read["house_number"], 3)
    found = read.spread(found, (word | read[","] | read["digits"]) & read.goes_on & ~read.after(read[":"]), 6)

    next_label = read.after(read[":"])
    labelled = read.before(read[":"]) & read.before(read["addresses.labels"], 2) & ~next_label
    found |= read.spread(labelled, read.goes_on & ~next_label, _LONGEST_ADDRESS)
    postcode = read["outward_code"] & read.after(read["inward_code"])
    return found | postcode | read.before(postcode)


@cache
def _lists() -> dict[str, list[str]]:
    tables = data_file("identifiers")
    return {f"{table}.{key}": words.split() for table, lists in tables.items() for key, words in lists.items()}


@cache
def _bits() -> dict[str, int]:
    return {name: 1 << number for number, name in enumerate([*_lists(), *_SHAPES, *_MARKS, *_CASES])}


@cache
def _listed_classes() -> dict[str, int]:
    """By folded word: the bits of the lists that have it."""
    lists = _lists() | {mark: [mark] for mark in _MARKS}
    cues = ("names.titles", "names.labels", "names.credentials", "numbers.labels")
    lists["no_name"] = [*stop_words(), *word_list("grammar.function_words"), *(w for cue in cues for w in lists[cue])]
    classes: dict[str, int] = defaultdict(int)
    for name, words in lists.items():
        for word in words:
            classes[word] |= _bits()[name]
    return dict(classes)


@lru_cache(maxsize=1 << 18)
def _classes_of(text: str) -> int:
    """The bits of a spelling's classes."""
    word, bits = fold(text), _bits()
    classes = _listed_classes().get(word, 0)
    letters = text.replace("'", "").replace("’", "").isalpha()
    if letters and text.islower():
        return classes | bits["lower_case"]
    if letters and len(text) > 1:
        if text.isupper():
            classes |= bits["capitals"]
        elif text[0].isupper():
            classes |= bits["capitalised"]
        return classes | bits["common"] if zipf(word) > COMMON_WORD else classes
    return classes | sum(bits[name] for name, shape in _SHAPES.items() if shape.fullmatch(text))

"""One table of senses from the glossary, the corpus's definitions and likely long forms, and the user's own."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter

import polars as pl
from rapidfuzz import fuzz

from termloom._abbreviations.listed import listed_senses
from termloom._abbreviations.names import meaning, name_of, singular, squeezed
from termloom._abbreviations.register import Register
from termloom._abbreviations.senses import SENSE_COLUMNS
from termloom._english.glossary import Entry
from termloom._english.lists import word_list
from termloom._text.spelling import Speller

# A spelling's priors are shares of counts. Each document that defines a sense counts 1, and the glossary this much.
_GLOSSARY_COUNT = 12.0
_UNKNOWN_COUNT = {2: 0.7, 3: 0.15}  # by letters: short acronyms are coined again and again
_IN_RESEARCH = 0.55  # of a short acronym's priors in the glossary
_WELL_KNOWN = 0.85
_STRONG_GUESS, _GUESS_BESIDE_KNOWN = 0.85, 0.15
_SAME_SENSE = 93  # percent alike
_DESCRIBED = "long_form", "words", "type", "source", "evidence", "cues"  # the columns that a sense has as they are


@dataclass(slots=True)
class _Sense:
    long_form: str | None
    words: str | None
    source: str
    evidence: str
    count: float
    type: str = "noun"
    cues: str = ""
    meanings: frozenset[str] = frozenset()
    wordings: Sequence[tuple[str, str]] = ()  # the glossary's, each with its bases


class Inventory:
    """Add to it in the order of its methods. A later source may replace an earlier one."""

    def __init__(self, speller: Speller) -> None:
        self._speller = speller
        self._senses: dict[str, list[_Sense]] = defaultdict(list)  # by squeezed spelling
        self._unknown: dict[str, float] = defaultdict(float)  # the count of the senses that are not listed
        self._spelled: dict[str, str] = {}
        self._in_lexicon: set[str] = set()

    def _of(self, spelling: str) -> list[_Sense]:
        self._spelled.setdefault(squeezed(spelling), spelling)
        return self._senses[squeezed(spelling)]

    def add_glossary(self, register: Register) -> None:
        for entry, spelling, wordings, meanings in listed_senses(self._speller):
            prior = entry.american + register.british * (entry.british - entry.american)
            if wordings and register.research and _is_often_coined(entry):
                prior *= _IN_RESEARCH
            (long_form, words), kind = (wordings[0], entry.type) if wordings else ((None, None), "word")
            count = _GLOSSARY_COUNT * prior
            self._spelled.setdefault(spelling, entry.short_form)
            self._senses[spelling].append(
                _Sense(long_form, words, "glossary", "in the glossary", count, kind, entry.cues, meanings, wordings)
            )
            self._unknown[spelling] += count
        for spelling, count in self._unknown.items():
            self._unknown[spelling] = _GLOSSARY_COUNT - count

    def wordings(self) -> list[str]:
        """The bases of every wording in the glossary that has an alternative."""
        senses = (sense for some in self._senses.values() for sense in some if len(sense.wordings) > 1)
        return sorted({words for sense in senses for _, words in sense.wordings})

    def choose_wordings(self, frequency: Mapping[str, int]) -> None:
        """Word each sense as this corpus does, so that it meets its long form; and of those, as its letters do."""
        for spelling, senses in self._senses.items():
            for sense in senses:
                if len(sense.wordings) < 2 or sense.type == "other":
                    continue
                seen = [wording for wording in sense.wordings if frequency.get(wording[1])] or sense.wordings
                sense.long_form, sense.words = next((one for one in seen if _spells(spelling, one[0])), seen[0])

    def add_definitions(self, definitions: pl.DataFrame) -> None:
        """`definitions` has `acronym`, `long_form` and `documents`."""
        ranked = definitions.sort("documents", "acronym", "long_form", descending=[True, False, False])
        documents: dict[int, int] = defaultdict(int)
        for (acronym, long_form, count), words in zip(
            ranked.rows(), self._speller.forms_of(ranked["long_form"].to_list()), strict=True
        ):
            senses = self._of(acronym)
            if not senses:
                self._unknown[squeezed(acronym)] = _UNKNOWN_COUNT.get(len(squeezed(acronym)), 0.03)
            sense = _same_sense(senses, words)
            if not sense:
                senses.append(sense := _Sense(long_form, words, "defined", "", 0))
            elif not documents[id(sense)]:
                self._reword(sense, long_form, words)
            sense.count += count
            sense.meanings |= {meaning(words.split(" "))}
            documents[id(sense)] += count
            plural = "s" if documents[id(sense)] > 1 else ""
            sense.evidence = f"defined in brackets in {documents[id(sense)]} document{plural}"

    def _reword(self, sense: _Sense, long_form: str, words: str) -> None:
        """Spell a sense of the glossary as the corpus defines it, if those are the same words.

        A capital that only opens a sentence is no spelling.
        """
        ours = sense.long_form or ""
        if words == sense.words and long_form != ours[:1].upper() + ours[1:]:
            sense.long_form = long_form

    def add_lexicon(self, acronyms: Iterable[str]) -> None:
        """These are acronyms even where they spell a word, and need no long form: the lexicon says what they are."""
        for acronym in acronyms:
            if not self._of(acronym):
                self._of(acronym).append(_Sense(None, None, "lexicon", "in your lexicon", 1))
            self._in_lexicon.add(acronym)

    def is_settled(self, spelling: str) -> bool:
        """Whether the lexicon has it, or the glossary leaves so little room that no other sense need be looked for."""
        senses = self._senses.get(squeezed(spelling), [])
        is_listed = any(sense.source == "glossary" for sense in senses)
        is_clear = self._unknown[squeezed(spelling)] < 0.1 * _GLOSSARY_COUNT or len(spelling) > 3
        return spelling in self._in_lexicon or (is_listed and is_clear)

    def names(self) -> set[str]:
        return {spelling.lower() for spelling, senses in self._senses.items() if senses}

    def add_guesses(self, guesses: pl.DataFrame) -> None:
        """`guesses` has INFERRED rows, best first. Beside a known sense, a match of letters must be strong."""
        known = self.names()
        for (acronym, long_form, confidence, why), words in zip(
            guesses.rows(), self._speller.forms_of(guesses["long_form"].to_list()), strict=True
        ):
            senses, spelling = self._of(acronym), squeezed(acronym)
            total = self._unknown[spelling] + sum(sense.count for sense in senses)
            if same := _same_sense(senses, words):
                same.count += confidence * self._unknown[spelling]
                self._unknown[spelling] *= 1 - confidence
            elif name_of(acronym) in known:
                if senses and confidence >= _STRONG_GUESS:
                    senses.append(_new_sense(long_form, words, "inferred", why, _GUESS_BESIDE_KNOWN * total))
            else:
                self._unknown[spelling] = self._unknown[spelling] if senses else 1 - confidence
                senses.append(_new_sense(long_form, words, "inferred", why, confidence / (1 + 2 * len(senses))))

    def keep_commonest(self) -> None:
        """As published: one sense for a short form in the whole corpus, and no doubt about it."""
        for spelling, senses in self._senses.items():
            senses[:] = sorted(senses, key=lambda sense: (sense.source != "defined", -sense.count))[:1]
            self._unknown[spelling] = 0

    def add_users(self, pairs: Sequence[tuple[str, str]], source: str, evidence: str) -> None:
        """These replace all that is known of their spellings. An empty long form leaves one unresolved."""
        if not pairs:
            return
        by_words = {words: sense for some in self._senses.values() for sense in some for _, words in sense.wordings}
        replaced: dict[str, list[_Sense]] = {}
        for (acronym, long_form), words in zip(pairs, self._speller.forms_of([pair[1] for pair in pairs]), strict=True):
            senses, spelling = self._of(singular(acronym)), squeezed(singular(acronym))
            if spelling not in replaced:
                replaced[spelling], senses[:], self._unknown[spelling] = list(senses), [], 0
            if not words:
                senses.append(_Sense(None, None, source, evidence, 1))
            elif not any(sense.words == words for sense in senses):
                senses.append(sense := _new_sense(long_form.strip(), words, source, evidence, 1))
                if ours := _same_sense(replaced[spelling], words) or by_words.get(words):
                    sense.type, sense.cues, sense.meanings = ours.type, ours.cues, sense.meanings | ours.meanings

    def table(self) -> pl.DataFrame:
        senses, acronyms, priors = [], [], []
        for spelling in sorted(self._senses):
            some = self._senses[spelling]
            total = self._unknown[spelling] + sum([sense.count for sense in some])
            for sense in some:
                senses.append(sense)
                acronyms.append(self._spelled[spelling])
                priors.append(sense.count / total if total else 1.0)
        columns = {name: list(map(attrgetter(name), senses)) for name in _DESCRIBED}
        columns["meanings"] = [" ".join(sorted(sense.meanings)) for sense in senses]
        columns |= {"acronym": acronyms, "prior": priors, "weight": [1.0] * len(senses)}
        return pl.DataFrame({name: columns[name] for name in SENSE_COLUMNS}, SENSE_COLUMNS)


def _is_often_coined(entry: Entry) -> bool:
    """A paper's own "CR" or "MDA" is seldom the clinic's. Its "DNA" is."""
    return len(entry.short_form) < 4 and entry.short_form.isupper() and entry.american < _WELL_KNOWN


@lru_cache(maxsize=1 << 14)
def _spells(short_form: str, wording: str) -> bool:
    """Whether a wording has just the short form's initials, or starts with it."""
    initials = (
        word[0] for word in re.split(r"[\s-]+", wording.lower()) if word not in word_list("grammar.function_words")
    )
    return "".join(initials) == name_of(short_form) or (len(short_form) > 3 and wording.startswith(name_of(short_form)))


def _new_sense(long_form: str, words: str, source: str, evidence: str, count: float) -> _Sense:
    return _Sense(long_form, words, source, evidence, count, meanings=frozenset([meaning(words.split(" "))]))


def _same_sense(senses: Sequence[_Sense], words: str) -> _Sense | None:
    """The one that these words are a rewording of: the same stems, another ending, or a word more or less."""
    wanted = meaning(words.split(" "))
    exact = (sense for sense in senses if wanted in sense.meanings)
    alike = (sense for sense in senses if sense.words and _agree(sense.words, words))
    return next(exact, None) or next(alike, None)


def _agree(words: str, other: str) -> bool:
    ours, theirs = words.split(" "), other.split(" ")
    if len(ours) == len(theirs):  # "electrocardiogram" and "electrocardiography"
        differing = [(one, two) for one, two in zip(ours, theirs, strict=True) if not _share_root(one, two)]
        return not differing or (len(ours) > 2 and len(differing) == 1 and differing[0][0][:3] == differing[0][1][:3])
    return min(len(ours), len(theirs)) > 1 and fuzz.token_set_ratio(words, other) >= _SAME_SENSE


def _share_root(word: str, other: str) -> bool:
    shared = max(min(len(word), len(other)) - 3, 5)
    return word == other or (word[:shared] == other[:shared] and min(len(word), len(other)) > 5)

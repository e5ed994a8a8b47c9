"""The senses that short forms can have, and the one rule that weighs the evidence for each at each use.

A sense's log odds are the log of its prior, plus what its cues, its long form in the same document, and its usual
contexts in the corpus add. "It is an ordinary word" and "it has a sense that we do not know" compete too. The
winner's share of the odds is its confidence. A sense that cannot play the use's role loses its odds to the unknown one.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl

from termloom._abbreviations.contexts import Profiles
from termloom._abbreviations.cues import SenseCues
from termloom._abbreviations.priors import UNKNOWN, WORD, Priors, Reading
from termloom._abbreviations.roles import classes_of, roles_of
from termloom._abbreviations.shapes import Finder
from termloom._lazy import lazy
from termloom._text.phrases import PhraseIndex
from termloom._text.spans import Spans, expand
from termloom._text.spelling import Speller
from termloom._text.tokens import SENTENCE_START, Tokens

# A row for each spelling and sense. One of type "word" has no long form, nor has an edit that leaves it unresolved.
SENSE_COLUMNS = {
    "acronym": pl.String,
    "long_form": pl.String,
    "words": pl.String,  # the long form's bases
    "meanings": pl.String,  # of all its wordings, parted by spaces
    "type": pl.String,  # as in the glossary
    "source": pl.String,
    "evidence": pl.String,
    "cues": pl.String,
    "prior": pl.Float64,  # its share of the spelling's uses
    "weight": pl.Float64,  # how much commoner than that it is in this corpus
}
_SPELLED_OUT = 1.5  # log odds
_CONTEXT_WEIGHT, _CHANCE_FIT, _MOST_CONTEXT = 12.0, 0.04, 4.0
_DOCUMENT_WEIGHT = 0.5  # of the mean evidence at the short form's other uses there: one sense a document is the rule
_MOST_EVIDENCE = 7.0  # the sources overlap, so each adds less than the one before
_SETTLED = 0.985  # a prior at which context need not be read
# What is left of a sense's odds where it cannot play the role, and where the form is the site's own elsewhere in the
# document. Some of the loss goes to the unknown sense, so that a rare one does not win by default.
_MISFIT, _MISFIT_ELSEWHERE, _TO_UNKNOWN = 0.0005, 0.02, 0.06
_LEAST_KNOWN = 0.02  # a prior below which the form is as good as a word, and its role is not read
_LEAST_FITTING = 0.05  # of the known senses' priors; below it the role is foreign to the form


_finder_of = lru_cache(maxsize=4)(Finder)  # a program may fit many times, as in a grid search


@lru_cache(maxsize=4)
def _cues_of(lists: tuple[str, ...], corrections: frozenset[tuple[str, str]], regular: bool) -> SenseCues:
    return SenseCues(lists, Speller(dict(corrections), regular))


@lru_cache(maxsize=4)
def _index_of(long_forms: tuple[str, ...]) -> PhraseIndex:
    return PhraseIndex(list(map(str.split, long_forms)))


class Odds(NamedTuple):
    """A row of the table, WORD or UNKNOWN for each possible reading of each use, in the order of the uses."""

    uses: pl.DataFrame  # from `Finder.find`, with `name` and `acronym`
    use: np.ndarray
    row: np.ndarray
    prior: np.ndarray
    evidence: np.ndarray  # log odds
    foreign: np.ndarray  # by use: no usual sense can play its role
    confirmed: np.ndarray  # by use: its role is just that of a usual sense

    def shares(self, weights: np.ndarray, with_evidence: bool = True) -> np.ndarray:
        """Each reading's probability, given a weight for each row of the table."""
        odds = self.prior * np.append(weights, [1, 1])[self.row]
        # Where the role confirms a known sense, it does not matter that the corpus mostly means something else.
        at = np.flatnonzero(self.confirmed[self.use])
        use, row = self.use[at], self.row[at]
        weighted, plain = (np.bincount(use, some[at] * (row >= 0))[use] for some in (odds, self.prior))
        odds[at] *= np.where(row == UNKNOWN, np.minimum(weighted / plain, 1), 1)
        if with_evidence:
            odds *= np.exp(self.evidence)
        return odds / np.maximum(np.bincount(self.use, odds), 1e-300)[self.use]


@dataclass(frozen=True)
class Senses:
    table: pl.DataFrame  # SENSE_COLUMNS
    profiles: Profiles
    speller: Speller

    @lazy
    def _finder(self) -> Finder:
        return _finder_of(frozenset(self.table.filter(pl.col("type") != "word")["acronym"].to_list()))

    @lazy
    def _read(self) -> Callable[[str, bool, bool, bool], Reading]:
        return cache(Priors(self.table).read)

    @lazy
    def _cues(self) -> tuple[SenseCues, np.ndarray]:
        """The distinct lists of cues, and each row's number among them."""
        lists, speller = self.table["cues"].unique().sort(), self.speller
        cues = _cues_of(tuple(lists.to_list()), frozenset(speller.corrections.items()), speller.regular)
        return cues, self.table["cues"].rank("dense").to_numpy().astype(np.int64) - 1

    @lazy
    def _long_forms(self) -> tuple[PhraseIndex, np.ndarray]:
        words = self.table["words"].fill_null("")
        of_row = words.rank("dense").to_numpy().astype(np.int64) - 1
        return _index_of(tuple(words.unique().sort().to_list())), of_row

    @lazy
    def _goes_with_numbers(self) -> np.ndarray:
        """Which senses can be written in one token with a number: "2wks", "HR88", "67YOF"."""
        beside_number = pl.col("cues").str.contains("# _|_ #") | pl.col("words").str.contains(r"\bold\b")
        return self.table.select((beside_number | (pl.col("type") == "unit")).fill_null(False)).to_series().to_numpy()

    @lazy
    def _classes(self) -> np.ndarray:
        return classes_of(self.table)

    def with_profiles(self, profiles: Profiles) -> Senses:
        other = replace(self, profiles=profiles)
        vars(other).update({name: value for name, value in vars(self).items() if name.startswith("_")})  # the indexes
        return other

    def long_form_uses(self, tokens: Tokens) -> tuple[Spans, np.ndarray]:
        """Where the long forms stand, valued by their numbers; and each row's long form's number."""
        index, of_row = self._long_forms
        return index.find(tokens.hashed(tokens.lemmas), tokens.flagged(SENTENCE_START)), of_row

    def weigh(self, tokens: Tokens, texts: Sequence[str]) -> Odds:
        """The odds at every possible short form. `tokens` have bases for lemmas. Only a use's own document counts."""
        uses = self._finder.find(tokens, texts)
        ways = uses.select("text", "caseless", "opening", "in_heading").unique(maintain_order=True)
        readings = [self._read(*way) for way in ways.rows()]
        names = pl.DataFrame(
            [reading[:2] for reading in readings], {"name": pl.String, "acronym": pl.String}, orient="row"
        )
        uses = uses.join(ways.hstack(names).with_row_index("way"), on=ways.columns, maintain_order="left")

        chances = np.array([chance for reading in readings for chance in reading.chances], np.float64).reshape(-1, 2)
        sizes, way = np.array([len(reading.chances) for reading in readings], np.int64), uses["way"].to_numpy()
        use, at = expand((np.cumsum(sizes) - sizes)[way], sizes[way])
        row, prior = chances[at, 0].astype(np.int64), chances[at, 1]

        attached = uses["attached"].to_numpy()[use] & (row >= 0)
        prior[attached] *= self._goes_with_numbers[row[attached]]
        likeliest = np.zeros(uses.height)
        np.maximum.at(likeliest, use, prior * (row != WORD))
        contested = (row >= 0) & (prior > 0) & (likeliest[use] < _SETTLED)
        evidence = np.zeros(len(row))
        if contested.any():
            evidence[contested] = self._evidence(tokens, uses, use[contested], row[contested])
        fit, foreign, confirmed = self._role_evidence(tokens, uses, use, row, prior)
        return Odds(uses, use, row, prior, evidence + fit, foreign, confirmed)

    def _role_evidence(
        self, tokens: Tokens, uses: pl.DataFrame, use: np.ndarray, row: np.ndarray, prior: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """What the roles add to each reading's log odds; and which uses are `foreign`, and which `confirmed`."""
        if not len(use):
            return np.zeros(0), np.zeros(0, bool), np.zeros(0, bool)
        known = prior * np.append(self.table["words"].is_not_null().to_numpy(), [False, False])[row]
        total = np.bincount(use, known)
        roles, classes = roles_of(tokens, uses, total > _LEAST_KNOWN), np.append(self._classes, [0, 0])[row]
        fits = (roles.possible[use] & classes > 0) | (row < 0)
        confirmed = np.bincount(use, known * (roles.likely[use] & classes > 0)) > _LEAST_FITTING * total
        foreign = np.bincount(use, known * fits) < _LEAST_FITTING * total
        # Neither an ordinary word nor a heading says what the form means elsewhere.
        foreign &= (np.bincount(use, prior * (row == WORD)) < 0.5) & ~uses["in_heading"].to_numpy()

        places = uses["name"].hash().to_numpy() + uses["document"].to_numpy().astype(np.uint64)
        doubted = (np.isin(places, places[foreign]) & ~foreign & ~confirmed)[use] & (known > 0)
        kept = np.where(fits, np.where(doubted, _MISFIT_ELSEWHERE, 1), _MISFIT)
        gained = _TO_UNKNOWN * np.bincount(use, prior * (1 - kept))[use] / np.maximum(prior, 1e-9)
        return np.log(np.where(row == UNKNOWN, 1 + gained, kept)), foreign, confirmed

    def _evidence(self, tokens: Tokens, uses: pl.DataFrame, use: np.ndarray, row: np.ndarray) -> np.ndarray:
        spans = Spans(uses["first"].to_numpy(), uses["stop"].to_numpy(), uses["first"].to_numpy())
        fit = self.profiles.fit(tokens, spans, use, row)
        cues, list_of_row = self._cues
        here = cues.weigh(tokens, uses, use, list_of_row[row]) + np.clip(
            _CONTEXT_WEIGHT * (fit - _CHANCE_FIT), 0, _MOST_CONTEXT
        )

        document = tokens.document[spans.first[use]].astype(np.int64)
        _, group, repeats = np.unique(document * self.table.height + row, return_inverse=True, return_counts=True)
        elsewhere = (np.bincount(group, here)[group] - here) / np.maximum(repeats[group] - 1, 1)
        is_letter = (uses["text"].str.len_chars() == 1).to_numpy()[use]  # a letter means several things in one note

        spelled, long_form = self.long_form_uses(tokens)
        spelled = spelled.where(spelled.stop - spelled.first > 1)  # one word may be there by chance
        present = tokens.document[spelled.first].astype(np.int64) * self.table.height + spelled.value
        spelled_out = np.isin(document * self.table.height + long_form[row], present)
        total = here + _DOCUMENT_WEIGHT * elsewhere * ~is_letter + _SPELLED_OUT * spelled_out
        return _MOST_EVIDENCE * np.tanh(total / _MOST_EVIDENCE)

    def likeliest(self, odds: Odds, weights: np.ndarray) -> pl.DataFrame:
        """The uses, each with its best sense's columns and `confidence`, and the chance that it is a `word`."""
        shares, count = odds.shares(weights), odds.uses.height
        is_word = np.append((self.table["type"] == "word").to_numpy(), [False, True])[odds.row]
        senses = pl.DataFrame({"use": odds.use, "row": odds.row, "share": shares}).filter(~is_word & (odds.row >= 0))
        senses = senses.hstack(self.table.select("long_form", "words", "type", "source", "evidence")[senses["row"]])
        # One sense may be listed under several cases.
        senses = senses.sort("use", "share", descending=[False, True], maintain_order=True)
        senses = senses.with_columns(confidence=pl.col("share").round(9).sum().over("use", "words").round(3))
        best = senses.sort("use", "confidence", descending=[False, True], maintain_order=True).unique(
            "use", keep="first"
        )
        uses = odds.uses.with_columns(use=np.arange(count), word=np.bincount(odds.use, shares * is_word, count))
        return uses.join(best.drop("row", "share"), on="use", how="left", maintain_order="left")

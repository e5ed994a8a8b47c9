"""What a user means by a name: a concept with all below it, or else some words."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property

import polars as pl
from rapidfuzz import process
from rapidfuzz.distance import OSA

from termloom._concepts import vocabulary
from termloom._errors import TermloomError
from termloom._query.concepts import ConceptTree, reached
from termloom._query.lookup import TermLookup
from termloom._query.result import Result
from termloom._settings.edits import spelling_key
from termloom._store import empty

_NEAR_TERM, _MOST_SUGGESTED = 0.75, 3
_MOST_KEPT = 1024  # meanings; a cohort asks for each several times


@dataclass(frozen=True)
class Meaning:
    concept: str | None = None  # the key of the one that is named
    name: str | None = None  # that concept's
    concepts: list[str] = field(default_factory=list)  # it, and those below it that the run has
    words: list[str] = field(default_factory=list)  # bases, for a name that is no concept's
    any_order: bool = False  # whether those words may stand in another order that means the same
    doubtful: list[str] = field(default_factory=list)  # bases that name the concept, but as often something else


class Meanings:
    def __init__(self, result: Result) -> None:
        result.require("mentions")
        self._result, self._terms = result, result.model.terms
        self.lookup = TermLookup.of(result.model, result.stages["markup"])
        self.has_concepts = result.has("concepts")
        self._kept: dict[tuple[str, bool], Meaning] = {}

    @cached_property
    def tree(self) -> ConceptTree:
        return ConceptTree(self._result.stored("concepts") if self.has_concepts else empty("concepts"))

    def of(self, phrase: str, exact: bool = False) -> Meaning:
        """With `exact`, a phrase means its own words alone, in the singular or plural and abbreviated or not."""
        meaning = self._kept.get((phrase, exact)) or self._meaning(phrase, exact)
        if len(self._kept) < _MOST_KEPT:
            self._kept[phrase, exact] = meaning
        return meaning

    def _meaning(self, phrase: str, exact: bool) -> Meaning:
        phrases = [phrase, *self._long_form(phrase)]
        own = [words for words in dict.fromkeys(map(self.lookup.words, phrases)) if words]
        if exact:
            return Meaning(words=own)
        if concept := self._concept(phrases[-1]):
            known = self.tree.table.filter(concept=concept)["name"].to_list() or vocabulary().names_of([concept])
            meaning = Meaning(concept, next(iter(known), phrase), self.tree.with_narrower([concept]))
            if not (kind := vocabulary().kind_if_ambiguous(phrases[-1])):
                return meaning
            # "Blood loss" names a test only before a number, and elsewhere it still means what it says.
            return replace(meaning, words=own, any_order=True) if kind == "test" else replace(meaning, doubtful=own)
        narrower = self._result.table("hierarchy").filter(relation="head")["broader_id", "term_id"]
        variants = self.words_of_terms(reached(self.terms_of(phrase), narrower))
        return Meaning(words=list(dict.fromkeys(own + variants)), any_order=self.has_concepts)

    def _concept(self, phrase: str) -> str | None:
        """The user's own names, lexicon and edits come before the vocabulary's."""
        if not self.has_concepts:
            return None
        terms = self._terms.filter(pl.col("term_id").is_in(self._term_ids(phrase)))
        overruled = self._result.model.key_concepts.filter(pl.col("overruled").list.len() > 0)["key"].implode()
        users = pl.col("key").is_in(overruled) | pl.col("concept_id").is_not_null()
        users |= (pl.col("term") != pl.col("written")) & (pl.col("term").str.to_lowercase() == spelling_key(phrase))
        if terms.filter(users).height:
            return terms.filter(users)["concept"][0]
        if phrase in self.tree.table["concept"] and "_" in phrase:
            return phrase
        named = vocabulary().named(phrase)
        if len(named) > 1:
            senses = " or ".join(vocabulary().names_of(named))
            raise TermloomError(f"{phrase} may mean {senses}. Write the one that you mean.")
        return next(iter([*named, *terms["concept"].drop_nulls()]), None)

    def nearest(self, phrase: str) -> list[str]:
        """The names of concepts and terms that are spelt most like a phrase; those that these notes have come first."""
        near = vocabulary().nearest(phrase, 2 * _MOST_SUGGESTED) if self.has_concepts else []
        found = [name for name, concept in near if concept in self.tree.table["concept"]]
        terms = process.extract(
            phrase, self._terms["term"], scorer=OSA.normalized_similarity, processor=str.lower, score_cutoff=_NEAR_TERM
        )
        names = [*found, *([] if found else [name for name, _, _ in terms]), *(name for name, _ in near[:1])]
        distinct = {name.lower(): name for name in names if name.lower() != spelling_key(phrase)}
        return list(distinct.values())[:_MOST_SUGGESTED]

    def terms_of(self, phrase: str) -> set[int]:
        """The ids of the terms that a phrase names."""
        return {term for one in [phrase, *self._long_form(phrase)] for term in self._term_ids(one)}

    def words_of_terms(self, ids: set[int]) -> list[str]:
        """The bases of every form of these terms."""
        members = self._result.model.members.filter(pl.col("term_id").is_in(ids))
        forms = self.lookup.forms.join(members, on="key", how="semi")
        return sorted({*forms["words"], *members["added"].drop_nulls()})

    def _term_ids(self, phrase: str) -> list[int]:
        named = (pl.col("term").str.to_lowercase() == spelling_key(phrase)) | (pl.col("concept_id") == phrase)
        if ids := self._terms.filter(named)["term_id"].to_list():
            return ids
        return self._result.model.members.filter(pl.col("key").is_in(self.lookup.find(phrase)))["term_id"].to_list()

    @cached_property
    def _senses(self) -> pl.DataFrame:
        return self._result.table("acronyms").drop_nulls("long_form")

    def _long_form(self, phrase: str) -> list[str]:
        """An abbreviation stands for its long form, if these notes give it just one."""
        senses = self._senses.filter(pl.col("acronym") == phrase)
        if senses.is_empty() and not phrase.islower():  # in lower case it may be a word, as "all" is
            senses = self._senses.filter(pl.col("acronym").str.to_lowercase() == phrase.lower())
        long_forms = senses["long_form"].unique(maintain_order=True).to_list()
        if len(long_forms) > 1:
            raise TermloomError(
                f"In these notes {phrase} means {' or '.join(long_forms)}. Write the one that you mean."
            )
        return long_forms

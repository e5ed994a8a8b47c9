"""What a user means by a phrase."""

from __future__ import annotations

from dataclasses import dataclass

import polars as pl

from termloom._errors import TermloomError
from termloom._model import Model
from termloom._settings.edits import spelling_key
from termloom._store import Stage
from termloom._terms.keys import term_key
from termloom._terms.lexicon import forms_of
from termloom._text.spelling import Speller


@dataclass(frozen=True)
class TermLookup:
    """The tables are those of the dictionary and markup stages."""

    entries: pl.DataFrame
    forms: pl.DataFrame
    variants: pl.DataFrame
    speller: Speller

    def find(self, phrase: str) -> list[str]:
        """The keys of the terms that a phrase could mean. The surest way of naming a term that fits is the one used."""
        return self._by_name(phrase) or self._by_key(phrase) or self.by_variant(phrase) or self._by_words(phrase)

    @classmethod
    def of(cls, model: Model, markup: Stage) -> TermLookup:
        return cls(model.parts["dictionary"].read("entries"), model.forms, markup.read("found_variants"), model.speller)

    def by_variant(self, phrase: str) -> list[str]:
        found = self.variants.filter(variant=spelling_key(phrase)).sort("frequency", "key", descending=[True, False])
        return found["key"].to_list()

    def words(self, phrase: str) -> str:
        """A phrase's bases, parted by spaces."""
        return forms_of([phrase], self.speller)[0]

    def is_spelling_of(self, phrase: str, key: str) -> bool:
        """Whether a phrase is a term's key, or its name in another case or number."""
        if self._by_name(phrase) == [key] or phrase == key:
            return True
        return self.words(phrase) == self.words(self.name(key))

    def name(self, key: str) -> str:
        return self.entries.filter(key=key)["term"].item()

    def _by_name(self, phrase: str) -> list[str]:
        return self.entries.filter(pl.col("term").str.to_lowercase() == spelling_key(phrase))["key"].to_list()

    def _by_key(self, phrase: str) -> list[str]:
        return self.entries.filter(key=phrase)["key"].to_list()

    def _by_words(self, phrase: str) -> list[str]:
        """For a wording that these notes do not have: a plural, say, or "loss of blood" for "blood loss"."""
        words = self.words(phrase)
        if not words:
            return []
        same = self.forms.filter(words=words)["key"].unique(maintain_order=True).to_list()
        return same or self._by_key(term_key(words))


@dataclass(frozen=True)
class Meanings:
    """What to search for when a user names a term, a concept, an abbreviation or any other phrase."""

    lookup: TermLookup
    named_terms: pl.DataFrame
    members: pl.DataFrame
    hierarchy: pl.DataFrame
    acronyms: pl.DataFrame

    def words_of(self, phrase: str) -> list[str]:
        """The phrase's bases, with those of its variants, its synonyms and its narrower terms."""
        phrases = [phrase, *self._long_form(phrase)]
        ids = self._with_narrower(self.terms_of(phrase))
        found = [self.lookup.words(one) for one in phrases] + self.words_of_terms(ids)
        return list(dict.fromkeys(words for words in found if words))

    def terms_of(self, phrase: str) -> set[int]:
        """The ids of the terms that a phrase names."""
        return {term for one in [phrase, *self._long_form(phrase)] for term in self._term_ids(one)}

    def words_of_terms(self, ids: set[int]) -> list[str]:
        """The bases of every form of these terms."""
        members = self.members.filter(pl.col("term_id").is_in(ids))
        forms = self.lookup.forms.join(members, on="key", how="semi")
        return sorted({*forms["words"], *members["added"].drop_nulls()})

    def _term_ids(self, phrase: str) -> list[int]:
        named = (pl.col("term").str.to_lowercase() == spelling_key(phrase)) | (pl.col("concept_id") == phrase)
        if ids := self.named_terms.filter(named)["term_id"].to_list():
            return ids
        return self.members.filter(pl.col("key").is_in(self.lookup.find(phrase)))["term_id"].to_list()

    def _long_form(self, phrase: str) -> list[str]:
        """An abbreviation stands for its long form, if these notes give it just one."""
        resolved = self.acronyms.drop_nulls("long_form")
        senses = resolved.filter(pl.col("acronym") == phrase)
        if senses.is_empty() and not phrase.islower():  # in lower case it may be a word, as "all" is
            senses = resolved.filter(pl.col("acronym").str.to_lowercase() == phrase.lower())
        long_forms = senses["long_form"].unique(maintain_order=True).to_list()
        if len(long_forms) > 1:
            raise TermloomError(
                f"In these notes {phrase} means {' or '.join(long_forms)}. Write the one that you mean."
            )
        return long_forms

    def _with_narrower(self, ids: set[int]) -> set[int]:
        kinds_of = self.hierarchy.filter(relation="head")
        found, newest = set(ids), ids
        while newest:
            newest = set(kinds_of.filter(pl.col("broader_id").is_in(newest))["term_id"]) - found
            found |= newest
        return found

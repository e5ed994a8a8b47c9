"""Which terms a phrase names."""

from __future__ import annotations

from dataclasses import dataclass

import polars as pl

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

"""What to search for when a user names a term, a concept, an abbreviation or any other phrase."""

from __future__ import annotations

from dataclasses import dataclass

import polars as pl

from termloom._errors import TermloomError
from termloom._present.lookup import TermLookup
from termloom._settings.edits import spelling_key


@dataclass(frozen=True)
class Meanings:
    """The tables are those of the names and present stages."""

    lookup: TermLookup
    named_terms: pl.DataFrame
    members: pl.DataFrame
    hierarchy: pl.DataFrame
    acronyms: pl.DataFrame

    def words_of(self, phrase: str, narrower: bool) -> list[str]:
        """The phrase's bases, with those of its variants and synonyms; and perhaps those of its narrower terms."""
        phrases = [phrase, *self._long_form(phrase)]
        ids = {term for one in phrases for term in self._term_ids(one)}
        if narrower:
            ids = self._with_narrower(ids)
        found = [self.lookup.words(one) for one in phrases] + self.words_of_terms(ids)
        return list(dict.fromkeys(words for words in found if words))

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

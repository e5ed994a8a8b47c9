"""What too few people's notes have for it to be shared.

A source is a patient, where the run knows them, and otherwise a note that is not mostly copied. A repeat is never one.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np
import polars as pl

from termloom._english.words import fold, lemma
from termloom._query.groups import Grouping
from termloom._query.result import Result
from termloom._text.analyse import lemmas_of, words_of
from termloom._text.counts import add_up
from termloom._text.identifiers import find_identifiers, used_as_word
from termloom._text.tokens import is_word_or_number

# A word that looks like an identifier in this share of its uses is taken for one in all.
_SUSPECT_SHARE = 0.05
_LONGEST_HARMLESS = 2  # characters: the 2 of a date of birth says nothing about "type 2"


class Floor:
    """Tells what at least `least` sources of a run have in common."""

    def __init__(self, result: Result, least: int) -> None:
        self._result, self._least = result, least
        parts = list(result.parts("documents"))
        self._documents = pl.concat(parts)
        column = result.summary["corpus"]["patient_column"]
        self._grouping = Grouping.of(result.shards)
        source = self._grouping.patients if column else pl.int_range(pl.len(), dtype=pl.UInt32)
        original = pl.col("duplicate_of").is_null()
        if not column:  # a note that is copied forward is still one patient's
            original &= ~pl.lit(result.table("copied_sizes")["mostly"])
        self._sources = self._documents.select("document_id", source=pl.when(original).then(source))
        starts = accumulate((part.height for part in parts), initial=0)
        self._by_shard = [self._sources.slice(start, part.height) for start, part in zip(starts, parts, strict=False)]

    def terms(self) -> pl.DataFrame:
        """The `term_id` of those that are common."""
        return self._common(self._sourced("mentions"), "term_id")

    def variants(self) -> pl.DataFrame:
        """The `term_id` and `folded` spelling of those that are common."""
        folded = pl.when(~pl.col("in_abbreviation")).then("text").str.replace_all(r"\s+", " ").str.to_lowercase()
        return self._common(
            (part.with_columns(folded=folded) for part in self._sourced("mentions")), "term_id", "folded"
        )

    @cached_property
    def long_forms(self) -> pl.DataFrame:
        """The `long_form` of the senses whose short forms are common."""
        return self._common(self._sourced("acronym_mentions"), "long_form").drop_nulls()

    def groups(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The `by` and `value` of the groups that are large enough; and those with each `term_id` common in them."""
        members = self._grouping.members.join(self._grouping.groups["group", "by", "value"], on="group")
        sources = self._sources.with_row_index("number").rename({"source": "patient"}).drop_nulls("patient")
        members = members.drop("patient").join(sources, on="number")
        large = self._common([members.rename({"patient": "source"})], "by", "value")
        mentions = (part.unique(["document_id", "term_id"]) for part in self._sourced("mentions"))
        terms = self._common((part.join(members, on="document_id") for part in mentions), "by", "value", "term_id")
        return large, terms

    @cached_property
    def withheld_words(self) -> frozenset[str]:
        """The notes' words that are rare or look like identifiers, as lemmas and as bases."""
        uses = add_up((_count_uses(part) for part in self._words), "lemma")
        suspect = uses.filter(
            pl.col("suspect") >= _SUSPECT_SHARE * pl.col("uses"), pl.col("lemma").str.len_chars() > _LONGEST_HARMLESS
        )
        common = self._common((part.filter(pl.col("uses") > pl.col("suspect")) for part in self._words), "lemma")
        # "Mr White" does not cost the notes their white cells, nor "Dr. Foley" their Foley catheters.
        ordinary = self._common((part.filter("ordinary") for part in self._words), "lemma")
        allowed = (set(common["lemma"]) - set(suspect["lemma"])) | set(ordinary["lemma"])
        # A short form brings its long form's words into the tables. Where HTN is common, "hypertension" comes from
        # our glossary, and not from the one note that spells it out.
        senses = self._result.table("acronyms").drop_nulls("long_form")
        allowed |= _lemmas_in(senses.filter(source="glossary").join(self.long_forms, on="long_form")["long_form"])
        every = set(uses["lemma"]) | _lemmas_in(senses["long_form"])
        return _with_bases(self._result, every) - _with_bases(self._result, allowed)

    @cached_property
    def _words(self) -> list[pl.DataFrame]:
        """For each shard, each `lemma`'s `uses` and `suspect` ones by `source`, and whether any is `ordinary`."""
        counts = []
        for tokens, sources in zip((shard.tagged for shard in self._result.shards), self._by_shard, strict=True):
            suspect = find_identifiers(tokens)
            uses = pl.DataFrame(
                {
                    "lemma": pl.Series(tokens.lemmas, dtype=pl.String).gather(tokens.type),
                    "source": sources["source"].gather(tokens.document),
                    "suspect": suspect,
                    "ordinary": used_as_word(tokens) & ~suspect,
                }
            )
            uses = uses.filter(tokens.written(is_word_or_number))
            uses = uses.group_by("lemma", "source").agg(
                pl.col("suspect").sum(), pl.col("ordinary").any(), uses=pl.len()
            )
            counts.append(self._first_sources(uses))
        return counts

    def _first_sources(self, uses: pl.DataFrame) -> pl.DataFrame:
        """Without the sources past the floor, which would only fill the memory. Their uses go to the others' row."""
        kind = "lemma", "ordinary", pl.col("uses") > pl.col("suspect")
        needed = pl.col("source").rank("dense").over(*kind) <= self._least
        uses = uses.with_columns(source=pl.when(needed).then("source"))
        return uses.group_by("lemma", "source").agg(pl.col("suspect", "uses").sum(), pl.col("ordinary").any())

    def _sourced(self, table: str) -> Iterator[pl.DataFrame]:
        """A table with a `document_id`, by shard, with each row's `source`."""
        for part, sources in zip(self._result.parts(table), self._by_shard, strict=True):
            yield part.drop("source", strict=False).join(sources, on="document_id")

    def _common(self, parts: Iterable[pl.DataFrame], *columns: str) -> pl.DataFrame:
        """The values of `columns` that stand beside enough different ones of `source`."""
        pairs = []
        for part in parts:
            pairs.append(part.select(*columns, "source").drop_nulls("source"))
            pairs = [pl.concat(pairs).unique().group_by(columns).head(self._least)]
        return pairs[0].group_by(columns).len().filter(pl.col("len") >= self._least).select(columns)


def _count_uses(words: pl.DataFrame) -> pl.DataFrame:
    return words.group_by("lemma").agg(pl.col("uses", "suspect").sum())


def _lemmas_in(phrases: Iterable[str]) -> set[str]:
    return {word for words in lemmas_of(list(phrases)) for word in words if word[0].isalnum()}


def bases_in(result: Result, phrases: Iterable[str]) -> frozenset[str]:
    """The words of some phrases, as lemmas and as bases."""
    return _with_bases(result, _lemmas_in(phrases))


def _with_bases(result: Result, lemmas: Iterable[str]) -> frozenset[str]:
    """Some lemmas, and the bases that a run's tables have for them."""
    listed = list(lemmas)
    return frozenset([*listed, *result.model.speller.bases(listed)])


def without_any(phrases: pl.Series | Sequence[str | None], words: Collection[str]) -> np.ndarray:
    """For each phrase, whether it has none of some lemmas or bases. A null has none."""
    cut = words_of([phrase or "" for phrase in phrases])
    return np.array([not any(fold(word) in words or lemma(word) in words for word in some) for some in cut], bool)

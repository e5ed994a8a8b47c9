"""The part of a user's lexicon that bears on a corpus."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import polars as pl

from termloom._english.words import COMMON_WORD, zipf
from termloom._text.analyse import lemmas_of
from termloom._text.spelling import Speller

NO_LEXICON = pl.DataFrame(schema=dict.fromkeys(("entry", "concept_id", "concept_group", "form"), pl.String))
_AT_ONCE = 100_000


def forms_of(phrases: Sequence[str], speller: Speller) -> list[str]:
    """Each phrase's bases, parted by spaces. An entry such as ALL stands for the acronym alone, never for the word."""
    forms = []
    for phrase, words in zip(phrases, lemmas_of(phrases), strict=True):
        spells_a_word = phrase.isupper() and len(phrase) <= 5 and zipf(phrase.lower()) >= COMMON_WORD
        forms.append(phrase if spells_a_word else " ".join(speller.bases(words)))
    return forms


def relevant_entries(
    entries: pl.DataFrame, speller: Speller, bases: Collection[str], stoplist: Collection[str]
) -> tuple[pl.DataFrame, list[str]]:
    """The entries that could occur in a corpus with these `bases`, each with its `form`; and any warnings.

    `entries` has `entry`, `concept_id` and `concept_group`. Synonyms are kept too, for the sake of new documents.
    """
    forms = [form for part in entries.iter_slices(_AT_ONCE) for form in forms_of(part["entry"].to_list(), speller)]
    entries = entries.with_columns(form=pl.Series(forms))
    entries = entries.filter(pl.col("form").str.len_chars() > 1, ~pl.col("form").is_in(list(stoplist)))
    known = pl.element().is_in(pl.Series(list(bases), dtype=pl.String).implode())
    entries = entries.with_columns(
        possible=pl.col("form").str.to_lowercase().str.split(" ").list.eval(known).list.all()
    )

    concepts = entries.filter("possible").group_by("form").agg(pl.col("concept_id").n_unique())
    warnings = []
    if ambiguous := concepts.filter(pl.col("concept_id") > 1).height:
        warnings.append(f"Lexicon entries that name several concepts, and took the first: {ambiguous:,}.")

    entries = entries.unique("form", keep="first", maintain_order=True)
    synonym = pl.col("possible").any().over("concept_id") & pl.col("concept_id").is_not_null()
    return entries.filter(pl.col("possible") | synonym).drop("possible"), warnings

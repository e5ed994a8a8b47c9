"""From counted spellings to groups of variants, with the user's lexicon and splits."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from termloom._abbreviations.integration import names_a_thing
from termloom._abbreviations.names import sense_key, spelled_out
from termloom._settings.presets import TermMethod
from termloom._terms.c_value import c_values
from termloom._terms.normalise import NORMALISERS, Normaliser
from termloom._terms.phrase_array import PhraseArray
from termloom._terms.spellings import COUNTS
from termloom._terms.splits import Outcome, Split, apply_splits, readings
from termloom._text.spelling import Speller


@dataclass
class Groups:
    # A row for each form: `form`, `written`, `words`, `abbreviated`, `group`, `reason`, `c_value`, `size` and COUNTS.
    forms: pl.DataFrame
    concepts: pl.DataFrame  # `group`, `concept_id` and `concept_group`, for the groups in the lexicon
    listed: set[int]  # long forms, the lexicon's entries and split phrases: these need no score
    splits: Outcome

    def of_rows(self, rows: Mapping[str, int]) -> dict[str, int]:
        """For each phrase with a row of `forms`, its group."""
        return {phrase: self.forms["group"][row] for phrase, row in rows.items()}


def sense_forms(senses: pl.DataFrame, counts: pl.DataFrame) -> pl.DataFrame:
    """The senses that could be terms, each with whether it is `used`; the most used first.

    The others are there for the sake of new documents, which may abbreviate a term that these only spell out.
    """
    columns = "acronym", "long_form", "words", "type"
    used = counts.sort("frequency", descending=True, maintain_order=True).select(*columns, used=True)
    table = pl.concat([used, senses.select(*columns, used=False)]).drop_nulls("words")
    return table.filter(names_a_thing(table))


def group_forms(
    spellings: pl.DataFrame,
    senses: pl.DataFrame,
    speller: Speller,
    frequency: Mapping[str, int],
    stoplist: Collection[str],
    lexicon: pl.DataFrame,
    splits: Sequence[Split],
    method: TermMethod,
    typos: Sequence[str],
) -> Groups:
    """Group the candidates' `spellings`, the `senses` and the `lexicon`. `frequency` counts bases.

    A form is written as it mostly is, but with one of the `typos` only if it is never spelt right.
    """
    misspelt = pl.col("written").str.contains_any(pl.lit(list(typos), pl.List(pl.String)), ascii_case_insensitive=True)
    spellings = spellings.sort(misspelt, "count", "form", "written", descending=[False, True, False, False])
    senses = senses.filter(pl.col("used") | pl.col("words").is_in(spellings["form"].implode()))
    senses = senses.with_columns(key=pl.Series(list(map(sense_key, senses["words"])), dtype=pl.String))
    long_forms = senses.filter("used").select(form="words", written="long_form")
    acronyms = senses.select(form="key", written="acronym")
    known = pl.concat([spellings, long_forms, acronyms, lexicon.select("form", written="entry")], how="diagonal")
    unused = senses.filter(~pl.col("used")).join(senses.filter("used"), on=["key", "acronym"], how="anti")
    in_use = known.join(
        unused, left_on=["form", "written"], right_on=["key", "acronym"], how="anti", maintain_order="left"
    )
    split_forms = readings(splits, in_use, speller)
    named = [(forms[0], phrase) for phrase, forms in split_forms.items()]
    forms = (
        pl.concat([known, pl.DataFrame(named, long_forms.schema, orient="row")], how="diagonal")
        .filter(pl.col("form") != "")
        .group_by("form", maintain_order=True)
        .agg(pl.col("written").first(), pl.col(*COUNTS).sum())
    )
    forms = forms.with_columns(words=_spelled_out(forms["form"]))
    forms = forms.with_columns(abbreviated=pl.col("form") != pl.col("words"))

    words = PhraseArray.of(forms["words"])
    normaliser = NORMALISERS[method.variant_key](words, frequency, stoplist)
    keys: list[Hashable] = normaliser.keys(words).hashes().tolist()
    _join_unresolved_twins(keys, forms)
    reasons = _apply_concepts(keys, forms, lexicon)
    outcome = apply_splits(splits, split_forms, forms, keys, speller)

    numbers: dict[Hashable, int] = {}
    group = pl.Series([numbers.setdefault(key, len(numbers)) for key in keys], dtype=pl.Int64)
    forms = _with_c_values(forms.with_columns(group=group, reason=reasons), words, normaliser)
    concepts = lexicon.join(forms.select("form", "group"), on="form", maintain_order="left")
    concepts = concepts.unique("group", keep="first", maintain_order=True)
    spelled = pl.concat([long_forms["form"], senses.filter(pl.col("words").str.contains(" "))["words"]])
    listed = {*forms.filter(pl.col("form").is_in(spelled.implode()))["group"], *concepts["group"]}
    listed |= {group[row] for row in outcome.parted.values()}
    return Groups(forms, concepts.select("group", "concept_id", "concept_group"), listed, outcome)


def _spelled_out(forms: pl.Series) -> pl.Series:
    """Each form's words. Few hold the key of a sense, and the others are their own."""
    rows = forms.str.contains(sense_key(""), literal=True).arg_true()
    words = [" ".join(spelled_out(form.split(" "))) for form in forms.gather(rows).to_list()]
    return forms.clone().scatter(rows, pl.Series(words, dtype=pl.String))


def _join_unresolved_twins(keys: list[Hashable], forms: pl.DataFrame) -> None:
    """Where "PET scan" has its acronym resolved in some notes and not in others, it is still one term.

    An acronym keeps its sense within one phrase, so this needs the resolved ones to agree.
    """
    phrases = (
        forms["form", "written", "words", "abbreviated"].with_row_index("row").filter(pl.col("form").str.contains(" "))
    )
    phrases = phrases.with_columns(pl.col("written").str.to_lowercase())
    resolved = phrases.filter("abbreviated").filter(pl.col("words").n_unique().over("written") == 1)
    twins = phrases.filter(~pl.col("abbreviated")).join(resolved, on="written")
    replaced = {keys[row]: keys[other] for row, other in twins.sort("row")["row", "row_right"].rows()}
    keys[:] = map(replaced.get, keys, keys)


def _apply_concepts(keys: list[Hashable], forms: pl.DataFrame, lexicon: pl.DataFrame) -> pl.Series:
    """Give a concept's synonyms and their variants one key, in `keys`. Two concepts never merge.

    Returns the reason for each form that this moved.
    """
    reasons: list[str | None] = [None] * len(keys)
    entries = lexicon.drop_nulls("concept_id").join(forms.with_row_index("row"), on="form", maintain_order="left")
    concept_of_row = dict(entries["row", "concept_id"].rows())
    concept_of_key = {keys[row]: concept for row, concept in reversed(concept_of_row.items())}
    if concept_of_row:
        for row, key in enumerate(keys):
            if concept := concept_of_row.get(row) or concept_of_key.get(key):
                keys[row], reasons[row] = ("\0concept", concept), "lexicon synonym"
    return pl.Series(reasons, dtype=pl.String)


def _with_c_values(forms: pl.DataFrame, words: PhraseArray, normaliser: Normaliser) -> pl.DataFrame:
    """Add each group's `c_value`, and the `size` of the set of words of its commonest form."""
    groups = (
        forms.with_row_index("row")
        .group_by("group", maintain_order=True)
        .agg(pl.col("row").get(pl.col("count").arg_max()), pl.col("longest").sum())
    )
    sets = normaliser.sets(words.select(groups["row"].to_numpy()))
    return forms.with_columns(
        c_value=pl.Series(c_values(sets, groups["longest"].to_numpy())).gather(forms["group"]),
        size=pl.Series(np.diff(sets.bounds), dtype=pl.Int64).gather(forms["group"]),
    )

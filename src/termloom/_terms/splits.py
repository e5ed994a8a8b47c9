"""The user's splits: variants that are to be terms of their own."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from termloom._settings.edits import Edits, spelling_key
from termloom._terms.lexicon import forms_of
from termloom._text.analyse import lemmas_of
from termloom._text.spelling import Speller


class Split(NamedTuple):
    phrase: str
    also_merged: bool  # a merge names it too


@dataclass
class Outcome:
    """What became of the splits. Rows are those of the table of forms."""

    parted: dict[str, int] = field(default_factory=dict)  # a row of each phrase that now has a group of its own
    unmerged: dict[str, int] = field(default_factory=dict)  # a row of each phrase that only a merge joins to another
    alone: list[str] = field(default_factory=list)  # the parted phrases that had no other variant to leave
    inseparable: list[str] = field(default_factory=list)


def splits_of(edits: Edits) -> list[Split]:
    """All of the edits that the dictionary depends on."""
    if not edits.split:
        return []
    merged = lemmas_of([phrase for group in edits.merge for phrase in group])
    return [Split(phrase, words in merged) for phrase, words in zip(edits.split, lemmas_of(edits.split), strict=True)]


def readings(splits: Sequence[Split], spellings: pl.DataFrame, speller: Speller) -> dict[str, list[str]]:
    """The forms that each split phrase has in the corpus: one for each sense of any acronym in it."""
    phrases = [split.phrase for split in splits]
    found = {}
    for phrase, plain_form in zip(phrases, forms_of(phrases, speller), strict=True):
        exact = spellings.filter(pl.col("written") == phrase)
        any_case = spellings.filter(pl.col("written").str.to_lowercase() == spelling_key(phrase))
        seen = exact if exact.height else any_case
        found[phrase] = seen["form"].unique(maintain_order=True).to_list() or [plain_form]
    return found


def apply_splits(
    splits: Sequence[Split],
    forms_read: dict[str, list[str]],
    forms: pl.DataFrame,
    keys: list[Hashable],
    speller: Speller,
) -> Outcome:
    """Give each split phrase's forms a key of their own, in `keys`.

    `forms` has `form`, `written`, `words` and `count`, commonest first, and `keys` has a key for each of its rows.
    """
    outcome = Outcome()
    if not splits:
        return outcome
    row_of = {form: row for row, form in enumerate(forms["form"])}
    members = defaultdict(list)
    for row, key in enumerate(keys):
        members[key].append(row)
    natural = list(keys)

    for phrase, also_merged in splits:
        rows = [row_of[form] for form in forms_read[phrase] if form]
        if not rows:
            continue
        group = [other for row in rows for other in members[natural[row]]]
        leads = rows[0] == group[0]
        spelled_out = forms["form"][rows[0]] == forms["words"][rows[0]]
        if leads and also_merged and spelled_out:
            outcome.unmerged[phrase] = rows[0]
        elif leads and spelled_out and spelling_key(forms["written"][rows[0]]) != spelling_key(phrase):
            outcome.inseparable.append(phrase)
        else:
            # A long form takes its acronym along, unless that would leave nothing to be split from.
            with_acronyms = [row for row in group if forms["words"][row] == forms["words"][rows[0]]]
            if spelled_out and len(with_acronyms) < len(group):
                rows = with_acronyms
            for row in rows:
                keys[row] = ("\0split", forms_read[phrase][0])
            outcome.parted[phrase] = rows[0]
            was_taken_for_typo = any(speller.corrections.get(word) == word for word in lemmas_of([phrase])[0])
            left_behind = [row for row in group if row not in rows and forms["count"][row]]
            if not left_behind and not was_taken_for_typo:
                outcome.alone.append(phrase)
    return outcome

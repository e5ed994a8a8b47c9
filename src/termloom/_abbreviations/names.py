"""What the spellings of a short form, and the wordings of a long form, have in common."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

import polars as pl
import Stemmer

from termloom._english.lists import word_list

_KEY_MARK = "="  # it is a token of its own in any text, so no word starts with it


def singular(short_form: str) -> str:
    is_plural = short_form.endswith("s") and re.fullmatch(r".*[A-Z0-9].*[A-Z0-9]s", short_form)
    return short_form[:-1] if is_plural else short_form


@lru_cache(maxsize=1 << 16)
def squeezed(short_form: str) -> str:
    """Without dots, spaces and inner hyphens: "b.i.d." is bid, and "IL-2" is IL2."""
    return short_form if short_form.isalnum() else re.sub(r"[.\s]|(?<=\w)[-‐‑–]", "", short_form)


@lru_cache(maxsize=1 << 16)
def name_of(short_form: str) -> str:
    """What a short form is looked up by, whatever its case."""
    return squeezed(short_form).lower()


def names_of(short_forms: pl.Series) -> pl.Series:
    """The `name_of` each. Most are plain letters and digits, which need only their case changed."""
    odd = short_forms.str.contains("[^A-Za-z0-9]").arg_true()
    return short_forms.str.to_lowercase().scatter(
        odd, pl.Series(map(name_of, short_forms.gather(odd)), dtype=pl.String)
    )


def meaning(bases: Iterable[str]) -> str:
    """What spellings of one long form share, whatever their order, spacing and endings."""
    return _letters_of_stems(tuple(bases))


@lru_cache(maxsize=1 << 16)
def _letters_of_stems(bases: tuple[str, ...]) -> str:
    return "".join(sorted("".join(map(stem, bases))))


@lru_cache(maxsize=1 << 16)
def stem(base: str) -> str:
    """What a word adds to a `meaning`."""
    if base in word_list("grammar.function_words") and base != "a":
        return ""
    return Stemmer.Stemmer("english", 0).stemWord(base)


@lru_cache(maxsize=1 << 16)
def sense_key(words: str) -> str:
    """The base that an abbreviation has once it is resolved, given its long form's bases. EKG and ECG share one."""
    return _KEY_MARK + "_".join(word for word in words.split(" ") if word != "_")


def spelled_out(bases: Sequence[str]) -> list[str]:
    """The bases of a phrase, with each sense's key replaced by its long form's. "HIV virus" has "virus" once."""
    if _KEY_MARK not in "".join(bases):
        return list(bases)
    words: list[str] = []
    after_key = False
    for base in bases:
        is_key = len(base) > 1 and base[0] == _KEY_MARK
        own = base[1:].split("_") if is_key else [base]
        repeats = (is_key or after_key) and words[-1:] == own[:1]
        words += own[1:] if repeats else own
        after_key = is_key
    return words

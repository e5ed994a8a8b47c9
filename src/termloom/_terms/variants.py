"""Why a variant belongs to its term, in words that users can check."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache

import polars as pl

from termloom._english.lists import word_list
from termloom._english.words import fold, lemma
from termloom._text.analyse import words_of
from termloom._text.spelling import Speller

PREFERRED = "preferred form"


def count_variants(spans: pl.DataFrame) -> pl.DataFrame:
    """The `frequency` of each `key`, `variant` and `form` among spans with their `text`."""
    variant = pl.col("text").str.replace_all(r"\s+", " ")
    written = pl.when(~pl.col("in_abbreviation")).then("text")  # CHF is no spelling of "heart failure"
    by_text = spans.group_by("key", "form", text=written).agg(frequency=pl.len())  # far fewer rows for the pattern
    return by_text.group_by("key", "form", variant=variant).agg(pl.col("frequency").sum())


def explain_variants(
    counts: pl.DataFrame, entries: pl.DataFrame, forms: pl.DataFrame, speller: Speller, corrections: pl.DataFrame
) -> pl.DataFrame:
    """A row for each `key` and `variant` in lower case, with its `frequency` and the `reason` that it belongs.

    `counts` comes from `count_variants`. The others are tables of the dictionary and words stages.
    """
    variants = (
        counts.sort("frequency", descending=True, maintain_order=True)
        .group_by("key", folded=pl.col("variant").str.to_lowercase(), maintain_order=True)
        .agg(pl.col("variant", "form").first(), pl.col("frequency").sum())
    )
    own = forms.unique("key", keep="first").select("key", own_form="form", own_words="words")
    table = variants.select("variant", "folded").hstack(forms[variants["form"]]).with_row_index()
    table = table.join(own, on="key", maintain_order="left").join(
        entries["key", "term"], on="key", maintain_order="left"
    )
    table = table.filter(pl.col("folded") != pl.col("term").str.to_lowercase())

    corrected = dict(corrections["lemma", "reason"].rows())
    base_of = cache(lambda word: speller.bases([lemma(word)])[0])
    reasons = [PREFERRED] * variants.height
    spellings = zip(words_of(table["variant"].to_list()), words_of(table["term"].to_list()), strict=True)
    for row, (variant, preferred) in zip(table.iter_rows(named=True), spellings, strict=True):
        why = []
        if row["form"] != row["own_form"] and (row["form"] != row["words"] or row["own_form"] != row["own_words"]):
            why.append("acronym")
        why += _rewording(row["words"].split(" "), row["own_words"].split(" "), row["reason"])
        why += _respelling(variant, preferred, base_of, corrected)
        reasons[row["index"]] = ", ".join(dict.fromkeys(why)) or "punctuation"
    return variants.select("key", "frequency", variant="folded", reason=pl.Series(reasons, dtype=pl.String))


def _rewording(words: Sequence[str], preferred: Sequence[str], imposed: str | None) -> list[str]:
    """How two lists of bases differ. `imposed` is the reason to give if a lexicon joined them."""
    if words == preferred:
        return []
    if "".join(words) == "".join(preferred):
        return ["spacing"]
    small = word_list("grammar.function_words")
    ours, theirs = [word for word in words if word not in small], [word for word in preferred if word not in small]
    if sorted(ours) == sorted(theirs):
        return ["word order" if ours != theirs else "small words"]
    if imposed:
        return [imposed]
    if any(map(str.isdigit, set(ours) ^ set(theirs))):
        return ["numerals"]
    if len(ours) != len(theirs):
        return ["rewording"]
    same_order = [word[:3] for word in ours] == [word[:3] for word in theirs]
    return ["derivation"] if same_order else ["derivation", "word order"]


def _respelling(
    words: Sequence[str], preferred: Sequence[str], base_of: Callable[[str], str], corrected: Mapping[str, str]
) -> list[str]:
    """How the words that two spellings share differ. `corrected` has the reason for each lemma that was corrected."""
    by_base = {base_of(word): word for word in preferred}
    reasons = []
    for word in words:
        other = by_base.get(base_of(word), word)
        if lemma(word) != lemma(other):
            reasons.append(corrected.get(lemma(word)) or corrected.get(lemma(other)) or "spelling")
        elif word.lower() != other.lower():
            reasons.append("spelling" if fold(word) == fold(other) else "inflection")
    return reasons

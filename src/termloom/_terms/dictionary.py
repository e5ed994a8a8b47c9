"""Choosing the terms among groups of variants, and giving each a key and a name."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

import polars as pl

from termloom._english.lists import word_list
from termloom._settings.edits import unmatched
from termloom._settings.presets import TermMethod
from termloom._settings.terms import TermSettings
from termloom._terms.features import features_of
from termloom._terms.grouping import Groups
from termloom._terms.hierarchy import broader_terms
from termloom._terms.keys import distinct_keys
from termloom._terms.scoring import below_floor_if_fragment, kind_factor, opens_freely, termhood
from termloom._terms.spellings import COUNTS
from termloom._terms.synonyms import by_wording
from termloom._text.analyse import lemmas_of

_USUAL_FREQUENCY, _USUAL_SCORE = 2, 1.0
_MANY_NOTES, _SCORE_IN_MANY_NOTES = 5, 0.4
_FEWEST_HEADINGS = _FEWEST_SET_USES = 3


class Dictionary(NamedTuple):
    """The tables of the dictionary stage."""

    entries: pl.DataFrame
    forms: pl.DataFrame
    broader: pl.DataFrame
    alike_pairs: pl.DataFrame
    unmerged: pl.DataFrame
    private_warnings: list[str]


def shortlist(
    groups: Groups, settings: TermSettings, method: TermMethod, kinds_of: Callable[[list[str]], pl.Series]
) -> pl.DataFrame:
    """The rows of `groups.forms` that are worth looking up in the corpus, each with its group's `kind`.

    A group's own form comes first.
    """
    users = pl.col("group").is_in([*groups.concepts["group"], *groups.of_rows(groups.splits.parted).values()])
    listed = pl.col("group").is_in(groups.listed)
    common = pl.col("count").sum().over("group") >= (settings.min_frequency or _USUAL_FREQUENCY)
    if method.variant_key == "stem set":
        several_words = pl.col("size") > 1
    else:  # "follow-up" is one word; an acronym has as many as its long form
        spaced = pl.col("written").str.contains(" ") | (listed & pl.col("words").str.contains(" "))
        several_words = spaced.first().over("group")
    forms = groups.forms.with_columns(several_words=several_words)
    forms = forms.filter(users | listed | (common & ~_weakly_modified(forms)))
    bare_acronym = pl.col("abbreviated") & ~pl.col("form").str.contains(" ")
    forms = forms.sort("group", bare_acronym, "count", descending=[False, False, True], maintain_order=True)

    own = forms.unique("group", keep="first", maintain_order=True)
    forms = forms.join(own.select("group", kind=kinds_of(own["words"].to_list())), on="group", maintain_order="left")
    one_word_is_enough = pl.col("kind").is_not_null() if settings.single_words is None else settings.single_words
    return forms.filter(users | pl.col("several_words") | one_word_is_enough)


def _weakly_modified(forms: pl.DataFrame) -> pl.Series:
    """Forms such as "last visit". "Menstrual period" seldom stands without "last", so that is a set phrase."""
    first, rest = (pl.col("words").str.splitn(" ", 2).struct[at] for at in range(2))
    table = forms.select("count", first=first, rest=rest)
    weak = pl.col("first").is_in(word_list("terms.weak_modifiers")) & pl.col("rest").is_not_null()
    rests = pl.col("words").is_in(table.filter(weak)["rest"].implode())
    totals = forms.select("words", "count").filter(rests).group_by(rest="words").agg(rest_count=pl.sum("count"))
    table = table.join(totals, on="rest", how="left", maintain_order="left")
    is_set = (pl.col("count") >= _FEWEST_SET_USES) & (2 * pl.col("count") > pl.col("rest_count").fill_null(0))
    return table.select(weak & ~is_set).to_series()


def choose_terms(
    groups: Groups,
    forms: pl.DataFrame,
    counts: pl.DataFrame,
    frequency: Mapping[str, int],
    documents: int,
    in_notes: bool,
    settings: TermSettings,
    method: TermMethod,
) -> Dictionary:
    """`forms` is the shortlist, and `counts` what looking it up found, by `group`. `frequency` counts bases.

    `in_notes` says that the documents are clinical notes, and not papers or other technical text.
    """
    found = (
        forms.group_by("group", maintain_order=True)
        .agg(pl.col("written", "form", "words", "c_value", "kind").first(), pl.col(*COUNTS).sum())
        .join(counts, on="group", maintain_order="left")
        .join(groups.concepts.with_columns(in_lexicon=True), on="group", how="left", maintain_order="left")
        .with_columns(
            listed=pl.col("group").is_in(groups.listed),
            split=pl.col("group").is_in(list(groups.of_rows(groups.splits.parted).values())),
        )
    )
    if method.score == "c_value":
        found = found.with_columns(unweighted="c_value")
    else:
        found = found.with_columns(unweighted=termhood(features_of(found, groups.forms, frequency)))
        if in_notes:
            found = found.with_columns(pl.col("unweighted") * kind_factor())
        found = found.with_columns(unweighted=below_floor_if_fragment(pl.col("unweighted")))
    idf = (documents / pl.col("document_frequency")).log10() if settings.idf else pl.lit(1.0)
    terms = (
        found.with_columns(pl.col("c_value").round(6), score=(pl.col("unweighted") * idf).round(6))
        .filter(_is_frequent(settings, method), _scores_well(settings, method, in_notes))
        .sort("score", "frequency", "written", "form", descending=[True, True, False, False])
    )
    in_lexicon = pl.col("in_lexicon").fill_null(False) if settings.lexicon else pl.lit(None, pl.Boolean)
    terms = terms.with_columns(key=_keys(terms), term=_distinct_names(terms), in_lexicon=in_lexicon)

    ranks = terms.select("group", "key", "split").with_row_index("rank")
    forms = forms.join(ranks, on="group", maintain_order="left").sort("rank", maintain_order=True)
    unmerged = pl.DataFrame(
        list(groups.of_rows(groups.splits.unmerged).items()), {"phrase": pl.String, "group": pl.Int64}, orient="row"
    )
    unmerged = unmerged.join(ranks, on="group", how="left", maintain_order="left")
    return Dictionary(
        terms,
        forms,
        broader_terms(terms, forms.reverse().sort("split", maintain_order=True)),
        by_wording(forms, terms),
        unmerged,
        _split_warnings(groups, set(terms["group"])),
    )


def _is_frequent(settings: TermSettings, method: TermMethod) -> pl.Expr:
    least = settings.min_frequency or _USUAL_FREQUENCY
    if method.counts_headings:
        enough = pl.col("frequency") >= least
    else:
        mostly_heading = (pl.col("headings") >= _FEWEST_HEADINGS) & (pl.col("headings") >= pl.col("body"))
        enough = (pl.col("body") >= least) & (
            ~mostly_heading | pl.col("kind").is_in(["problem", "drug", "test"]).fill_null(False)
        )
    users = pl.col("in_lexicon").is_not_null() | pl.col("split")
    return (pl.col("frequency") >= (settings.min_frequency or 1)) & (enough | users)


def _scores_well(settings: TermSettings, method: TermMethod, in_notes: bool) -> pl.Expr:
    if settings.min_score is None:
        clinical_word = pl.col("kind").is_not_null() & ~pl.col("words").str.contains(" ")  # "pain" is common anywhere
        clinical_word &= pl.col("whole") > 0  # unlike the "deferens" of "vas deferens"
        widespread = pl.lit(in_notes) & (pl.col("document_frequency") >= _MANY_NOTES)
        widespread &= pl.col("kind").is_not_null() | ~opens_freely()  # "first metatarsal", but not "second portion"
        floor = pl.when(widespread).then(_SCORE_IN_MANY_NOTES).otherwise(_USUAL_SCORE)
        return pl.col("listed") | clinical_word | (pl.col("unweighted") >= floor)
    if method.score == "c_value":  # as FlexiTerm reads its threshold
        return pl.col("split") | (pl.col("unweighted") > settings.min_score)
    return pl.col("split") | (pl.col("score") >= settings.min_score)


def _keys(terms: pl.DataFrame) -> pl.Series:
    """A split term goes by its own spelling, or it would have the key of the term that it left."""
    phrases = terms["words"].to_list()
    split = terms["split"].arg_true().to_list()
    for at, words in zip(split, lemmas_of(terms["written"].gather(split).to_list()), strict=True):
        phrases[at] = " ".join(words)
    return pl.Series(distinct_keys(phrases, set(split)), dtype=pl.String)


def _distinct_names(terms: pl.DataFrame) -> pl.Series:
    """Terms that are written alike differ in the sense of an acronym. Each such name says which it has."""
    shared = pl.len().over(pl.col("written").str.to_lowercase()) > 1
    explained = pl.format("{} ({})", "written", "words")
    names = terms.select(
        name=pl.when(shared & (pl.col("form") != pl.col("words"))).then(explained).otherwise("written")
    )
    repeat = pl.int_range(pl.len()).over(pl.col("name").str.to_lowercase())
    return names.select(
        pl.when(repeat > 0).then(pl.format("{} ({})", "name", repeat + 1)).otherwise("name")
    ).to_series()


def _split_warnings(groups: Groups, chosen: set[int]) -> list[str]:
    warnings = []
    for phrase, group in groups.of_rows(groups.splits.parted).items():
        if group not in chosen:
            warnings.append(unmatched("term", phrase))
        elif phrase in groups.splits.alone:
            warnings.append(f"Nothing was split off, since this is no variant of another term: {phrase}.")
    why = "it differs from its term only in number, hyphens or British and American spelling"
    return warnings + [f"Nothing was split off, since {why}: {phrase}." for phrase in groups.splits.inseparable]

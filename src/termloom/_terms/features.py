"""The named features of a group of variants from which its score is computed."""

from __future__ import annotations

from collections.abc import Mapping

import polars as pl

from termloom._english.lists import word_list
from termloom._english.words import zipf

_RARE = 2.5  # the Zipf frequency below which the general list says little
FRAGMENT = 0.06  # a phrase that has an edge of its own less often than this is part of a longer one
_USES = pl.col("body").clip(1)


def _share(count: str) -> pl.Expr:
    return pl.col(count) / pl.col("count").clip(1)


FEATURES = {
    "constant": pl.lit(1.0),
    # How it is used.
    "log_frequency": _USES.log(),
    "log_documents": pl.col("document_frequency").log(),
    "seen_once": _USES == 1,
    "log_free_edge": ((pl.min_horizontal("opens", "closes") + 0.5) / (_USES + 0.5)).clip(upper_bound=1).log(),
    "whole_phrase": _share("whole"),
    "closes_phrase": _share("closes"),
    "never_whole": pl.col("whole") == 0,
    "fragment": pl.min_horizontal("opens", "closes") < FRAGMENT * pl.col("count"),
    "has_acronym": pl.col("listed") & (pl.col("whole") >= 0.1 * _USES),
    # Its grammar.
    "opens_with_adjective": _share("adjectival"),
    "has_participle": _share("participial"),
    "proper_noun": _share("proper"),
    "title_case": pl.col("written").str.contains(r"^(\p{Lu}\p{Ll}+[ -]?)+$"),
    "has_capitals": pl.col("written").str.contains(r"\p{Lu}\p{Lu}"),
    "has_digit": pl.col("written").str.contains(r"\d"),
    "hyphenated": pl.col("written").str.contains("-"),
    "prepositional": pl.col("prepositional"),
    "fixed_prepositional": (pl.col("prepositional") & (_USES >= 3)) * (_USES / pl.col("rarest")).clip(upper_bound=1),
    "three_words": pl.col("length") >= 3,
    "further_words": pl.col("length").clip(3, 6) - 3,
    # Its words. Specificity is log10 of how much commoner a word is here than in general English, from 0 to 3.
    "mean_specificity": pl.col("specificity"),
    "least_specificity": pl.col("least_specific"),
    "last_specificity": pl.col("last_specific"),
    "general_frequency": pl.col("general") - 4,
    "unlisted_words": pl.col("unlisted"),  # specificity overrates names, codes and typos
    "only_symbols": pl.col("symbols"),
    "vague_head": pl.col("vague"),
    "grading_modifier": pl.col("graded"),
    "log_cohesion": (_USES / pl.col("rarest").clip(1)).clip(upper_bound=1).log(),
    # Its family of related candidates.
    "log_narrower": pl.col("narrower").log1p(),
    "log_continuations": pl.col("continuations").log1p(),
    "log_same_head": pl.col("same_head").log1p(),
    "log_same_first": pl.col("same_first").log1p(),
    "first_modifies_anything": (pl.col("same_first") / pl.col("first_uses").clip(1)).clip(upper_bound=1),
    "head_takes_anything": (pl.col("same_head") / pl.col("head_uses").clip(1)).clip(upper_bound=1),
    "first_is_a_thing": (pl.col("first_closes") / pl.col("first_count").clip(1)).clip(upper_bound=1),
}


def features_of(groups: pl.DataFrame, candidates: pl.DataFrame, frequency: Mapping[str, int]) -> pl.DataFrame:
    """FEATURES, and whether each group is `one_word`.

    `groups` has each one's `words` and `written` form, its COUNTS, and what looking it up counted. `candidates`
    has the `words` and COUNTS of every form in the corpus, and `frequency` counts bases.
    """
    table = _with_family(groups.hstack(_word_evidence(groups["words"], frequency)), candidates)
    return table.select(**FEATURES, one_word=pl.col("length") == 1).cast(dict.fromkeys(FEATURES, pl.Float64))


def _with_family(groups: pl.DataFrame, candidates: pl.DataFrame) -> pl.DataFrame:
    """How many candidates extend each phrase on either side, or share its first or last word."""
    words = pl.col("words")
    first, without_first = (words.str.splitn(" ", 2).struct[at] for at in range(2))
    last = words.str.split(" ").list.last()
    without_last = words.str.strip_suffix(last).str.strip_suffix(" ")
    candidates = candidates.select("words", "count", "closes")
    longer = candidates.filter(pl.col("words").str.contains(" "), pl.col("closes") > 0)
    pairs = longer.filter(pl.col("words").str.count_matches(" ", literal=True) == 1)
    alone = candidates.filter(~pl.col("words").str.contains(" "))
    tables = {
        "words": [
            longer.group_by(words=without_first).agg(narrower=pl.len()),
            longer.group_by(words=without_last).agg(continuations=pl.len()),
        ],
        "first": [
            pairs.group_by(first=first).agg(same_first=pl.len(), first_uses=pl.sum("count")),
            alone.group_by(first="words").agg(first_closes=pl.sum("closes")),
        ],
        "last": [pairs.group_by(last=last).agg(same_head=pl.len(), head_uses=pl.sum("count"))],
    }
    groups = groups.with_columns(first=first, last=last)
    for key, some in tables.items():
        for table in some:
            groups = groups.join(table, on=key, how="left", maintain_order="left")
    counted = [name for some in tables.values() for table in some for name in table.columns[1:]]
    return groups.with_columns(pl.col(counted).fill_null(0))


def _word_evidence(phrases: pl.Series, frequency: Mapping[str, int]) -> pl.DataFrame:
    words = pl.DataFrame({"word": phrases.str.split(" ")}).with_row_index().explode("word")
    distinct = words["word"].unique().to_list()
    known = pl.DataFrame(
        [(word, frequency.get(word, 1), zipf(word) if len(word) > 2 and word.isalpha() else 0.0) for word in distinct],
        schema={"word": pl.String, "count": pl.Int64, "zipf": pl.Float64},
        orient="row",
    )
    general = pl.col("zipf").clip(_RARE)
    known = known.with_columns(
        general=general,
        specificity=((pl.col("count") / sum(frequency.values())).log10() + 9 - general).clip(0, 3),
        unlisted=pl.col("zipf") < _RARE,
        symbol=pl.col("word").str.len_chars() < 3,
    )
    words = words.join(known, on="word", maintain_order="left")
    inner = (pl.col("index") == pl.col("index").shift(1)) & (pl.col("index") == pl.col("index").shift(-1))
    link = inner & pl.col("word").is_in([*word_list("terms.prepositions"), "the"])
    words = words.with_columns(link=link.fill_null(False))
    words = words.with_columns(prepositional=pl.col("link").any().over("index")).filter(~pl.col("link"))
    # Rounded, so that the order in which threads add them up cannot matter.
    words = words.with_columns((pl.col("specificity", "general") * 1024).round() / 1024)
    return words.group_by("index", maintain_order=True).agg(
        pl.col("specificity", "general", "unlisted").mean(),
        pl.col("prepositional").first(),
        least_specific=pl.col("specificity").min(),
        last_specific=pl.col("specificity").last(),
        rarest=pl.col("count").min(),
        first_count=pl.col("count").first(),
        vague=pl.col("word").last().is_in(word_list("terms.vague_heads")),
        graded=pl.col("word").first().is_in(word_list("terms.grading")),
        symbols=pl.col("symbol").all(),
        length=pl.len(),
    )

"""How much like a term a group of variants is. A score of 1 is the usual floor."""

from __future__ import annotations

from collections.abc import Mapping

import polars as pl

from termloom._english.lists import word_list
from termloom._english.words import zipf

_RARE = 2.5  # Zipf frequency below which the general list says little
_FRAGMENT = 0.06  # a phrase that has an edge of its own less often than this is part of a longer one


def termhood(groups: pl.DataFrame, frequency: Mapping[str, int]) -> pl.Series:
    """`groups` has each group's `words` and `written` form, the candidates' COUNTS, and what lookups counted."""
    table = groups.hstack(_word_evidence(groups["words"], frequency))
    body = pl.col("body").clip(1)
    edges = ((pl.min_horizontal("opens", "closes") + 0.5) / (body + 0.5)).clip(upper_bound=1)
    fixed_phrase = (body >= 3) * (body / pl.col("rarest")).clip(upper_bound=1)
    evidence = (
        0.6 * body.log()
        + 0.2 * pl.col("document_frequency").log()
        + 0.7 * pl.col("specificity")
        + 0.2 * (pl.col("least_specific") + pl.col("first_specific") + 4 - pl.col("general"))
        + 0.5 * edges.log()
        + 1.3 * (pl.col("listed") & (pl.col("whole") >= 0.1 * body))
        - 1.2 * pl.col("unlisted")  # specificity overrates names, codes and typos
        - 1.0 * pl.col("vague")
        - 0.8 * pl.col("graded")
        - 1.7 * pl.col("symbols")
        - (2.3 - 1.2 * fixed_phrase) * pl.col("prepositional")
        - 1.0 * (pl.col("length") == 1)
        - 0.2 * (pl.col("length").clip(3, 6) - 3)
        - 0.3 * pl.col("written").str.contains(r"^(\p{Lu}\p{Ll}+[ -]?)+$")
        - 0.62
    )
    fragment = (pl.col("whole") == 0) | (pl.min_horizontal("opens", "closes") < _FRAGMENT * pl.col("count"))
    return table.select(
        pl.when(fragment).then((evidence - 3).exp().clip(upper_bound=0.9)).otherwise(evidence.exp())
    ).to_series()


def _word_evidence(phrases: pl.Series, frequency: Mapping[str, int]) -> pl.DataFrame:
    """A word's specificity is log10 of how much commoner it is here than in general English, from 0 to 3."""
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
    words = words.with_columns(
        link=(inner & pl.col("word").is_in([*word_list("terms.prepositions"), "the"])).fill_null(False)
    )
    words = words.with_columns(prepositional=pl.col("link").any().over("index")).filter(~pl.col("link"))
    # Rounded, so that the order in which threads add them up cannot matter.
    words = words.with_columns((pl.col("specificity", "general") * 1024).round() / 1024)
    return words.group_by("index", maintain_order=True).agg(
        pl.col("specificity", "general", "unlisted").mean(),
        pl.col("prepositional").first(),
        least_specific=pl.col("specificity").min(),
        first_specific=pl.col("specificity").first(),
        rarest=pl.col("count").min(),
        vague=pl.col("word").last().is_in(word_list("terms.vague_heads")),
        graded=pl.col("word").first().is_in(word_list("terms.grading")),
        symbols=pl.col("symbol").all(),
        length=pl.len(),
    )

"""Every word of a model or of a report without notes, for someone to read before it is shared."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from termloom._english.words import COMMON_WORD, in_dictionary, zipfs
from termloom._query import Content, Floor, Result
from termloom._query.sharing import withheld_wording

# These hold stems and tokens, which only repeat the words of other columns, or else our own wording.
_DERIVED = (
    "key",
    "broader_key",
    "other_key",
    "meanings",
    "token",
    "neighbour",
    "form",
    "reason",
    "relation",
    "evidence",
)
_WORD = r"[^\W_]+"


def words_of_model(model: Result) -> pl.DataFrame:
    """`model` must be one without notes. Our glossary, which is the same in every model, is left out."""
    stages = model.stages.values()
    tables = {table: stage.read(table) for stage in stages for table in stage.layout.tables if stage.holds(table)}
    tables["senses"] = tables["senses"].filter(pl.col("source").ne_missing("glossary"))
    summaries = [value for stage in stages for value in stage.summary.values()]
    return _word_table([model.edits, *model.settings.values(), model.warnings, *tables.values(), *summaries])


def words_of_report(shared: Content) -> pl.DataFrame:
    return _word_table([*vars(shared).values()])


def withheld_words(floor: Floor) -> pl.DataFrame:
    """Each `word`, term or name of the user's that stays behind, and `why`."""
    names = pl.DataFrame({"word": withheld_wording(floor)}, {"word": pl.String})
    parts = [names.with_columns(why=pl.lit("your own wording, and not known vocabulary")), floor.fitted.withheld()]
    if floor.fitted is not floor:
        parts.append(floor.withheld())
    table = pl.concat(parts).unique("word", keep="first").sort("why", "word", descending=[True, False])
    return table.clear() if floor.keeps_all else table


def _word_table(parts: list[Any]) -> pl.DataFrame:
    """Each `word`, with an `example`, and whether it is `doubtful`. Those come first."""
    table = pl.DataFrame({"example": list(set(_texts_in(parts)))}, {"example": pl.String})
    table = table.with_columns(written=pl.col("example").str.extract_all(_WORD))
    table = table.explode("written", empty_as_null=False).with_columns(word=pl.col("written").str.to_lowercase())
    capitalised = pl.col("written").str.contains(r"^\p{Lu}\p{Ll}")
    words = table.group_by("word").agg(
        pl.col("example").sort_by(~capitalised, pl.col("example").str.len_chars(), "example").first(),
        capitalised=capitalised.any(),
    )
    is_common = pl.Series(zipfs(words["word"].to_list()) > COMMON_WORD)
    is_listed = pl.Series([in_dictionary(word) for word in words["word"]], dtype=pl.Boolean)
    words = words.with_columns(doubtful=pl.col("capitalised") | ~(is_common | is_listed))  # it may be a name
    words = words.sort("doubtful", "capitalised", "word", descending=[True, True, False])
    return words.select("word", "doubtful", "example")


def _texts_in(part: Any) -> Iterator[str]:
    if isinstance(part, str):
        yield part
    elif isinstance(part, pl.DataFrame):
        for column in part.drop(_DERIVED, strict=False).select(pl.col(pl.String)):
            yield from column.drop_nulls()
    elif isinstance(part, Mapping):
        yield from _texts_in([*part.keys(), *part.values()])
    elif isinstance(part, list | tuple):
        for item in part:
            yield from _texts_in(item)

"""Every word of a model or of a report without notes, for someone to read before it is shared."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from termloom._english.words import COMMON_WORD, in_dictionary, zipfs
from termloom._report.content import read_content
from termloom._report.sharing import shareable
from termloom._store.result import Result

_COLUMNS = {"example": pl.String, "where": pl.String}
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
    parts: dict[str, Any] = {"edits": model.edits, "settings": [*model.settings.values()], "warnings": model.warnings}
    for name, stage in model.stages.items():
        parts |= {table: stage.read(table) for table in stage.layout.tables if stage.holds(table)}
        parts[f"{name} summary"] = [*stage.summary.values()]
    parts["senses"] = parts["senses"].filter(pl.col("source").ne_missing("glossary"))
    return _word_table(parts)


def words_of_report(result: Result) -> pl.DataFrame:
    return _word_table(vars(shareable(result, read_content(result))))


def _word_table(parts: Mapping[str, Any]) -> pl.DataFrame:
    """Each `word`, with an `example`, `where` it stands, and whether it is `doubtful`. Those come first."""
    texts = [(text, name) for name, part in parts.items() for text in dict.fromkeys(_texts_in(part))]
    table = pl.DataFrame(texts, _COLUMNS, orient="row")
    table = table.with_columns(written=pl.col("example").str.extract_all(_WORD))
    table = table.explode("written", empty_as_null=False).with_columns(word=pl.col("written").str.to_lowercase())
    capitalised = pl.col("written").str.contains(r"^\p{Lu}\p{Ll}")
    words = table.group_by("word").agg(
        pl.col("example").sort_by(~capitalised, pl.col("example").str.len_chars(), "example").first(),
        pl.col("where").unique().sort().str.join(", "),
        capitalised=capitalised.any(),
    )
    is_common = pl.Series(zipfs(words["word"].to_list()) > COMMON_WORD)
    is_listed = pl.Series([in_dictionary(word) for word in words["word"]], dtype=pl.Boolean)
    words = words.with_columns(doubtful=pl.col("capitalised") | ~(is_common | is_listed))  # it may be a name
    words = words.sort("doubtful", "capitalised", "word", descending=[True, True, False])
    return words.select("word", "doubtful", "example", "where")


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

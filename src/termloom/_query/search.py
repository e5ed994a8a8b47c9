"""Searches of a finished run, for names that need not be its terms."""

from __future__ import annotations

from collections.abc import Mapping

import polars as pl

from termloom._concepts import NAMES, find_reordered
from termloom._errors import TermloomError
from termloom._model import ATTRIBUTES, IS_NAMED, concept_spans, mentions_in, with_attributes
from termloom._query.index import shards_with
from termloom._query.meanings import Meaning, Meanings
from termloom._query.result import Result
from termloom._query.tables import OFFSETS
from termloom._store import StoredShard
from termloom._terms.matching import in_reading_order, with_text
from termloom._terms.search import find_phrases, wordings_of
from termloom._text.sentences import sentences_of

DOUBTFUL = "doubtful"  # a `use` beside those of a concept's spans: the name alone, where it may mean something else
_LONGEST_REORDERED = 4  # words
_COLUMNS = dict.fromkeys(["text", "sentence", "section", *ATTRIBUTES])


def concordance(result: Result, wanted: str | int, exact: bool = False) -> pl.DataFrame:
    """The mentions of a name, or of the term with this id, in reading order.

    A concept's are those that a cohort would have. Another term's are its rows of the mentions table.
    """
    meanings = Meanings(result)
    meaning = meanings.of(wanted, exact) if isinstance(wanted, str) else Meaning()
    terms = (
        {wanted} if not isinstance(wanted, str) else set() if exact or meaning.concept else meanings.terms_of(wanted)
    )
    if not terms:
        return (
            find_meanings(result, {"": meaning})
            .filter(IS_NAMED | (pl.col("use") == DOUBTFUL))
            .select("document_id", OFFSETS, *_COLUMNS)
        )
    if not (words := meanings.words_of_terms(terms)):
        raise TermloomError(f"This run has no term {wanted}. The terms table has their ids.")

    def find(shard: StoredShard) -> pl.DataFrame:
        found = mentions_in(shard, pl.col("term_id").is_in(terms))
        return in_context(found, shard).select("document_id", OFFSETS, *_COLUMNS)

    return pl.concat(result.map_shards(find, only=shards_with(result, words) or [0]))


def find_meanings(result: Result, meanings: Mapping[str, Meaning]) -> pl.DataFrame:
    """The mentions of some names in reading order, each with its name as `phrase`, and its `concept` and `use`.

    Their tokens `first` to `stop` are numbered as if the run were one text.
    """
    concepts = _pairs({phrase: one.concepts for phrase, one in meanings.items()}, "concept")
    words = _pairs({phrase: one.words for phrase, one in meanings.items()}, "key").with_columns(use=pl.lit(NAMES))
    doubtful = _pairs({phrase: one.doubtful for phrase, one in meanings.items()}, "key")
    words = pl.concat([words, doubtful.with_columns(use=pl.lit(DOUBTFUL))])
    reordered = {phrase: one.words[:1] for phrase, one in meanings.items() if _may_be_reordered(one)}
    turning = _pairs(reordered, "key").with_columns(use=pl.lit(NAMES))
    with_words = {*shards_with(result, words["key"]), *shards_with(result, turning["key"], any_order=True)}

    def find(shard: StoredShard) -> pl.DataFrame:
        parts = [_NO_SPANS]
        if concepts.height:
            parts.append(concept_spans(shard, concepts["concept"]).join(concepts, on="concept", maintain_order="left"))
        if words.height and shard.number in with_words:
            distinct = words.select("key", words="key").unique(maintain_order=True)
            spans = find_phrases(shard.tokens, distinct, shard.model.hyphenated_denials["words"].to_list())
            parts.append(spans.join(words, on="key", maintain_order="left"))
            if turning.height:
                spans = find_reordered(shard.tokens, turning["key"].unique(maintain_order=True).to_list())
                parts.append(spans.join(turning, on="key", maintain_order="left"))
        return _described(in_reading_order(parts).select(_NO_SPANS.columns), shard)

    numbers = range(len(result.shards)) if concepts.height else sorted(with_words) or [0]
    return pl.concat(result.map_shards(find, only=numbers))


_NO_SPANS = pl.DataFrame(
    schema=dict.fromkeys(("document", "first", "stop", "start", "end"), pl.Int32())
    | {"section": pl.UInt8(), "in_abbreviation": pl.Boolean()}
    | dict.fromkeys(("phrase", "concept", "use"), pl.String())
)


def _pairs(lists: Mapping[str, list[str]], column: str) -> pl.DataFrame:
    rows = [(phrase, one) for phrase, some in lists.items() for one in some]
    return pl.DataFrame(rows, {"phrase": pl.String, column: pl.String}, orient="row")


def _may_be_reordered(meaning: Meaning) -> bool:
    return meaning.any_order and bool(meaning.words) and 1 <= meaning.words[0].count(" ") < _LONGEST_REORDERED


def _described(spans: pl.DataFrame, shard: StoredShard) -> pl.DataFrame:
    """Some spans as mentions. Of those for one name that hold each other and read alike, the longest is kept."""
    if spans.is_empty():  # so that the shard's text is not read
        texts = dict.fromkeys(("text", "wording", "document_id", "sentence"), pl.String())
        empty = pl.DataFrame(schema={**spans.schema, **ATTRIBUTES, **texts, "first": pl.Int64(), "stop": pl.Int64()})
        return empty.select(sorted(empty.columns))
    found = with_attributes(spans, shard)

    def is_longest(*alike: str | pl.Expr) -> pl.Expr:
        return pl.col("stop") > pl.col("stop").cum_max().shift(fill_value=0).over("phrase", *alike)

    flags = [name for name, kind in ATTRIBUTES.items() if kind == pl.Boolean and name != "in_abbreviation"]
    found = found.filter(is_longest(IS_NAMED, *flags) & (IS_NAMED | is_longest()))
    wordings = wordings_of(shard.tokens_near(found), found)
    found = in_context(with_text(found, shard.texts).with_columns(wordings), shard)
    return found.with_columns(pl.col("first", "stop").cast(pl.Int64) + (shard.number << 32)).select(
        sorted(found.columns)
    )


def in_context(mentions: pl.DataFrame, shard: StoredShard) -> pl.DataFrame:
    """Add each row's `document_id` and its `sentence` in words."""
    return shard.with_ids(mentions).with_columns(sentences_of(shard.tagged, shard.texts, mentions))

"""Concordances and cohorts: searches of a finished run, for phrases that need not be its terms."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence

import polars as pl

from termloom._errors import TermloomError
from termloom._model import ATTRIBUTES, mentions_in, with_attributes
from termloom._query.cohort import Cohort, assemble, judge
from termloom._query.index import shards_with
from termloom._query.lookup import Meanings, TermLookup
from termloom._query.result import Result
from termloom._query.summary import gaps
from termloom._query.tables import OFFSETS
from termloom._settings.conditions import Condition
from termloom._store import StoredShard
from termloom._terms.matching import with_text
from termloom._terms.search import find_phrases
from termloom._text.sentences import sentences_of


def concordance(result: Result, wanted: str | int) -> pl.DataFrame:
    """The mentions of a phrase, or of the term with this id, in reading order.

    A term's are its rows of the mentions table. Any other phrase is looked for.
    """
    meanings = _meanings(result)
    terms = meanings.terms_of(wanted) if isinstance(wanted, str) else {wanted}
    words = meanings.words_of_terms(terms) if terms else meanings.words_of(str(wanted))
    if terms and not words:
        raise TermloomError(f"This run has no term {wanted}. The terms table has their ids.")

    def find(shard: StoredShard) -> pl.DataFrame:
        found = mentions_in(shard, pl.col("term_id").is_in(terms)) if terms else _found_in(shard, {"phrase": words})
        columns = dict.fromkeys(["text", "sentence", "section", *ATTRIBUTES])
        return _in_context(found, shard).select("document_id", OFFSETS, *columns)

    return pl.concat(_searching(result, words, find))


def find_cohort(result: Result, conditions: Sequence[Condition]) -> Cohort:
    meanings, read = _meanings(result), result.summary["rules"]["sections"]
    for condition in conditions:
        for section in set(condition.sections) - set(read) if read else ():
            raise TermloomError(f"[{condition.name}]: this run was made with --sections, and without {section}.")
    phrases = {phrase for condition in conditions for phrase in (*condition.terms, *condition.exceptions)}
    words = {phrase: meanings.words_of(phrase) for phrase in sorted(phrases)}

    def find(shard: StoredShard) -> pl.DataFrame:
        found = _in_context(_found_in(shard, words), shard)
        return found.with_columns(pl.col("first", "stop").cast(pl.Int64) + (shard.number << 32))  # as in one text

    found = pl.concat(_searching(result, [one for some in words.values() for one in some], find))
    judged, seen = [], set(found["key"].unique())
    for condition in conditions:
        own, excepted = (found.filter(pl.col("key").is_in(some)) for some in (condition.terms, condition.exceptions))
        exceptions = [one for phrase in condition.exceptions for one in words[phrase][:1]]
        judged.append(judge(condition, own, excepted, exceptions))

    column = result.summary["corpus"]["patient_column"]
    patient = pl.col(column) if column else pl.lit(None)
    documents = result.table("documents").select("document_id", patient_id=patient.cast(pl.String))
    warnings = gaps(result) + [warning for condition in conditions for warning in _unmatched(condition, seen)]
    if column and (unknown := documents["patient_id"].null_count()):
        warnings.append(f"Documents with no patient, which the table of patients leaves out: {unknown:,}.")
    mentions = pl.concat(judged).with_columns(OFFSETS)
    return assemble(conditions, mentions, documents, result.settings["seed"], warnings)


def _unmatched(condition: Condition, seen: set[str]) -> list[str]:
    missing = [phrase for phrase in condition.terms if phrase not in seen]
    if len(missing) == len(condition.terms):
        return [f"[{condition.name}] matches nothing in these notes, so its column is empty. Check its spelling."]
    return [f"[{condition.name}]: these notes never mention {phrase}." for phrase in missing]


def _meanings(result: Result) -> Meanings:
    result.require("mentions")
    lookup = TermLookup.of(result.model, result.stages["markup"])
    return Meanings(lookup, result.model.terms, result.model.members, *map(result.table, ("hierarchy", "acronyms")))


def _searching(
    result: Result, words: Sequence[str], find: Callable[[StoredShard], pl.DataFrame]
) -> Iterator[pl.DataFrame]:
    """What `find` gives for each shard that may have one of the `words`. There is one at least, for its columns."""
    return result.map_shards(find, only=shards_with(result, words) or [0])


def _found_in(shard: StoredShard, words: Mapping[str, list[str]]) -> pl.DataFrame:
    """The mentions of each phrase's `words`, with the phrase as `key`."""
    pairs = [(phrase, one) for phrase, some in words.items() for one in some]
    wanted = pl.DataFrame(pairs, {"phrase": pl.String, "words": pl.String}, orient="row")
    distinct = wanted.select("words", key="words").unique(maintain_order=True)
    found = find_phrases(shard.tokens, distinct, shard.model.hyphenated_denials["words"].to_list())
    found = found.join(wanted, left_on="key", right_on="words", maintain_order="left").with_columns(key="phrase")
    # A phrase's variant may lie within another of its variants.
    found = found.filter(pl.col("stop") > pl.col("stop").cum_max().shift(fill_value=0).over("key"))
    return with_attributes(with_text(found, shard.texts), shard)


def _in_context(mentions: pl.DataFrame, shard: StoredShard) -> pl.DataFrame:
    return shard.with_ids(mentions).with_columns(sentences_of(shard.tagged, shard.texts, mentions))

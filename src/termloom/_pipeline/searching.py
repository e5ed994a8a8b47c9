"""Concordances and cohorts: searches of a finished run's tokens, for phrases that need not be its terms."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

import polars as pl

from termloom._errors import TermloomError
from termloom._pipeline.loading import Shards, forget_tokens, load_speller
from termloom._present.cohort import Cohort, assemble, judge
from termloom._present.lookup import TermLookup
from termloom._present.meanings import Meanings
from termloom._qualify.scopes import with_flags
from termloom._settings.conditions import Condition
from termloom._settings.cues import FLAGS
from termloom._store.result import Result
from termloom._terms.search import find_phrases
from termloom._text.sections import section_names
from termloom._text.sentences import sentences_of


def concordance(result: Result, wanted: str | int) -> pl.DataFrame:
    """The mentions of a phrase, or of the term with this id, in reading order."""
    meanings = _meanings(result)
    if isinstance(wanted, str):
        words = meanings.words_of(wanted, narrower=False)
    elif not (words := meanings.words_of_terms({wanted})):
        raise TermloomError(f"This run has no term {wanted}. The terms table has their ids.")
    found = pl.concat(_search(result, {"phrase": words}, within_long_forms=False))
    table = found.select("document_id", "start", "end", "text", "sentence", "section", *FLAGS, "cue")
    return table.cast({"start": pl.Int64, "end": pl.Int64})


def cohort(result: Result, conditions: Sequence[Condition]) -> Cohort:
    meanings, read = _meanings(result), result.summary["rules"]["sections"]
    for condition in conditions:
        for section in set(condition.sections) - set(read) if read else ():
            raise TermloomError(f"[{condition.name}]: this run was made with --sections, and without {section}.")
    phrases = {phrase for condition in conditions for phrase in (*condition.terms, *condition.exceptions)}
    words = {phrase: meanings.words_of(phrase, narrower=True) for phrase in sorted(phrases)}

    judged, seen = [], set[str]()
    for found in _search(result, words, within_long_forms=True):
        seen.update(found["key"])
        for condition in conditions:
            own, excepted = (
                found.filter(pl.col("key").is_in(some)) for some in (condition.terms, condition.exceptions)
            )
            exceptions = [one for phrase in condition.exceptions for one in words[phrase][:1]]
            judged.append(judge(condition, own, excepted, exceptions))

    column = result.summary["corpus"]["patient_column"]
    patient = pl.col(column) if column else pl.lit(None)
    documents = result.table("documents").select("document_id", patient_id=patient.cast(pl.String))
    warnings = [warning for condition in conditions for warning in _unmatched(condition, seen)]
    if column and (unknown := documents["patient_id"].null_count()):
        warnings.append(f"Documents with no patient, which the table of patients leaves out: {unknown:,}.")
    mentions = pl.concat(judged).cast({"start": pl.Int64, "end": pl.Int64})
    return assemble(conditions, mentions, documents, result.settings["seed"], warnings)


def _unmatched(condition: Condition, seen: set[str]) -> list[str]:
    missing = [phrase for phrase in condition.terms if phrase not in seen]
    if len(missing) == len(condition.terms):
        return [f"[{condition.name}] matches nothing in these notes, so its column is empty. Check its spelling."]
    return [f"[{condition.name}]: these notes never mention {phrase}." for phrase in missing]


def _meanings(result: Result) -> Meanings:
    result.require("mentions")
    if result.format == 1:
        raise TermloomError("This run was saved before termloom read sections and status. Run it again, and then ask.")
    speller = load_speller(result.stages["words"])
    lookup = TermLookup(result.table("entries"), result.table("forms"), result.table("found_variants"), speller)
    return Meanings(lookup, *map(result.table, ("named_terms", "members", "hierarchy", "acronyms")))


def _search(result: Result, words: Mapping[str, list[str]], within_long_forms: bool) -> Iterator[pl.DataFrame]:
    """A shard at a time, the mentions of each phrase's `words`, with the phrase as `key`, and all their context."""
    shards = Shards.of(result.stages)
    pairs = [(phrase, one) for phrase, some in words.items() for one in some]
    wanted = pl.DataFrame(pairs, {"phrase": pl.String, "words": pl.String}, orient="row")
    distinct = wanted.select("words", key="words").unique(maintain_order=True)
    try:
        for shard in range(result.shards):
            tokens, texts = shards.tokens(shard), shards.texts(shard)
            found = find_phrases(tokens, texts, distinct, within_long_forms)
            found = found.join(wanted, left_on="key", right_on="words", maintain_order="left")
            # A phrase's variant may lie within another of its variants.
            found = found.filter(pl.col("stop") > pl.col("stop").cum_max().shift(fill_value=0).over("phrase"))
            ids = shards.corpus.read("documents", shard, ["document_id"]).to_series()
            yield with_flags(found, result.stages["qualify"].read("scopes", shard)).with_columns(
                ids.gather(found["document"]),
                sentences_of(tokens, texts, found),
                section_names(found["section"]),
                key="phrase",
            )
    finally:
        forget_tokens()

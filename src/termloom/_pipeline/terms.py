"""The dictionary, concepts, markup and values stages: which phrases are terms, and where things stand."""

from __future__ import annotations

from collections.abc import Collection
from concurrent.futures import Future
from functools import partial

import polars as pl

from termloom._corpus.word_lists import read_words
from termloom._model import concepts_of_keys, count_coincidences
from termloom._pipeline.job import Job
from termloom._pipeline.text import annotate
from termloom._store import StoredShard, empty
from termloom._terms.candidates import default_stoplist, noun_phrases
from termloom._terms.dictionary import choose_terms, shortlist
from termloom._terms.grouping import group_forms, sense_forms
from termloom._terms.kinds.contexts import Contexts
from termloom._terms.kinds.deciding import kinds_of
from termloom._terms.lexicon import entry_forms
from termloom._terms.matching import Matcher, with_text
from termloom._terms.patterns import pattern_matches
from termloom._terms.spellings import count_spellings, without_negligible
from termloom._terms.splits import splits_of
from termloom._terms.synonyms import by_glosses, count_glosses
from termloom._terms.variants import count_variants, explain_variants
from termloom._text.counts import Sums, add_up


def build_dictionary(job: Job) -> None:
    settings, method, splits = job.settings.terms, job.settings.preset.terms, splits_of(job.edits)
    stage = job.stage("dictionary", settings, method, splits)
    if stage.finished:
        return
    speller, sense_counts = job.model.speller, job.stages["abbreviations"].read("sense_counts")
    senses = sense_forms(job.model.senses.table, sense_counts)
    stoplist = read_words(settings.stoplist) if settings.stoplist else default_stoplist(method)
    frequency, register, contexts = job.base_counts, job.register, job.kind_contexts
    found = job.map_shards("Finding candidates", _find_candidates, settings.pattern, stoplist, register.is_of_notes)
    spellings = add_up(found, "form", "written")
    in_use = sense_counts.drop_nulls("words").sort("frequency", descending=True, maintain_order=True)
    lexicon, warnings = entry_forms(
        job.stages["lexicon"].read("relevant_entries"), speller, in_use, spellings, stoplist
    )
    if settings.min_frequency != 1:
        spellings = without_negligible(spellings)

    job.progress("Grouping variants", 0, 0)
    typos = job.stages["words"].read("corrections").filter(pl.col("lemma") != pl.col("base"), reason="typo")["lemma"]
    groups = group_forms(spellings, senses, speller, frequency, stoplist, lexicon, splits, method, typos.to_list())
    forms = shortlist(groups, settings, method, partial(_kinds, contexts))
    counts = add_up(job.map_shards("Counting terms", _count, Matcher(forms["form"], forms["group"])), "key")
    documents = job.stages["corpus"].summary["distinct"]
    counts, in_notes = counts.rename({"key": "group"}), register.is_of_notes
    dictionary = choose_terms(groups, forms, counts, frequency, documents, in_notes, settings, method)

    for table in stage.layout.tables:
        stage.write(table, getattr(dictionary, table))
    if settings.lexicon and not dictionary.entries["in_lexicon"].any():
        warnings.append("No entry of the lexicon occurs in these documents. Check that it is the file that you meant.")
    if dictionary.entries.is_empty():
        warnings.append("No terms were found. With so little text, try --min-frequency 1.")
    stage.finish({"reads_long_forms": method.reads_long_forms}, warnings, dictionary.private_warnings)


def _kinds(contexts: Future[Contexts] | None, phrases: list[str]) -> pl.Series:
    """On text that is not clinical there are no contexts, and no phrase has a kind."""
    if contexts is None:
        return pl.repeat(None, len(phrases), dtype=pl.String, eager=True)
    return kinds_of(phrases, contexts.result())


def _find_candidates(
    shard: StoredShard, pattern: str | None, stoplist: Collection[str], in_notes: bool
) -> pl.DataFrame:
    tokens = shard.counted_tokens
    if pattern is None:
        return count_spellings(tokens, noun_phrases(tokens, stoplist, in_notes, shard.model.rules["cues"]))
    return count_spellings(tokens, pattern_matches(tokens, pattern, stoplist))


def _count(shard: StoredShard, matcher: Matcher) -> pl.DataFrame:
    return matcher.count(shard.counted_tokens)


def mark_concepts(job: Job) -> None:
    """The dictionary needs no concepts, so they are marked while that is being built."""

    def mark(job: Job) -> None:
        list(job.map_shards("Finding concepts", annotate, "concepts"))
        stage.finish()

    if job.model.has_concepts and not (stage := job.stage("concepts")).finished:
        job.meanwhile("concepts", mark)


def mark_up(job: Job) -> None:
    stage = job.stage("markup")
    if stage.finished:
        return
    variants, glosses = Sums("key", "variant", "form"), Sums("key", "other_key")
    coincidences = Sums("key", "concept", "relation")
    for some_variants, some_glosses, some_coincidences in job.map_shards("Marking up", _mark_up):
        coincidences.add(some_coincidences)
        variants.add(some_variants)
        glosses.add(some_glosses)
    model, entries, counts = job.model, job.stages["dictionary"].read("entries"), variants.total()
    corrections = job.stages["words"].read("corrections")
    written = explain_variants(counts.drop_nulls("variant"), entries, model.forms, model.speller, corrections)
    stage.write("found_variants", pl.concat([written, counts.filter(pl.col("variant").is_null())], how="diagonal"))
    stage.write("found_concepts", concepts_of_keys(coincidences.total(), entries.drop_nulls("concept_id")["key"]))
    stage.write("glossed_pairs", by_glosses(glosses.total(), entries))
    stage.finish()


def _mark_up(shard: StoredShard) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    spans = shard.model.annotate(shard, ["markup"])["spans"]
    counted = with_text(spans.filter(shard.is_counted(spans)), shard.texts)
    concepts = shard["concept_spans"] if "concept_spans" in shard else empty("concept_spans")
    coincidences = count_coincidences(spans if concepts.height else spans.clear(), concepts)
    return count_variants(counted), count_glosses(counted, shard.texts), coincidences


def read_values(job: Job) -> None:
    """No other stage needs the values, so they are read while the topics are being made."""

    def read(job: Job) -> None:
        list(job.map_shards("Reading values", annotate, "values"))
        stage.finish()

    if "concepts" in job.stages and not (stage := job.stage("values")).finished:
        job.meanwhile("values", read)

"""The dictionary and markup stages: which phrases are terms, and where they stand."""

from __future__ import annotations

from collections.abc import Collection

import polars as pl

from termloom._corpus.lexicons import lexicon_files, read_lexicons
from termloom._corpus.word_lists import read_words
from termloom._pipeline.job import Job
from termloom._pipeline.loading import Shards, load_matcher, load_speller
from termloom._pipeline.text import word_counts
from termloom._store.stage import Stage
from termloom._terms.candidates import default_stoplist, noun_phrases, pattern_matches
from termloom._terms.dictionary import choose_terms, shortlist
from termloom._terms.grouping import group_forms, sense_forms
from termloom._terms.lexicon import NO_LEXICON, relevant_entries
from termloom._terms.matching import Matcher
from termloom._terms.spellings import count_spellings, without_negligible
from termloom._terms.splits import splits_of
from termloom._terms.variants import count_variants, explain_variants
from termloom._text.counts import add_up, base_counts


def build_dictionary(job: Job) -> None:
    settings, method, splits = job.settings.terms, job.settings.preset.terms, splits_of(job.edits)
    beside = [path for path in lexicon_files(settings.lexicon) if path not in settings.lexicon]
    sections = job.stages["rules"].summary["sections"]
    stage = job.stage("dictionary", job.stages["abbreviations"], sections, settings, method, splits, beside)
    if stage.finished:
        return
    shards = Shards.of(job.stages)
    speller = load_speller(shards.words)
    senses = sense_forms(shards.senses.read("senses"), shards.abbreviations.read("sense_counts"))
    stoplist = read_words(settings.stoplist) if settings.stoplist else default_stoplist(method)
    frequency = base_counts(word_counts(job), speller)
    lexicon, warnings = NO_LEXICON, list[str]()
    if settings.lexicon:
        entries = pl.concat(read_lexicons(settings.lexicon)).drop("normalised")
        lexicon, warnings = relevant_entries(entries, speller, frequency.keys(), stoplist)

    found = job.map_shards("Finding candidates", _find_candidates, shards, settings.pattern, stoplist)
    spellings = add_up(found, "form", "written")
    if settings.min_frequency != 1:
        spellings = without_negligible(spellings)

    job.progress("Grouping variants", 0, 0)
    groups = group_forms(spellings, senses, speller, frequency, stoplist, lexicon, splits, method)
    forms = shortlist(groups, settings, method)
    counts = add_up(job.map_shards("Counting terms", _count, shards, Matcher(forms["form"], forms["group"])), "key")
    documents = job.stages["corpus"].summary["distinct"]
    dictionary = choose_terms(groups, forms, counts.rename({"key": "group"}), frequency, documents, settings, method)

    for table in stage.layout.tables:
        stage.write(table, getattr(dictionary, table))
    if dictionary.entries.is_empty():
        warnings.append("No terms were found. With so little text, try --min-frequency 1.")
    stage.finish(warnings=warnings, private_warnings=dictionary.private_warnings)


def _find_candidates(shard: int, shards: Shards, pattern: str | None, stoplist: Collection[str]) -> pl.DataFrame:
    tokens = shards.counted_tokens(shard)
    if pattern is None:
        return count_spellings(tokens, noun_phrases(tokens, stoplist))
    return count_spellings(tokens, pattern_matches(tokens, pattern, stoplist))


def _count(shard: int, shards: Shards, matcher: Matcher) -> pl.DataFrame:
    return matcher.count(shards.counted_tokens(shard))


def mark_up(job: Job) -> None:
    dictionary = job.stages["dictionary"]
    stage = job.stage("markup", job.stages["abbreviations"], dictionary)
    if stage.finished:
        return
    shards = Shards.of(job.stages)
    counts = add_up(job.map_shards("Marking up", _mark_shard, shards, dictionary, stage), "key", "variant", "form")
    entries, forms, corrections = dictionary.read("entries"), dictionary.read("forms"), shards.words.read("corrections")
    stage.write("found_variants", explain_variants(counts, entries, forms, load_speller(shards.words), corrections))
    stage.finish()


def _mark_shard(shard: int, shards: Shards, dictionary: Stage, stage: Stage) -> pl.DataFrame:
    spans = load_matcher(dictionary).mark_up(shards.tokens(shard), shards.texts(shard))
    stage.write("spans", spans, shard)
    return count_variants(spans.filter(shards.counted(shard)[spans["document"].to_numpy()]))

"""The dictionary and markup stages: which phrases are terms, and where they stand."""

from __future__ import annotations

from collections.abc import Callable, Collection
from functools import partial

import polars as pl

from termloom._abbreviations.register import Register, register_of
from termloom._corpus.word_lists import read_words
from termloom._pipeline.job import Job
from termloom._pipeline.loading import Shards, load_matcher, load_speller
from termloom._pipeline.text import sample_with_bases, word_counts
from termloom._store.stage import Stage
from termloom._terms.candidates import default_stoplist, noun_phrases
from termloom._terms.dictionary import choose_terms, shortlist
from termloom._terms.grouping import group_forms, sense_forms
from termloom._terms.kinds.deciding import kinds_of
from termloom._terms.lexicon import entry_forms
from termloom._terms.matching import Matcher
from termloom._terms.patterns import pattern_matches
from termloom._terms.spellings import count_spellings, without_negligible
from termloom._terms.splits import splits_of
from termloom._terms.synonyms import by_glosses, count_glosses
from termloom._terms.variants import count_variants, explain_variants
from termloom._text.counts import add_up, base_counts


def build_dictionary(job: Job) -> None:
    settings, method, splits = job.settings.terms, job.settings.preset.terms, splits_of(job.edits)
    sections = job.stages["rules"].summary["sections"]
    stage = job.stage("dictionary", job.stages["abbreviations"], sections, settings, method, splits)
    if stage.finished:
        return
    shards = Shards.of(job.stages)
    speller = load_speller(shards.words)
    senses = sense_forms(shards.senses.read("senses"), shards.abbreviations.read("sense_counts"))
    stoplist = read_words(settings.stoplist) if settings.stoplist else default_stoplist(method)
    words = word_counts(job)
    frequency = base_counts(words, speller)
    register = register_of(words)
    in_notes = register.clinical and not register.research
    found = job.map_shards("Finding candidates", _find_candidates, shards, settings.pattern, stoplist, in_notes)
    spellings = add_up(found, "form", "written")
    in_use = (
        shards.abbreviations.read("sense_counts")
        .drop_nulls("words")
        .sort("frequency", descending=True, maintain_order=True)
    )
    lexicon, warnings = entry_forms(
        job.stages["lexicon"].read("relevant_entries"), speller, in_use, spellings, stoplist
    )
    if settings.min_frequency != 1:
        spellings = without_negligible(spellings)

    job.progress("Grouping variants", 0, 0)
    groups = group_forms(spellings, senses, speller, frequency, stoplist, lexicon, splits, method)
    forms = shortlist(groups, settings, method, _kind_finder(job, register))
    counts = add_up(job.map_shards("Counting terms", _count, shards, Matcher(forms["form"], forms["group"])), "key")
    documents = job.stages["corpus"].summary["distinct"]
    counts = counts.rename({"key": "group"})
    dictionary = choose_terms(groups, forms, counts, frequency, documents, in_notes, settings, method)

    for table in stage.layout.tables:
        stage.write(table, getattr(dictionary, table))
    if settings.lexicon and not dictionary.entries["in_lexicon"].any():
        warnings.append("No entry of the lexicon occurs in these documents. Check that it is the file that you meant.")
    if dictionary.entries.is_empty():
        warnings.append("No terms were found. With so little text, try --min-frequency 1.")
    stage.finish(warnings=warnings, private_warnings=dictionary.private_warnings)


def _kind_finder(job: Job, register: Register) -> Callable[[list[str]], pl.Series]:
    """A function from phrases to their kinds. On text that is not clinical, nothing has one."""
    if not register.clinical:
        return lambda phrases: pl.repeat(None, len(phrases), dtype=pl.String, eager=True)
    return partial(kinds_of, sample=sample_with_bases(job))


def _find_candidates(
    shard: int, shards: Shards, pattern: str | None, stoplist: Collection[str], in_notes: bool
) -> pl.DataFrame:
    tokens = shards.counted_tokens(shard)
    if pattern is None:
        return count_spellings(tokens, noun_phrases(tokens, stoplist, in_notes))
    return count_spellings(tokens, pattern_matches(tokens, pattern, stoplist))


def _count(shard: int, shards: Shards, matcher: Matcher) -> pl.DataFrame:
    return matcher.count(shards.counted_tokens(shard))


def mark_up(job: Job) -> None:
    dictionary = job.stages["dictionary"]
    stage = job.stage("markup", job.stages["abbreviations"], job.stages["screen"], dictionary)
    if stage.finished:
        return
    shards = Shards.of(job.stages)
    counts = add_up(job.map_shards("Marking up", _mark_shard, shards, dictionary, stage), "key", "variant", "form")
    glosses = add_up((stage.read("glosses", shard) for shard in range(job.shards)), "key", "other_key")
    entries, forms, corrections = dictionary.read("entries"), dictionary.read("forms"), shards.words.read("corrections")
    stage.write("found_variants", explain_variants(counts, entries, forms, load_speller(shards.words), corrections))
    stage.write("glossed_pairs", by_glosses(glosses, entries))
    stage.finish()


def _mark_shard(shard: int, shards: Shards, dictionary: Stage, stage: Stage) -> pl.DataFrame:
    texts = shards.texts(shard)
    spans = load_matcher(dictionary).mark_up(shards.tokens(shard), texts)
    stage.write("spans", spans, shard)
    counted = spans.filter(shards.counts(shard, spans))
    stage.write("glosses", count_glosses(counted, texts), shard)
    return count_variants(counted)

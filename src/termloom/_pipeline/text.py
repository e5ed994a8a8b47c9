"""The text and words stages: each document's tokens, and what the whole corpus says about their spelling."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import chain

import numpy as np
import polars as pl

from termloom._abbreviations.definitions import definitions_in
from termloom._errors import TermloomError
from termloom._pipeline.compiling import compile_ahead
from termloom._pipeline.job import Job
from termloom._pipeline.loading import load_originals, load_speller, load_tokens
from termloom._settings.cues import SECTION_KINDS
from termloom._store.folder import model_key
from termloom._store.stage import Stage
from termloom._text.analyse import analyse
from termloom._text.boilerplate import learn_boilerplate
from termloom._text.corrections import corrections_of
from termloom._text.counts import add_up, count_words, document_sizes
from termloom._text.headings import Headings
from termloom._text.sections import with_sections
from termloom._text.tokens import Tokens, concatenate

_SAMPLE_SHARDS = 12  # contexts and boilerplate are judged on this many, evenly spread
_TABLES = "tokens", "types", "brackets", "headings", "sizes"  # the last is written last, and so marks a shard as done

Place = tuple[Stage, int]  # a stage, and one of its shards


def analyse_text(job: Job, spacy_model: str | None, allow_empty: bool = False) -> None:
    """Tag the documents. A shard that an earlier run here tagged is copied, so new notes tag only themselves."""
    rules = job.stages["rules"].summary
    headings = Headings(rules["cues"].get("headings", {}), job.stages["corpus"].summary["text_columns"])
    tagger = job.folder.digest([model_key(spacy_model), rules["cues"].get("headings"), headings.columns])
    keys = [job.folder.digest([tagger, digest]) for digest in job.text_digests]
    stage = job.stage("text", keys)
    if not stage.finished:
        _fill_text(job, stage, keys, spacy_model, headings)
    if not (stage.summary["words"] or allow_empty):
        raise TermloomError("The input holds no usable text: it has no words. Check the path and --text-column.")
    found = stage.summary["sections"]
    if rules["sections"] and found.keys().isdisjoint(rules["sections"]) and not allow_empty:
        others = f"They have {', '.join(found)}." if found else "They have no headings that termloom knows."
        raise TermloomError(f"--sections: these notes have no such section. {others} --cues can add headings.")


def _fill_text(job: Job, stage: Stage, keys: list[str], spacy_model: str | None, headings: Headings) -> None:
    compile_ahead(job)
    tagged = borrowable_shards(job, "text", keys)
    arguments = job.stages["corpus"], stage, spacy_model, headings, tagged
    totals = sum(job.map_shards("Tagging", _analyse_shard, *arguments), Counter[str]())
    foreign, sections = totals["foreign"], {kind: totals[kind] for kind in SECTION_KINDS if totals[kind]}
    warnings = []
    if foreign:
        warnings.append(f"Documents that do not look like English, the only language that termloom knows: {foreign:,}.")
    stage.finish({"words": totals["words"], "sections": sections, "not_english": foreign, "shard_keys": keys}, warnings)


def borrowable_shards(job: Job, name: str, keys: list[str]) -> dict[int, Place]:
    """For the shards with these `keys`, where a stage of this folder or of the run being updated has them."""
    stages = job.folder.finished_stages(name)
    if job.earlier and name in job.earlier.stages:
        stages.append(job.earlier.stages[name])
    places = {key: (stage, at) for stage in stages for at, key in enumerate(stage.summary.get("shard_keys") or [])}
    return {shard: places[key] for shard, key in enumerate(keys) if key in places}


def _analyse_shard(
    shard: int, corpus: Stage, stage: Stage, spacy_model: str | None, headings: Headings, tagged: Mapping[int, Place]
) -> Counter[str]:
    """Counts `words`, `foreign` documents, and the documents that have each kind of section."""
    if shard in tagged:
        for table in _TABLES:
            stage.borrow(table, shard, *tagged[shard])
    elif not stage.has_written(_TABLES[-1], shard):
        texts = corpus.read("texts", shard)["text"].to_list()
        distinct = corpus.read("documents", shard, ["duplicate_of"]).to_series().is_null().to_numpy()
        tokens, sections = with_sections(analyse(texts, spacy_model), texts, headings)
        stage.write("headings", sections, shard)
        stage.write("tokens", tokens.frame(), shard)
        stage.write("types", count_words(tokens.where(distinct[tokens.document])), shard)
        stage.write("brackets", definitions_in(texts), shard)
        stage.write("sizes", document_sizes(tokens, distinct), shard)
    sizes = stage.read("sizes", shard)
    kinds = stage.read("headings", shard, ["document", "section"]).unique()["section"]
    return Counter(kinds) + Counter(words=int(sizes["words"].sum()), foreign=int(sizes["foreign"].sum()))


def learn_words(job: Job) -> None:
    method, similarity = job.settings.preset.words, job.settings.terms.token_similarity
    stage = job.stage("words", job.stages["screen"], method, similarity, job.edits.split)
    if stage.finished:
        return
    job.progress("Learning spellings", 0, 0)
    boilerplate = (
        job.threads.submit(lambda: learn_boilerplate(sample_tokens(job))) if method.finds_boilerplate else None
    )
    stage.write("corrections", corrections_of(word_counts(job), similarity, method, job.edits.split))
    stage.write_array("boilerplate", boilerplate.result() if boilerplate else np.zeros(0, np.uint64))
    stage.finish({"spelling_rules": similarity is None, "screens_text": method.screens_text})


def word_counts(job: Job) -> pl.DataFrame:
    """The whole corpus's `count` and `in_prose` of each `text` and `lemma`, outside copied passages."""
    counts = (job.stages["text"].read("types", shard) for shard in range(job.shards))
    copied = (job.stages["screen"].read("copied_types", shard) for shard in range(job.shards))
    subtracted = (some.with_columns(-pl.col("count", "in_prose")) for some in copied)
    return add_up(chain(counts, subtracted), "text", "lemma").filter(pl.col("count") > 0)


def sample_tokens(job: Job) -> Tokens:
    """The counted documents of some evenly spread shards, as they were tagged. Near-copies are left out."""
    if job.sample is None:
        text, batches = job.stages["text"], []
        for shard in sampled_shards(job):
            tokens = load_tokens(text, shard)
            batches.append(tokens.where(load_originals(text, job.stages["screen"], shard)[tokens.document]))
        job.sample = concatenate(batches)
    return job.sample


def sample_with_bases(job: Job) -> Tokens:
    """The same, with bases for lemmas."""
    sample = sample_tokens(job)
    return replace(sample, lemmas=load_speller(job.stages["words"]).bases(sample.lemmas))


def sampled_shards(job: Job) -> list[int]:
    return np.unique(np.linspace(0, job.shards - 1, min(job.shards, _SAMPLE_SHARDS)).astype(int)).tolist()

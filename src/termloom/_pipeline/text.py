"""The stages that read the text for itself: its tokens, copies, spelling, status and index."""

from __future__ import annotations

from collections import Counter

import numpy as np
import polars as pl

from termloom._concepts import vocabulary
from termloom._corpus.config import read_toml
from termloom._errors import TermloomError
from termloom._pipeline.compiling import compile_ahead
from termloom._pipeline.job import Job
from termloom._qualify.qualifiers import NOT_ENGLISH
from termloom._query import index
from termloom._settings.cues import SECTION_KINDS, parse_cues, section_kinds
from termloom._settings.resolve import Settings
from termloom._store import RunFolder, Shards, Stage, StoredShard, empty, model_key
from termloom._text.boilerplate import learn_boilerplate
from termloom._text.copies import SeenWindows, copied_words, in_passages, windows_of
from termloom._text.corrections import corrections_of
from termloom._text.counts import count_words

_MOST_NAMED = 50  # documents in a warning
Place = tuple[Stage, int]  # a stage, and one of its shards


def settle_rules(folder: RunFolder, settings: Settings) -> Stage:
    """The rules stage: the user's own headings and cues, and the sections that they chose. A model keeps them."""
    path, sections = settings.notes.cues, settings.notes.sections
    summary = {
        "cues": parse_cues(read_toml(path), path.name) if path else {},
        "sections": sorted(set(section_kinds(sections, "--sections"))) if sections else [],
        "screens_text": settings.preset.words.screens_text,
    }
    stage = folder.stage("rules", summary)
    if not stage.finished:
        stage.finish(summary)
    return stage


def tag(job: Job) -> None:
    """A shard that an earlier run tagged is copied, so new notes tag only themselves."""
    model, corpus = job.model, job.stages["corpus"].summary
    tagger = job.folder.digest([model_key(model.tagger), model.rules["cues"].get("headings"), model.text_columns])
    keys = [job.folder.digest([tagger, digest]) for digest in corpus["text_digests"]]
    stage = job.stage("text", keys)
    if not stage.finished:
        compile_ahead(job.workers, job.progress)
        earlier = borrowable_shards(job, "text", keys)
        totals = sum(job.map_shards("Tagging", _tag, each=lambda at: (earlier.get(at),)), Counter[str]())
        foreign, sections = totals["foreign"], {kind: totals[kind] for kind in SECTION_KINDS if totals[kind]}
        warning = (
            f"Documents that do not look like English, the only language that termloom knows: {foreign:,}. "
            "Nothing in them counts as present or absent."
        )
        summary = {"words": totals["words"], "sections": sections, "not_english": foreign, "shard_keys": keys}
        stage.finish(summary, [warning] if foreign else [], [_name_foreign(job)] if foreign else [])
    if not corpus["may_be_empty"]:
        _check_text(stage, model.rules["sections"])


def _name_foreign(job: Job) -> str:
    """Ids may identify patients, so this warning is never shared."""
    ids = pl.concat(list(job.map_shards("Tagging", _foreign_ids)))
    rest = f" There are more, whose mentions have the cue {NOT_ENGLISH}." if len(ids) > _MOST_NAMED else ""
    return f"The ids of the documents that are not in English: {', '.join(ids.head(_MOST_NAMED))}.{rest}"


def _foreign_ids(shard: StoredShard) -> pl.Series:
    return shard.ids.filter(shard["sizes"]["foreign"])


def _check_text(stage: Stage, wanted_sections: list[str]) -> None:
    if not stage.summary["words"]:
        raise TermloomError("The input holds no usable text: it has no words. Check the path and --text-column.")
    found = stage.summary["sections"]
    if wanted_sections and found.keys().isdisjoint(wanted_sections):
        others = f"They have {', '.join(found)}." if found else "They have no headings that termloom knows."
        raise TermloomError(f"--sections: these notes have no such section. {others} --cues can add headings.")


def borrowable_shards(job: Job, name: str, keys: list[str]) -> dict[int, Place]:
    """For the shards with these `keys`, where a stage of this folder or of the run being updated has them."""
    stages = job.folder.finished_stages(name)
    if job.earlier and name in job.earlier.stages:
        stages.append(job.earlier.stages[name])
    places = {key: (stage, at) for stage in stages for at, key in enumerate(stage.summary.get("shard_keys") or [])}
    return {shard: places[key] for shard, key in enumerate(keys) if key in places}


def annotate_or_borrow(shard: StoredShard, earlier: Place | None, step: str) -> None:
    """Take a shard through a slow step, unless an `earlier` run did, or this one did before it was interrupted."""
    stage = shard.stages[step]
    if earlier:
        for table in stage.layout.tables:
            stage.borrow(table, shard.number, *earlier)
    elif not all(stage.has_written(table, shard.number) for table in stage.layout.tables):
        shard.model.annotate(shard, [step])


def _tag(shard: StoredShard, earlier: Place | None) -> Counter[str]:
    """Counts `words`, `foreign` documents, and the documents that have each kind of section."""
    annotate_or_borrow(shard, earlier, "text")
    sizes, kinds = shard["sizes"], shard["headings"]["document", "section"].unique()["section"]
    return Counter(kinds) + Counter(words=int(sizes["words"].sum()), foreign=int(sizes["foreign"].sum()))


def screen(job: Job) -> None:
    """Find the copied passages, which count only where they first stand, and noise, which never counts."""
    wanted, activity = job.model.rules["screens_text"], "Finding copied passages"
    stage = job.stage("screen", wanted)
    if stage.finished:
        return
    seen = SeenWindows()
    for number, windows in enumerate(job.map_shards(activity, _screen)):
        stage.write("passages", seen.copied_passages(windows) if wanted else empty("passages"), number)
    words, documents = map(sum, zip(*job.map_shards(activity, _count_copied), strict=True))
    stage.finish({"words": words, "documents": documents})


def _screen(shard: StoredShard) -> pl.DataFrame:
    """Gives the windows of the counted documents."""
    shard.model.annotate(shard, ["screen"])
    windows = windows_of(shard.tagged)
    return windows.filter(shard.counted[windows["document"].to_numpy()])


def _count_copied(shard: StoredShard) -> tuple[int, int]:
    """Gives the numbers of copied words, and of documents that have any."""
    copied = shard.tagged.where(in_passages(shard.tagged.document, shard.tagged.start, shard["passages"]))
    sizes = copied_words(copied, shard["sizes"]["words"].to_numpy())
    shard.keep({"copied_types": count_words(copied).filter(pl.col("count") > 0), "copied_sizes": sizes})
    return int(sizes["words"].sum()), int((sizes["words"] > 0).sum())


def learn_words(job: Job) -> None:
    method, similarity = job.settings.preset.words, job.settings.terms.token_similarity
    stage = job.stage("words", method, similarity, job.edits.split)
    if stage.finished:
        return
    job.progress("Learning spellings", 0, 0)
    boilerplate = job.workers.elsewhere(_boilerplate, job.shards) if method.finds_boilerplate else None
    corrections = corrections_of(job.word_counts, similarity, method, job.edits.split, vocabulary().tells_apart)
    stage.write("corrections", corrections)
    _ = job.shards.sample  # the senses need it next
    stage.write_array("boilerplate", boilerplate.result() if boilerplate else np.zeros(0, np.uint64))
    stage.finish({"spelling_rules": similarity is None})


def _boilerplate(shards: Shards) -> np.ndarray:
    return learn_boilerplate(shards.sample)


def qualify(job: Job) -> None:
    """The dictionary needs no status, so status is read while that is being built."""

    def read_status(job: Job) -> None:
        list(job.map_shards("Reading status", annotate, "qualify"))
        stage.finish()

    stage = job.stage("qualify")
    if not stage.finished:
        job.meanwhile("qualify", read_status)


def annotate(shard: StoredShard, step: str) -> None:
    shard.model.annotate(shard, [step])


def index_words(job: Job) -> None:
    if job.stages["text"].summary["words"] < index.FEWEST_WORDS:
        return
    stage = job.stage("index")
    if not stage.finished:
        for table, part, rows in index.index_tables(job.map_shards("Indexing words", index.pairs_in)):
            stage.write(table, rows, part)
        stage.finish()

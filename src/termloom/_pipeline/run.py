"""The order of the stages."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from termloom._corpus.config import read_toml
from termloom._errors import TermloomError
from termloom._pipeline import (
    abbreviations,
    bags,
    changes,
    corpus,
    lexicon,
    names,
    present,
    profiles,
    qualify,
    rules,
    screen,
    shares,
    terms,
    text,
    topics,
    vectors,
)
from termloom._pipeline.cluster import cluster
from termloom._pipeline.finish import finish
from termloom._pipeline.job import Job, Progress, cores
from termloom._pipeline.loading import forget_tokens
from termloom._pipeline.optional import check_gensim
from termloom._pipeline.processes import use_processes_if_large
from termloom._settings.edits import Edits, parse_edits
from termloom._settings.resolve import Settings
from termloom._settings.themes import parse_themes
from termloom._store.folder import writing
from termloom._store.layout import MODEL_STAGES, STAGES
from termloom._store.result import Result
from termloom._text.spacy_tags import load_pipeline

_TOO_SMALL = "There is too little text for topics, so the run has terms only."


def fit(
    source: Any,
    out: Path,
    settings: Settings,
    with_topics: bool,
    report: bool,
    progress: Progress,
    client: Any = None,
    earlier: Result | None = None,
) -> Result:
    """Learn a model from `source`, and save it in `out` with all that it finds there.

    With an `earlier` run this is an update: its documents come first, and its edits and topics are carried on.
    """
    if earlier and out.resolve() == earlier.path.resolve():
        raise TermloomError("-o names the run that is being updated. Give a new folder.")
    themes = read_themes(settings, with_topics)
    if with_topics:
        check_gensim(settings.context)
    with new_job(out, settings, progress, client) as job:
        rules.settle_rules(job)
        job.earlier, job.themes = earlier, themes
        if earlier and not settings.method.edits:
            job.edits = parse_edits(earlier.edits, "the earlier run")
        corpus.read_corpus(job, source, False, earlier.summary["corpus"]["patient_column"] if earlier else None)
        use_processes_if_large(job)
        text.analyse_text(job, settings.terms.spacy)
        warnings = learn(job, with_topics)
        recorded = ["reading", "method", "notes", "terms"]
        if "topics" in job.stages:
            recorded += ["topics", "bags", "context"]
        names.give_names(job)
        present.present(job)
        record = settings.record(recorded)
        if earlier:
            changes.compare(job, changes.Earlier.of(earlier))
            record |= {name: earlier.settings.get(name) for name in ("edits", "themes") if not record.get(name)}
        return finish(job, "update" if earlier else "fit", record, job.edits.stated(), warnings, report)


def learn(job: Job, with_topics: bool) -> list[str]:
    """The stages from the tagged text to the fitted model. Gives warnings."""
    screen.screen_text(job, job.settings.preset.words.screens_text)
    text.learn_words(job)
    lexicon.read_lexicon(job)
    abbreviations.learn_abbreviations(job)
    abbreviations.resolve_abbreviations(job)
    terms.build_dictionary(job)
    terms.mark_up(job)
    qualify.qualify(job)
    warnings = []
    if with_topics:
        bags.build_vocabulary(job)
        bags.fill_bags(job)
        if topics.model_topics(job):
            shares.infer_shares(job)
        else:
            del job.stages["vocabulary"], job.stages["bags"]
            warnings.append(_TOO_SMALL)
    profiles.keep_baseline(job)
    return warnings


def apply(
    model: Result, source: Any, out: Path, settings: Settings, report: bool, progress: Progress, client: Any = None
) -> Result:
    """Save in `out` what a fitted `model` finds in `source`."""
    if out.resolve() == model.path.resolve():
        raise TermloomError("-o names the run that is being applied. Give a new folder.")
    with new_job(out, settings, progress, client) as job:
        corpus.read_corpus(job, source, allow_empty=True, usual_patient_column=model.settings.get("patient_column"))
        use_processes_if_large(job)
        for name in MODEL_STAGES:
            if name in model.stages:
                job.stages[name] = job.folder.adopt(name, model.stages[name])
        text.analyse_text(job, settings.terms.spacy or model.settings.get("spacy"), allow_empty=True)
        screen.screen_text(job, bool(job.stages["words"].summary["screens_text"]))
        abbreviations.resolve_abbreviations(job)
        terms.mark_up(job)
        qualify.qualify(job)
        vectors.embed_as_fitted(job, model)
        if "topics" in job.stages:
            bags.fill_bags(job)
            shares.infer_shares(job)
        present.present(job)
        changes.compare(job, None)
        return finish(job, "apply", model.settings | settings.record(["reading"]), model.model_edits, [], report)


def read_themes(settings: Settings, with_topics: bool) -> dict[str, list[str]]:
    """The phrases of each theme in the file that the settings name, if they name one."""
    path, topics = settings.topics.themes, settings.topics.topics
    if path is None:
        return {}
    if not with_topics:
        raise TermloomError("themes are topics, so they cannot go with topics=False.")
    themes = parse_themes(read_toml(path), path.name)
    if isinstance(topics, int) and topics < len(themes):
        raise TermloomError(f"--topics counts the themes too, and {path.name} has {len(themes)}. Ask for more.")
    return themes


@contextmanager
def new_job(out: Path, settings: Settings, progress: Progress, client: Any) -> Iterator[Job]:
    path = settings.method.edits
    edits = parse_edits(read_toml(path), path.name) if path else Edits()
    workers = settings.machine.workers or cores()
    with ExitStack() as stack:
        stack.callback(forget_tokens)
        stack.callback(load_pipeline.cache_clear)  # it may be trained again before the next run
        folder = stack.enter_context(writing(out))
        threads = stack.enter_context(ThreadPoolExecutor(workers))
        shard_runner: tuple[Executor, int] = threads, workers
        if scheduler := client or settings.machine.scheduler:
            shard_runner = stack.enter_context(cluster(scheduler, folder.path / STAGES, folder.versions))
        yield Job(folder, settings, edits, progress, threads, workers, *shard_runner, stack)

"""The order of the stages, and the four ways into it: a fit, an update, an applied model and a revision.

They differ only in the stages that they begin with. `_complete` makes the others.
"""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from termloom._corpus.config import read_toml
from termloom._errors import TermloomError
from termloom._model import Model, forget_outside_models
from termloom._pipeline import abbreviations, bags, changes, counts, names, profiles, terms, text, topics
from termloom._pipeline.corpus import read_corpus
from termloom._pipeline.earlier import (
    TAGGING_FILES,
    changed_file_warning,
    changed_files,
    check_replaceable,
    origin_of,
    settings_of,
)
from termloom._pipeline.finish import begin_report, draft, finish, live_content, publish
from termloom._pipeline.job import Job
from termloom._pipeline.kept_edits import edits_for, saved_edits, waiting_edits
from termloom._pipeline.workers import Progress, Workers
from termloom._query import Result
from termloom._settings.edits import Edits, parse_edits
from termloom._settings.resolve import Settings, resolve
from termloom._settings.themes import parse_themes
from termloom._store import RunFolder, Shards, Stage, carry_on, is_run, writing
from termloom._store.layout import FITTED_RUN, LIVE_EDITS, MODEL_STAGES, TOPIC_STAGES
from termloom._terms.splits import splits_of

# Each stage after the corpus and the rules, with what makes it.
_ORDER: dict[str, Callable[[Job], None]] = {
    "text": text.tag,
    "screen": text.screen,
    "words": text.learn_words,
    "lexicon": abbreviations.read_lexicon,
    "senses": abbreviations.learn_abbreviations,
    "abbreviations": abbreviations.resolve_abbreviations,
    "qualify": text.qualify,
    "concepts": terms.mark_concepts,
    "index": text.index_words,
    "dictionary": terms.build_dictionary,
    "markup": terms.mark_up,
    "values": terms.read_values,
    "vocabulary": bags.build_vocabulary,
    "bags": bags.fill_bags,
    "vectors": topics.embed_documents,
    "topics": topics.model_topics,
    "shares": topics.infer_shares,
    "baseline": profiles.keep_baseline,
    "names": names.give_names,
    "additions": names.mark_added_phrases,
    "counts": counts.count_terms,
    "concept_counts": counts.count_concepts,
    "groups": counts.compare_groups,
}
_READ = "corpus", "rules", "text"  # the stages that no edit changes, and the only ones that need the input
_SAID = "names", "additions", "counts", "concept_counts", "groups", "changes"  # those that any edit may change
_TOO_SMALL = "There is too little text for topics, so the run has terms only."
_log = logging.getLogger(__name__)


def _complete(job: Job, without: Collection[str], report: bool) -> None:
    """Make each stage that the job lacks, apart from those that it is to be `without`."""
    for name, make in _ORDER.items():
        if name not in job.stages and name not in without:
            started = time.perf_counter()
            make(job)
            _log.info("%s took %.2f s", name, time.perf_counter() - started)
            if report and name == ("values" if "concepts" in job.stages else "markup"):
                begin_report(job)
    job.finish("values")  # no other stage waits for it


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
    themes = _read_themes(settings, with_topics)
    if with_topics:
        topics.check_gensim(settings.context)
    path = settings.method.edits
    given = parse_edits(read_toml(path), path.name) if path else None
    with _working_in(out, settings, client) as (folder, workers):
        origin = {}
        if earlier:
            check_replaceable(folder, "update", earlier)
            origin = origin_of(earlier, folder) | {"edits": saved_edits(earlier.path, earlier.edits, [])}
        live = live_content(folder)
        edits, warnings = edits_for(folder, given, earlier)
        stages = {"rules": text.settle_rules(folder, settings)}
        patient_column = earlier.summary["corpus"]["patient_column"] if earlier else None
        stages["corpus"] = read_corpus(
            folder, source, settings.reading, progress, _head_start(folder, workers), patient_column, earlier=earlier
        )
        shards = _shards(stages, settings.terms.spacy, settings.context.encoder)
        job = Job(folder, workers, progress, settings, edits, shards, themes, earlier)
        _complete(job, without=() if with_topics else (*TOPIC_STAGES, "vectors"), report=report)

        recorded = ["reading", "method", "notes", "terms"]
        record = settings.record([*recorded, "topics", "bags", "context"] if "topics" in stages else recorded)
        if earlier:
            carry_on(earlier.path, folder.path)
            changes.compare(job, changes.Earlier.of(earlier, stages["corpus"].summary["earlier_shards"]))
            record |= {name: earlier.settings.get(name) for name in ("edits", "themes") if not record.get(name)}
            again = settings.files()
            warnings += [changed_file_warning(name, is_used=True) for name in changed_files(earlier) if name in again]
        if edits.stated() and not record.get("edits"):
            record["edits"] = Path(folder.keep_edits(edits.stated())).name
        warnings += [_TOO_SMALL] if with_topics and "topics" not in stages else []
        run = draft(job, "update" if earlier else "fit", record, edits.stated(), warnings, origin=origin)
        return finish(job, run, report, live)


def apply(
    model: Result, source: Any, out: Path, settings: Settings, report: bool, progress: Progress, client: Any = None
) -> Result:
    """Save in `out` what a fitted `model` finds in `source`."""
    if out.resolve() == model.path.resolve():
        raise TermloomError("-o names the run that is being applied. Give a new folder.")
    encoder = topics.fitted_encoder(model, settings.context.encoder)
    with _working_in(out, settings, client) as (folder, workers):
        check_replaceable(folder, "apply", model)
        patient_column = model.settings.get("patient_column")
        stages = {
            "corpus": read_corpus(
                folder,
                source,
                settings.reading,
                progress,
                _head_start(folder, workers),
                patient_column,
                allow_empty=True,
            )
        }
        stages |= {name: folder.adopt(name, stage) for name, stage in model.stages.items() if name in MODEL_STAGES}
        shards = _shards(stages, settings.terms.spacy or model.model.tagger, encoder)
        job = Job(folder, workers, progress, settings, Edits(), shards)
        _complete(
            job,
            without={*MODEL_STAGES, "lexicon", *{"bags", "vectors", "shares"}.difference(job.model.steps)},
            report=report,
        )
        changes.compare(job, None)
        record, origin = model.settings | settings.record(["reading"]), origin_of(model, folder)
        # The notes of the fit decide what an applied run may share.
        files = {FITTED_RUN: [folder.way_to(model.fitted_run)]} if model.fitted_run else {}
        run = draft(job, "apply", record, model.model_edits, waiting_edits(model), origin=origin, files=files)
        return finish(job, run, report, None)


def revise(result: Result, edits: Edits, progress: Progress) -> Result:
    """Replace `result`, in its folder, by the run that these edits would have given. It opens until that is done."""
    refits = _found_with(edits) != _found_with(Edits(**result.edits))
    settings, with_topics = resolve(settings_of(result, with_files=refits)), "topics" in result.stages
    with _working_in(result.path, settings, None) as (folder, workers):
        kept = _READ if refits else [name for name in result.stages if name not in _SAID]
        stages = {name: folder.adopt(name, result.stages[name]) for name in kept}
        shards = _shards(stages, None, settings.context.encoder)
        themes = _read_themes(settings, with_topics)
        # An update's topics were carried on from a run that may be gone, so it stands for that.
        job = Job(
            folder, workers, progress, settings, edits, shards, themes, result if result.kind == "update" else None
        )
        _complete(job, without=_ORDER.keys() - {*result.stages, *_SAID}, report=True)
        if result.kind == "update":
            changes.compare(job, changes.Earlier.kept_by(result))
        record = result.settings | {"edits": Path(LIVE_EDITS).name if edits.stated() else None}
        warnings = [_TOO_SMALL] if with_topics and "topics" not in stages else []
        changed = changed_files(result)
        reread = {name: digest for name, digest in changed.items() if refits and name not in TAGGING_FILES}
        warnings += [changed_file_warning(name, is_used=name in reread) for name in changed]
        same = {"files": result.files, "file_digests": result.file_digests | reread, "origin": result.origin}
        return publish(job, draft(job, result.kind, record, edits.stated(), warnings, **same), report=True)


def _found_with(edits: Edits) -> list[Any]:
    """All of the edits that changes what is found, and not only what is said of it."""
    return [splits_of(edits), list(edits.acronyms.items()), edits.senses, edits.not_abbreviations]


def _read_themes(settings: Settings, with_topics: bool) -> dict[str, list[str]]:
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
def _working_in(out: Path, settings: Settings, client: Any) -> Iterator[tuple[RunFolder, Workers]]:
    with ExitStack() as resources:
        resources.callback(forget_outside_models)  # they may be trained again before the next run
        folder = resources.enter_context(writing(out))
        try:
            yield folder, Workers(settings.machine.workers, client or settings.machine.scheduler, folder, resources)
        except BrokenExecutor:
            raise MemoryError("A worker process was killed, most likely for lack of memory.") from None


def _head_start(folder: RunFolder, workers: Workers) -> Callable[[int], None]:
    """Other processes start while the input is being read, unless this is a rerun, which may need none."""
    return (lambda characters: None) if is_run(folder.path) else workers.start_processes


def _shards(stages: dict[str, Stage], tagger: str | None, encoder: str | None) -> Shards:
    corpus = stages["corpus"].summary
    # A cluster's workers have working folders of their own.
    tagger, encoder = (
        str(Path(name).absolute()) if name and Path(name).is_dir() else name for name in (tagger, encoder)
    )
    return Shards(stages, Model(stages, tagger, encoder, tuple(corpus["text_columns"] or ())), fitting=True)

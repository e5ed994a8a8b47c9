"""Running a saved run again with other edits, from its own stages. The result is that of a fresh run with them."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from termloom._errors import TermloomError
from termloom._pipeline import changes, names, present, run
from termloom._pipeline.earlier import carried_settings
from termloom._pipeline.finish import publish
from termloom._pipeline.job import Progress
from termloom._settings.edits import Edits, parse_edits
from termloom._settings.resolve import options, resolve
from termloom._store.layout import FORMAT, LIVE_EDITS
from termloom._store.result import Result
from termloom._terms.splits import splits_of

_READ = "corpus", "rules", "text"  # the stages that no edit changes, and the only ones that need the input


def check_revisable(result: Result) -> None:
    if result.kind == "model":
        raise TermloomError(f"{result.path} is a model shared without its notes. Serve the run that it came from.")
    if result.kind == "apply":
        raise TermloomError(
            f"{result.path} takes its terms and topics from the run that was applied. "
            "Serve that run to edit them, or open this one's report/index.html."
        )
    if result.format < FORMAT:
        raise TermloomError(f"{result.path} was saved by an earlier release. Run it again, and then serve it.")


def revise(result: Result, edits: Edits, progress: Progress) -> Result:
    """Replace `result`, in its folder, by the same run with these edits. It opens until the new one is complete."""
    refits = _found_with(edits) != _found_with(parse_edits(result.edits, "The run's edits"))
    settings = resolve(_settings_of(result, with_files=refits))
    with run.new_job(result.path, settings, progress, None) as job:
        job.edits, warnings = edits, list[str]()
        job.stages = {name: stage for name, stage in result.stages.items() if name in _READ or not refits}
        if result.kind == "update":  # its topics were carried on from a run that may be gone, so it stands for that
            job.earlier = result
        if refits:
            job.themes = run.read_themes(settings, "topics" in result.stages)
            run.use_processes_if_large(job)
            warnings = run.learn(job, "topics" in result.stages)
        names.give_names(job)
        present.present(job)
        if result.kind == "update":
            changes.compare(job, changes.Earlier.kept_by(result))
        record = result.settings | {"edits": Path(LIVE_EDITS).name if edits.stated() else None}
        return publish(job, result.kind, record, edits.stated(), warnings, result.files, report=True)


def _found_with(edits: Edits) -> list[Any]:
    """All of the edits that changes what is found, and not only what is said of it."""
    return [splits_of(edits), list(edits.acronyms.items()), edits.senses]


def _settings_of(result: Result, with_files: bool) -> dict[str, Any]:
    """The run's settings. Only a refit reads its lexicons, lists and models again."""
    settings = {option.name: result.settings.get(option.name) for option in options() if not option.holds_names}
    if not with_files:
        return settings
    try:
        with_paths = carried_settings(result, dict.fromkeys(("cues", "spacy")))  # those only serve the tagging
        return with_paths | {"themes": result.files_of("themes")[0] if "themes" in result.files else None}
    except TermloomError as error:
        raise TermloomError(
            f"This edit needs a new fit, which must be run from the command line with --edits. {error}"
        ) from None

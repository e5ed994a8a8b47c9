"""The Python interface."""

from __future__ import annotations

import copy
import html
import inspect
import os
import weakref
from collections.abc import Callable, Mapping
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar, Unpack

import polars as pl

from termloom._corpus.config import read_config, read_toml
from termloom._errors import TermloomError
from termloom._export import (
    SAMPLE,
    checked_floor,
    export,
    export_cohort,
    shared_content,
    withheld_words,
    words_of_model,
    words_of_report,
    write_model,
)
from termloom._forks import refuse_if_stuck
from termloom._migrations import open_run
from termloom._model import Model
from termloom._query import (
    SAMPLED,
    Cohort,
    Comparison,
    Finder,
    Result,
    Study,
    Table,
    compare,
    concordance,
    describe,
    floor_of,
    keep_marks,
)
from termloom._report import refresh_cohorts, write_report
from termloom._settings.conditions import parse_conditions
from termloom._settings.keywords import ApplySettings, FitSettings, UpdateSettings
from termloom._settings.resolve import Settings, help_text, options, resolve
from termloom._store import Scratch, being_read, remove_abandoned, saved_cohorts
from termloom._store.layout import REPORT, REPORT_WITHOUT_TEXT

if TYPE_CHECKING:
    from termloom._pipeline import Progress

Location = str | os.PathLike[str]
Found = TypeVar("Found", Cohort, Comparison)


def _table(name: str, about: str) -> Any:
    def read(run: Run) -> pl.DataFrame:
        with being_read(run.path):
            return Table(run._result.table(name))

    return property(read, doc=about)


class Run:
    """A finished run. Get one from `fit`, `load`, `apply` or `update`. Each table is read when you ask for it."""

    __module__ = "termloom"
    _result: Result
    _temporary = False

    documents: pl.DataFrame = _table("documents", "One row per input document, with its metadata.")
    terms: pl.DataFrame = _table("terms", "The terms, best first.")
    concepts: pl.DataFrame = _table("concepts", "The concepts that were found, and those above them.")
    variants: pl.DataFrame = _table("variants", "Each term's spellings, and why they merged.")
    hierarchy: pl.DataFrame = _table("hierarchy", "Each term's broader terms.")
    synonyms: pl.DataFrame = _table("synonyms", "Pairs of terms that may be synonyms: suggestions, not merges.")
    acronyms: pl.DataFrame = _table("acronyms", "One row per sense.")
    acronym_mentions: pl.DataFrame = _table("acronym_mentions", "Every use of an abbreviation, resolved or not.")
    definitions: pl.DataFrame = _table("definitions", "Every bracketed definition, as written.")
    mentions: pl.DataFrame = _table("mentions", "Every mention of a term or concept, with offsets in code points.")
    values: pl.DataFrame = _table("values", "Each measurement, dose, route, frequency, age and sex.")
    sections: pl.DataFrame = _table("sections", "Each heading, with the extent and kind of its section.")
    vocabulary: pl.DataFrame = _table("vocabulary", "The topic model's tokens.")
    neighbours: pl.DataFrame = _table("neighbours", "The tokens that each token promotes.")
    topics: pl.DataFrame = _table("topics", "The topics, largest first.")
    topic_terms: pl.DataFrame = _table("topic_terms", "Each topic's best tokens.")
    topic_tree: pl.DataFrame = _table("topic_tree", "The topics, in broader groups.")
    token_topics: pl.DataFrame = _table("token_topics", "Each token's main topics.")
    document_topics: pl.DataFrame = _table("document_topics", "Each document's topic shares.")
    trace: pl.DataFrame = _table("trace", "The sampler's log likelihood per token.")
    topic_choice: pl.DataFrame = _table("topic_choice", "The numbers of topics that `topics='auto'` compared.")
    groups: pl.DataFrame = _table("groups", "The groups and periods, with their sizes.")
    group_topics: pl.DataFrame = _table("group_topics", "Topic shares by group and period, with 95% intervals.")
    group_terms: pl.DataFrame = _table("group_terms", "Distinctive terms by group and period.")
    novelty: pl.DataFrame = _table("novelty", "How unlike the fitted documents each new one is.")
    changes: pl.DataFrame = _table("changes", "The terms and topics that are new or commoner in the new documents.")

    def __init__(self) -> None:
        raise TypeError("Get a Run from termloom.fit or termloom.load.")

    @property
    def path(self) -> Path:
        """The run's folder. Without `out` it is temporary, and goes when this object does."""
        return self._result.path

    @property
    def settings(self) -> dict[str, Any]:
        return copy.deepcopy(self._result.settings)

    @property
    def warnings(self) -> list[str]:
        return self._result.warnings

    def apply(self, source: Any, out: Location | None = None, **settings: Unpack[ApplySettings]) -> Run:
        """Mark up new documents with this run's terms, and infer their topics. Takes input and machine settings."""
        return apply_with(self, source, out, dict(settings), _quiet)

    def concordance(self, phrase: str | int, *, exact: bool = False) -> pl.DataFrame:
        """Every mention of a name, or of the term with this id, with its sentence, section and flags.

        A concept is found with all below it, and a term with its variants. With `exact`, only the words are found.
        """
        with being_read(self.path):
            return Table(concordance(self._result, phrase, exact))

    def cohort(
        self,
        conditions: Location | Mapping[str, Any] | list[str],
        out: Location | None = None,
        *,
        sample: int = SAMPLED,
    ) -> Cohort:
        """Which documents and patients meet each condition, given a cohort file, a dict with its content, or names.

        The result has the frames `documents`, `patients`, `evidence`, `wordings`, `steps`, `sample` and `accuracy`, and
        `warnings`. `sample` is the number of notes to review from each stratum. With `out`, the frames are also written
        into that folder as CSV files, once any verdicts in its `sample.csv` have been kept in the run.
        """
        if not isinstance(conditions, str | os.PathLike):
            parsed = parse_conditions(conditions)
        elif Path(conditions).is_file():
            parsed = parse_conditions(read_toml(Path(conditions)), Path(conditions).name)
        else:
            raise TermloomError(f"There is no cohort file {os.fspath(conditions)}.")
        if isinstance(sample, bool) or not isinstance(sample, Integral) or sample < 1:
            raise TermloomError("--sample must be a whole number of at least 1.")
        with being_read(self.path):
            finder, is_marked = Finder(self._result), out is not None and (Path(out) / SAMPLE).is_file()
            warnings = keep_marks(self._result, parsed, Path(out or "") / SAMPLE) if is_marked else []
            study = Study(finder, parsed, int(sample))
            study.warnings += warnings
            if is_marked and saved_cohorts(self.path):
                refresh_cohorts(finder)
            if out is not None:
                export_cohort(study, Path(out))
            return _with_tables(study.cohort())

    def update(self, source: Any, out: Location | None = None, **settings: Unpack[UpdateSettings]) -> Run:
        """Fit again on this run's documents and new ones, with its settings, edits and topics carried on.

        Takes input and machine settings, and those that name files, but for `themes`.
        """
        return update_with(self, source, out, dict(settings), _quiet)

    def compare(self, first: str | tuple[str, str], second: str | tuple[str, str]) -> Comparison:
        """Two groups or periods side by side, as the frames `topics` and `terms`.

        Give each by its value in the groups table, or as ("group", value) or ("period", value) if it is both.
        """
        with being_read(self.path):
            return _with_tables(compare(self._result, first, second))

    def report(self, path: Location | None = None, *, text: bool = True, floor: int | None = None) -> Path:
        """Write the report into a folder, and return its page.

        `text=False` is for sharing: it leaves out the notes, names, and what fewer than `floor` patients have (5).
        """
        return report_with(self, path, text, floor)[0]

    def export(self, path: Location, format: str = "csv", *, floor: int | None = None) -> Path:
        """Write into a folder, in one of the formats of `termloom export`. A "model" is the run without its notes.

        The "model" and the "figures" leave out names, and what fewer than `floor` patients have (5; 1 keeps all).
        """
        export_with(self, path, format, floor)
        return Path(path)

    def words(self, of: Literal["model", "report", "withheld"] = "model", *, floor: int | None = None) -> pl.DataFrame:
        """Every word of this run's model, or of its report without text, to read before sharing that.

        The columns are `word`, `doubtful` (capitalised, or in no dictionary), and an `example`.
        "withheld" gives instead each `word` or term that stays behind, and `why`.
        """
        if of not in ("model", "report", "withheld"):
            raise TermloomError('The words are those of the "model" or of the "report", or those "withheld".')
        if of == "withheld":
            return Table(withheld_words(floor_of(self._result, checked_floor(floor, self._result))))
        if of == "report":
            return Table(words_of_report(shared_content(self._result, floor)))
        model = self if self._result.kind == "model" else without_notes(self, floor)
        return Table(words_of_model(model._result))

    def __reduce__(self) -> tuple[Any, ...]:
        """A saved run is pickled as its path; a temporary one must take its files along."""
        if not self._temporary:
            return load, (self.path,)
        return _unpacked, (files_of(self),)

    def __repr__(self) -> str:
        return f"<termloom.Run: {'; '.join(text for _, text in describe(self._result))}>"

    def _repr_html_(self) -> str:
        rows = describe(self._result)
        if self._result.has("terms"):
            rows.append(("Best terms", ", ".join(self.terms["term"].head(15))))
        if self._result.has("topics"):
            rows += [(f"Topic {topic}", title) for topic, title in self.topics["topic_id", "title"].head(10).rows()]
        rows += [("Warning", warning) for warning in self.warnings]
        cells = (
            f'<tr><th style="text-align:left">{name}</th><td style="text-align:left">{html.escape(text)}</td></tr>'
            for name, text in rows
        )
        return f"<table>{''.join(cells)}</table>"


def fit(source: Any, out: Location | None = None, **settings: Unpack[FitSettings]) -> Run:
    """Find the terms, acronyms and topics of `source`: paths, a list of texts, or a pandas or Polars frame.

    Settings are the command line's options with underscores. `topics=False` finds terms only, and `scheduler`
    may be a Dask client. A list, dict or frame may stand for a file. With `out`, the run and its report are
    saved there.
    """
    return fit_with(source, out, dict(settings), _quiet)


def load(path: Location) -> Run:
    """Open a saved run."""
    return _wrapping(open_run(Path(path).absolute()))


fit.__module__ = load.__module__ = "termloom"
fit.__doc__ = f"{inspect.getdoc(fit)}\n{help_text()}"


def fit_with(source: Any, out: Location | None, given: dict[str, Any], progress: Progress) -> Run:
    from termloom import _pipeline
    from termloom._corpus.given_values import as_files

    refuse_if_stuck()
    given = _with_config(given)
    with_topics = given.get("topics") is not False
    with Scratch() as lists:
        settings, client = _resolved(as_files(given if with_topics else given | {"topics": None}, lists))
        report = out is not None
        return _made(out, lambda folder: _pipeline.fit(source, folder, settings, with_topics, report, progress, client))


def apply_with(model: Run, source: Any, out: Location | None, given: dict[str, Any], progress: Progress) -> Run:
    from termloom import _pipeline

    fixed = {option.name for option in options() if not option.applies}
    for name in fixed & given.keys():
        raise TermloomError(f"{name} was settled when the run was fitted, and apply cannot change it.")
    settings, client = _resolved({name: value for name, value in _with_config(given).items() if name not in fixed})
    return _made(
        out, lambda folder: _pipeline.apply(model._result, source, folder, settings, out is not None, progress, client)
    )


def update_with(earlier: Run, source: Any, out: Location | None, given: dict[str, Any], progress: Progress) -> Run:
    from termloom import _pipeline
    from termloom._corpus.given_values import as_files

    fixed = {option.name for option in options() if not option.updates}
    for name in fixed & given.keys():
        raise TermloomError(f"{name} was settled when the run was fitted, and update cannot change it.")
    given = {name: value for name, value in _with_config(given).items() if name not in fixed}
    result = earlier._result
    with_topics, report = "topics" in result.stages, out is not None
    with Scratch() as lists:
        settings, client = _resolved(_pipeline.carried_settings(result, as_files(given, lists)))
        return _made(
            out, lambda folder: _pipeline.fit(source, folder, settings, with_topics, report, progress, client, result)
        )


def _with_tables(found: Found) -> Found:
    """A result whose frames are those that users are given."""
    tables: dict[str, Any] = {name: Table(part) for name, part in vars(found).items() if isinstance(part, pl.DataFrame)}
    return replace(found, **tables)


def _with_config(given: dict[str, Any]) -> dict[str, Any]:
    stated = {name: value for name, value in given.items() if value is not None}
    return read_config(Path(stated.pop("config"))) | stated if "config" in stated else stated


def _resolved(given: dict[str, Any]) -> tuple[Settings, Any]:
    client = given["scheduler"] if hasattr(given.get("scheduler"), "get_executor") else None
    return resolve(given | {"scheduler": None} if client else given), client


def _made(out: Location | None, make: Callable[[Path], Result]) -> Run:
    if out is not None:
        remove_abandoned()
        return _wrapping(make(Path(out)))
    scratch = Scratch()
    try:
        run = _wrapping(make(scratch.path))
    except BaseException:
        scratch.close()
        raise
    run._temporary = True
    weakref.finalize(run._result, scratch.close)
    return run


def report_with(run: Run, path: Location | None, text: bool, floor: int | None) -> tuple[Path, str | None]:
    """Write a report, and give its page and how much it withheld."""
    if text and floor is not None:
        raise TermloomError("--floor is for a report with --no-text. One with text holds the whole notes.")
    folder = Path(path) if path is not None else run.path / (REPORT if text else REPORT_WITHOUT_TEXT)
    with being_read(run.path):
        shared = None if text else shared_content(run._result, floor)
        return write_report(run._result, folder, text, shared), dict(shared.summary)["Withheld"] if shared else None


def export_with(run: Run, path: Location, format: str, floor: int | None) -> str | None:
    """Write an export, and give how much it withheld if it is made for sharing."""
    with being_read(run.path):
        return export(run._result, Path(path), format, floor)


def without_notes(run: Run, floor: int | None = None, keeps_rare: bool = False) -> Run:
    """A temporary copy of all that `apply` needs. With `keeps_rare`, known vocabulary stays at any count."""

    def write(folder: Path) -> Result:
        with being_read(run.path):
            write_model(floor_of(run._result, checked_floor(floor, run._result), keeps_rare), folder)
        return open_run(folder)

    return _made(None, write)


def model_of(run: Run, tagger: str | None) -> Model:
    """A run's model, to annotate texts in memory. A `tagger` says where the run's spaCy pipeline is now."""
    return replace(run._result.model, tagger=tagger) if tagger else run._result.model


def files_of(run: Run) -> dict[str, bytes]:
    """The content of a run's folder, by relative path."""
    files = (path for path in run.path.rglob("*") if path.is_file())
    return {path.relative_to(run.path).as_posix(): path.read_bytes() for path in files}


def _unpacked(files: dict[str, bytes]) -> Run:
    """A temporary run with these files. Saved pickles know this function by its name."""

    def unpack(folder: Path) -> Result:
        for name, content in files.items():
            if not (folder / name).resolve().is_relative_to(folder.resolve()):
                raise TermloomError("These bytes are no saved termloom model. Save it again.")
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        return open_run(folder)

    return _made(None, unpack)


def _wrapping(result: Result) -> Run:
    run = object.__new__(Run)
    run._result = result
    return run


def _quiet(activity: str, done: int, total: int) -> None:
    pass

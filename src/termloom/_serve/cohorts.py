"""A served run's cohorts: their files, and one finder for each state of the run."""

from __future__ import annotations

import hashlib
import re
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from termloom._corpus.config import read_toml
from termloom._errors import TermloomError
from termloom._query import Finder, Study
from termloom._query.cohorts import Criterion, Suggester, content_of, criteria_of, free_name, renewed
from termloom._report import refresh_cohorts
from termloom._serve.editor import Editor
from termloom._settings.conditions import Condition, parse_conditions
from termloom._store import being_read, rename_cohort, save_cohort, saved_cohorts
from termloom._store.layout import MANIFEST, VERDICTS

_SETTLING = 2  # seconds without a change, after which the report on disk follows
_LONGEST_MADE_NAME = 50


class Session(NamedTuple):
    """What answers questions about one state of the run."""

    finder: Finder
    suggester: Suggester


class Cohorts:
    def __init__(self, editor: Editor) -> None:
        self._editor, self._run = editor, editor.path
        self._opening, self._saving = threading.Lock(), threading.Lock()
        self._session: Session | None = None
        self._reported = self._stamps()  # the files as the report on disk has them
        self._seen = self._reported, 0.0  # and as they last were, with the time since which

    @contextmanager
    def reading(self) -> Iterator[Session]:
        """An edit that takes effect during the `with` block removes nothing that it reads."""
        with being_read(self._run):
            with self._opening:
                result, _ = self._editor.current()
                if self._session is None or self._session.finder.result is not result:
                    result.shards.keep_open()
                    finder = Finder(result)
                    self._session = Session(finder, Suggester(finder))
                session = self._session
            yield session

    def path(self, name: str) -> Path:
        if path := saved_cohorts(self._run).get(name):
            return path
        raise TermloomError("This run has no such cohort. It may have been renamed or deleted.")

    def version(self, name: str) -> str:
        return hashlib.sha256(self.path(name).read_bytes()).hexdigest()[:16]

    def criteria(self, name: str) -> list[Criterion]:
        return criteria_of(read_toml(self.path(name)))[0]

    def conditions(self, name: str) -> list[Condition]:
        if content := read_toml(self.path(name)):
            return parse_conditions(content)
        raise TermloomError("This cohort has no criteria yet.")

    def study(self, finder: Finder, name: str) -> Study:
        return Study(finder, self.conditions(name))

    def create(self, finder: Finder, criterion: Criterion) -> str:
        """Save a new cohort, and give the name that it takes from its first criterion."""
        content = content_of([criterion], "cohort")
        finder.evidence(parse_conditions(content)[:1])
        words = " ".join(re.findall(r"[^\W_]+", next(iter(content))))[:_LONGEST_MADE_NAME].strip()
        with self._saving:
            name = free_name(f"{words[:1].upper()}{words[1:]} cohort".strip(), saved_cohorts(self._run))
            save_cohort(self._run, name, content)
        return name

    def trial(self, finder: Finder, name: str, criteria: Sequence[Criterion]) -> Study | None:
        """The study that a cohort would be with these criteria, if it has any. A mistake in one is refused."""
        content = self._content(name, criteria)
        return Study(finder, parse_conditions(content)) if content else None

    def save(self, name: str, version: str, criteria: Sequence[Criterion]) -> None:
        """Replace a cohort's criteria, if its file is still the `version` that they were made from."""
        with self._saving:
            if version != self.version(name):
                raise TermloomError("This cohort was changed in another tab or program. Make your change again.")
            save_cohort(self._run, name, self._content(name, criteria))

    def _content(self, name: str, criteria: Sequence[Criterion]) -> dict[str, Any]:
        earlier, whole = criteria_of(read_toml(self.path(name)))
        return content_of(renewed(criteria, earlier), whole)

    def rename(self, name: str, new_name: str) -> None:
        with self._saving:
            rename_cohort(self._run, self.path(name).stem, new_name)

    def delete(self, name: str) -> None:
        with self._saving:
            self.path(name).unlink()

    def keep_report_up(self, at_once: bool = False) -> None:
        """Have the report on disk follow the cohorts and verdicts, once they have stopped changing."""
        with suppress(TermloomError, OSError):  # the run is being replaced, and gets a new report
            stamps = self._stamps()
            if stamps != self._seen[0]:
                self._seen = stamps, time.monotonic()
            if stamps != self._reported and (at_once or time.monotonic() - self._seen[1] >= _SETTLING):
                with self.reading() as session:
                    if refresh_cohorts(session.finder):
                        self._reported = stamps

    def _stamps(self) -> list[tuple[Path, int, int]]:
        cohorts = list(saved_cohorts(self._run).values())
        paths = filter(Path.exists, [*cohorts, self._run / VERDICTS, self._run / MANIFEST] if cohorts else [])
        return [(path, path.stat().st_mtime_ns, path.stat().st_size) for path in paths]

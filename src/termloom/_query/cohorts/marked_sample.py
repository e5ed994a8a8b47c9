"""Keeping in a run the verdicts that reviewers wrote into sample.csv."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from termloom._corpus.marked_sample import Mark, read_marks
from termloom._errors import TermloomError
from termloom._query.cohorts.judging import ABSENT, PRESENT, UNCERTAIN
from termloom._query.cohorts.verdicts import BETWEEN_QUESTIONS, UNSURE, digest_of, texts_of
from termloom._query.result import Result
from termloom._settings.conditions import Condition
from termloom._store import Verdict, add_verdicts, latest_verdicts

_COMPARED = 60  # letters and digits from the start of a note


def keep_marks(result: Result, conditions: Sequence[Condition], path: Path) -> list[str]:
    """Add to a run what is new in a marked sample, and give any warnings. After a mistake nothing is added."""
    marks = list(read_marks(path))
    ids = _Spellings(name for shard in result.shards for name in shard.ids) if marks else _Spellings([])
    known = latest_verdicts(result.path)
    names = _Spellings([*(condition.name for condition in conditions), *(name for name, _, _ in known)])
    about = {condition.name: condition.questions for condition in conditions}
    texts = texts_of(result, {ids.of(mark.document_id) for mark in marks})
    new: dict[tuple[str, str, str], Verdict] = {}
    strays, unclear = [], 0
    for mark in marks:
        key = names.of(mark.condition), ids.of(mark.document_id), mark.reviewer.removeprefix("'")
        if key[1] not in texts or not _opening(texts[key[1]]).startswith(_opening(mark.note)):
            strays.append(mark)
            continue
        unclear += (mark.status, mark.correct) == (UNCERTAIN, "no")
        earlier = known.get(key)
        comment = mark.comment.removeprefix("'") or (earlier.comment if earlier else "")
        if earlier and _verdict(mark) == mark.verdict:  # it is as it was written, and may since have changed elsewhere
            given = earlier._replace(comment=comment)
        else:
            asked = _questions(mark, about.get(key[0], []))
            given = Verdict(*key, _verdict(mark), comment, asked, digest_of(texts[key[1]]))
        if key in new and new[key].verdict != given.verdict:
            raise TermloomError(f"{path}, row {mark.row}: this note has two verdicts. Name each one's reviewer.")
        if not earlier or given._replace(blind=earlier.blind) != earlier:
            new[key] = given
    if unkept := [mark for mark in strays if _verdict(mark) != mark.verdict or (mark.comment and not mark.verdict)]:
        raise TermloomError(
            f"{path}, row {unkept[0].row}: this run has no such note, or its text has changed (rows like it: "
            f"{len(unkept):,}). Give the run that the file came from, or clear those rows' marks."
        )
    add_verdicts(result.path, new.values())
    warnings = []
    if unclear:
        advice = "which does not say what they are, so they count as unsure"
        warnings.append(f'Uncertain notes marked "no", {advice}: {unclear:,}. Write present or absent there.')
    if unasked := sum(one.condition not in about for one in new.values()):
        warnings.append(f"New marks that are kept but not used, since no condition has their name: {unasked:,}.")
    return warnings


def _verdict(mark: Mark) -> str | None:
    """What a row says of its note, whatever termloom said."""
    if mark.correct == "yes":
        return mark.status or ABSENT
    if mark.correct == "no":
        return {PRESENT: ABSENT, UNCERTAIN: UNSURE}.get(mark.status or "", PRESENT)
    return mark.correct


def _questions(mark: Mark, current: list[str]) -> list[str]:
    """What a row's reviewer was asked. The definition may have been changed since the file was written."""
    written = mark.question.removeprefix("'")
    return current if written in ("", BETWEEN_QUESTIONS.join(current)) else written.split(BETWEEN_QUESTIONS)


def _opening(text: str) -> str:
    """The start of a note in what any encoding keeps of it."""
    return re.sub("[^A-Za-z0-9]", "", text[: 20 * _COMPARED])[:_COMPARED]


class _Spellings:
    """A spreadsheet drops the zeros of 00123, and keeps the apostrophe that we put before =A1."""

    def __init__(self, names: Iterable[str]) -> None:
        self._alike: dict[str, set[str]] = defaultdict(set)
        for name in names:
            self._alike[name.strip().lstrip("'0")].add(name)

    def of(self, saved: str) -> str:
        alike = self._alike.get(saved.lstrip("'0"), set())
        return next(iter(alike)) if len(alike) == 1 else saved

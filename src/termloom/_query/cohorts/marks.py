"""Keeping in a run the verdicts that reviewers wrote into sample.csv."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from termloom._corpus.marked_sample import Mark, read_marks
from termloom._errors import TermloomError
from termloom._query.cohorts.judging import ABSENT, PRESENT, UNCERTAIN
from termloom._query.cohorts.review import UNSURE, digest_of, texts_of
from termloom._query.result import Result
from termloom._settings.conditions import Condition
from termloom._store import Verdict, add_verdicts, read_verdicts

_COMPARED = 60  # letters and digits from the start of a note


def keep_marks(result: Result, conditions: Sequence[Condition], path: Path) -> list[str]:
    """Add to a run what is new in a marked sample, and give any warnings. After a mistake nothing is added."""
    marks = list(read_marks(path))
    ids = _Spellings(name for shard in result.shards for name in shard.ids) if marks else _Spellings([])
    known = {one[:3]: one for one in read_verdicts(result.path)}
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
        verdict, earlier = _verdict(mark), known.get(key)
        unclear += (mark.status, mark.correct) == (UNCERTAIN, "no")
        if earlier and verdict == mark.verdict:  # it is as it was written, and may since have changed in the browser
            verdict = earlier.verdict
        if key in new and new[key].verdict != verdict:
            raise TermloomError(f"{path}, row {mark.row}: this note has two verdicts. Name each one's reviewer.")
        comment = mark.comment.removeprefix("'") or (earlier.comment if earlier else "")
        if not earlier or (earlier.verdict, earlier.comment) != (verdict, comment):
            new[key] = Verdict(*key, verdict, comment, about.get(key[0], []), digest_of(texts[key[1]]))
    if unkept := [mark for mark in strays if _verdict(mark) != mark.verdict or (mark.comment and not mark.verdict)]:
        raise TermloomError(
            f"{path}, row {unkept[0].row}: this run has no such note, or its text has changed (rows like it: "
            f"{len(unkept):,}). Give the run that the file came from, or clear those rows' marks."
        )
    add_verdicts(result.path, new.values())
    advice = "which does not say what they are, so they count as unsure"
    return [f'Uncertain notes marked "no", {advice}: {unclear:,}. Write present or absent there.'] if unclear else []


def _verdict(mark: Mark) -> str | None:
    """What a row says of its note, whatever termloom said."""
    if mark.correct == "yes":
        return mark.status or ABSENT
    if mark.correct == "no":
        return {PRESENT: ABSENT, UNCERTAIN: UNSURE}.get(mark.status or "", PRESENT)
    return mark.correct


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

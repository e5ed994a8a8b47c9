"""Review that is blind. Nothing given here holds termloom's answer, a note's stratum or another reviewer's verdict."""

from __future__ import annotations

import hashlib
import re
from typing import Any

import polars as pl

from termloom._errors import TermloomError
from termloom._query.cohorts.cohort import Study
from termloom._query.cohorts.finder import Finder
from termloom._query.cohorts.judging import STATUSES
from termloom._query.cohorts.verdicts import UNSURE, digest_of, texts_of
from termloom._query.result import Result
from termloom._settings.conditions import Condition
from termloom._store import Verdict, add_verdicts, read_verdicts

_TOGETHER = 5  # notes of each stratum that are shuffled with each other, so that a review left half done has them all
_SHORTEST_WORD, _STEM = 4, 6  # letters
_LONGEST_NAME, _LONGEST_COMMENT = 60, 2000


def reviewer_named(result: Result, typed: str) -> str:
    """A reviewer who comes back is known whatever the capitals and spaces."""
    name = " ".join(typed.split())
    if not 0 < len(name) <= _LONGEST_NAME:
        raise TermloomError(f"Give your name or initials, in up to {_LONGEST_NAME} characters.")
    known = (one.reviewer for one in read_verdicts(result.path))
    return next((one for one in known if one.casefold() == name.casefold()), name)


def notes_to_read(study: Study, condition: str, reviewer: str) -> list[dict[str, Any]]:
    """Each `document_id` of a condition's sample in a mixed order, with this reviewer's `verdict` and `comment`."""
    drawn = study.drawn.filter(condition=condition)
    shuffled = pl.Series([hashlib.sha256(f"{condition} {one}".encode()).hexdigest() for one in drawn["document_id"]])
    notes = drawn.with_columns(shuffled=shuffled).sort(pl.col("place") // _TOGETHER, "shuffled").select("document_id")
    own = study.verdicts.filter(condition=condition, reviewer=reviewer).select("document_id", "verdict", "comment")
    return notes.join(own, on="document_id", how="left", maintain_order="left").to_dicts()


def marked_note(finder: Finder, condition: Condition, document_id: str) -> dict[str, Any]:
    """A note's `date`, and its whole text in `pieces`, of which every second is a place to look.

    Every trace of the condition is marked alike, whether it is stated, denied or left out. So are words that only
    begin like its name, which is where misses lie. A mark therefore does not say that the note was flagged.
    """
    text = _text_of(finder.result, document_id)
    spans = finder.evidence([condition])[0].filter(document_id=document_id).select("start", "end").drop_nulls().rows()
    words = re.findall(rf"\w{{{_SHORTEST_WORD},}}", " ".join(condition.subjects))
    if stems := "|".join(word[:_STEM] for word in words):
        spans += [found.span() for found in re.finditer(rf"\b({stems})\w*", text, re.IGNORECASE)]
    edges: list[int] = []
    for start, end in sorted(spans):
        if edges and start <= edges[-1] + 1:
            edges[-1] = max(edges[-1], end)
        else:
            edges += start, end
    day = finder.documents.filter(document_id=document_id)["date"][0]
    pieces = [text[start:end] for start, end in zip([0, *edges], [*edges, len(text)], strict=True)]
    return {"date": day and day.isoformat(), "pieces": pieces, "digest": digest_of(text)}


def keep_verdict(
    result: Result, condition: Condition, reviewer: str, document_id: str, digest: int, verdict: str, comment: str
) -> None:
    """It is on disk when this returns. `digest` is of the note as it was read. An empty verdict withdraws one."""
    if verdict not in (*STATUSES, UNSURE, ""):
        raise TermloomError(f"A verdict is {', '.join(STATUSES)} or {UNSURE}.")
    if len(comment) > _LONGEST_COMMENT:
        raise TermloomError(f"A comment may have up to {_LONGEST_COMMENT:,} characters.")
    if digest != digest_of(_text_of(result, document_id)):
        raise TermloomError("This note has changed since it was shown. Reload the page, and read it again.")
    given = Verdict(condition.name, document_id, reviewer, verdict or None, comment, condition.questions, digest, True)
    add_verdicts(result.path, [given])


def _text_of(result: Result, document_id: str) -> str:
    texts = texts_of(result, [document_id])
    if not texts:
        raise TermloomError("This run has no such note.")
    return texts[document_id]

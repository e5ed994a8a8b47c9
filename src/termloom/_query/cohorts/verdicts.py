"""Which of reviewers' verdicts still hold for some conditions, and what they come to for each note."""

from __future__ import annotations

import zlib
from collections.abc import Collection, Iterator, Sequence

import polars as pl

from termloom._query.cohorts.judging import ABSENT, EXCEPTED, PRESENT, STATUSES, UNCERTAIN, is_in_period
from termloom._query.result import Result
from termloom._settings.conditions import Condition
from termloom._settings.edits import spelling_key
from termloom._store import StoredShard, Verdict, read_verdicts

UNSURE = "unsure"
BETWEEN_QUESTIONS = "; "  # in the sample's `question` column
_VERDICTS = pl.Schema(
    dict.fromkeys(("condition", "document_id", "reviewer", "verdict", "comment"), pl.String())
    | {"asked_less": pl.Boolean()}  # the condition has gained a name since
)


def texts_of(result: Result, ids: Collection[str]) -> dict[str, str]:
    """The texts of some documents, by id."""
    wanted = pl.Series(list(ids), dtype=pl.String).implode()

    def read(shard: StoredShard) -> list[tuple[str, str]]:
        chosen = shard.ids.is_in(wanted)
        return shard["texts"].filter(chosen).rows() if chosen.any() else []

    return {name: text for rows in result.map_shards(read) for name, text in rows} if ids else {}


def digest_of(text: str) -> int:
    return zlib.crc32(text.encode())


def verdicts_for(
    result: Result, conditions: Sequence[Condition], documents: pl.DataFrame
) -> tuple[pl.DataFrame, list[str]]:
    """The run's verdicts that still hold for these conditions, and warnings. `documents` has each note's `date`."""
    by_name = {condition.name: set(map(spelling_key, condition.questions)) for condition in conditions}
    kept = [one for one in read_verdicts(result.path) if by_name.get(one.condition)]
    texts, warnings = texts_of(result, {one.document_id for one in kept}), []

    def is_of_same_note(one: Verdict) -> bool:
        return one.document_id in texts and digest_of(texts[one.document_id]) == one.text_digest

    def is_of_same_thing(one: Verdict) -> bool:
        return not (one.about and by_name[one.condition].isdisjoint(map(spelling_key, one.about)))

    reviewed = documents.filter(pl.col("document_id").is_in(list(texts)))
    in_period = {one.name: set(reviewed.filter(is_in_period(one))["document_id"]) for one in conditions}

    def is_in_time(one: Verdict) -> bool:
        return one.document_id in in_period[one.condition]

    for holds, why in (
        (is_of_same_note, "their notes have changed or gone"),
        (is_of_same_thing, "it asked another question"),
        (is_in_time, "their notes are outside its dates"),
    ):
        for name in by_name:
            if count := sum(one.condition == name and not holds(one) for one in kept):
                warnings.append(f"[{name}]: verdicts that are kept but not used, since {why}: {count:,}.")
        kept = list(filter(holds, kept))

    def asked_less(one: Verdict) -> bool:
        return bool(one.about) and not by_name[one.condition] <= set(map(spelling_key, one.about))

    return pl.DataFrame([(*one[:5], asked_less(one)) for one in kept], _VERDICTS, orient="row"), warnings


def perhaps_outdated(verdicts: pl.DataFrame, judged: pl.DataFrame) -> Iterator[str]:
    """Warnings of verdicts that undo a change to a condition: a name that was added, or an exception.

    Only the user knows whether such a change mended a wording or asks about something else, so the verdicts still hold.
    """
    notes = judged.group_by("condition", "document_id").agg(
        is_found=(pl.col("status") == PRESENT).any(), is_excepted=(pl.col("reason") == EXCEPTED).any()
    )
    both = verdicts.join(notes, on=["condition", "document_id"])
    for rows, what in (
        (both.filter("asked_less", "is_found", verdict=ABSENT), "a no from before names were added keeps out"),
        (both.filter("is_excepted", ~pl.col("is_found"), verdict=PRESENT), "a yes keeps in, despite your exceptions"),
    ):
        for name, count in rows.group_by("condition").agg(pl.n_unique("document_id")).sort("condition").rows():
            yield f"[{name}]: notes that {what}: {count:,}. If it now asks about something else, review them again."


def settled(verdicts: pl.DataFrame) -> pl.DataFrame:
    """By `condition` and `document_id`, the `verdict` of most reviewers. A tie is `disputed`, and uncertain."""
    votes = verdicts.filter(pl.col("verdict").is_in(STATUSES)).group_by("condition", "document_id")
    commonest = votes.agg(pl.col("verdict").mode())
    disputed = pl.col("verdict").list.len() > 1
    verdict = pl.when(disputed).then(pl.lit(UNCERTAIN)).otherwise(pl.col("verdict").list.first())
    return commonest.with_columns(verdict=verdict, disputed=disputed & pl.col("verdict").list.contains(PRESENT))


def correctness(status: pl.Expr, verdict: pl.Expr) -> pl.Expr:
    """A verdict as the `correct` column says it, beside termloom's status."""
    agrees = verdict == status.fill_null(ABSENT)
    # "No" would not say what an uncertain note really is.
    plain = pl.when(agrees).then(pl.lit("yes")).when((status == UNCERTAIN) | (verdict == UNCERTAIN)).then(verdict)
    return pl.when(verdict == UNSURE).then(verdict).when(verdict.is_not_null()).then(plain.otherwise(pl.lit("no")))

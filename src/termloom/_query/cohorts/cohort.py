"""A cohort: the documents and patients that meet some conditions, with the evidence and its review."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from termloom._model import ATTRIBUTES
from termloom._query.cohorts import cells, sampling
from termloom._query.cohorts.accuracy import Estimate
from termloom._query.cohorts.finder import Finder
from termloom._query.cohorts.verdicts import (
    BETWEEN_QUESTIONS,
    correctness,
    perhaps_outdated,
    settled,
    texts_of,
    verdicts_for,
)
from termloom._query.cohorts.wordings import likely_misses, wordings_table
from termloom._query.summary import gaps
from termloom._query.tables import OFFSETS
from termloom._settings.conditions import Condition

_SHOWN = dict.fromkeys(["text", "wording", "sentence", "section", *ATTRIBUTES, "date", "concept", "reason"])
_LONGEST_CELL = 32_000  # characters that a spreadsheet holds


@dataclass(frozen=True, repr=False)
class Cohort:
    """Which documents and patients have each condition. A cell is present, uncertain, absent (denied) or null."""

    __module__ = "termloom"
    documents: pl.DataFrame  # `document_id`, and a column for each condition
    patients: pl.DataFrame  # the same by `patient_id`; it has no rows if the run knows no patients
    evidence: pl.DataFrame  # every mention or value, with its sentence and flags, and the `status` that it gives
    wordings: pl.DataFrame  # the phrases that the conditions were found in, whether they were `counted`, and why
    sample: pl.DataFrame  # a seeded sample of notes, for a reviewer to mark as `correct`
    warnings: list[str]
    steps: pl.DataFrame  # how many documents and patients each step leaves, where a condition joins others
    accuracy: pl.DataFrame  # of termloom's own answers, by the verdicts so far

    def __repr__(self) -> str:
        counts = (f"{name} {(self.documents[name] == 'present').sum():,}" for name in self.documents.columns[1:])
        return f"<termloom.Cohort of {self.documents.height:,} documents; present: {', '.join(counts)}>"


class Study:
    """The answers to some conditions, each worked out when it is first asked for."""

    def __init__(self, finder: Finder, conditions: Sequence[Condition], sample_size: int = sampling.SAMPLED) -> None:
        self.finder, self.conditions, self.sample_size = finder, conditions, sample_size
        self.plain = [condition for condition in conditions if not condition.members]
        self.judged, found = finder.evidence(self.plain)
        self.verdicts, unused = verdicts_for(finder.result, self.plain, finder.documents)
        self.warnings = gaps(finder.result) + found + unused
        if self.verdicts.height:
            self.warnings += perhaps_outdated(self.verdicts, self.judged)

    def cohort(self) -> Cohort:
        tables = self.documents, self.patients, self.evidence, self.wordings, self.sample
        return Cohort(*tables, self.warnings, self.steps, self.accuracy)

    @cached_property
    def _own_cells(self) -> pl.DataFrame:
        return cells.note_cells(self.judged)

    @cached_property
    def _cells(self) -> pl.DataFrame:
        return cells.with_verdicts(self._own_cells, settled(self.verdicts))

    @cached_property
    def documents(self) -> pl.DataFrame:
        return cells.as_columns(self.finder.documents.select("document_id"), self._cells, self.conditions)

    @cached_property
    def patients(self) -> pl.DataFrame:
        patients = self.finder.documents.select("patient_id").drop_nulls().unique(maintain_order=True)
        found = cells.patient_cells(self._cells, self.finder.documents, self.plain)
        return cells.as_columns(patients, found, self.conditions)

    @property
    def units(self) -> pl.DataFrame:
        """The table of what the cohort is made of. Its first column has their ids."""
        return self.patients if self.finder.unit == "patient" else self.documents

    @cached_property
    def steps(self) -> pl.DataFrame:
        return cells.steps_table(self.conditions, self.documents, self.patients)

    @cached_property
    def evidence(self) -> pl.DataFrame:
        """In the order of the documents. A verdict that overrules a cell has a row with no place."""
        overruling = self._cells.join(self._own_cells, ["condition", "document_id", "status"], "anti", nulls_equal=True)
        overruling = overruling.join(self.finder.documents, on="document_id").sort("condition")
        rows = pl.concat([overruling.with_columns(reason=pl.lit("a reviewer's verdict")), self.judged], how="diagonal")
        if len(self.plain) < len(self.conditions):
            standing = rows.join(self._cells, ["condition", "document_id", "status"], "semi", maintain_order="left")
            rows = pl.concat([rows, cells.evidence_of_joined(self.conditions, standing, self.documents)])
        rows = self.finder.documents.select("document_id").join(rows, on="document_id", maintain_order="left_right")
        return rows.select("document_id", "patient_id", "condition", "status", OFFSETS, *_SHOWN)

    @cached_property
    def wordings(self) -> pl.DataFrame:
        return wordings_table(
            self.plain, self.judged, likely_misses(self.finder.result, self.finder.meanings, self.plain)
        )

    @cached_property
    def strata(self) -> dict[str, pl.DataFrame]:
        """By condition, as `stratified` gives them. They go by termloom's own answers, whatever the verdicts."""
        own = cells.as_columns(self.finder.documents.select("document_id"), self._own_cells, self.plain)
        seed, concepts = self.finder.result.settings["seed"], self.finder.concepts_by_document
        strata = {}
        for condition in self.plain:
            notes = self.finder.documents.select("document_id", "date", status=own[condition.name])
            mentioning = self.judged.filter(condition=condition.name)["document_id"]
            strata[condition.name] = sampling.stratified(condition, notes, mentioning, concepts, seed)
        return strata

    @cached_property
    def drawn(self) -> pl.DataFrame:
        """The `condition` and `document_id` of each note to review, as in its strata. One with a verdict stays."""
        parts = []
        for name, notes in self.strata.items():
            has_verdict = pl.col("document_id").is_in(self.verdicts.filter(condition=name)["document_id"].implode())
            parts.append(
                notes.filter((pl.col("place") < self.sample_size) | has_verdict).with_columns(condition=pl.lit(name))
            )
        return pl.concat(parts)

    @cached_property
    def sample(self) -> pl.DataFrame:
        """A note that several reviewers have read has a row for each."""
        cell = ["condition", "document_id"]
        rows = self.drawn.join(self.finder.documents, on="document_id", maintain_order="left")
        shown = cells.deciding(self.judged).select(*cell, "text", "sentence", "section", "cue")
        rows = rows.join(shown, on=cell, how="left", maintain_order="left")
        rows = rows.join(self.verdicts, on=cell, how="left", maintain_order="left_right")
        texts = texts_of(self.finder.result, set(rows["document_id"]))
        questions = {one.name: BETWEEN_QUESTIONS.join(one.questions) for one in self.plain}
        return rows.select(
            "condition", "status", "document_id", "patient_id", "text", "sentence", "section", "cue",
            correctness(pl.col("status"), pl.col("verdict")).alias("correct"),
            pl.col("reviewer", "comment").replace("", None),
            "verdict",
            question=pl.col("condition").replace(questions),
            note=pl.Series([texts[name][:_LONGEST_CELL] for name in rows["document_id"]], dtype=pl.String),
        )  # fmt: skip

    @cached_property
    def accuracy(self) -> pl.DataFrame:
        """A condition has rows once it has a verdict."""
        rows = [
            (name, *estimate)
            for (name,), verdicts in self.verdicts.drop_nulls("verdict").group_by("condition", maintain_order=True)
            for estimate in sampling.accuracy_of(self.strata[name], verdicts, self.sample_size)
        ]
        kinds = pl.String, pl.String, pl.Float64, pl.Float64, pl.Float64, pl.Int64
        return pl.DataFrame(rows, dict(zip(("condition", *Estimate._fields), kinds, strict=True)), orient="row")

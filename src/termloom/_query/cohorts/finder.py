"""Finding the evidence for conditions in a run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

import polars as pl

from termloom._errors import TermloomError
from termloom._model import IS_NAMED
from termloom._query.cohorts.bounds import check_measure, judge_values
from termloom._query.cohorts.judging import judge_mentions, with_reasons
from termloom._query.cohorts.sampling import concepts_by_document
from termloom._query.meanings import Meaning, Meanings
from termloom._query.result import Result
from termloom._query.search import DOUBTFUL, find_meanings
from termloom._query.values import Measure, find_measure, measure_named, nearest_measured
from termloom._settings.conditions import Condition

_MOST_KEPT = 64  # names


class Finder:
    """It keeps what it has found for each name, so that a definition can be changed and asked again at once."""

    def __init__(self, result: Result) -> None:
        self.result, self.meanings = result, Meanings(result)
        self._found: dict[str, pl.DataFrame] = {}  # by a meaning or a measure, in words

    @cached_property
    def documents(self) -> pl.DataFrame:
        """Each `document_id` with its `patient_id` and `date`, which may be null."""
        corpus = self.result.summary["corpus"]
        patient, date = (
            pl.col(name) if name else pl.lit(None) for name in (corpus["patient_column"], corpus["date_column"])
        )
        return self.result.table("documents").select(
            "document_id", patient_id=patient.cast(pl.String), date=date.cast(pl.Date)
        )

    @property
    def unit(self) -> str:
        """What a cohort is made of: patients if the run knows any, or else notes."""
        return "patient" if self.documents["patient_id"].count() else "note"

    @cached_property
    def concepts_by_document(self) -> pl.DataFrame:
        return concepts_by_document(self.result)

    def _mentions(self, meanings: Sequence[Meaning]) -> list[pl.DataFrame]:
        """Each meaning's mentions, with their documents' patients and dates."""
        found = dict(self._found)
        if new := {repr(meaning): meaning for meaning in meanings if repr(meaning) not in found}:
            rows = find_meanings(self.result, new).join(self.documents, on="document_id", maintain_order="left")
            for phrase, meaning in new.items():
                found[phrase] = with_reasons(rows.filter(phrase=phrase), meaning, self.meanings.tree.table)
            self._found = dict(list(found.items())[-_MOST_KEPT:])
        return [found[repr(meaning)] for meaning in meanings]

    def _values(self, measure: Measure) -> pl.DataFrame:
        """A measure's values, with their documents' patients and dates."""
        found = dict(self._found)
        if (name := repr(measure)) not in found:
            rows = find_measure(self.result, measure)
            found[name] = rows.join(self.documents, on="document_id", maintain_order="left")
            self._found = dict(list(found.items())[-_MOST_KEPT:])
        return found[name]

    def evidence(self, conditions: Sequence[Condition]) -> tuple[pl.DataFrame, list[str]]:
        """The judged mentions and values of conditions that join no others, and warnings."""
        for condition in conditions:
            self._check(condition)
        wanted = {one.name: self._meanings_of(one) for one in conditions if one.terms}
        self._mentions([meaning for own, excepted in wanted.values() for meaning in own + excepted])  # in one pass
        parts, warnings = [], list(self._general_warnings(conditions))
        for condition in conditions:
            if condition.value:
                judged, about_values = self._value_evidence(condition, condition.value)
                parts.append(judged)
                warnings += about_values
                continue
            own, excepted = map(self._mentions, wanted[condition.name])
            left_out = pl.concat([own[0].clear(), *excepted]).filter(IS_NAMED)
            words = [one for phrase in condition.exceptions for one in self.meanings.of(phrase, exact=True).words[:1]]
            parts.append(judge_mentions(condition, pl.concat(own), left_out, words))
            warnings += self._about_names(condition, wanted[condition.name][0], own)
        return pl.concat(parts, how="diagonal_relaxed"), warnings

    def _value_evidence(self, condition: Condition, name: str) -> tuple[pl.DataFrame, list[str]]:
        place = f"[{condition.name}]"
        if not self.result.has("values"):
            raise TermloomError(f"{place}: this run has no values: {self.result.why_no_concepts}.")
        measure = measure_named(self.meanings, name)
        check_measure(condition, measure)
        judged, warnings = judge_values(condition, measure, self._values(measure))
        if judged.is_empty():
            near = nearest_measured(self.result, name) or ([] if measure.concept else self.meanings.nearest(name))
            near = [one for one in near if one.lower() != measure.written]
            advice = f" Did you mean {' or '.join(near)}?" if near else ""
            if not (measure.concept or measure.term_ids):
                raise TermloomError(
                    f"{place}: no test, drug or term is called {name}.{advice or ' Check its spelling.'}"
                )
            warnings.append(f"{place}: these notes give no value of {name}, so its column is empty.{advice}")
        return judged, warnings

    def _meanings_of(self, condition: Condition) -> tuple[list[Meaning], list[Meaning]]:
        """Those of its terms, and of its exceptions. To except Coumadin from warfarin is to except the word."""
        own = [self.meanings.of(phrase, condition.exact) for phrase in condition.terms]
        excepted = []
        for phrase in condition.exceptions:
            meaning = self.meanings.of(phrase, condition.exact)
            takes_all = any(one.concept in meaning.concepts for one in own)
            excepted.append(self.meanings.of(phrase, exact=True) if takes_all else meaning)
        return own, excepted

    def _check(self, condition: Condition) -> None:
        read = self.result.summary["rules"]["sections"]
        for section in set(condition.sections) - set(read) if read else ():
            raise TermloomError(f"[{condition.name}]: this run was made with --sections, and without {section}.")
        if (condition.since or condition.until) and not self.result.summary["corpus"]["date_column"]:
            bound = "since" if condition.since else "until"
            raise TermloomError(f"[{condition.name}]: {bound} needs dates. Make the run again with --date-column.")

    def _general_warnings(self, conditions: Sequence[Condition]) -> Iterator[str]:
        patients, dates = self.documents["patient_id"], self.documents["date"]
        if self.result.summary["corpus"]["patient_column"] and patients.null_count():
            yield f"Documents with no patient, which the table of patients leaves out: {patients.null_count():,}."
        if any(one.since or one.until for one in conditions) and dates.null_count():
            yield f"Documents with no date, which since and until leave out: {dates.null_count():,}."
        if self.result.model.has_concepts and not self.meanings.has_concepts:
            yield f"Names are found by their words alone, as this run has no concepts: {self.result.why_no_concepts}."

    def _about_names(self, condition: Condition, meanings: list[Meaning], found: list[pl.DataFrame]) -> Iterator[str]:
        missing = [phrase for phrase, rows in zip(condition.terms, found, strict=True) if not rows["counted"].any()]
        for phrase, meaning, rows in zip(condition.terms, meanings, found, strict=True):
            place = f"[{condition.name}]"
            if doubtful := rows.filter(use=DOUBTFUL).height:
                yield (
                    f"{place}: {phrase} alone often means something else than {meaning.name}, so {doubtful:,} uses of "
                    "the word count as uncertain. To count them as present, add a condition with exact = true."
                )
            if meaning.concept or condition.exact or (phrase not in missing and self.meanings.terms_of(phrase)):
                near = []
            else:
                near = self.meanings.nearest(phrase)
            advice = (
                f" Did you mean {' or '.join(near)}?" if near else "" if meaning.concept else " Check its spelling."
            )
            if phrase in missing and len(missing) == len(condition.terms) and phrase == missing[0]:
                yield f"{place} matches nothing in these notes, so its column is empty.{advice}"
            elif phrase in missing:
                yield f"{place}: these notes never mention {phrase}.{advice if near else ''}"
            elif near:
                yield f"{place}: {phrase} names no concept, so only its words are found.{advice}"

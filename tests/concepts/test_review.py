"""Verdicts from sample.csv, and the accuracy that follows from them."""

import csv

import numpy as np
import polars as pl
import pytest
from helpers import terms_run

import termloom
from termloom._query.cohorts.accuracy import MEASURES, Stratum, estimates

GOUT = {"gout": ["gout"]}
# Of the forty notes that say gout, ten are mistaken; and four that have it never say so.
TEXTS = [f"Visit {n}. She has gout{' by mistake' * (n < 10)}, on colchicine." for n in range(40)]
TEXTS += [f"Visit {n}. A hot toe, on colchicine." for n in range(40, 44)]
TEXTS += [f"Visit {n}. She has a cough." for n in range(44, 100)]


@pytest.fixture
def run(tmp_path):
    notes = [{"id": f"{n:04}", "text": text} for n, text in enumerate(TEXTS)]
    return terms_run(notes, out=tmp_path / "run", glossary="clinical")


def mark(folder, answer, encoding="utf-8-sig", delimiter=",", **more):
    """Fill in the sample as a spreadsheet would, which drops the zeros of the ids."""
    with (folder / "sample.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [row | {"correct": answer(row), **more} for row in csv.DictReader(file)]
    with (folder / "sample.csv").open("w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(row | {"document_id": int(row["document_id"])} for row in rows)


def truthfully(row):
    return "N" if "mistake" in row["note"] or "hot toe" in row["note"] else "Yes"


def figures(found):
    return {measure: rest for _, measure, *rest in found.accuracy.rows()}


def test_marks_under_a_name_that_no_condition_has_are_not_ignored_silently(run, tmp_path):
    run.cohort(GOUT, tmp_path / "out", sample=1)
    mark(tmp_path / "out", truthfully, condition="gout.")
    assert "no condition has their name: 3." in run.cohort(GOUT, tmp_path / "out").warnings[0]


def test_a_full_review_gives_the_true_figures_and_overrules_the_cells(run, tmp_path):
    run.cohort(GOUT, tmp_path / "out", sample=100)
    mark(tmp_path / "out", truthfully, encoding="utf-16", delimiter=";", remark="seen")
    found = run.cohort(GOUT, tmp_path / "out")
    assert figures(found) == {
        "ppv": [0.75, 0.75, 0.75, 40],
        "npv": [0.9333, 0.9333, 0.9333, 60],
        "sensitivity": [0.8824, 0.8824, 0.8824, 100],
        "specificity": [0.8485, 0.8485, 0.8485, 100],
    }
    assert found.documents["gout"].to_list() == ["absent"] * 10 + ["present"] * 34 + [None] * 56
    assert found.evidence.filter(document_id="0040")["status", "reason"].rows() == [("present", "a reviewer's verdict")]
    assert set(found.sample["comment"]) == {"remark: seen"}


def test_the_sample_holds_the_unflagged_notes_that_are_like_the_flagged(run):
    assert {"0040", "0041", "0042", "0043"} <= set(run.cohort(GOUT, sample=5).sample["document_id"])


def test_verdicts_outlast_a_new_definition_and_an_update_but_not_a_new_text_or_question(run, tmp_path):
    run.cohort(GOUT, tmp_path / "out", sample=100)
    mark(tmp_path / "out", truthfully)
    run.cohort(GOUT, tmp_path / "out")
    assert figures(run.cohort({"gout": ["gout", "hot toe"]}, tmp_path / "out"))["sensitivity"][0] == 1
    updated = run.update([{"id": "0000", "text": "She has gout after all."}], tmp_path / "updated").cohort(GOUT)
    assert updated.documents.filter(pl.col("document_id") < "0002").sort("document_id")["gout"].to_list() == [
        "present",
        "absent",
    ]
    assert "since their notes have changed or gone: 1." in updated.warnings[-1]
    for question in ["cough"], {"terms": ["gout"], "historical": False}:
        other = run.cohort({"gout": question})
        assert other.accuracy.is_empty()
        assert "since it asked another question: 100." in other.warnings[-1]


NOW = {"gout": {"terms": ["gout"], "historical": False}}


def test_marks_answer_the_question_of_their_sample_though_the_definition_has_changed(run, tmp_path):
    run.cohort(GOUT, tmp_path / "out", sample=100)
    mark(tmp_path / "out", truthfully)
    assert run.cohort(NOW, tmp_path / "out").accuracy.is_empty()
    assert figures(run.cohort(GOUT))["ppv"][0] == 0.75


def test_the_same_answer_to_a_new_question_is_kept(run, tmp_path):
    for question in GOUT, NOW:
        run.cohort(question, tmp_path / "out", sample=100)
        mark(tmp_path / "out", truthfully)
        assert figures(run.cohort(question, tmp_path / "out"))["ppv"] == [0.75, 0.75, 0.75, 40]


def test_an_old_sample_does_not_bring_back_a_verdict_that_was_withdrawn(run, tmp_path):
    run.cohort(GOUT, tmp_path / "old")
    mark(tmp_path / "old", truthfully)
    for folder in "old", "new":
        run.cohort(GOUT, tmp_path / folder)
    mark(tmp_path / "new", lambda row: "")
    for folder in "new", "old":
        assert run.cohort(GOUT, tmp_path / folder).accuracy.is_empty()


def test_a_condition_with_dates_is_reviewed_on_the_notes_of_those_dates(tmp_path):
    notes = [{"id": f"{n:04}", "text": text, "date": f"{2020 + n % 2}-01-01"} for n, text in enumerate(TEXTS)]
    run = terms_run(notes, out=tmp_path / "run", glossary="clinical", date_column="date")
    recent = {"gout": {"terms": ["gout"], "since": "2021-01-01"}}
    assert run.cohort(recent, tmp_path / "out", sample=100).sample.height == 50
    mark(tmp_path / "out", truthfully)
    found = run.cohort(recent, tmp_path / "out")
    assert (figures(found)["sensitivity"], found.warnings) == ([0.8824, 0.8824, 0.8824, 50], [])
    assert run.cohort({"gout": {"terms": ["gout"], "since": "2030-01-01"}}, tmp_path / "out").sample.is_empty()


def test_a_verdict_that_undoes_an_added_name_or_an_exception_is_warned_of(tmp_path):
    notes = [{"id": "1", "text": "She has type 1 diabetes."}, {"id": "2", "text": "He takes apixaban."}]
    run, first = terms_run(notes, out=tmp_path / "run", glossary="clinical"), {"dm": ["diabetes"], "ac": ["warfarin"]}
    run.cohort(first, tmp_path / "out")
    mark(tmp_path / "out", lambda row: "yes")
    assert not any("review them again" in one for one in run.cohort(first, tmp_path / "out").warnings)
    changed = {"dm": {"terms": ["diabetes"], "except": ["type 1 diabetes"]}, "ac": ["warfarin", "apixaban"]}
    added, excepted = run.cohort(changed).warnings[-2:]
    assert added.startswith("[ac]: notes that a no from before names were added keeps out: 1.")
    assert excepted.startswith("[dm]: notes that a yes keeps in, despite your exceptions: 1.")


def test_two_reviewers_have_a_kappa_and_leave_a_dispute_uncertain(run, tmp_path):
    for reviewer, answer in (
        ("A", truthfully),
        ("B", lambda row: "y" if row["document_id"] == "0000" else truthfully(row)),
    ):
        run.cohort(GOUT, tmp_path / reviewer, sample=100)
        mark(tmp_path / reviewer, answer, reviewer=reviewer)
        found = run.cohort(GOUT, tmp_path / reviewer)
    kappa, low, high, reviewed = figures(found)["kappa"]
    assert (round(kappa, 2), reviewed) == (0.98, 100)
    assert low < kappa < high
    assert found.documents["gout"][0] == "uncertain"
    assert found.sample.height == 200


def test_a_mark_that_cannot_be_read_is_named_and_nothing_is_lost(run, tmp_path):
    run.cohort(GOUT, tmp_path / "out")
    mark(tmp_path / "out", lambda row: "perhaps so")
    before = (tmp_path / "out" / "sample.csv").read_bytes()
    with pytest.raises(termloom.TermloomError, match="row 2: under correct, write yes, no or unsure"):
        run.cohort(GOUT, tmp_path / "out")
    assert (tmp_path / "out" / "sample.csv").read_bytes() == before


def test_another_runs_sample_is_refused(run, tmp_path):
    run.cohort(GOUT, tmp_path / "out")
    mark(tmp_path / "out", truthfully)
    other = run.apply([{"id": f"{n:04}", "text": f"Note {n}: gout."} for n in range(100)])
    with pytest.raises(termloom.TermloomError, match="this run has no such note, or its text has changed"):
        other.cohort(GOUT, tmp_path / "out")


@pytest.mark.parametrize("shares", [(0.9, 0.1, 0.002), (0.6, 0.3, 0.05), (0.99, 0.0, 0.0)])
def test_the_intervals_cover_the_truth_as_often_as_they_claim(shares):
    generator, notes, trials = np.random.default_rng(1), np.array([200, 200, 2000]), 150
    having = np.round(notes * shares).astype(int)
    missed, clear = having[1:].sum(), (notes - having)[1:].sum()
    truth = (
        having[0] / notes[0],
        clear / notes[1:].sum(),
        having[0] / (having[0] + missed),
        clear / (notes - having).sum(),
    )
    covered = np.zeros(len(MEASURES))
    for _ in range(trials):
        flagged, *others = map(Stratum, notes, [20] * 3, generator.hypergeometric(having, notes - having, 20))
        found = estimates(flagged, others)
        covered += [one.low - 1e-4 <= true <= one.high + 1e-4 for one, true in zip(found, truth, strict=True)]
    assert (covered / trials >= 0.92).all()  # 95%, less two standard errors of this simulation

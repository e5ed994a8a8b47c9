"""Patients, cohorts and concordances."""

import numpy as np
import polars as pl
import pytest
from helpers import shares, terms_run
from scipy import stats

import termloom

NOTES = [
    ("ann", "She has essential hypertension. No gout."),
    ("ann", "Hypertension is not present today."),
    ("bob", "Pulmonary arterial hypertension (PAH) was found. Possible gout."),
    ("bob", "Family history: hypertension\nPlan: treat the PAH"),
    ("cat", "Past history: gout\nAssessment: suspected hypertension"),
    ("dan", "She has essential hypertension. No gout."),
    (None, "Marked loss of blood. Blood loss continues."),
]
CONDITIONS = {
    "raised": {"terms": ["hypertension"], "except": ["pulmonary hypertension"]},
    "gout": ["gout"],
    "gout now": {"terms": ["gout"], "historical": False},
    "assessed": {"terms": ["hypertension"], "sections": ["assessment", "plan"]},
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    rows = [{"who": who, "text": text} for who, text in NOTES]
    return terms_run(rows, out=tmp_path_factory.mktemp("cohort") / "run", patient_column="who")


def test_each_document_and_patient_has_a_cell_for_each_condition(run):
    found = run.cohort(CONDITIONS)
    assert found.documents.rows() == [
        ("1", "present", "absent", "absent", None),
        ("2", "absent", None, None, None),
        ("3", None, "uncertain", "uncertain", None),
        ("4", None, None, None, None),
        ("5", "uncertain", "present", None, "uncertain"),
        ("6", "present", "absent", "absent", None),
        ("7", None, None, None, None),
    ]
    assert found.patients["patient_id", "raised"].rows() == [
        ("ann", "present"),
        ("bob", None),
        ("cat", "uncertain"),
        ("dan", "present"),
    ]
    assert found.warnings == ["Documents with no patient, which the table of patients leaves out: 1."]


def test_every_cell_has_its_sentence_and_narrower_phrases_are_listed(run):
    found = run.cohort(CONDITIONS)
    cells = found.documents.unpivot(index="document_id", variable_name="condition", value_name="status").drop_nulls()
    assert cells.join(found.evidence, on=cells.columns, how="anti").is_empty()
    assert cells.join(found.sample, on=cells.columns).height == cells.height
    assert found.evidence.filter(document_id="1", condition="gout")["sentence", "cue"].row(0) == ("No gout.", "No")
    assert dict(found.wordings.filter(condition="raised")["wording", "counted"].rows()) == {
        "essential hypertension": True,
        "hypertension": True,
        "pulmonary arterial hypertension": False,
    }


def test_the_command_writes_the_tables_and_never_replaces_a_changed_one(run, cli, refused, write, tmp_path):
    conditions = write("conditions.toml", '[gout]\nterms = ["gout", "podagra"]\n[typo]\nterms = ["guot"]')
    done = cli("cohort", run.path, conditions, "-o", tmp_path / "out")
    assert "1 present, 1 uncertain, 2 absent" in done.out
    assert "never mention podagra" in done.err
    assert "[typo] matches nothing" in done.err
    assert pl.read_csv(tmp_path / "out" / "patients.csv").columns == ["patient_id", "gout", "typo"]
    evidence = tmp_path / "out" / "evidence.csv"
    evidence.write_text(marked := evidence.read_text("utf-8") + "A remark of my own", "utf-8")
    assert "has been changed" in refused("cohort", run.path, conditions, "-o", tmp_path / "out")
    assert evidence.read_text("utf-8") == marked


@pytest.mark.parametrize(
    ("conditions", "message"),
    [
        ({}, "has no conditions"),
        ({"terms": ["gout"]}, "cannot be called 'terms'"),
        ({"a": {"term": ["gout"]}}, "there is no 'term'"),
        ({"a": {"terms": ["gout"], "sections": ["summary"]}}, "no section 'summary'"),
        ({"a": {"terms": ["gout"], "historical": "no"}}, "true or false"),
        ({"=1": ["gout"], "'=1": ["gout"]}, "only an apostrophe"),
        ("missing.toml", "no cohort file"),
    ],
)
def test_a_mistake_in_the_conditions_is_named(run, conditions, message):
    with pytest.raises(termloom.TermloomError, match=message):
        run.cohort(conditions)


def test_a_concept_id_stands_for_its_synonyms(write):
    lexicon = write("lexicon.csv", "term,concept_id\ngout,C1\npodagra,C1\n")
    run = terms_run(["He has podagra.", "No gout.", "Well."], lexicon=lexicon)
    assert run.cohort({"c": ["C1"]}).documents["c"].to_list() == ["present", "absent", None]


def test_a_concordance_finds_variants_and_phrases_that_are_no_terms(run):
    assert run.concordance("blood loss")["text"].to_list() == ["loss of blood", "Blood loss"]
    assert run.concordance(run.terms.filter(key="blood_loss")["term_id"].item()).height == 2
    assert run.concordance("PAH")["section"].to_list() == [None, None, "plan"]
    assert run.concordance("present today")["document_id", "sentence"].rows() == [("2", NOTES[1][1])]
    assert run.concordance("zebra").is_empty()


def test_terms_count_patients_and_a_repeated_text_counts_for_each(run):
    counts = run.terms.join(run.mentions.filter(text="PAH"), on="term_id", how="semi")
    assert counts["document_frequency", "patient_frequency", "present_patient_frequency"].row(0) == (2, 1, 1)
    run = terms_run([{"who": who, "text": "No hip pain. No hip pain."} for who in "abb"], patient_column="who")
    assert run.terms["document_frequency", "patient_frequency", "present_patient_frequency"].row(0) == (1, 2, 0)


def test_intervals_allow_for_one_patients_many_notes(notes):
    rows = [note | {"everyone": "all", "patient": f"{note['specialty']}{at % 2}"} for at, note in enumerate(notes)]
    run = termloom.fit(rows, group_by="everyone", patient_column="patient", iterations=20)
    assert run.groups["documents", "patients"].row(0) == (150, 12)

    first, patients = shares(run)[:, 0], np.array([row["patient"] for row in rows])
    residuals = np.array([(first - first.mean())[patients == one].sum() for one in set(patients)])
    margin = stats.t.ppf(0.975, 11) * np.sqrt(12 / 11 * (residuals**2).sum()) / 150
    assert run.group_topics["high"][0] == pytest.approx(first.mean() + margin, abs=1e-5)
    assert margin > 2 * stats.sem(first) * 1.96


def test_a_split_acronym_takes_no_sense_that_the_notes_never_give_it(notes):
    wordings = termloom.fit(notes, topics=False, edits={"split": ["AF"]}).cohort({"x": ["AF"]}).wordings["wording"]
    assert wordings.str.contains("fibrillation").all()

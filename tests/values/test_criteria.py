"""Conditions on values, through `Run.cohort`. The notes are model-written."""

from datetime import date

import polars as pl
import pytest
from helpers import terms_run

import termloom

FAILURE = "heart failure. Echo: LVEF 30-35%."
NOTES = {
    "eligible": ("ann", "2023-03-01", f"A 71-year-old woman with {FAILURE} Takes Lasix 40 mg daily. BP 150/80."),
    "on ramipril": ("bob", "2021-03-01", f"80 yo man with {FAILURE} On ramipril 5 mg daily. BP 120/95."),
    "stopped": ("bob", "2023-05-01", "Ramipril was stopped for cough. EF is now 55%."),
    "young": ("cy", "2023-03-01", f"A 54-year-old man with {FAILURE} Weight 110 kg. Lasix 0.08 g."),
    "treated": ("di", "2023-03-01", f"A 77-year-old woman with {FAILURE} Continue Zestril 10 mg. Weight 200 lb."),
    "straddles": ("ed", "2023-03-01", "A 70-year-old man with CHF. Ejection fraction 35-45%. Weight 180."),
    "relative": ("flo", "2023-03-01", "A 69-year-old woman. Her father had heart failure, with an EF of 20%."),
    "early": ("gus", "2015-03-01", "A 90-year-old man with heart failure. EF <40%. Weight 60. Lasix two tablets."),
    "infant": ("hal", "2023-03-01", "A 70-day-old boy. Temp 100.4 F. Glucose 12 mmol/L. HbA1c 53 mmol/mol."),
    "celsius": ("ivy", "2023-03-01", "An 18-month-old girl. Temperature 37.9. Glucose 190 mg/dL. HbA1c 7.5%."),
    "denied": ("jo", "2023-03-01", "No fever over 102. Zorbaline level 12 pmol/L. Troponin 0.5. Digoxin 125 mcg."),
    "troponin": ("kim", "2023-03-01", "Troponin 0.02 ng/mL. Potassium 5.9 mEq/L. Takes potassium 20 mEq daily."),
}


@pytest.fixture(scope="module")
def run():
    notes = [{"id": name, "patient": who, "date": day, "text": text} for name, (who, day, text) in NOTES.items()]
    return terms_run(notes, glossary="clinical", patient_column="patient", date_column="date")


def cells(table, name="it"):
    return {key: status[0] for key, status in table.select(pl.first(), name).drop_nulls().rows()}


LOW_EF = dict.fromkeys(["eligible", "on ramipril", "young", "treated"], "p")


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ({"value": "LVEF", "below": 40}, LOW_EF | {"stopped": "a", "straddles": "u", "early": "p"}),
        ({"value": "ejection fraction", "at_most": 35, "since": date(2022, 1, 1), "until": "2023-04-01"},
         {"eligible": "p", "young": "p", "treated": "p", "straddles": "u"}),
        ({"value": "ejection fraction", "at_least": 40, "until": "2016-01-01"}, {"early": "a"}),
        ({"value": "ejection fraction", "below": 30, "until": "2016-01-01"}, {"early": "u"}),
        ({"value": "systolic blood pressure", "at_least": 140}, {"eligible": "p", "on ramipril": "a"}),
        ({"value": "diastolic blood pressure", "at_least": 90}, {"eligible": "a", "on ramipril": "p"}),
        ({"value": "blood pressure"}, {"eligible": "p", "on ramipril": "p"}),
        # The bound shows its own unit, and 100.4 °F is just 38 °C.
        ({"value": "temperature", "at_least": 38}, {"infant": "p", "celsius": "a"}),
        ({"value": "temperature", "above": 100.4}, {"infant": "a", "celsius": "a"}),
        # "No fever over 102" leaves room for one of 101, but not for one of 103.
        ({"value": "temperature", "above": 103}, {"infant": "a", "celsius": "a", "denied": "a"}),
        ({"value": "temperature", "below": 36}, {"infant": "a", "celsius": "a"}),
        # 60 is under 100 kg in any unit, and 180 may not be.
        ({"value": "weight", "above": 100, "unit": "kg"}, {"young": "p", "treated": "a", "early": "a"}),
        ({"value": "glucose", "above": 200}, {"infant": "p", "celsius": "a"}),
        ({"value": "glucose", "above": 10, "unit": "mmol/l"}, {"infant": "p", "celsius": "p"}),
        ({"value": "HbA1c", "above": 7}, {"celsius": "p"}),
        ({"value": "furosemide", "above": 50, "unit": "mg"}, {"eligible": "a", "young": "p"}),
        ({"value": "ACE inhibitor", "at_least": 10}, {"on ramipril": "a", "treated": "p"}),
        ({"value": "potassium", "above": 6}, {"troponin": "a"}),
        ({"value": "potassium", "above": 6, "unit": "mEq"}, {"troponin": "p"}),
        ({"value": "zorbaline", "above": 10}, {"denied": "p"}),
        ({"value": "zorbaline level", "above": 10}, {"denied": "p"}),
    ],
)  # fmt: skip
def test_values_are_judged_by_their_bounds(run, condition, expected):
    assert cells(run.cohort({"it": condition}).documents) == expected


def test_ages_compare_in_years_unless_a_unit_is_given(run):
    found = run.cohort({"it": {"value": "age", "above": 65}, "baby": {"value": "age", "below": 12, "unit": "months"}})
    assert {name for name, status in cells(found.documents).items() if status == "a"} == {"young", "infant", "celsius"}
    assert [name for name, status in cells(found.documents, "baby").items() if status == "p"] == ["infant"]


def test_sex(run):
    found = cells(run.cohort({"it": {"value": "sex", "is": "female"}}).patients)
    assert {who for who, status in found.items() if status == "p"} == {"ann", "di", "flo", "ivy"}
    assert found["bob"] == "a"


def test_a_patients_value_is_the_latest_if_the_past_is_left_out(run):
    ever = {"value": "ejection fraction", "below": 40}
    found = run.cohort({"it": ever, "now": ever | {"historical": False}}).patients
    assert found.filter(patient_id="bob").rows() == [("bob", "present", "absent")]


def test_a_protocol_keeps_its_steps_and_evidence(run):
    found = run.cohort(
        {
            "failure": {"terms": ["heart failure"], "since": "2020-01-01"},
            "ace": {"terms": ["ACE inhibitor"], "historical": False},
            "old": {"value": "age", "above": 65},
            "low_ef": {"value": "ejection fraction", "below": 40},
            "heavy": {"value": "weight", "above": 100, "unit": "kg"},
            "it": {"all": ["old", "failure", "low_ef"], "none": ["ace"]},
            "either": {"any": ["heavy", "ace"]},
        }
    )
    patients = cells(found.patients)
    assert [who for who in patients if patients[who] != "a"] == ["ann", "bob", "ed"]
    assert patients["ed"] == "u"
    assert found.steps.filter(condition="it")["patients"].to_list() == [11, 6, 4, 3, 2]
    assert found.steps.filter(condition="either")["patients"].to_list() == [11, 2]
    row = found.evidence.filter(document_id="eligible", condition="low_ef").row(0, named=True)
    assert (row["text"], row["status"], row["reason"]) == ("30-35%", "present", "compared in %")
    assert "LVEF 30-35%" in row["sentence"]
    assert "71-year-old" in found.evidence.filter(document_id="eligible", condition="it")["text"]


@pytest.mark.parametrize(
    ("condition", "warning"),
    [
        ({"value": "HbA1c", "above": 7}, "mmol/mol cannot be converted to %: 1."),
        ({"value": "weight", "above": 100, "unit": "kg"}, "it has no unit, and could be in several: 1."),
        ({"value": "troponin", "above": 0.1}, "values with no unit, which were taken to be"),
        ({"value": "troponin", "above": 0.1}, "the bounds are taken to be in ng/mL"),
        ({"value": "digoxin", "above": 2}, 'write value = "digoxin level"'),
        ({"value": "sodium", "above": 150}, "these notes give no value of sodium"),
    ],
)
def test_doubts_are_told(run, condition, warning):
    assert warning in " ".join(run.cohort({"it": condition}).warnings)


def test_the_wordings_list_what_was_not_compared(run):
    wordings = run.cohort({"it": {"value": "HbA1c", "above": 7}}).wordings
    assert wordings["wording", "counted"].rows() == [("hba1c (%)", True), ("hba1c (mmol/mol)", False)]


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ({"value": "weight", "above": 100}, "these notes give weight in .*kg.* Say which"),
        ({"value": "blood pressure", "above": 140}, '"systolic blood pressure" or "diastolic blood pressure"'),
        ({"value": "ejection fractoin", "below": 40}, "Did you mean ejection fraction"),
        ({"value": "weight", "above": 10, "unit": "furlongs"}, "the unit 'furlongs' is not known"),
        ({"value": "age", "above": "65"}, "above must be a number"),
        ({"all": ["it"]}, "circle"),
    ],
)
def test_a_mistake_is_named(run, condition, message):
    with pytest.raises(termloom.TermloomError, match=message):
        run.cohort({"it": condition})


def test_a_run_says_what_it_lacks():
    plain = terms_run(["The turbine's weight is 80 kg."], glossary="none")
    with pytest.raises(termloom.TermloomError, match="no values: it was made without the clinical glossary"):
        plain.cohort({"it": {"value": "weight", "above": 1}})
    with pytest.raises(termloom.TermloomError, match="since needs dates"):
        plain.cohort({"it": {"value": "weight", "since": "2020-01-01"}})

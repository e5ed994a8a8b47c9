"""A column named as patients' ids usually are is taken for them. The notes are model-written."""

import pytest
from helpers import terms_run
from inputs.saved import ANKLE, HIP, KNEE, read

import termloom


@pytest.mark.parametrize("name", ["patient", "Patient ID", "MRN", "SUBJECT_ID", "pat_id", "PatientNo", "NHS number"])
def test_usual_names_are_the_patient_and_neither_id_nor_text(name):
    found = read([{name: "Ann Lee 7", "finding": "Gout"}, {name: "Ann Lee 7", "finding": "Asthma"}])
    assert (found.log.likely_patient_column, found.ids, found.texts) == (name, ["1", "2"], ["Gout", "Asthma"])


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ({"subject": "Results"}, None),
        ({"patient_age": "54"}, None),
        ({"patient": "I have had this cough for weeks"}, None),
        ({"mrn": ""}, None),
        ({"patient_id": "", "mrn": "7"}, "mrn"),
        ({"patient": "Ann Lee", "mrn": "7"}, "mrn"),
    ],
)
def test_the_likeliest_column_is_taken_or_none(cells, expected):
    assert read([{"text": KNEE} | cells]).log.likely_patient_column == expected


def test_a_table_of_only_ids_is_refused():
    with pytest.raises(termloom.TermloomError, match="no column of text"):
        read([{"id": "1", "mrn": "7"}])


def test_the_summary_names_the_column_and_an_option_outranks_it():
    notes = [{"MRN": mrn, "owner": "a", "text": text} for mrn, text in zip("778", (KNEE, HIP, ANKLE), strict=True)]
    assert "patient from 'MRN'; 2;" in repr(terms_run(notes))
    chosen = terms_run(notes, patient_column="owner")
    assert "patient from 'owner'; 1;" in repr(chosen)
    assert "patient from 'owner'" in repr(chosen.apply(notes))


def test_null_is_nobody_and_alike_ids_are_named():
    ids = ["0071", "71", "71.0", "ab4", "AB4", "710", "NULL", "n/a"]
    run = terms_run([{"mrn": mrn, "text": f"Knee pain, visit {at}."} for at, mrn in enumerate(ids)])
    assert run.documents["mrn"].to_list() == [*ids[:6], None, None]
    warnings = " ".join(run.warnings)
    assert "patients: 0071, 71, 71.0; AB4, ab4. " in warnings
    assert "'NULL', 'n/a' have no patient" in warnings

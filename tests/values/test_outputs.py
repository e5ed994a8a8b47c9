import polars as pl
import pytest
from helpers import terms_run

import termloom
from termloom._query.values import measured_subjects

NOTES = [f"Seen in clinic for heart failure, visit {n}. Ejection fraction was {n}.37%." for n in range(20, 41)]


@pytest.fixture(scope="module")
def run():
    others = ["Her father had an EF of 10%.", "Ejection fraction >55%.", NOTES[0]]
    return terms_run([*NOTES, *others], glossary="clinical")


def test_values_are_exported(run, tmp_path):
    run.export(tmp_path / "parquet", "parquet")
    run.export(tmp_path / "csv", "csv")
    assert pl.read_parquet(tmp_path / "parquet" / "values.parquet").equals(run.values)
    assert pl.read_csv(tmp_path / "csv" / "values.csv")["number"].to_list() == run.values["number"].to_list()


def test_a_distribution_has_the_patients_own_numbers_once(run):
    assert measured_subjects(run._result).rows() == [
        ("ejection fraction", "value", "%", "ejection_fraction", 21, 30.37)
    ]


def test_a_shared_model_has_no_values_and_reads_new_ones(run, tmp_path):
    run.export(tmp_path / "model", "model")
    model = termloom.load(tmp_path / "model")
    with pytest.raises(termloom.TermloomError, match="no values table"):
        _ = model.values
    assert not list((tmp_path / "model").rglob("value*"))
    assert model.apply(["LVEF 25%."]).values["name", "number"].rows() == [("ejection fraction", 25)]


def test_an_update_has_the_values_of_old_and_new_notes(run):
    updated = run.update(["Weight 80 kg."])
    assert updated.values["text"].to_list() == [*run.values["text"], "80 kg"]


def test_a_renamed_term_names_its_values():
    notes = [f"The zorbaline level was {n} pmol/L. We discussed the zorbaline." for n in range(10, 16)]
    run = terms_run(notes, glossary="clinical", edits={"rename": {"zorbaline": "ZB peptide"}})
    assert set(run.values["name"]) == {"ZB peptide"}
    assert run.cohort({"high": {"value": "ZB peptide", "above": 13}}).documents["high"].to_list().count("present") == 2

"""What Python can give as a source, and which rows and columns are read."""

import os

import pandas as pd
import polars as pl
import pytest
from helpers import terms_run
from inputs.saved import ANKLE, HIP, KNEE, read

import termloom
from termloom._corpus.paths import are_paths

NOTES = [KNEE, HIP, ANKLE]
TABLE = f"ward,year,mrn,text\nEast,2020,7,{KNEE}\nWest,2021,7,{HIP}\n,2021,8,{ANKLE}\n"


@pytest.mark.parametrize(
    ("where", "ids"),
    [
        ("Ward=west", ["2"]),
        (["ward=East", "ward=West"], ["1", "2"]),
        (["ward=East", "ward=West", "year=2021"], ["2"]),
        ("ward=", ["3"]),
        ({"year": 2021}, ["2", "3"]),
        ({"ward": ["East", None], "mrn": 8}, ["3"]),
    ],
)
def test_where(write, where, ids):
    found = read(write("a.csv", TABLE), where=where)
    assert (found.ids, found.log.left_out) == (ids, 3 - len(ids))


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("wart=East", "no column 'wart'. Its columns: 'ward'"),
        (["ward=East", "ward=North"], "no row has 'North' in column 'ward'"),
        (["ward=East", "year=2021"], "no row matches in all the columns"),
        ("ward", "COLUMN=VALUE"),
        ({"ward": []}, "at least one value"),
    ],
)
def test_a_mistaken_where(write, where, message):
    with pytest.raises(termloom.TermloomError, match=message):
        read(write("a.csv", TABLE), where=where)


def test_where_on_the_command_line_and_in_toml(cli, write, tmp_path):
    config = write("settings.toml", '[where]\nward = ["East", "West"]\nyear = 2021')
    for options in (["--where", "ward=East", "--where", "ward=West", "--where", "year=2021"], ["--config", config]):
        assert "2 rows" in cli("terms", write("a.csv", TABLE), *options, "-o", tmp_path / "run").out
        assert termloom.load(tmp_path / "run").documents["document_id"].to_list() == ["2"]


def test_where_chooses_files_by_folder(write, tmp_path):
    write("in/east/a.txt", KNEE)
    write("in/west/b.txt", HIP)
    assert read(tmp_path / "in", where="folder=west").texts == [HIP]


def test_several_text_columns_become_sections():
    records = [{"Findings": KNEE, "Impression": HIP}, {"Findings": " ", "Impression": ANKLE}]
    found = read(records, text_column=["impression", "findings"])
    assert found.texts == [f"Impression:\n{HIP}\n\nFindings:\n{KNEE}", f"Impression:\n{ANKLE}"]
    assert found.metadata == [{}, {}]
    run = terms_run(records, text_column=["impression", "findings"])
    assert run._result.summary["corpus"]["text_columns"] == ["Impression", "Findings"]
    assert "text from 'Impression' and 'Findings'" in repr(run)


def test_one_text_column_stays_a_string(cli, write, tmp_path):
    cli("terms", write("a.csv", TABLE), "--text-column", "text", "-o", tmp_path / "run")
    run = termloom.load(tmp_path / "run")
    assert run.settings["text_column"] == "text"
    assert run._result.summary["corpus"]["text_columns"] == []


@pytest.mark.parametrize(
    ("column", "settings", "found"),
    [
        ("MRN", {"patient_column": "mrn"}, "MRN"),
        ("MRN", {"patient_column": "mrn", "id_column": "mrn"}, "MRN"),
        ("PERSON_ID", {}, "PERSON_ID"),
        ("subject", {}, None),
    ],
)
def test_the_patient_column(column, settings, found):
    run = terms_run([{column: "07", "text": KNEE}], **settings)
    assert run._result.summary["corpus"]["patient_column"] == found
    assert run.documents[column].to_list() == ["07"]


def test_an_unknown_patient_column():
    with pytest.raises(termloom.TermloomError, match=r"--patient-column: .* no column 'mrn'"):
        terms_run([{"text": KNEE}], patient_column="mrn")


def test_a_pandas_index_can_be_the_ids():
    frame = pd.DataFrame({"text": NOTES}, index=["a", "b", "c"])
    assert read(frame).ids == ["1", "2", "3"]
    assert read(frame, id_column="index").ids == ["a", "b", "c"]
    assert read(frame["text"], id_column="index").ids == ["a", "b", "c"]
    assert read(frame.rename_axis("note_id")).ids == ["a", "b", "c"]
    assert read(frame.rename_axis("case"), id_column="case").ids == ["a", "b", "c"]


@pytest.mark.parametrize(
    "make",
    [
        lambda: iter([KNEE, pd.NA, HIP]),
        lambda: pd.Series([KNEE, None, HIP], dtype="string"),
        lambda: ({"text": text} for text in [KNEE, pd.NA, HIP]),
        lambda: pd.DataFrame({"text": [KNEE, pd.NA, HIP]}),
        lambda: (pd.DataFrame({"text": [text]}) for text in [KNEE, None, HIP]),
        lambda: pl.LazyFrame({"text": [KNEE, None, HIP]}),
    ],
)
def test_iterators_and_missing_values(make):
    found = read(make())
    assert (found.ids, found.texts) == (["1", "2", "3"], [KNEE, "", HIP])


def test_forward_slashes_are_paths_on_windows_too(write, tmp_path, monkeypatch):
    write("data/2023/a.txt", KNEE)
    monkeypatch.chdir(tmp_path)
    with monkeypatch.context() as windows:
        windows.setattr(os, "sep", "\\")
        assert are_paths(["data/2023"])
        assert not are_paths(["n/a"])
    assert read(["data/2023"]).texts == [KNEE]


@pytest.mark.parametrize("source", ["*.txt", ["*.txt"], ["./?.t*"], "**/*.txt"])
def test_wildcards_are_expanded(write, tmp_path, monkeypatch, source):
    write("a.txt", KNEE)
    write("b.txt", HIP)
    write("c.md", ANKLE)
    monkeypatch.chdir(tmp_path)
    assert read(source).texts == [KNEE, HIP]
    with pytest.raises(termloom.TermloomError, match="no file or folder"):
        read("*.csv")


def test_no_value_of_where_or_name_of_a_file_is_shared(write, tmp_path):
    write("in/a.csv", f"mrn,text\nSecret7,{KNEE}\n")
    run = terms_run(tmp_path / "in", where="mrn=Secret7")
    assert termloom.load(run.export(tmp_path / "model", "model")).settings["where"] is None
    write("in/Secret.pdf", "%PDF-")
    run = terms_run(tmp_path / "in")
    assert "Secret.pdf" in " ".join(run.warnings)
    assert "Secret" not in " ".join(run._result.stage_warnings) + repr(run)

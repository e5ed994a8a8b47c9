"""What each release since the first saved keeps opening. A release made its own fixtures, which are never made again.

`run` was fitted with edits, themes, cues, a lexicon and an abbreviation list. `updated` is that run with four more
notes, and `model` is its export with a floor. From format 3 on, both runs have a saved cohort and its verdicts.
"""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from helpers import demo_notes, shares, tables

import termloom
from termloom._cli.parser import FORMATS
from termloom._migrations import open_run
from termloom._pipeline import revise
from termloom._settings.edits import Edits
from termloom._store.layout import FORMAT

FLAGS = "negated", "uncertain", "other_person", "hypothetical", "historical"


@pytest.fixture(params=[2, 3])
def saved(request):
    return Path(__file__).parent / f"format-{request.param}"


@pytest.fixture
def expected(saved):
    return json.loads((saved / "expected.json").read_text("utf-8"))


@pytest.fixture
def opened(saved, tmp_path):
    return lambda name: termloom.load(shutil.copytree(saved / name, tmp_path / name))


@pytest.mark.parametrize("name", ["run", "updated"])
def test_a_run_opens_whole(opened, expected, name):
    found = tables(opened(name))
    for table, (height, first) in expected["rows"][name].items():
        columns = first[0] if first else []
        assert found[table].height == height, table
        assert json.loads(found[table].head(1).select(*columns).write_json()) == first, table


def test_a_run_exports_and_reports(opened, tmp_path):
    run = opened("updated")
    for file_format in FORMATS:
        assert any(path.stat().st_size for path in run.export(tmp_path / "out" / file_format, file_format).iterdir())
    assert "thoracic pain" in run.report().read_text("utf-8")


def test_a_run_gives_a_cohort(opened):
    run = opened("run")
    evidence = run.cohort({"fibrillation": ["atrial fibrillation"]}).evidence
    assert {"AF", "atrial fibrillation"} <= set(evidence["text"])


@pytest.mark.parametrize("name", ["run", "model"])
def test_a_model_finds_what_it_did(opened, expected, name):
    new = opened(name).apply(expected["texts"])
    mentions = new.mentions.join(new.terms, on="term_id", maintain_order="left")
    columns = "document_id", "text", "key", "term", "concept_id", *FLAGS
    assert list(map(list, mentions.select(columns).rows())) == expected[name]["mentions"]
    assert new.acronym_mentions.filter(text="CCU")["long_form"].item() == "cardiac care unit"
    assert new.topics["label"].to_list() == expected[name]["labels"]
    assert np.allclose(shares(new), expected[name]["shares"], atol=1e-4)


def test_a_run_can_be_updated_with_its_edits_lists_and_themes(opened):
    later = [note for note in demo_notes() if note["specialty"] == "cardiology"][-3:]
    run = opened("updated").update(later)
    assert run.documents.height == 37
    assert "thoracic pain" in run.terms["term"]
    assert run.terms.filter(term="atrial fibrillation")["concept_id"].item() == "C2"
    assert "Heart" in run.topics["label"]


def test_an_edits_file_still_applies(saved):
    notes = demo_notes()[::2]
    run = termloom.fit(notes, topics=False, edits=saved / "edits.toml")
    assert "thoracic pain" in run.terms["term"]
    assert "blood pressure" not in run.terms["term"]


def test_pickled_estimators_transform_as_they_did(saved, expected):
    vectorizer, model = pickle.loads((saved / "estimators.pickle").read_bytes())
    assert vectorizer.transform(expected["texts"]).toarray().tolist() == expected["counts"]
    assert np.allclose(model.transform(expected["texts"]), expected["estimated_shares"], atol=1e-4)


@pytest.mark.parametrize("saved", [3], indirect=True)
@pytest.mark.parametrize("name", ["run", "updated"])
def test_a_saved_cohort_keeps_its_patients_verdicts_and_accuracy(opened, expected, name):
    run = opened(name)
    cohort = run.cohort(run.path / "cohorts" / "study.toml")
    verdicts = cohort.sample.drop_nulls("correct").sort("condition", "document_id")
    assert cohort.patients.to_dicts() == expected["cohorts"][name]["patients"]
    assert verdicts["condition", "document_id", "correct"].to_dicts() == expected["cohorts"][name]["verdicts"]
    assert cohort.accuracy["condition", "measure", "estimate"].to_dicts() == expected["cohorts"][name]["accuracy"]


@pytest.mark.parametrize("saved", [2], indirect=True)  # later formats derive these tables as they are read
@pytest.mark.parametrize("name", ["run", "updated"])
def test_a_run_gives_every_row_that_it_saved(opened, name):
    run = opened(name)
    [present] = run.path.glob("stages/present-*")
    for table in {path.stem.partition("-")[0] for path in present.glob("*.parquet")}:
        saved = pl.concat(map(pl.read_parquet, sorted(present.glob(f"{table}[-.]*"))))
        assert getattr(run, table).select(saved.columns).equals(saved), table


def test_a_run_takes_live_edits_and_is_then_of_the_current_format(opened):
    run = opened("run")
    mentions, comparison = run.mentions, run.compare(*run.groups["value"].head(2)).terms
    edits = open_run(run.path).edits
    revise(open_run(run.path), Edits(**edits | {"kinds": {"atrial fibrillation": "test"}}), lambda *_: None)
    run = termloom.load(run.path)
    assert json.loads((run.path / "termloom.json").read_text("utf-8"))["format"] == FORMAT
    assert run.terms.filter(term="atrial fibrillation")["kind"].item() == "test"
    assert run.mentions.equals(mentions)
    assert run.compare(*run.groups["value"].head(2)).terms.equals(comparison)

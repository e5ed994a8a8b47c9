"""What the first release saved keeps opening. The fixtures were made by that release, and are never made again."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from helpers import DEMO, differences, shares, tables

import termloom
from termloom._cli.parser import FORMATS

HERE = Path(__file__).parent
CURATED = HERE / "format-1-curated"
EXPECTED = json.loads((CURATED / "expected.json").read_text("utf-8"))


@pytest.fixture
def saved(tmp_path):
    return termloom.load(shutil.copytree(HERE / "format-1" / "run", tmp_path / "run"))


def test_a_run_opens_whole(saved):
    expected = json.loads((HERE / "format-1" / "rows.json").read_text("utf-8"))
    for name, (height, first) in expected.items():
        table = getattr(saved, name)
        assert (table.height, json.loads(table.head(1).select(*first[0] if first else []).write_json())) == (
            height,
            first,
        )
    assert saved.terms.filter(term="chest pain")["key"].item() == "chest_pain"


@pytest.mark.parametrize("file_format", FORMATS)
def test_a_run_exports(saved, tmp_path, file_format):
    assert any(path.stat().st_size for path in saved.export(tmp_path / "out", file_format).iterdir())


def test_a_run_reports_and_applies(saved):
    assert "atrial fibrillation" in saved.report().read_text("utf-8")
    new = saved.apply(["No chest pain. Known atrial fibrillation."])
    assert new.mentions["text", "negated"].rows() == [("chest pain", True), ("atrial fibrillation", False)]
    heart = saved.topic_terms.filter(pl.col("rank") <= 10, term="atrial fibrillation")["topic_id"].item()
    assert shares(new)[0, heart - 1] > 0.8


def test_using_a_run_changes_none_of_its_files(saved, tmp_path):
    def files():
        return {path: path.read_bytes() for path in saved.path.rglob("*") if path.is_file()}

    before = files()
    tables(saved)
    saved.report(tmp_path / "report", text=False)
    exported = termloom.load(saved.export(tmp_path / "model", "model", floor=1))
    assert differences(exported.apply(DEMO), saved.apply(DEMO)) == []
    assert files() == before


def test_a_curated_model_finds_what_it_did():
    new = termloom.load(CURATED / "model").apply(EXPECTED["texts"])
    mentions = new.mentions.join(new.terms, on="term_id", maintain_order="left")
    columns = "document_id", "text", "term_id", "term", "concept_id", "negated"
    assert list(map(list, mentions.select(columns).rows())) == EXPECTED["mentions"]
    assert new.topics["label"].to_list() == EXPECTED["labels"]
    assert np.allclose(shares(new), EXPECTED["shares"], atol=1e-4)


def test_pickled_estimators_transform_as_they_did():
    vectorizer, model = pickle.loads((CURATED / "estimators.pickle").read_bytes())
    assert vectorizer.transform(EXPECTED["texts"]).toarray().tolist() == EXPECTED["counts"]
    assert np.allclose(model.transform(EXPECTED["texts"]), EXPECTED["estimated_shares"], atol=1e-4)


def test_running_over_a_curated_folder_keeps_its_edits(tmp_path):
    folder = shutil.copytree(CURATED / "model", tmp_path / "run")
    rerun = termloom.fit(DEMO, folder, topics=False)
    assert "were kept" in rerun.warnings[-1]
    assert "thoracic pain" in rerun.terms["term"]


def test_a_run_answers_questions_with_the_flags_that_it_had(saved):
    evidence = saved.cohort({"pain": ["chest pain"]}).evidence
    both = evidence.join(saved.mentions, on=["document_id", "start", "end"])
    assert both.height == saved.concordance("chest pain").height > 0
    assert both["negated"].equals(both["negated_right"])
    [old] = saved.path.glob("stages/markup-*/mentions-000000.parquet")
    columns = pl.read_parquet(old).columns
    assert saved.mentions.select(columns).equals(pl.read_parquet(old))

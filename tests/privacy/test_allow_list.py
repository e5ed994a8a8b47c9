"""With no option and no patient column, only known or widely used words leave."""

import pickle
import shutil
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import spacy

import termloom
from termloom._store.layout import LAYOUT, MODEL_STAGES, TABLES
from termloom._text.hashing import hash_strings
from termloom.sklearn import TermVectorizer

# Each is in seven notes.
SECRETS = {
    "kalinowski": "kalinowski will phone about the kalinowski plan.",
    "marigold": "Her helper Marigold brought lunch. Marigold visits daily.",
    "inverurie": "Inverurie clinic saw her, as Inverurie clinic does.",
    "mbatha": "Plan made with MBATHA today.",
    "sparrow": "Sparrow's fracture is healing.",
    "high water": "She stays at High Water House for respite.",
    "tillingham": "Attends Tillingham Day Unit (TDU) weekly.",
    "kq4471": "Quote KQ4471 when calling.",
}
GIVEN = ["oyebanji", "ferreira", "lindgren", "okafor", "abara"]
STAYING = "Foley catheter placed. Takes Eliquis 5 mg and telmisartan. Crohn's disease is quiet."


@pytest.fixture(scope="module")
def records(notes):
    added = [line for line in [*SECRETS.values(), STAYING] for _ in range(7)] + [""] * len(notes)
    return [
        {"text": f"{note['text']}\n{line}", "okafor": "Dr Lindgren" if number % 2 else "Cardiology"}
        for number, (note, line) in enumerate(zip(notes, added, strict=False))
    ]


@pytest.fixture(scope="module")
def run(records):
    own = {"edits": {"rename": {"chest pain": "Oyebanji pain"}}, "abbreviations": {"BP": "Bianca Ferreira"}}
    cues = {"negated": {"before": ["per abara", "devoid of"]}}
    return termloom.fit(records, group_by="okafor", topics=6, iterations=20, cues=cues, **own)


def text_of(folder):
    texts = [path.read_text("utf-8") for kind in ("json", "html", "svg", "csv") for path in folder.rglob(f"*.{kind}")]
    return " ".join(texts + [pl.read_parquet(path).write_json() for path in folder.rglob("*.parquet")]).lower()


def leaked(folder):
    text = text_of(folder)
    return [secret for secret in [*SECRETS, *GIVEN] if secret in text]


def test_no_output_names_anyone_and_drugs_and_eponyms_stay(run, tmp_path):
    run.report(tmp_path / "report", text=False)
    for name in "figures", "model":
        run.export(tmp_path / name, name)
    assert leaked(tmp_path) == []
    for name in "report", "model":
        assert {"foley", "telmisartan", "crohn", "chest"} <= set(run.words(name)["word"])
    assert all(text in text_of(tmp_path / "figures") for text in ("cardiology", "(group 1)"))
    assert len(leaked(run.export(tmp_path / "all", "model", floor=1))) >= 10


def test_a_model_has_no_hash_of_a_withheld_word(run, tmp_path):
    def has_hashes(floor):
        model = termloom.load(run.export(tmp_path / str(floor), "model", floor=floor))._result
        return np.isin(hash_strings(["kalinowski", "pain"]), model.table("word_documents")["word"].to_numpy()).tolist()

    assert (has_hashes(1), has_hashes(None)) == ([True, True], [False, True])


def test_a_withheld_sense_of_the_users_is_unresolved_and_not_overruled(run, tmp_path):
    applied = termloom.load(run.export(tmp_path, "model")).apply(["BP is 120/80, devoid of chest pain."])
    assert applied.acronym_mentions["long_form"].drop_nulls().to_list() == []
    assert applied.mentions.filter(text="chest pain")["negated"].item()


def test_the_owner_is_told_how_much_is_withheld_and_why(run, cli, tmp_path):
    assert (
        "of your own names, cues or senses, with a floor of 5"
        in cli("report", run.path, "--no-text", "-o", tmp_path).out
    )
    why = dict(run.words("withheld").rows())
    assert "name" in why["marigold"]
    assert "not known" in why["kalinowski"]
    assert "your own" in why["Dr Lindgren"]
    assert "marigold" in cli("show", run.path, "--words", "withheld").out
    assert "Withheld: 0 of" in cli("report", run.path, "--no-text", "--floor", 1, "-o", tmp_path).out


@pytest.mark.parametrize("origin", ["fit", "lost fit", "model", "whole model"])
def test_the_fits_floor_holds_after_apply(run, notes, origin, tmp_path):
    source = tmp_path / "source"
    if "model" in origin:
        run.export(source, "model", floor=1 if origin == "whole model" else None)
    else:
        shutil.copytree(run.path, source)
    applied = termloom.load(source).apply([note["text"] for note in notes[-8:]])
    if origin == "lost fit":
        shutil.rmtree(source)
    page = applied.report(tmp_path / "out" / "report", text=False).read_text("utf-8")
    applied.export(tmp_path / "out" / "model", "model")
    assert leaked(tmp_path / "out") == []
    assert '"label": ""' not in page
    assert "fibrillation" in page


def test_a_saved_pipeline_and_a_small_vectorizer_name_nobody(run, records, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("termloom", config={"run": str(run.path)})
    nlp.to_disk(tmp_path)
    assert leaked(tmp_path / "termloom") == []

    texts = [record["text"] for record in records[:20]]
    vectorizer = TermVectorizer().fit(texts)
    restored = pickle.loads(pickle.dumps(vectorizer))
    assert leaked(restored._model.path) == []
    assert restored.terms_.height > 0.7 * TermVectorizer(floor=1).fit(texts).terms_.height
    assert (restored.transform(texts) != vectorizer.transform(texts)).nnz == 0


def test_all_of_a_model_is_declared():
    for stage in map(LAYOUT.get, MODEL_STAGES):
        assert set(stage.leaves) == {*stage.summary, *stage.arrays}
        assert all(set(table.leaves) == set(table.columns) for table in stage.tables.values())


def test_what_is_not_declared_does_not_leave(run, tmp_path, monkeypatch):
    declared = {column: reference for column, reference in TABLES["entries"].leaves.items() if column != "kind"}
    monkeypatch.setitem(TABLES, "entries", replace(TABLES["entries"], leaves=declared))
    monkeypatch.setitem(TABLES, "trace", replace(TABLES["trace"], leaves={}))
    monkeypatch.delitem(LAYOUT["context"].leaves, "embedding")
    model = termloom.load(run.export(tmp_path, "model"))._result
    assert model.table("entries")["kind"].null_count() == model.table("entries").height > 0
    assert (model.table("trace").height, model.summary["context"]["embedding"]) == (0, None)

"""What one patient's many notes, or a rejected term, may leave in a report without text or in a model."""

import calendar
import io
import pickle

import numpy as np
import polars as pl
import pytest
import spacy
from helpers import shares

import termloom
from termloom._abbreviations.contexts import Profiles, _key
from termloom._text.hashing import hash_strings
from termloom.sklearn import TermVectorizer, TopicModel

HEADER = "Name: Zorah Quillfeather  MRN: ZX4471902  Seen in {0}, lives at 14 Larkspur Lane, Ashby.\n"
IDENTIFIERS = ["zorah", "quillfeather", "zx4471902", "larkspur", "ashby"]
# No rule knows these. Only counting patients keeps them back.
HERS_ALONE = ["bassoon", "quixotic", "zebra", "fibroma", "clinic for one"]
VISIT = "In {0} the quixotic zebra fibroma (QZF) spoilt her bassoon lessons. Quillfeather had chest pain in {0}."


@pytest.fixture(scope="module")
def records(notes):
    hers = [
        {"id": f"z{n}", "patient": "Z", "specialty": "Clinic for one", "text": (HEADER + VISIT).format(month)}
        for n, month in enumerate(calendar.month_name[1:])
    ]
    return [{name: note[name] for name in hers[0]} for note in notes] + hers


@pytest.fixture(scope="module")
def run(records):
    return termloom.fit(records, patient_column="patient", group_by="specialty", topics=7, iterations=30)


def leaked(secrets, text):
    return [secret for secret in secrets if secret in text.lower()]


def all_text(files):
    """Of a model's files, by name. Its arrays hold only numbers."""
    texts = [content.decode() for name, content in files.items() if name.endswith(".json")]
    tables = [pl.read_parquet(io.BytesIO(content)) for name, content in files.items() if name.endswith(".parquet")]
    notes_own = [table.filter(pl.col("source") != "glossary") if "cues" in table else table for table in tables]
    return " ".join(texts + [table.write_json() for table in notes_own])


def model_text(folder):
    return all_text({str(path): path.read_bytes() for path in folder.rglob("*.*") if path.is_file()})


def test_one_patients_notes_put_nothing_into_a_report_without_text(run, tmp_path):
    full, shared = (run.report(tmp_path / str(text), text=text).read_text("utf-8") for text in (True, False))
    secrets = [*IDENTIFIERS, *HERS_ALONE, '"qzf"']
    assert leaked(secrets, full) == secrets
    assert leaked(secrets, shared) == []
    assert leaked(["atrial fibrillation", "cardiology"], shared) == ["atrial fibrillation", "cardiology"]


def test_identifiers_are_withheld_at_any_count_and_the_rest_is_listed(records, cli, tmp_path):
    records = [{name: cell for name, cell in record.items() if name != "patient"} for record in records]
    run = termloom.fit(records, tmp_path / "run", topics=7, iterations=30)  # her 12 notes may be 12 people's
    done = cli("report", run.path, "--no-text")
    assert "--words report" in done.out
    assert leaked(IDENTIFIERS, (run.path / "report-no-text" / "index.html").read_text("utf-8")) == []
    listed = cli("show", run.path, "--words", "report").out
    assert leaked([*IDENTIFIERS, "bassoon"], listed) == ["bassoon"]
    assert run.words("report", floor=1).filter(word="qzf")["doubtful"].item()


def test_a_model_lists_its_words_and_a_floor_takes_them_out(run, notes, cli, tmp_path):
    secrets = ["quillfeather", "larkspur", "bassoon", "quixotic", "qzf"]
    assert set(secrets) < set(run.words(floor=1)["word"])
    assert cli("export", run.path, "--format", "model", "-o", tmp_path).status == 0
    assert leaked(IDENTIFIERS + secrets, model_text(tmp_path)) == []
    assert leaked([*secrets, "fibrillation"], cli("show", tmp_path, "--words", "model").out) == ["fibrillation"]

    applied = termloom.load(tmp_path).apply(notes, tmp_path.with_name("applied"))
    common = run.terms.filter(pl.col("patient_frequency") >= 5)
    assert set(applied.terms["term"]) <= set(common["term"])
    assert applied.terms.height >= 0.9 * common.height
    assert (shares(applied).argmax(axis=1) == shares(run)[: len(notes)].argmax(axis=1)).mean() > 0.7

    nlp = spacy.blank("en")
    nlp.add_pipe("termloom", config={"run": str(tmp_path)})
    doc = nlp(f"No {applied.terms['term'][-1]}.")  # its id is past the number of terms that are left
    assert doc.spans["termloom"][0].label_ == applied.terms["term"][-1]


def test_a_rejected_terms_words_leave_the_model(records, tmp_path):
    edits = {"reject": ["quixotic zebra fibroma", "zebra fibroma", "bassoon lessons", "chest pain", "Mr Unmatched"]}
    run = termloom.fit(records, topics=7, iterations=5, edits=edits)
    model = termloom.load(run.export(tmp_path, "model", floor=1))
    secrets = ["quixotic", "zebra", "bassoon", "unmatched", '"chest pain"', '"chest_pain"']
    assert leaked(secrets, model_text(tmp_path)) == []
    texts = ["Chest pain and abdominal pain. Bassoon lessons."]
    ours, theirs = (one.apply(texts).mentions.drop_nulls("term_id")["text"].to_list() for one in (model, run))
    assert ours == theirs != []


@pytest.mark.parametrize("estimator", [TermVectorizer(floor=13), TopicModel(4, iterations=5, floor=13)], ids=str)
def test_an_estimator_takes_a_floor(estimator, records):
    texts = [record["text"] for record in records]
    restored = pickle.loads(pickle.dumps(estimator.fit(texts)))
    frames = [frame.write_json() for frame in vars(restored).values() if isinstance(frame, pl.DataFrame)]
    assert leaked(IDENTIFIERS + HERS_ALONE, " ".join([*frames, model_text(restored._model.path)])) == []
    assert "pain" in restored.words()["word"]
    assert restored.transform(texts[:2]).shape == (2, len(restored.get_feature_names_out()))


def test_a_withheld_word_leaves_no_hash_in_the_senses_profiles():
    name, word = hash_strings(["quillfeather", "pain"])
    keys = _key(np.array([0, 41, 41]), np.array([name, name + np.uint64(2), word]))
    profiles = Profiles(pl.DataFrame({"key": keys, "weight": 1.0}))
    assert profiles.without({"quillfeather", "zorah"}, 42).table["key"].to_list() == [keys[2]]


def test_a_floor_that_cannot_be_kept_is_refused(run, refused, tmp_path):
    model = run.export(tmp_path / "model", "model")
    for source, options, message in (
        (run.path, ["--floor", 5], "--format model"),
        (run.path, ["--format", "model", "--floor", 0], "at least 1"),
        (run.path, ["--format", "model", "--floor", 1000], "lower floor"),
        (model, ["--format", "model", "--floor", 6], "a model has none"),
    ):
        assert message in refused("export", source, *options, "-o", tmp_path / "out")
        assert not (tmp_path / "out").exists()


def test_a_model_with_a_floor_keeps_the_users_own_senses(notes, tmp_path):
    own = {"abbreviations": {"BP": "bullous pemphigoid"}, "edits": {"acronyms": {"QP": "chest pain"}}}
    model = termloom.load(termloom.fit(notes, topics=False, **own).export(tmp_path / "model", "model", floor=5))
    assert model.apply(["BP flare, and QP."]).acronym_mentions["long_form"].to_list() == [
        "bullous pemphigoid",
        "chest pain",
    ]


def test_an_applied_run_knows_its_patients_as_its_model_did(notes):
    model = termloom.fit(notes[:30], topics=False, patient_column="patient")
    one_patient = [{"patient": "P1", "text": f"Chest pain on day {day}."} for day in range(6)]
    new = model.apply(one_patient)
    assert new.terms.filter(term="chest pain")["patient_frequency"].item() == 1
    assert "chest" not in new.words("report")["word"]
    assert model.apply(["Chest pain."]).terms["patient_frequency"].is_null().all()

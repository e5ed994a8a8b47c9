"""A rerun into a used folder equals a fresh run, does only the work that changed, and loses nothing."""

import json
import shutil
from contextlib import nullcontext

import pytest
from helpers import demo_notes, differences, recombined_notes, tables, write_lines

import termloom
from termloom._settings.resolve import options

NOTES = demo_notes()[:20] + demo_notes()[20::7]
BASE = {"iterations": 10, "topics": 4}
FILES = {
    "lexicon": ("lexicon.txt", "troponin\nchest pain\n"),
    "abbreviations": ("short.csv", "CT,cardiac tamponade\n"),
    "cues": ("cues.toml", '[negated]\nbefore = ["with"]\n[headings]\nfamily = ["findings"]'),
    "stoplist": ("stop.txt", "the a pain\n"),
    "topic_stoplist": ("stop.txt", "the a troponin\n"),
    "extra_stoplist": ("more.txt", "pain\n"),
    "themes": ("themes.toml", 'Heart = ["chest pain"]'),
    "vectors": ("vectors.vec", "3 2\npain 1 0\nchest 1 0.1\nknee 0 1\n"),
}
VALUES = {
    "text_column": "specialty",
    "id_column": "date_and_id",
    "where": "specialty=cardiology",
    "patient_column": "specialty",
    "group_by": "specialty",
    "date_column": "date",
    "sections": "results,assessment,complaint,procedure,plan",
    "preset": "published",
    "seed": 2,
    "min_frequency": 3,
    "min_score": 3.0,
    "single_words": True,
    "pattern": "(JJ )+NN",
    "acronyms": "explicit",
    "min_acronym_frequency": 1,
    "glossary": "none",
    "min_confidence": 0.99,
    "token_similarity": 0.95,
    "idf": True,
    "topics": 3,
    "iterations": 12,
    "stability_seeds": 1,
    "fit_sample": 30,
    "clinical_stoplist": False,
    "drop_commonest": 30,
    "min_token_frequency": 4,
    "drop_negated": True,
    "promotion": "local",
    "embedding": "skipgram",
    "local_threshold": 0.8,
    "global_threshold": 0.8,
    "top_neighbours": 2,
    "promotion_weight": 0.9,
}
EDITS = [
    'reject = ["chest pain"]',
    'merge = [["chest pain", "heart failure"]]',
    'rename = {"chest pain" = "CP"}',
    'kinds = {"chest pain" = "test"}',
    'split = ["AF"]',
    'acronyms = {AF = "amniotic fluid"}',
    'senses = [{acronym = "AF", was = "atrial fibrillation", means = "atrial flutter"}]',
    'topics = [{name = "Heart", tokens = ["chest pain"], documents = ["card-01", "card-02"]}]',
]
# These cannot change a result by themselves, or need a model from elsewhere.
UNTRIED = {"workers", "scheduler", "encoding", "date_order", "spacy", "encoder"}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    notes = [note | {"date_and_id": note["date"] + note["id"]} for note in NOTES]
    return write_lines(tmp_path_factory.mktemp("source") / "notes.jsonl", notes)


@pytest.fixture(scope="module")
def first(source, tmp_path_factory):
    return termloom.fit(source, tmp_path_factory.mktemp("first") / "run", **BASE)


@pytest.fixture
def used(first, tmp_path):
    return shutil.copytree(first.path, tmp_path / "run")


def test_every_setting_is_tried():
    assert {option.name for option in options()} == {*FILES, *VALUES, *UNTRIED, "edits"}


@pytest.mark.parametrize("change", [*VALUES, *FILES, *EDITS])
def test_a_rerun_equals_a_fresh_run(source, first, used, write, change, monkeypatch):
    monkeypatch.setattr("termloom._pipeline.finish.replacing_report", lambda *_, **__: nullcontext())  # for speed
    if change in EDITS:
        settings = BASE | {"edits": write("edits.toml", change)}
    else:
        settings = BASE | {change: write(*FILES[change]) if change in FILES else VALUES[change]}
    if change == "text_column":
        settings["topics"] = False
    rerun, fresh = termloom.fit(source, used, **settings), termloom.fit(source, **settings)
    assert (differences(rerun, fresh), rerun.warnings) == ([], fresh.warnings)
    assert tables(rerun).keys() != tables(first).keys() or differences(rerun, first)


def test_the_same_bytes_under_another_ending_are_read_again(source, used, write):
    content = "troponin,C1\n"
    termloom.fit(source, used, lexicon=write("lexicon.txt", content), **BASE)
    rerun = termloom.fit(source, used, lexicon=write("lexicon.csv", content), **BASE)
    assert rerun.terms.filter(concept_id="C1")["term"].to_list() == ["troponin"]


def test_changed_metadata_and_edits_of_names_are_only_presented(used, write, cli):
    changed = [note | {"id": f"new-{note['id']}", "specialty": "any"} for note in NOTES]
    edits = write("edits.toml", "\n".join(EDITS[1:3]))
    arguments = ["--iterations", 10, "--topics", 4, "--edits", edits, "-o", used]
    done = cli("run", write("notes.json", json.dumps(changed)), *arguments)
    assert not any(activity in done.err for activity in ("Tagging", "Marking up", "Sampling"))
    assert termloom.load(used).mentions["document_id"].str.starts_with("new-").all()


def test_new_notes_tag_only_their_own_shards(tmp_path, monkeypatch):
    monkeypatch.setattr("termloom._corpus.shards.SHARD_CHARACTERS", 30_000)
    notes = recombined_notes(90)
    termloom.fit(notes[:80], tmp_path / "run", topics=False)
    fresh, tagged = termloom.fit(notes, topics=False), []
    analyse = termloom._model.steps.analyse
    monkeypatch.setattr(
        "termloom._model.steps.analyse", lambda texts, *more: tagged.extend(texts) or analyse(texts, *more)
    )
    assert differences(termloom.fit(notes, tmp_path / "run", topics=False), fresh) == []
    assert 10 <= len(tagged) < 40


def test_a_rerun_without_edits_keeps_them_and_an_empty_file_clears_them(source, used, write):
    edits = write("edits.toml", "\n".join(EDITS))
    curated = termloom.fit(source, edits=edits, **BASE)
    termloom.fit(source, used, edits=edits, **BASE)
    edits.unlink()
    rerun = termloom.fit(source, used, **BASE)
    assert f"were kept: {len(EDITS)}." in rerun.warnings[-1]
    assert differences(rerun, curated) == []
    cleared = termloom.fit(source, used, edits=write("none.toml", ""), **BASE)
    assert "CP" not in cleared.terms["term"]
    [warning] = cleared.warnings
    assert differences(termloom.fit(source, used, edits=used / warning.split()[-1].rstrip("."), **BASE), curated) == []


def test_an_open_run_says_that_its_folder_was_run_again(source, used):
    opened = termloom.load(used)
    termloom.fit(source, used, min_frequency=3, **BASE)
    with pytest.raises(termloom.TermloomError, match="was run again"):
        _ = opened.terms


@pytest.mark.parametrize(
    "step", ["_report.writer.page", "_store.folder.RunFolder.commit", "_report.writer.Path.replace"]
)
def test_no_interruption_leaves_a_report_beside_other_tables(source, used, write, monkeypatch, step):
    termloom.load(used).report(text=False)
    edits = write("edits.toml", 'rename = {"chest pain" = "sternal ache"}')
    replace = type(used).replace

    def interrupt(*arguments):
        if step.endswith("replace") and arguments[0].name != "index.html":
            return replace(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(f"termloom.{step}", interrupt)
        with pytest.raises(KeyboardInterrupt):
            termloom.fit(source, used, edits=edits, **BASE)
    renamed = "sternal ache" in termloom.load(used).terms["term"]
    assert all(("sternal ache" in page.read_text("utf-8")) == renamed for page in used.glob("report*/index.html"))

    termloom.fit(source, used, edits=edits, **BASE)
    assert ["sternal ache" in page.read_text("utf-8") for page in used.glob("report*/index.html")] == [True, True]

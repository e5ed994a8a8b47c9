"""What `apply` and `update` say about notes of a specialty that the fit never saw."""

import json
import shutil

import polars as pl
import pytest
from helpers import ROOT, shares, write_lines

import termloom

UNSEEN = "obstetrics"
QUICK = {"iterations": 100, "topics": 5}


@pytest.fixture(scope="module")
def old(notes):
    return [note for at, note in enumerate(notes) if note["specialty"].lower() != UNSEEN and at % 5]


@pytest.fixture(scope="module")
def new(notes, old):
    return [note for note in notes if note not in old]


@pytest.fixture(scope="module")
def unseen(new):
    return pl.Series([note["specialty"].lower() == UNSEEN for note in new])


@pytest.fixture(scope="module")
def fitted(old, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    plain = termloom.fit(old, folder / "run", group_by="specialty", date_column="date", **QUICK)
    leading = plain.topic_terms.filter(topic_id=2)["term"].head(10).to_list()
    (folder / "lexicon.csv").write_text("term,concept_id\ntroponin,C1\n")
    (folder / "edits.toml").write_text(
        f'rename = {{"chest pain" = "CP"}}\n[[topics]]\nname = "Second"\ntokens = {json.dumps(leading)}'
    )
    files = {"edits": folder / "edits.toml", "lexicon": folder / "lexicon.csv"}
    return termloom.fit(old, folder / "run", group_by="specialty", date_column="date", **files, **QUICK)


@pytest.fixture(scope="module")
def applied(fitted, new):
    return fitted.apply(new)


@pytest.fixture(scope="module")
def updated(fitted, new):
    return fitted.update(new)


@pytest.mark.parametrize("kind", ["applied", "updated"])
def test_unseen_notes_are_the_novel_ones(request, kind, new, unseen):
    novelty = request.getfixturevalue(kind).novelty
    assert novelty["document_id"].to_list() == [note["id"] for note in new]
    assert novelty["novelty"].filter(unseen).quantile(0.2) > novelty["novelty"].filter(~unseen).quantile(0.8)


def test_a_lone_note_has_a_novelty_and_a_blank_one_has_none(fitted, old):
    strange = "The quokka nibbled eucalyptus shoots beside a billabong, watched by wombats and kookaburras."
    usual, odd, blank = (fitted.apply([text]).novelty["novelty"].item() for text in (old[0]["text"], strange, ""))
    assert usual < 0.05 < odd
    assert blank is None


def test_a_lone_letter_is_no_new_term(fitted, old):
    lettered = [f"{note['text']} She had Q and x." for note in old[::3]]
    assert not set(fitted.apply(lettered).changes["name"]) & {"Q", "x"}


def test_apply_lists_phrases_that_the_model_lacks(applied, fitted):
    found = applied.changes.filter(about="term", change="new")
    assert found["name"].str.contains("fetal|pregnan|gestation").any()
    assert found["term_id"].is_null().all()
    assert not set(found["name"]) & set(fitted.terms["term"])


def test_rising_terms_and_growing_topics_are_listed_and_the_same_notes_change_nothing(fitted, old):
    assert fitted.apply(old).changes.is_empty()
    heart = fitted.apply([note for note in old if note["specialty"].lower() == "cardiology"])
    [topic] = heart.changes.filter(change="growing").iter_rows(named=True)
    assert topic["topic_id"] == shares(heart).sum(axis=0).argmax() + 1
    assert topic["before"] < 0.3 < 0.7 < topic["after"]


def test_an_applied_run_gives_and_shows_the_new_documents_shares(fitted, old, cli, tmp_path):
    assert fitted.topics["new_share"].is_null().all()
    run = fitted.apply([note for note in old if note["specialty"].lower() == "cardiology"], tmp_path / "run")
    assert run.topics.drop("new_share").equals(fitted.topics.drop("new_share"))
    assert run.topics["new_share"].sum() == pytest.approx(1)
    largest = run.topics["new_share"].max()
    assert largest > 0.6
    assert f"{largest:.1%}" in cli("show", run.path).out
    assert f'"share": {largest}' in run.report().read_text("utf-8")
    assert pl.read_parquet(run.export(tmp_path / "out", "parquet") / "topics.parquet").equals(run.topics)


def test_a_run_without_topics_has_changes_too(old, new):
    run = termloom.fit(old, topics=False)
    assert set(run.apply(new).changes["about"]) == set(run.update(new).changes["about"]) == {"term"}
    with pytest.raises(termloom.TermloomError, match="no new documents"):
        _ = run.novelty


def test_an_update_has_the_terms_of_a_fit_to_all_the_notes(fitted, updated, old, new):
    files = {"edits": fitted.path.parent / "edits.toml", "lexicon": fitted.path.parent / "lexicon.csv"}
    whole = termloom.fit(old + new, group_by="specialty", date_column="date", **files, **QUICK)
    for table in "documents", "mentions", "groups":
        assert getattr(updated, table).equals(getattr(whole, table))
    assert updated.terms.drop("term").equals(whole.terms.drop("term"))
    assert updated.terms.filter(key="chest_pain")["term"].item() == "CP"
    assert updated.settings == fitted.settings


def test_an_update_keeps_its_topics_and_gives_a_new_theme_its_own(fitted, updated, old, unseen):
    assert updated.warnings == []
    assert updated.topics["title"].head(5).equals(fitted.topics["title"])
    main = pl.Series(shares(updated).argmax(axis=1))
    assert (main[: len(old)] == shares(fitted).argmax(axis=1)).mean() > 0.9
    assert (main[len(old) :].filter(unseen) == 5).mean() > 0.8
    assert updated.changes.filter(about="topic")["change", "topic_id"].rows() == [("new", 6)]
    assert updated.changes.filter(about="term", change="new")["name"].str.contains("fetal").any()


def test_topics_keep_their_documents_when_earlier_ones_are_withdrawn(fitted, old):
    run = fitted.update([note | {"text": ""} for note in old[:15]])
    assert (shares(run).argmax(axis=1) == shares(fitted).argmax(axis=1)[15:]).mean() > 0.9
    assert run.topics["new_share"].is_null().all()


def test_more_of_the_same_adds_no_topic(fitted, new, unseen):
    run = fitted.update([note for note, strange in zip(new, unseen, strict=True) if not strange])
    assert run.topics.height == 5
    assert run.changes.is_empty()


def test_only_the_new_notes_are_tagged_update_after_update(fitted, new, monkeypatch):
    tagged, analyse = [], termloom._model.steps.analyse
    monkeypatch.setattr(
        "termloom._model.steps.analyse", lambda texts, *more: tagged.extend(texts) or analyse(texts, *more)
    )
    run = fitted.update(new[:10]).update(new[10:])
    assert tagged == [note["text"] for note in new]
    assert run.topics["label"][1] == "Second"
    assert run.novelty.height == len(new) - 10


def test_numbered_rows_go_on_and_coarse_dates_stay_coarse(write):
    first = write("first.csv", "text,when\nChest pain.,2021\nKnee pain.,2022-Q3\n")
    run = termloom.fit(first, topics=False, date_column="when")
    documents = run.update(write("second.csv", "text,when\nChest pain.,2023-05-17\n")).documents
    assert documents.head(2).equals(run.documents)
    assert documents["document_id", "duplicate_of", "date_precision"].row(2) == ("3", "1", "day")


def test_themes_and_hidden_topics_outlast_an_update(old, new, write, cli, tmp_path):
    given = QUICK | {"themes": write("themes.toml", 'Heart = ["chest pain", "atrial fibrillation"]')}
    labels = [label for label in termloom.fit(old, tmp_path / "run", **given).topics["label"] if label != "Heart"]
    edits = write("edits.toml", f"hide_topics = [{json.dumps(labels[0])}]")
    run = termloom.fit(old, tmp_path / "run", edits=edits, **given)
    edits.unlink()
    given["themes"].unlink()
    done = cli("update", run.path, write_lines(tmp_path / "new.jsonl", new), "-o", tmp_path / "next")
    assert "new topic" in done.out
    after = termloom.load(tmp_path / "next")
    assert after.topics["title"].head(4).equals(run.topics["title"])
    assert after.warnings == []


def test_an_update_says_what_it_cannot_do(fitted, applied, new, tmp_path, refused):
    source = write_lines(tmp_path / "new.jsonl", new)
    assert "new folder" in refused("update", fitted.path, source, "-o", fitted.path)
    assert "fitted on its own notes" in refused("update", applied.path, source, "-o", tmp_path / "out")
    moved = shutil.copytree(fitted.path, tmp_path / "moved")
    assert "Give --lexicon again" in refused("update", moved, source, "-o", tmp_path / "out")
    with pytest.raises(termloom.TermloomError, match="no usable text"):
        fitted.update([])
    with pytest.raises(termloom.TermloomError, match="update cannot change it"):
        fitted.update(new, topics=9)


def test_a_run_of_the_first_format_can_be_updated(new):
    saved = termloom.load(ROOT / "tests" / "interface" / "format-1" / "run")
    run = saved.update([note | {"id": f"new-{note['id']}"} for note in new])
    assert run.documents.height == saved.documents.height + len(new)
    assert run.topics.height >= saved.topics.height
    assert run.novelty.height == len(new)

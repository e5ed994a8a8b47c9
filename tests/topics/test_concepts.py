"""What the built-in concepts do for the topics: clusters, titles, themes and the vocabulary."""

import json

import numpy as np
import polars as pl
import pytest
from helpers import ROOT, shares

import termloom
from termloom._query.titles import worded_choices
from termloom._topics.bags import Bags
from termloom._topics.subjects import subject_bags
from termloom._topics.titling import title_choices

QUICK = {"iterations": 60}
MEASLES = [
    f"{who} has measles, with high fever and {sign}. A blotchy rash began on the {where}. Measles notified; isolated."
    for who in ("Unvaccinated child", "Returned traveller", "Infant")
    for sign, where in (("cough", "face"), ("conjunctivitis", "trunk"), ("Koplik spots", "neck"))
]


@pytest.fixture(scope="module")
def saved(notes, tmp_path_factory):
    return termloom.fit(notes, tmp_path_factory.mktemp("titled") / "run")


def main_topic(run, notes, specialty):
    own = [note["specialty"].lower() == specialty for note in notes]
    return int(shares(run)[own].mean(axis=0).argmax())


def test_documents_are_sorted_by_concepts_whose_words_are_too_rare_to_be_tokens():
    liver = "cirrhosis", "hepatitis", "fatty liver", "hepatoma", "hepatic failure", "liver abscess"
    eye = "glaucoma", "cataract", "uveitis", "keratitis", "retinopathy", "blepharitis"
    texts = [f"Has {name}. Brought letter, card, bag, coat." for pair in zip(liver, eye, strict=True) for name in pair]
    run = termloom.fit(texts, topics=2, glossary="clinical", min_token_frequency=5, **QUICK)
    main = shares(run).argmax(axis=1)
    assert {*main[::2]}.isdisjoint(main[1::2])
    assert run.topics["title"].gather(main[:2]).to_list() == ["Liver disease", "Eye disease"]


def test_what_is_denied_or_someone_elses_starts_no_theme(notes, write):
    texts = [note["text"] for note in notes[:30]] + ["Denies glaucoma.", "Her mother has a cataract."]
    run = termloom.fit(texts, themes=write("themes.toml", 'Eyes = ["eye disease", "cataract"]'), **QUICK)
    assert "Eyes" not in run.topics["title"]


@pytest.mark.parametrize(("specialty", "word"), [("cardiology", "heart"), ("obstetrics", "pregnancy")])
def test_a_title_is_the_concept_that_covers_a_topic(saved, notes, specialty, word):
    title = saved.topics["title"][main_topic(saved, notes, specialty)]
    assert word in title.lower() and len(title.split()) <= 3


def test_titles_differ_and_stand_wherever_topics_are_shown(saved, cli, tmp_path):
    titles = saved.topics["title"]
    assert titles.str.to_lowercase().is_unique().all()
    assert set(saved.topic_tree.drop_nulls("topic_id")["title"]) == set(titles)
    figure = (saved.export(tmp_path / "figures", "figures") / "figures.csv").read_text("utf-8")
    for shown in cli("show", saved.path).out, saved.report().read_text("utf-8"), figure:
        assert all(title in shown for title in titles)


def test_a_name_wins_over_a_title_and_edits_may_go_by_titles(saved, notes, write):
    first, second, third = saved.topics["title"][:3]
    tokens = saved.topic_terms.filter(topic_id=1)["token"].head(10).to_list()
    edits = (
        f"hide_topics = [{json.dumps(third)}]\n[[topics]]\nname = {json.dumps(second)}\ntokens = {json.dumps(tokens)}"
    )
    run = termloom.fit(notes, edits=write("edits.toml", edits))
    assert run.warnings == []
    assert run.topics["title", "label"].row(0) == (second, second)
    assert run.topics["title"].is_unique().all() and {first, third}.isdisjoint(run.topics["title"])


def test_without_concepts_a_title_is_made_of_leading_tokens(notes):
    run = termloom.fit(notes, glossary="none", **QUICK)
    for topic, title in run.topics["topic_id", "title"].rows():
        leading = run.topic_terms.filter(topic_id=topic)["term"].head(10).str.to_lowercase()
        assert any(title.lower().startswith(term) for term in leading)


def test_a_shared_title_needs_enough_patients(notes, tmp_path):
    few = [{"id": f"m{at}", "patient": f"m{at % 2}", "text": text} for at, text in enumerate(MEASLES)]
    rows = [{"id": note["id"], "patient": note["id"], "text": note["text"]} for note in notes]
    run = termloom.fit(rows, patient_column="patient", **QUICK).update(few)
    assert "measles" in run.topics["title"][-1].lower()
    assert "measles" not in run.report(text=False).read_text("utf-8").lower()
    model = termloom.load(run.export(tmp_path / "model", "model"))
    assert "measles" not in " ".join(model.topics["title"]).lower()
    assert "measles" in run._result.table("guide")["concept"]
    assert "measles" not in model._result.table("guide")["concept"]
    assert model.topics["title"][0] == run.topics["title"][0]
    assert shares(model.apply(notes[:5])).argmax(axis=1).tolist() == shares(run)[:5].argmax(axis=1).tolist()


@pytest.mark.parametrize("version", [1, 2])
def test_an_older_run_has_its_labels_for_titles(version):
    topics = termloom.load(ROOT / "tests" / "interface" / f"format-{version}" / "run").topics
    assert topics["title"].to_list() == topics["label"].to_list()


def test_a_theme_starts_from_all_the_wordings_of_its_concept(notes, write):
    assert not any("digestive disease" in note["text"].lower() for note in notes)
    run = termloom.fit(notes, themes=write("themes.toml", 'Gut = ["digestive disease"]'), **QUICK)
    assert run.warnings == []
    assert run.topics["title"][main_topic(run, notes, "gastroenterology")] == "Gut"


def test_a_new_subject_leaves_the_old_notes_and_titles_as_they_were(saved, notes):
    run = saved.update([{"id": f"m{at}", "text": text} for at, text in enumerate(MEASLES)])
    assert run.topics["title"].head(-1).equals(saved.topics["title"])
    assert shares(run)[: len(notes), -1].max() < 0.15 < shares(run)[len(notes) :, -1].min()
    for topic, label in run.topics["topic_id", "label"].rows():
        assert label.split(", ")[0] in run.topic_terms.filter(topic_id=topic)["term"].head(10)


def test_a_finding_stays_however_common_it_is(notes):
    run = termloom.fit(
        [note["text"] + " Fever, then fever. Trolley by trolley." * 2 + note["id"] for note in notes], **QUICK
    )
    words = run.vocabulary.filter(~pl.col("negated"))["token"]
    assert "fever" in words and "trolley" not in words
    assert "commonest words other than findings" in run.report().read_text("utf-8")


def test_a_topic_shows_one_form_of_a_word_in_its_right_spelling():
    forms = "FELT", "FEELING", "FEEL"
    texts = [f"PT {forms[at % 3]} DIZZY AT SPARKLER SHOW, {('ARM', 'LEG')[at % 2]} BURN {at}." for at in range(40)]
    run = termloom.fit([*texts, "Dizzy near a sparler."], topics=2, **QUICK)
    assert "sparler" not in " ".join(run.vocabulary["term"])
    assert run.vocabulary["term"].is_in(["felt", "feeling"]).sum() == 2
    shown = run.topic_terms.filter(pl.col("term").is_in(["felt", "feeling", "feel"]))
    assert shown["topic_id"].is_unique().all()


def test_short_notes_get_fewer_topics_than_long_ones(saved, notes):
    short = termloom.fit([" ".join(note["text"].split()[4:16]) for note in notes], **QUICK)
    assert 2 <= short.topics.height < saved.topics.height


def test_a_topic_of_stock_words_takes_the_subject_of_its_best_documents():
    first = np.array([0.9] * 15 + [0.3] * 985)
    subjects = subject_bags(pl.DataFrame({"concept": "glaucoma", "document": range(15)}), 1000)
    bags = Bags.from_lists(pl.Series([[0] * (at % 20 == 0) + [1] for at in range(1000)]), 2, subjects)
    items = pl.DataFrame({"token": ["detail", "coat"], "term": ["detail", "coat"], "noun": True, "negated": False})
    choices = title_choices(
        np.stack([first, 1 - first], axis=1), bags, items, [(np.array([at]), None) for at in (0, 1)]
    )
    best = worded_choices(choices, items).sort("score").group_by("topic_id").last().sort("topic_id")
    assert best["title"].to_list() == ["Glaucoma, among others", "Coat"]

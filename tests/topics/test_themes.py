import polars as pl
import pytest
from helpers import shares

import termloom

THEMES = """
Heart = ["chest pain", "atrial fibrillation", "purple heart"]
"Bones and joints" = ["fractures", "knee"]
Stars = ["quasar"]
"""


@pytest.fixture(scope="module")
def themed(notes, tmp_path_factory):
    path = tmp_path_factory.mktemp("themes") / "themes.toml"
    path.write_text(THEMES)
    return termloom.fit(notes, themes=path, topics=6, iterations=100)


def main_labels(run):
    return run.topics["label"].gather(shares(run).argmax(axis=1))


@pytest.mark.parametrize(("theme", "specialty"), [("Heart", "cardiology"), ("Bones and joints", "orthopaedics")])
def test_a_theme_is_a_topic_that_takes_its_documents(themed, notes, theme, specialty):
    labels = main_labels(themed)
    own = pl.Series([note["specialty"].lower() == specialty for note in notes])
    assert (labels.filter(own) == theme).mean() > 0.75
    assert (labels.filter(~own) == theme).mean() < 0.1


def test_the_other_topics_stay_free(themed):
    assert themed.topics.height == 6
    assert main_labels(themed).value_counts()["count"].min() > 10


def test_phrases_and_themes_that_the_corpus_lacks_are_reported(themed):
    assert [warning.rpartition(": ")[2] for warning in themed.warnings] == ["purple heart.", "quasar.", "Stars."]
    assert "purple heart" not in themed.report(text=False).read_text("utf-8")


def test_themes_serve_new_documents(themed, notes):
    assert main_labels(themed.apply(["Palpitations, with a raised troponin."]))[0] == "Heart"
    assert themed.apply(notes).document_topics.equals(themed.document_topics)


def test_a_theme_that_cuts_across_documents_holds_its_phrases(notes, write):
    run = termloom.fit(notes, themes=write("themes.toml", 'Habits = ["smoker", "alcohol"]'), iterations=100)
    topic = run.topics.filter(label="Habits")["topic_id"].item()
    assert run.token_topics.filter(token="alcohol").sort("share")["topic_id"][-1] == topic
    listed = run.topic_terms.filter(topic_id=topic)["term"]
    assert "alcohol" in listed and listed.head(20).str.contains("smok").any()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no themes"),
        ('Heart = "pain"', "write the theme 'Heart' like this"),
        ("Heart = []", "write the theme 'Heart' like this"),
        ('Heart = ["a"]\nheart = ["b"]', "the same name"),
        ('A = ["a"]\nB = ["b"]\nC = ["c"]', "--topics counts the themes"),
    ],
)
def test_mistakes_in_themes_are_refused_before_any_work(write, refused, tmp_path, content, message):
    arguments = "--themes", write("themes.toml", content), "--topics", 2, "-o", tmp_path / "run"
    assert message in refused("run", write("note.txt", "Chest pain."), *arguments)
    assert not (tmp_path / "run").exists()

"""Names, rejections and merges leave the fit alone. Topics' names outlast a refit."""

import json

import polars as pl
import pytest
from helpers import DEMO, differences

import termloom

TERM_EDITS = """
reject = ["atrial fibrillation", "bisoprolol"]
merge = [["heart failure", "ankle swelling"]]
rename = {"chest pain" = "CP"}
"""


def heart_topic(run):
    return run.topic_terms.filter(pl.col("token") == "chest_pain").sort("frequency")["topic_id"][-1]


def naming(name, tokens=(), documents=None):
    listed = "" if documents is None else f"documents = {json.dumps(documents)}\n"
    return f"[[topics]]\nname = {json.dumps(name)}\ntokens = {json.dumps(list(tokens))}\n{listed}"


def leading(run, topic):
    return run.topic_terms.filter(topic_id=topic)["term"].head(10).to_list()


def test_edits_of_terms_leave_the_fit_alone_and_show_in_its_lists(demo, write):
    run = termloom.fit(DEMO, edits=write("edits.toml", TERM_EDITS), group_by="specialty", date_column="date")
    assert run.warnings == []
    assert not {"document_topics", "trace", "neighbours", "group_topics"} & set(differences(run, demo))
    before, after = (one.topic_terms.filter(topic_id=heart_topic(demo)) for one in (demo, run))
    edited = {"atrial fibrillation", "bisoprolol", "ankle swelling", "chest pain"}
    assert edited <= set(before["term"])
    assert set(after["term"]) == set(before["term"]) - edited - {"no chest pain"} | {"CP", "no CP"}
    joined = before.filter(pl.col("term").is_in(["heart failure", "ankle swelling"]))["frequency"].sum()
    assert after.filter(term="heart failure")["frequency"].item() == pytest.approx(joined)
    assert after["rank"].to_list() == list(range(1, after.height + 1))
    assert set(run.topics["label"][heart_topic(demo) - 1].split(", ")) <= set(after["term"])


@pytest.mark.parametrize("by", ["tokens", "documents"])
def test_a_name_follows_its_documents_through_a_refit(demo, notes, write, by):
    topic = heart_topic(demo)
    best = demo.document_topics.top_k(10, by=f"topic_{topic}")["document_id"].to_list()
    named = naming("Heart", leading(demo, topic)) if by == "tokens" else naming("Heart", ["gone"], best)
    run = termloom.fit(notes[::-1][:140], topics=7, seed=3, edits=write("edits.toml", named))
    assert (run.topics["label"][heart_topic(run) - 1], run.warnings) == ("Heart", [])


def test_a_name_needs_only_a_few_tokens_of_its_documents(demo, write):
    rare = demo.topic_terms.filter(topic_id=heart_topic(demo))["term"].slice(20, 5)
    run = termloom.fit(DEMO, edits=write("edits.toml", naming("Heart", rare)))
    assert run.topics["label"][heart_topic(run) - 1] == "Heart"


def test_names_that_cannot_be_given_are_reported(demo, write):
    names = [naming("Same", leading(demo, 1)), naming("same", leading(demo, 2)), naming("Lost", ["quasar", "nebula"])]
    run = termloom.fit(DEMO, edits=write("edits.toml", "".join(names)))
    assert run.topics["label"].str.to_lowercase().to_list().count("same") == 1
    assert [warning.split(",")[0] for warning in run.warnings] == [
        "An edit matches no topic clearly",
        "Two topics cannot share a name",
    ]


def test_a_model_holds_no_id_from_the_edits(demo, write, tmp_path):
    best = demo.document_topics.top_k(10, by="topic_1")["document_id"].to_list()
    run = termloom.fit(DEMO, edits=write("edits.toml", naming("First", leading(demo, 1), best)))
    files = [path for path in run.export(tmp_path / "model", "model").rglob("*") if path.is_file()]
    assert not any(f'"{best[0]}"'.encode() in path.read_bytes() for path in files)
    assert termloom.load(tmp_path / "model").topics["label"][0] == "First"

import json
import shutil
import subprocess
import sys

import polars as pl
import pytest
from helpers import DEMO, shares

import termloom

GROUPED = {"group_by": "specialty", "date_column": "date"}


def edits_of(**edits):
    return "".join(f"{name} = {json.dumps(value)}\n" for name, value in edits.items())


@pytest.fixture
def edit(demo, tmp_path, write):
    """Runs the demo again with some edits, in a copy of its folder."""
    folder = shutil.copytree(demo.path, tmp_path / "run")
    return lambda content: termloom.fit(DEMO, folder, edits=write("edits.toml", content), **GROUPED)


@pytest.fixture(scope="module")
def labels(demo):
    return demo.topics["label"].to_list()


def test_a_hidden_topic_leaves_every_table_and_the_others_stay_as_they_were(demo, labels, edit):
    run = edit(edits_of(hide_topics=[labels[1].upper()]))
    assert run.warnings == []
    assert run.topics.drop("topic_id").equals(demo.topics.filter(pl.col("topic_id") != 2).drop("topic_id"))
    assert shares(run).tolist() == shares(demo)[:, [0, 2, 3, 4, 5]].tolist()
    for table in run.topics, run.topic_terms, run.token_topics, run.group_topics, run.topic_tree:
        assert set(table["topic_id"].drop_nulls()) == {1, 2, 3, 4, 5}
    assert run.topic_terms.filter(topic_id=2)["term"].equals(demo.topic_terms.filter(topic_id=3)["term"])
    assert "5 (6 before hiding and merging)" in repr(run)


def test_merged_topics_add_up_in_every_table_and_in_new_documents(demo, labels, edit, notes):
    run = edit(edits_of(merge_topics=[[labels[5], labels[4]]]))
    assert run.topics["label"].to_list() == [labels[5], *labels[:4]]
    assert run.topics["share"][0] == pytest.approx(demo.topics["share"][4:].sum())
    assert shares(run)[:, 0] == pytest.approx(shares(demo)[:, 4:].sum(axis=1))
    assert run.topics["npmi"][0] < demo.topics["npmi"][4:].min()  # it is measured again, and these two are strangers
    leaders = demo.topic_terms.filter(pl.col("topic_id") > 4, rank=1)["term"]
    assert set(leaders) <= set(run.topic_terms.filter(topic_id=1)["term"].head(10))
    before = demo.group_topics.filter(pl.col("topic_id") > 4).group_by("by", "value", maintain_order=True).sum()
    assert run.group_topics.filter(topic_id=1)["share"].to_list() == pytest.approx(before["share"].to_list(), abs=1e-5)
    assert run.apply(notes).document_topics.equals(run.document_topics)


def test_a_topic_goes_by_its_name_or_by_some_of_its_terms(demo, edit):
    first, second = (demo.topic_terms.filter(topic_id=topic)["term"].head(10).to_list() for topic in (1, 2))
    named = f'[[topics]]\nname = "Mine"\ntokens = {json.dumps(first)}'
    run = edit(edits_of(merge_topics=[[", ".join(second[3:7]), "Mine"]]) + named)
    assert (run.topics.height, run.topics["label"][0], run.warnings) == (5, "Mine", [])


def test_a_merged_topic_can_be_named_as_the_report_would(labels, edit):
    merging = edits_of(merge_topics=[labels[:2]])
    leading = edit(merging).topic_terms.filter(topic_id=1)["term"].head(10).to_list()
    run = edit(f'{merging}[[topics]]\nname = "Both"\ntokens = {json.dumps(leading)}')
    assert (run.topics["label"][0], run.warnings) == ("Both", [])


def test_edits_that_do_nothing_are_reported(labels, edit, write):
    run = edit(edits_of(hide_topics=["quasar, nebula"], merge_topics=[[labels[0], labels[0]]]))
    assert [warning.split(":")[0] for warning in run.warnings] == [
        "An edit matches no topic",
        "A merge needs two different topics",
    ]
    terms_only = termloom.fit(DEMO, topics=False, edits=write("edits.toml", edits_of(hide_topics=labels[:1])))
    assert "edits of topics are unused" in terms_only.warnings[0]


def test_one_topic_may_be_left_but_not_none(labels, edit):
    assert edit(edits_of(hide_topics=labels[1:])).topic_tree["topic_id"].to_list() == [None, 1]
    with pytest.raises(termloom.TermloomError, match="hide every topic"):
        edit(edits_of(hide_topics=labels))


def test_these_edits_load_no_numeric_library(notes, tmp_path, write):
    source = write("notes.json", json.dumps(notes))
    labels = termloom.fit(source, tmp_path / "run", iterations=10).topics["label"].to_list()
    edits = write("edits.toml", edits_of(hide_topics=labels[:1], merge_topics=[labels[1:3]], reject=["chest pain"]))
    script = (
        "import sys, termloom; run = termloom.fit(*sys.argv[1:3], edits=sys.argv[3], iterations=10);"
        "print(run.topics.height, sorted({'scipy', 'sklearn', 'numba'} & set(sys.modules)))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, source, tmp_path / "run", edits], capture_output=True, text=True
    )
    assert done.stdout.strip() == "4 []", done.stderr


def test_the_tree_groups_kindred_topics_under_labelled_themes(notes):
    run = termloom.fit(notes, topics=24, iterations=50)
    tree = run.topic_tree
    leaves = tree.drop_nulls("topic_id").sort("topic_id")
    assert leaves["topic_id", "label"].equals(run.topics["topic_id", "label"])
    assert tree["parent_id"].null_count() == 1
    assert (tree["parent_id"] < tree["node_id"]).all()
    assert set(tree["parent_id"].drop_nulls()) == set(tree.filter(pl.col("topic_id").is_null())["node_id"])
    assert tree["label"].is_unique().all()
    placed = pl.DataFrame(
        {
            "specialty": [note["specialty"] for note in notes],
            "theme": leaves["parent_id"].gather(shares(run).argmax(axis=1)),
        }
    )
    assert placed.group_by("specialty", "theme").len().group_by("specialty").max()["len"].sum() > 0.75 * len(notes)
    assert placed["theme"].n_unique() >= 5

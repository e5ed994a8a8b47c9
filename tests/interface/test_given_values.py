import pickle
import pydoc
import sys
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from helpers import differences, sentences, tables, terms_run

import termloom
from termloom._corpus.given_values import _WRITERS, as_files
from termloom._corpus.word_lists import read_abbreviations
from termloom._settings.resolve import options

TEXTS = [*sentences("chest pain", "hip fracture", "ZQ level"), "A sudden collapse. Mother says kin: asthma attack."]
PAIRS = [("chest pain", "R07"), ("sudden collapse", "R55")]


@pytest.mark.parametrize(
    "lexicon",
    [
        dict(PAIRS),
        iter(PAIRS),
        pd.DataFrame(PAIRS, columns=["Name", "Code"]),
        pl.DataFrame(PAIRS, ["term", "concept_id"], orient="row"),
    ],
    ids=["dict", "pairs", "pandas", "polars"],
)
def test_a_lexicon_in_any_shape(lexicon):
    run = terms_run(TEXTS, lexicon=lexicon)
    assert run.terms.filter("in_lexicon")["term", "concept_id"].sort("term").rows() == PAIRS
    assert not any("Skipped" in warning for warning in run.warnings)


def test_a_list_is_of_phrases_unless_it_is_of_paths(write):
    for lexicon in (pd.Series(["sudden collapse", 'a "b", c']), [str(write("known", "sudden collapse"))]):
        assert terms_run(TEXTS, lexicon=lexicon).terms.filter("in_lexicon")["term"].to_list() == ["sudden collapse"]
    with pytest.raises(termloom.TermloomError, match="there is no file"):
        terms_run(TEXTS, lexicon=["missing.txt"])


def test_values_give_what_their_files_give(write):
    files = terms_run(
        TEXTS,
        abbreviations=write("short.csv", "acronym,long form\nZQ,zinc quotient\n"),
        edits=write("edits.toml", 'reject = ["chest pain"]'),
        cues=write("cues.toml", '[negated]\nbefore = ["explained"]'),
        stoplist=write("stop.txt", "the\nteam"),
    )
    values = terms_run(
        TEXTS,
        abbreviations={"ZQ": "zinc quotient"},
        edits=pl.DataFrame({"edit": ["reject"], "phrase": ["chest pain"]}),
        cues={"negated": {"before": ("explained",)}},
        stoplist={"the", "team"},
    )
    assert differences(files, values) == []
    assert "zinc quotient" in values.acronyms["long_form"]
    assert "chest pain" not in values.terms["term"]
    assert "explained" in values.mentions["cue"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"edits": ["chest pain"]}, "edits has no shape"),
        ({"edits": {"reject": None}}, "edits has no shape"),
        ({"edits": {"rejct": []}}, "no edit 'rejct'"),
        ({"abbreviations": ["ZQ"]}, "an acronym and its long form"),
        ({"stoplist": [1]}, "stoplist has no shape"),
    ],
)
def test_a_wrong_shape_is_refused(settings, message):
    with pytest.raises(termloom.TermloomError, match=message):
        terms_run(TEXTS, **settings)


def test_every_file_of_words_may_be_a_value():
    assert {option.name for option in options() if {Path, tuple} & set(option.kinds)} - _WRITERS.keys() == {"vectors"}


def test_help_lists_every_setting():
    page = pydoc.render_doc(termloom.fit)
    assert [option.name for option in options() if f" {option.name}" not in page or option.spec.help not in page] == []


def test_every_table_goes_to_pandas_without_pyarrow(demo, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    for table in tables(demo).values():
        frame = table.to_pandas()
        assert (list(frame), frame.isna().sum().tolist()) == (table.columns, list(table.null_count().row(0)))
    assert demo.terms.to_pandas().loc[0, "term"] == demo.terms["term"][0]
    copy = pickle.loads(pickle.dumps(demo.terms))
    assert type(copy) is pl.DataFrame
    assert copy.equals(demo.terms)


def test_values_outlast_update_after_update():
    first = termloom.fit(["Seen with a zorp."], topics=False, lexicon={"zorp": "Z1"})
    second = first.update(["A zorp, and QZ."], abbreviations={"QZ": "quiet zone"})
    del first
    third = second.update(["Another zorp, and QZ."])
    assert third.terms.filter(concept_id="Z1")["frequency"].to_list() == [3]
    assert third.acronym_mentions["long_form"].to_list() == ["quiet zone"] * 2


@pytest.mark.parametrize("column", ["acronym", "abbreviation"])
def test_a_frames_row_is_never_a_comment(tmp_path, column):
    pairs = [("#NOF", "fractured neck of femur"), ("ZQ", "zinc quotient")]
    frame = pl.DataFrame(pairs, [column, "long_form"], orient="row")
    assert read_abbreviations(as_files({"abbreviations": frame}, tmp_path)["abbreviations"]) == pairs

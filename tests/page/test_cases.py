"""Some rules are written in both Python and JavaScript. These are the cases that the `.test.js` files also run."""

import json
from pathlib import Path

import polars as pl
import pytest

from termloom._qualify.scopes import with_flags
from termloom._query import index
from termloom._query.groups import two_proportion_z
from termloom._serve.changes import with_changes
from termloom._settings.cues import FLAGS


def cases(name):
    table = json.loads((Path(__file__).parent / "cases" / f"{name}.json").read_text("utf-8"))
    return pytest.mark.parametrize("case", table, ids=[case["about"] for case in table])


@cases("status")
def test_a_span_takes_its_flags_and_cue_from_scopes(case):
    schema = {"start": pl.Int64, "end": pl.Int64, "flag": pl.String, "cue": pl.String, "closed": pl.Boolean}
    scopes = pl.DataFrame(case["scopes"], schema).with_columns(document=0)
    start, end = case["span"]
    [found] = with_flags(pl.DataFrame({"document": [0], "start": [start], "end": [end]}), scopes).to_dicts()
    assert ([flag for flag in FLAGS if found[flag]], found["cue"]) == (case["flags"], case["cue"])


@cases("z-scores")
def test_the_z_score_of_two_proportions(case):
    (first, second), (first_size, second_size) = map(pl.lit, case["counts"]), map(pl.lit, case["sizes"])
    assert round(pl.select(two_proportion_z(first, first_size, second, second_size)).item(), 6) == case["z"]


@cases("changes")
def test_changes_apply_to_edits_and_do_no_more_a_second_time(case):
    assert with_changes(case["before"], case["changes"]) == case["after"]
    assert with_changes(case["after"], case["changes"]) == case["after"]


@cases("words")
def test_the_words_that_find_a_text(case):
    compounds = pl.select(index.compounds_in(pl.lit(case["text"]))).item()
    assert sorted({word for compound in compounds for word, _, _ in index.words_finding(compound)}) == case["words"]


@cases("pairs")
def test_the_number_of_a_pair_of_words(case):
    assert (index.pair_number(*case["codes"]), index.SECOND_WORDS) == (case["pair"], case["secondWords"])

"""Runs of nouns that would take for ever, or all the memory."""

import random

import pytest
from helpers import sentences, terms_run

import termloom

NOUNS = ["heart", "lung", "kidney", "pain", "artery", "valve", "liver", "bone", "catheter", "nerve"]


def nouns(count):
    return " ".join(random.Random(0).choices(NOUNS, k=count)) + "."


def test_a_repeat_within_a_repeat_finishes():
    texts = [nouns(30), *sentences("pain of heart")]
    assert terms_run(texts, pattern="((JJ )*(NN )*)+IN NN", min_score=0).terms["term"].to_list() == ["pain of heart"]


def test_a_pattern_that_cannot_finish_is_refused(monkeypatch):
    monkeypatch.setattr("termloom._terms.patterns._PATIENCE", 0.1)
    with pytest.raises(termloom.TermloomError, match="--pattern takes too long"):
        terms_run([nouns(80)], pattern="(NN |.N )+[^N]N")


def test_a_list_of_words_gives_no_phrases():
    run = terms_run([nouns(2000), *sentences("chest pain")], min_score=0, single_words=False)
    assert run.terms["term"].to_list() == ["chest pain"]

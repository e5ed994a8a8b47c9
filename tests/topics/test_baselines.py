"""A comparison is fair only if the benchmarks' rivals work."""

import numpy as np
import polars as pl
import pytest
from helpers import ROOT

from termloom._topics.bags import Bags

TOKENS = [f"{theme}{word}" for theme in "abc" for word in ("1", "2", "3", "1_x", "2_x_y", "4")]


@pytest.fixture
def bags(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    generator = np.random.default_rng(0)
    lists = [(generator.integers(6, size=40) + 6 * (number % 3)).tolist() for number in range(90)]
    return Bags.from_lists(pl.Series(lists, dtype=pl.List(pl.UInt32)), len(TOKENS))


def themes_found(counts):
    return {"".join(sorted({TOKENS[token][0] for token in np.argsort(-column)[:6]})) for column in counts.T}


def test_topic_vec_finds_planted_topics(bags):
    import topic_vec

    assert themes_found(topic_vec.fit(bags, topic_vec.word_vectors(bags), 6, 1)) >= {"a", "b", "c"}


def test_the_phrase_model_finds_planted_topics(bags):
    import tpm

    counts = tpm.fit(bags, TOKENS, 3, 60, 1)
    assert counts.sum(axis=1).tolist() == bags.frequency.tolist()
    assert themes_found(counts) == {"a", "b", "c"}

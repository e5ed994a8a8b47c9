from unittest import mock

import pytest
from helpers import recombined_notes, write_lines

import termloom

SMALL_SHARDS = "termloom._corpus.shards.SHARD_CHARACTERS", 400_000


@pytest.fixture(scope="session")
def large_input(tmp_path_factory):
    return write_lines(tmp_path_factory.mktemp("large") / "notes.jsonl", recombined_notes(700))


@pytest.fixture(scope="session")
def large_run(large_input):
    """Several shards, and enough tokens for the sampler to use threads."""
    with mock.patch(*SMALL_SHARDS):
        return termloom.fit(large_input, topics=24, iterations=60, group_by="kind", workers=2)


@pytest.fixture
def small_shards(monkeypatch):
    """As `large_run` has."""
    monkeypatch.setattr(*SMALL_SHARDS)
    return SMALL_SHARDS[1]

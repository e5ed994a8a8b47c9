import pytest
from helpers import recombined_notes, write_lines

import termloom


@pytest.fixture(scope="session")
def large_input(tmp_path_factory):
    return write_lines(tmp_path_factory.mktemp("large") / "notes.jsonl", recombined_notes(2000))


@pytest.fixture(scope="session")
def large_run(large_input):
    """Several shards, and enough tokens for the sampler to use threads."""
    return termloom.fit(large_input, topics=24, iterations=60, group_by="kind", workers=2)

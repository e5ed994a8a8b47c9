import os
import subprocess

import pytest
from helpers import COMMAND, DEMO, differences

import termloom


def test_workers_and_hash_seeds_change_nothing(large_input, large_run, small_shards, tmp_path):
    options = ["--topics", "24", "--iterations", "60", "--group-by", "kind", "-q"]
    script = (
        "import termloom._corpus.shards as shards, termloom._cli.main as main\n"
        f"shards.SHARD_CHARACTERS = {small_shards}\n"
        "main.launch()\n"
    )
    command = [COMMAND[0], "-c", script, "run", large_input, *options, "--workers", "1", "-o", tmp_path / "run"]
    subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": "5", "POLARS_MAX_THREADS": "3"}, check=True)
    assert differences(large_run, termloom.load(tmp_path / "run")) == []


def test_the_published_preset_repeats_in_another_process(tmp_path):
    pytest.importorskip("gensim")
    command = [*COMMAND, "run", DEMO, "--preset", "published", "--iterations", "20", "-q", "-o", tmp_path / "run"]
    subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": "7"}, check=True)
    assert differences(termloom.fit(DEMO, preset="published", iterations=20), termloom.load(tmp_path / "run")) == []


def test_the_seed_matters(notes):
    one, other = (termloom.fit(notes, seed=seed, iterations=20) for seed in (1, 2))
    assert "document_topics" in differences(one, other)
    assert "terms" not in differences(one, other)


def test_worker_processes_give_what_threads_do(large_input, large_run, small_shards, monkeypatch):
    monkeypatch.setattr("termloom._pipeline.workers._CHARACTERS_A_PROCESS", 1)  # or the corpus would have to be large
    assert differences(large_run, termloom.fit(large_input, topics=24, iterations=60, group_by="kind", workers=2)) == []

"""A real Dask scheduler and worker processes, all on loopback."""

import socket
import threading
import time

import psutil
import pytest
from distributed import Client, LocalCluster
from helpers import DEMO, differences

import termloom

SETTINGS = {"topics": 24, "iterations": 60, "group_by": "kind"}


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50, "memory_limit": 0}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster) as client:
        yield client


def shards_done(client):
    return client.run(lambda dask_worker: dask_worker.state.executed_count)


def test_tables_are_those_of_a_local_run_though_a_worker_dies(client, large_input, large_run, small_shards, tmp_path):
    victim = psutil.Process(next(iter(client.cluster.workers.values())).pid)

    def kill_once_tagging_is_under_way():
        while not list(tmp_path.glob("run/stages/text-*/tokens*")):
            time.sleep(0.005)
        victim.kill()

    threading.Thread(target=kill_once_tagging_is_under_way, daemon=True).start()
    run = termloom.fit(large_input, tmp_path / "run", scheduler=client.scheduler.address, **SETTINGS)
    assert not victim.is_running()
    assert differences(run, large_run) == []
    assert min(shards_done(client).values()) > 0
    assert differences(run.apply(DEMO, scheduler=client), large_run.apply(DEMO)) == []


def test_a_version_mismatch_is_named(client, monkeypatch):
    monkeypatch.setattr("termloom._store.folder.version", lambda name: "0.0")
    with pytest.raises(termloom.TermloomError, match=r"and this machine 0\.0"):
        termloom.fit(DEMO, scheduler=client)


def test_a_folder_that_workers_cannot_see_is_named(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(termloom.TermloomError, match="storage that all share"):
        termloom.fit(DEMO, "/proc/self/cwd/run", scheduler=client)  # another folder in each process


def test_an_unreachable_scheduler_is_named(refused, tmp_path):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        assert "No Dask scheduler answers" in refused("terms", DEMO, "--scheduler", address, "-o", tmp_path / "run")

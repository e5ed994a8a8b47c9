"""A Dask scheduler and a worker of the test's own, on loopback, which die while the notes are being tagged."""

import json
import subprocess
import sys
import time

import pytest
from helpers import COMMAND, DEMO


@pytest.fixture
def dask(tmp_path):
    file, started = tmp_path / "scheduler.json", []
    for role in ("scheduler", "worker"):
        options = ["--port", "0"] if role == "scheduler" else ["--no-nanny", "--nthreads", "1"]
        command = [sys.executable, "-m", "dask", role, "--host", "127.0.0.1", "--no-dashboard", *options]
        command += ["--dashboard-address", "127.0.0.1:0", "--scheduler-file", file]
        started.append(subprocess.Popen(command, stderr=subprocess.DEVNULL))
    while not (file.exists() and file.stat().st_size):
        assert started[0].poll() is None
        time.sleep(0.05)
    yield json.loads(file.read_text())["address"], *started
    for process in started:
        process.kill()
        process.wait()


@pytest.mark.parametrize(("victim", "message"), [(1, "scheduler was lost"), (2, "lost all its workers")])
def test_losing_the_scheduler_or_the_last_worker_is_one_message(dask, tmp_path, victim, message):
    script = (
        "import termloom._pipeline.cluster as cluster, termloom._cli.main as main\n"
        "cluster._PATIENCE, cluster._PATIENCE_FOR_WORKERS = 60, 1\n"
        "main.launch()\n"
    )
    command = [COMMAND[0], "-c", script, "terms", DEMO, "--scheduler", dask[0], "-o", tmp_path / "run"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        assert any(line.startswith("Tagging") for line in run.stderr)
        dask[victim].kill()
        rest = run.stderr.read()
    assert run.returncode == 2, rest
    assert message in rest.splitlines()[-1]
    assert "Traceback" not in rest

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from helpers import COMMAND, DEMO, differences, tables

import termloom

LONG = ["--topics", "6", "--iterations", "9000"]


@pytest.fixture
def saved(demo, tmp_path):
    return shutil.copytree(demo.path, tmp_path / "run")


@pytest.fixture(scope="module")
def unbroken():
    return termloom.fit(DEMO, topics=6, iterations=9000)


def started_until_checkpoint(folder):
    process = subprocess.Popen([*COMMAND, "run", DEMO, *LONG, "-o", folder], stderr=subprocess.PIPE, text=True)
    while not list(folder.glob("stages/topics-*/checkpoint.npz")):
        assert process.poll() is None
        time.sleep(0.01)
    return process


def test_other_topic_settings_reuse_the_earlier_stages(saved, cli):
    done = cli("run", DEMO, "--topics", "4", "--iterations", "10", "-o", saved)
    assert "Sampling 4 topics" in done.err
    assert not any(activity in done.err for activity in ("Tagging", "Marking up", "Finding neighbours"))
    assert differences(termloom.load(saved), termloom.fit(DEMO, topics=4, iterations=10)) == []


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_an_interrupted_run_keeps_the_previous_result_and_resumes(demo, saved, unbroken, cli, how):
    with started_until_checkpoint(saved) as process:
        process.send_signal(how)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == (130 if how == signal.SIGINT else -how)
    assert differences(termloom.load(saved), demo) == []

    resumed = cli("run", DEMO, *LONG, "-o", saved)
    assert "Sampling 6 topics " in resumed.err  # with a count, so not from the first sweep
    assert differences(termloom.load(saved), unbroken) == []


def test_a_second_writer_is_refused(tmp_path, refused):
    with started_until_checkpoint(tmp_path / "run") as process:
        process.send_signal(signal.SIGSTOP)
        try:
            assert "Another termloom" in refused("run", DEMO, "-o", tmp_path / "run")
        finally:
            process.kill()


def test_a_full_disk_keeps_the_previous_result(demo, saved, notes, cli, write):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    path = write("fewer.json", json.dumps(notes[:140]))
    done = subprocess.run([*COMMAND, "run", path, "-o", saved], preexec_fn=limit_files, capture_output=True, text=True)
    assert done.returncode == 1
    assert "disk is full" in done.stderr
    assert differences(termloom.load(saved), demo) == []
    assert cli("run", path, "-o", saved).status == 0
    assert differences(termloom.load(saved), termloom.fit(path)) == []


def test_a_folder_that_is_not_a_run_is_left_alone(refused, write, tmp_path):
    precious = write("mine/thesis.txt", "Chapter one")
    assert "left alone" in refused("run", DEMO, "-o", tmp_path / "mine")
    assert list(precious.parent.iterdir()) == [precious]
    assert "not a finished termloom run" in refused("show", tmp_path / "mine")


def test_a_run_holds_no_pickle_and_no_path(demo):
    files = [path for path in demo.path.rglob("*") if path.is_file() and not path.name.startswith(".")]
    assert {path.suffix for path in files} == {".json", ".parquet", ".npy", ".html"}
    assert not any(str(demo.path.parent).encode() in path.read_bytes() for path in files)


def test_damage_to_a_file_is_reported_or_harmless(demo, saved):
    expected = demo.apply(["Chest pain."]).document_topics
    reported = 0
    for path in [saved / "termloom.json", *sorted(saved.glob("stages/*/*"))[::2]]:
        content = path.read_bytes()
        path.write_bytes(content[: len(content) // 2] + b"\xff" + content[len(content) // 2 + 2 :])
        try:
            run = termloom.load(saved)
            assert tables(run).keys() == tables(demo).keys()
            assert run.apply(["Chest pain."]).document_topics.equals(expected)
        except termloom.TermloomError as error:
            assert "is damaged" in str(error)
            reported += 1
        path.write_bytes(content)
    assert reported > 15


def test_running_again_mends_a_damaged_run(demo, saved):
    next(saved.glob("stages/topics-*/phi.npy")).write_bytes(b"broken")
    assert differences(termloom.fit(DEMO, saved, group_by="specialty", date_column="date"), demo) == []
    assert termloom.load(saved).apply(["Chest pain."]).document_topics.height == 1


def test_a_newer_run_is_neither_read_nor_overwritten(saved, refused):
    manifest = saved / "termloom.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 99}))
    assert "Upgrade termloom" in refused("show", saved)
    assert "Upgrade termloom" in refused("run", DEMO, "-o", saved)


def test_a_read_only_install_with_a_read_only_home(tmp_path, write):
    """Files stand where the cache folders would go, which stops root too."""
    package = Path(termloom.__file__).parent
    copy = shutil.copytree(package, tmp_path / "site" / "termloom", ignore=shutil.ignore_patterns("__pycache__"))
    for folder in {path.parent for path in copy.rglob("*.py")}:
        (folder / "__pycache__").touch()
    environment = {"HOME": str(write("home", "")), "PYTHONPATH": str(copy.parent)}
    script = (
        "import termloom; print(termloom.__file__, termloom.fit(['Hip pain.', 'No hip pain.'], topics=False).terms)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], env=os.environ | environment, text=True)
    assert str(copy) in printed
    assert "hip pain" in printed
    assert not list(tmp_path.rglob("*.nbi"))

"""The start page's server, over HTTP."""

import json
import os
import shutil
import signal
import subprocess
import sys

import psutil
import pytest
from helpers import differences, sentences
from report.serving import StartPage, as_user_of, eventually

import termloom

PHRASES = sentences("chest pain", "hip fracture")
NOTES = "\n".join(
    ["MRN,Seen,Ward,Letter", *(f"{n // 2},2024-0{n % 9 + 1}-13,W{n % 2},{t}" for n, t in enumerate(PHRASES))]
)
posix_only = pytest.mark.skipif(os.name == "nt", reason="it needs POSIX's signals, modes or pipes")


@pytest.fixture
def start(tmp_path):
    with StartPage(tmp_path) as server:
        yield server


@pytest.fixture(scope="module")
def idle(tmp_path_factory):
    """One server for the tests that make no run."""
    with StartPage(tmp_path_factory.mktemp("home")) as server:
        yield server
        assert [path.name for path in server.runs.parent.rglob("*")] == ["temp"]


def test_every_route_is_guarded(idle):
    token = {"X-Termloom-Token": idle.token}
    reads = ["/", "/overview", "/job", "/modules/_serve/start/assets/app.js", "/runs/0/", "/runs/0/state"]
    acts = ["/list", "/folder", "/preview", "/start", "/demo", "/cancel", "/open", "/quit", "/runs/0/edits"]
    for headers in {}, {"X-Termloom-Token": "wrong"}, token | {"Origin": "null"}, token | {"Host": "other.example"}:
        assert {idle.ask(path, None, headers)[0] for path in reads} == {403}
        assert {idle.ask(path, "{}", headers)[0] for path in acts} == {403}
    assert {idle.ask(f"{path}?token={idle.token}", "{}", {})[0] for path in acts} == {403}
    assert {idle.ask(path)[0] for path in acts} == {404, 405}
    assert idle.ask("/modules/_serve/start/app.py")[0] == idle.ask("/modules/../_api.py")[0] == 404
    assert idle.host.startswith("127.0.0.1:")
    assert idle.ask("/")[2]["Cache-Control"] == "no-store"


def test_only_chosen_files_are_read_and_only_new_folders_named(idle, write, tmp_path):
    notes = write("notes.csv", NOTES)
    for paths in [], ["-"], ["notes.csv"], [tmp_path / "*.csv"], [tmp_path / "gone.csv"], [1], [f"{notes}\0"], "x":
        assert idle.refusal("/preview", paths=paths, settings={})
        assert idle.refusal("/start", paths=paths, settings={}, name="run")
    assert "command line" in idle.refusal("/start", paths=[notes], settings={"lexicon": notes}, name="run")
    assert "--date-order" in idle.refusal("/start", paths=[notes], settings={"date_order": "any"}, name="run")
    for name in "", "..", "../out", "a\\b", "C:", ".hidden", "run.", "NUL", "com1.txt", "x" * 61, str(tmp_path / "a"):
        assert "the run" in idle.refusal("/start", paths=[notes], settings={}, name=name)
    assert "has no run" in idle.refusal("/open", name="..")
    assert "is a file" in idle.refusal("/folder", path=notes)
    assert {idle.ask(route, body)[0] for route in ("/list", "/start", "/open") for body in ("{", "[]", "{}")} == {400}


def test_a_folder_is_listed_and_a_pasted_path_is_understood(idle, write, tmp_path):
    notes = write("Notes.csv", NOTES)
    for name in "ward/a.txt", "b.txt", ".hidden", "~$Notes.xlsx":
        write(name, "Chest pain.")
    found = idle.post("/list", path=f' "{notes}" ')
    assert [entry["name"] for entry in found["entries"]] == ["ward", "b.txt", "Notes.csv"]
    assert (found["path"], found["chosen"]) == (str(tmp_path), str(notes))
    assert idle.post("/list", path="")["path"] == str(idle.runs.parent)


def test_the_preview_has_the_runs_own_guesses(idle, write):
    table = idle.post("/preview", paths=[write("notes.csv", NOTES)], settings={})
    assert table["used"] == {"text_column": ["Letter"], "patient_column": "MRN", "id_column": None}
    assert (table["columns"], table["count"], table["name"]) == (["MRN", "Seen", "Ward", "Letter"], 10, "notes")
    assert table["rows"][0]["text"] == PHRASES[0]

    doubt = idle.post("/preview", paths=[write("twice.csv", "id,mrn,text\n1,7,Pain.\n1,7,Rash.\n")], settings={})
    assert "repeated" in doubt["problem"]
    assert doubt["used"] == {"text_column": ["text"], "patient_column": "mrn", "id_column": "id"}

    folder = write("letters/ward 1/a.txt", "Chest pain.").parent.parent
    write("letters/scan.png", b"\x89PNG")
    files = idle.post("/preview", paths=[folder], settings={"group_by": "folder"})
    assert (files["is_table"], files["columns"], files["problem"]) == (False, ["folder"], None)
    assert "scan.png" in files["warnings"][0]


@pytest.mark.parametrize(
    ("name", "content", "settings"),
    [
        ("broken.xlsx", b"PK\x03\x04 and no more", {}),
        ("empty.csv", "", {}),
        ("twice.csv", "id,text\n1,Chest pain.\n1,Hip fracture.\n", {}),
        ("two.csv", f"History,Plan\n{PHRASES[0]},{PHRASES[1]}\n", {"text_column": "Advice"}),
        ("dates.csv", "text,seen\nChest pain.,01/02/2024\n", {"date_column": "seen"}),
    ],
)
def test_a_bad_file_gets_the_command_lines_message(idle, write, refused, tmp_path, name, content, settings):
    file, flags = write(name, content), [f"--{key.replace('_', '-')}={value}" for key, value in settings.items()]
    problem = idle.post("/preview", paths=[file], settings=settings)["problem"]
    assert f"termloom: {problem}" == refused("run", file, "-o", tmp_path / "run", *flags)


def test_a_fault_beyond_the_preview_stops_the_run_and_leaves_nothing(start, write, refused, tmp_path):
    notes = write("notes.csv", "\n".join(["id,text", *(f"{number % 2500},Chest pain." for number in range(2501))]))
    assert start.post("/preview", paths=[notes], settings={})["problem"] is None
    start.post("/start", paths=[notes], settings={}, name="run")
    assert f"termloom: {start.outcome()['message']}" == refused("run", notes, "-o", tmp_path / "run")
    assert list(start.runs.iterdir()) == []


def test_a_run_equals_the_command_lines_overwrites_nothing_and_is_served(start, write, tmp_path):
    notes, settings = write("notes.csv", NOTES), {"group_by": "Ward", "date_column": "Seen"}
    chosen = write("studies/taken/mine.txt", "Mine.").parent.parent
    start.post("/folder", path=chosen)
    assert "is left alone" in start.refusal("/start", paths=[notes], settings=settings, name="taken")
    start.post("/start", paths=[notes], settings=settings, name="Étude")
    rival = write("studies/Étude/mine.txt", "Mine.")
    assert "is being made" in start.refusal("/demo")
    assert start.outcome()["name"] == "Étude 2"
    assert sorted(path.name for path in chosen.iterdir()) == ["taken", "Étude", "Étude 2"]
    assert (list(rival.parent.iterdir()), start.runs.exists()) == ([rival], False)
    run = chosen / "Étude 2"
    assert differences(termloom.load(run), termloom.fit(notes, **settings)) == []
    assert os.name == "nt" or run.stat().st_mode & 0o777 == 0o700

    shutil.copytree(run, chosen / "copy")
    write("studies/damaged/termloom.json", "{")
    listed = {row["name"]: row for row in start.get("/overview")["runs"]}
    assert (listed["copy"]["notes"], listed["copy"]["patients"], "problem" in listed["damaged"]) == (10, 5, True)
    first, other = (start.post("/open", name=name)["address"] for name in ("Étude 2", "copy"))
    assert start.post("/open", name="Étude 2")["address"] == first
    assert start.ask(f"{first}edits", json.dumps([{"kind": "reject", "value": "chest pain"}]))[0] == 200
    eventually(lambda: "activity" not in start.get(f"{first}state"))
    assert "chest pain" not in termloom.load(run).terms["term"]
    assert start.get(f"{other}state")["edits"] == {}
    assert "is a run" in start.refusal("/folder", path=run / "report")
    start.post("/quit")
    assert start.process.wait() == 0


@pytest.mark.parametrize(
    "end", ["cancel", "quit", pytest.param("interrupt", marks=posix_only), "kill the run", "kill the server", "both"]
)
def test_no_copy_of_the_notes_outlasts_an_unfinished_run(start, tmp_path, end):
    start.post("/demo")
    eventually(lambda: list(start.runs.glob("*/*/stages/corpus-*/texts-*")))
    workers = psutil.Process(start.process.pid).children(recursive=True)
    if end == "cancel":
        start.post("/cancel")
        assert start.get("/job")["status"] == "cancelled"
    elif end == "quit":
        start.post("/quit")
    elif end == "interrupt":
        start.process.send_signal(signal.SIGINT)
        assert start.process.wait() == 0
    elif end == "kill the run":
        workers[0].kill()
        assert "stopped without warning" in start.outcome()["message"]
    elif end == "kill the server":
        start.process.kill()
        eventually(lambda: not any(start.runs.iterdir()))
    else:  # as in a power cut, after which the next start clears up
        workers[0].suspend()
        for process in start.process, *workers:
            process.kill()
        start.process.wait()
        assert any(start.runs.iterdir())
        with StartPage(tmp_path) as again:
            assert again.get("/overview")["runs"] == []
    assert [*start.runs.iterdir(), *(tmp_path / "temp").iterdir()] == []


def test_a_second_double_click_opens_the_same_server(tmp_path):
    opened = tmp_path / "opened.txt"
    program = f"""
import sys, webbrowser
from termloom._cli.main import launch_start_page
webbrowser.open = lambda address: open({str(opened)!r}, "a", buffering=1).write(address + "\\n")
sys.stdout = sys.stderr = None  # as under pythonw
launch_start_page()
"""
    command, environment = [sys.executable, "-c", program], as_user_of(tmp_path)
    with subprocess.Popen(command, env=environment) as first:
        try:
            eventually(lambda: first.poll() is not None or (opened.exists() and opened.read_text()))
            assert subprocess.run(command, env=environment, timeout=120).returncode == 0
            one, two = opened.read_text().split()
            assert (one, first.poll()) == (two, None)
        finally:
            first.kill()

"""What holds notes is its owner's alone, does not outlast a kill, and is never read as more notes."""

import os
import subprocess
import sys
import tempfile

import pytest
from helpers import sentences, terms_run

import termloom
from termloom._report import writer
from termloom._store import Scratch

pytestmark = pytest.mark.skipif(os.name == "nt", reason="modes and signals are POSIX's")
NOTES = sentences("hip fracture", "chest pain")
COHORT = {"pain": {"terms": ["chest pain"]}}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return termloom.fit(NOTES, tmp_path_factory.mktemp("disk") / "run", topics=2, iterations=5)


@pytest.fixture
def open_umask():
    before = os.umask(0)
    yield
    os.umask(before)


def readable_by_others(path):
    if not path.stat().st_mode & 0o077:
        return []
    return [file for inner in path.iterdir() for file in readable_by_others(inner)] if path.is_dir() else [path]


def killed(code, at, *arguments, **environment):
    """Run some code, and kill it as it gives a file a name that ends with `at`."""
    script = (
        "import os, sys, termloom\n"
        f"sys.addaudithook(lambda e, a: e == 'os.rename' and str(a[1]).endswith({at!r}) and os.kill(os.getpid(), 9))\n"
    )
    assert (
        subprocess.run([sys.executable, "-c", script + code, *arguments], env=os.environ | environment).returncode == -9
    )


@pytest.mark.parametrize("exists", [False, True])
def test_a_run_is_its_owners_alone(tmp_path, open_umask, exists):
    if exists:
        (tmp_path / "run").mkdir()
    assert terms_run(NOTES, out=tmp_path / "run").path.stat().st_mode & 0o777 == 0o700


def test_outputs_with_notes_are_private_even_in_an_open_folder(run, write, tmp_path, open_umask, monkeypatch):
    monkeypatch.setattr(writer, "_LARGEST_SINGLE_FILE", 0)
    theirs = write("team/agenda.txt", "Monday")
    for folder in theirs.parent, tmp_path / "new":
        run.report(folder)
        run.cohort(COHORT, folder)
        for file_format in "brat", "xlsx", "omop":
            run.export(folder, file_format)
    assert readable_by_others(theirs.parent) == [theirs]
    assert (tmp_path / "new").stat().st_mode & 0o777 == 0o700


def test_outputs_for_sharing_have_ordinary_permissions(run, tmp_path, open_umask):
    run.report(tmp_path / "report", text=False)
    run.export(tmp_path / "figures", "figures")
    run.export(tmp_path / "model", "model")
    assert all(path.stat().st_mode & 0o044 == 0o044 for path in tmp_path.rglob("[!.]*"))


@pytest.mark.parametrize(
    ("code", "at"),
    [
        ("run.export(sys.argv[2], 'brat')", "exports.json"),
        ("termloom._report.writer._LARGEST_SINGLE_FILE = 0; run.report(sys.argv[2])", "index.html"),
    ],
)
def test_the_next_output_removes_the_notes_of_a_killed_one(run, tmp_path, code, at):
    killed(f"run = termloom.load(sys.argv[1]); {code}", at, run.path, tmp_path)
    assert len(list(tmp_path.rglob("*"))) > 5
    run.report(tmp_path, text=False)
    assert [path.name for path in tmp_path.iterdir()] == ["index.html"]


def test_the_next_run_removes_a_killed_temporary_run_and_nothing_else(write, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    users = write("termloom-results/new/notes.txt", "Mine")
    living = terms_run(NOTES)
    before = set(tmp_path.iterdir())
    killed("termloom.fit(sys.argv[1:], topics=False)", "stage.json", *NOTES, TMPDIR=str(tmp_path))
    assert set(tmp_path.iterdir()) > before
    terms_run(NOTES, out=tmp_path / "next")
    assert set(tmp_path.iterdir()) == before | {tmp_path / "next"}
    assert users.exists()
    assert living.documents.height == len(NOTES)


def test_an_export_in_progress_is_left_alone(run, tmp_path):
    with Scratch(tmp_path, purpose="export") as theirs:
        run.report(tmp_path, text=False)
        with pytest.raises(termloom.TermloomError, match="Another termloom is exporting"):
            run.export(tmp_path)
        assert theirs.is_dir()


def test_our_outputs_among_the_notes_are_passed_over_and_counted(run, write, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "_LARGEST_SINGLE_FILE", 0)
    for number, note in enumerate(NOTES):
        write(f"note-{number}.txt", note)
    terms_run(tmp_path, out=tmp_path / "run")
    run.export(tmp_path / "texts", "texts")
    run.export(tmp_path / "brat", "brat")
    run.cohort(COHORT, tmp_path)
    run.report(tmp_path / "page")
    for source in tmp_path, tmp_path / "*", tmp_path / "**":
        again = terms_run(source) if source.name != "**" else terms_run(source / "*.txt")
        assert again.documents.height == len(NOTES)
        assert "files of termloom's own exports and reports" in repr(again)
        assert source.name == "**" or "termloom's own runs: 1" in repr(again)
    assert terms_run(tmp_path / "texts").documents.height == len(NOTES)

"""Windows' documented behaviour, simulated: files in use, access lists, long paths and orphaned processes."""

import ctypes
import errno
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path
from unittest.mock import MagicMock

import pytest
from helpers import sentences, terms_run

import termloom
from termloom import _disk
from termloom._report import writer

NOTES = sentences("hip fracture", "chest pain")


@pytest.fixture
def in_use(monkeypatch):
    """Makes each rename or deletion fail for which a function of the path says so."""
    monkeypatch.setattr(_disk, "_PAUSES", [0] * 500)

    def simulate(is_open):
        def refusing(action, paths):
            def attempt(*arguments, **options):
                if any(is_open(Path(path)) for path in arguments[:paths]):
                    raise PermissionError(errno.EACCES, "The file is being used by another process")
                return action(*arguments, **options)

            return attempt

        for name, paths in ("replace", 2), ("rename", 2), ("unlink", 1):
            monkeypatch.setattr(os, name, refusing(getattr(os, name), paths))

    return simulate


@pytest.fixture
def windows(monkeypatch):
    """Its libraries, with long paths turned off as they are by default."""
    system = MagicMock()
    system.QueryValueEx.return_value = (0, 4)
    monkeypatch.setattr(_disk, "WINDOWS", True)
    monkeypatch.setattr(ctypes, "windll", system, raising=False)
    monkeypatch.setitem(sys.modules, "winreg", system)
    return system


def files(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*")}


def test_a_scanner_that_holds_every_file_for_a_moment_stops_nothing(in_use, tmp_path):
    tries = Counter()
    in_use(lambda path: tries.update([path]) or tries[path] % 3 == 1)
    for notes in NOTES, NOTES[:-1]:
        run = terms_run(notes, out=tmp_path / "run")
        run.export(tmp_path / "tables")
    assert termloom.load(run.path).documents.height == len(NOTES) - 1
    assert len(list((run.path / "stages").glob("corpus-*"))) == 1
    assert not list(tmp_path.rglob("*.partial"))


def test_a_file_that_is_open_in_excel_leaves_the_old_export_whole(demo, in_use, refused, tmp_path):
    run = terms_run(NOTES)
    before = files(run.export(tmp_path))
    locked = []
    in_use(locked.__contains__)
    for name in "documents.csv", "terms.csv", "variants.csv":
        locked[:] = [tmp_path / name]
        assert f"{name} is open in another program" in refused("export", demo.path, "-o", tmp_path)
        assert files(tmp_path) == before
    locked.clear()
    assert files(demo.export(tmp_path)) != before


def test_access_is_restricted_whatever_pythons_version(windows, tmp_path):
    run = terms_run(NOTES, out=tmp_path)
    assert str(tmp_path) in [call.args[0] for call in windows.advapi32.SetFileSecurityW.call_args_list]
    rules = windows.advapi32.ConvertStringSecurityDescriptorToSecurityDescriptorW.call_args_list[0].args[0]
    assert rules == "D:P(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)(A;OICI;FA;;;OW)"
    windows.reset_mock()
    run.report(tmp_path / "shared", text=False)
    windows.advapi32.SetFileSecurityW.assert_not_called()


def test_paths_stay_under_260_characters_or_the_folder_is_refused(windows, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "_LARGEST_SINGLE_FILE", 0)
    paths, replace = [], os.replace
    monkeypatch.setattr(os, "replace", lambda *both: paths.extend(map(str, both)) or replace(*both))
    folder = tmp_path / ("x" * (158 - len(str(tmp_path))))
    notes = [{"text": text, "ward": str(number % 2)} for number, text in enumerate(NOTES)]
    termloom.fit(notes, folder, topics=2, iterations=5, group_by="ward", extra_stoplist=["team"]).report(text=False)
    assert 200 < max(map(len, paths)) < 260
    with pytest.raises(termloom.TermloomError, match="shorter path"):
        terms_run(NOTES, out=f"{folder}x")
    windows.QueryValueEx.return_value = (1, 4)
    assert terms_run(NOTES, out=f"{folder}x").documents.height == len(NOTES)


@pytest.mark.parametrize("opening", ["lambda *_: 7", "lambda *_: os.stat('')"])
def test_a_worker_ends_with_its_parent_or_if_that_is_gone(opening):
    script = f"""
import os, sys, time, types
from termloom import _disk
from termloom._pipeline import workers
_disk.WINDOWS = True
sys.modules["_winapi"] = types.SimpleNamespace(
    SYNCHRONIZE=0, INFINITE=0, OpenProcess={opening}, WaitForSingleObject=lambda *_: sys.stdin.read()
)
workers._serve(os.getppid())
time.sleep(50)
"""
    done = subprocess.run([sys.executable, "-c", script], input=b"", capture_output=True, timeout=40)
    assert (done.returncode, done.stderr) == (1, b"")


def test_a_helper_ends_when_its_owners_pipe_closes():
    assert subprocess.run([sys.executable, "-m", "termloom._helper_process"], input=b"", timeout=40).returncode == 0

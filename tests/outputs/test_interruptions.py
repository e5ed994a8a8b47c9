"""Each kind of export is whole or absent, however it ends, and can be repeated."""

import os
import resource
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from helpers import sentences

import termloom
from termloom._cli.parser import FORMATS


@pytest.fixture(scope="module")
def runs():
    corpora = sentences("hip fracture", "chest pain"), sentences("heart failure", "renal colic", "night sweats")
    return [termloom.fit(texts, topics=2, iterations=5) for texts in corpora]


def content(folder):
    """What a user would take for the export. A model is whatever opens."""
    if (folder / "stages").is_dir():
        if not (folder / "termloom.json").exists():
            return {}
        return {name: stage.record for name, stage in sound_stages(folder).items()}
    files = (path for path in folder.glob("*") if not path.name.startswith("."))
    return {path.name: path.stat().st_size if path.suffix == ".xlsx" else path.read_bytes() for path in files}


def sound_stages(folder):
    stages = termloom.load(folder)._result.stages
    for stage in stages.values():
        stage.verify()
    return stages


def same(found, expected):
    """A workbook holds the time of its making, which may change its packed size a little."""
    if "termloom.xlsx" in found and "termloom.xlsx" in expected:
        return abs(found["termloom.xlsx"] - expected["termloom.xlsx"]) < 20
    return found == expected


@contextmanager
def interrupted(monkeypatch, step):
    """Ctrl-C just before the file system's `step`th rename."""
    renames = []

    def counting(rename):
        def counted(*arguments, **options):
            renames.append(arguments)
            if len(renames) == step:
                raise KeyboardInterrupt
            return rename(*arguments, **options)

        return counted

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", counting(os.replace))
        patch.setattr(os, "rename", counting(os.rename))
        yield


@pytest.mark.parametrize("file_format", FORMATS)
def test_an_interrupted_export_is_whole_or_absent(runs, cli, monkeypatch, tmp_path, file_format):
    old, new = (content(runs[at].export(tmp_path / f"whole{at}", file_format)) for at in (0, 1))
    folder = tmp_path / "out"
    statuses = set()
    for step in (1, 2, 3, 9):
        runs[0].export(folder, file_format)
        with interrupted(monkeypatch, step):
            statuses.add(cli("export", runs[1].path, "--format", file_format, "-o", folder).status)
        assert any(same(content(folder), whole) for whole in (old, new, {}))
        assert same(content(runs[1].export(folder, file_format)), new)
    assert 130 in statuses


def test_a_killed_export_leaves_no_mixture_and_can_be_repeated(runs, tmp_path):
    new = content(runs[1].export(tmp_path / "whole"))
    folder = runs[0].export(tmp_path / "out")
    script = (
        "import os, sys, termloom\n"
        "def die(event, arguments):\n"
        "    if event == 'os.rename' and str(arguments[1]) == os.path.join(sys.argv[2], 'terms.csv'):\n"
        "        os.kill(os.getpid(), 9)\n"
        "sys.addaudithook(die)\n"
        "termloom.load(sys.argv[1]).export(sys.argv[2])\n"
    )
    assert subprocess.run([sys.executable, "-c", script, runs[1].path, folder]).returncode == -9
    assert content(folder).items() < new.items()
    assert content(runs[1].export(folder)) == new


@contextmanager
def full_disk():
    """No file can grow past a few bytes, whether Python or Polars writes it."""
    handler, limits = signal.signal(signal.SIGXFSZ, signal.SIG_IGN), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


@pytest.mark.parametrize("file_format", FORMATS)
def test_a_full_disk_is_said_and_leaves_the_last_export(runs, demo, cli, tmp_path, file_format):
    folder = runs[0].export(tmp_path / "out", file_format)
    before = content(folder)
    with full_disk():
        done = cli("export", demo.path, "--format", file_format, "-o", folder)
    assert (done.status, "The disk is full" in done.err) == (1, True)
    assert content(folder) == before


def test_a_file_that_the_user_changed_stops_the_export(runs, refused, tmp_path):
    terms = Path(runs[0].export(tmp_path), "terms.csv")
    terms.write_text(terms.read_text() + "my own row\n")
    before = content(tmp_path)
    assert "has been changed" in refused("export", runs[1].path, "-o", tmp_path)
    assert content(tmp_path) == before

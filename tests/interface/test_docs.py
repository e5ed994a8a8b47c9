import re
import runpy
import shlex

import pytest
from helpers import ROOT, tables

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(name):
    return re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "docs" / name).read_text("utf-8"), re.DOTALL | re.MULTILINE)


def save(tmp_path, body):
    """A file's block opens with a comment that names it."""
    name, content = body.split("\n", 1)
    (tmp_path / name.removeprefix("# ")).write_text(content)


@pytest.mark.parametrize("name", ["tutorial.md", "python.md", "topics.md"])
def test_the_examples_run(name, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for language, body in blocks(name):
        if language == "python":
            exec(body, namespace)
        elif language == "sh":
            for line in body.splitlines():
                done = cli(*shlex.split(line)[1:])
                assert (done.status, "Warning" in done.err) == (0, False), done.err
        elif language == "text":  # what the last command printed
            assert body in done.out
        else:
            save(tmp_path, body)


def test_the_sample_settings_and_edits_are_accepted(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for _, body in blocks("command-line.md"):
        save(tmp_path, body)
    cli("demo")
    cli("run", "termloom-demo/sample-notes.csv", "--config", "settings.toml", "--edits", "edits.toml", "-o", "run")
    assert re.search(r"Topics +5;.*Cardiology", cli("show", "run").out, re.DOTALL)


def test_the_settings_page_is_current():
    script = runpy.run_path(ROOT / "scripts" / "write_settings.py")
    assert script["page"]() == script["PAGE"].read_text("utf-8")
    assert script["keywords"]() == script["KEYWORDS"].read_text("utf-8")


def test_every_table_is_documented_with_its_columns(demo):
    page = (ROOT / "docs" / "outputs.md").read_text("utf-8")
    for name, table in (tables(demo.apply(["Chest pain."])) | tables(demo)).items():
        listed = re.search(rf"^\| `{name}` \| (.*?) \|", page, re.MULTILINE)[1]
        assert name.startswith("document") or re.findall(r"`(\w+)`", listed) == table.columns


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []

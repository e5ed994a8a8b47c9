"""`termloom serve`, as a real process with a real browser."""

import json
import signal
import socket
import time
import tomllib

import pytest
from helpers import DEMO, ROOT, differences, sentences, term_view
from playwright.sync_api import expect
from selenium.webdriver import Keys

import termloom
from termloom._store.folder import writing

DEMO_SETTINGS = {"group_by": "specialty", "date_column": "date"}


def test_edits_show_live_in_every_tab_and_equal_a_fresh_run(reader, serve, demo, copy):
    server = serve(copy)
    page = server.show(reader, term_view(demo, "heart failure"))
    other = reader.other_tab()
    listed = server.show(other, "terms?terms=200")
    reader.submit("Rename", "cardiac failure")
    expect(page.locator("h1")).to_have_text("cardiac failure")
    expect(page.get_by_label("Rename", exact=True)).to_be_focused()
    expect(listed.get_by_role("link", name="cardiac failure", exact=True)).to_be_visible()

    # A rejected row keeps its place, so that the next click lands on the term that it was meant for.
    best = demo.terms["term"][0]
    listed.get_by_role("button", name=f"Reject {best}", exact=True).click()
    expect(listed.locator(".heading")).to_contain_text(f"{demo.terms.height - 1:,} terms")
    expect(listed.locator("tbody tr").first).to_contain_text(best)
    listed.get_by_role("button", name=f"Restore {best}").click()
    expect(listed.locator(".heading")).to_contain_text(f"{demo.terms.height:,} terms")

    reader.go(term_view(demo, "pleural effusion"))
    reader.submit("Merge into", "chest pain")
    expect(page.locator("h1")).to_have_text("chest pain")
    reader.go("acronym/CSF")
    reader.submit("Set sense", "spinal fluid")
    expect(page.locator(".server progress")).to_be_visible()
    expect(other.go("topic/1").locator(".card").first).to_be_visible()
    server.when_idle()
    expect(page.locator(".corrections")).to_contain_text("in effect")
    expect(page.locator(".server")).to_be_empty()

    fresh = termloom.fit(DEMO, edits=copy / "edits" / "live.toml", **DEMO_SETTINGS)
    assert fresh.acronyms.filter(acronym="CSF")["long_form"].item() == "spinal fluid"
    assert differences(termloom.load(copy), fresh) == []
    server.process.send_signal(signal.SIGINT)
    assert server.process.wait() == 0
    assert server.token not in server.process.stderr.read()
    expect(page.locator(".server")).to_contain_text("does not answer")
    reader.go(term_view(demo, "chest pain"))
    reader.submit("Rename", "too late")
    expect(page.locator(".server")).to_contain_text("not saved")
    assert "too late" in reader.download_edits()[1]["rename"].values()
    for tab in (page, listed):
        tab.close()
    reader.problems[:] = [problem for problem in reader.problems if "net::ERR_" not in problem]


@pytest.fixture
def small(tmp_path, write):
    notes = write("notes.csv", "\n".join(["text", *sentences("chest pain", "hip fracture", "chest X-ray", "CXR")]))
    return termloom.fit(notes, tmp_path / "small", topics=False).path


def test_an_edit_that_met_another_writer_takes_effect_once_that_is_done(serve, small):
    server = serve(small)
    with writing(small):
        server.edit({"kind": "reject", "value": "chest pain"})
        assert "Another termloom is writing" in server.when_idle()["error"]
    for _ in range(200):
        if "error" not in server.when_idle():
            break
        time.sleep(0.1)
    assert "chest pain" not in termloom.load(small).terms["term"]


def test_a_killed_server_loses_no_edit_and_a_rerun_does_not_drop_it_silently(serve, small, write, refused):
    server = serve(small)
    assert "Another termloom is serving" in refused("serve", small, "--no-browser")
    with writing(small):  # so that the edit is saved, and cannot be applied
        server.edit({"kind": "reject", "value": "chest pain"})
        assert "Another termloom is writing" in server.when_idle()["error"]
        server.process.kill()
        server.process.wait()
    assert "chest pain" in termloom.load(small).terms["term"]
    server = serve(small)
    assert server.when_idle()["edits"] == {"reject": ["chest pain"]}
    assert "chest pain" not in termloom.load(small).terms["term"]

    notes = small.parent / "notes.csv"
    assert termloom.fit(notes, small, topics=False, edits=small / "edits" / "live.toml").warnings == []
    [warning] = termloom.fit(notes, small, topics=False, edits=write("old.toml", 'reject = ["hip fracture"]')).warnings
    assert "no longer apply: 1" in warning
    assert tomllib.loads((small / warning.split()[-1].rstrip(".")).read_text()) == {"reject": ["chest pain"]}
    assert server.when_idle()["edits"] == {"reject": ["hip fracture"]}


def test_an_edit_that_fails_holds_up_no_other_and_a_changed_lexicon_is_said(serve, small, write):
    lexicon = write("lexicon.txt", "hip fracture\n")
    termloom.fit(small.parent / "notes.csv", small, topics=False, lexicon=lexicon)
    server = serve(small)
    lexicon.unlink()  # which only the split needs
    server.edit({"kind": "split", "value": "CXR"}, {"kind": "reject", "value": "chest pain"})
    assert "--lexicon" in server.when_idle()["error"]
    assert "chest pain" not in termloom.load(small).terms["term"]

    lexicon.write_text("chest X-ray\n")
    server.edit({"kind": "split", "value": "CXR", "remove": True}, {"kind": "reject", "value": "hip fracture"})
    assert "error" not in server.when_idle()
    assert "--lexicon names has changed since the run was made. Run the" in termloom.load(small).warnings[-1]
    server.edit({"kind": "split", "value": "CXR"})
    server.when_idle()
    assert "follow it as it is now" in termloom.load(small).warnings[-1]


def test_only_its_own_page_with_the_token_is_answered(serve, small):
    server = serve(small)
    token, change = {"X-Termloom-Token": server.token}, json.dumps([{"kind": "reject", "value": "chest pain"}])
    assert server.host.startswith("127.0.0.1:")
    status, page, headers = server.ask(f"/?token={server.token}", headers={})
    assert (status, "chest pain" in page) == (200, True)
    assert (headers["Cache-Control"], headers["Referrer-Policy"]) == ("no-store", "no-referrer")
    assert headers["Content-Security-Policy"] == "frame-ancestors 'none'"
    assert "Access-Control-Allow-Origin" not in headers

    refusals = [
        ("/", None, {}),
        ("/state?token=%C3%A9", None, {}),
        ("/state", None, token | {"Host": "other.example"}),
        (f"/edits?token={server.token}", change, {}),
        ("/edits", change, token | {"Origin": "http://127.0.0.1:1"}),
        ("/edits", change, token | {"Origin": "null"}),
    ]
    assert [server.ask(*request)[0] for request in refusals] == [403] * len(refusals)
    assert [server.ask(path)[0] for path in ("/../termloom.json", "/termloom-data-0/../../termloom.json")] == [404] * 2
    mistakes = ["{", "{}", "[1]", '[{"kind": "nothing", "value": "x"}]', '[{"kind": "reject", "value": "\\ud800"}]']
    mistakes += ['[{"kind": "rename", "value": "x"}]', '[{"kind": "reject", "name": "x", "value": "y"}]']
    assert [server.ask("/edits", body)[0] for body in mistakes] == [400] * len(mistakes)
    assert server.when_idle()["edits"] == {}

    spoilt = small / "edits" / "live.toml"
    spoilt.parent.mkdir(exist_ok=True)
    spoilt.write_text("reject = [")
    assert "not valid TOML" in server.ask("/edits", change)[1]
    assert spoilt.read_text() == "reject = ["


def test_what_cannot_be_served_gets_a_clear_message(small, refused, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "is in use" in refused("serve", small, "--port", taken.getsockname()[1])
    assert "--port must be" in refused("serve", small, "--port", 70000)
    run = termloom.load(small)
    assert "without its notes" in refused("serve", run.export(tmp_path / "model", "model"))
    assert "was applied" in refused("serve", run.apply(["Chest pain."], tmp_path / "applied").path)
    assert "earlier release" in refused("serve", ROOT / "tests" / "interface" / "format-1" / "run")
    small.chmod(0o555)
    assert "read-only" in refused("serve", small)
    small.chmod(0o755)


def test_firefox_reads_searches_and_edits_from_disk_and_from_the_server(firefox, serve, demo, copy, monkeypatch):
    def wait_for(selector, text):
        script = "return document.querySelector(arguments[0])?.textContent ?? ''"
        for _ in range(600):
            if text in firefox.execute_script(script, selector):
                return
            time.sleep(0.05)
        raise AssertionError(f"{selector} never showed {text}: {firefox.execute_script(script, 'main')[:300]}")

    monkeypatch.setattr("termloom._report.writer._LARGEST_SINGLE_FILE", 0)
    with_folder = demo.report(copy.parent / "report").as_uri()
    for address, shown in (with_folder, ".corrections"), (serve(copy).address, "h1"):
        firefox.get(address)
        wait_for("main", demo.topics["title"][0])
        firefox.find_element("css selector", "header input").send_keys("atrial fibrilation", Keys.ENTER)
        wait_for("a.line mark", "fibrillation")
        firefox.get(f"{address}#/topic/1")
        wait_for("svg", demo.topic_terms["term"][0])
        firefox.get(f"{address}#/{term_view(demo, 'chest pain')}")
        wait_for("h1", "chest pain")
        box = firefox.find_element("css selector", "input[aria-label=Rename]")
        box.clear()
        box.send_keys("chest pain at rest", Keys.ENTER)
        wait_for(shown, "chest pain at rest")
        firefox.refresh()
        wait_for(shown, "chest pain at rest")


def test_an_update_with_a_lexicon_and_themes_can_be_edited_and_refitted(serve, notes, write, tmp_path):
    files = {
        "lexicon": write("lexicon.csv", "term,concept_id\ntroponin,C1\n"),
        "themes": write("themes.toml", 'Heart = ["chest pain"]'),
    }
    first = termloom.fit(notes[:120], tmp_path / "first", iterations=20, **files)
    updated = first.update(notes[120:], tmp_path / "run")
    novelty, server = updated.novelty, serve(updated.path)
    server.edit({"kind": "rename", "name": "chest pain", "value": "CP"}, {"kind": "split", "value": "AF"})
    assert "error" not in server.when_idle()
    run = termloom.load(updated.path)
    assert {"CP", "AF"} <= set(run.terms["term"])
    assert run.terms.filter(concept_id="C1")["term"].to_list() == ["troponin"]
    assert "Heart" in run.topics["label"]
    assert run.novelty.equals(novelty)

import tomllib

from helpers import term_id
from playwright.sync_api import expect

import termloom


def test_corrections_made_in_the_page_change_the_next_run_and_accumulate(reader, report, demo, notes, tmp_path):
    def submit(label, text):
        reader.page.get_by_label(label, exact=True).fill(text)
        reader.page.keyboard.press("Enter")
        expect(reader.page.locator(".notice")).to_contain_text(text)

    reader.open(report, "terms?q=lumbar+puncture").get_by_role("button", name="Reject lumbar puncture").click()
    expect(reader.page.get_by_role("button", name="Restore lumbar puncture")).to_be_visible()
    reader.open(report, f"term/{term_id(demo, 'heart failure')}")
    submit("Rename", 'cardiac "failure" \\ 🙂')
    reader.open(report, f"term/{term_id(demo, 'pleural effusion')}")
    submit("Merge into", "chest pain")
    reader.open(report, "acronyms?q=csf").get_by_role("button", name="Correct CSF").click()
    submit("Set sense", "spinal fluid")
    reader.open(report, "topic/1")
    submit("Name", "Our first theme")
    reader.open(report, "term/1").get_by_role("button", name="Reject").click()
    page = reader.open(report, "edits")
    page.get_by_role("button", name="Undo").last.click()
    expect(page.locator(".corrections li")).to_have_count(5)
    edits = reader.download("Download edits.toml")

    run = termloom.fit(notes, edits=edits)
    assert run.warnings == []
    assert "lumbar puncture" not in run.terms["term"]
    assert {'cardiac "failure" \\ 🙂', demo.terms["term"][0]} <= set(run.terms["term"])
    assert term_id(run, "pleural effusion") == term_id(run, "chest pain")
    assert run.acronyms.filter(acronym="CSF")["long_form"].to_list() == ["spinal fluid"]
    named = run.topic_terms.filter(topic_id=run.topics.filter(label="Our first theme")["topic_id"].item())
    assert demo.topic_terms["term"][0] in named["term"].head(5)

    reader.open(run.report(tmp_path), "edits")
    assert tomllib.loads(reader.download("Download edits.toml").read_text()) == tomllib.loads(edits.read_text())


def test_hidden_and_merged_topics_outlast_naming_a_topic_in_the_page(reader, demo, notes, write, tmp_path):
    labels = demo.topics["label"].to_list()
    edits = write("first.toml", f"hide_topics = {labels[:1]}\nmerge_topics = [{labels[1:3]}]")
    reader.open(termloom.fit(notes, edits=edits).report(tmp_path / "report"), "topic/1")
    reader.page.get_by_label("Name", exact=True).fill("Both")
    reader.page.keyboard.press("Enter")
    expect(reader.page.locator(".notice")).to_contain_text("Both")
    reader.open(tmp_path / "report" / "index.html", "edits")
    run = termloom.fit(notes, edits=reader.download("Download edits.toml"))
    assert (run.topics["label"].to_list(), run.warnings) == (["Both", *labels[3:]], [])

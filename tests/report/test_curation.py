"""Edits made in a report that was opened from disk."""

from helpers import DEMO, term_id, term_view, terms_run
from playwright.sync_api import expect

import termloom

NAME = 'cardiac "failure" \\ 🙂'


def rerun(folder, edits, **settings):
    return termloom.fit(DEMO, folder, group_by="specialty", date_column="date", edits=edits, **settings)


def make_every_kind_of_edit(reader, demo):
    page = reader.go("terms?q=lumbar+puncture")
    page.get_by_role("button", name="Reject lumbar puncture", exact=True).click()
    expect(page.get_by_role("button", name="Restore lumbar puncture")).to_be_focused()
    reader.go(term_view(demo, "heart failure"))
    reader.submit("Rename", NAME)
    reader.go(term_view(demo, "pleural effusion"))
    reader.submit("Merge into", "chest pain")
    reader.go(term_view(demo, "atrial fibrillation")).get_by_role("button", name="Split off AF", exact=True).click()
    reader.go("acronyms?q=csf").get_by_role("link", name="Correct CSF").click()
    reader.submit("Set sense", "spinal fluid")
    reader.go("acronym/PE?sense=pulmonary+embolism")
    reader.submit("Set sense", "lung clot")
    reader.go("topic/1")
    reader.submit("Name", "Our first theme")


def assert_every_kind_is_in_effect(run, demo):
    assert run.warnings == []
    assert "lumbar puncture" not in run.terms["term"]
    assert NAME in run.terms["term"]
    assert term_id(run, "pleural effusion") == term_id(run, "chest pain")
    assert term_id(run, "AF") != term_id(run, "atrial fibrillation")
    assert run.acronyms.filter(acronym="CSF")["long_form"].to_list() == ["spinal fluid"]
    others = set(demo.acronyms.filter(acronym="PE")["long_form"]) - {"pulmonary embolism"}
    assert others
    assert set(run.acronyms.filter(acronym="PE")["long_form"]) == {"lung clot", *others}
    named = run.topic_terms.filter(topic_id=run.topics.filter(label="Our first theme")["topic_id"].item())
    assert len(set(demo.topic_terms["term"].head(10)) & set(named["term"].head(10))) >= 5


def test_each_kind_of_edit_lasts_through_two_reruns_and_can_then_be_undone(reader, demo, copy):
    report = copy / "report" / "index.html"
    reader.open(report)
    make_every_kind_of_edit(reader, demo)
    first, stated = reader.download_edits()
    reader.go(term_view(demo, "blood pressure"))
    reader.submit("Rename", "made after the download")
    assert_every_kind_is_in_effect(rerun(copy, first), demo)

    page = reader.open(report, "edits")
    expect(page.locator(".corrections li", has_text="waiting")).to_have_count(1)
    second, restated = reader.download_edits()
    assert restated == stated | {"rename": stated["rename"] | {"blood pressure": "made after the download"}}
    run = rerun(copy, second)
    assert_every_kind_is_in_effect(run, demo)
    assert "made after the download" in run.terms["term"]

    page = reader.open(report, "edits")
    lines = page.locator(".corrections li")
    expect(lines.filter(has_text="in effect")).to_have_count(lines.count())
    for undone in range(1, lines.count() + 1):
        page.get_by_role("button", name="Undo").first.click()
        expect(page.locator(".corrections s")).to_have_count(undone)
    assert reader.download_edits()[1] == {}


def test_a_rejected_term_is_found_again_and_links_go_by_key(reader, demo, copy, write):
    gone, kept = demo.terms.head(2).to_dicts()
    saved_topic = reader.open(copy / "report" / "index.html", "topics").locator("tbody a").last.get_attribute("href")
    edits = f'reject = ["{gone["term"]}"]\nmerge = [["heart failure", "blood pressure"]]'
    rerun(copy, write("edits.toml", edits))
    page = reader.open(copy / "report" / "index.html", f"term/{kept['key']}")
    expect(page.locator("h1")).to_have_text(kept["term"])
    expect(reader.go(term_view(demo, "blood pressure")).locator("h1")).to_have_text("heart failure")
    renumbered = saved_topic.removeprefix("#/").replace(f"topic/{demo.topics.height}", "topic/1")
    expect(reader.go(renumbered).locator(".heading")).to_contain_text(f"Topic {demo.topics.height} of")
    for view in (f"term/{gone['key']}", f"terms?q={gone['term']}", f"search?q={gone['term']}"):
        expect(reader.go(view).get_by_role("button", name=f"Undo: Reject “{gone['term']}”")).to_be_visible()


def test_what_was_undone_after_the_download_stays_undone_and_a_settled_edit_stays_out(reader, demo, copy, write):
    report = copy / "report" / "index.html"
    page = reader.open(report, "terms")
    first, second = demo.terms["term"].head(2)
    for term in (first, second):
        page.get_by_role("button", name=f"Reject {term}", exact=True).click()
        expect(page.get_by_role("button", name=f"Restore {term}")).to_be_visible()
    edits, _ = reader.download_edits()
    page.get_by_role("button", name=f"Undo: Reject “{first}”").click()
    reader.open(report)
    rerun(copy, edits)
    reader.open(report)
    assert reader.download_edits()[1] == {"reject": [second]}

    rerun(copy, write("by-hand.toml", ""))
    reader.open(report)
    assert reader.download_edits()[1] == {}


def test_two_tabs_keep_each_others_edits_and_a_double_click_undoes_one(reader, report, demo):
    other = reader.other_tab()
    pages = [tab.open(report, "terms") for tab in (reader, other, reader)]
    terms = demo.terms["term"].head(3).to_list()
    for page, term in zip(pages, terms, strict=True):
        page.get_by_role("button", name=f"Reject {term}", exact=True).click()
        for tab in (reader, other):
            expect(tab.page.get_by_role("button", name=f"Restore {term}")).to_be_visible()
    assert other.download_edits()[1] == {"reject": terms}
    other.page.get_by_role("button", name="Undo").first.dblclick(delay=60)
    assert other.download_edits()[1] == {"reject": terms[1:]}


def test_on_a_phone_edits_are_within_reach_and_confirmed_on_screen(reader, report, demo):
    reader.page.set_viewport_size({"width": 360, "height": 640})
    page = reader.open(report, term_view(demo, "atrial fibrillation"))
    expect(page.get_by_role("button", name="Split off AF", exact=True)).to_be_visible()
    reader.submit("Rename", "fibrillation")
    expect(page.locator(".confirmation")).to_be_in_viewport(ratio=1)
    expect(page.get_by_label("Rename", exact=True)).to_be_focused()
    page.get_by_role("button", name="Take back").click()
    expect(page.get_by_label("Rename", exact=True)).to_have_value("atrial fibrillation")

    unresolved = demo.acronyms.filter(source="unresolved")["acronym"][0]
    reader.go("acronyms?show=unresolved").get_by_role("link", name=f"Correct {unresolved}", exact=True).click()
    expect(page.get_by_label("Set sense", exact=True)).to_be_focused()
    reader.submit("Set sense", "our long form")
    row = reader.go("acronyms?show=unresolved").locator("tr", has_text="our long form")
    expect(row).not_to_contain_text("unresolved")
    row.get_by_role("link", name="Correct").click()
    expect(page.get_by_label("Set sense", exact=True)).to_have_value("our long form")
    page.keyboard.press("Enter")
    assert "our long form" in reader.download_edits()[0].read_text()


def test_a_browser_without_storage_still_downloads_its_edits(reader, report, demo):
    reader.page.add_init_script("Storage.prototype.setItem = () => { throw new Error('refused'); }")
    page = reader.open(report, term_view(demo, "chest pain"))
    page.get_by_role("button", name="Reject", exact=True).click()
    expect(page.locator(".confirmation")).to_contain_text("keeps nothing")
    assert reader.download_edits()[1] == {"reject": ["chest pain"]}


def test_hidden_and_merged_topics_outlast_naming_a_topic_in_the_page(reader, demo, notes, write, tmp_path):
    labels = demo.topics["label"].to_list()
    edits = write("first.toml", f"hide_topics = {labels[:1]}\nmerge_topics = [{labels[1:3]}]")
    reader.open(termloom.fit(notes, edits=edits).report(tmp_path / "report"), "topic/1")
    reader.submit("Name", "Both")
    run = termloom.fit(notes, edits=reader.download_edits()[0])
    assert (run.topics["label"].to_list(), run.warnings) == (["Both", *labels[3:]], [])


def test_a_name_that_is_taken_is_refused_and_a_merge_drops_a_new_name(reader, report, demo):
    page = reader.open(report, term_view(demo, "pleural effusion"))
    name = page.get_by_label("Rename", exact=True)
    name.fill("Chest Pain")
    name.press("Enter")
    expect(name).to_have_js_property("validationMessage", "Another term has that name. To join them, merge them.")
    reader.submit("Rename", "fluid on the lung")
    reader.submit("Merge into", "chest pain")
    expect(page.locator(".corrections li")).to_contain_text(["Merge"])
    expect(name).to_have_value("pleural effusion")
    page.get_by_role("button", name="Take back").click()
    assert reader.download_edits()[1] == {"rename": {"pleural effusion": "fluid on the lung"}}


def test_a_sense_that_an_edit_added_to_changes_for_all_its_uses(reader, demo, notes, write, tmp_path):
    senses = demo.acronyms.filter(acronym="PE").drop_nulls("long_form").head(2)
    kept, moved = senses["long_form"]
    edits = write("edits.toml", f'[[senses]]\nacronym = "PE"\nwas = "{moved}"\nmeans = "{kept}"')
    report = terms_run(notes, edits=edits).report(tmp_path / "report")
    reader.open(report, f"acronym/PE?sense={kept}")
    reader.submit("Set sense", "lung clot")
    run = terms_run(notes, edits=reader.download_edits()[0])
    assert run.acronyms.filter(long_form="lung clot")["frequency"].item() == senses["frequency"].sum()

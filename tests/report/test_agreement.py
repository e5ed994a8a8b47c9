"""The page gives the same answers as the tables."""

from helpers import sentences, term_view, terms_run
from playwright.sync_api import expect

import termloom


def test_a_search_gives_the_status_that_the_tables_give(reader, tmp_path):
    run = terms_run(["She had the influenza vaccine last week.", *sentences("influenza vaccine", times=3)])
    assert run.mentions.filter(text="influenza vaccine")["hypothetical"].to_list() == [False] * 4
    reader.open(run.report(tmp_path), "search?q=influenza vaccine")
    assert {line["Status"] for line in reader.download_rows("search")} == {"present"}
    reader.go("search?q=influenza")
    assert {line["Status"] for line in reader.download_rows("search")} == {"hypothetical"}


def test_a_terms_concordance_counts_a_copied_passage_once_as_its_figures_do(reader, tmp_path):
    passage = (
        "The hip fracture was pinned on the day after her fall in the garden, and she has since walked to the end of "
        "the ward with a frame. Her daughter will move the bed downstairs before she comes home next week."
    )
    run = terms_run([passage, f"{passage} She slept well.", *sentences("hip fracture")])
    assert run.terms.filter(term="hip fracture")["frequency", "document_frequency"].row(0) == (6, 6)
    page = reader.open(run.report(tmp_path), term_view(run, "hip fracture"))
    count = page.inner_text(".concordance + .more .count")
    assert count == "6 of 6 mentions, in 6 documents. Not counted: 1 more in copied passages."
    count = reader.go("search?q=hip fracture").inner_text(".concordance + .more .count")
    assert count == "7 of 7 uses, in 7 documents. Copied passages count each time."


def test_a_document_without_a_main_topic_says_so(reader, demo, notes, tmp_path):
    run = demo.apply([{"text": notes[0]["text"]}, {"text": "Zebras graze."}])
    rows = reader.open(run.report(tmp_path), "documents").locator("tbody tr")
    expect(rows.first.locator("a.topic")).to_have_count(1)
    expect(rows.last).to_contain_text("no main topic")
    expect(reader.go("document/2").locator(".aside")).to_contain_text("no main topic")
    expect(reader.go("document/1").locator(".aside")).not_to_contain_text("no main topic")


def test_a_mean_share_is_given_with_the_documents_that_it_rests_on(reader, notes, tmp_path):
    rows = [
        {"ward": "east" if at % 2 else "west", "text": f"{'PLAN' if at % 3 else 'HISTORY'}: {note['text'][-300:]}"}
        for at, note in enumerate(notes)
    ]
    run = termloom.fit(rows, group_by="ward", sections=["plan"], topics=3, iterations=20)
    fewer = run.group_topics.filter(value="east")["documents"][0]
    assert fewer < run.groups.filter(value="east")["documents"].item()
    page = reader.open(run.report(tmp_path), "compare")
    expect(page.locator("figure")).to_contain_text(f"east ({fewer} documents)")
    expect(reader.go("group/east").locator("figure")).to_contain_text(f"rest on {fewer} documents")
    expect(reader.go("topic/1").locator("section", has_text="By group")).to_contain_text(f"east ({fewer})")


def test_a_note_about_a_hidden_topic_has_no_main_topic(reader, demo, notes, tmp_path):
    shares = demo.document_topics.with_row_index().sort("topic_1").row(-1, named=True)
    run = termloom.fit(notes, edits={"hide_topics": [demo.topics["label"][0]]})
    page = reader.open(run.report(tmp_path), f"document/{shares['document_id']}")
    expect(page.locator(".aside")).to_contain_text("no main topic")


def test_a_merged_term_has_one_row_for_each_topic_and_all_its_members_mentions(reader, notes, tmp_path):
    run = termloom.fit(notes, iterations=50, edits={"merge": [["chest pain", "troponin"]], "reject": ["room air"]})
    page = reader.open(run.report(tmp_path), term_view(run, "troponin"))
    frequency = run.terms.filter(term="chest pain")["frequency"].item()
    expect(page.locator(".concordance + .more .count")).to_contain_text(f"of {frequency} mentions")
    rows = reader.download_rows("topics")
    assert len({row["Topic"] for row in rows}) == len(rows) > 0
    assert 0.8 < sum(float(row["Share of its uses"]) for row in rows) <= 1.01

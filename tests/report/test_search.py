import polars as pl
import pytest
from helpers import sentences, term_view, terms_run
from playwright.sync_api import expect

from termloom._query import index

NOTES = [
    ("warfarin", "ward", "2023-01-05", "MEDICATIONS: Warfarin daily.\n\nPLAN: No warfarin tonight."),
    ("copy", "clinic", "2024-01-05", "MEDICATIONS: Warfarin daily.\n\nPLAN: No warfarin tonight."),
    ("mother", "clinic", "2023-01-05", "Her mother takes warfarin."),
    ("hyphen", "ward", "2023-01-05", "A chest x-ray showed oedema and a tumour."),
    ("joined", "ward", "2024-01-05", "The chest xray shows edema. Sjögren's syndrome."),
    ("rhythm", "ward", "2024-01-05", "🙂 Atrial\nfibrillation after a myocardial infarction."),
    ("deaf", "ward", None, "Hearing aids, and a walking aid towards the end."),
    ("lungs", "ward", None, "He had ARDS."),
    ("virus", "ward", None, "He has AIDS."),
    ("scan", "ward", None, "A CT scan of the cat, and a CTA. 患者は発熱した"),
]
FOUND = {
    "WARFARIN": ["warfarin", "warfarin", "mother"],
    "warf": ["warfarin", "warfarin", "mother"],
    "atrial fibrilation": ["rhythm"],
    "chest xray": ["hyphen", "joined"],
    "chest x-ray": ["hyphen", "joined"],
    "edema": ["joined", "hyphen"],
    '"edema"': ["joined"],
    '"warf"': [],
    "AIDS": ["virus", "deaf", "deaf"],
    '"AIDS"': ["virus"],
    "ARDS": ["lungs"],
    "chest xary": ["hyphen", "joined"],
    "oedema": ["hyphen", "joined"],
    "tumors": ["hyphen"],
    "sjogren syndrome": ["joined"],
    "CT": ["scan"],
    "発熱": ["scan"],
    "fibrillation atrial": [],
    "(.*": [],
    "zebra": [],
}


@pytest.fixture(scope="module", params=["read through", "indexed"])
def small(request, tmp_path_factory):
    frame = pl.DataFrame(NOTES, ["id", "place", "date", "text"], orient="row")
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "indexed":
            patch.setattr(index, "FEWEST_WORDS", 0)
            patch.setattr(index, "_PLACES_A_PART", 5)
        report = terms_run(frame, group_by="place", date_column="date").report(tmp_path_factory.mktemp("search"))
    assert ("data-written-words" in report.read_text("utf-8")) == (request.param == "indexed")
    return report


def sources(page):
    return page.locator("a.line .source:first-child").all_inner_texts()


def test_the_notes_text_is_found_however_it_is_spelled(reader, small):
    reader.open(small)
    assert {query: sources(reader.go(f"search?q={query}")) for query in FOUND} == FOUND
    counts = reader.go("search?q=AIDS").locator(".concordance + .more .count")
    expect(counts).to_contain_text(["1 of 1 use, in 1 document", "2 of 2 uses, in 1 document"])
    page = reader.go("search?q=atrial fibrilation")
    expect(page.locator("main")).to_contain_text("Also looking for: fibrillation")
    page.locator("a.line").click()
    assert page.locator(".target").text_content() == "Atrial\nfibrillation"


def test_notes_are_narrowed_and_a_repeat_counts_in_each_of_its_groups(reader, small):
    narrowed = {
        "group=ward": ["warfarin", "warfarin"],
        "group=clinic": ["copy", "copy", "mother"],
        "period=2024-01": ["copy", "copy"],
        "group=ward&period=2024-01": [],
        "section=plan": ["warfarin"],
        "status=negated": ["warfarin"],
        "status=other_person": ["mother"],
        "status=present&group=clinic": ["copy"],
    }
    reader.open(small)
    assert {options: sources(reader.go(f"search?q=warfarin&{options}")) for options in narrowed} == narrowed
    reader.go("search?q=warfarin&status=negated")
    [line] = reader.download_rows("search")
    assert (line["Text"], line["Section"], line["Status"], line["Cue"]) == ("warfarin", "plan", "negated", "No")
    assert reader.go("documents?group=clinic").locator("tbody a").all_inner_texts() == ["copy", "mother"]


def test_an_index_of_several_shards_counts_as_the_text_does(reader, tmp_path, monkeypatch):
    monkeypatch.setattr(index, "FEWEST_WORDS", 0)
    monkeypatch.setattr("termloom._corpus.shards.SHARD_CHARACTERS", 200)
    run = terms_run(sentences("chest pain", "hip fracture", "chest drain"))
    assert len(run._result.shards) > 2
    page = reader.open(run.report(tmp_path), "search?q=chest")
    assert sources(page) == [str(number) for number in (*range(1, 6), *range(11, 16))]
    assert sources(reader.go(term_view(run, "hip fracture"))) == [str(number) for number in range(6, 11)]


def test_whole_words_come_first_and_typos_are_forgiven(reader, report, demo):
    reader.open(report)
    leading = {"atrial fibrilation": "atrial fibrillation", "csf": "cerebrospinal fluid", "chest xray": "chest X-ray"}
    for query, term in leading.items():
        expect(reader.go(f"search?q={query}").locator("tbody a").first).to_have_text(term, ignore_case=True)
    reader.go("terms?q=CT")
    found = [row["Term"] for row in reader.download_rows("terms")]
    assert found
    assert "myocardial infarction" not in found
    topic = reader.go(f"search?q={demo.topic_terms['term'][0]}").locator("section", has_text="Topics").first
    expect(topic).to_contain_text(demo.topics["title"][0])


def test_by_keyboard_from_any_screen_to_a_mention_and_back(reader, report, demo):
    page = reader.open(report, "topics")
    page.keyboard.press("/")
    page.keyboard.type("chest pain")
    expect(page.locator("h1")).to_have_text("Search: chest pain")
    expect(page.get_by_label("Search", exact=True)).to_be_focused()
    page.locator("tbody a").first.press("Enter")
    expect(page.locator("h1")).to_have_text("chest pain")
    expect(page.locator("h1")).to_be_focused()
    page.get_by_label("Status").select_option("negated")
    expect(page.locator("a.line")).to_have_count(demo.concordance("chest pain")["negated"].sum())
    page.locator("a.line").first.press("Enter")
    expect(page.locator(".target.negated")).to_have_text("chest pain", ignore_case=True)
    expect(page.locator(".target")).to_be_in_viewport()
    page.go_back()
    expect(page.get_by_label("Status")).to_have_value("negated")
    page.go_back()
    expect(page.get_by_label("Search", exact=True)).to_have_value("chest pain")


def test_every_row_of_the_abbreviations_opens_its_own_uses(reader, report, demo):
    page = reader.open(report, "acronyms?show=unresolved")
    counts = [int(row["Uses"]) for row in reader.download_rows("abbreviations")]
    assert counts == sorted(demo.acronyms.filter(source="unresolved")["frequency"], reverse=True)
    rows = pl.concat([demo.acronyms.filter(source="unresolved").head(3), demo.acronyms.filter(acronym="PE")])
    for acronym, long_form, uses in rows["acronym", "long_form", "frequency"].rows():
        reader.go(f"acronym/{acronym.replace('/', '%2F')}?sense={long_form or ''}")
        expect(page.locator("h1")).to_have_text(f"{acronym}: {long_form or 'unresolved'}")
        expect(page.locator(".count").last).to_contain_text(f" of {uses} use")

import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import polars as pl
import pytest
from axe_playwright_python.sync_playwright import Axe
from helpers import recombined_notes, sentences, term_view, terms_run
from playwright.sync_api import expect

import termloom
from termloom._report import page as report_page

LIGHT, DARK = "rgb(252, 252, 250)", "rgb(22, 26, 29)"
CUT = "[...document.querySelectorAll('.scrolls, .drawing')].filter(box => box.scrollWidth > box.clientWidth + 1).length"


@pytest.fixture
def views(demo):
    return [
        *("", "terms", "synonyms", "acronyms", "topics", "groups", "compare", "documents", "cohorts", "edits"),
        term_view(demo, "chest pain"),
        *("concept/blood_pressure", "concept/heart_failure", "terms?as=concepts", "terms?as=tree&open=antimicrobial"),
        "acronym/PE",
        "topic/2",
        f"group/{demo.groups['value'][0]}",
        f"period/{demo.groups['value'][-1]}",
        f"document/{demo.documents['document_id'][3]}",
        "search?q=pain",
    ]


def background(page):
    return page.evaluate("getComputedStyle(document.body).backgroundColor")


def test_the_overview(reader, report, demo):
    page = reader.open(report)
    assert list(report.parent.iterdir()) == [report]
    for text in ("150 distinct", demo.topics["title"][0], demo.terms["term"][0], "Spasić", "We fitted 6 topics"):
        expect(page.locator("main")).to_contain_text(text)
    page.get_by_text("What these figures mean").last.click()
    expect(page.get_by_text("A repeated document counts once.")).to_be_visible()


def test_every_view_fits_a_narrow_dark_screen(reader, report, views):
    reader.page.set_viewport_size({"width": 360, "height": 700})
    reader.page.emulate_media(color_scheme="dark")
    assert background(reader.open(report)) == DARK
    for view in views:
        page = reader.go(view)
        assert not re.search(r"no such|undefined|NaN|null|false,|\[object", page.inner_text("main")), view
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, view
        assert page.evaluate(CUT) == 0, view
    expect(reader.go("topics").locator(".narrow-map .inside")).to_have_count(6)


def test_no_table_is_cut_on_paper(reader, report, views):
    reader.page.set_viewport_size({"width": 600, "height": 900})  # A4, the narrower paper, within margins of an inch
    reader.page.emulate_media(media="print")
    reader.open(report)
    assert [view for view in views if reader.go(view).evaluate(CUT)] == []


def test_back_and_a_reload_return_to_the_place_in_a_list(reader, report):
    page = reader.open(report, "terms?terms=100")
    link = page.locator("tbody a").nth(80)
    link.press("Enter")
    expect(page.locator(".figures")).to_be_visible()
    page.reload()
    reader.settled().go_back()
    expect(link).to_be_focused()
    expect(link).to_be_in_viewport()
    earlier = page.locator("tbody a").nth(40)
    earlier.focus()
    page.reload()
    expect(earlier).to_be_focused()
    expect(earlier).to_be_in_viewport()


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_axe_finds_no_serious_fault(reader, report, views, scheme, width):
    reader.page.set_viewport_size({"width": width, "height": 700})
    reader.page.emulate_media(color_scheme=scheme)
    page = reader.open(report, "terms")
    page.get_by_role("button", name="Reject").first.click()
    page.evaluate(Axe().axe_script)
    faults = []
    for view in views:
        short = "terms=8&abbreviations=8&documents=3&lines=8"  # the later rows are like the first, and slow to check
        found = reader.go(f"{view}{'&' if '?' in view else '?'}{short}").evaluate(
            "axe.run({resultTypes: ['violations']})"
        )
        serious = [fault for fault in found["violations"] if fault["impact"] in ("serious", "critical")]
        faults += [(view, fault["id"], fault["nodes"][0]["html"]) for fault in serious]
    assert faults == []


def test_the_theme_is_kept_and_paper_is_light_without_controls(reader, report):
    page = reader.open(report, "topic/1")
    assert background(page) == LIGHT
    page.get_by_role("button", name="Switch between light and dark").click()
    assert background(reader.open(report, "topic/1")) == DARK
    saved = ElementTree.parse(reader.download("Download SVG")).getroot()
    assert {text.get("fill") for text in saved.iterfind(".//{*}text[@class='tick']")} == {"rgb(91, 102, 108)"}
    page.emulate_media(media="print")
    assert page.evaluate("getComputedStyle(document.body).color") == "rgb(29, 37, 41)"
    expect(page.locator("button:visible, input:visible, nav:visible")).to_have_count(0)


def test_a_bad_address_says_so(reader, report):
    reader.open(report)
    for view in (
        "nowhere",
        "constructor",
        "term/1",
        "term/%",
        "topic/0",
        "topic/x",
        "group/9",
        "document/9",
        "acronym/",
    ):
        expect(reader.go(view).locator("h1")).to_contain_text("no such")


def test_terms_are_sorted_both_ways_by_what_is_shown_and_filtered(reader, report, demo):
    page = reader.open(report, "terms")
    first = page.locator("tbody a").first
    expect(page.locator(".count")).to_have_text(f"50 of {demo.terms.height:,}")
    page.get_by_role("button", name="Show more").click()
    expect(page.locator("tbody tr")).to_have_count(100)
    expect(page.get_by_role("button", name="Show more")).to_be_focused()
    share = pl.col("negated_frequency") / pl.col("frequency")
    for descending in (True, False):
        page.get_by_role("button", name="Negated").click()
        expect(first).to_have_text(demo.terms.sort(share, descending=descending, maintain_order=True)["term"][0])
        expect(page.get_by_role("button", name="Negated")).to_be_focused()
    page.get_by_label("Show").select_option("negated")
    page.reload()
    expect(page.locator("tbody tr")).to_have_count(min(100, demo.terms.filter(share > 0.5).height))


def test_a_terms_page_has_its_variants_relatives_and_topics(reader, report, demo):
    main = reader.open(report, term_view(demo, "pulmonary embolism")).locator("main")
    expect(main.locator("tr", has_text="acronym").first).to_contain_text("PE")
    expect(main.locator("a.topic").first).to_be_visible()
    narrower, broader = (demo.terms.row(term - 1, named=True) for term in demo.hierarchy.row(0)[:2])
    page = reader.go(f"term/{narrower['key']}")
    page.locator("section", has_text="Broader terms").get_by_role("link", name=broader["term"], exact=True).click()
    expect(page.locator("section", has_text="Narrower terms")).to_contain_text(narrower["term"])


def test_from_the_map_to_a_topic_its_charts_and_its_best_document(reader, report, demo):
    page, label = reader.open(report, "topics"), demo.topics["title"][1]
    expect(page.get_by_role("heading", name="Convergence")).to_be_visible()
    expect(page.locator("svg a[href^='#/topic/2?'] .name").first).to_contain_text(label.split()[0])
    page.locator("svg a[href^='#/topic/2?'] circle").click(position={"x": 20, "y": 20})
    expect(page.locator("h1")).to_have_text(label)
    tokens, bars = demo.topic_terms.filter(topic_id=2), page.locator("figure").first.locator("title")
    expect(bars).to_have_text(tokens["term"].head(20).to_list())
    page.get_by_label("Relevance").fill("1")
    commonest = tokens.sort("frequency", descending=True, maintain_order=True)["term"][0]
    expect(bars.first).to_have_text(commonest)
    assert commonest in "".join(ElementTree.parse(reader.download("Download SVG")).getroot().itertext())

    words = set(demo.token_topics.filter(pl.col("term_id").is_null(), topic_id=2)["token"])
    assert words & set(page.locator(".card mark").all_text_contents())
    page.locator(".card").first.click()
    expect(page.locator(".aside a.topic").first).to_contain_text(label)
    assert words & set(page.locator(".text .colour-1").all_text_contents())


def test_a_word_takes_the_topic_of_the_note_that_it_is_in(reader, report, demo):
    """A token of two topics, in a note that is mostly about the lesser."""
    second = demo.token_topics.drop_nulls("term_id").filter(pl.int_range(pl.len()).over("token") == 1)
    shares = demo.document_topics.unpivot(index="document_id", on=pl.selectors.starts_with("topic_"))
    main = shares.filter(pl.col("value") > 0.9).with_columns(topic_id=pl.col("variable").str.slice(6).cast(pl.Int64))
    uses = demo.mentions.filter("longest", ~pl.col("negated")).join(main, on="document_id", maintain_order="left")
    use = uses.join(second, on=["term_id", "topic_id"], maintain_order="left").row(0, named=True)
    page = reader.open(report, f"document/{use['document_id']}?colour=topic&at={use['start']}&to={use['end']}")
    assert demo.topics["title"][use["topic_id"] - 1] in page.locator(".target").get_attribute("title")


def test_the_choice_of_k_is_drawn_when_there_was_one(reader, notes, tmp_path):
    page = reader.open(termloom.fit(notes[::2], topics="auto", iterations=20).report(tmp_path), "topics")
    expect(page.locator("circle.marked")).to_have_count(1)


def test_from_a_group_to_its_documents(reader, report, demo, notes):
    page = reader.open(report, "groups")
    page.get_by_role("link", name=notes[0]["specialty"]).click()
    expect(page.locator("tbody a").first).to_have_text(demo.group_terms["term"][0])
    page.get_by_role("link", name="List them").click()
    expect(page.locator("tbody tr")).to_have_count(25)
    page.get_by_role("link", name=notes[0]["id"]).click()
    assert page.locator(".text[dir=auto]").text_content() == notes[0]["text"]
    longest = demo.mentions.filter("longest", document_id=notes[0]["id"])
    assert page.locator(".text a").all_text_contents() == longest["text"].to_list()
    negated = longest.filter("negated").row(0, named=True)
    expect(page.locator("section", has_text="Flagged mentions")).to_contain_text(f"negated ({negated['cue']})")


def test_a_run_without_topics_or_terms_still_has_a_report(reader, tmp_path):
    reader.open(termloom.fit(["Hello.", ""], topics=False).report(tmp_path))
    for view in ("terms", "acronyms", "documents", "document/1", "document/2", "search?q=hello"):
        assert "no such" not in reader.go(view).inner_text("h1")
    tabs = reader.page.locator("nav a").all_inner_texts()
    assert tabs == ["Overview", "Terms", "Abbreviations", "Documents", "Cohorts", "Edits"]


def test_a_large_report_loads_from_its_folder_and_explains_when_that_is_missing(reader, demo, tmp_path, monkeypatch):
    monkeypatch.setattr("termloom._report.writer._LARGEST_SINGLE_FILE", 100_000)
    monkeypatch.setattr("termloom._report.notes._CHUNK_CHARACTERS", 500)
    awkward = "It's a \\ back\\'slash, \u2028 </script> and 🙂 chest pain."
    long = "Filler words go here. " * 9000 + "Then atrial fibrillation."
    run = demo.apply([{"text": awkward}, {"text": long}, *recombined_notes(300)])
    report = run.report(tmp_path)
    assert reader.open(report, "document/1").locator(".text").text_content() == awkward
    page, term = reader.go(term_view(run, "chest pain")), run.terms.filter(term="chest pain").row(0, named=True)
    count = f"15 of {term['frequency']} mentions, in {term['document_frequency']} documents."
    expect(page.locator(".concordance + .more")).to_contain_text(count)
    page.get_by_role("button", name="Count all").click()
    expect(page.get_by_role("button", name="Count all")).to_have_count(0)
    expect(page.locator(".concordance + .more")).to_contain_text(count)
    reader.go(term_view(run, "atrial fibrillation")).locator("a.line").first.click()
    expect(page.locator(".target")).to_be_in_viewport()
    expect(page.locator("main")).to_contain_text("Part 4 of 4")

    [data] = [path for path in tmp_path.iterdir() if path.is_dir()]
    shutil.rmtree(data)
    expect(reader.open(report).locator("h1")).to_contain_text("data folder is missing")
    expect(reader.page.locator("main")).to_contain_text(data.name)
    assert all("ERR_FILE_NOT_FOUND" in problem for problem in reader.problems)
    reader.problems.clear()


def test_the_modules_top_level_names_differ():
    """They become one script, in which a second function of one name would silently replace the first."""
    sources = [path.read_text("utf-8") for path in (Path(report_page.__file__).parent / "assets").rglob("*.js")]
    names = re.findall(r"^(?:export )?(?:async )?(?:function|class|const|let) (\w+)", "".join(sources), re.MULTILINE)
    assert len(names) > 100
    assert [name for name in set(names) if names.count(name) > 1] == []


def test_a_suggested_synonym_can_be_accepted(reader, report, demo):
    names = dict(demo.terms["term_id", "term"].rows())
    pair = [names[term] for term in demo.synonyms["term_id", "other_id"].row(0)]
    page = reader.open(report, "terms")
    page.get_by_role("link", name=f"Review {demo.synonyms.height} suggested synonyms").click()
    page.get_by_role("button", name=f"Accept {pair[0]} as {pair[1]}", exact=True).click()
    assert sorted(*reader.download_edits()[1]["merge"]) == sorted(pair)


def test_a_suggestion_can_be_dismissed_and_a_word_is_no_abbreviation(reader, tmp_path):
    texts = sentences("heart attack", "myocardial infarction", "kidney failure", "renal failure", "CHF", "COPD")
    run = terms_run(texts, glossary="clinical")
    page = reader.open(run.report(tmp_path), "synonyms")
    page.get_by_role("button", name="Dismiss").first.click()
    expect(page.locator("tbody .tag")).to_have_text("dismissed")
    reader.go("acronym/CHF").get_by_role("button", name="Not an abbreviation").click()
    expect(page.locator("h1")).to_have_text("CHF: not an abbreviation")

    edited = terms_run(texts, glossary="clinical", edits=reader.download_edits()[0])
    assert edited.synonyms["evidence"].to_list() == run.synonyms["evidence"].to_list()[1:]
    assert edited.acronyms["acronym"].to_list() == ["COPD"]
    assert set(edited.apply(["CHF and COPD."]).acronym_mentions["text"]) == {"COPD"}
    assert not [warning for warning in edited.warnings if "edit" in warning]
    idle = terms_run(texts, edits={"not_synonyms": [["heart attack", "zebra"]], "not_abbreviations": ["QZX"]})
    assert {"An edit matches no term: zebra.", "An edit matches no acronym: QZX."} <= set(idle.warnings)


def test_an_update_shows_what_is_new_and_its_tree_of_themes(reader, notes, tmp_path):
    new = [note for at, note in enumerate(notes) if note["specialty"].lower() == "obstetrics" or at % 30 == 0]
    earlier = termloom.fit([note for note in notes if note not in new], topics=10, iterations=20)
    run = earlier.update(new, tmp_path / "run")
    page = reader.open(run.path / "report" / "index.html", "changes")
    for kind in ("topic", "term"):
        expect(page.locator("main")).to_contain_text(run.changes.filter(about=kind)["name"][0])
    most_unusual = run.novelty.sort("novelty")["document_id"][-1]
    listed = reader.download_rows("unusual documents")
    assert most_unusual in listed[0].values()
    assert len(listed) == (run.novelty["novelty"] >= 0.05).sum() < len(new)
    total = f"{len(new)} new documents, of which {len(listed)} are unlike"
    expect(page.locator(".heading")).to_contain_text(total)

    themes = run.topic_tree.filter(pl.col("topic_id").is_null(), pl.col("parent_id").is_not_null())
    expect(reader.go("topics?as=tree").locator(".tree summary")).to_have_count(themes.height)
    expect(page.locator(".tree a")).to_have_count(run.topics.height)

    main = reader.open(run.report(tmp_path / "shared", text=False), "changes").locator("main")
    expect(main).to_contain_text(total)
    expect(main).to_contain_text("This copy leaves out the new and rising terms")
    expect(reader.go("topics").locator("main")).to_contain_text("This copy has no tree of themes")


def test_the_overview_names_the_input_unless_it_is_to_be_shared(reader, write, tmp_path):
    run = termloom.fit(write("ward-9.txt", "Chest pain."), topics=False)
    expect(reader.open(run.report(tmp_path / "own")).locator("main")).to_contain_text("ward-9.txt")
    assert "ward-9" not in run.report(tmp_path / "shared", text=False).read_text("utf-8")

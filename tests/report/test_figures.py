"""What the charts, comparisons and the methods paragraph say must be so."""

import codecs
import re
from xml.etree import ElementTree

import polars as pl
import pytest
from helpers import ROOT, sentences, terms_run
from playwright.sync_api import expect

import termloom
from termloom._query.topic_layout import NAME_WIDTH, WIDTH, lay_out_topics
from termloom._report.methods import methods


def svg_text(path):
    return " ".join(ElementTree.parse(path).getroot().itertext())


@pytest.fixture(scope="module")
def uneven(demo, notes):
    """A tiny group, a month with one note, and notes with no date."""
    rows = [note | {"specialty": "Large", "date": f"2023-0{1 + at % 3}-01"} for at, note in enumerate(notes)]
    for row in rows[-7:]:
        row["date"] = None
    rows[0] |= {"specialty": "Tiny", "date": "2022-06-01"}
    rows[-1] |= {"specialty": "Tiny"}
    run = demo.apply(rows, group_by="specialty", date_column="date")
    return run, int(run.document_topics.select(r"^topic_\d+$").to_numpy()[0].argmax()) + 1


def test_charts_give_their_numbers_and_mark_what_they_cut(reader, uneven, tmp_path):
    run, topic = uneven
    page = reader.open(run.report(tmp_path), f"topic/{topic}")
    groups, time = (page.locator("section", has_text=title) for title in ("By group", "Over time"))
    expect(groups.locator("svg")).to_contain_text(re.compile(r"Tiny \(2\)\d+% \(0–100%\)"))
    expect(groups.locator(".interval.cut")).to_have_count(1)
    expect(groups).to_contain_text("An arrow marks")
    expect(time).to_contain_text("Left out for lack of a date: 7 documents")
    expect(time.locator(".slight.above")).to_have_count(1)
    assert "100%" not in time.locator(".tick").all_text_contents()

    time.get_by_text("Numbers").click()
    shown = {row["Period"]: int(row["Documents"]) for row in reader.download_rows(f"topic {topic} time")}
    periods = run.group_topics.filter(pl.col("value") != "(none)", by="period", topic_id=topic)
    assert shown == dict(periods["value", "documents"].rows())
    reader.go("group/Large")
    assert page.locator("svg .label").evaluate_all("labels => labels.every(label => label.getBBox().x > -1)")


def test_the_exported_figures_say_the_same(uneven, tmp_path):
    run, topic = uneven
    folder = run.export(tmp_path, "figures", floor=1)
    listed = pl.read_csv(folder / "figures.csv")["file"]
    assert set(listed) == {path.name for path in folder.glob("*.svg")}
    texts = {name.removesuffix(".svg"): svg_text(folder / name) for name in listed}
    assert re.search(r"Tiny \d+% \(0–100%\), n = 2.*An arrow marks", texts[f"topic-{topic}-groups"])
    assert re.search(r"lack\s+of\s+a\s+date:\s+7\..*triangle", texts[f"topic-{topic}-time"])
    assert run.topic_terms["term"][0] in texts["topic-1-phrases"]
    assert all(label.split()[0] in texts["topic-map"] for label in run.topics["label"])


def test_figures_hold_awkward_names_as_text_and_need_no_topics(write, tmp_path):
    edits = write("edits.toml", '[rename]\n"chest pain" = "<b>&\\u0001"')
    folder = terms_run(sentences("chest pain"), edits=edits).export(tmp_path / "out", "figures")
    assert [path.name for path in folder.glob("*.svg")] == ["terms.svg"]
    assert "<b>&" in svg_text(folder / "terms.svg")


@pytest.mark.parametrize("count", [2, 30, 100])
def test_names_on_the_map_stay_apart_and_inside_it(count):
    crowd = pl.select(share=pl.repeat(1 / count, count), x=pl.int_range(count) % 3 / 50, y=pl.int_range(count) % 7 / 50)
    height, discs = lay_out_topics(crowd)
    assert discs["left"].is_between(NAME_WIDTH / 2, WIDTH - NAME_WIDTH / 2).all()
    assert discs["top"].is_between(0, height).all()
    pairs = discs.with_row_index().join_where(discs.with_row_index(), pl.col("index") < pl.col("index_right"))
    apart = [(pl.col(axis) - pl.col(f"{axis}_right")).abs() for axis in ("left", "top")]
    assert pairs.filter(apart[0] < NAME_WIDTH - 6, apart[1] < 2 * pl.col("radius") + 24).is_empty()


def test_two_groups_side_by_side_in_the_page_and_in_python(reader, report, demo):
    first, second = demo.groups.filter(by="group")["value"].head(2)
    compared = demo.compare(first, second.upper())
    topics, terms = compared.topics, compared.terms
    best = terms.row(0, named=True)
    own = demo.documents.filter(specialty=first)["document_id"].implode()
    flagged = pl.any_horizontal("negated", "uncertain", "other_person", "hypothetical")
    having = demo.mentions.filter("longest", ~flagged, pl.col("document_id").is_in(own), term_id=best["term_id"])
    assert best["first_documents"] == having["document_id"].n_unique() > best["second_documents"]
    assert demo.compare(second, first).terms["z_score"][-1] == -best["z_score"]
    assert topics["difference"].abs().is_sorted(descending=True)
    assert topics.sort("topic_id")["first_share"].equals(demo.group_topics.filter(value=first)["share"])

    page = reader.open(report, f"group/{first}")
    page.get_by_role("link", name="Compare with another").click()
    page.get_by_label("Second", exact=True).select_option(f"group:{second}")
    expect(page.get_by_role("heading", name=f"Commoner in {second}")).to_be_visible()
    expect(page.locator("svg title").first).to_contain_text(topics["label"][0])
    shown = [(row["Term"], int(row[f"Documents in {first}"])) for row in reader.download_rows("first terms")]
    assert shown == terms.filter(pl.col("z_score") > 0)["term", "first_documents"].rows()


def test_a_comparison_explains_its_mistakes_and_counts_a_repeat_in_both_groups():
    texts = sentences("chest pain")
    frame = pl.DataFrame({"text": texts * 2, "place": ["2023-01"] * 5 + ["b"] * 5, "date": "2023-01-01"})
    run = terms_run(frame, group_by="place", date_column="date")
    compared = run.compare(("group", "2023-01"), "b")
    topics, terms = compared.topics, compared.terms
    assert (topics.height, terms["first_documents", "second_documents", "z_score"].rows()) == (0, [(5, 5, 0)])
    for pair, message in {("b", "B"): "same group", ("b", "z"): "no group", ("2023-01", "b"): "both a group"}.items():
        with pytest.raises(termloom.TermloomError, match=message):
            run.compare(*pair)


def test_a_list_downloads_as_shown_for_excel(reader, write, tmp_path):
    edits = write("edits.toml", '[rename]\n"hip fracture" = "=cmd(\\"a,b\\")"')
    run = terms_run([*sentences("Castleman’s disease", "hip fracture"), "No hip fracture."], edits=edits)
    page = reader.open(run.report(tmp_path / "report"), "terms")
    page.get_by_role("button", name="Mentions").click()
    assert reader.download("Download CSV").read_bytes().startswith(codecs.BOM_UTF8)
    rows = [(row["Term"], row["Mentions"], row["Negated"]) for row in reader.download_rows("terms")]
    assert rows == [('\'=cmd("a,b")', "6", "17%"), ("Castleman’s disease", "5", "0%")]


def test_the_methods_credit_their_sources_and_claim_only_what_happened(demo, notes, write):
    paragraph, references = methods(demo._result)
    assert paragraph.count("adapted from") == 3
    assert [int(number) for number in re.findall(r"\[(\d)\]", paragraph)] == list(range(1, len(references) + 1))
    assert "All settings were the defaults" in paragraph

    idle = write("private-name.toml", 'reject = ["no such phrase"]')
    settings = {"iterations": 5, "promotion_weight": 0, "min_frequency": 3, "clinical_stoplist": False}
    run = termloom.fit(notes[:50], edits=idle, stoplist=write("private-words.txt", "the"), **settings)
    paragraph = methods(run._result)[0]
    assert not re.search("corrected|promoted|urn|private", paragraph)
    assert "latent Dirichlet allocation" in paragraph
    for option in (
        "--iterations 5",
        "--promotion-weight 0",
        "--min-frequency 3",
        "--no-clinical-stoplist",
        "--stoplist",
    ):
        assert option in paragraph

    edited = terms_run(sentences("chest pain", "hip fracture"), edits=write("edits.toml", 'reject = ["chest pain"]'))
    assert "We corrected the results (terms rejected: 1)" in methods(edited._result)[0]


def test_a_run_of_format_1_still_reports_compares_and_draws(reader, tmp_path):
    run = termloom.load(ROOT / "tests" / "interface" / "format-1" / "run")
    reader.open(run.report(tmp_path / "report"))
    views = "terms", f"term/{run.terms['key'][0]}", f"acronym/{run.acronyms['acronym'][0]}", "topics", "topic/1"
    for view in (*views, "compare", "search?q=the", f"document/{run.documents['document_id'][0]}?colour=topic"):
        assert not re.search(r"no such|undefined|NaN|null", reader.go(view).inner_text("main")), view
    assert run.compare(*run.groups["value"].head(2)).terms.height
    assert (run.export(tmp_path / "figures", "figures") / "topic-map.svg").exists()

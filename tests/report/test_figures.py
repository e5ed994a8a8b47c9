"""What the charts, comparisons and the methods paragraph say must be so."""

import codecs
import re
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from helpers import ROOT, sentences, term_view, terms_run
from playwright.sync_api import expect

import termloom
from termloom._query import read_content
from termloom._query.periods import stray_periods
from termloom._query.topic_layout import NAME_WIDTH, NARROW_WIDTH, WIDTH, lay_out_topics
from termloom._report.methods import methods
from termloom._report.topic_words import listed_tokens


def methods_of(run):
    return methods(run._result, read_content(run._result).groups)


def svg_text(path):
    return " ".join(ElementTree.parse(path).getroot().itertext())


@pytest.fixture(scope="module")
def uneven(demo, notes):
    """A tiny group, a month with one note, and notes with no date."""
    rows = [note | {"specialty": "Large", "date": f"2023-0{1 + at % 3}-01"} for at, note in enumerate(notes)]
    for row in rows[-7:]:
        row["date"] = None
    rows[0] |= {"specialty": "Tiny", "date": "2022-06-01"}
    rows[1] |= {"date": "1923-04-01"}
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
    expect(time).to_contain_text("far from the other dates: 1923-04 (1 document)")
    expect(time.locator("svg")).not_to_contain_text("1923")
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
    assert re.search(r"other\s+dates:\s+1923-04", texts[f"topic-{topic}-time"])
    assert run.topic_terms["term"][0] in texts["topic-1-phrases"]
    assert all(label.split()[0] in texts["topic-map"] for label in run.topics["title"])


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
    expect(page.locator("svg title").first).to_contain_text(topics["title"][0])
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
    assert rows == [('\'=cmd("a,b")', "6", "0.166667"), ("Castleman’s disease", "5", "0")]
    page.get_by_role("button", name="Reject Castleman").click()
    expect(page.get_by_role("button", name="Restore")).to_be_visible()
    assert [row["Rejected"] for row in reader.download_rows("terms")] == ["", "yes"]


def test_the_methods_credit_their_sources_and_claim_only_what_happened(demo, notes, write):
    paragraph, references = methods_of(demo)
    assert paragraph.count("adapted from") == 3
    assert [int(number) for number in re.findall(r"\[(\d)\]", paragraph)] == list(range(1, len(references) + 1))
    assert "All settings were the defaults" in paragraph

    idle = write("private-name.toml", 'reject = ["no such phrase"]')
    settings = {"iterations": 5, "promotion_weight": 0, "min_frequency": 3, "clinical_stoplist": False}
    run = termloom.fit(notes[:50], edits=idle, stoplist=write("private-words.txt", "the"), **settings)
    paragraph = methods_of(run)[0]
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
    assert "We corrected the results (terms rejected: 1)" in methods_of(edited)[0]


def test_a_run_of_format_1_still_reports_compares_and_draws(reader, tmp_path):
    run = termloom.load(ROOT / "tests" / "interface" / "format-1" / "run")
    reader.open(run.report(tmp_path / "report"))
    views = "terms", f"term/{run.terms['key'][0]}", f"acronym/{run.acronyms['acronym'][0]}", "topics", "topic/1"
    for view in (*views, "compare", "search?q=the", f"document/{run.documents['document_id'][0]}?colour=topic"):
        assert not re.search(r"no such|undefined|NaN|null", reader.go(view).inner_text("main")), view
    assert run.compare(*run.groups["value"].head(2)).terms.height
    assert (run.export(tmp_path / "figures", "figures") / "topic-map.svg").exists()


@pytest.mark.parametrize(
    ("documents", "strays"),
    [
        ({"1900": 9, "2022": 60, "2023": 60, "2099": 1, "(none)": 50}, ["1900", "2099"]),
        ({"2012": 1, "2015": 1, "2018": 2, "2021": 60, "2022": 60}, []),
        ({"1990": 40, "2020": 60}, []),
        ({"(none)": 3}, []),
    ],
)
def test_a_period_is_stray_if_it_is_small_and_far_from_the_rest(documents, strays):
    groups = pl.DataFrame({"by": "period", "value": list(documents), "documents": list(documents.values())})
    assert stray_periods(groups) == strays


@pytest.mark.parametrize("narrow", [False, True])
def test_no_disc_of_an_uneven_map_covers_another_or_its_name(narrow):
    for seed in range(12):
        generator = np.random.default_rng(seed)
        x, y = generator.beta(0.5, 2, (2, 33))
        _, discs = lay_out_topics(pl.DataFrame({"share": generator.dirichlet([1] * 33), "x": x, "y": y}), narrow)
        left, top, radius, named = (column.to_numpy() for column in discs)
        half, bottom = np.maximum(radius, named * NAME_WIDTH / 2), top + radius + named * 28
        across, down = abs(left[:, None] - left) < half[:, None] + half, (top - radius)[:, None] < bottom
        assert (across & down & down.T).sum() == 33  # each meets only itself
        assert (left + half).max() <= (NARROW_WIDTH if narrow else WIDTH)


def test_the_methods_count_what_was_read_and_say_what_was_not(write, tmp_path, uneven):
    rows = ["a,2023-01-05,HISTORY: She has had a long illness. PLAN: Start aspirin", "a,2023-02-05,HISTORY: Gout"]
    write("notes.csv", "\n".join(["patient,date,text", *rows, "b,,HISTORY: Asthma"]))
    write("scan.png", "not a note")
    paragraph = methods_of(terms_run(tmp_path, sections=["plan"], date_column="date"))[0]
    assert "3 distinct documents of 2 patients" in paragraph
    assert re.search(r"plan sections, which 1 of the documents had \([23] words\)", paragraph)
    assert "from 2023-01 to 2023-02, apart from 1 with no date" in paragraph
    assert re.search(r"skipped \(.*: 1\)", paragraph)
    assert "intervals" not in paragraph

    paragraph = methods_of(uneven[0])[0]
    assert "apart from 1 from 1923-04 and 7 with no date" in paragraph
    assert "The 95% intervals were t intervals" in paragraph
    assert "1923-04" not in uneven[0].report(tmp_path / "shared", text=False).read_text("utf-8")


def test_a_terms_patients_who_have_it_come_before_those_who_deny_it(reader, tmp_path):
    texts = ["She has chest pain.", "He denies chest pain.", "Her mother has chest pain."]
    run = terms_run(pl.DataFrame({"text": texts, "patient": ["a", "b", "c"]}))
    page = reader.open(run.report(tmp_path), term_view(run, "chest pain"))
    expect(page.locator(".figures div", has_text="Patients")).to_have_text(
        ["Patients with it1", "Patients with any mention3"]
    )
    reader.go("terms?q=chest pain")
    row = reader.download_rows("terms")[0]
    assert [value for title, value in row.items() if title.startswith("Patients")] == ["1", "3"]


def test_a_topic_has_its_commonest_words_and_is_found_by_them(reader, report, demo):
    result = demo._result
    counts = result.table("token_counts").filter(topic_id=result.table("topic_map").filter(topic_id=1)["fitted_id"][0])
    counts = counts.with_columns(term=demo.vocabulary["term"].gather(counts["id"])).sort("count", descending=True)
    commonest = set(counts.filter(pl.col("count") > counts["count"][40] + 0.1)["term"])
    unlisted = commonest - set(demo.topic_terms.filter(topic_id=1)["term"])
    assert unlisted
    page = reader.open(report, "topic/1?relevance=1&phrases=41")
    assert commonest <= set(page.locator("figure").first.locator("title").all_text_contents())
    expect(reader.go(f"topics?q={min(unlisted)}").locator("tbody")).to_contain_text(demo.topics["title"][0])


def test_a_topics_commonest_words_leave_out_the_rejected(notes):
    def listed(**settings):
        result = termloom.fit(notes[:50], iterations=5, **settings)._result
        return listed_tokens(result, read_content(result)).sort("frequency", descending=True)

    before = listed()
    rejected = [before.filter(pl.col("term_id").is_null() == is_word)["term"][0] for is_word in (True, False)]
    assert not set(rejected) & set(listed(edits={"reject": rejected})["term"])

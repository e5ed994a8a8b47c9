"""Concepts and values in the report, whose numbers must be those of a cohort and of the tables."""

import polars as pl
import pytest
from helpers import sentences, term_view, terms_run
from playwright.sync_api import expect

import termloom

TEXTS = [
    *(f"On day {n} she was taking Coumadin {dose} mg daily." for n, dose in enumerate([5, 5, 5, 2.5, 7.5, 5])),
    *sentences("hypertension", "pulmonary hypertension"),
    *sentences("Lasix", times=3),
    "She takes Lasix 40 mg daily.",
    "He has high blood pressure. 🙂 He vomited after the ticagrelor.",
    "He has high blood pressure. 🙂 He vomited after the ticagrelor.",
    "No hypertension. Her mother has hypertension and takes Coumadin 9 mg.",
    "Essential hypertension was found. Blood pressure 163/91.",
    "He had a myocardial infarction (MI) in May. The MI was treated in hospital.",
    *(f"Ward {n} measured an ejection fraction of {n}%." for n in range(20, 62, 3)),
]
ROWS = [{"id": f"n{at}", "patient": f"p{at}", "text": text} for at, text in enumerate(TEXTS)]
ROWS[1]["patient"] = "p0"


@pytest.fixture(scope="module")
def run():
    return terms_run(ROWS)


@pytest.fixture(scope="module")
def page_file(run, tmp_path_factory):
    return run.report(tmp_path_factory.mktemp("concepts"))


def figures(page):
    return dict(zip(*(page.locator(f".figures {part}").all_inner_texts() for part in ("dt", "dd")), strict=True))


def part(page, title):
    return page.locator("section", has=page.get_by_role("heading", name=title, exact=True))


def cohort_counts(run, name):
    cohort = run.cohort({"c": {"terms": [name]}})
    return [(table["c"] == "present").sum() for table in (cohort.patients, cohort.documents)]


def assert_agrees(reader, run, key, name):
    shown = figures(reader.go(f"concept/{key}"))
    assert [int(shown["Patients with it"]), int(shown["Documents with it"])] == cohort_counts(run, name)
    distinct = run.documents.filter(pl.col("duplicate_of").is_null())
    lines = run.concordance(name).join(distinct, on="document_id", how="semi", maintain_order="left")
    listed = [(row["Document"], row["Text"]) for row in reader.download_rows("mentions")]
    assert listed == lines["document_id", "text"].rows()


def test_a_concepts_numbers_and_lines_are_a_cohorts(reader, run, page_file):
    reader.open(page_file)
    for key in ("hypertension", "warfarin", "anticoagulant", "myocardial_infarction", "cardiovascular_disease"):
        assert_agrees(reader, run, key, key.replace("_", " "))
    page = reader.go("concept/hypertension?status=present")
    lines = page.locator(".concordance mark").all_inner_texts()
    assert sorted(set(lines)) == ["Essential hypertension", "high blood pressure", "hypertension"]
    expect(part(page, "Not counted")).to_contain_text("pulmonary hypertension")
    expect(part(page, "Kinds of it")).to_contain_text("essential hypertension")
    expect(page.locator(".heading")).to_contain_text("a kind of cardiovascular disease. MONDO:0005044")


def test_a_search_offers_the_concept_first_by_a_name_that_no_note_has(reader, page_file):
    reader.open(page_file)
    for query, key in {"warfarin": "warfarin", "heart attack": "myocardial_infarction", "HTN": "hypertension"}.items():
        expect(reader.go(f"search?q={query}").locator("tbody a").first).to_have_attribute("href", f"#/concept/{key}")
    reader.go("terms?q=warfarin")
    assert [(row["Term"], row["Concept"]) for row in reader.download_rows("terms")] == [("Coumadin", "warfarin")]


def test_the_tree_leads_from_a_class_to_a_drug_and_stays_open_after_back(reader, page_file):
    page = reader.open(page_file, "terms?kind=drug")
    page.get_by_label("List").select_option("tree")
    for name in ("antithrombotic", "antiplatelet", "P2Y12"):
        page.get_by_role("button", name=f"Kinds of {name}").click()
    page.get_by_role("link", name="ticagrelor").click()
    expect(page.locator("h1")).to_have_text("ticagrelor")
    page.go_back()
    expect(page.get_by_role("link", name="ticagrelor")).to_be_visible()


def test_a_note_marks_its_values_and_the_concepts_that_are_no_terms(reader, run, page_file):
    note = run.mentions.filter(text="vomited").row(0, named=True)
    assert note["term_id"] is None
    page = reader.open(page_file, f"document/{note['document_id']}")
    expect(page.locator(".text a", has_text="vomited")).to_have_attribute("href", "#/concept/vomiting")
    expect(page.locator(".text a", has_text="ticagrelor")).to_have_attribute("href", "#/concept/ticagrelor")
    page = reader.go("document/n3")
    expect(page.locator(".text .value")).to_have_text(["2.5 mg", "daily"])
    rows = [(row["Of"], row["Read as"]) for row in reader.download_rows("values")]
    assert rows == [("dose of Coumadin", "2.5 mg"), ("frequency of Coumadin", "1 a day")]
    relatives = run.values.filter(text="9 mg")["document_id"].item()
    expect(reader.go(f"document/{relatives}").locator(".text .value.other_person")).to_have_text("9 mg")


def test_a_subjects_page_has_the_distribution_of_the_patients_own_values(reader, run, page_file):
    page = reader.open(page_file, "concept/warfarin")
    expect(part(page, "Values")).to_contain_text("6 values: median 5, quartiles 5 and 5, from 2.5 to 7.5.")
    expect(part(reader.go(term_view(run, "Coumadin")), "Values")).to_contain_text("dose of Coumadin, in mg")
    numbers = run.values.filter(name="ejection fraction")["number"]
    page = reader.go("concept/ejection_fraction")
    expect(part(page, "Values")).to_contain_text(f"{len(numbers)} values: median {numbers.median():g},")
    titles = part(reader.go("concept/blood_pressure"), "Values").locator("h3").all_inner_texts()
    assert sorted(title.split()[0] for title in titles) == ["diastolic", "systolic"]


def test_a_term_is_put_in_a_concept_and_another_is_taken_out(reader, run, page_file, tmp_path):
    page = reader.open(page_file, term_view(run, "Coumadin"))
    expect(page.locator(".notice.concept")).to_contain_text("A wording of the concept warfarin.")
    page.get_by_role("button", name="Take out of its concept").click()
    for term, name in {"Lasix": "warfarin", "hypertension": "no such thing"}.items():
        reader.go(term_view(run, term))
        reader.submit("Put in concept", name)
    edits, stated = reader.download_edits()
    assert stated["concepts"] == {
        "Coumadin": "",
        "Lasix": "warfarin",
        "hypertension": "no such thing",
    }

    edited = terms_run(ROWS, edits=edits)
    reader.open(edited.report(tmp_path))
    assert_agrees(reader, edited, "anticoagulant", "anticoagulant")
    assert_agrees(reader, edited, "warfarin", "warfarin")
    assert set(page.locator(".concordance mark").all_inner_texts()) == {"Lasix"}
    expect(part(page, "Values").locator("figcaption")).to_contain_text("1 value.")
    expect(reader.go("concept/furosemide").locator("h1")).to_have_text("This report has no such concept")
    expect(reader.go(term_view(run, "Coumadin")).locator(".notice.concept")).to_have_count(0)
    expect(reader.go(term_view(run, "hypertension")).locator(".warning")).to_contain_text("names no one concept")


def test_the_overview_draws_specific_concepts_with_a_cohorts_numbers(reader, run, page_file, tmp_path):
    page = reader.open(page_file)
    expect(page.locator(".heading")).to_contain_text(f"{len(ROWS)} documents about {len(ROWS) - 1} patients.")
    drugs = part(page, "Commonest drugs")
    expect(drugs.locator("svg .label")).to_have_text(["warfarin", "furosemide", "ticagrelor"])
    assert drugs.locator("svg .tick").first.text_content().startswith(f"{cohort_counts(run, 'warfarin')[0]} (")
    problems = part(page, "Commonest problems").locator("svg .label").all_text_contents()
    assert problems[0] == "hypertension"
    assert {"cardiovascular disease", "essential hypertension"}.isdisjoint(problems)

    page = reader.open(terms_run(TEXTS + sentences("chronic obstructive lung disease", "asthma")).report(tmp_path))
    expect(part(page, "Commonest problems")).to_contain_text("By documents.")
    problems = part(page, "Commonest problems").locator("svg title").all_text_contents()
    assert "asthma" in problems
    assert "obstructive lung disease" not in problems


def test_a_copy_for_sharing_has_only_common_concepts_and_no_value(reader, run, page_file, tmp_path):
    shared = run.report(tmp_path, text=False)
    for secret in ("ticagrelor", "vomiting", "essential hypertension", '"numbers":'):
        assert [secret in one.read_text("utf-8").lower() for one in (page_file, shared)] == [True, False], secret
    page = reader.open(shared, "concept/warfarin")
    assert int(figures(page)["Patients with it"]) == cohort_counts(run, "warfarin")[0]
    expect(part(page, "Values")).to_have_count(0)
    reader.go("terms?as=concepts")
    assert min(int(row["Patients with it"]) for row in reader.download_rows("concepts")) >= 5


def test_many_notes_of_one_patient_do_not_make_a_concept_common(tmp_path):
    rows = [{"patient": "one", "text": text} for text in sentences("sarcoidosis")]
    rows += [{"patient": f"p{n}", "text": text} for n, text in enumerate(sentences("asthma"))]
    content = terms_run(rows).report(tmp_path, text=False).read_text("utf-8")
    assert ("asthma" in content, "sarcoidosis" in content) == (True, False)


def test_a_run_without_concepts_shows_none(reader, tmp_path):
    plain = termloom.fit(ROWS, topics=False, glossary="none")
    reader.open(plain.report(tmp_path))
    for view in ("", "terms", "terms?as=tree", term_view(plain, "Coumadin"), "search?q=Coumadin", "document/n0"):
        text = reader.go(view).inner_text("main").lower()
        assert [word for word in ("concept", "commonest", "warfarin", "a value") if word in text] == [], view

"""A whole study, from a spreadsheet to its accuracy, with no terminal."""

import csv

import polars as pl
from axe_playwright_python.sync_playwright import Axe
from helpers import term_view
from playwright.sync_api import expect
from report.serving import StartPage

import termloom

FILLER = "The weather was discussed at some length.\n" * 60
SAYINGS = {
    "She has asthma and takes warfarin.": "y",
    "He has asthma. He is 70 years old. BMI 34.": "y",
    "No asthma. She has a cough.": "n",
    "He has had wheezy attacks since childhood.": "y",  # which termloom misses
}


def test_a_spreadsheet_becomes_a_cohort_whose_accuracy_is_known(reader, tmp_path):
    texts = [f"{FILLER}{saying}\nVisit {n} in the clinic." for saying in SAYINGS for n in range(3)]
    file = tmp_path / "clinic.xlsx"
    pl.DataFrame({"MRN": [f"P{n}" for n in range(12)], "Seen": "2024-03-01", "Letter": texts}).write_excel(file)

    def check_screen():
        reader.settled()
        assert [fault["id"] for fault in Axe().run(page).response["violations"]] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= 390

    with StartPage(tmp_path) as start:
        page = start.make_run(reader, file, "Audit", Date="Seen")
        page.set_viewport_size({"width": 390, "height": 800})
        page.emulate_media(color_scheme="dark")
        reader.go(term_view(termloom.load(start.runs / "Audit"), "asthma"))
        page.get_by_role("link", name="Find who has asthma").click()
        left = page.locator(".flow .kept b").last
        expect(left).to_have_text("6 patients")

        for typed, title, count in [
            ("BMI > 30", "Body mass index above 30", 3),
            ("bmi at most 33.5 kg/m2", "Body mass index at most 33.5 kg/m2", 0),
            ("age>=70", "Age at least 70", 3),
        ]:
            page.get_by_label("Add a criterion").fill(typed)
            page.keyboard.press("Enter")
            expect(page.locator(".criterion h3").last).to_have_text(title)
            expect(left).to_have_text(f"{count} patients")
            page.get_by_role("button", name=f"Remove {title}").click()
            expect(left).to_have_text("6 patients")

        page.get_by_label("Add a criterion").fill("warfarin")
        page.keyboard.press("Enter")
        expect(left).to_have_text("3 patients")
        warfarin = page.locator(".criterion").last
        warfarin.get_by_label("Its part in the cohort").select_option("Must not have")
        warfarin.get_by_label("When").select_option("now")
        expect(page.locator(".flow")).to_contain_text("Without warfarin (now)")
        warfarin.get_by_text("Wordings: 1 counted").click()
        warfarin.get_by_label("Count warfarin").uncheck()
        expect(left).to_have_text("6 patients")
        warfarin.get_by_label("Count warfarin").check()
        expect(left).to_have_text("3 patients")
        check_screen()
        left.get_by_role("link").click()
        expect(page.locator(".patient h2")).to_have_text(["P3", "P4", "P5"])
        check_screen()
        page.go_back()

        page.get_by_role("link", name="Review").click()
        page.get_by_label("Your name").fill("Ann")
        page.get_by_role("button", name="Read the notes: asthma").click()
        note = page.get_by_role("region", name="The note")
        expect(note).to_be_focused()
        check_screen()
        for number in range(12):
            expect(page.get_by_text(f"Note {number + 1} of 12")).to_be_visible()
            text = reader.settled().inner_text(".read")
            if "asthma" in text:
                expect(note.locator("mark")).to_be_in_viewport()
            if number == 1:
                page.keyboard.type("cany note\n")  # letters that would otherwise answer
            page.keyboard.press(next(key for saying, key in SAYINGS.items() if saying in text))
        page.get_by_role("link", name="See the accuracy", exact=True).click()
        expect(page.get_by_role("row", name="Sensitivity")).to_contain_text("67%")
        check_screen()
        page.get_by_role("button", name="Continue as Ann: warfarin").click()
        expect(page.get_by_text("0 answered by Ann")).to_be_visible()
        page.go_back()

        page.get_by_role("link", name="Next: take it away").click()
        expect(page.locator(".prose")).to_contain_text("One reviewer read 12 notes")
        check_screen()
        with reader.download("Download accuracy.csv").open(encoding="utf-8-sig") as saved:
            figures = {row["measure"]: float(row["estimate"]) for row in csv.DictReader(saved)}
        assert figures == {"ppv": 1, "npv": 0.5, "sensitivity": 0.6667, "specificity": 1}
        assert pl.read_csv(reader.download("Download sample.csv"))["comment"].drop_nulls().to_list() == ["any note"]
        assert (pl.read_csv(reader.download("Download patients.csv"))["cohort"] == "present").sum() == 6

        reader.go("search?q=p10")
        page.locator("main tbody a").first.click()
        expect(page.locator("main")).to_contain_text("Document 11 of 12, of patient P10, dated 2024-03-01")
        page.get_by_role("link", name="P10").click()
        expect(page.locator("main tbody tr")).to_have_count(1)
        page.close()

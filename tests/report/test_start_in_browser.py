"""From a spreadsheet to its report, with no terminal."""

import polars as pl
from axe_playwright_python.sync_playwright import Axe
from helpers import term_view
from playwright.sync_api import expect
from report.serving import StartPage

import termloom


def test_a_spreadsheet_becomes_a_report_that_takes_edits(reader, notes, tmp_path):
    file, names = tmp_path / "clinic.xlsx", {"text": "Letter", "patient": "MRN", "date": "Seen", "specialty": "Clinic"}
    pl.DataFrame(notes[::3]).rename(names).write_excel(file)
    with StartPage(tmp_path) as start:
        page = start.make_run(reader, file, "Audit", Date="Seen", Group="Clinic")
        expect(page.locator("main")).to_contain_text("patient from 'MRN', group from 'Clinic', date from 'Seen'")
        page.go_back()
        page.get_by_role("button", name="Audit").click()
        page.wait_for_url("**/runs/**")
        reader.settled()
        run = termloom.load(start.runs / "Audit")
        reader.go(term_view(run, run.terms["term"][0]))
        reader.submit("Rename", "my own name")
        expect(page.locator("h1")).to_have_text("my own name")
        page.close()


def test_a_doubt_is_settled_by_keyboard_and_a_run_outlasts_its_tab(reader, write, tmp_path):
    markup = "<img src=x onerror=alert(1)>"
    write("two.csv", f"Findings,{markup}\nThe chest was clear on both sides.,We will see her again in a week.\n")

    def check_screen():
        reader.settled()
        assert [fault["id"] for fault in Axe().run(reader.page).response["violations"]] == []
        assert reader.page.evaluate("document.documentElement.scrollWidth") <= 390

    reader.page.set_viewport_size({"width": 390, "height": 800})
    reader.page.emulate_media(color_scheme="dark")
    with StartPage(tmp_path) as start:
        page = start.show(reader)
        check_screen()
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_have_text("Choose the notes")
        check_screen()
        page.get_by_role("checkbox", name="two.csv").press("Enter")
        expect(page.get_by_role("alert").first).to_contain_text("which column holds the text?")
        expect(page.get_by_role("columnheader", name=markup)).to_be_visible()
        expect(page.get_by_role("button", name="Start the run")).to_be_disabled()
        check_screen()
        page.get_by_label("Text", exact=True).press("ArrowDown")
        expect(page.get_by_role("button", name="Start the run")).to_be_enabled()
        expect(page.get_by_label("Text", exact=True)).to_be_focused()

        page.get_by_role("link", name="Runs").click()
        page.get_by_role("button", name="Try the sample notes").click()
        expect(page.locator("h1")).to_have_text("Making Sample notes")
        other = reader.other_tab()
        page.close()
        page = start.show(other)
        page.get_by_role("button", name="Cancel the run").click()
        expect(page.locator(".outcome")).to_contain_text("was cancelled")
        page.close()

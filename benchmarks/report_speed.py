"""Seconds until a run's report shows its first view, each click's view, and each search's first lines, in Chromium.

With --serve, seconds until an edit shows in the results. That edits the run, and takes each edit back.
"""

from __future__ import annotations

import argparse
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from measuring import print_table
from playwright.sync_api import Page, sync_playwright

CLICKS = {
    "Terms": "nav a[href='#/terms']",
    "The best term, with its concordance": "tbody a",
    "A line of it": "a.line",
    "Abbreviations": "nav a[href='#/acronyms']",
    "The commonest abbreviation's uses": "tbody a",
    "Topics": "nav a[href='#/topics']",
    "The largest topic": "tbody a",
    "Groups": "nav a[href='#/groups']",
    "The largest group": "tbody a",
    "Compared with the next": ".steps a:last-child",
    "Documents": "nav a[href='#/documents']",
}
# A word, a typo, a hyphen, a very common word, and a rare phrase of common words.
SEARCHES = "warfarin", "atrial fibrilation", "chest xray", "the", "pain in the left ear"
UNTIL_PAINTED = """link => new Promise(done => {
    const started = performance.now();
    const painted = () => requestAnimationFrame(() => setTimeout(() => done((performance.now() - started) / 1000)));
    new MutationObserver(painted).observe(document.querySelector("main"), {childList: true});
    link.click();
})"""


def until_shown(page: Page, selector: str, started: float) -> float:
    while not page.locator(selector).count():  # Playwright's own waiting backs off to half a second
        time.sleep(0.01)
    return time.perf_counter() - started


def timings(page: Page, report: Path) -> Iterator[tuple[str, float]]:
    started = time.perf_counter()
    page.goto(report.absolute().as_uri())
    yield "First view", until_shown(page, "h1", started)
    for name, selector in CLICKS.items():
        yield name, page.locator(selector).first.evaluate(UNTIL_PAINTED)
    for query in SEARCHES:  # each in a fresh page, with nothing loaded
        page.goto(report.absolute().as_uri())
        page.get_by_label("Search", exact=True).fill(query)
        started = time.perf_counter()
        page.keyboard.press("Enter")
        yield f"Search the notes for {query}", until_shown(page, "a.line, section [aria-busy=false]", started)
        yield "  and the terms", until_shown(page, "main > div[aria-busy=false]", started)


def edit_timings(page: Page, run: Path) -> Iterator[tuple[str, float]]:
    command = [sys.executable, "-m", "termloom", "serve", str(run), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            page.goto(server.stdout.readline().strip())
            page.locator("a[href^='#/term/']").first.click()
            for name in "one name", "another name":
                page.get_by_label("Rename", exact=True).fill(name)
                started = time.perf_counter()
                page.keyboard.press("Enter")
                yield "Rename the best term", until_shown(page, f"h1:text-is('{name}')", started)
            started = time.perf_counter()
            page.get_by_role("button", name="Undo").last.click()
            yield "Undo that", until_shown(page, "h1:not(:text-is('another name'))", started)
        finally:
            server.terminate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="A run with topics and groups.")
    parser.add_argument("--serve", action="store_true")
    given = parser.parse_args()
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        rows = edit_timings(page, given.run) if given.serve else timings(page, given.run / "report" / "index.html")
        print_table(["Step", "Seconds"], rows)

import csv
import shutil
import tomllib
from urllib.parse import quote

import pytest
from playwright.sync_api import expect, sync_playwright
from report.serving import Server
from selenium import webdriver

expect.set_options(timeout=20_000)


@pytest.fixture(scope="package")
def browser():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None:
        pytest.skip("no Chromium is installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


class Reader:
    """A page that notes every error, and every request that leaves the disk or the address in `server`."""

    def __init__(self, page):
        self.page, self.problems, self.server = page, [], "file:"
        page.set_default_timeout(20_000)
        page.on("console", lambda message: self.problems.append(message.text))
        page.on("pageerror", lambda error: self.problems.append(str(error)))
        page.on("dialog", lambda dialog: (self.problems.append("a dialog opened"), dialog.accept()))
        page.on("request", self._note_request)

    def _note_request(self, request):
        if not request.url.startswith(("file:", "data:", "blob:", self.server)):
            self.problems.append(request.url)

    def open(self, report, view=""):
        """Load a report afresh, given its path or its server's address."""
        self.page.goto("about:blank")
        self.page.goto(f"{report if isinstance(report, str) else report.as_uri()}#/{view}")
        return self.settled()

    def go(self, view):
        """Move within the open report, which is quicker."""
        self.page.evaluate(
            """view => new Promise(done => {
                if (location.hash === `#/${view}`) return done();
                addEventListener("hashchange", () => done(), {once: true});
                location.hash = `#/${view}`;
            })""",
            quote(view, safe="/?=&%+"),
        )
        return self.settled()

    def settled(self):
        self.page.wait_for_selector("main[aria-busy=false]:not(:has([aria-busy=true]))")
        return self.page

    def submit(self, label, text):
        self.page.get_by_role("textbox", name=label, exact=True).or_(
            self.page.locator(f"input[list][aria-label='{label}']")
        ).fill(text)
        self.page.keyboard.press("Enter")
        expect(self.page.locator(".confirmation")).to_contain_text(text)

    def download(self, button):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=button).first.click()
        return started.value.path()

    def download_rows(self, name):
        with self.download(f"Download CSV: {name}").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def download_edits(self):
        """The edits file's path, and its content."""
        self.go("edits")
        path = self.download("Download edits.toml")
        return path, tomllib.loads(path.read_text("utf-8"))

    def other_tab(self):
        other = Reader(self.page.context.new_page())
        other.problems, other.server = self.problems, self.server
        return other


@pytest.fixture
def reader(browser):
    with browser.new_context() as context:
        reader = Reader(context.new_page())
        yield reader
    assert reader.problems == []


@pytest.fixture
def report(demo):
    return demo.path / "report" / "index.html"


@pytest.fixture
def copy(demo, tmp_path):
    """The demo's folder, for a test to change."""
    return shutil.copytree(demo.path, tmp_path / "run")


@pytest.fixture
def serve():
    started = []

    def start(run, port=0):
        started.append(Server(run, port))
        return started[-1]

    yield start
    for server in started:
        server.process.kill()
        server.process.communicate()


@pytest.fixture
def firefox(monkeypatch):
    program, driver = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
    if not (program and driver):
        pytest.skip("Firefox and geckodriver are not both installed")
    monkeypatch.setenv("SE_OFFLINE", "true")  # with both paths given, Selenium has nothing to download
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("--headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as opened:
        yield opened

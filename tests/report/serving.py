"""`termloom serve` as a real process, and a user's way through its start page."""

import http.client
import json
import os
import subprocess
import time
from subprocess import PIPE
from urllib.parse import urlsplit

from helpers import COMMAND
from playwright.sync_api import expect


class Server:
    def __init__(self, run, port, environment=None):
        command = [*COMMAND, "serve", *([str(run)] if run else []), "--port", str(port), "--no-browser"]
        self.process = subprocess.Popen(command, stdout=PIPE, stderr=PIPE, text=True, env=environment)
        self.address = self.process.stdout.readline().strip()
        assert self.address, self.process.stderr.read()
        parts = urlsplit(self.address)
        self.host, self.token = parts.netloc, parts.query.removeprefix("token=")

    def ask(self, path, body=None, headers=None):
        connection = http.client.HTTPConnection(self.host)
        sent = {"X-Termloom-Token": self.token} if headers is None else headers
        connection.request("GET" if body is None else "POST", path, body, sent)
        with connection.getresponse() as response:
            return response.status, response.read().decode(), response.headers

    def post(self, route, expected=200, **request):
        status, answer, _ = self.ask(route, json.dumps(request, default=str))
        assert status == expected, answer
        return json.loads(answer)

    def refusal(self, route, **request):
        return self.post(route, 400, **request)["error"]

    def edit(self, *changes):
        assert self.ask("/edits", json.dumps(changes))[0] == 200

    def when_idle(self):
        for _ in range(2400):
            state = json.loads(self.ask("/state")[1])
            if "activity" not in state:
                return state
            time.sleep(0.05)
        raise AssertionError("the server never caught up")

    def show(self, reader, view=""):
        reader.server = f"http://{self.host}/"
        return reader.open(self.address, view)


def eventually(look):
    """The first true value that `look` gives."""
    for _ in range(6000):
        if found := look():
            return found
        time.sleep(0.02)
    raise AssertionError("it never happened")


def as_user_of(home):
    """An environment whose home and temporary folders are in `home`."""
    (home / "temp").mkdir(parents=True, exist_ok=True)
    return os.environ | {"HOME": str(home), "USERPROFILE": str(home), "TMPDIR": str(home / "temp")}


class StartPage(Server):
    """`termloom serve` with no run, for a user who lives in `home`. It stops at the end of a `with` block."""

    def __init__(self, home):
        super().__init__(None, 0, as_user_of(home))
        self.runs = home / "termloom-runs"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def get(self, path):
        return json.loads(self.ask(path)[1])

    def outcome(self):
        return eventually(lambda: (job := self.get("/job"))["status"] != "running" and job)

    def make_run(self, reader, file, name, **columns):
        """Go in a browser from a `file` in the home folder to its run's report, and give that page.

        `columns` are by their fields' labels, as in Date="Seen on".
        """
        page = self.show(reader)
        page.get_by_role("button", name="Choose files or a folder").click()
        page.get_by_role("checkbox", name=file.name).check()
        page.get_by_role("button", name=f"Use {file.name}").click()
        for label, column in columns.items():
            if label == "Date":
                page.get_by_role("button", name=f"Use {column}").click()
            else:
                page.get_by_label(label, exact=True).select_option(column)
            expect(page.get_by_role("columnheader", name=column).locator(".tag")).to_have_text(label)
        page.get_by_label("Name of the run").fill(name)
        page.get_by_role("button", name="Start the run").click()
        expect(page.get_by_role("progressbar", name="Progress of this step")).to_be_visible()
        page.wait_for_url("**/runs/**", timeout=180_000)
        return reader.settled()

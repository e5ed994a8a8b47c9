"""The routes of one run: its report, its edits, and its cohorts with their review."""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from termloom._corpus.own_outputs import REPORT_DATA
from termloom._report import served
from termloom._serve import builder, review
from termloom._serve.cohorts import Cohorts, Session
from termloom._serve.editor import Editor, explained
from termloom._serve.json_routes import get, post
from termloom._store.layout import REPORT

_DATA_FILE = re.compile(rf"{REPORT_DATA}[0-9a-f]+/[a-z0-9-]+(\.[0-9a-f]+)?\.js")
_PAGE_TRIES, _PAGE_WAIT = 100, 0.05  # a rerun takes the page away for a moment
_Question = Callable[[Cohorts, Session, Any], Any]
_QUESTIONS: dict[str, _Question] = {
    "/cohorts/list": builder.listing,
    "/cohorts/prepare": builder.prepare,
    "/cohorts/names": builder.names,
    "/cohorts/create": builder.create,
    "/cohorts/show": builder.show,
    "/cohorts/save": builder.save,
    "/cohorts/switch": builder.switch,
    "/cohorts/rename": builder.rename,
    "/cohorts/delete": builder.delete,
    "/cohorts/patients": builder.patients,
    "/cohorts/file": builder.file,
    "/review/progress": review.progress,
    "/review/queue": review.queue,
    "/review/note": review.note,
    "/review/verdict": review.verdict,
}


def run_app(editor: Editor, cohorts: Cohorts) -> Starlette:
    """The page asks by relative addresses, so this works under any prefix. It is served only behind the guard."""
    report = editor.path / REPORT

    def page(request: Request) -> Response:
        for _ in range(_PAGE_TRIES):
            try:
                return HTMLResponse(served((report / "index.html").read_bytes()))
            except FileNotFoundError:
                time.sleep(_PAGE_WAIT)
        return PlainTextResponse("The run has no report now. Start the server again.", 503)

    def data(request: Request) -> Response:
        name = request.path_params["name"]
        try:
            if _DATA_FILE.fullmatch(name):
                return Response((report / name).read_bytes(), media_type="text/javascript")
        except FileNotFoundError:
            pass
        return PlainTextResponse("There is no such file.", 404)

    def edit(changes: Any) -> dict[str, Any]:
        editor.change(changes)
        return editor.state()

    def answer(question: _Question, request: Any) -> Any:
        with cohorts.reading() as session:
            return question(cohorts, session, request)

    routes = [
        Route("/", page),
        get("/state", editor.state, explained),
        post("/edits", edit, explained),
        *(post(path, partial(answer, question), explained) for path, question in _QUESTIONS.items()),
        Route("/{name:path}", data),  # last, since it matches every path
    ]
    return Starlette(routes=routes)

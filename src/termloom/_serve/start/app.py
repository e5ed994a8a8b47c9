"""The start page's routes. Each run that it opens has its own under /runs/PLACE/."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any
from urllib.parse import urlencode

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.types import Receive, Scope, Send

from termloom._serve.json_routes import field, get, post
from termloom._serve.start.choices import Notes, chosen_notes, chosen_path, message_of
from termloom._serve.start.folders import listing
from termloom._serve.start.names import free_name
from termloom._serve.start.page import modules, page
from termloom._serve.start.preview import preview
from termloom._serve.start.runs import Runs
from termloom._settings.demo import DEMO_COLUMNS, DEMO_NOTES


@contextmanager
def start_app(stop: Callable[[], None]) -> Iterator[Starlette]:
    """The routes, until the end of the `with` block, which cancels any unfinished run. `stop` ends the server."""
    with closing(Runs()) as runs:
        yield Starlette(routes=_routes(runs, stop))


def _routes(runs: Runs, stop: Callable[[], None]) -> list[Route | Mount]:
    def overview() -> dict[str, Any]:
        job = runs.job_state()  # first, so that a job that has finished is in the list
        return {"folder": str(runs.folder), "is_chosen": runs.is_chosen, "runs": runs.listed(), "job": job}

    def previewed(request: Any) -> dict[str, Any]:
        notes = chosen_notes(request)
        first = notes.paths[0]
        name = first.parent.name if len(notes.paths) > 1 else first.name if first.is_dir() else first.stem
        return preview(notes) | {"name": free_name(runs.folder, name)}

    def quit_server(request: Any) -> None:
        runs.cancel()
        stop()

    async def served_run(scope: Scope, receive: Receive, send: Send) -> None:
        app = runs.served.get(scope["path_params"]["place"], PlainTextResponse("That run is not open.", 404))
        await app(scope, receive, send)

    actions: dict[str, Callable[[Any], Any]] = {
        "/list": lambda request: listing(field(request, "path", str)),
        "/folder": lambda request: runs.keep_in(chosen_path(field(request, "path", str))),
        "/preview": previewed,
        "/start": lambda request: runs.start(chosen_notes(request), field(request, "name", str).strip()),
        "/demo": lambda request: runs.start(Notes([DEMO_NOTES], DEMO_COLUMNS), free_name(runs.folder, "Sample notes")),
        "/cancel": lambda request: runs.cancel(),
        "/open": lambda request: {"address": f"/runs/{runs.open(field(request, 'name', str))}/"},
        "/quit": quit_server,
    }
    return [
        Route("/", _page),
        Route("/modules/{name:path}", _module),
        get("/overview", overview, message_of),
        get("/job", runs.job_state, message_of),
        *(post(path, action, message_of) for path, action in actions.items()),
        Mount("/runs/{place}", served_run),
    ]


def _page(request: Request) -> Response:
    return HTMLResponse(page(urlencode({"token": request.query_params.get("token", "")})))


def _module(request: Request) -> Response:
    if path := modules().get(request.url.path):
        return Response(path.read_bytes(), media_type="text/javascript")
    return PlainTextResponse("There is no such file.", 404)

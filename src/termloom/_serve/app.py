"""The server's routes, and the guard that every request passes first."""

from __future__ import annotations

import hashlib
import json
import re
import secrets
import time
from collections.abc import Callable

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from termloom._corpus.own_outputs import REPORT_DATA
from termloom._errors import TermloomError
from termloom._report import served
from termloom._serve.editor import Editor, explained
from termloom._store.layout import REPORT

_LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)  # any port, as a tunnel changes it
_DATA_FILE = re.compile(rf"{REPORT_DATA}[0-9a-f]+/[a-z0-9-]+(\.[0-9a-f]+)?\.js")
_LARGEST_REQUEST = 1 << 20  # bytes
_PAGE_TRIES, _PAGE_WAIT = 100, 0.05  # a rerun takes the page away for a moment
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class _Guard:
    """Other users of this machine reach loopback, and so does any page that the browser has open."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = PlainTextResponse("Open the whole address that termloom serve printed.", 403)
        respond = self._app if self._admits(Request(scope)) else refusal
        await respond(scope, receive, send_with_headers)

    def _admits(self, request: Request) -> bool:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        token = request.headers.get("x-termloom-token", "")
        if request.method in ("GET", "HEAD"):  # a link or a script element can set no header
            token = token or request.query_params.get("token", "")
        is_local = bool(_LOCAL_HOST.fullmatch(host)) and origin in (None, f"http://{host}")
        return is_local and secrets.compare_digest(token.encode(), self._token)


def build_app(editor: Editor, token: str) -> Starlette:
    report = editor.path / REPORT
    # Runs that are served in turn on one port share the browser's storage, so each tells the page which it is.
    place = hashlib.sha256(bytes(editor.path.resolve())).hexdigest()[:16]

    def page(request: Request) -> Response:
        for _ in range(_PAGE_TRIES):
            try:
                return HTMLResponse(served((report / "index.html").read_bytes(), place))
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

    def state_after(act: Callable[[], None]) -> Response:
        try:
            act()
            return JSONResponse(editor.state())
        except (TermloomError, OSError) as error:
            return JSONResponse({"error": explained(error)}, 400)

    def state(request: Request) -> Response:
        return state_after(lambda: None)

    async def edits(request: Request) -> Response:
        body = b""
        async for piece in request.stream():
            body += piece
            if len(body) > _LARGEST_REQUEST:
                return JSONResponse({"error": "That edit is too large."}, 400)
        try:
            changes = json.loads(body)
            json.dumps(changes, ensure_ascii=False).encode()  # half a surrogate pair could not be saved
        except (ValueError, RecursionError):
            return JSONResponse({"error": "That edit is not valid text."}, 400)
        return await run_in_threadpool(state_after, lambda: editor.change(changes))

    routes = [
        Route("/", page),
        Route("/state", state),
        Route("/edits", edits, methods=["POST"]),
        Route("/{name:path}", data),
    ]
    return Starlette(routes=routes, middleware=[Middleware(_Guard, token=token)])

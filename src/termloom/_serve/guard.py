"""The guard that every request passes first."""

from __future__ import annotations

import re
import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)  # any port, as a tunnel changes it
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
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

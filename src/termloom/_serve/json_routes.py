"""Routes that speak JSON. Each calls a plain function on a thread, and gives a mistake as {"error": message}."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from termloom._errors import TermloomError

Explain = Callable[[Exception], str]  # words a TermloomError or an OSError for the page
_LARGEST_REQUEST = 1 << 20  # bytes


def get(path: str, answer: Callable[[], Any], explain: Explain) -> Route:
    """A route that changes nothing."""
    return Route(path, lambda request: _respond(answer, explain))


def post(path: str, answer: Callable[[Any], Any], explain: Explain) -> Route:
    """A route whose `answer` gets the request's JSON, and must check its shape."""

    async def endpoint(request: Request) -> Response:
        body = b""
        async for piece in request.stream():
            body += piece
            if len(body) > _LARGEST_REQUEST:
                return _json({"error": "That request is too large."}, 400)
        try:
            given = json.loads(body)
            json.dumps(given, ensure_ascii=False).encode()  # half a surrogate pair could not be saved
        except (ValueError, RecursionError):
            return _json({"error": "That request is not valid text."}, 400)
        return await run_in_threadpool(_respond, lambda: answer(given), explain)

    return Route(path, endpoint, methods=["POST"])


def field(request: Any, name: str, kind: type) -> Any:
    if not (isinstance(request, dict) and isinstance(request.get(name), kind)):
        raise TermloomError(f"That request has no valid {name}.")
    return request[name]


def _respond(answer: Callable[[], Any], explain: Explain) -> Response:
    try:
        return _json(answer(), 200)
    except (TermloomError, OSError) as error:
        return _json({"error": explain(error)}, 400)


def _json(content: Any, status: int) -> Response:
    """In ASCII, since a file's name need not be valid Unicode."""
    return Response(json.dumps(content), status, media_type="application/json")

"""Starting and stopping the server."""

from __future__ import annotations

import errno
import os
import secrets
import socket
import tempfile
import threading
import webbrowser
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

import uvicorn

from termloom._errors import TermloomError
from termloom._serve.guard import Guard
from termloom._serve.served_run import served_run
from termloom._serve.start.app import start_app
from termloom._store import Scratch, remove_abandoned

_LOOPBACK = "127.0.0.1"
_USUAL_PORT = 8737  # the browser keeps the theme by port
_START_PAGE, _REDIRECT = "start-page-", "open.html"


def serve(run: Path | None, port: int | None, open_browser: bool, announce: Callable[[str], None]) -> None:
    """Serve a run, or else the start page, until stopped. `announce` gets the address once it can be opened."""

    def stop() -> None:
        server.should_exit = True

    with ExitStack() as stack:
        listener = stack.enter_context(_listen(port))
        app = stack.enter_context(served_run(run) if run else start_app(stop))
        token = secrets.token_urlsafe(32)
        # A log of requests would hold the token.
        config = uvicorn.Config(Guard(app, token), lifespan="off", ws="none", access_log=False, log_level="critical")
        server = uvicorn.Server(config)

        address = f"http://{_LOOPBACK}:{listener.getsockname()[1]}/?token={token}"
        announce(address)
        if open_browser:
            _open_privately(address, stack.enter_context(Scratch(purpose="" if run else _START_PAGE)))
        with suppress(KeyboardInterrupt):  # the usual way to stop
            server.run([listener])


def reopen_start_page() -> bool:
    """Open the start page that this user is serving already, if there is one. Its address may be nowhere else."""
    remove_abandoned()
    for folder in Path(tempfile.gettempdir()).glob(f"termloom-{_START_PAGE}*"):
        with suppress(OSError):  # its server has just stopped
            if not hasattr(os, "getuid") or folder.lstat().st_uid == os.getuid():
                for redirect in folder.glob(f"*/{_REDIRECT}"):
                    webbrowser.open(redirect.as_uri())
                    return True
    return False


def _listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(OSError):
            return socket.create_server((_LOOPBACK, _USUAL_PORT))
    elif not 0 <= port <= 65535:
        raise TermloomError("--port must be a whole number from 0 to 65,535.")
    try:
        return socket.create_server((_LOOPBACK, port or 0))
    except OSError as error:
        why = "is in use" if error.errno == errno.EADDRINUSE else "cannot be opened"
        raise TermloomError(f"Port {port} {why}. Give --port another, or leave it out.") from None


def _open_privately(address: str, folder: Path) -> None:
    """Through a file in a folder that only this user can read, since anyone can list a browser's arguments."""
    redirect = folder / _REDIRECT
    redirect.write_text(f'<!doctype html><meta http-equiv="refresh" content="0;url={address}"><title>termloom</title>')
    threading.Thread(target=webbrowser.open, args=(redirect.as_uri(),), daemon=True).start()  # a text browser blocks

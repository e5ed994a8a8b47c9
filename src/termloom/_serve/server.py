"""Starting and stopping the server."""

from __future__ import annotations

import errno
import os
import secrets
import socket
import threading
import webbrowser
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, suppress
from pathlib import Path

import filelock
import uvicorn

from termloom._errors import TermloomError
from termloom._migrations import open_run
from termloom._pipeline import check_revisable
from termloom._report import write_report
from termloom._serve.app import build_app
from termloom._serve.editor import Editor
from termloom._store import Scratch, writing
from termloom._store.layout import LOCK, REPORT, STAGES

_LOOPBACK = "127.0.0.1"
_USUAL_PORT = 8737  # the browser keeps the theme and the cohort's terms by port


def serve(path: Path, port: int | None, open_browser: bool, announce: Callable[[str], None]) -> None:
    """Serve a run until interrupted. `announce` gets the address once it can be opened."""
    result = open_run(path.absolute())
    check_revisable(result)
    _check_writable(path)
    with ExitStack() as stack:
        stack.enter_context(_only_server(path))
        listener = stack.enter_context(_listen(port))
        editor, token = Editor(result.path), secrets.token_urlsafe(32)
        with writing(path):  # the report may be missing, or of another release
            write_report(editor.current()[0], path / REPORT, with_text=True)
        editor.start()
        stack.callback(editor.stop)

        address = f"http://{_LOOPBACK}:{listener.getsockname()[1]}/?token={token}"
        announce(address)
        if open_browser:
            _open_privately(address, stack.enter_context(Scratch()))
        app = build_app(editor, token)
        # A log of requests would hold the token.
        config = uvicorn.Config(app, lifespan="off", ws="none", access_log=False, log_level="critical")
        with suppress(KeyboardInterrupt):  # the usual way to stop
            uvicorn.Server(config).run([listener])


def _check_writable(path: Path) -> None:
    for folder in filter(Path.exists, (path, path / STAGES, path / REPORT)):
        if not (os.access(folder, os.W_OK) and folder.stat().st_mode & 0o222):
            raise TermloomError(
                f"{path} is read-only, so edits could not be saved. Serve a copy, or open its report/index.html."
            )


def _only_server(path: Path) -> AbstractContextManager[object]:
    """Take the run's lock for servers, until the end of the `with` block."""
    try:
        return filelock.FileLock(path / f"{LOCK}.served", blocking=False).acquire()
    except filelock.Timeout:
        raise TermloomError(
            f"Another termloom is serving {path}. Use the address that it printed, or stop it."
        ) from None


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
    redirect = folder / "open.html"
    redirect.write_text(f'<!doctype html><meta http-equiv="refresh" content="0;url={address}"><title>termloom</title>')
    threading.Thread(target=webbrowser.open, args=(redirect.as_uri(),), daemon=True).start()  # a text browser blocks

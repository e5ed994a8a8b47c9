"""The report's one page, put together from its source files."""

from __future__ import annotations

import base64
import hashlib
import json
import os
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from termloom._corpus.own_outputs import MARK
from termloom._report.chunks import Chunk

_ASSETS = Path(__file__).parent / "assets"
_STYLES = "colours", "page", "controls", "tables", "notes", "charts", "cohorts", "narrow", "print"  # later ones win
_IMPORT = re.compile(r'^import [^"]*"([^"]+)";\n', re.MULTILINE)
_RUN_DATA = re.compile('<script type="application/json" id="data-run">([^<]*)</script>')
_EXPORT = re.compile(r"^export ", re.MULTILINE)


def page(chunks: Iterable[Chunk]) -> str:
    """The chunks stand in the page as inert JSON. Its policy lets it run its own script, and reach no network."""
    script = _script()
    parts = {
        "digest": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        "style": "".join(_read(_ASSETS / "styles" / f"{name}.css") for name in _STYLES),
        "data": "\n".join(_element(name, data) for name, data in chunks),
        "script": script,
    }
    return re.sub(r"\{\{(\w+)\}\}", lambda found: parts[found[1]], _read(_ASSETS / "page.html"))


def _element(name: str, data: str) -> str:
    """JSON has "<" only inside strings, where its escape means the same and cannot close the element."""
    return f'<script type="application/json" id="data-{name}">' + data.replace("<", "\\u003c") + "</script>"


def run_data(written: str) -> dict[str, Any]:
    """What a page holds as its `run`."""
    found = _RUN_DATA.search(written)
    return json.loads(found[1]) if found else {}


def with_run_data(written: str, run: dict[str, Any]) -> str:
    return _RUN_DATA.sub(lambda _: _element("run", json.dumps(run)), written, count=1)


def served(written: bytes) -> bytes:
    """A page as a server gives it: it knows that it is served, and may talk to that server alone."""
    marked = written.replace(MARK.encode(), f'{MARK}<meta name="termloom-served" content="">'.encode(), 1)
    return marked.replace(b"default-src 'none';", b"default-src 'none'; connect-src 'self';", 1)


@cache
def _script() -> str:
    """Modules cannot be imported from file://, so they become one classic script, each after those that it imports."""
    bodies: dict[Path, str] = {}

    def add(path: Path) -> None:
        if path not in bodies:
            source = _read(path)
            for name in _IMPORT.findall(source):
                add(Path(os.path.normpath(path.parent / name)))
            bodies[path] = _EXPORT.sub("", _IMPORT.sub("", source))

    add(_ASSETS / "app.js")
    return '(() => {\n"use strict";\n' + "".join(bodies.values()) + "})();"


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")

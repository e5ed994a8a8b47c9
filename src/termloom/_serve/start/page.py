"""The start page's HTML and scripts. It shares the report's styles and some of its modules."""

from __future__ import annotations

import base64
import hashlib
import json
import re
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent.parent
_OWN, _REPORT = Path(__file__).parent / "assets", _PACKAGE / "_report" / "assets"
_STYLES = (
    *(_REPORT / "styles" / f"{name}.css" for name in ("colours", "page", "controls", "tables", "narrow")),
    _OWN / "start.css",
)


@cache
def modules() -> dict[str, Path]:
    """Each script by its address. These follow the package's layout, so that relative imports hold."""
    paths = [*_OWN.glob("*.js"), *_REPORT.rglob("*.js")]
    return {f"/modules/{path.relative_to(_PACKAGE).as_posix()}": path for path in paths}


def page(query: str) -> str:
    """An import can send no header, so a map adds the page's own `query`, with its token, to each module's address."""
    imports = json.dumps({"imports": {address: f"{address}?{query}" for address in modules()}})
    parts = {
        "digest": base64.b64encode(hashlib.sha256(imports.encode()).digest()).decode(),
        "imports": imports,
        "query": query,
        "style": "".join(path.read_text("utf-8") for path in _STYLES),
    }
    return re.sub(r"\{\{(\w+)\}\}", lambda found: parts[found[1]], (_OWN / "page.html").read_text("utf-8"))

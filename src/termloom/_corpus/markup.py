"""The text inside table cells that hold HTML, RTF or escapes."""

from __future__ import annotations

import html
import re
from html.entities import html5

from termloom._corpus.rtf import rtf_text
from termloom._corpus.web_page import html_text

_KNOWN_TAG = (
    r"(?:html|body|p|div|span|font|b|i|u|em|strong|sub|sup|a|h[1-6]|ul|ol|li|table|tr|td|pre"
    r"|del|ins|strike|label|input|select|textarea)"
)
# "<b>" alone may be a placeholder or a comparison, so a closing tag, a break or an attribute must show.
_HTML = re.compile(rf"</{_KNOWN_TAG}>|<(?:br|p) ?/?>|<(?:{_KNOWN_TAG}|br) +[a-z-]+=[\"']", re.IGNORECASE)
_LINE_TAG = re.compile(r"<(?:br|p|div|li|tr|h[1-6])\b", re.IGNORECASE)
_BREAK_AT_LINE_END = re.compile(r"<br ?/?>\r?\n", re.IGNORECASE)
_ENTITY = re.compile(r"&(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|\w{2,31};)")

# How database dumps, HL7 messages and spreadsheet libraries spell white space.
_ESCAPES = {r"\r\n": "\n", r"\n": "\n", r"\r": "\n", r"\t": "\t", "\\\\": "\\", "\\.br\\": "\n"}
_WINDOWS_PATH = r"\b[C-H]:\\(?!n[^a-z]|r\\n)\S*"  # C:\notes\new
_ESCAPE = re.compile("|".join([_WINDOWS_PATH, *map(re.escape, _ESCAPES)]))


def cell_text(cell: str, place: str) -> str:
    """A cell as its writer saw it: without RTF, HTML, entities or escaped line breaks. Most cells stay as they are."""
    if cell.lstrip().startswith("{\\rtf"):
        return rtf_text(cell, place)
    text = cell.replace("_x000D_", "")
    # Where line breaks were escaped, no real ones are left.
    if ("\\n" in text or "\\.br\\" in text) and "\n" not in text.strip():
        text = _ESCAPE.sub(lambda escape: _ESCAPES.get(escape[0], escape[0]), text)
    if not _HTML.search(text):
        text = _ENTITY.sub(_character, text)
    if _HTML.search(text):  # also when the tags themselves were written as entities
        # A page's line breaks are its tags. A plain note with a tag or two in it keeps its own as well.
        is_page = text.lstrip().startswith("<") and _LINE_TAG.search(text)
        text = html_text(_BREAK_AT_LINE_END.sub("<br>", text), place, keep_lines=not is_page)
    return text


def _character(entity: re.Match[str]) -> str:
    known = entity[1].startswith("#") or entity[1] in html5
    return html.unescape(entity[0]).replace("\xa0", " ") if known else entity[0]

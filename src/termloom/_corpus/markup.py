"""The text inside HTML and RTF, and inside table cells that hold them."""

from __future__ import annotations

import html
import re
from html.entities import html5
from typing import Any

from termloom._corpus.guards import check_html, check_rtf
from termloom._corpus.records import Unreadable

_UNSEEN = frozenset(["head", "script", "style", "template", "noscript", "svg"])
_PARAGRAPHS = frozenset("p h1 h2 h3 h4 h5 h6 table ul ol dl pre blockquote hr section article".split())
_LINES = frozenset("div li tr dt dd caption header footer address center fieldset legend figcaption".split())
CELL_BREAK = " | "  # between the cells of a table's row, so that no phrase runs from one into the next

_KNOWN_TAG = r"(?:html|body|p|div|span|font|b|i|u|em|strong|sub|sup|a|h[1-6]|ul|ol|li|table|tr|td|pre)"
# "<b>" alone may be a placeholder or a comparison, so a closing tag, a break or an attribute must show.
_HTML = re.compile(rf"</{_KNOWN_TAG}>|<(?:br|p) ?/?>|<(?:{_KNOWN_TAG}|br) +[a-z-]+=[\"']", re.IGNORECASE)
_LINE_TAG = re.compile(r"<(?:br|p|div|li|tr|h[1-6])\b", re.IGNORECASE)
_BREAK_AT_LINE_END = re.compile(r"<br ?/?>\r?\n", re.IGNORECASE)
_LESS_THAN = re.compile(r"<(?![!?]|/?[A-Za-z][^<>]*>)")  # "size<normal" opens no tag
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


def rtf_text(source: str, name: str) -> str:
    """The text of an RTF document. Raises Unreadable if it is cut short or malformed."""
    from striprtf.striprtf import rtf_to_text

    check_rtf(source, name)
    damaged = Unreadable(f"{name} is damaged or incomplete RTF. Save it again.")
    if not source.rstrip("\0\x1a \t\r\n").endswith("}"):
        raise damaged
    try:
        text: str = rtf_to_text(source, errors="replace")
    except (ValueError, TypeError, LookupError, OverflowError):
        raise damaged from None
    return text.replace("\xa0", " ").strip()


def html_text(source: str, name: str = "A note's HTML", keep_lines: bool = False) -> str:
    """The text that a browser would show. `keep_lines` keeps the source's own line breaks, as <pre> does."""
    from selectolax.lexbor import LexborHTMLParser

    check_html(source, name)
    page = _Page()
    # Nodes still to visit, last first, each with whether it is being left and whether its line breaks count.
    pending: list[tuple[Any, bool, bool]] = [(LexborHTMLParser(_LESS_THAN.sub("&lt;", source)).body, False, keep_lines)]
    while pending:
        node, leaving, verbatim = pending.pop()
        if node is None or node.tag in _UNSEEN:
            continue
        if node.tag == "-text":
            page.write(node.text_content, verbatim)
            continue
        if node.tag in _PARAGRAPHS:
            page.part("\n\n")
        elif node.tag in _LINES:
            page.part("\n")
        elif node.tag in ("td", "th"):
            page.part(CELL_BREAK)
        elif node.tag == "br" and not leaving:
            page.break_line()
        if not leaving:
            verbatim = verbatim or node.tag == "pre" or "white-space:pre" in _style(node)
            pending.append((node, True, verbatim))
            pending += [(child, False, verbatim) for child in reversed(list(node.iter(include_text=True)))]
    return page.text()


def _style(node: Any) -> str:
    return (node.attributes.get("style") or "").replace(" ", "") if node.is_element_node else ""


class _Page:
    """Text, with only the strongest of the gaps that fall between two pieces of it."""

    _GAPS = ("", " ", CELL_BREAK, "\n", "\n\n")

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._gap = ""

    def part(self, gap: str) -> None:
        self._gap = max(self._gap, gap, key=self._GAPS.index)

    def break_line(self) -> None:
        self.part("\n\n" if "\n" in self._gap else "\n")

    def write(self, text: str, verbatim: bool) -> None:
        words = text.replace("\xa0", " ") if verbatim else " ".join(text.split())
        if text[:1].isspace() and not verbatim:
            self.part(" ")
        if words:
            self._pieces += [self._gap, words]
            self._gap = " " if text[-1].isspace() and not verbatim else ""

    def text(self) -> str:
        return "".join(self._pieces[1:]).strip()

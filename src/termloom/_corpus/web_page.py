"""The text that a browser shows for HTML."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from typing import Any

from termloom._corpus.flow import BOXES, WIDEST_SPAN, Flow
from termloom._corpus.guards import check_html
from termloom._corpus.symbols import list_marker, shown

_UNSEEN = frozenset(
    "head title script style template noscript svg del s strike datalist button iframe audio video rt rp".split()
)
_PARAGRAPHS = frozenset("p h1 h2 h3 h4 h5 h6 ul ol dl pre blockquote hr section article fieldset".split())
_LINES = frozenset(
    "div li dt dd caption header footer address center legend figcaption figure form main nav aside details "
    "summary".split()
)
_NO_VALUE = frozenset("hidden password submit reset button image file color range".split())
_OPENING = re.compile(r"<(?![!?]|/[A-Za-z][^<>]*>)(?:([A-Za-z][\w:-]*+)([^<>]*+)>)?")
_CLOSING = re.compile(r"</([A-Za-z][\w:-]*)")
# Elements that have no closing tag, or whose writers often leave it out.
_LEFT_OPEN = (_UNSEEN | _PARAGRAPHS | _LINES) | frozenset(
    "html body meta link base br wbr img input col colgroup area embed param source track table thead tbody tfoot tr "
    "td th select option optgroup a b i u em strong font span sub sup small big label nobr".split()
)
_FLAGS = frozenset("checked selected disabled hidden multiple open nowrap border noshade compact readonly".split())
_SPACE = re.compile(r"[ \t\r\n\f]+")
_CSS_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_CSS_PIECE = re.compile(r"([^{}]*+)([{}]|\Z)")
_DECLARATION = re.compile(
    r"(?<![\w-])(display|visibility|opacity|font-size|font-family|white-space|text-decoration|mso-hide|mso-list)"
    r"(?:-line)?\s*:([^;]*)"
)
_ZERO = re.compile(r"0+(?:\.0*)?(?:[a-z]+|%)?")
_MOST_RULES = 2000  # each is a search of the page


def html_text(source: str, name: str = "A note's HTML", keep_lines: bool = False) -> str:
    """The text that a browser would show. `keep_lines` keeps the source's own line breaks, as <pre> does."""
    from selectolax.lexbor import LexborHTMLParser

    check_html(source, name)
    tree = LexborHTMLParser(_with_comparisons_escaped(source))
    styles, page = _style_sheets(tree), _Writer()
    # Nodes still to visit, last first, each with what it inherits and whether it is being left.
    pending: list[tuple[Any, _Place, bool]] = [(tree.body, _Place(page, verbatim=keep_lines), False)]
    while pending:
        node, place, leaving = pending.pop()
        if node is None or node.tag in _UNSEEN:
            continue
        if leaving:
            _leave(node, place)
        elif node.tag == "-text":
            if not (place.invisible or place.sizeless):
                place.writer.write(shown(node.text_content, place.font), place.verbatim)
        elif node.is_element_node:
            style = styles.get(node.mem_id, {}) | _declarations(node.attributes.get("style") or "")
            if not _is_hidden(node, style) and (inner := _enter(node, place, style)):
                pending.append((node, inner, True))
                pending += [(child, inner, False) for child in reversed(list(node.iter(include_text=True)))]
    return page.finished().text()


def _with_comparisons_escaped(source: str) -> str:
    """Notes are put into HTML unescaped, and a parser would take "Na <normal but K >5" to hold a tag."""
    closed = {name.lower() for name in _CLOSING.findall(source)}

    def escaped(opening: re.Match[str]) -> str:
        name, rest = (opening[1] or "").lower(), opening[2] or ""
        is_element = name in closed or name in _LEFT_OPEN or ":" in name[:-1] or rest.endswith("/")
        has_attributes = "=" in rest or _FLAGS.issuperset(rest.lower().rstrip("/").split())
        is_plainly_tag = '="' in rest or (name in closed and len(name) > 1)
        return opening[0] if is_plainly_tag or (is_element and has_attributes) else "&lt;" + opening[0][1:]

    return _OPENING.sub(escaped, source)


class _Writer:
    """The page or a cell, with its open paragraph."""

    def __init__(self) -> None:
        self.flow = Flow()
        self.marker, self.level = "", 0
        self._line: list[str] = []

    def write(self, text: str, verbatim: bool = False) -> None:
        if not verbatim:
            text = _SPACE.sub(" ", text)
            if not self._line or self._line[-1][-1] in " \n":
                text = text.lstrip(" ")
        if text:
            self._line.append(text)

    def end_line(self, gap: bool = False) -> None:
        text, self._line = "".join(self._line), []
        if text.startswith("\n"):
            self.flow.gap()
        if text.strip():
            self.flow.paragraph(text, self.marker, self.level)
            self.marker = ""
        if gap or text.endswith("\n\n") or (text and not text.strip()):
            self.flow.gap()

    def finished(self) -> Flow:
        self.end_line()
        return self.flow


@dataclass
class _Table:
    rows: list[list[Flow | None]] = field(default_factory=list)
    taken: dict[int, int] = field(default_factory=dict)  # by column, the last row that a cell above reaches down to

    def add(self, cell: Flow, columns: int, rows: int) -> None:
        row = self.rows[-1]
        while self.taken.get(len(row), 0) >= len(self.rows):
            row.append(Flow())
        self.taken |= dict.fromkeys(range(len(row), len(row) + columns), len(self.rows) + rows - 1)
        row += [cell, *[None] * (columns - 1)]


@dataclass
class _List:
    number: int | None  # the next item's, or None for bullets
    level: int


@dataclass
class _Place:
    """What an element hands down to those within it."""

    writer: _Writer
    verbatim: bool = False
    invisible: bool = False
    sizeless: bool = False
    font: str = ""
    table: _Table | None = None
    items: _List | None = None
    in_item: bool = False
    is_block: bool = False


def _enter(node: Any, outer: _Place, style: dict[str, str]) -> _Place | None:
    """Returns None for an element that has been written whole."""
    tag, attributes, writer = node.tag, node.attributes, outer.writer
    if tag in ("input", "select", "textarea"):
        if not outer.invisible:
            writer.write(" ")
            writer.write(_value(node), verbatim=tag == "textarea")
            writer.write(" ")
        return None
    if tag == "br":
        writer.write("\n", verbatim=True)
        return None
    place = replace(outer, font=style.get("font-family") or attributes.get("face") or outer.font)
    if style.get("mso-list") == "ignore":  # Word writes a list as paragraphs, each with its bullet in such a span
        writer.marker, writer.level = list_marker(node.text()), 0
        return None
    place.verbatim |= tag == "pre" or style.get("white-space", "").startswith("pre")
    if "visibility" in style:
        place.invisible = style["visibility"] in ("hidden", "collapse")
    if "font-size" in style:
        place.sizeless = bool(_ZERO.fullmatch(style["font-size"]))
    display = style.get("display", "block" if tag in _PARAGRAPHS or tag in _LINES else "inline")
    place.is_block = not display.startswith("inline") and tag not in ("td", "th")
    if place.is_block:
        _part(tag, place)
    if tag == "table":
        writer.end_line(gap=True)
        place.table = _Table()
    elif tag == "tr" and place.table:
        place.table.rows.append([])
    elif tag in ("td", "th") and place.table and place.table.rows:
        place.writer, place.items, place.in_item = _Writer(), None, False
        columns = min(_number(attributes.get("colspan")), WIDEST_SPAN)
        place.table.add(place.writer.flow, max(columns, 1), _number(attributes.get("rowspan")))
    elif tag in ("ul", "ol"):
        level = outer.items.level + 1 if outer.items else 0
        place.items = _List(_number(attributes.get("start")) if tag == "ol" else None, level)
    elif tag == "li":
        items, place.in_item = place.items or _List(None, 0), True
        writer.marker, writer.level = "-" if items.number is None else f"{items.number}.", items.level
        if items.number is not None:
            items.number += 1
    elif tag == "sup" and node.child is not None and (node.child.text_content or "")[:1].isdigit():
        writer.write("^")  # a raised number must not join the one before it: 10^9 is not 109
    return place


def _part(tag: str, place: _Place) -> None:
    if place.in_item and tag in ("p", "div"):
        place.writer.write("\n", verbatim=True)
    else:
        place.writer.end_line(gap=tag in _PARAGRAPHS)


def _leave(node: Any, place: _Place) -> None:
    if node.tag == "table" and place.table:
        place.writer.end_line()
        place.writer.flow.table(place.table.rows, node.attributes.get("role") in ("presentation", "none"))
    elif node.tag in ("td", "th"):
        place.writer.end_line()
    elif place.is_block:
        _part(node.tag, place)
    if node.tag == "li":
        place.writer.marker = ""


def _number(text: str | None) -> int:
    return int(text) if text and re.fullmatch(r"\d{1,9}", text) else 1


def _value(field: Any) -> str:
    """What a form's field shows, without the prompt that an unfilled one has."""
    attributes = field.attributes
    if field.tag == "textarea":
        return str(field.text()).strip()
    if field.tag == "select":
        options = field.css("option")
        chosen = [option for option in options if "selected" in option.attributes]
        if "multiple" not in attributes:
            chosen = chosen[-1:] or options[: _number(attributes.get("size")) <= 1]
        answers = [one for one in chosen if one.attributes.get("value", True) and "disabled" not in one.attributes]
        return ", ".join(one.attributes.get("label") or one.text().strip() for one in answers)
    kind = (attributes.get("type") or "").lower()
    if kind in ("checkbox", "radio"):
        return BOXES["checked" in attributes]
    return "" if kind in _NO_VALUE else attributes.get("value") or ""


def _is_hidden(node: Any, style: dict[str, str]) -> bool:
    return (
        "hidden" in node.attributes
        or (node.tag == "dialog" and "open" not in node.attributes)
        or style.get("display") == "none"
        or style.get("mso-hide") == "all"
        or "line-through" in style.get("text-decoration", "")
        or bool(_ZERO.fullmatch(style.get("opacity", "")))
    ) and not (node.tag == "body" or _is_restyled_box(node))  # a script shows such a body once it has loaded


def _is_restyled_box(node: Any) -> bool:
    """Pages hide a box to draw a prettier one, which shows the same state."""
    return bool(node.tag == "input" and node.attributes.get("type") in ("checkbox", "radio"))


def _declarations(css: str) -> dict[str, str]:
    return {name: value.replace("!important", "").strip() for name, value in _DECLARATION.findall(css.lower())}


def _style_sheets(tree: Any) -> dict[int, dict[str, str]]:
    """By element, what the page's own rules say of it. Rules under @media and the like are passed over."""
    from selectolax.lexbor import SelectolaxError

    rules: list[tuple[str, dict[str, str]]] = []
    for sheet in tree.css("style"):
        if (sheet.attributes.get("media") or "").lower() == "print":
            continue
        heads: list[str] = []
        for text, brace in _CSS_PIECE.findall(_CSS_COMMENT.sub("", sheet.text())):
            if brace == "{":
                heads.append(text.rpartition(";")[2].strip())
            elif heads:
                head = heads.pop()
                if heads in ([], ["@media screen"], ["@media all"]) and (declared := _declarations(text)):
                    rules += [(selector, declared) for selector in head.split(",") if not head.startswith("@")]
    styles: dict[int, dict[str, str]] = {}
    for selector, declared in sorted(rules[:_MOST_RULES], key=lambda rule: (rule[0].count("#"), rule[0].count("."))):
        try:
            nodes = tree.css(selector)
        except SelectolaxError:  # a browser too passes over a selector that it does not know
            continue
        for node in nodes:
            styles.setdefault(node.mem_id, {}).update(declared)
    return styles

"""The text of an RTF document, by version 1.9.1 of its specification.

The libraries that strip RTF keep no character formatting, so they cannot tell what is hidden, deleted or a symbol.
"""

from __future__ import annotations

import codecs
import re
from collections import defaultdict
from copy import copy
from dataclasses import dataclass, field

from termloom._corpus.flow import BOXES, Flow, with_margins
from termloom._corpus.guards import check_rtf
from termloom._corpus.records import Unreadable
from termloom._corpus.symbols import is_symbol_font, list_marker, shown

_TOKEN = re.compile(r"\\([a-zA-Z]+)(-?\d{1,10})? ?|((?:\\'[0-9a-fA-F]{2}|[^\\{}])++)|\\(.)|([{}])", re.DOTALL)
_BYTE = re.compile(r"\\'(..)")
_CHARACTERS = {
    "line": "\n",
    "tab": "\t",
    "emdash": "—",
    "endash": "–",
    "bullet": "•",
    "lquote": "‘",
    "rquote": "’",
    "ldblquote": "“",
    "rdblquote": "”",
    "_": "-",
    "\\": "\\",
    "{": "{",
    "}": "}",
    **dict.fromkeys(["~", "emspace", "enspace", "qmspace", "page", "column"], " "),
    **dict.fromkeys(["pmartabql", "pmartabqc", "pmartabqr", "pindtabql", "pindtabqc", "pindtabqr"], "\t"),
}
_UNSEEN = frozenset(
    "colortbl stylesheet info pict objdata sp shprslt nonshppict nonesttables annotation xe tc txe filetbl "
    "listtable listoverridetable revtbl pn ftnsep ftnsepc aftnsep aftnsepc".split()
)
# A group that opens with \* is for readers that know it. These hold text, or what stands for it.
_KNOWN = frozenset("shpinst do fldinst formfield ffl nesttableprops footnote".split())
_MARGINS = frozenset(kind + pages for kind in ("header", "footer") for pages in ("", "l", "r", "f"))
_HIDING = frozenset(["v", "deleted", "strike", "striked", "mvfrom"])
_CODE_PAGES = {77: 10000, 128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255}
_CODE_PAGES |= {178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250}
_SYMBOL_FIELD = re.compile(r'\s*SYMBOL\s+(\d{1,4})\b(?:.*?\\f\s*"([^"]*)")?')
_PLACEHOLDER_STYLE = re.compile(r"\\cs(\d{1,5})\b[^{};]{0,400}Placeholder Text;")
_NO_RESULT = 25  # the value of \ffres in a field that still has its default
_DEEPEST_TABLE = 32


def rtf_text(source: str, name: str) -> str:
    """The text of an RTF document. Raises Unreadable if it is cut short or malformed."""
    check_rtf(source, name)
    damaged = Unreadable(f"{name} is damaged or incomplete RTF. Save it again.")
    if not source.rstrip("\0\x1a \t\r\n").endswith("}"):
        raise damaged
    try:
        text = _Reader().read(source)
    except (ValueError, LookupError, OverflowError):
        raise damaged from None
    # A character past U+FFFF is written as two halves.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


@dataclass
class _Table:
    rows: list[list[Flow | None]] = field(default_factory=list)
    row: list[Flow | None] = field(default_factory=list)
    cell: Flow = field(default_factory=Flow)


class _Story:
    """The body, a text box, a note or a header, with its open paragraph and its open tables, outermost first."""

    def __init__(self) -> None:
        self.line: list[str] = []
        self.label: list[str] = []  # the open paragraph's bullet or number
        self.boxes: list[_Story] = []
        self._flow = Flow()
        self._tables: list[_Table] = []

    def flow_at(self, depth: int) -> Flow:
        """Where a paragraph goes that lies within so many tables. Deeper tables end here."""
        while len(self._tables) > depth:
            self.end_row(len(self._tables))
            table = self._tables.pop()
            outer = self.flow_at(len(self._tables))
            outer.table(table.rows)
            outer.include(table.cell)
        self._tables += [_Table() for _ in range(depth - len(self._tables))]
        return self._tables[-1].cell if depth else self._flow

    def end_paragraph(self, state: _State, depth: int) -> None:
        flow, label = self.flow_at(depth), "".join(self.label).strip()
        if state.space_before:
            flow.gap()
        flow.paragraph("".join(self.line), list_marker(label) if label else "", state.level)
        if state.space_after:
            flow.gap()
        for box in self.boxes:
            flow.include(box.finished())
        self.line, self.label, self.boxes = [], [], []

    def end_cell(self, state: _State, depth: int) -> None:
        self.end_paragraph(state, depth)
        table = self._tables[-1]
        table.row.append(table.cell)
        table.cell = Flow()

    def end_row(self, depth: int) -> None:
        if depth <= len(self._tables) and (table := self._tables[depth - 1]).row:
            table.rows.append(table.row)
            table.row = []

    def finished(self) -> Flow:
        self.end_paragraph(_State(self), 0)
        return self._flow


@dataclass
class _Field:
    code: list[str] = field(default_factory=list)
    entries: list[list[str]] = field(default_factory=list)
    numbers: dict[str, int] = field(default_factory=dict)

    def value(self) -> str | None:
        """What a box, a drop-down or a symbol shows. Other fields store their result as text."""
        code, result = "".join(self.code), self.numbers.get("ffres", _NO_RESULT)
        if result == _NO_RESULT:
            result = self.numbers.get("ffdefres", 0)
        if "FORMCHECKBOX" in code:
            return BOXES[bool(result)]
        if "FORMDROPDOWN" in code and 0 <= result < len(self.entries):
            return "".join(self.entries[result])
        symbol = _SYMBOL_FIELD.match(code)
        return shown(chr(int(symbol[1])), symbol[2] or "") if symbol else None


@dataclass
class _State:
    """What a group inherits, and what its end restores."""

    story: _Story
    sink: list[str] | None = None  # where text goes that is no part of the story, such as a font's name
    in_fonts: bool = False
    form: _Field | None = None
    font: int | None = None
    hidden: frozenset[str] = frozenset()
    raised: bool = False
    fallback: int = 1  # how many characters follow each \u for older readers
    depth: int = 0  # of tables
    level: int = 0
    space_before: bool = False
    space_after: bool = False


class _Reader:
    def __init__(self) -> None:
        self._state = _State(_Story())
        self._notes: list[_Story] = []
        self._margins: list[_Story] = []
        self._font_names: dict[int, list[str]] = defaultdict(list)
        self._font_pages: dict[int | None, int] = {}
        self._default_font, self._code_page = 0, 1252
        self._to_skip = 0
        self._placeholder: int | None = None  # the character style of an unfilled field's prompt
        self._in_row = False  # some writers leave out \intbl

    def read(self, source: str) -> str:
        body, position, starred = self._state.story, 0, False
        if style := _PLACEHOLDER_STYLE.search(source):
            self._placeholder = int(style[1])
        outer: list[_State] = []
        unseen_from = 0  # the depth of the group that is being passed over
        while token := _TOKEN.search(source, position):
            word, number, text, symbol, brace = token.groups()
            position = token.end()
            if brace == "{":
                outer.append(self._state)
                self._state = copy(self._state)
            elif brace and outer:
                closed, self._state, self._to_skip = self._state, outer.pop(), 0
                if closed.form and closed.form is not self._state.form and not self._state.hidden:
                    self._write(closed.form.value() or "")
                if len(outer) < unseen_from:
                    unseen_from = 0
            elif word == "bin":
                position += max(int(number or 0), 0)
            elif unseen_from:
                continue
            elif text:
                self._text(text)
            elif word in _UNSEEN or (starred and word not in _KNOWN):
                unseen_from = len(outer)
            elif word or symbol:
                self._control(word or symbol, int(number) if number else None)
            starred = symbol == "*"
        flow = body.finished()
        for note in self._notes:
            flow.include(note.finished())
        return with_margins(flow.text(), [margin.finished().text() for margin in self._margins])

    def _font(self) -> str:
        number = self._default_font if self._state.font is None else self._state.font
        return "" if self._state.in_fonts else "".join(self._font_names[number][:4]).partition(";")[0]

    def _text(self, raw: str) -> None:
        raw = raw.replace("\r", "").replace("\n", "").replace("\0", "")
        text = _BYTE.sub(lambda byte: chr(int(byte[1], 16)), raw)
        text, self._to_skip = text[self._to_skip :], max(self._to_skip - len(text), 0)
        if is_symbol_font(font := self._font()):
            text = shown(text, font)
        elif "\\'" in raw:
            page = self._font_pages.get(self._state.font, self._code_page)
            codec = codecs.lookup({10000: "mac_roman", 65001: "utf-8", 0: "cp1252"}.get(page, f"cp{page}")).name
            text = re.sub("[\0-\xff]+", lambda run: run[0].encode("latin-1").decode(codec, "replace"), text)
        # A raised number must not join the one before it: 10^9 is not 109.
        self._write("^" + text if self._state.raised and text[:1].isdigit() else text)

    def _write(self, text: str) -> None:
        if self._state.sink is not None:
            self._state.sink.append(text)
        elif not self._state.hidden:
            self._state.story.line.append(text)

    def _control(self, word: str, number: int | None) -> None:
        state = self._state
        if word in _CHARACTERS:
            self._write(_CHARACTERS[word])
        elif word == "u" and number is not None:
            self._write(shown(chr(number & 0xFFFF), self._font(), private_only=True))
            self._to_skip = state.fallback
        elif word in _HIDING:
            state.hidden = state.hidden - {word} if number == 0 else state.hidden | {word}
        elif word == "cs":
            state.hidden = state.hidden | {word} if number == self._placeholder else state.hidden - {word}
        elif word == "plain":
            state.font, state.hidden, state.raised = None, frozenset(), False
        elif word in ("super", "nosupersub", "sub"):
            state.raised = word == "super" and number != 0
        else:
            self._encoding(word, number or 0)
            self._layout(word, number or 0)
            self._destination(word, number or 0)

    def _encoding(self, word: str, number: int) -> None:
        state = self._state
        if word == "f":
            state.font = number
            if state.in_fonts:
                state.sink = self._font_names[number]
        elif word == "fcharset" and number in _CODE_PAGES:
            self._font_pages[state.font] = _CODE_PAGES[number]
        elif word == "deff":
            self._default_font = number
        elif word in ("ansicpg", "mac", "pc", "pca"):
            self._code_page = {"mac": 10000, "pc": 437, "pca": 850}.get(word, number)
        elif word == "uc":
            state.fallback = max(number, 0)

    def _layout(self, word: str, number: int) -> None:
        state, story = self._state, self._state.story
        if state.sink is not None:
            return
        if word in ("par", "sect", "\n", "\r") and not state.hidden & {"v", "deleted"}:
            story.end_paragraph(state, state.depth or int(self._in_row))
        elif word == "pard":
            state.depth = state.level = 0
            state.space_before = state.space_after = False
        elif word in ("intbl", "itap"):
            state.depth = max(state.depth, 1) if word == "intbl" else min(max(number, 0), _DEEPEST_TABLE)
        elif word in ("cell", "nestcell"):
            story.end_cell(state, 1 if word == "cell" else max(state.depth, 2))
            self._in_row = True
        elif word in ("row", "nestrow"):
            story.end_row(1 if word == "row" else max(state.depth, 2))
            self._in_row = word == "nestrow"
        elif word == "ilvl":
            state.level = number
        elif word == "sb":
            state.space_before = number > 0
        elif word == "sa":
            state.space_after = number > 0

    def _destination(self, word: str, number: int) -> None:
        state = self._state
        if word == "fonttbl":
            state.in_fonts, state.sink = True, []
        elif word in ("listtext", "pntext"):
            state.sink = state.story.label
        elif word in ("shptxt", "dptxbxtext", "footnote") or word in _MARGINS:
            story = _Story()
            if not state.hidden:
                stories = (
                    self._margins if word in _MARGINS else self._notes if word == "footnote" else state.story.boxes
                )
                stories.append(story)
            self._state = _State(story, font=state.font, fallback=state.fallback, form=state.form)
        elif word == "field":
            state.form = _Field()
        elif state.form is None:
            return
        elif word == "fldinst":
            state.sink = state.form.code
        elif word == "ffl":
            state.sink = []
            state.form.entries.append(state.sink)
        elif word in ("ffres", "ffdefres"):
            state.form.numbers[word] = number
        elif word == "fldrslt" and state.form.value() is not None:
            state.sink = []

"""The text of a Word document, as ECMA-376 describes its parts."""

from __future__ import annotations

import io
import posixpath
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from termloom._corpus.files import File
from termloom._corpus.flow import BOXES, WIDEST_SPAN, Flow, with_margins
from termloom._corpus.guards import DEEPEST_XML, check_word, too_deep
from termloom._corpus.records import LARGEST_DOCUMENT, Log, Unreadable
from termloom._corpus.symbols import list_marker, shown
from termloom._errors import TermloomError

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Tracked deletions, a text box's second copy for old versions of Word, phonetic guides, and formatting.
_UNSEEN = frozenset(["del", "moveFrom", "Fallback", "rt", "pPr", "rPr", "sdtPr", "sectPr"])
_HIDING = ("vanish", "strike", "dstrike")
_OFF = ("0", "false", "off")
_HALF_A_PAGE = 40 * 914_400**2  # 40 square inches, in the unit of drawings
_STAMP_WORDS = 12

# A style's or an element's formatting: the attributes of each property, by their names without a namespace.
_Format = dict[str, dict[str, str]]


def word_text(file: File, log: Log) -> str:
    """The body with its tables and text boxes, then notes, headers and footers. Tracked changes count as accepted."""
    content = file.read_bytes(LARGEST_DOCUMENT)
    try:
        file.check_archive(content, LARGEST_DOCUMENT)
        check_word(content, file.name)
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            [main] = _links(archive, "")["officeDocument"]
            links = _links(archive, main)
            document = _part(archive, main)
            kinds = ("styles", "numbering", "footnotes", "endnotes", "header", "footer")
            parts = {kind: [_part(archive, name) for name in links.get(kind, [])] for kind in kinds}
        if _tag(document) != "document":
            raise ValueError
        reader = _Reader(parts["styles"], parts["numbering"])
        body = reader.flow(document)
        for notes in parts["footnotes"] + parts["endnotes"]:
            for note in notes.iterchildren("{*}*"):
                if (_tag(note), _attributes(note).get("id")) in reader.cited:
                    body.include(reader.flow(note))
        margins = [reader.flow(part).text() for part in parts["header"] + parts["footer"]]
    except TermloomError:
        raise
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        if "Excessive depth" in str(error):
            raise too_deep(file.name, DEEPEST_XML) from None
        raise Unreadable(f"{file.name} is damaged or no Word document. Save it again as .docx or plain text.") from None
    text = body.text()
    if "image" in links and (not text or (len(text.split()) < _STAMP_WORDS and _has_large_drawing(document))):
        raise Unreadable(f"{file.name} is a scan, or only pictures. Put it through OCR first.", "scans without text")
    if "aFChunk" in links:
        log.skip("pages embedded in Word files, until Word saves them again", file.name, len(links["aFChunk"]))
    return with_margins(text, margins)


def _part(archive: zipfile.ZipFile, name: str) -> Any:
    from lxml import etree

    return etree.fromstring(archive.read(name), etree.XMLParser(resolve_entities=False))


def _links(archive: zipfile.ZipFile, source: str) -> dict[str, list[str]]:
    """The names of the parts that `source` refers to, by their kind."""
    folder, name = posixpath.split(source)
    listing = posixpath.join(folder, "_rels", f"{name}.rels")
    links: dict[str, dict[str, None]] = {}
    if listing in archive.namelist():
        for link in _part(archive, listing).iterchildren("{*}Relationship"):
            if link.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join(folder, unquote(link.attrib["Target"]))).lstrip("/")
                links.setdefault(link.attrib["Type"].rpartition("/")[2], {})[target] = None
    return {kind: list(names) for kind, names in links.items()}


def _has_large_drawing(document: Any) -> bool:
    return any(
        float(size.get("cx", 0)) * float(size.get("cy", 0)) > _HALF_A_PAGE for size in document.iter("{*}extent")
    )


# Names are matched without their namespace, which differs between the transitional and the strict form of the format.
def _tag(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _attributes(element: Any) -> dict[str, str]:
    return {name.rpartition("}")[2]: value for name, value in element.items()}


def _format(element: Any) -> _Format:
    if element is None:
        return {}
    properties = [*element.iterchildren("{*}*"), *element.iterfind("{*}numPr/{*}*")]
    return {_tag(child): _attributes(child) for child in properties}


def _merged(*formats: _Format) -> _Format:
    merged: _Format = {}
    for one in formats:
        for name, attributes in one.items():
            merged[name] = {**merged.get(name, {}), "val": "", **attributes}
    return merged


def _value(properties: _Format, name: str, default: str = "") -> str:
    return properties.get(name, {}).get("val") or default


def _is_on(properties: _Format, name: str) -> bool:
    return name in properties and _value(properties, name) not in _OFF


def _font(properties: _Format) -> str:
    fonts = properties.get("rFonts", {})
    return fonts.get("ascii") or fonts.get("hAnsi", "")


def _within(parent: Any, tag: str) -> Iterator[Any]:
    """A table's rows or a row's cells, which content controls may wrap."""
    for child in parent.iterchildren("{*}*"):
        if _tag(child) == tag:
            yield child
        elif _tag(child) not in _UNSEEN:
            yield from _within(child, tag)


@dataclass
class _Field:
    in_code: bool = True  # between its start and its result, where the instruction stands
    has_value: bool = False  # a box or a drop-down, whose result is not stored as text


class _Reader:
    """Walks a document's parts with its styles and lists at hand."""

    def __init__(self, styles: list[Any], numbering: list[Any]) -> None:
        self.cited: set[tuple[str, str | None]] = set()  # the footnotes and endnotes that visible text refers to
        self._styles: dict[str, Any] = {}
        self._defaults: dict[str, _Format] = {"pPr": {}, "rPr": {}}
        self._normal = ""
        for part in styles:
            self._defaults = {kind: _format(part.find(f"{{*}}docDefaults/*/{{*}}{kind}")) for kind in self._defaults}
            for style in part.iterchildren("{*}style"):
                about = _attributes(style)
                self._styles[about.get("styleId", "")] = style
                if about.get("type") == "paragraph" and about.get("default", "0") not in _OFF:
                    self._normal = about.get("styleId", "")
        self._levels: dict[tuple[str, str], Any] = {}
        for part in numbering:
            schemes = {_attributes(one).get("abstractNumId"): one for one in part.iterchildren("{*}abstractNum")}
            for used in part.iterchildren("{*}num"):
                scheme = schemes.get(_value(_format(used), "abstractNumId"), used)
                for level in [*scheme.iter("{*}lvl"), *used.iter("{*}lvl")]:
                    self._levels[_attributes(used).get("numId", ""), _attributes(level).get("ilvl", "0")] = level
        self._resolved: dict[tuple[str, str], _Format] = {}
        self._counts: Counter[tuple[str, int]] = Counter()
        self._fields: list[_Field] = []
        self._last_style = ""

    def flow(self, parent: Any) -> Flow:
        flow, line = Flow(), list[str]()
        outer, self._fields = self._fields, []
        self._blocks(parent, flow, line)
        self._fields = outer
        flow.paragraph("".join(line))
        return flow

    def _style(self, name: str, kind: str) -> _Format:
        if (name, kind) not in self._resolved:
            chain: dict[str, _Format] = {}
            parent = name
            while parent in self._styles and parent not in chain:
                chain[parent] = _format(self._styles[parent].find(f"{{*}}{kind}"))
                parent = _value(_format(self._styles[parent]), "basedOn")
            self._resolved[name, kind] = _merged(*reversed(chain.values()))
        return self._resolved[name, kind]

    def _children(self, parent: Any) -> Iterator[tuple[str, Any]]:
        for child in parent.iterchildren("{*}*"):
            tag = _tag(child)
            if tag == "sdt":
                control = _format(child.find("{*}sdtPr"))
                if _is_on(control, "showingPlcHdr") and "checkbox" not in control:
                    continue
            if tag not in _UNSEEN:
                yield tag, child

    def _blocks(self, parent: Any, flow: Flow, line: list[str]) -> None:
        for tag, child in self._children(parent):
            if tag == "p":
                self._paragraph(child, flow, line)
            elif tag == "tbl":
                flow.paragraph("".join(line))
                line.clear()
                rows = [row for row in _within(child, "tr") if row.find("{*}trPr/{*}del") is None]
                flow.table([self._cells(row) for row in rows])
            else:
                self._blocks(child, flow, line)

    def _cells(self, row: Any) -> list[Flow | None]:
        skipped = int(_value(_format(row.find("{*}trPr")), "gridBefore", "0"))
        cells: list[Flow | None] = [None] * min(skipped, WIDEST_SPAN)
        for cell in _within(row, "tc"):
            span = int(_value(_format(cell.find("{*}tcPr")), "gridSpan", "1"))
            cells += [self.flow(cell), *[None] * min(span - 1, WIDEST_SPAN)]
        return cells

    def _paragraph(self, paragraph: Any, flow: Flow, line: list[str]) -> None:
        own = _format(paragraph.find("{*}pPr"))
        style = _value(own, "pStyle", self._normal)
        layout = _merged(self._defaults["pPr"], self._style(style, "pPr"), own)
        letters = _merged(self._defaults["rPr"], self._style(style, "rPr"))
        boxes: list[Flow] = []
        line += self._pieces(paragraph, letters, boxes)
        mark = _merged(letters, _format(paragraph.find("{*}pPr/{*}rPr")))
        # Where the paragraph's mark is deleted or hidden, its text runs on into the next.
        if not ("del" in mark or "moveFrom" in mark or _is_on(mark, "vanish")):
            spacing = layout.get("spacing", {})
            if spacing.get("before", "0") != "0" or style != self._last_style:
                flow.gap()
            text = "".join(line)
            marker, level = self._marker(layout) if text.strip() else ("", 0)
            flow.paragraph(text, *(("", 0) if "outlineLvl" in layout else (marker, level)))  # a numbered heading
            line.clear()
            if spacing.get("after", "0") != "0":
                flow.gap()
            self._last_style = style
        for box in boxes:
            flow.include(box)

    def _marker(self, layout: _Format) -> tuple[str, int]:
        number, depth = _value(layout, "numId", "0"), int(_value(layout, "ilvl", "0"))
        if number == "0":
            return "", 0
        level = self._levels.get((number, str(depth)))
        about = _format(level)
        if _value(about, "numFmt") == "none":
            return "", 0
        if _value(about, "numFmt", "bullet") == "bullet":
            font = "" if level is None else _font(_format(level.find("{*}rPr")))
            return list_marker(shown(_value(about, "lvlText"), font)), depth
        self._counts[number, depth] += 1
        for deeper in range(depth + 1, depth + 9):
            del self._counts[number, deeper]
        return f"{int(_value(about, 'start', '1')) + self._counts[number, depth] - 1}.", depth

    def _pieces(self, parent: Any, letters: _Format, boxes: list[Flow]) -> Iterator[str]:
        for tag, child in self._children(parent):
            if tag == "r":
                yield from self._run(child, letters, boxes)
            elif tag == "txbxContent":
                boxes.append(self.flow(child))
            elif tag == "sdt" and (box := child.find("{*}sdtPr/{*}checkbox")) is not None:
                if any(self._pieces(child, letters, boxes)):  # it may be hidden
                    yield BOXES[_is_on(_format(box), "checked")]
            else:
                yield from self._pieces(child, letters, boxes)

    def _run(self, run: Any, letters: _Format, boxes: list[Flow]) -> Iterator[str]:
        if own := _format(run.find("{*}rPr")):
            letters = _merged(letters, self._style(_value(own, "rStyle"), "rPr"), own)
        seen = _value(own, "rStyle") != "PlaceholderText" and not any(_is_on(letters, name) for name in _HIDING)
        for tag, child in self._children(run):
            if tag == "fldChar":
                value = self._field(child)
                yield value if seen else ""
            elif not seen or any(field.in_code or field.has_value for field in self._fields):
                continue
            elif tag == "t":
                text = child.text or ""
                # A raised number must not join the one before it: 10^9 is not 109.
                is_power = _value(letters, "vertAlign") == "superscript" and text[:1].isdigit()
                yield "^" * is_power + shown(text, _font(letters))
            elif tag == "sym":
                symbol = _attributes(child)
                yield shown(chr(int(symbol.get("char", "20"), 16) & 0xFFFF), symbol.get("font", ""))
            elif tag in _CHARACTERS:
                yield " " if _attributes(child).get("type") in ("page", "column") else _CHARACTERS[tag]
            elif tag in ("footnoteReference", "endnoteReference"):
                self.cited.add((tag.removesuffix("Reference"), _attributes(child).get("id")))
            else:
                yield from self._pieces(child, letters, boxes)

    def _field(self, mark: Any) -> str:
        """Follow a field's start, separator or end. The start of a box or a drop-down gives its value."""
        step, value = _attributes(mark).get("fldCharType"), ""
        if step == "begin":
            if (box := mark.find("{*}ffData/{*}checkBox")) is not None:
                state = _format(box)
                value = BOXES[_is_on(state, "checked" if "checked" in state else "default")]
            elif (menu := mark.find("{*}ffData/{*}ddList")) is not None:
                entries = dict(enumerate(_attributes(one).get("val", "") for one in menu.iterfind("{*}listEntry")))
                state = _format(menu)
                value = entries.get(int(_value(state, "result", _value(state, "default", "0"))), "")
            self._fields.append(_Field(has_value=bool(value)))
        elif self._fields and step == "separate":
            self._fields[-1].in_code = False
        elif self._fields:
            self._fields.pop()
        return value

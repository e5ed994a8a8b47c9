"""What the pages of a PDF show: words, form fields, rules and drawn boxes, each with its place."""

from __future__ import annotations

import ctypes
import math
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from termloom._corpus.files import File
from termloom._corpus.flow import BOXES, EMPTY_BOX, TICKED_BOX
from termloom._corpus.guards import check_pdf
from termloom._corpus.pdf_geometry import Area, Page, Word
from termloom._corpus.pdf_layout import pages_text
from termloom._corpus.records import LARGEST_DOCUMENT, MOST_PAGES, Log, Unreadable
from termloom._corpus.symbols import shown
from termloom._errors import TermloomError

_ONE_AT_A_TIME = threading.Lock()  # PDFium is not thread-safe
_LINE_END_HYPHENS = "\x02\ufffe\xad"  # the first two are PDFium's marks for one
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "☑": TICKED_BOX})
_TICKS = frozenset("xX✓✔✗✘×")
_STAMP_WORDS = 20
_DEEPEST_FORM = 15
_MOST_SHAPES = 3000  # a page with more holds a drawing, and comparing each with each would take minutes
_THIN = 2.5  # in points, as are all lengths


def pdf_text(file: File, log: Log) -> str:
    """The pages' text as it is laid out. Raises Unreadable for a scan, or an encrypted or damaged file."""
    import pypdfium2

    content = file.read_bytes(LARGEST_DOCUMENT)
    check_pdf(content, file.name)
    try:
        with _ONE_AT_A_TIME, closing(pypdfium2.PdfDocument(content)) as document:
            if len(document) > MOST_PAGES:
                raise TermloomError(f"{file.name} is over the limit of {MOST_PAGES:,} pages. Split it.")
            if document.get_formtype() == pypdfium2.raw.FORMTYPE_XFA_FULL:
                raise Unreadable(
                    f"{file.name} is a form that only Adobe's reader draws. Print it to PDF there.",
                    "documents in other formats",
                )
            document.init_forms()
            pages = [_page(page, document.formenv) for page in document]
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise Unreadable(f"{file.name} is encrypted. Save a copy without a password.", "encrypted files") from None
        raise Unreadable(f"{file.name} is damaged or no PDF. Save it again.") from None
    if not any(page and page.words for page in pages):
        raise Unreadable(f"{file.name} is a scan, with no text layer. Put it through OCR first.", "scans without text")
    if None in pages:
        log.skip("scanned pages without text", file.name, pages.count(None))
    return pages_text(pages)


@dataclass
class _Drawing:
    """All on a page that is not text."""

    pictures: list[Area] = field(default_factory=list)
    grounds: list[Area] = field(default_factory=list)  # where white text would show
    rules: list[Area] = field(default_factory=list)
    marks: list[tuple[Area, bool, int]] = field(default_factory=list)  # small shapes: whether solid, and their points


@dataclass(frozen=True)
class _Ink:
    """How one run of text is drawn."""

    font: str
    size: float
    degrees: int
    invisible: bool  # as is the text that OCR lays over a scan
    white: bool


class _View:
    """The page turned so that most of its text runs from left to right, and with lengths counted from its top."""

    def __init__(self, page: Any, degrees: int) -> None:
        self.degrees = degrees
        self._cos, self._sin = round(math.cos(math.radians(degrees))), round(math.sin(math.radians(degrees)))
        self.whole = self.area(*page.get_bbox())

    def point(self, x: float, y: float) -> tuple[float, float]:
        return x * self._cos + y * self._sin, x * self._sin - y * self._cos

    def area(self, left: float, bottom: float, right: float, top: float) -> Area:
        return Area.around([self.point(left, bottom), self.point(right, top)])


def _page(page: Any, form: Any) -> Page | None:
    """None for a scan."""
    with closing(page):
        runs = list(_runs(page.get_textpage()))
        directions = Counter(ink.degrees for _, _, ink in runs if ink.degrees % 90 == 0)
        view = _View(page, max(directions, key=directions.__getitem__, default=0))
        drawing = _drawing(page, view)
        fields, struck = _annotations(page, form, view)
    words, sideways, has_ocr = list[Word](), list[str](), False
    for text, edges, ink in runs:
        area = view.area(*edges)
        if not view.whole.holds(area) or (ink.white and not any(one.holds(area) for one in drawing.grounds)):
            continue
        if ink.invisible and not any(picture.holds(area) for picture in drawing.pictures):
            continue
        has_ocr |= ink.invisible
        if ink.degrees == view.degrees:
            words.append(Word(*area.edges(), text, ink.size, ink.font))
        elif ink.degrees % 90 == 0:  # slanting text is a watermark
            sideways.append(text)
    words = _with_marks(_without_struck(words, drawing.rules, struck), drawing, fields)
    if not has_ocr and _is_scan(words, drawing.pictures, view.whole):
        return None
    return Page(view.whole, words, drawing.rules, " ".join(sideways))


def _is_scan(words: list[Word], pictures: list[Area], whole: Area) -> bool:
    """Fax machines and record systems stamp a line of text on a scan, mostly in its margins."""
    covered = sum(picture.width * picture.height for picture in pictures) / max(whole.width * whole.height, 1)
    inner = sum(abs(word.middle - whole.middle) < 0.4 * whole.height for word in words)
    return bool(pictures) and (not words or (covered > 0.25 and not inner) or (covered > 0.5 and inner < _STAMP_WORDS))


def _runs(text_page: Any) -> Iterator[tuple[str, list[float], _Ink]]:
    """Each word, with its left, bottom, right and top, in the order of drawing. A change of font ends it too."""
    from pypdfium2 import raw

    handle, box = text_page.raw, raw.FS_RECTF()
    last_owner, last_look = b"", (b"", 0.0)
    word, edges, ink = "", [0.0] * 4, None
    for index in range(text_page.count_chars()):
        character = chr(min(raw.FPDFText_GetUnicode(handle, index), 0x10FFFF))
        is_space = character.isspace() or character == "\0"
        if not is_space:
            owner = raw.FPDFText_GetTextObject(handle, index)
            raw.FPDFText_GetLooseCharBox(handle, index, box)
            left, bottom, right, top = box.left, box.bottom, box.right, box.top
            if bytes(owner) != last_owner:
                # Browsers draw each letter alone, and asking for its ink would take most of the time.
                look = bytes(raw.FPDFTextObj_GetFont(owner)), top
                if not word or look != last_look or left > edges[2] + 1:
                    own_ink = _ink(handle, index, owner)
                last_owner, last_look = bytes(owner), look
            apart = max(left - edges[2], edges[0] - right, bottom - edges[3], edges[1] - top) > 0.3 * own_ink.size
        if (
            word
            and ink
            and (is_space or apart or word[-1] in _LINE_END_HYPHENS or (own_ink is not ink and own_ink != ink))
        ):
            yield _spelt(word, ink) + " " * is_space, edges, ink
            word = ""
        if not is_space:
            if word:
                edges = [min(edges[0], left), min(edges[1], bottom), max(edges[2], right), max(edges[3], top)]
            else:
                edges, ink = [left, bottom, right, top], own_ink
            word += character
    if word and ink:
        yield _spelt(word, ink), edges, ink


def _spelt(word: str, ink: _Ink) -> str:
    if word[-1] in _LINE_END_HYPHENS:
        word = word[:-1] + "-"
    # For a symbol font, a file may give the key that was typed. But Symbol's µ, × and ÷ come as themselves.
    is_typed = word.isascii() or "symbol" not in ink.font.lower()
    word = word.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return shown(word, ink.font, private_only=not is_typed).translate(_LIGATURES)


def _ink(handle: Any, index: int, owner: Any) -> _Ink:
    from pypdfium2 import raw

    name, matrix = ctypes.create_string_buffer(128), raw.FS_MATRIX()
    raw.FPDFText_GetFontInfo(handle, index, name, len(name), None)
    raw.FPDFText_GetMatrix(handle, index, matrix)
    size = abs(raw.FPDFText_GetFontSize(handle, index)) * math.hypot(matrix.c, matrix.d)
    degrees = round(math.degrees(math.atan2(matrix.b, matrix.a)) / 15) * 15 % 360  # a scan's text lies a little askew
    mode, (*colour, alpha) = raw.FPDFTextObj_GetTextRenderMode(owner), _fill(owner)
    filled = mode == raw.FPDF_TEXTRENDERMODE_FILL
    invisible = mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE or (filled and not alpha)
    white = filled and min(colour) > 250
    return _Ink(name.value.decode("latin-1"), round(size, 1) or 1.0, degrees, invisible, white)


def _fill(shape: Any) -> list[int]:
    from pypdfium2 import raw

    channels = [ctypes.c_uint(value) for value in (0, 0, 0, 255)]
    raw.FPDFPageObj_GetFillColor(shape, *channels)
    return [channel.value for channel in channels]


def _shapes(page: Any, form: Any, placing: Any, depth: int = 0) -> Iterator[tuple[Any, Any]]:
    """Each object that is not text, on the page or within a form on it, with the matrix that places it."""
    from pypdfium2 import PdfObject, raw

    count, get = (
        (raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject)
        if form
        else (raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject)
    )
    parent = (form or page).raw
    for index in range(count(parent)):
        if raw.FPDFPageObj_GetType(handle := get(parent, index)) != raw.FPDF_PAGEOBJ_TEXT:
            shape = PdfObject(handle, page=page, pdf=page.pdf)
            if shape.type != raw.FPDF_PAGEOBJ_FORM:
                yield shape, placing
            elif depth < _DEEPEST_FORM:
                yield from _shapes(page, shape, shape.get_matrix().multiply(placing), depth + 1)


def _drawing(page: Any, view: _View) -> _Drawing:
    from pypdfium2 import PdfMatrix, raw

    drawing = _Drawing()
    for shape, placing in _shapes(page, None, PdfMatrix()):
        if shape.type == raw.FPDF_PAGEOBJ_PATH:
            _add_path(drawing, shape, shape.get_matrix().multiply(placing), view)
        else:
            drawing.grounds.append(view.area(*placing.on_rect(*shape.get_bounds())))
            if shape.type == raw.FPDF_PAGEOBJ_IMAGE:
                drawing.pictures.append(drawing.grounds[-1])
    for shapes in (drawing.rules, drawing.marks):
        if len(shapes) > _MOST_SHAPES:
            shapes.clear()
    return drawing


def _add_path(drawing: _Drawing, path: Any, matrix: Any, view: _View) -> None:
    from pypdfium2 import raw

    filled, stroked, x, y = ctypes.c_int(), ctypes.c_int(), ctypes.c_float(), ctypes.c_float()
    raw.FPDFPath_GetDrawMode(path, filled, stroked)
    *colour, alpha = _fill(path)
    coloured = bool(filled.value and alpha and min(colour) <= 250)
    figures: list[list[tuple[float, float]]] = []
    for index in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if not figures or raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_MOVETO:
            figures.append([])
        figures[-1].append(view.point(*matrix.on_point(x.value, y.value)))
    for points in figures if coloured or stroked.value else ():
        area = Area.around(points)
        if coloured and area.height > _THIN:
            drawing.grounds.append(area)
        if min(area.width, area.height) > _THIN and max(area.width, area.height) < 20:
            drawing.marks.append((area, coloured and max(colour) < 200, len(points)))
        elif stroked.value:
            sides = map(Area.around, pairwise(points))
            drawing.rules += [side for side in sides if min(side.width, side.height) < 1 < max(side.width, side.height)]
        elif min(area.width, area.height) <= _THIN < max(area.width, area.height):
            drawing.rules.append(area)


def _annotations(page: Any, form: Any, view: _View) -> tuple[list[Word], list[Area]]:
    """What was filled in or typed onto the page, and where a reviewer struck text out."""
    from pypdfium2 import raw

    fields, struck = [], []
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note, box, text = raw.FPDFPage_GetAnnot(page, index), raw.FS_RECTF(), ""
        raw.FPDFAnnot_GetRect(note, box)
        area, kind = view.area(box.left, box.bottom, box.right, box.top), raw.FPDFAnnot_GetSubtype(note)
        if raw.FPDFAnnot_GetFlags(note) & (raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW):
            pass
        elif kind == raw.FPDF_ANNOT_STRIKEOUT:
            quad = raw.FS_QUADPOINTSF()
            for line in range(raw.FPDFAnnot_CountAttachmentPoints(note)):
                raw.FPDFAnnot_GetAttachmentPoints(note, line, quad)
                corners = (quad.x1, quad.y1), (quad.x2, quad.y2), (quad.x3, quad.y3), (quad.x4, quad.y4)
                struck.append(Area.around([view.point(*corner) for corner in corners]))
        elif kind == raw.FPDF_ANNOT_FREETEXT:
            text = _string(raw.FPDFAnnot_GetStringValue, note, b"Contents")
        elif kind == raw.FPDF_ANNOT_WIDGET and form:
            text = _field_value(form, note)
        raw.FPDFPage_CloseAnnot(note)
        if text := "\n".join(text.strip().splitlines()):
            # A tall field stands on the line where its text starts.
            bottom = area.bottom if area.height < 30 else area.top + 14
            fields.append(Word(area.left, area.top, area.right, bottom, text + " ", 10, is_field=True))
    return fields, struck


def _field_value(form: Any, widget: Any) -> str:
    from pypdfium2 import raw

    kind = raw.FPDFAnnot_GetFormFieldType(form, widget)
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        state = _string(raw.FPDFAnnot_GetStringValue, widget, b"AS")
        return BOXES[state != "Off" if state else bool(raw.FPDFAnnot_IsChecked(form, widget))]
    if kind in (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX):
        # The value may be a code, whose label is what shows.
        options = range(raw.FPDFAnnot_GetOptionCount(form, widget))
        if chosen := [one for one in options if raw.FPDFAnnot_IsOptionSelected(form, widget, one)]:
            return ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, widget, one) for one in chosen)
    elif (
        kind != raw.FPDF_FORMFIELD_TEXTFIELD
        or raw.FPDFAnnot_GetFormFieldFlags(form, widget) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
    ):
        return ""
    return _string(raw.FPDFAnnot_GetFormFieldValue, form, widget)


def _string(getter: Callable[..., int], *arguments: Any) -> str:
    size = getter(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2 + 1))()
    getter(*arguments, buffer, size)
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0")


def _without_struck(words: list[Word], rules: list[Area], struck: list[Area]) -> list[Word]:
    """A line strikes words out if it runs through their middle and ends with them, as a table's rule does not."""
    gone: set[Word] = set()
    for area in struck:
        gone.update(word for word in words if area.holds(word))
    for rule in rules:
        if rule.width > rule.height:
            level, crossed = rule.middle, []
            for word in words:
                if word.top < level < word.bottom and 0.35 < (level - word.top) / word.height < 0.7:
                    crossed += [word] if rule.left < word.centre < rule.right else []
            if crossed and rule.width < Area.over(crossed).width + 2 * crossed[0].size:
                gone.update(crossed)
    for word, after in pairwise(words):
        if word in gone and abs(word.middle - after.middle) < 1 and after.left - word.left >= 0:
            after.left = word.left  # or the hole would look like the gap between two cells
    return [word for word in words if word not in gone]


def _with_marks(words: list[Word], drawing: _Drawing, fields: list[Word]) -> list[Word]:
    """Add the fields, and the boxes and bullets that are drawn as shapes before or after some text."""
    added = list(fields)
    for area, solid, points in sorted(drawing.marks, key=lambda mark: -mark[0].width):
        if points < 4 or abs(area.width - area.height) > 0.15 * area.width or any(one.holds(area) for one in added):
            continue
        beside = [word for word in words if word.top < area.middle < word.bottom]
        if not beside:
            continue
        inside = [word for word in beside if area.holds(word)]
        if area.width < 0.55 * beside[0].size:
            text = "•" if all(word.left > area.left for word in beside if abs(word.left - area.left) < 60) else ""
        elif any(word.text.strip() not in _TICKS for word in inside):
            text = ""
        else:
            marks = (mark for mark in drawing.marks if area.holds(mark[0]))
            is_ticked = bool(inside) or any(count < 4 or one.width < 0.75 * area.width for one, _, count in marks)
            text = TICKED_BOX if is_ticked or solid else EMPTY_BOX
        if text:
            added.append(
                Word(area.left, beside[0].top, area.right, beside[0].bottom, text + " ", beside[0].size, is_field=True)
            )
    boxes = [one for one in added if one.text.strip() in BOXES]
    # A form often prints a box, or a line to write on, beneath its field.
    return [
        word
        for word in words
        if not (len(word.text.strip()) == 1 and any(box.holds(word) for box in boxes))
        and not (fields and not word.text.strip("_ "))
    ] + added

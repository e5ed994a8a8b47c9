"""Quick looks at a file before a library parses it, to refuse what would take gigabytes or minutes."""

from __future__ import annotations

import base64
import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from termloom._errors import TermloomError

DEEPEST_XML = 256  # as in the library that reads Word's files
_DEEPEST_MARKUP = 10_000  # of HTML and RTF, in which tags that were never closed add up
_LARGEST_WORD_XML = 64 << 20
_PDF_BYTES, _PDF_RATIO = 64 << 20, 20  # a PDF's streams may unpack to so many bytes, or to so many times its size
_SHEET_CELLS, _SHEET_RATIO = 20_000_000, 20  # a sheet may span so many cells, or so many times those that are filled
_BLOCK = 1 << 20

_TAG = re.compile(r"<(/?)([A-Za-z_][^\s<>/]*+)([^<>]*+)>")
_VOID = frozenset("area base br col embed hr img input link meta param source track wbr".split())
_SELF_ENDING = frozenset("p li dt dd tr td th option thead tbody tfoot".split())  # the next of their kind ends them
_ENDED_WITH_THEM = _SELF_ENDING | frozenset("a b i u em strong font span small big sub sup".split())
_RTF_BRACE = re.compile(r"\\[\\{}]|[{}]")
_STREAM = re.compile(rb"stream(?<!endstream)[ \t]*(?:\r\n|\n|\r)")
_PICTURE = re.compile(rb"/Subtype\s*/Image\b")
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s(?:[^<>]*?\s)?r=["']([A-Z]+)(\d{1,10})["'][^<>]*+(?<!/)>""")


def too_deep(name: str, limit: int) -> TermloomError:
    return TermloomError(f"{name} is nested past the limit of {limit:,} levels. Save it as plain text.")


def check_html(source: str, name: str) -> None:
    """The parser's time grows with the square of the depth, which is estimated here from the tags."""
    if source.count("<") <= _DEEPEST_MARKUP:
        return
    opened: list[str] = []
    counts: Counter[str] = Counter()
    for match in _TAG.finditer(source):
        tag = match[2].lower()
        if match[1]:
            still_open = counts[tag] - 1
            while 0 <= still_open < counts[tag]:
                counts[opened.pop()] -= 1
        elif tag not in _VOID and not (match[3].endswith("/") and counts["svg"]):
            while tag in _SELF_ENDING and opened and opened[-1] in _ENDED_WITH_THEM:
                counts[opened.pop()] -= 1
            opened.append(tag)
            counts[tag] += 1
            if len(opened) > _DEEPEST_MARKUP:
                raise too_deep(name, _DEEPEST_MARKUP)


def check_xml(source: str, name: str) -> None:
    tags = _TAG.finditer(re.sub(r"<!\[CDATA\[.*?(?:]]>|\Z)|<!--.*?(?:-->|\Z)", "", source, flags=re.DOTALL))
    _check_steps((-1 if tag[1] else int(not tag[3].endswith("/")) for tag in tags), name, DEEPEST_XML)


def check_rtf(source: str, name: str) -> None:
    if source.count("{") > _DEEPEST_MARKUP:
        steps = {"{": 1, "}": -1}
        _check_steps((steps.get(brace[0], 0) for brace in _RTF_BRACE.finditer(source)), name, _DEEPEST_MARKUP)


def _check_steps(steps: Iterator[int], name: str, limit: int) -> None:
    depth = 0
    for step in steps:
        depth += step
        if depth > limit:
            raise too_deep(name, limit)


def check_word(content: bytes, name: str) -> None:
    """A tree of XML takes many times the memory of its text. Pictures do not."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        size = sum(part.file_size for part in archive.infolist() if part.filename.endswith((".xml", ".rels")))
    if size > _LARGEST_WORD_XML:
        raise TermloomError(f"{name} unpacks to over the limit of {_LARGEST_WORD_XML >> 20} MB of XML. Split it.")


def check_pdf(content: bytes, name: str) -> None:
    """Pictures do not count, since they are not unpacked to find the text."""
    room, end = max(_PDF_BYTES, _PDF_RATIO * len(content)), 0
    while stream := _STREAM.search(content, end):
        header = content[end : stream.start()].rpartition(b" obj")[2]
        end = content.find(b"endstream", stream.end())
        end = len(content) if end < 0 else end
        if _PICTURE.search(header):
            continue
        data = content[stream.end() : end]
        with suppress(zlib.error, ValueError):  # a damaged stream is for the library to judge
            if b"/ASCII85Decode" in header:
                data = base64.a85decode(data.partition(b"~>")[0])
            for _ in range(max(header.count(b"/Fl"), 1)):  # a stream may be packed several times over
                inflater, packed, blocks = zlib.decompressobj(), data, []
                while room >= 0 and not inflater.eof and (block := inflater.decompress(packed, 8 * _BLOCK)):
                    room, packed = room - len(block), inflater.unconsumed_tail
                    blocks.append(block)
                data = b"".join(blocks)
        if room < 0:
            raise TermloomError(
                f"{name} unpacks to over {_PDF_BYTES >> 20} MB and {_PDF_RATIO} times its size, which is the limit. "
                "Split it, or save it as plain text."
            )


def check_sheets(content: bytes, name: str) -> None:
    """The library sets memory aside for every cell up to the last row and column, and aborts if there is too little."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for part in archive.namelist():
            if "worksheets/" not in part.lower():
                continue
            filled, last_row, columns, rest = 0, 0, {b"A"}, b""
            with archive.open(part) as sheet:
                while block := sheet.read(_BLOCK):
                    whole, _, tail = (rest + block).rpartition(b"<")
                    rest = b"<" + tail[:1000]
                    if cells := _FILLED_CELL.findall(whole):
                        letters, rows = zip(*cells, strict=True)
                        filled, last_row = filled + len(cells), max(last_row, *map(int, set(rows)))
                        columns.update(letters)
            last_column = max(columns, key=lambda letters: (len(letters), letters))[:7]
            width = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(last_column)))
            if last_row * width > max(_SHEET_CELLS, _SHEET_RATIO * filled):
                raise TermloomError(
                    f"{name} has a nearly empty sheet that reaches row {last_row:,} and column {last_column.decode()}, "
                    f"past the limit of {_SHEET_CELLS:,} cells. Delete the stray cells there (Ctrl+End finds the last)."
                )

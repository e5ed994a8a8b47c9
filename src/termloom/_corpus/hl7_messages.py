"""The syntax of HL7 version 2: messages, their segments and fields, and escapes."""

from __future__ import annotations

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from termloom._corpus.decoding import decoded_lines
from termloom._corpus.files import File
from termloom._corpus.records import Log

# A header declares the separators: of fields, then of components and repeats, the escape, and that of subcomponents.
HEADER = re.compile(r"(MSH|FHS|BHS)([^\w\s])([^\w\s]{3,5}?)\2")
_FRAMING = re.compile("[\x0b\x1c\ufeff]")  # MLLP's marks around a message, and the mark of a file joined on
_TEXT_FIELDS = {"OBX": 5, "NTE": 3}
_CHARSETS = {"8859/": "iso8859-", "GB 18030": "gb18030", "BIG-5": "big5", "KS X 1001": "euc-kr"}


@dataclass(frozen=True)
class Segment:
    fields: list[str]  # by the standard's numbers, after the segment's name
    marks: str  # the separators, as in |^~\&

    @property
    def name(self) -> str:
        return self.fields[0]

    def raw(self, number: int) -> str:
        """A field as it was sent. Two quote marks are the standard's null."""
        field = self.fields[number] if number < len(self.fields) else ""
        return "" if field == '""' else field

    def repeats(self, number: int) -> list[list[str]]:
        """The components of each repeat of a field. There are at least nine, of which the missing ones are empty."""
        repeats = [repeat.split(self.marks[1]) for repeat in self.raw(number).split(self.marks[2])]
        return [[self._unescaped(part).strip() for part in parts] + [""] * (9 - len(parts)) for parts in repeats]

    def get(self, number: int, component: int = 1) -> str:
        return self.repeats(number)[0][component - 1]

    def text(self, number: int) -> str:
        """A field of text, with a line for each repeat. It has no components, so a stray ^ or & is a character."""
        return "\n".join(map(self._unescaped, self.raw(number).split(self.marks[2])))

    def _unescaped(self, text: str) -> str:
        if self.marks[3] not in text:
            return text
        mark = re.escape(self.marks[3])
        known = r"[FSRETPHN]|X(?:[0-9A-Fa-f]{2})+|[CM][0-9A-Fa-f]{4,6}|Z\w*|\.(?:br|sp|fi|nf|in|ti|sk|ce) ?[+-]?\d{0,3}"
        return re.sub(f"{mark}({known}){mark}", lambda escape: self._meaning(escape[1]), text).replace("\r\n", "\n")

    def _meaning(self, code: str) -> str:
        separators = dict(zip("FSRETP", self.marks, strict=False))
        if code.startswith("X"):
            return _decoded(bytes.fromhex(code[1:]), None, set())
        if code.startswith(".sp"):
            return "\n\n"
        return separators.get(code) or {".br": "\n", ".ce": "\n", ".sk": " "}.get(code[:3], "")


def hl7_date(stamp: str) -> str | None:
    """The day of a time stamp such as 20240301101500-0500, or as much of it as the stamp gives."""
    date = re.match(r"([12]\d{3})(?:-?(0[1-9]|1[0-2])(?:-?(0[1-9]|[12]\d|3[01]))?)?", stamp)
    return "-".join(filter(None, date.groups())) if date else None


def read_messages(file: File, log: Log) -> Iterator[list[Segment]]:
    """Each message of a file, batch or log, as its segments. The first is MSH."""
    lines: list[str] = []
    marks, strays, previous = "", 0, ""
    for line in _lines(file):
        gap, previous = "\n" if previous.strip() else "\n\n", line
        header = HEADER.search(line, 0, 200)
        is_segment = marks and re.match(rf"[A-Z][A-Z0-9]{{2}}{re.escape(marks[0])}", line)
        if header and (header.start() == 0 or not is_segment):  # a log may put the time before it
            if lines:
                yield _segments(lines, marks)
            marks, lines = header[2] + header[3], [line[header.start() :]] if header[1] == "MSH" else []
        elif not line.strip() or (is_segment and not lines):
            continue
        elif is_segment and line.startswith("ADD"):  # it goes on with a segment that was too long
            lines[-1] += line[4:]
        elif is_segment:
            lines.append(line)
        elif lines and _TEXT_FIELDS.get(lines[-1][:3]) == lines[-1].count(marks[0]):  # a line break left in a text
            lines[-1] += gap + line
        else:
            strays += 1
    if strays:
        log.skip("lines of HL7 files that are no segments", file.name, strays)
    if lines:
        yield _segments(lines, marks)


def _segments(lines: list[str], marks: str) -> list[Segment]:
    segments = [Segment(line.split(marks[0]), marks) for line in lines]
    segments[0].fields.insert(1, marks[0])  # the separator itself counts as MSH-1
    return segments


def _lines(file: File) -> Iterator[str]:
    """Each message may declare its character set. Segments end in CR, which would otherwise suggest Mac Roman."""
    is_decoded = file.encoding or file.first_bytes(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    charset = None
    for line in (file if is_decoded else replace(file, encoding="latin-1", encodings_met=set())).lines():
        text = line.rstrip("\r\n")
        if not is_decoded:
            if (header := HEADER.search(text, 0, 200)) and header[1] == "MSH":
                charset = _charset("".join(text[header.start() :].split(header[2])[17:18]))
            text = _decoded(text.encode("latin-1"), charset, file.encodings_met)
        yield from _FRAMING.split(text)


def _charset(declared: str) -> str | None:
    """Python's name for MSH-18, unless it is one of those that are recognised anyway and often declared wrongly."""
    for start, name in _CHARSETS.items():
        if declared.startswith(start) and declared != "8859/1":
            return name + declared.removeprefix(start) if name.endswith("-") else name
    return None


def _decoded(data: bytes, charset: str | None, met: set[str]) -> str:
    if data.isascii():
        return data.decode()
    if charset:
        with suppress(LookupError, UnicodeError):
            text = data.decode(charset)
            met.add(charset)
            return text
    lines = list(decoded_lines(io.BytesIO(data), None, "replace", len(data) + 1))
    met.update(encoding for _, encoding in lines)
    return "".join(line for line, _ in lines)

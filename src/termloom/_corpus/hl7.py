"""Reports and documents in HL7 version 2 messages: each order of an ORU, and the document of an MDM."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from termloom._corpus.attachments import embedded_text, joined_once
from termloom._corpus.files import File
from termloom._corpus.hl7_messages import Segment, hl7_date, read_messages
from termloom._corpus.identities import Name
from termloom._corpus.markup import cell_text
from termloom._corpus.records import Log, Unreadable
from termloom._corpus.versions import Version

_WITH_NOTES = ("ORU", "MDM", "OUL", "ORF", "DOC")
_RETRACTED = ("D", "W", "X")  # OBX-11: deleted, posted in error, or not to be had
# OBR-25 and TXA-17, for what is not yet final.
_PRELIMINARY = ("O", "I", "S", "A", "P", "R", "DI", "DO", "IP", "IN", "PA")
_TEXT_TYPES, _CODED_TYPES = ("TX", "FT", "ST", ""), ("CE", "CWE", "CNE", "CF")
_PROSE_WORDS = 4  # a string or a comment with fewer is a laboratory's value
_FILE_STARTS = ("JVBERi", "e1xydG", "UEsDB")  # of PDF, RTF and Word, in Base64


@dataclass
class _Report:
    head: Segment  # OBR or TXA
    patient: Name | None
    number: Name | None  # of the order or the document
    body: list[Segment] = field(default_factory=list)  # OBX and NTE

    @property
    def title(self) -> str:
        at = 2 if self.head.name == "TXA" else 4
        return self.head.get(at, 2) or self.head.get(at)


def read_hl7(file: File, log: Log, first_number: int = 0) -> Iterator[Version]:
    """Each report with `text`, `date`, `type` and `status`. `first_number` is how many came in earlier files."""
    count = first_number
    for number, message in enumerate(read_messages(file, log), 1):
        place = f"{file.name}, message {number}"
        reports = _reports(message) if message[0].get(9)[:3] in _WITH_NOTES else []
        if not reports:
            log.skipped["HL7 messages that are not results or documents"] += 1
        for report in reports:
            if version := _version(report, message[0], Name(f"{file.name}:{number}"), place, log):
                count += 1
                yield version._replace(rank=(*version.rank, count)) if version.rank else version


def _reports(message: list[Segment]) -> list[_Report]:
    """One message may have several patients, each with several orders. An MDM's orders only say what it is about."""
    facility, is_document = message[0].get(4), any(segment.name == "TXA" for segment in message)
    reports: dict[tuple[Name | int, Name | None], _Report] = {}
    patient, order, report = None, Segment(["ORC"], message[0].marks), None
    for segment in message:
        if segment.name == "PID":
            patient, report = _patient(segment, facility), None
        elif segment.name == "ORC":
            order = segment
        elif segment.name == ("TXA" if is_document else "OBR"):
            number = _document_number(segment, 12, facility) if is_document else _order_number(segment, order, facility)
            report = reports.setdefault((number or len(reports), patient), _Report(segment, patient, number))
            order = Segment(["ORC"], segment.marks)
        elif segment.name == "OBX" or (segment.name == "NTE" and report):
            if report is None:  # some senders leave the order out
                report = reports[len(reports), patient] = _Report(Segment(["OBR"], segment.marks), patient, None)
            report.body.append(segment)
    return list(reports.values())


def _patient(pid: Segment, facility: str) -> Name | None:
    """The medical record number, or else the first id."""
    ids = [one for number in (3, 2, 4) for one in pid.repeats(number) if one[0]]
    if not ids:
        return None
    chosen = next((one for one in ids if one[4] in ("MR", "MRN")), ids[0])
    authority = next(filter(None, chosen[3].split("&")), facility)
    return Name(chosen[0], authority)


def _document_number(txa: Segment, at: int, facility: str) -> Name | None:
    number = next(filter(None, txa.repeats(at)[0]), None)  # Epic leaves the first components empty
    return Name(number, facility) if number else None


def _order_number(obr: Segment, orc: Segment, facility: str) -> Name | None:
    """The filler's number, or else the placer's. Several studies may share it, so the study's code is added."""
    number = obr.get(3) or orc.get(3) or obr.get(2) or orc.get(2)
    return Name("/".join(filter(None, (number, obr.get(4)))), facility) if number else None


def _version(report: _Report, msh: Segment, unnumbered: Name, place: str, log: Log) -> Version | None:
    head, event = report.head, msh.get(9, 2)
    results = [segment for segment in report.body if segment.name == "OBX"]
    states = {result.get(11) for result in results}
    if head.name == "TXA":
        status, times = head.get(17), [head.get(4), head.get(6), head.get(7)]
        is_withdrawn = event == "T11" or head.get(19) in ("CA", "OB")
    else:
        status = head.get(25) or next((state for state in "CPF" if state in states), "")
        times = [head.get(7), *(result.get(14) for result in results[:1]), head.get(22)]
        is_withdrawn = status == "X"
    identifier = report.number or unnumbered
    sent = float(re.sub(r"\D.*", "", msh.get(7))[:14].ljust(14, "0"))
    rank: tuple[float, ...] = (status not in _PRELIMINARY, sent, status == "C") if report.number else ()
    if is_withdrawn or (states and states <= set(_RETRACTED)):
        rank = (True, sent, True)
        return Version(place, identifier, {}, report.patient, rank, "notes that were cancelled or withdrawn")

    body = list(_standing(report.body, log))
    if not any(map(_is_narrative, body)):
        log.skipped["HL7 messages or orders with only values or a status"] += 1
        return None
    # An addendum that comes alone under its report's number must not take that report's place.
    parent = _document_number(head, 13, msh.get(4)) if head.name == "TXA" else None
    is_addendum = event == "T06" and parent in (None, identifier)
    if is_addendum or (results and all(re.search(r"&ADT|(?i:addend)", result.raw(3)) for result in results)):
        identifier, rank = identifier._replace(value=f"{identifier.value}/addendum"), ()
    cells = {
        "text": _text(body, report.title, place, log),
        "date": next(filter(None, map(hl7_date, [*times, msh.get(7)])), None),
        "type": report.title or None,
        "status": status or None,
    }
    replaces = (parent,) if parent and event in ("T09", "T10") else ()
    return Version(place, identifier, cells, report.patient, rank, replaces=replaces)


def _standing(body: list[Segment], log: Log) -> Iterator[Segment]:
    """The segments but for retracted results and the comments on them."""
    is_retracted = False
    for segment in body:
        if segment.name == "OBX":
            is_retracted = segment.get(11) in _RETRACTED
            if is_retracted:
                log.skipped["HL7 results that were deleted or posted in error"] += 1
        if not is_retracted:
            yield segment


def _is_narrative(segment: Segment) -> bool:
    if segment.name == "NTE":
        return len(segment.text(3).split()) >= _PROSE_WORDS
    kind, value = segment.get(2), segment.raw(5).strip()
    if kind in ("TX", "FT", "ED", "RP"):
        return bool(value)
    is_prose = len(value.split()) >= _PROSE_WORDS or value.endswith(".") or re.search("&(GDT|IMP)", segment.raw(3))
    return kind in _TEXT_TYPES and bool(is_prose)


def _text(body: list[Segment], title: str, place: str, log: Log) -> str:
    """Segments of one observation are the lines of one passage. Values stand on lines of their own, after labels."""
    files: list[str] = []
    text, was_value = "", False
    for (kind, label, _), group in groupby(body, _observation):
        segments = list(group)
        try:
            if kind in ("ED", "RP"):
                files += _embedded(segments, place, log)
                continue
            passage = _passage(segments, kind, place)
        except Unreadable as error:
            log.skip(f"HL7 attachments that are {error.kind}", place)
            continue
        if not passage:
            continue
        is_value = kind != "NTE" and (kind not in _TEXT_TYPES or (bool(label) and "\n" not in passage))
        if label and (label != title or kind not in _TEXT_TYPES) and not passage.lower().startswith(label.lower()):
            passage = label + (": " if is_value else ":\n") + passage
        text += ("\n" if is_value and was_value else "\n\n") + passage
        was_value = is_value
    return joined_once(text.strip(), *files)


def _observation(segment: Segment) -> tuple[str, str, str]:
    """A segment's type of value, its label, and the part of a report that it belongs to, such as IMP."""
    if segment.name == "NTE":
        return "NTE", "", ""
    kind, part = segment.get(2), segment.get(3).partition("&")[2]
    label = {"IMP": "Impression", "ADT": "Addendum"}.get(part) or segment.get(3, 2).rstrip(":")
    return "TX" if kind in _TEXT_TYPES else kind, label, part


def _passage(segments: list[Segment], kind: str, place: str) -> str:
    if kind not in ("TX", "NTE"):
        return "; ".join(filter(None, map(_value, segments)))
    at = 3 if kind == "NTE" else 5
    if segments[0].raw(at).startswith("{\\rtf"):  # its backslashes were not escaped
        return cell_text("".join(segment.raw(at) for segment in segments), place)
    lines = [segment.text(at) for segment in segments]
    if lines[0].startswith("{\\rtf"):
        return cell_text("".join(lines), place)
    text = "\n".join(lines).replace("\r", "\n").strip()
    return cell_text(text, place) if text.startswith("<") else text


def _value(obx: Segment) -> str:
    if obx.get(2) in _CODED_TYPES:
        return ", ".join(filter(None, (parts[1] or parts[8] or parts[4] or parts[0] for parts in obx.repeats(5))))
    value = ", ".join(("" if obx.get(2) == "SN" else " ").join(filter(None, parts)) for parts in obx.repeats(5))
    return f"{value} {obx.get(6)}".strip() if value else ""


def _embedded(segments: list[Segment], place: str, log: Log) -> Iterator[str]:
    """The text of encapsulated data. A long file comes in pieces, a segment each."""
    if segments[0].get(2) == "RP":
        raise Unreadable(place, "only pointed to")
    files: list[tuple[str, str, list[str]]] = []
    for _, kind, subtype, encoding, data, *_ in (parts for segment in segments for parts in segment.repeats(5)):
        if not files or data.startswith(_FILE_STARTS) or (subtype and subtype.lower() not in files[-1][0]):
            files.append((f"{kind}/{subtype}".lower(), encoding.lower(), []))
        files[-1][2].append(data)
    for media_type, encoding, pieces in files:
        try:
            if encoding == "base64":  # pieces may have been encoded one by one, each with its padding
                content = b"".join(map(base64.b64decode, re.findall(r"[^=]+=*", "".join(pieces))))
            else:
                content = bytes.fromhex("".join(pieces)) if encoding == "hex" else "\n".join(pieces).encode()
        except ValueError:
            raise Unreadable(place) from None
        if not content:
            raise Unreadable(place)
        yield embedded_text(content, media_type, place, log)

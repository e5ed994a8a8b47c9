"""HL7 CDA documents, such as C-CDA: the narrative of their sections, or the file that is embedded as their body."""

from __future__ import annotations

import base64
import html
import re
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from termloom._corpus.files import File
from termloom._corpus.guards import check_xml
from termloom._corpus.hl7_messages import hl7_date
from termloom._corpus.identities import Name
from termloom._corpus.records import LARGEST_DOCUMENT, Log, Unreadable
from termloom._corpus.versions import Version
from termloom._corpus.web_page import html_text

# Gives the text of an embedded file, from its content, its media type and its place. A CDA may hold a CDA.
ReadEmbedded = Callable[[bytes, str, str, Log], str]

# The narrative block is a small HTML under other names. Its other elements only wrap words.
_HTML_TAGS = {"paragraph": "p", "list": "ul", "item": "li"} | {
    tag: tag for tag in "table thead tbody tfoot tr td th sub sup".split()
}
_ZLIB_WINDOWS = {"DF": -15, "ZL": 15, "GZ": 31}  # by CDA's code for the compression
_SOCIAL_SECURITY = "2.16.840.1.113883.4.1"


def read_cda(file: File, log: Log, read_embedded: ReadEmbedded) -> Iterator[Version]:
    """Each ClinicalDocument in a file, with `text`, `date`, `type` and `status`."""
    source = file.read_text()
    check_xml(source, file.name)
    try:
        root = ElementTree.fromstring(source.lstrip())
    except ElementTree.ParseError:
        raise Unreadable(f"{file.name} is damaged or incomplete XML. Export it again.") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    documents = list(root.iter("ClinicalDocument"))
    for number, document in enumerate(documents, 1):
        name = file.name.removesuffix(".gz") + (f":{number}" if len(documents) > 1 else "")
        body = document.find("component/nonXMLBody/text")
        if body is None:
            text = "\n\n".join(_sections(document, name, log))
        else:
            text = _embedded_body(body, name, log, read_embedded)
        yield _version(document, text, name)


def _version(document: Element, text: str, name: str) -> Version:
    """A document's versions share its `setId`, and each has an `id` of its own."""

    def attribute(path: str, key: str) -> str | None:
        return next((element.get(key) for element in document.iterfind(f"{path}[@{key}]")), None)

    care = "componentOf/encompassingEncounter/effectiveTime"
    date = attribute(care, "value") or attribute(f"{care}/low", "value") or attribute("effectiveTime", "value")
    status, number = attribute("statusCode", "code"), attribute("versionNumber", "value") or ""
    cells = {
        "text": text,
        "date": hl7_date(date or ""),
        "type": attribute("code", "displayName") or _title(document) or None,
        "status": status,
    }
    if "/" in name:
        cells["folder"] = Path(name).parent.as_posix()
    own, series = next(_ids(document, "id"), None), next(_ids(document, "setId"), None)
    patients = sorted(_ids(document, "recordTarget/patientRole/id"), key=lambda one: one.issuer == _SOCIAL_SECURITY)
    parent = "relatedDocument[@typeCode='RPLC']/parentDocument"
    is_withdrawn = status in ("nullified", "cancelled", "obsolete")
    return Version(
        name,
        series or own or Name(name),
        cells,
        patient=next(iter(patients), None),
        rank=(int(number),) if series and number.isdecimal() else (),
        withdrawn="notes that were cancelled or withdrawn" if is_withdrawn else "",
        replaces=(*_ids(document, f"{parent}/id"), *_ids(document, f"{parent}/setId")),
        other_ids=(own,) if own else (),
    )


def _ids(document: Element, path: str) -> Iterator[Name]:
    for element in document.iterfind(path):
        root, extension = element.get("root", ""), element.get("extension")
        if (root or extension) and not element.get("nullFlavor"):
            yield Name(extension, root) if extension else Name(root)


def _title(parent: Element) -> str:
    return " ".join(parent.findtext("title", "").split())


def _sections(document: Element, place: str, log: Log) -> Iterator[str]:
    """Coded entries are not read: the standard has the narrative say all that a person is to see."""
    for section in document.iter("section"):
        narrative = section.find("text")
        text = ""
        if narrative is not None:
            # Without any markup, the source's line breaks are the only layout that the writer had.
            text = html_text(_as_html(narrative), place) if len(narrative) else _unindented(narrative.text or "")
        if not text and section.find("entry") is not None:
            log.skip("CDA sections with coded entries and no narrative", place)
        title = _title(section).rstrip(":")
        if text or (title and section.find("component") is not None):
            yield f"{title}:\n{text}".rstrip() if title else text


def _unindented(text: str) -> str:
    return "\n".join(line.strip() for line in text.strip().splitlines())


def _as_html(element: Element, parent: str = "") -> str:
    if element.get("revised") == "delete" or re.search("strike|linethrough", element.get("styleCode", ""), re.I):
        return ""
    if element.tag == "br":
        return "<br>"
    lead_in, inner = "", html.escape(element.text or "")
    for child in element:
        if child.tag == "caption" and element.tag in ("list", "table"):
            lead_in = f"<div>{_as_html(child, element.tag)}</div>"
        else:
            inner += _as_html(child, element.tag)
        inner += html.escape(child.tail or "")
    if element.tag == "caption":
        return inner if parent == "table" else f"{inner.rstrip().rstrip(':')}: "
    if element.tag == "footnote":
        return f" ({inner.strip()})"
    tag = "ol" if element.get("listType") == "ordered" else _HTML_TAGS.get(element.tag)
    spans = "".join(f' {key}="{span}"' for key in ("colspan", "rowspan") if (span := element.get(key, "")).isdecimal())
    return f"{lead_in}<{tag}{spans}>{inner}</{tag}>" if tag else inner


def _embedded_body(body: Element, place: str, log: Log, read_embedded: ReadEmbedded) -> str:
    data = "".join([body.text or "", *(child.tail or "" for child in body)]).strip()
    if not data:
        raise Unreadable(
            f"{place} only points to its body, which is never fetched. Give that file instead.",
            "CDA documents whose body is elsewhere",
        )
    try:
        content = base64.b64decode(data) if body.get("representation") == "B64" else data.encode()
        if compression := body.get("compression"):
            unpacker = zlib.decompressobj(_ZLIB_WINDOWS[compression])
            content = unpacker.decompress(content, LARGEST_DOCUMENT)
            if not unpacker.eof:
                raise ValueError
    except (ValueError, KeyError, zlib.error):
        raise Unreadable(f"{place} has a body that is damaged, or too large to unpack. Export it again.") from None
    return read_embedded(content, body.get("mediaType", "text/plain"), place, log)

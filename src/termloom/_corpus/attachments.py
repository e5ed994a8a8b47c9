"""The text of FHIR attachments, and of the files that HL7 messages and CDA embed. An address is never fetched."""

from __future__ import annotations

import base64
import codecs
import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from termloom._corpus.cda import read_cda
from termloom._corpus.extraction import DOCUMENT_FORMATS, document_text
from termloom._corpus.files import File
from termloom._corpus.formats import format_of
from termloom._corpus.identities import Name
from termloom._corpus.records import Log, Unreadable

Resource = dict[str, Any]
# Each content type's file ending, from the rendition that loses least to the one that loses most.
_ENDINGS = {
    "text/plain": ".txt",
    "text/markdown": ".txt",
    "text/html": ".html",
    "application/xhtml+xml": ".html",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": ".docx",
    "text/rtf": ".rtf",
    "application/rtf": ".rtf",
    "application/pdf": ".pdf",
    "application/msword": ".doc",
    "application/hl7-cda+xml": ".xml",
    "application/cda+xml": ".xml",
    "text/x-hl7-text+xml": ".xml",
    "text/xml": ".xml",
    "application/xml": ".xml",
}


@dataclass
class Referenced:
    """The input's resources that hold text for a note: Binaries, and Observations of text.

    They may be in any file, so the first look-up copies them all to `spool`.
    """

    resources: Callable[[], Iterable[Resource]]
    spool: Path
    met: set[str] = field(default_factory=set)  # the ids of the Binaries read so far
    wanted: set[str] = field(default_factory=set)  # the ids of those that notes refer to
    _offsets: dict[tuple[str, str], dict[str, int]] | None = None  # by type and id, and then by server

    def find(self, kind: str, address: str, owner: Resource) -> Resource | None:
        """What `owner` points to, inside itself or elsewhere in the input. Another server's resource is not it."""
        if address.startswith("#"):
            return next((inner for inner in owner.get("contained", []) if inner.get("id") == address[1:]), None)
        if self._offsets is None:
            self._offsets = self._copy_all()
        offsets, server = self._offsets.get((kind, bare_id(address)), {}), target(address, owner["server"]).issuer
        offset = offsets.get(server, offsets.get(""))
        if offset is None and not server and len(offsets) == 1:
            [offset] = offsets.values()
        if offset is None:
            return None
        with self.spool.open("rb") as copy:
            copy.seek(offset)
            return dict(json.loads(copy.readline()))

    def _copy_all(self) -> dict[tuple[str, str], dict[str, int]]:
        offsets: dict[tuple[str, str], dict[str, int]] = {}
        with self.spool.open("wb") as copy:
            for resource in self.resources():
                kind = resource.get("resourceType")
                if kind == "Binary" or (kind == "Observation" and "valueQuantity" not in resource):
                    for address in filter(None, (resource.get("id"), resource.get("fullUrl"))):
                        offsets.setdefault((kind, bare_id(str(address))), {})[resource["server"]] = copy.tell()
                    copy.write(json.dumps(resource).encode() + b"\n")
        return offsets


def bare_id(address: str) -> str:
    """The id in "Binary/7", "https://host/fhir/Binary/7/_history/2", "urn:uuid:7" or "#7"."""
    return re.split(r"[/:#]", address.partition("/_history/")[0])[-1]


def target(reference: str, server: str) -> Name:
    """What a reference means in a resource from `server`: "Patient/7", with the server that has it."""
    path = reference.partition("/_history/")[0].rstrip("/")
    if absolute := re.fullmatch(r"https?://(.+)/([A-Z][A-Za-z]+/[^/]+)", path):
        return Name(absolute[2], absolute[1].lower())
    return Name(path, "" if ":" in path else server)


def joined_once(*texts: str) -> str:
    """The texts as paragraphs, without any that another of them holds already."""
    kept: dict[str, str] = {}
    for text in texts:
        words = f" {' '.join(text.split())} "
        if text.strip() and not any(words in other for other in kept):
            kept = {other: kept[other] for other in kept if other not in words} | {words: text}
    return "\n\n".join(kept.values())


def attached_text(attachments: list[Resource], owner: Resource, place: str, referenced: Referenced, log: Log) -> str:
    """The text of a resource's attachments. Those of different types are renditions of one note, so one type is read.

    What cannot be read is counted, unless another rendition stands in for it.
    """
    filled = [_with_data(attachment, owner, referenced) for attachment in attachments]
    failures: list[str] = []
    for content_type in sorted({_content_type(attachment) for attachment in filled}, key=_preference):
        texts, failed = [], []
        for attachment in filled:
            if _content_type(attachment) == content_type:
                try:
                    texts.append(_text(attachment, place, log))
                except Unreadable as error:
                    failed.append(error.kind)
        if any(text.strip() for text in texts):
            _count(failed, place, log)
            return "\n\n".join(dict.fromkeys(texts))
        failures += failed
    _count(failures, place, log)
    return ""


def _count(failures: list[str], place: str, log: Log) -> None:
    for kind in failures:
        log.skip(f"FHIR attachments that are {kind}", place)


def _with_data(attachment: Resource, owner: Resource, referenced: Referenced) -> Resource:
    """An attachment with the `data` of the Binary that it points to, inside its `owner` or elsewhere in the input."""
    address = attachment.get("url")
    if attachment.get("data") or not address:
        return attachment
    binary = referenced.find("Binary", address, owner)
    if not binary:
        return attachment
    return binary | attachment | {"data": binary.get("data")}


def _content_type(attachment: Resource) -> str:
    return str(attachment.get("contentType") or "text/plain").partition(";")[0].strip().lower()


def _preference(content_type: str) -> tuple[int, str]:
    """A sort key: the known types in their order, then the others by name."""
    known = list(_ENDINGS)
    rank = known.index(content_type) if content_type in known else len(known)
    return rank, content_type


def _text(attachment: Resource, place: str, log: Log) -> str:
    if not attachment.get("data"):
        raise Unreadable(place, "neither inline nor in a Binary of the input")
    try:
        content = base64.b64decode("".join(attachment["data"].split()), validate=True)
    except ValueError:
        raise Unreadable(place) from None
    return embedded_text(content, attachment.get("contentType") or "text/plain", place, log)


def embedded_text(content: bytes, media_type: str, place: str, log: Log) -> str:
    """The text of a file that a message holds. Under a type that is not known for text, only its content counts."""
    bare_type = _content_type({"contentType": media_type})
    ending = _ENDINGS.get(bare_type, ".txt" if bare_type.startswith(("text/", "tx/", "ft/")) else "")
    file = File(Path("attachment" + ending), place, _charset(media_type), content)
    kind = format_of(file)
    if kind == "cda":
        versions = read_cda(file, log, embedded_text)
        text = "\n\n".join(version.cells["text"] or "" for version in versions)
    elif kind in ("hl7", "json") or (not ending and kind not in ("word", "pdf", "rtf", "html")):
        raise Unreadable(f"{place} holds a file in a format that termloom does not read.", "documents in other formats")
    else:
        text = document_text(file, kind if kind in DOCUMENT_FORMATS else "text", log)
    log.encodings |= file.encodings_met
    return text


def _charset(media_type: str) -> str | None:
    """A declared charset, unless it is one of those that are recognised anyway and often declared wrongly."""
    declared = re.search(r"charset=\"?([\w-]+)", media_type)
    try:
        name = codecs.lookup(declared[1]).name if declared else None
    except LookupError:
        return None
    return None if name in ("utf-8", "ascii", "iso8859-1", "cp1252") else name

"""The text of FHIR attachments, which are inline or in a Binary resource. An address is never fetched."""

from __future__ import annotations

import base64
import codecs
import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from termloom._corpus.extraction import DOCUMENT_FORMATS, document_text
from termloom._corpus.files import File
from termloom._corpus.formats import format_of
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
    "text/xml": ".xml",
    "application/xml": ".xml",
}


@dataclass
class Binaries:
    """The input's Binary resources. They may be in any file, so the first look-up copies them all to `spool`."""

    resources: Callable[[], Iterable[Resource]]
    spool: Path
    met: set[str] = field(default_factory=set)  # the ids of those read so far
    wanted: set[str] = field(default_factory=set)  # the ids that notes refer to
    _offsets: dict[str, int] | None = None

    def find(self, address: str) -> Resource | None:
        if self._offsets is None:
            self._offsets = self._copy_all()
        offset = self._offsets.get(binary_id(address))
        if offset is None:
            return None
        with self.spool.open("rb") as copy:
            copy.seek(offset)
            return dict(json.loads(copy.readline()))

    def _copy_all(self) -> dict[str, int]:
        offsets = {}
        with self.spool.open("wb") as copy:
            for resource in self.resources():
                if resource.get("resourceType") == "Binary":
                    for address in filter(None, (resource.get("id"), resource.get("fullUrl"))):
                        offsets[binary_id(str(address))] = copy.tell()
                    copy.write(json.dumps(resource).encode() + b"\n")
        return offsets


def binary_id(address: str) -> str:
    """The id in "Binary/7", "https://host/fhir/Binary/7/_history/2", "urn:uuid:7" or "#7"."""
    return re.split(r"[/:#]", address.partition("/_history/")[0])[-1]


def attached_text(attachments: list[Resource], owner: Resource, place: str, binaries: Binaries, log: Log) -> str:
    """The text of a resource's attachments. Those of different types are renditions of one note, so one type is read.

    What cannot be read is counted, unless another rendition stands in for it.
    """
    filled = [_with_data(attachment, owner, binaries) for attachment in attachments]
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


def _with_data(attachment: Resource, owner: Resource, binaries: Binaries) -> Resource:
    """An attachment with the `data` of the Binary that it points to, inside its `owner` or elsewhere in the input."""
    address = attachment.get("url")
    if attachment.get("data") or not address:
        return attachment
    if address.startswith("#"):
        binary = next((inner for inner in owner.get("contained", []) if inner.get("id") == address[1:]), None)
    else:
        binary = binaries.find(address)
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
    if _content_type(attachment) not in _ENDINGS:
        raise Unreadable(place, "documents in other formats")
    try:
        content = base64.b64decode("".join(attachment["data"].split()), validate=True)
    except ValueError:
        raise Unreadable(place) from None
    file = File(Path("attachment" + _ENDINGS[_content_type(attachment)]), place, _charset(attachment), content)
    kind = format_of(file)
    text = document_text(file, kind if kind in DOCUMENT_FORMATS else "text", log)
    log.encodings |= file.encodings_met
    return text


def _charset(attachment: Resource) -> str | None:
    """A declared charset, unless it is one of those that are recognised anyway and often declared wrongly."""
    declared = re.search(r"charset=\"?([\w-]+)", str(attachment.get("contentType")))
    try:
        name = codecs.lookup(declared[1]).name if declared else None
    except LookupError:
        return None
    return None if name in ("utf-8", "ascii", "iso8859-1", "cp1252") else name

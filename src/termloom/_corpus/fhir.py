"""Notes in FHIR resources: DocumentReference, DiagnosticReport and Composition, alone or in a Bundle."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from termloom._corpus.attachments import Binaries, Resource, attached_text, binary_id
from termloom._corpus.markup import html_text
from termloom._corpus.records import Log, Row
from termloom._errors import TermloomError

_NOTES = ("DocumentReference", "DiagnosticReport", "Composition")


def is_resource(record: Any) -> bool:
    return isinstance(record, dict) and "resourceType" in record


def is_export_log(record: Any) -> bool:
    """Whether this is from the log or the manifest that a bulk export leaves beside its resources."""
    keys = record.keys() if isinstance(record, dict) else set()
    return keys >= {"exportId", "eventId"} or keys >= {"transactionTime", "output"}


def unbundled(record: Any, place: str) -> Iterator[tuple[str, Resource]]:
    """A resource, or all those in a Bundle, each with its place."""
    try:
        if record.get("resourceType") != "Bundle":
            yield place, record
            return
        for number, entry in enumerate(record.get("entry", []), 1):
            address = entry.get("fullUrl")
            resource = {"id": address, "fullUrl": address} | entry.get("resource", {})
            yield from unbundled(resource, f"{place}, entry {number}")
    except (AttributeError, TypeError):
        raise _malformed(place) from None


def read_resources(records: Iterable[tuple[str, Any]], binaries: Binaries, log: Log) -> Iterator[Row]:
    """Rows of `id`, `text`, `date`, `type`, `category`, `status` and `subject`, from records with their places."""
    for record_place, record in records:
        for place, resource in unbundled(record, record_place):
            try:
                cells = _note(resource, place, binaries, log)
            except (AttributeError, TypeError, KeyError, IndexError):
                raise _malformed(place) from None
            if cells:
                yield Row(place, {name: None if value is None else str(value) for name, value in cells.items()})


def _malformed(place: str) -> TermloomError:
    return TermloomError(f"{place}: not a well-formed FHIR resource. Export it again.")


def _note(resource: Resource, place: str, binaries: Binaries, log: Log) -> dict[str, Any] | None:
    kind = resource.get("resourceType")
    if kind == "Binary":
        binaries.met.add(binary_id(resource.get("fullUrl") or resource.get("id") or place))
        return None
    if kind not in _NOTES:
        log.skipped["FHIR resources that are not notes"] += 1
        return None
    attachments = [content.get("attachment", {}) for content in resource.get("content", [])]
    attachments += resource.get("presentedForm", [])
    binaries.wanted.update(binary_id(attachment["url"]) for attachment in attachments if attachment.get("url"))
    subject = resource.get("subject") or {}
    if isinstance(subject, list):  # as in a Composition of FHIR R5
        subject = subject[0]
    patient = subject.get("reference") or subject.get("identifier", {}).get("value")
    identifier = _document_id(kind, resource.get("id") or place)
    if "entered-in-error" in (resource.get("status"), resource.get("docStatus")):
        log.skipped["FHIR notes that were entered in error"] += 1
        log.withdrawn[identifier] = patient
        return None
    # Only an update goes by this status alone, because some exports give it to all but each patient's last note.
    if resource.get("status") == "superseded":
        log.superseded[identifier] = patient

    text = attached_text(attachments, resource, place, binaries, log)
    if kind == "Composition":
        text = "\n\n".join(_sections(resource))
    if kind == "DiagnosticReport":
        text = _with_conclusion(text, resource.get("conclusion") or "")
        if not (text or attachments):  # a panel of laboratory values
            log.skipped["FHIR resources that are not notes"] += 1
            return None
    if text.strip():
        log.withdrawn |= {other: patient for other in _replaced_by(resource, kind) if other != identifier}
    else:
        log.unread.add(identifier)
    return {
        "id": identifier,
        "text": text,
        "date": _date(resource, attachments),
        "type": _display(resource.get("type") or resource.get("code")),
        "category": _display(resource.get("category")),
        "status": resource.get("status"),
        "subject": patient,
    }


def _document_id(kind: str, identifier: str) -> str:
    """A resource's id is unique only among those of its type."""
    return str(identifier) if kind == "DocumentReference" else f"{kind}/{identifier}"


def _replaced_by(resource: Resource, kind: str) -> Iterator[str]:
    """The ids of the notes that this one says it replaces, as FHIR R4 or R5 says that."""
    for relation in resource.get("relatesTo", []):
        code = relation.get("code") or relation.get("type")
        codes = [coding.get("code") for coding in code.get("coding", [])] if isinstance(code, dict) else [code]
        target = relation.get("target") or relation.get("targetReference") or relation.get("resourceReference") or {}
        if "replaces" not in codes or not (reference := target.get("reference")):
            continue
        if reference.startswith("urn:"):  # an entry of a Bundle goes by its address, or by the id in that
            yield from (_document_id(kind, name) for name in (reference, reference.rpartition(":")[2]))
        else:
            *path, identifier = reference.partition("/_history/")[0].split("/")
            yield _document_id(path[-1] if path else kind, identifier)


def _with_conclusion(report: str, conclusion: str) -> str:
    if " ".join(conclusion.split()) in " ".join(report.split()):
        return report
    return f"{report}\n\n{conclusion}" if report else conclusion


def _sections(parent: Resource) -> Iterator[str]:
    for section in parent.get("section", []):
        text = html_text(section.get("text", {}).get("div", ""))
        if section.get("title"):
            text = f"{section['title']}:\n{text}".rstrip()
        if text:
            yield text
        yield from _sections(section)


def _date(resource: Resource, attachments: list[Resource]) -> str | None:
    """When the care was given, or else when the note was written. A DocumentReference's `date` is only its filing."""
    context = resource.get("context")
    dates = [
        context.get("period", {}).get("start") if isinstance(context, dict) else None,
        resource.get("period", {}).get("start"),
        resource.get("effectiveDateTime"),
        resource.get("effectivePeriod", {}).get("start"),
        *(attachment.get("creation") for attachment in attachments),
        resource.get("issued"),
        resource.get("date"),
    ]
    return next(filter(None, dates), None)


def _display(concept: Any) -> str | None:
    """The name of a CodeableConcept, or of the first in a list."""
    if not concept:
        return None
    if isinstance(concept, list):
        return _display(concept[0])
    coding = (concept.get("coding") or [{}])[0]
    return concept.get("text") or coding.get("display") or coding.get("code")

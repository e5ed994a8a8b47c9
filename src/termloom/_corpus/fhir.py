"""Notes in FHIR resources: DocumentReference, DiagnosticReport and Composition, alone or in a Bundle."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any
from urllib.parse import unquote

from termloom._corpus.attachments import Referenced, Resource, attached_text, bare_id, joined_once, target
from termloom._corpus.identities import Name, Patients
from termloom._corpus.records import Log
from termloom._corpus.versions import Version
from termloom._corpus.web_page import html_text
from termloom._errors import TermloomError

_NOTES = ("DocumentReference", "DiagnosticReport", "Composition")
_WITHDRAWN = {
    "entered-in-error": "FHIR notes that were entered in error",
    "cancelled": "notes that were cancelled or withdrawn",
    "deprecated": "notes that were cancelled or withdrawn",
}
_PROSE_WORDS = 3  # a result with fewer is a laboratory's value


def is_resource(record: Any) -> bool:
    return isinstance(record, dict) and "resourceType" in record


def is_export_log(record: Any) -> bool:
    """Whether this is from the log or the manifest that a bulk export leaves beside its resources."""
    keys = record.keys() if isinstance(record, dict) else set()
    return keys >= {"exportId", "eventId"} or keys >= {"transactionTime", "output"}


def unbundled(record: Any, place: str, server: str) -> Iterator[tuple[str, Resource]]:
    """A resource, or all those in a Bundle, each with its place. Each gets the key `server`, which may be empty."""
    try:
        if record.get("resourceType") != "Bundle":
            yield place, record | {"server": server}
            return
        met = set()
        for number, entry in enumerate(record.get("entry", []), 1):
            address, request = entry.get("fullUrl"), entry.get("request", {})
            resource = {"id": address, "fullUrl": address} | entry.get("resource", {})
            if request.get("method") == "DELETE":
                kind, _, identifier = target(request.get("url", ""), server).value.partition("/")
                resource |= {"resourceType": kind, "id": identifier, "status": "cancelled"}
            if record.get("type") == "history":  # it lists the newest version first
                resource["age"] = number
                key = resource.get("resourceType"), resource["id"]
                if request.get("method") == "DELETE" and key in met:  # it was made again afterwards
                    continue
                met.add(key)
            yield from unbundled(resource, f"{place}, entry {number}", target(address or "", "").issuer or server)
    except (AttributeError, TypeError):
        raise _malformed(place) from None


def read_resources(
    records: Iterable[tuple[str, Any]], server: str, referenced: Referenced, patients: Patients, log: Log
) -> Iterator[Version]:
    """Notes with `text`, `date`, `type`, `category` and `status`, from records with their places."""
    for record_place, record in records:
        for place, resource in unbundled(record, record_place, server):
            kind = resource.get("resourceType")
            try:
                if kind == "Binary":
                    referenced.met.add(bare_id(resource.get("fullUrl") or resource.get("id") or place))
                    continue
                if kind == "Patient":
                    _add_patient(resource, place, patients)
                version = _note(resource, place, referenced, log) if kind in _NOTES else None
            except (AttributeError, TypeError, KeyError, IndexError):
                raise _malformed(place) from None
            if version:
                yield version
            else:
                log.skipped["FHIR resources that are not notes"] += 1


def _malformed(place: str) -> TermloomError:
    return TermloomError(f"{place}: not a well-formed FHIR resource. Export it again.")


def _note(resource: Resource, place: str, referenced: Referenced, log: Log) -> Version | None:
    kind, status = resource["resourceType"], resource.get("status")
    attachments = [content.get("attachment", {}) for content in resource.get("content", [])]
    attachments += resource.get("presentedForm", [])
    referenced.wanted.update(bare_id(attachment["url"]) for attachment in attachments if attachment.get("url"))
    identifier = Name(_document_id(kind, resource.get("id") or place), resource["server"])
    version = Version(place, identifier, {}, _subject(resource, identifier), _rank(resource))
    if reason := _WITHDRAWN.get(status or "") or _WITHDRAWN.get(resource.get("docStatus", "")):
        return version._replace(withdrawn=reason)

    text = attached_text(attachments, resource, place, referenced, log)
    if kind == "Composition":
        text = "\n\n".join(_sections(resource)) or _narrative(resource)
    if kind == "DiagnosticReport":
        text = joined_once(text or _results(resource, referenced), resource.get("conclusion") or "")
        if not (text or attachments):  # a panel of laboratory values
            return None
    cells = {
        "text": text,
        "date": _date(resource, attachments),
        "type": _display(resource.get("type") or resource.get("code")),
        "category": _display(resource.get("category")),
        "status": status,
        "subject": None,
    }
    return version._replace(
        cells={name: None if value is None else str(value) for name, value in cells.items()},
        replaces=tuple(_replaced_by(resource, kind)),
        other_ids=(Name(resource.get("fullUrl") or place), *map(_apart_from_ids, _identifiers(resource))),
        # Only an update goes by this status alone, because some exports give it to all but each patient's last note.
        superseded=status == "superseded",
    )


def _rank(resource: Resource) -> tuple[float, ...]:
    """What shows the later of two versions. A version's id need not be a number, so the time comes first."""
    meta = resource.get("meta", {})
    number = int(meta["versionId"]) if str(meta.get("versionId")).isdecimal() else 0
    with suppress(ValueError):
        updated = datetime.fromisoformat(meta.get("lastUpdated", ""))
        return (1, updated.replace(tzinfo=updated.tzinfo or UTC).timestamp(), number)
    if number:
        return (0, number)
    return (2, -resource["age"]) if "age" in resource else ()


def _subject(resource: Resource, note: Name) -> Name | None:
    subject = resource.get("subject") or {}
    if isinstance(subject, list):  # as in a Composition of FHIR R5
        subject = subject[0]
    reference = subject.get("reference") or ""
    if reference.startswith("#"):  # such an id means nothing outside its note
        inner = [one for one in resource.get("contained", []) if one.get("id") == reference[1:]]
        numbers = [name for one in inner for name in _identifiers(one, resource["server"])]
        return numbers[0] if numbers else note._replace(value=note.value + reference)
    if search := re.search(r"\?identifier=(?:([^|&]*)\|)?([^&]+)", unquote(reference)):
        return Name(search[2], search[1] or resource["server"])
    if reference:
        return target(reference, resource["server"])
    return next(iter(_identifiers(subject, resource["server"])), None)


def _identifiers(owner: Resource, server: str = "") -> list[Name]:
    """Those of a resource or a reference, with medical record numbers first. One without a system is the server's."""

    def is_other(identifier: Resource) -> bool:
        return all(coding.get("code") != "MR" for coding in identifier.get("type", {}).get("coding", []))

    given = owner.get("identifier", [])
    identifiers = [owner.get("masterIdentifier", {}), *(given if isinstance(given, list) else [given])]
    identifiers.sort(key=is_other)
    return [Name(one["value"], one.get("system", server)) for one in identifiers if one.get("value")]


def _add_patient(resource: Resource, place: str, patients: Patients) -> None:
    address, numbers = resource.get("fullUrl") or "", _identifiers(resource, resource["server"])
    by_id = Name(f"Patient/{bare_id(resource.get('id') or place)}", resource["server"])
    patient = target(address, resource["server"]) if address else by_id
    patients.add(patient, [by_id, *numbers])
    if address.startswith("urn:") and numbers and numbers[0].issuer:  # each Bundle may give a patient a new address
        patients.join(patient, numbers[0])
    for link in resource.get("link", []):
        if (other := link.get("other", {}).get("reference")) and link.get("type") != "seealso":
            patients.join(patient, target(other, resource["server"]))


def _document_id(kind: str, identifier: str) -> str:
    """A resource's id is unique only among those of its type."""
    return str(identifier) if kind == "DocumentReference" else f"{kind}/{identifier}"


def _replaced_by(resource: Resource, kind: str) -> Iterator[Name]:
    """The ids of the notes that this one says it replaces, as FHIR R4 or R5 says that."""
    for relation in resource.get("relatesTo", []):
        code = relation.get("code") or relation.get("type")
        codes = [coding.get("code") for coding in code.get("coding", [])] if isinstance(code, dict) else [code]
        other = relation.get("target") or relation.get("targetReference") or relation.get("resourceReference") or {}
        if "replaces" not in codes:
            continue
        for name in _identifiers(other or {"identifier": relation.get("targetIdentifier", [])}):
            yield _apart_from_ids(name)
        if not (reference := other.get("reference")):
            continue
        if reference.startswith("urn:"):  # an entry of a Bundle goes by its address, or by the id in that
            yield from (Name(reference), Name(_document_id(kind, bare_id(reference))))
        else:
            path, server = target(reference, resource["server"])
            its_kind, _, identifier = path.rpartition("/")
            yield Name(_document_id(its_kind or kind, identifier), server)


def _apart_from_ids(identifier: Name) -> Name:
    """A note's identifier 7 is not the resource id 7."""
    return Name(f"{identifier.issuer}|{identifier.value}")


def _results(report: Resource, referenced: Referenced) -> str:
    """The text of a report without an attachment: its Observations, if any is prose, and its own narrative."""
    addresses = [result["reference"] for result in report.get("result", []) if result.get("reference")]
    found = filter(None, (referenced.find("Observation", address, report) for address in addresses))
    results = [result for result in found if result.get("status") not in _WITHDRAWN]
    lines = []
    if any(len(result.get("valueString", "").split()) >= _PROSE_WORDS for result in results) or "conclusion" in report:
        for result in results:
            value = result.get("valueString") or _display(result.get("valueCodeableConcept"))
            if value:
                label = _display(result.get("code"))
                lines.append(f"{label}: {value}" if label else value)
    # A generated narrative only repeats the other elements, with their ids and codes.
    is_written = report.get("text", {}).get("status") == "additional" or not (addresses or report.get("conclusion"))
    return joined_once(_narrative(report) if is_written else "", *lines)


def _narrative(resource: Resource) -> str:
    narrative = resource.get("text", {})
    text = "" if narrative.get("status") == "empty" else html_text(narrative.get("div", ""))
    return "" if text.startswith("Generated Narrative") else text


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

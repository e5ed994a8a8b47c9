"""Which server each folder of a FHIR bulk export is from. Its resources do not say."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from termloom._corpus.fhir import is_export_log, is_resource
from termloom._corpus.files import File
from termloom._corpus.json_records import read_records
from termloom._errors import TermloomError


def servers_by_folder(files: list[File]) -> dict[Path, str]:
    """The server that a manifest or a log names. Other folders go by their names, if they must be told apart."""
    files = [file for file in files if "json" in file.suffix]
    patient_files = [file for file in files if "patient" in file.path.name.lower()]
    servers = {}
    if len({file.path.parent for file in patient_files}) > 1 and _disagree(patient_files):
        servers = {file.path.parent: Path(file.name).parent.as_posix() for file in patient_files}
    for file in files:
        if re.search(r"manifest|\blog\.", file.path.name.lower()) and (server := _named(next(_records(file), None))):
            servers[file.path.parent] = server
    return servers


def _records(file: File) -> Iterator[Any]:
    with suppress(TermloomError):  # it is reported when its own turn comes
        yield from (record for _, record in read_records(file))


def _named(manifest: Any) -> str:
    if not is_export_log(manifest):
        return ""
    details = manifest.get("eventDetail")
    request = manifest.get("request") or (details.get("exportUrl") if isinstance(details, dict) else "")
    found = re.match(r"https?://(.+?)(/Patient|/Group/[^/]+)?/\$export", unquote(str(request)))
    return found[1].lower() if found else ""


def _disagree(files: list[File]) -> bool:
    """Whether most of the ids that come twice have two dates of birth. Two exports of one server may correct a few."""
    births: dict[str, Any] = {}
    balance = 0
    for record in (record for file in files for record in _records(file)):
        if is_resource(record) and record["resourceType"] == "Patient" and record.get("birthDate"):
            identifier = str(record.get("id"))
            if identifier in births:
                balance += 1 if births[identifier] != record["birthDate"] else -1
            births[identifier] = record["birthDate"]
    return balance > 0

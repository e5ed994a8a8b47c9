"""Records that may come again, corrected or withdrawn, anywhere in the input: which of them stand."""

from __future__ import annotations

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from termloom._corpus.identities import Name, Patients, labels
from termloom._corpus.records import Log, Row

_REPEATS = "records that repeat an earlier one"
_OUTDATED = "records that a later version replaces"


class Version(NamedTuple):
    """What one message, resource or citation says of a record."""

    place: str
    id: Name
    cells: dict[str, str | None]  # with `text`, but without the id and the patient
    patient: Name | None = None
    rank: tuple[float, ...] = ()  # higher in a later version, and empty if the format does not say
    withdrawn: str = ""  # if it takes the record back, the kind under which that is counted
    replaces: tuple[Name, ...] = ()  # other records
    other_ids: tuple[Name, ...] = ()  # by which another record may replace it
    superseded: bool = False


class _Held(NamedTuple):
    version: Version  # without its cells, which wait in the spool
    number: int
    digest: bytes | None  # of its text, unless that is blank


class Versions:
    """Holds records in the file `spool` until the whole input is known."""

    def __init__(self, spool: Path, log: Log) -> None:
        self.patients = Patients()
        self._spool, self._log = spool, log
        self._held: list[_Held] = []

    def __len__(self) -> int:
        return len(self._held)

    def add(self, versions: Iterable[Version], source: int, id_column: str = "id") -> None:
        """Take the records of the input that has the number `source`."""
        with self._spool.open("ab") as spool:
            for version in versions:
                spool.write(json.dumps([source, id_column, version.cells]).encode() + b"\n")
                text = (version.cells.get("text") or "").strip().encode(errors="replace")
                digest = hashlib.blake2b(text, digest_size=8).digest() if text else None
                self._held.append(_Held(version._replace(cells={}), len(self._held), digest))

    def standing(self) -> Iterator[tuple[int, Row]]:
        """The row of each record that stands, after its source. The log gets what is withdrawn, for `merge`."""
        if not self._held:
            return
        patients = self.patients.labels({held.version.patient for held in self._held if held.version.patient})
        chosen = self._chosen(patients)
        with self._spool.open("rb") as spool:
            for (version, number, _), line in zip(self._held, spool, strict=True):
                if number in chosen:
                    source, id_column, cells = json.loads(line)
                    if version.patient:
                        cells["subject"] = patients[version.patient]
                        self._log.patient_column = self._log.patient_column or "subject"
                    yield source, Row(version.place, {id_column: chosen[number]} | cells)

    def _chosen(self, patients: dict[Name, str]) -> dict[int, str]:
        """The ids of the versions that stand, by their numbers."""
        log, versions = self._log, [held.version for held in self._held]
        ids = labels(name for version in versions for name in (version.id, *version.replaces))
        known_as = {name: version.id for version in versions for name in version.other_ids}
        by_id: dict[str, list[_Held]] = defaultdict(list)
        for held in self._held:
            by_id[ids[held.version.id]].append(held)

        chosen = {}
        for identifier, same_id in by_id.items():
            count = 0
            for patient, same_record in _by_patient(same_id, patients).items():
                latest = self._latest(same_record)
                if reason := next(filter(None, (held.version.withdrawn for held in latest)), None):
                    log.skipped[reason] += 1
                    log.withdrawn[identifier] = patient
                    continue
                if any(held.version.superseded for held in latest):
                    log.superseded[identifier] = patient
                for held in self._distinct(latest):
                    count += 1
                    chosen[held.number] = f"{identifier}#{count}" if count > 1 else identifier
                    if count > 1:
                        kind = "Records with an earlier one's id but another text, kept as ID#2 and so on"
                        log.doubt(kind, held.version.place)
                    if held.digest is None:
                        log.unread.add(chosen[held.number])
                        continue
                    # A later version need not say again what the record replaces.
                    replaced = {ids[known_as.get(name, name)] for one in same_record for name in one.version.replaces}
                    log.withdrawn |= dict.fromkeys(replaced - {identifier}, patient)
        return chosen

    def _latest(self, versions: list[_Held]) -> list[_Held]:
        """The versions of one record that none is known to follow. The others are counted."""
        if not all(held.version.rank for held in versions):
            return versions
        highest = max(held.version.rank for held in versions)
        latest = [held for held in versions if held.version.rank == highest]
        for held in versions:
            if held.version.rank != highest:
                self._log.skipped[_REPEATS if held.digest == latest[0].digest else _OUTDATED] += 1
        return latest

    def _distinct(self, versions: list[_Held]) -> Iterable[_Held]:
        """Searches and exports overlap, and their users cannot choose other ids, so a repeated record is kept once."""
        first: dict[bytes | None, _Held] = {}
        for held in versions:
            if first.setdefault(held.digest, held) is not held:
                self._log.skipped[_REPEATS] += 1
        return first.values()


def _by_patient(same_id: list[_Held], patients: dict[Name, str]) -> dict[str | None, list[_Held]]:
    """Another patient's note with the same id is another note. A version that names nobody goes with the first."""
    whose = [patients[held.version.patient] if held.version.patient else None for held in same_id]
    first = next(filter(None, whose), None)
    records = defaultdict(list)
    for patient, held in zip(whose, same_id, strict=True):
        records[patient or first].append(held)
    return records

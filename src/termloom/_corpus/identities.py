"""Which of the ids in hospital exports mean the same note or patient, and how each is shown."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple


class Name(NamedTuple):
    """An id, which is unique only among those of whoever issued it."""

    value: str
    issuer: str = ""  # a FHIR server or identifier system, HL7's assigning authority or CDA's root, if it is known


def labels(names: Iterable[Name]) -> dict[Name, str]:
    """How each name is shown. Two names have one label if they mean the same.

    The issuer is shown only where two have given the same id. A name without one goes with the only one that has.
    """
    issuers: dict[str, set[str]] = defaultdict(set)
    for name in names:
        issuers[name.value].add(name.issuer)
    return {
        Name(value, issuer): f"{issuer}/{value}" if issuer and len(those - {""}) > 1 else value
        for value, those in issuers.items()
        for issuer in those
    }


class Patients:
    """What the input says about its patients' names."""

    def __init__(self) -> None:
        self._owners: dict[Name, set[Name]] = defaultdict(set)
        self._same: list[tuple[Name, Name]] = []

    def add(self, patient: Name, other_names: Iterable[Name]) -> None:
        """Note a patient's other names. One that several patients have, such as a dummy number, joins nobody."""
        for name in (patient, *other_names):
            self._owners[name].add(patient)

    def join(self, one: Name, other: Name) -> None:
        """Note that two names are of one patient."""
        self._same.append((one, other))

    def labels(self, used: set[Name]) -> dict[Name, str]:
        """One label a patient, for the names that notes have `used`. It is one of those, by choice a FHIR reference."""
        shown = labels([*used, *self._owners, *(name for pair in self._same for name in pair)])
        parents: dict[str, str] = {}

        def root(name: Name) -> str:
            label = shown[name]
            while label in parents:
                label = parents[label]
            return label

        def join(one: Name, other: Name) -> None:
            if root(one) != root(other):
                parents[root(one)] = root(other)

        for pair in self._same:
            join(*pair)
        for name, owners in self._owners.items():
            if len(set(map(root, owners))) == 1:
                join(name, min(owners))
        chosen: dict[str, str] = {}
        for name in sorted(used, key=lambda name: (not name.value.startswith("Patient/"), shown[name])):
            chosen.setdefault(root(name), shown[name])
        return {name: chosen[root(name)] for name in used}

"""Write the tables of src/termloom/_concepts/table, and print what is amiss in our lists.

    pip download --no-deps cellxgene-ontology-guide==1.11.1
    uv run --with zstandard scripts/concepts/build.py cellxgene_ontology_guide-*.whl terminologies.tsv.gz

The second file has MeSH's headings, as for train_kinds.py. Our lists come first: Mondo adds synonyms that they lack,
and the diseases below theirs, but moves none of their concepts.
"""

from __future__ import annotations

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from lists import LISTS, Concept, read_lists
from readings import Reading, Readings
from sources import read_mesh, read_mondo

from termloom._concepts.index import DENIAL, NOUN, VERBAL, Index, Wording
from termloom._concepts.vocabulary import CONCEPT_KINDS, TABLES
from termloom._english.words import fold
from termloom._text.hashing import hash_strings

# By the kind of a longer wording: the kinds that it hides. "Flu vaccine" is no flu, but "hernia repair" has a hernia.
_HIDDEN_KINDS = {
    "problem": {"test"},
    "drug": {"problem", "drug", "test", "procedure", "device"},
    "procedure": {"test"},
    "test": {"problem", "drug", "test", "device"},
    "anatomy": {"problem", "drug", "test", "procedure", "device"},
    "device": {"problem", "test"},
    "other": {"test", "drug", "procedure"},
    "exception": set(),
}

_LEVELS, _COPULAS = ("elevated", "raised", "high", "low"), ("is", "was", "are", "were", "remains", "remained")


class Builder:
    def __init__(self, readings: Readings) -> None:
        self.readings = readings
        self.concepts: list[Concept] = []
        self.claims: dict[Reading, tuple[Concept, int]] = {}  # each reading's concept and use
        self.names: list[tuple[str, Concept]] = []
        self.excepted: dict[Concept, set[Concept]] = defaultdict(set)  # by concept: those that it is declared to hide
        self.in_mondo: dict[Concept, list[Concept]] = defaultdict(list)  # by concept: Mondo's own entries for it

    def owner(self, text: str) -> Concept | None:
        return next((self.claims[one][0] for one in self.readings.all_of(text) if one in self.claims), None)

    def claim(self, concept: Concept, text: str, use: int) -> Concept:
        """Give a wording to a concept, unless another has it. The one that has it is returned."""
        straight, *others = self.readings.all_of(text, use)
        owner, _ = self.claims.setdefault(straight, (concept, use))
        if owner is concept:
            for reading in others:
                self.claims.setdefault(reading, (concept, use))
            if use != DENIAL and concept.kind != "exception":
                self.names.append((text, concept))
        return owner

    def add_lists(self, listed: list[Concept]) -> None:
        for concept in listed:
            same = self.claim(concept, *concept.wordings[0]) if concept.wordings else concept
            if same is concept:
                self.concepts.append(concept)
                continue
            print(f"One name twice, so merged: {same.name} ({same.kind}); {concept.name} ({concept.kind})")
            for part in "wordings", "short_forms", "exceptions", "parent_names":
                getattr(same, part).extend(getattr(concept, part))
        for concept in self.concepts:
            for text, use in concept.wordings[1:]:
                if (owner := self.claim(concept, text, use)) is not concept:
                    print(f"One wording twice: {text} goes to {owner.name}, and not to {concept.name}")
        for concept in self.concepts:
            self._link(concept)
            self._check_long_forms(concept)
        for concept in list(self.concepts):
            for text in concept.exceptions:
                self._add_exception(concept, text)

    def add_statements(self) -> None:
        """Where a test's level names a problem, so does a statement of it: "low sodium" and "the sodium was low"."""
        for concept in [one for one in self.concepts if one.kind == "problem"]:
            for text, use in concept.wordings:
                level, _, test = text.partition(" ")
                if use != NOUN or level not in _LEVELS or not self._is_test(test):
                    continue
                stated = [f"{test} {copula} {level}" for copula in _COPULAS]
                stated += [f"{test} {level}"] * (level == "elevated")
                self.readings.add([*stated, *(f"{one} normal" for one in stated)])
                owner = concept
                if level == "high":  # one high reading is no hypertension
                    self.readings.add([f"elevated {test}"])
                    owner = self.owner(f"elevated {test}") or concept
                for statement in stated:
                    for reading in self.readings.all_of(statement, VERBAL):
                        self.claims.setdefault(reading, (owner, VERBAL))
                    if level in ("high", "low"):
                        self._add_exception(owner, f"{statement} normal")

    def _is_test(self, text: str) -> bool:
        self.readings.add([text])
        owners = map(self.owner, [text, *self.readings.long_forms.get(text, ())])
        return any(owner and owner.kind == "test" for owner in owners)

    def _link(self, concept: Concept) -> None:
        for name in concept.parent_names:
            if not (parent := self.owner(name)):
                print(f"No such parent: {name}, of {concept.name}")
            elif not concept.add_parent(parent) and parent is not concept:
                print(f"A circle, so not linked: {concept.name} under {parent.name}")

    def _check_long_forms(self, concept: Concept) -> None:
        """Point out a short form whose one sense in the glossary is no wording of any concept."""
        for short_form in concept.short_forms:
            long_forms = self.readings.long_forms.get(short_form, [])
            if not any(map(self.owner, long_forms)) and len(long_forms) == 1:
                print(f"Only a short form ties these, so check: {short_form}, {long_forms[0]}; {concept.name}")

    def _add_exception(self, concept: Concept, text: str) -> None:
        if not (other := self.owner(text)):
            other = Concept(text, "exception", wordings=[(text, NOUN)])
            self.concepts.append(other)
            self.claim(other, text, NOUN)
        if other is concept or concept in other.ancestors():
            print(f"An exception that is also a kind of it: {text}, of {concept.name}")
        else:
            self.excepted[other].add(concept)

    def add_mondo(self, diseases: list[Concept]) -> None:
        ours: dict[Concept, Concept] = {}
        named = {concept.name.lower(): concept for concept in self.concepts if concept.kind == "problem"}
        for disease in diseases:
            ours[disease] = self._same_as(disease, named) or Concept(disease.name, "problem", False, disease.source_id)
            if ours[disease].kind == "exception":  # our lists only knew it as a phrase that holds another's words
                ours[disease].kind, ours[disease].name = "problem", disease.name
            elif not ours[disease].listed and not self.in_mondo[ours[disease]]:
                self.concepts.append(ours[disease])
            self.in_mondo[ours[disease]].append(disease)
            if not ours[disease].source_id or ours[disease].name.lower() == disease.name.lower():
                ours[disease].source_id = disease.source_id
        for place in slice(1), slice(1, None):  # the labels come first
            for disease in diseases:
                for text, use in disease.wordings[place] if ours[disease].kind == "problem" else ():
                    self.claim(ours[disease], text, use)
        for is_listed in False, True:
            for disease in (one for one in diseases if ours[one].listed == is_listed):
                for parent in map(ours.__getitem__, disease.parents):
                    if self._may_link(ours[disease], parent):
                        ours[disease].add_parent(parent)

    def _same_as(self, disease: Concept, named: dict[str, Concept]) -> Concept | None:
        """Our concept that has a disease's label for a wording, or whose name is one of its synonyms."""
        if owner := self.owner(disease.name):
            return owner
        same = {named[text.lower()] for text, _ in disease.wordings if text.lower() in named}
        return same.pop() if len(same) == 1 and not self.in_mondo[next(iter(same))] else None

    def _may_link(self, concept: Concept, parent: Concept) -> bool:
        above = {parent, *parent.ancestors()}
        if parent.kind != "problem" or concept.kind != "problem" or above & self.excepted.get(concept, set()):
            return False
        # One of ours may join a class that only Mondo has, if that takes it under no other of ours.
        return not concept.listed or (not parent.listed and {one for one in above if one.listed} <= concept.ancestors())

    def add_mesh(self, headings: list[tuple[Concept, bool]]) -> None:
        for heading, is_operation in headings:
            owner = self.owner(heading.name)
            if owner and owner.kind == heading.kind:
                owner.source_id = owner.source_id or heading.source_id
            elif is_operation and not owner and re.search("(ectomy|otomy|ostomy|plasty|pexy|desis)$", heading.name):
                heading.parents = [self.claims["surgery",][0]]
                self.concepts.append(heading)
                self.claim(heading, heading.name, NOUN)

    def hiding(self) -> Iterator[tuple[Concept, Concept]]:
        """Each concept, with each whose wording stands inside one of its own and means something else there."""
        ancestors = {concept: concept.ancestors() for concept in self.concepts}
        in_mondo = {
            concept: {above for entry in entries for above in entry.ancestors()}
            for concept, entries in self.in_mondo.items()
        }
        for concept in self.concepts:
            for above in concept, *ancestors[concept]:
                yield from (
                    (concept, other) for other in self.excepted.get(above, set()) - {concept, *ancestors[concept]}
                )
        for reading, (outer, _) in self.claims.items():
            for inner, is_head in self._within(reading):
                if inner is outer or inner in ancestors[outer]:
                    continue
                # Mondo knows that diabetes insipidus is no diabetes.
                mondo_denies = not outer.listed and self.in_mondo.get(inner) and not is_head and outer in in_mondo
                mondo_denies = mondo_denies and in_mondo[outer].isdisjoint(self.in_mondo[inner]) and len(reading) == 2
                if inner.kind in _HIDDEN_KINDS[outer.kind] or (mondo_denies and reading[0] == inner.name.split()[0]):
                    yield outer, inner

    def _within(self, reading: Reading) -> Iterator[tuple[Concept, bool]]:
        """The concepts of a reading's parts, and whether each part ends it."""
        for size in range(1, len(reading)):
            for first in range(len(reading) - size + 1):
                part = reading[first : first + size]
                for one in [part, ("~" + part[0],)] if size == 1 else [part]:
                    if one in self.claims:
                        yield self.claims[one][0], first + size == len(reading)

    def write(self) -> None:
        rows = {concept: row for row, concept in enumerate(self.concepts)}
        index = Index.of(
            [
                Wording([word.removeprefix("~") for word in reading], rows[concept], use)
                for reading, (concept, use) in self.claims.items()
            ]
        )
        arrays = index._asdict() | {
            "kinds": np.array([CONCEPT_KINDS.index(concept.kind) for concept in self.concepts], np.uint8),
            "words": np.unique(hash_strings([word for text, _ in self.names for word in self.readings.bases(text)])),
            "hiding": np.unique([rows[outer] << 32 | rows[inner] for outer, inner in self.hiding()]),
        }
        for name, array in arrays.items():
            np.save(TABLES / f"{name}.npy", array)
        concepts = {
            "concept": _keys(self.concepts),
            "name": [concept.name for concept in self.concepts],
            "source_id": [concept.source_id for concept in self.concepts],
            "listed": [concept.listed for concept in self.concepts],
            "parents": pl.Series([_nearest(concept, rows) for concept in self.concepts], dtype=pl.List(pl.Int32)),
        }
        names = [(text, rows[concept], False) for text, concept in self.names]
        names += [(text, rows[concept], True) for concept in self.concepts for text in concept.short_forms]
        columns = {"name": pl.String, "row": pl.Int32, "short_form": pl.Boolean}
        pl.DataFrame(concepts).write_ipc(TABLES / "concepts.arrow")
        named = pl.DataFrame(names, columns, orient="row").unique(maintain_order=True)
        named.write_ipc(TABLES / "names.arrow", compression="zstd")  # only a question reads it
        listed = sum(concept.listed for concept in self.concepts)
        print(f"{len(self.concepts):,} concepts, {listed:,} of them from {LISTS.name}; {len(self.claims):,} wordings.")


def _nearest(concept: Concept, rows: dict[Concept, int]) -> list[int]:
    """The rows of its parents, but for those that are above another."""
    farther = {above for parent in concept.parents for above in parent.ancestors()}
    return [rows[parent] for parent in concept.parents if parent not in farther]


def _keys(concepts: list[Concept]) -> list[str]:
    keys: dict[str, None] = {}
    for concept in concepts:
        key = re.sub(r"[^a-z0-9]+", "_", " ".join(map(fold, concept.name.split())).replace("'s", "")).strip("_")
        while key in keys:
            key += "_"
        keys[key] = None
    return list(keys)


def main(wheel: str, mesh: str) -> None:
    listed, diseases, headings = list(read_lists()), read_mondo(Path(wheel)), list(read_mesh(Path(mesh)))
    everything = [*listed, *diseases, *(heading for heading, _ in headings)]
    builder = Builder(
        Readings(
            text
            for one in everything
            for text in (one.name, *(text for text, _ in one.wordings), *one.exceptions, *one.parent_names)
        )
    )
    builder.add_lists(listed)
    builder.add_mondo(diseases)
    builder.add_statements()
    builder.add_mesh(headings)
    builder.write()


if __name__ == "__main__":
    main(*sys.argv[1:])

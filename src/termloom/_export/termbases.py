"""The terminology in the XML of two standards: SKOS and TBX-Basic. Neither holds a sentence of the notes."""

from __future__ import annotations

import re
from collections import defaultdict
from pathlib import Path
from urllib.parse import quote
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from termloom._errors import TermloomError
from termloom._export.terminology import Concept, Entry, read_concepts, read_entries
from termloom._query import Result

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_ENGLISH = {"xml:lang": "en"}
_SCHEME, _CONCEPTS, _CONCEPT = "urn:termloom:terms", "urn:termloom:concepts", "urn:termloom:concept:"
_SKOS_NAMESPACES = {
    "xmlns:rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "xmlns:skos": "http://www.w3.org/2004/02/skos/core#",
}
_TBX_BASIC = {"xmlns": "urn:iso:std:iso:30042:ed-2", "type": "TBX-Basic", "style": "dca"} | _ENGLISH


def write_skos(result: Result, folder: Path) -> None:
    """The terms are one scheme, and the built-in concepts another, to which the terms are mapped."""
    entries, concepts = read_entries(result), read_concepts(result)
    root = Element("rdf:RDF", _SKOS_NAMESPACES)
    scheme = SubElement(root, "skos:ConceptScheme", {"rdf:about": _SCHEME})
    _add_text(scheme, "skos:prefLabel", _source(result), _ENGLISH)
    by_kind = defaultdict(list)
    for entry in entries.values():
        concept = SubElement(root, "skos:Concept", {"rdf:about": _uri(entry)})
        SubElement(concept, "skos:inScheme", {"rdf:resource": _SCHEME})
        if not entry.broader:
            SubElement(scheme, "skos:hasTopConcept", {"rdf:resource": _uri(entry)})
        _add_text(concept, "skos:prefLabel", entry.term, _ENGLISH)
        for spelling in entry.abbreviations + entry.variants:
            _add_text(concept, "skos:altLabel", spelling, _ENGLISH)
        for term_id in entry.broader:
            SubElement(concept, "skos:broader", {"rdf:resource": _uri(entries[term_id])})
        if entry.concept_id:
            _add_text(concept, "skos:notation", entry.concept_id, {})
        for relation, key in ("skos:exactMatch", entry.concept), ("skos:broadMatch", entry.broader_concept):
            if key in concepts:
                SubElement(concept, relation, {"rdf:resource": _CONCEPT + key})
        if entry.kind:
            by_kind[entry.kind].append(entry)
    for kind, members in sorted(by_kind.items()):
        collection = SubElement(root, "skos:Collection", {"rdf:about": f"urn:termloom:kind:{kind}"})
        _add_text(collection, "skos:prefLabel", kind, _ENGLISH)
        for entry in members:
            SubElement(collection, "skos:member", {"rdf:resource": _uri(entry)})
    if concepts:
        _add_concept_scheme(root, concepts)
    _write(root, folder / "terms.rdf")


def _add_concept_scheme(root: Element, concepts: dict[str, Concept]) -> None:
    scheme = SubElement(root, "skos:ConceptScheme", {"rdf:about": _CONCEPTS})
    _add_text(scheme, "skos:prefLabel", "The built-in concepts of termloom that these terms name", _ENGLISH)
    for key, concept in concepts.items():
        element = SubElement(root, "skos:Concept", {"rdf:about": _CONCEPT + key})
        SubElement(element, "skos:inScheme", {"rdf:resource": _CONCEPTS})
        _add_text(element, "skos:prefLabel", concept.name, _ENGLISH)
        if concept.source_id:
            _add_text(element, "skos:notation", concept.source_id, {})
        for broader in concept.broader:
            SubElement(element, "skos:broader", {"rdf:resource": _CONCEPT + broader})
        if not concept.broader:
            SubElement(scheme, "skos:hasTopConcept", {"rdf:resource": _CONCEPT + key})


def write_tbx(result: Result, folder: Path) -> None:
    entries, concepts = read_entries(result), read_concepts(result)
    if not entries:
        raise TermloomError("This run has no terms, and a TBX file must have one. Try --min-frequency 1.")
    root = Element("tbx", _TBX_BASIC)
    description = SubElement(SubElement(SubElement(root, "tbxHeader"), "fileDesc"), "sourceDesc")
    _add_text(description, "p", _source(result), {})
    body = SubElement(SubElement(root, "text"), "body")
    for entry in entries.values():
        concept = SubElement(body, "conceptEntry", id=_xml_id(entry))
        if entry.kind:
            _add_text(concept, "descrip", entry.kind, {"type": "subjectField"})
        if entry.concept_id:
            _add_text(concept, "note", f"Concept: {entry.concept_id}", {})
        for relation, key in ("A wording of", entry.concept), ("A kind of", entry.broader_concept):
            if key in concepts:
                source = f" ({concepts[key].source_id})" if concepts[key].source_id else ""
                _add_text(concept, "note", f"{relation}: {concepts[key].name}{source}", {})
        for broader in map(entries.__getitem__, entry.broader):  # TBX-Basic has no relation but this one
            _add_text(concept, "ref", broader.term, {"type": "crossReference", "target": _xml_id(broader)})
        language = SubElement(concept, "langSec", _ENGLISH)
        _add_term(language, entry.term, "preferredTerm-admn-sts", None)
        for abbreviation in entry.abbreviations:
            _add_term(language, abbreviation, "admittedTerm-admn-sts", "abbreviation")
        for variant in entry.variants:
            _add_term(language, variant, "admittedTerm-admn-sts", "variant")
    _write(root, folder / "terms.tbx")


def _add_term(language: Element, spelling: str, status: str, term_type: str | None) -> None:
    section = SubElement(language, "termSec")
    _add_text(section, "term", spelling, {})
    _add_text(section, "termNote", "noun", {"type": "partOfSpeech"})
    _add_text(section, "termNote", status, {"type": "administrativeStatus"})
    if term_type:
        _add_text(section, "termNote", term_type, {"type": "termType"})


def _source(result: Result) -> str:
    return f"Terms found by termloom {result.versions['termloom']}"


def _uri(entry: Entry) -> str:
    return f"urn:termloom:term:{quote(entry.key, safe='')}"


def _xml_id(entry: Entry) -> str:
    """The key as an XML name. Any other character than these goes by its number, between hyphens."""
    return "t_" + re.sub(r"[^A-Za-z0-9_.]", lambda other: f"-{ord(other[0]):x}-", entry.key)


def _add_text(parent: Element, tag: str, text: str, attributes: dict[str, str]) -> None:
    SubElement(parent, tag, attributes).text = _NOT_IN_XML.sub(" ", text)


def _write(root: Element, path: Path) -> None:
    indent(root)
    with path.open("wb") as file:
        ElementTree(root).write(file, encoding="utf-8", xml_declaration=True)

"""Ontologies in OBO 1.0 to 1.4."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from termloom._corpus.files import File

_ESCAPED = {"n": " ", "t": " ", "W": " "}
_BEFORE_COMMENT = re.compile(r"(?:[^!\\]|\\.)*")
_MODIFIERS = re.compile(r'\s\{[\w:-]+ ?=(?:"(?:[^"\\]|\\.)*"|[^"}])*\}\s*(!.*)?$')  # {source="X:1"}
_SYNONYM = re.compile(r'"((?:[^"\\]|\\.)*)"\s*(\w*)')


@dataclass
class _Term:
    phrases: list[str] = field(default_factory=list)
    namespace: str | None = None
    obsolete: bool = False


def obo_entries(file: File) -> Iterator[tuple[str, str | None, str | None]]:
    """Each name and exact synonym, with its id and namespace. A broad or related synonym names something else."""
    terms: dict[str, _Term] = {}  # stanzas with one id describe one term
    default_namespace = None
    for kind, fields in _stanzas(file):
        if kind == "":
            default_namespace = _value(dict(fields).get("default-namespace", "")) or None
        elif kind == "[Term]":
            _describe(terms.setdefault(_value(dict(fields).get("id", "")), _Term()), fields)
    for identifier, term in terms.items():
        if not term.obsolete:
            for phrase in term.phrases:
                yield phrase, identifier or None, term.namespace or default_namespace


def _describe(term: _Term, fields: list[tuple[str, str]]) -> None:
    for tag, value in fields:
        if tag == "name":
            term.phrases.append(_value(value))
        elif tag == "namespace":
            term.namespace = _value(value)
        elif tag == "is_obsolete":
            term.obsolete = _value(value) == "true"
        elif tag in ("synonym", "exact_synonym"):
            synonym = _SYNONYM.match(value)
            if synonym and (tag == "exact_synonym" or synonym[2] == "EXACT"):
                term.phrases.append(_unescaped(synonym[1]))


def _stanzas(file: File) -> Iterator[tuple[str, list[tuple[str, str]]]]:
    """Each stanza's kind, which is empty for the file's header, and its tags with their values."""
    kind = ""
    fields: list[tuple[str, str]] = []
    for line in map(str.strip, file.lines()):
        if line.startswith("["):
            yield kind, fields
            kind, fields = _value(line), []
        elif line:
            tag, _, value = line.partition(":")
            fields.append((tag.strip(), value.strip()))
    yield kind, fields


def _value(written: str) -> str:
    """A value without its trailing modifiers, its comment and its escapes."""
    kept = _BEFORE_COMMENT.match(_MODIFIERS.sub("", written))
    return _unescaped(kept[0] if kept else "")


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda escape: _ESCAPED.get(escape[1], escape[1]), text).strip()

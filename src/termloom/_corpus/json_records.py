"""JSON and JSON Lines."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from termloom._corpus import fhir
from termloom._corpus.files import File
from termloom._corpus.frames import as_text
from termloom._corpus.names import TEXT_NAMES, column_key
from termloom._corpus.records import DEEPEST_JSON, LARGEST_UNSTREAMED, Row
from termloom._errors import TermloomError

# Numbers stay as written, so that an id keeps its digits.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
_SPACE = re.compile(r"[\s\ufeff]*")


def read_records(file: File) -> Iterator[tuple[str, Any]]:
    """Each record of a file, with its place."""
    values: Iterator[tuple[int, Any]]
    by_line = _has_a_value_a_line(file)
    if by_line:
        values = (value for number, line in enumerate(file.lines()) for value in _values(line, file.name, number))
    else:
        values = _values(file.read_text(LARGEST_UNSTREAMED), file.name, 0)
    for line, value in values:
        _check_depth(value, f"{file.name}, line {line}")
        records = [value] if by_line and isinstance(value, dict) else _records(value)
        for number, record in enumerate(records, 1):
            place = f"line {line}" if len(records) == 1 else f"record {number}"
            yield f"{file.name}, {place}", record


def _has_a_value_a_line(file: File) -> bool:
    """Whether a file is JSON Lines. One that opens with a lone bracket is indented JSON, whatever its ending."""
    if file.suffix == ".json":
        return False
    first_line = file.opening().lstrip().partition("\n")[0]
    return first_line.strip() not in ("[", "{")


def record_row(place: str, record: Any) -> Row:
    """An object as a row, with nested keys joined by dots. A string is a text."""
    if isinstance(record, dict):
        return Row(place, dict(_flattened(record)))
    if isinstance(record, str | None):
        return Row(place, {"text": record})
    raise TermloomError(f'{place}: expected an object such as {{"id": "1", "text": "..."}}.')


def _values(text: str, name: str, lines_before: int) -> Iterator[tuple[int, Any]]:
    """Each JSON value in a text, after the number of the file's line on which it starts."""
    at, line = 0, lines_before + 1
    while (start := _SPACE.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", at, start)
        try:
            value, at = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            line = lines_before + min(error.lineno, text.rstrip().count("\n") + 1)
            raise TermloomError(f"{name}, line {line}: not valid JSON ({error.msg}). Mend or remove it.") from None
        except RecursionError:
            raise _too_deep(f"{name}, line {line}") from None
        yield line, value
        line += text.count("\n", start, at)


def _records(value: Any) -> list[Any]:
    """The records of a list, of an object that wraps one, or of a table in one of pandas' layouts."""
    if isinstance(value, list):
        return value
    if not isinstance(value, dict) or fhir.is_resource(value) or fhir.is_export_log(value):
        return [value]
    for layout in (_with_schema, _by_lists, _by_labels, _wrapped):
        if (records := layout(value)) is not None:
            return records
    return [value]


def _with_schema(table: dict[str, Any]) -> list[Any] | None:
    """{"columns": ["id", "text"], "data": [[1, "..."]]}, or {"schema": {...}, "data": [{"text": "..."}]}."""
    names, rows = table.get("columns"), table.get("data")
    if not isinstance(rows, list):
        return None
    if isinstance(table.get("schema"), dict):
        return rows
    if isinstance(names, list) and all(isinstance(row, list) and len(row) == len(names) for row in rows):
        return [dict(zip(map(str, names), row, strict=True)) for row in rows]
    return None


def _by_lists(table: dict[str, Any]) -> list[Any] | None:
    """{"id": [1, 2], "text": ["...", "..."]}."""
    columns = list(table.values())
    if not all(isinstance(column, list) and len(column) == len(columns[0]) for column in columns):
        return None
    if all(isinstance(cell, dict) for column in columns for cell in column):
        return None
    return [dict(zip(table, row, strict=True)) for row in zip(*columns, strict=True)]


def _by_labels(table: dict[str, Any]) -> list[Any] | None:
    """{"text": {"0": "...", "1": "..."}} by column, or {"0": {"text": "..."}, "1": {"text": "..."}} by row.

    The rows' labels become the column `index`, unless they only count the rows.
    """
    if not all(isinstance(inner, dict) for inner in table.values()):
        return None
    inner_keys = list(dict.fromkeys(key for inner in table.values() for key in inner))
    regular = all(len(inner) == len(inner_keys) for inner in table.values())
    if _are_labels(list(table), inner_keys, regular):
        rows = table
    elif regular and _are_labels(inner_keys, list(table), regular):
        rows = {label: {name: column[label] for name, column in table.items()} for label in inner_keys}
    else:
        return None
    if list(rows) == [str(number) for number in range(len(rows))]:
        return list(rows.values())
    return [{"index": label} | row for label, row in rows.items()]


def _are_labels(keys: list[str], other_keys: list[str], regular: bool) -> bool:
    """Whether `keys` name rows and `other_keys` columns. In a `regular` table no row lacks a column."""
    if all(re.search(r"\d", key) for key in keys) and not all(re.search(r"\d", key) for key in other_keys):
        return True
    return regular and len(keys) > 1 and _names_text(other_keys) and not _names_text(keys)


def _names_text(keys: Iterable[str]) -> bool:
    return any(column_key(key) in TEXT_NAMES for key in keys)


def _wrapped(wrapper: dict[str, Any]) -> list[Any] | None:
    """{"count": 2, "notes": [{...}, {...}]}, but not a note that has a list of codes beside its text."""
    lists = [inner for inner in wrapper.values() if isinstance(inner, list) and inner]
    lists = [inner for inner in lists if all(isinstance(record, dict) for record in inner)]
    beside = dict(_flattened({key: inner for key, inner in wrapper.items() if not isinstance(inner, list)}))
    has_prose = any(len((text or "").split()) > 8 for text in beside.values())
    return lists[0] if len(lists) == 1 and not (has_prose or _names_text(beside)) else None


def _flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str | None]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, as_text(value)


def _check_depth(value: Any, place: str, depth: int = 1) -> None:
    if isinstance(value, dict | list):
        if depth > DEEPEST_JSON:
            raise _too_deep(place)
        for inner in value.values() if isinstance(value, dict) else value:
            _check_depth(inner, place, depth + 1)


def _too_deep(place: str) -> TermloomError:
    return TermloomError(f"{place}: the JSON is nested past the limit of {DEEPEST_JSON} levels. Flatten it.")

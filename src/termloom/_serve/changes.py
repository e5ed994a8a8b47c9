"""The page's changes to the edits. The report's edits/entries.js describes them."""

from __future__ import annotations

import copy
from typing import Any

from termloom._errors import TermloomError
from termloom._settings.edits import parse_edits

_MALFORMED = "That is not a list of changes."


def with_changes(edits: dict[str, Any], changes: Any) -> dict[str, Any]:
    """The content of an edits file after some changes, as JSON gave them. Making a change twice does no more."""
    if not isinstance(changes, list):
        raise TermloomError(_MALFORMED)
    edits = copy.deepcopy(edits)
    for change in changes:
        kind, stated = _checked(change)
        if isinstance(stated, dict):
            table = edits.setdefault(kind, {})
            table.update(stated)
            if change.get("remove"):
                del table[change["name"]]
        elif change.get("remove"):
            edits[kind] = [value for value in edits.get(kind, []) if value != change["value"]]
        elif change["value"] not in edits.setdefault(kind, []):
            edits[kind].append(change["value"])
    return parse_edits(edits, "The edit").stated()


def _checked(change: Any) -> tuple[str, dict[str, Any] | list[Any]]:
    """A change's kind, and what an edits file with only this entry would have under it."""
    if not isinstance(change, dict) or "value" not in change:
        raise TermloomError(_MALFORMED)
    if not isinstance(change.get("kind"), str) or not isinstance(change.get("name", ""), str):
        raise TermloomError(_MALFORMED)
    stated = {change["name"]: change["value"]} if "name" in change else [change["value"]]
    parse_edits({change["kind"]: stated}, "The edit")
    return change["kind"], stated

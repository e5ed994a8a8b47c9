"""The page's changes to the edits. The report's edits/entries.js describes them."""

from __future__ import annotations

from typing import Any

from termloom._errors import TermloomError
from termloom._settings.edits import Change, parse_edits, with_changes_made

_MALFORMED = "That is not a list of changes."


def with_changes(edits: dict[str, Any], changes: Any) -> dict[str, Any]:
    """The content of an edits file after some changes, as JSON gave them. Making a change twice does no more."""
    if not isinstance(changes, list):
        raise TermloomError(_MALFORMED)
    return with_changes_made(edits, map(_checked, changes))


def _checked(change: Any) -> Change:
    """A change, if an edits file with only this entry would be valid."""
    if not isinstance(change, dict) or "value" not in change:
        raise TermloomError(_MALFORMED)
    if not isinstance(change.get("kind"), str) or not isinstance(change.get("name", ""), str):
        raise TermloomError(_MALFORMED)
    stated = {change["name"]: change["value"]} if "name" in change else [change["value"]]
    parse_edits({change["kind"]: stated}, "The edit")
    return Change(change["kind"], change.get("name"), change["value"], bool(change.get("remove")))

"""Tests of the shapes of values in the user's files of edits, cues, themes and conditions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

Test = Callable[[Any], bool]


def is_text(value: Any) -> bool:
    """Whether a value is a string that is not blank."""
    return isinstance(value, str) and bool(value.strip())


def is_texts(value: Any) -> bool:
    """Whether a value is a list of such strings. It may be empty."""
    return list_of(is_text)(value)


def list_of(fits: Test) -> Test:
    """A test for a list whose items all fit."""
    return lambda value: isinstance(value, list) and all(map(fits, value))


def table_of(fits: Test) -> Test:
    """A test for a table whose keys are text and whose values all fit."""
    return lambda value: isinstance(value, dict) and all(map(is_text, value)) and all(map(fits, value.values()))

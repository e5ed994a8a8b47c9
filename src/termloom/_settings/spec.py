"""How a setting is declared. The command line, TOML, Python and the reference page all derive from this."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

SAME = object()  # in place of a published value: the preset keeps the default


@dataclass(frozen=True)
class Spec:
    help: str
    metavar: str | None = None
    published: Any = SAME
    minimum: float | None = None
    maximum: float | None = None
    check: Callable[[Any], Any] | None = None  # takes what was given and returns the value, if the type is not enough


def setting(default: Any, help: str, **spec: Any) -> Any:
    """A dataclass field with its help text, its bounds and, if it differs, its value under the published preset.

    The field's annotation gives its type: bool, int, float, str, Path, a Literal of choices,
    `tuple[..., ...]` for repeatable files, a list or dict (with a `check`) for other repeatable values,
    or a union of those and None.
    """
    return field(default=default, metadata={"spec": Spec(help, **spec)})

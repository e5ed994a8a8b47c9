"""The one error that users are meant to see."""

from __future__ import annotations

import importlib
from types import ModuleType


class TermloomError(ValueError):
    """A mistake in the input, the settings or a saved run.

    The message names the cause and the remedy, and never quotes a document.
    """

    __module__ = "termloom"


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise TermloomError(
            f'{purpose} needs the "{extra}" extra. In termloom\'s folder, run: pip install ".[{extra}]"'
        ) from error

"""The one error that users are meant to see."""

from __future__ import annotations

import importlib
import importlib.util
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


def require_gensim(purpose: str, instead: str) -> None:
    """Say what to do on a Python where termloom is installed without gensim."""
    if importlib.util.find_spec("gensim") is None:
        raise TermloomError(f"{purpose} needs gensim, which comes with termloom only up to Python 3.13. {instead}.")

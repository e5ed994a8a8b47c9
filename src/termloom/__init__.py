"""Terminology and themes of clinical reports, with no labels and no network."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from termloom import _forks  # noqa: F401 - it must be watching before the first fork
from termloom._errors import TermloomError

if TYPE_CHECKING:
    from termloom._api import Cohort, Comparison, Run, fit, load

__all__ = ["Cohort", "Comparison", "Run", "TermloomError", "fit", "load"]
__version__ = "3.0.0"


def __getattr__(name: str) -> Any:
    """The numerical libraries load on first use, so that --help and spaCy's entry point stay quick."""
    if name not in __all__:
        raise AttributeError(f"module 'termloom' has no attribute {name!r}")
    from termloom import _api

    return getattr(_api, name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]

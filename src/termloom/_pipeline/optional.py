"""Refusing, before any work, the settings that this Python has no library for."""

from __future__ import annotations

from importlib.util import find_spec

from termloom._errors import TermloomError
from termloom._settings.topics import ContextSettings


def check_gensim(settings: ContextSettings) -> None:
    if settings.promotion not in ("context", "local") or settings.encoder or find_spec("gensim"):
        return
    missing = "needs gensim, which termloom installs only up to Python 3.13. Use that Python"
    if settings.vectors:
        raise TermloomError(f"--vectors {missing}, or --encoder.")
    if settings.embedding != "ppmi":
        raise TermloomError(f"--embedding {settings.embedding} {missing}, or --embedding ppmi.")

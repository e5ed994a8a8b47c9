"""The topics that a user asks for, as a themes file states them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from termloom._errors import TermloomError
from termloom._settings.edits import spelling_key
from termloom._settings.shapes import is_texts

_EXAMPLE = 'Heart = ["chest pain", "troponin"]'


def parse_themes(content: Mapping[str, Any], file_name: str) -> dict[str, list[str]]:
    """Check the content of a themes file, and give each theme's phrases by its name."""
    if not content:
        raise TermloomError(f"{file_name} has no themes. Write each like this: {_EXAMPLE}.")
    for name, phrases in content.items():
        if not (name.strip() and is_texts(phrases) and phrases):
            raise TermloomError(f"{file_name}: write the theme {name!r} like this: {_EXAMPLE}.")
    if len(set(map(spelling_key, content))) < len(content):
        raise TermloomError(f"{file_name}: two themes have the same name. Rename one, or join their phrases.")
    return {name.strip(): phrases for name, phrases in content.items()}

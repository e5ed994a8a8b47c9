"""The word lists of values.toml, and patterns made from lists."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import groupby

from termloom._english.lists import data_file, phrases_in


@cache
def listed(name: str) -> frozenset[str]:
    """The words of a list, given as "table.key"."""
    table, key = name.split(".")
    return frozenset(data_file("values")[table][key].split())


def by_phrase(lists: Mapping[str, str]) -> dict[str, str]:
    """For lists of phrases parted by commas, the name of each phrase's list."""
    return {phrase: name for name, some in lists.items() for phrase in phrases_in(some) if phrase}


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for the longest of some phrases. It branches by letter, which is far quicker than a flat list."""
    ordered = sorted(set(phrases))
    branches = [
        (r"\s+" if letter == " " else re.escape(letter)) + any_of(phrase[1:] for phrase in some)
        for letter, some in groupby(filter(None, ordered), lambda phrase: phrase[0])
    ]
    if not branches or ("" not in ordered and len(branches) == 1):
        return "".join(branches)
    return f"(?:{'|'.join(branches)}){'?' if '' in ordered else ''}"


def plain(written: str) -> str:
    """Some words as the lists have them."""
    return " ".join(written.lower().split())

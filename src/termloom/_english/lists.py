"""Reading the data files of this package."""

from __future__ import annotations

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent


@cache
def data_file(name: str) -> dict[str, Any]:
    """The content of one of the TOML files here, given its name without the ending."""
    return tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def word_list(name: str) -> frozenset[str]:
    """The words of a list in word_lists.toml, given as "table.key"."""
    table, key = name.split(".")
    return frozenset(data_file("word_lists")[table][key].split())


@cache
def stop_words() -> frozenset[str]:
    """The words that are no part of a term."""
    lines = (FOLDER / "stop_words.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


def phrases_in(text: str) -> list[str]:
    """The phrases of a list that is parted by commas."""
    return [" ".join(phrase.split()) for phrase in text.split(",")]

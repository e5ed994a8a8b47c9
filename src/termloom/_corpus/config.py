"""Settings files: our TOML, and FlexiTerm's settings.json."""

from __future__ import annotations

import json
import math
import re
import tomllib
from pathlib import Path
from typing import Any

from termloom._corpus.files import File
from termloom._errors import TermloomError
from termloom._settings.resolve import options

# FlexiTerm's name for each setting, and ours.
_FLEXITERM = {
    "pattern": "pattern",
    "stoplist": "stoplist",
    "acronyms": "acronyms",
    "Smin": "token_similarity",
    "Amin": "min_acronym_frequency",
    "Fmin": "min_frequency",
    "Cmin": "min_score",
}


_BACKSLASHES = "Between double quotes, backslashes start escapes. Write a path with /, or between single quotes."


def read_toml(path: Path) -> dict[str, Any]:
    text = re.sub(r"\r\n?", "\n", File(path, path.name).read_text())
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        place = str(error).rpartition("(")[2].rstrip(")")
        number = re.search(r"line (\d+)", place)
        line = text.split("\n")[int(number[1]) - 1] if number else text.rpartition("\n")[2]
        if re.search(r'"[^"]*\\', line):
            advice = _BACKSLASHES
        elif re.search("[\u2018\u2019\u201c\u201d]", line):
            advice = "Replace its curly quotes with straight ones."
        elif "\xa0" in line:
            advice = "Replace its no-break spaces, which come from a web page, with ordinary ones."
        elif line.startswith("```"):
            advice = "Delete the lines that start with ```."
        else:
            advice = "Check its quotes and repeated keys."
        raise TermloomError(f"{path.name} is not valid TOML ({place}). {advice}") from None


def read_config(path: Path) -> dict[str, Any]:
    """The settings that a file gives, by our names and not yet checked. A path in it is relative to the file."""
    if not path.is_file():
        raise TermloomError(f"--config: there is no file {path}.")
    given = _flexiterm(path) if path.suffix.lower() == ".json" else read_toml(path)
    if twice := [name for name in given if "-" in name and name.replace("-", "_") in given]:
        raise TermloomError(f"{path.name} gives {twice[0]} twice, with - and with _. Keep one.")
    given = {name.replace("-", "_"): value for name, value in given.items()}
    for option in options():
        value = given.get(option.name)
        if option.takes_files and isinstance(value, str):
            given[option.name] = _near(path, value)
        elif tuple in option.kinds and isinstance(value, list):
            given[option.name] = [_near(path, str(item)) for item in value]
    return given


def _near(config: Path, name: str) -> Path:
    """FlexiTerm keeps its settings in config/, and names its stoplist from the folder above."""
    if re.search(r"[\x00-\x1f]", name):  # "C:\temp\new.csv" is valid, but holds a tab and a line break
        raise TermloomError(f"{config.name}: the path {name!r} is misread. {_BACKSLASHES}")
    places = [folder / name for folder in (config.parent, config.absolute().parent.parent, Path())]
    return next((place for place in places if place.is_file()), places[0])


def _flexiterm(path: Path) -> dict[str, Any]:
    try:
        theirs = dict(json.loads(File(path, path.name).read_text()))
    except (ValueError, TypeError, RecursionError):
        raise TermloomError(f"{path.name} is not a JSON object of FlexiTerm's settings.") from None
    for key in theirs:
        if key not in _FLEXITERM:
            raise TermloomError(f"{path.name}: FlexiTerm has no setting {key!r}. It has {', '.join(_FLEXITERM)}.")
    for key in ("Amin", "Fmin"):  # FlexiTerm wants a frequency above these
        if isinstance(theirs.get(key), int | float) and math.isfinite(theirs[key]):
            theirs[key] = math.floor(theirs[key]) + 1
    return {"preset": "published"} | {_FLEXITERM[key]: value for key, value in theirs.items() if value != ""}

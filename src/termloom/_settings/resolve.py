"""From what the user gave (options, a settings file, a preset) to checked settings."""

from __future__ import annotations

import difflib
import math
import os
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cache
from itertools import groupby
from numbers import Integral, Real
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

from termloom._errors import TermloomError
from termloom._settings.notes import NoteSettings
from termloom._settings.presets import PRESETS, Preset
from termloom._settings.reading import ReadSettings
from termloom._settings.spec import SAME, Spec, setting
from termloom._settings.terms import TermSettings
from termloom._settings.topics import BagSettings, ContextSettings, TopicSettings

_MODELS = ("spacy", "encoder")  # settings whose value is a model's name or its folder


@dataclass(frozen=True)
class MethodSettings:
    """Method"""

    preset: Literal["default", "published"] = setting("default", "Use both papers' methods and settings as printed.")
    edits: Path | None = setting(None, "Your corrections to terms, acronyms and topics.")
    seed: int = setting(1, "The seed of every random choice.", minimum=0, maximum=2**32 - 1)


@dataclass(frozen=True)
class MachineSettings:
    """Machine (no effect on results)"""

    workers: int | None = setting(None, "Cores to use. Default: all.", minimum=1, maximum=1024)
    scheduler: str | None = setting(None, "A Dask scheduler to run shards on.", metavar="ADDRESS")


@dataclass(frozen=True)
class Settings:
    reading: ReadSettings
    method: MethodSettings
    notes: NoteSettings
    terms: TermSettings
    topics: TopicSettings
    bags: BagSettings
    context: ContextSettings
    machine: MachineSettings

    @property
    def preset(self) -> Preset:
        return PRESETS[self.method.preset]

    def record(self, groups: list[str]) -> dict[str, Any]:
        """Some groups' values for a run to keep. A file goes by its name alone, as the run may be shared."""
        return {option.name: _without_folders(self._value(option)) for option in options() if option.group in groups}

    def files(self) -> dict[str, list[Path]]:
        """By setting, the files and models that were given, which a later fit will need."""
        found = {}
        for option in options():
            value = self._value(option)
            if value and isinstance(value, Path | tuple) and option.name != "edits":
                found[option.name] = list(value) if isinstance(value, tuple) else [value]
        return found

    def _value(self, option: Option) -> Any:
        """An option's value, with a model's folder as a path."""
        value = getattr(getattr(self, option.group), option.name)
        if option.name in _MODELS and value and Path(value).is_dir():
            return Path(value)
        return value


class Option(NamedTuple):
    """One setting, as the command line, the settings file and the reference page need it."""

    group: str  # its field of Settings
    title: str  # the group's heading in the help
    name: str
    kinds: tuple[Any, ...]  # types, and the strings of a Literal
    default: Any
    spec: Spec

    @property
    def applies(self) -> bool:
        """Whether it can differ when a run is applied to new documents."""
        return self.group in ("reading", "machine") or self.name in _MODELS

    @property
    def updates(self) -> bool:
        """Whether an update takes it: new notes may be read otherwise, and files may have moved or grown."""
        return self.applies or (self.holds_names and self.name != "themes")

    @property
    def holds_names(self) -> bool:
        """Whether its value may name the user's files or columns."""
        return self.group == "reading" or self.takes_files or self.name in _MODELS

    @property
    def takes_files(self) -> bool:
        """Whether its value is a file, or several."""
        return Path in self.kinds or tuple in self.kinds

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")


@cache
def options() -> tuple[Option, ...]:
    """Every setting, in the order in which they are declared."""
    found = []
    for group, holder in get_type_hints(Settings).items():
        types = get_type_hints(holder)
        for field in fields(holder):
            kinds = _kinds(types[field.name])
            found.append(Option(group, holder.__doc__, field.name, kinds, field.default, field.metadata["spec"]))
    return tuple(found)


def help_text() -> str:
    """Every setting under its group's title, for `help(termloom.fit)`."""
    lines = []
    for title, some in groupby(options(), lambda option: option.title):
        lines += ["", f"{title}:"]
        for option in some:
            usual = "" if option.default in (None, ()) else f" = {option.default!r}"
            lines += [f"    {option.name}{usual}", f"        {option.spec.help}"]
    return "\n".join(lines)


def resolve(given: Mapping[str, Any]) -> Settings:
    """Given values win over the preset, and the preset over defaults. None means "not given"."""
    known = {option.name: option for option in options()}
    for name in given:
        if name not in known:
            close = difflib.get_close_matches(name, known, n=1)
            remedy = f"Did you mean {close[0]}?" if close else "See --help."
            raise TermloomError(f"There is no setting {name!r}. {remedy}")
    values: dict[str, dict[str, Any]] = {option.group: {} for option in known.values()}
    for name, option in known.items():
        if given.get(name) is not None:
            values[option.group][name] = _checked(option, given[name])
        elif given.get("preset") == "published" and option.spec.published is not SAME:
            values[option.group][name] = option.spec.published
    settings = Settings(**{group: holder(**values[group]) for group, holder in get_type_hints(Settings).items()})
    _check_together(settings)
    return settings


def _check_together(settings: Settings) -> None:
    """Refuse what no one setting's type and bounds can rule out."""
    if settings.method.preset == "published" and settings.terms.glossary != "none":
        raise TermloomError("--preset published never uses the glossary. Leave out --glossary, or the preset.")
    if settings.context.vectors and settings.context.encoder:
        raise TermloomError("Give --vectors or --encoder, not both.")
    try:
        re.compile(settings.terms.pattern or "")
    except re.error as error:
        raise TermloomError(f"--pattern is not a regular expression: {error}.") from None


def _kinds(annotation: Any) -> tuple[Any, ...]:
    """What an annotation allows, other than None: `int | Literal["auto"] | None` gives `(int, "auto")`."""
    origin = get_origin(annotation)
    if origin in (Union, UnionType):
        return tuple(kind for part in get_args(annotation) for kind in _kinds(part) if kind is not NoneType)
    return get_args(annotation) if origin is Literal else (origin or annotation,)


def _checked(option: Option, value: Any) -> Any:
    """A given value as its setting holds it, or an error that says what the setting takes."""
    kinds = option.kinds
    if option.spec.check:
        return option.spec.check(value)
    if tuple in kinds:
        paths = value if isinstance(value, list | tuple) else [value]
        return tuple(_file(option, path) for path in paths)
    if Path in kinds:
        return _file(option, value)
    if bool in kinds and isinstance(value, bool):
        return value
    if isinstance(value, str) and value in kinds:  # one of a Literal's choices
        return value
    if str in kinds and isinstance(value, str | os.PathLike):
        return os.fspath(value)
    if int in kinds and isinstance(value, Integral) and _is_within_bounds(value, option.spec):
        return int(value)
    if float in kinds and isinstance(value, Real) and _is_within_bounds(value, option.spec):
        return float(value)
    raise TermloomError(f"{option.flag} must be {_allowed(option)}.")


def _is_within_bounds(number: Real, spec: Spec) -> bool:
    if isinstance(number, bool):  # Python takes True for 1
        return False
    if isinstance(number, Integral) and abs(int(number)) > sys.maxsize:  # no array could hold it
        return False
    low = -math.inf if spec.minimum is None else spec.minimum
    high = math.inf if spec.maximum is None else spec.maximum
    return low <= float(number) <= high


def _allowed(option: Option) -> str:
    """What a setting takes, in words: "a whole number from 2 to 1,000 or auto"."""
    spec, bounds = option.spec, ""
    if spec.maximum is not None:
        bounds = f" from {spec.minimum} to {spec.maximum:,}"
    elif spec.minimum is not None:
        bounds = f" of at least {spec.minimum}"
    names = {int: "a whole number" + bounds, float: "a number" + bounds, bool: "true or false", str: "text"}
    return " or ".join(names.get(kind, kind) for kind in option.kinds)


def _file(option: Option, value: Any) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise TermloomError(f"{option.flag} must be the path of a file.")
    if not Path(value).is_file():
        raise TermloomError(f"{option.flag}: there is no file {os.fspath(value)}.")
    return Path(value)


def _without_folders(value: Any) -> Any:
    if isinstance(value, tuple):
        return [path.name for path in value]
    return value.name if isinstance(value, Path) else value

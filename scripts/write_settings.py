"""From the settings' declarations, rewrites the tables of docs/command-line.md and the keywords that editors show."""

from __future__ import annotations

from itertools import groupby
from pathlib import Path

from termloom._cli.parser import metavar
from termloom._settings.resolve import Option, options
from termloom._settings.spec import SAME

PAGE = Path(__file__).parent.parent / "docs" / "command-line.md"
KEYWORDS = Path(__file__).parent.parent / "src" / "termloom" / "_settings" / "keywords.py"
MARK = "<!-- What follows is written by scripts/write_settings.py. -->\n"


def shown(value: object) -> str:
    return (
        ""
        if value is SAME or value is None or value == ()
        else f"`{value}`".replace("True", "on").replace("False", "off")
    )


def page() -> str:
    lines = []
    for title, some in groupby(options(), lambda option: option.title):
        lines += ["", f"### {title}", "", "| Option | Meaning | Default | As published |", "|---|---|---|---|"]
        for option in some:
            usage = f"`{option.flag} {metavar(option)}".rstrip() + "`"
            if bool in option.kinds and option.default is not False:
                usage += f", `--no-{option.flag[2:]}`"
            cells = usage, option.spec.help, shown(option.default), shown(option.spec.published)
            lines.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
    return PAGE.read_text("utf-8").partition(MARK)[0] + MARK + "\n".join(lines) + "\n"


def annotation(option: Option) -> str:
    """What Python may give for a setting. A file, or a value with a check of its own, comes in many shapes."""
    if option.spec.check or {Path, tuple} & set(option.kinds) or option.name == "scheduler":
        return "Any"
    choices = ", ".join(f'"{kind}"' for kind in option.kinds if isinstance(kind, str))
    types = [kind.__name__ for kind in option.kinds if isinstance(kind, type)]
    if option.name in ("spacy", "encoder"):
        types.append("PathLike[str]")
    if choices:
        types.append(f"Literal[{choices}]")
    return " | ".join([*types, "None"])


def keywords() -> str:
    """The source of three classes, each with the settings that the one before it lacks."""
    apply, update, fit = "", "", ""
    for option in options():
        line = f"    {option.name}: {annotation(option)}\n"
        if option.applies:
            apply += line
        elif option.updates:
            update += line
        else:
            fit += line
    return (
        '"""The settings as keywords, for editors and type checkers. scripts/write_settings.py writes this file."""\n\n'
        "from os import PathLike\nfrom typing import Any, Literal, TypedDict\n\n\n"
        f"class ApplySettings(TypedDict, total=False):\n    config: str | PathLike[str] | None\n{apply}\n\n"
        f"class UpdateSettings(ApplySettings, total=False):\n{update}\n\n"
        f"class FitSettings(UpdateSettings, total=False):\n{fit}"
    )


if __name__ == "__main__":
    KEYWORDS.write_text(keywords(), "utf-8")
    PAGE.write_text(page(), "utf-8")

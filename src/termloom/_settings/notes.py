"""Settings of how a note is read."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from termloom._errors import TermloomError
from termloom._settings.cues import section_kinds
from termloom._settings.spec import setting


def _checked_sections(given: Any) -> str:
    names = [given] if isinstance(given, str) else given
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        raise TermloomError("--sections must be kinds of section, as in --sections assessment,plan.")
    return ",".join(section_kinds(",".join(names), "--sections"))


@dataclass(frozen=True)
class NoteSettings:
    """Sections and status"""

    sections: str | None = setting(
        None, "Only these kinds of section count towards terms and topics.", metavar="KIND,...", check=_checked_sections
    )
    cues: Path | None = setting(None, "Your own headings, and cues for the flags, to add to ours.")

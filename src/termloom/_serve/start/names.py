"""The names of new runs. Each is a folder's name on every system, and no other's."""

from __future__ import annotations

import itertools
import os
import re
from pathlib import Path

from termloom._errors import TermloomError

_LONGEST = 60
_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f]')
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\..*)?", re.IGNORECASE)  # of Windows


def check_new_name(folder: Path, name: str) -> None:
    if not name or name != _tidied(name):
        raise TermloomError(
            f'Name the run in up to {_LONGEST} characters, without < > : " / \\ | ? * or a full stop at either end.'
        )
    if _DEVICE.fullmatch(name):
        raise TermloomError(f"Windows keeps the name {name} for itself. Give the run another.")
    if os.path.lexists(folder / name):
        raise TermloomError(f"{folder / name} exists, and is left alone. Give the run another name.")


def free_name(folder: Path, wanted: str) -> str:
    """A valid name like the wanted one, with a number after it if the folder has that already."""
    name = _tidied(wanted)
    if not name or _DEVICE.fullmatch(name):
        name = "Notes"
    numbered = (f"{name[: _LONGEST - 5]} {number}" for number in itertools.count(2))
    return next(one for one in itertools.chain([name], numbered) if not os.path.lexists(folder / one))


def _tidied(name: str) -> str:
    return _FORBIDDEN.sub(" ", name)[:_LONGEST].strip(". ")

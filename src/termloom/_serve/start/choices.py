"""What the page asks for, checked before anything is read or written."""

from __future__ import annotations

import errno
from pathlib import Path
from typing import Any, NamedTuple

from termloom._errors import TermloomError
from termloom._serve.json_routes import field
from termloom._settings.resolve import resolve

# No setting that names a file, a model or another machine can come from the page.
_SETTINGS = {"text_column", "id_column", "patient_column", "date_column", "group_by", "date_order", "encoding"}


class Notes(NamedTuple):
    """Files and folders of notes, with the settings that read them, named as `termloom.fit` names them."""

    paths: list[Path]
    settings: dict[str, Any]

    def as_json(self) -> dict[str, Any]:
        return {"paths": list(map(str, self.paths)), "settings": self.settings}


def chosen_notes(request: Any) -> Notes:
    paths, settings = field(request, "paths", list), field(request, "settings", dict)
    if not paths:
        raise TermloomError("Choose a file or a folder.")
    if not settings.keys() <= _SETTINGS:
        raise TermloomError("That setting can be given only on the command line.")
    resolve(settings)
    return Notes(list(dict.fromkeys(map(chosen_path, paths))), settings)


def chosen_path(given: Any) -> Path:
    """A file or a folder that exists. A device, a pipe, a wildcard or a relative path is none that a user chose."""
    if not isinstance(given, str) or not Path(given).is_absolute():
        raise TermloomError(f"Give the whole path, such as {Path.home()}.")
    path = Path(given)
    if not (path.is_file() or path.is_dir()):
        raise TermloomError(f"There is no file or folder {path}.")
    return path


def message_of(error: Exception) -> str:
    """The command line's message. Another library's is not quoted, since it might hold a note's words."""
    if isinstance(error, TermloomError):
        return str(error)
    if isinstance(error, MemoryError):
        return "Out of memory. Close other programs, or choose fewer notes."
    if not isinstance(error, OSError):
        return f"termloom failed with {type(error).__name__}. `termloom run` on the same files shows why."
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return "The disk is full. Free some space, or keep the runs in another folder."
    return f"{error.filename or 'A file'}: {error.strerror or error}."

"""Bytes to text, for every kind of input."""

from __future__ import annotations

import codecs
import io
from collections.abc import Iterator
from functools import partial
from typing import IO

_USUAL_NAMES = {
    "utf-8": "UTF-8",
    "utf-8-variants": "UTF-8",
    "utf-16": "UTF-16",
    "sloppy-windows-1252": "Windows-1252",
    "macroman": "Mac Roman",
}


def decoded_lines(stream: IO[bytes], encoding: str | None, errors: str, longest: int) -> Iterator[tuple[str, str]]:
    """Each line of a seekable stream, with its line end, and the name of the encoding that it was read in.

    Unless `encoding` names one, each line is decoded alone: a file need not fit in memory, and a stray byte spoils
    no other line. Raises OverflowError at a line as long as `longest`, and LookupError or UnicodeError for a wrong
    `encoding`, to which `errors` applies as in `open`.
    """
    mark = stream.read(2)
    stream.seek(0)
    if encoding is None and mark in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        encoding = "utf-16"  # its lines cannot be told apart as bytes
    if encoding:
        text = io.TextIOWrapper(stream, encoding, errors, newline="")
        for line in iter(partial(text.readline, longest), ""):
            if len(line) == longest:
                raise OverflowError
            yield line, _USUAL_NAMES.get(encoding, encoding)
        return
    for data in iter(partial(stream.readline, longest), b""):
        if len(data) == longest:
            raise OverflowError
        if data.isascii():  # most files are, and ftfy takes a while to load
            yield data.decode(), "UTF-8"
            continue
        from ftfy import guess_bytes

        line, guessed = guess_bytes(data)
        yield line, _USUAL_NAMES[guessed]

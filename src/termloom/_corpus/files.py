"""An input file or attachment, opened as bytes or text, within the limits of size."""

from __future__ import annotations

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from termloom._corpus.decoding import decoded_lines
from termloom._corpus.records import LARGEST_DOCUMENT, UNPACKED_BYTES, UNPACKED_RATIO, Unreadable
from termloom._errors import TermloomError

_BLOCK = 1 << 20


@dataclass(frozen=True)
class File:
    path: Path
    name: str  # in messages and ids
    encoding: str | None = None
    content: bytes | None = field(default=None, repr=False)  # of an attachment, whose path gives only its ending
    encodings_met: set[str] = field(default_factory=set, compare=False)  # in lines that are not plain ASCII

    @property
    def suffix(self) -> str:
        """The ending in lower case, before any .gz."""
        return Path(self.path.name.lower().removesuffix(".gz")).suffix

    @contextmanager
    def open_bytes(self) -> Iterator[IO[bytes]]:
        """The content as a seekable stream, unpacked if it is gzipped."""
        with self._open_stored() as stored:
            if not self.is_gzipped():
                yield stored
                return
            try:
                yield io.BufferedReader(_Unpacked(gzip.GzipFile(fileobj=stored), self))
            except (EOFError, zlib.error, gzip.BadGzipFile):
                raise Unreadable(f"{self.name} is a damaged or incomplete gzip file. Copy it again.") from None

    def first_bytes(self, count: int) -> bytes:
        with self.open_bytes() as stream:
            return stream.read(count)

    def read_bytes(self, limit: int) -> bytes:
        """The whole content, unless it is over `limit` bytes."""
        self.check_size(limit)
        with self.open_bytes() as stream:
            return stream.read()

    def read_text(self, limit: int = LARGEST_DOCUMENT) -> str:
        """The whole text, unless it is over `limit` bytes. Line ends stay, so offsets hold in the user's copy."""
        self.check_size(limit)
        return "".join(self._decoded(limit + 1))

    def lines(self) -> Iterator[str]:
        """Each line with its line end, which may be LF, CRLF or CR."""
        for line in self._decoded(LARGEST_DOCUMENT):
            if "\r" in line.removesuffix("\n").removesuffix("\r"):  # a CR within it ends a line too
                yield from io.StringIO(line, newline="")
            else:
                yield line

    def opening(self) -> str:
        """The first few thousand characters, to tell the format by. The last one may be spoilt by the cut."""
        return "".join(self._decode(io.BytesIO(self.first_bytes(8192)), _BLOCK, "replace", set()))

    def check_size(self, limit: int) -> None:
        """Refuse a file of over `limit` bytes, without holding it in memory."""
        size = self._stored_size()
        if size <= limit and self.is_gzipped():
            size = 0
            with self.open_bytes() as stream:
                while size <= limit and (block := stream.read(_BLOCK)):
                    size += len(block)
        self._check_within(size, limit)

    def check_archive(self, content: bytes, limit: int) -> None:
        """Refuse a zipped format, such as .xlsx or .docx, whose parts come to over `limit` bytes."""
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            size = sum(member.file_size for member in archive.infolist())
        self.check_unpacked(size)
        self._check_within(size, limit)

    def check_unpacked(self, size: int) -> None:
        """Refuse a file that unpacks to `size` bytes, if no ordinary file of its own size would."""
        if size > UNPACKED_BYTES and size > UNPACKED_RATIO * self._stored_size():
            raise TermloomError(
                f"{self.name} unpacks to over {UNPACKED_BYTES >> 20} MB and {UNPACKED_RATIO} times its size, "
                "which is the limit. If it is sound, unpack it yourself."
            )

    def _check_within(self, size: int, limit: int) -> None:
        if size > limit:
            raise TermloomError(f"{self.name} is over the limit of {limit >> 20:,} MB for its format. Split it.")

    def _decoded(self, longest: int) -> Iterator[str]:
        with self.open_bytes() as stream:
            yield from self._decode(stream, longest, "strict", self.encodings_met)

    def _decode(self, stream: IO[bytes], longest: int, errors: str, met: set[str]) -> Iterator[str]:
        try:
            for number, (line, encoding) in enumerate(decoded_lines(stream, self.encoding, errors, longest)):
                if not line.isascii():
                    met.add(encoding)
                yield line.removeprefix("\ufeff") if number == 0 else line
        except LookupError:
            raise TermloomError(f"--encoding: Python knows no text encoding {self.encoding!r}.") from None
        except UnicodeError:
            raise Unreadable(
                f"{self.name} is not {self.encoding or 'UTF-16'} throughout. Name its --encoding.",
                "files in another encoding",
            ) from None
        except OverflowError:
            raise TermloomError(f"{self.name} has a line over the limit of {longest >> 20} MB. Split it.") from None

    def _open_stored(self) -> IO[bytes]:
        return self.path.open("rb") if self.content is None else io.BytesIO(self.content)

    def _stored_size(self) -> int:
        return self.path.stat().st_size if self.content is None else len(self.content)

    def is_gzipped(self) -> bool:
        with self._open_stored() as stored:
            return stored.read(2) == b"\x1f\x8b"


class _Unpacked(io.RawIOBase):
    """A gzip stream that stops at the limit of unpacking."""

    def __init__(self, stream: gzip.GzipFile, file: File) -> None:
        self._stream, self._file = stream, file

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._stream.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        self._file.check_unpacked(self._stream.tell())
        return self._stream.readinto(memoryview(buffer)[:_BLOCK])

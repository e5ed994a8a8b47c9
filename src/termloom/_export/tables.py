"""CSV, Parquet, JSON Lines and MALLET, a shard at a time."""

from __future__ import annotations

import codecs
import io
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any, cast

import polars as pl

from termloom._query import Result

_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_NEGATIVE_NUMBER = r"^-[0-9]+(\.[0-9]+)?$"  # runs nothing, and as an id it must still join


def as_text_cells(frame: pl.DataFrame) -> pl.DataFrame:
    """An apostrophe before what a spreadsheet would run as a formula, in the header too."""
    names = pl.select(_as_text(pl.lit(pl.Series(frame.columns, dtype=pl.String)))).to_series()
    return frame.with_columns(_as_text(pl.col(pl.String))).rename(dict(zip(frame.columns, names, strict=True)))


def _as_text(cells: pl.Expr) -> pl.Expr:
    return pl.when(cells.str.contains(_NEGATIVE_NUMBER)).then(cells).otherwise(cells.str.replace(_FORMULA, "'$0"))


def write_frames(frames: Iterable[pl.DataFrame], path: Path, for_excel: bool = False, separator: str = ",") -> None:
    """The parts of one table, as CSV. Excel reads UTF-8 only after a byte order mark, which other programs dislike."""
    with path.open("wb") as file:
        file.write(codecs.BOM_UTF8 if for_excel else b"")
        for number, part in enumerate(frames):
            # Written by Python, since Polars does not report a full disk as one.
            file.write(as_text_cells(part).write_csv(include_header=not number, separator=separator).encode())


def write_csv(result: Result, folder: Path) -> None:
    for name in result.public_tables:
        write_frames(result.parts(name), folder / f"{name}.csv")


def write_parquet(result: Result, folder: Path) -> None:
    for name in result.public_tables:
        with (folder / f"{name}.parquet").open("wb") as opened:
            file = _Output(opened)
            try:
                result.scan(name).sink_parquet(cast(IO[bytes], file))
            except pl.exceptions.ComputeError as error:
                raise file.failure or error from None


class _Output(io.RawIOBase):
    """A file that keeps the error of a failed write. Polars would report a full disk as a damaged table."""

    failure: OSError | None = None

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def write(self, data: Any) -> int:
        try:
            return self._file.write(data)
        except OSError as error:
            self.failure = error
            raise


def write_texts(result: Result, folder: Path) -> None:
    """As JSON Lines, where no text needs changing, so that the mentions' offsets hold."""
    with (folder / "texts.jsonl").open("wb") as file:
        for texts in result.parts("texts"):
            file.write(texts.write_ndjson().encode())


def write_mallet(result: Result, folder: Path) -> None:
    """MALLET cuts a line at its first two runs of white space, so ids and labels have theirs escaped as in a URL."""
    tokens, group = result.table("vocabulary")["token"], result.summary["corpus"]["group_column"]
    with (folder / "bags.txt").open("wb") as file:
        for documents, bags in zip(result.parts("documents"), result.parts("bags"), strict=True):
            label = pl.col(group).cast(pl.String).fill_null("none") if group else pl.lit("none")
            spelled = bags["tokens"].list.eval(
                pl.element().replace_strict(pl.int_range(len(tokens), eager=True), tokens, return_dtype=pl.String)
            )
            lines = documents.select(
                id=_unspaced(pl.col("document_id")), label=_unspaced(label), tokens=spelled.list.join(" ")
            )
            file.write(lines.write_csv(separator="\t", include_header=False, quote_style="never").encode())


def _unspaced(text: pl.Expr) -> pl.Expr:
    spaces = "% \t\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
    return text.str.replace_many(list(spaces), ["".join(f"%{byte:02X}" for byte in space.encode()) for space in spaces])

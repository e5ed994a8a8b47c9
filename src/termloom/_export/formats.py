"""Choosing an export."""

from __future__ import annotations

from collections.abc import Callable
from numbers import Integral
from pathlib import Path

from termloom._errors import TermloomError
from termloom._export import figures, glossary, omop, standoff, tables, termbases, workbook
from termloom._export.destination import replacing
from termloom._export.model import write_model
from termloom._query import FLOOR, Content, CountedFloor, Result, floor_of, shareable

_WRITERS: dict[str, Callable[[Result, Path], None]] = {
    "csv": tables.write_csv,
    "parquet": tables.write_parquet,
    "xlsx": workbook.write_workbook,
    "mallet": tables.write_mallet,
    "brat": standoff.write_brat,
    "flexiterm": standoff.write_flexiterm,
    "texts": tables.write_texts,
    "omop": omop.write_omop,
    "glossary": glossary.write_glossary,
    "skos": termbases.write_skos,
    "tbx": termbases.write_tbx,
}


def export(result: Result, folder: Path, file_format: str, floor: int | None) -> str | None:
    """Write a run into `folder` in one format. Those made for sharing take a `floor`, and say how much it withheld."""
    if file_format not in (*_WRITERS, "figures", "model"):
        raise TermloomError(f"There is no format {file_format!r}. There are {', '.join(_WRITERS)}, figures, model.")
    if file_format == "model":  # a run folder guards itself
        return write_model(floor_of(result, checked_floor(floor, result)), folder)
    if file_format == "figures":
        content = shared_content(result, floor)
        with replacing(folder, file_format) as staging:
            figures.write_figures(result, content, staging)
        return dict(content.summary)["Withheld"]
    if floor is not None:
        raise TermloomError(
            "--floor is for --format model and figures. To share the tables so, use `termloom report --no-text`."
        )
    if file_format == "mallet":
        result.require("bags")
    with replacing(folder, file_format) as staging:
        _WRITERS[file_format](result, staging)
    return None


def shared_content(result: Result, floor: int | None) -> Content:
    """What the report without text and the figures show."""
    result.require("terms")
    return shareable(CountedFloor(result, checked_floor(floor, result)))


def checked_floor(floor: object, result: Result) -> int:
    """The floor that the user gave, or else the usual one."""
    if floor is None:
        return FLOOR
    if isinstance(floor, bool) or not isinstance(floor, Integral) or int(floor) < 1:
        raise TermloomError("--floor must be a whole number of at least 1.")
    if result.kind == "model" and int(floor) > result.settings.get("floor", 1):
        raise TermloomError("--floor counts notes, and a model has none. Export from the run that it came from.")
    return int(floor)

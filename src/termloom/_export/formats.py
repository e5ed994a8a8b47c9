"""Choosing an export."""

from __future__ import annotations

from collections.abc import Callable
from numbers import Integral
from pathlib import Path

from termloom._errors import TermloomError
from termloom._export import figures, glossary, omop, standoff, tables, termbases, workbook
from termloom._export.destination import replacing
from termloom._export.model import write_model
from termloom._query import Cohort, Result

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
    "figures": figures.write_figures,
}


def export(result: Result, folder: Path, file_format: str, floor: int | None) -> None:
    """Write a run into `folder` in one format. Only a model takes a `floor`."""
    if file_format not in (*_WRITERS, "model"):
        raise TermloomError(f"There is no format {file_format!r}. There are {', '.join(_WRITERS)}, model.")
    if floor is not None:
        floor = _checked_floor(floor, file_format, result)
    if file_format == "model":  # a run folder guards itself
        write_model(result, folder, floor)
        return
    if file_format == "mallet":
        result.require("bags")
    with replacing(folder, file_format) as staging:
        _WRITERS[file_format](result, staging)


def _checked_floor(floor: object, file_format: str, result: Result) -> int:
    if file_format != "model":
        raise TermloomError("--floor is for --format model. To share the tables so, use `termloom report --no-text`.")
    if isinstance(floor, bool) or not isinstance(floor, Integral) or int(floor) < 1:
        raise TermloomError("--floor must be a whole number of at least 1.")
    if result.kind == "model":
        raise TermloomError("--floor counts notes, and a model has none. Export from the run that it came from.")
    return int(floor)


def export_cohort(cohort: Cohort, folder: Path) -> None:
    """Write a cohort's tables into `folder`, as CSV for Excel."""
    files = {
        "cohort": cohort.documents,
        "patients": cohort.patients,
        "evidence": cohort.evidence,
        "wordings": cohort.wordings,
        "sample": cohort.sample,
    }
    with replacing(folder, "cohort") as staging:
        for name, table in files.items():
            tables.write_frames([table], staging / f"{name}.csv", for_excel=True)

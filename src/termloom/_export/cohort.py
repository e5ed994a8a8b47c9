"""A cohort's files."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import polars as pl

from termloom._export.cohort_methods import cohort_methods
from termloom._export.destination import replacing
from termloom._export.flow_figure import flow_figure
from termloom._export.tables import as_text_cells
from termloom._query import Study

SAMPLE = "sample.csv"


def _csv(table: pl.DataFrame) -> bytes:
    """For Excel, which reads UTF-8 only after a byte order mark."""
    return as_text_cells(table).write_csv().encode("utf-8-sig")


COHORT_FILES: dict[str, Callable[[Study], bytes]] = {
    "cohort.csv": lambda study: _csv(study.documents),
    "patients.csv": lambda study: _csv(study.patients),
    "evidence.csv": lambda study: _csv(study.evidence),
    "wordings.csv": lambda study: _csv(study.wordings),
    SAMPLE: lambda study: _csv(study.sample),
    "steps.csv": lambda study: _csv(study.steps),
    "accuracy.csv": lambda study: _csv(study.accuracy),
    "flow.svg": flow_figure,
    "methods.txt": lambda study: f"{cohort_methods(study)}\n".encode(),
}


def export_cohort(study: Study, folder: Path) -> None:
    """Replace the last cohort in a user's folder. The marks in its sample must have been read back."""
    with replacing(folder, "cohort", read_back=[SAMPLE]) as staging:
        for name, content in COHORT_FILES.items():
            (staging / name).write_bytes(content(study))

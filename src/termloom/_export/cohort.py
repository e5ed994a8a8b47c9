"""A cohort's files."""

from __future__ import annotations

from pathlib import Path

from termloom._export.destination import replacing
from termloom._export.tables import write_frames
from termloom._query import Study

SAMPLE = "sample.csv"


def write_cohort(study: Study, folder: Path) -> None:
    """Write a cohort's tables as CSV for Excel."""
    tables = {
        "cohort.csv": study.documents,
        "patients.csv": study.patients,
        "evidence.csv": study.evidence,
        "wordings.csv": study.wordings,
        SAMPLE: study.sample,
        "steps.csv": study.steps,
        "accuracy.csv": study.accuracy,
    }
    for name, table in tables.items():
        write_frames([table], folder / name, for_excel=True)


def export_cohort(study: Study, folder: Path) -> None:
    """Replace the last cohort in a user's folder. The marks in its sample must have been read back."""
    with replacing(folder, "cohort", read_back=[SAMPLE]) as staging:
        write_cohort(study, staging)

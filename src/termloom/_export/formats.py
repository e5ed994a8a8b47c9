"""Choosing an export."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from termloom._errors import TermloomError
from termloom._export import glossary, omop, standoff, tables, termbases, workbook
from termloom._export.destination import replacing
from termloom._present.cohort import Cohort
from termloom._store.folder import writing
from termloom._store.layout import MODEL_STAGES
from termloom._store.result import Result


def _model(result: Result, folder: Path) -> None:
    if folder.resolve() == result.path.resolve() or (Result.exists(folder) and Result.open(folder).kind != "model"):
        raise TermloomError(f"{folder} holds a run with its notes. Give the model a new folder.")
    with writing(folder) as copy:
        stages = {name: copy.adopt(name, result.stages[name]) for name in MODEL_STAGES if name in result.stages}
        settings = result.settings | {"where": None}  # its values are cells of the input, such as a patient's number
        model = Result(copy.path, "model", settings, result.model_edits, result.versions, stages, [])
        copy.commit(model)
        copy.remove_other_stages(model)


_WRITERS: dict[str, Callable[[Result, Path], None]] = {
    "csv": tables.write_csv,
    "parquet": tables.write_parquet,
    "xlsx": workbook.write_workbook,
    "mallet": tables.write_mallet,
    "brat": standoff.write_brat,
    "flexiterm": standoff.write_flexiterm,
    "model": _model,
    "texts": tables.write_texts,
    "omop": omop.write_omop,
    "glossary": glossary.write_glossary,
    "skos": termbases.write_skos,
    "tbx": termbases.write_tbx,
}


def export(result: Result, folder: Path, file_format: str) -> None:
    if file_format not in _WRITERS:
        raise TermloomError(f"There is no format {file_format!r}. There are {', '.join(_WRITERS)}.")
    for table in {"mallet": ["bags"], "brat": ["texts"], "flexiterm": ["texts"]}.get(file_format, []):
        result.require(table)
    if file_format == "model":  # a run folder guards itself
        _model(result, folder)
        return
    with replacing(folder, file_format) as staging:
        _WRITERS[file_format](result, staging)


def export_cohort(cohort: Cohort, folder: Path) -> None:
    files = {
        "cohort": cohort.documents,
        "evidence": cohort.evidence,
        "wordings": cohort.wordings,
        "sample": cohort.sample,
    }
    if cohort.patients.height:
        files["patients"] = cohort.patients
    with replacing(folder, "cohort") as staging:
        for name, table in files.items():
            tables.write_frames([table], staging / f"{name}.csv", for_excel=True)

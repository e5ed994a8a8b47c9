"""One Excel workbook to hand to a colleague."""

from __future__ import annotations

import io
from pathlib import Path
from typing import Any

import polars as pl

from termloom._query import Result, describe
from termloom._store import write_atomically

_MOST_CELLS, _MOST_ROWS, _LONGEST_CELL = 3_000_000, 1_048_575, 32_767  # the last two are Excel's limits
_NARROWEST, _WIDEST = 11, 60  # columns, in characters
_BLANK_ROW = "", ""
_SHEETS = {
    "terms": "The terms, best first. Repeated documents count once.",
    "concepts": "The concepts that were found and those above them. Documents and patients count all below each.",
    "variants": "Each term's spellings, and why they were merged.",
    "acronyms": "Each acronym's senses. An empty long form is unresolved.",
    "topics": "The topics, largest first. Higher UMass and NPMI mean more coherent.",
    "topic_terms": "Each topic's best words and phrases.",
    "topic_tree": "The topics, grouped into broad themes.",
    "changes": "The terms and topics that are new or commoner in the new documents.",
    "novelty": "How unlike the fitted documents each new one is.",
    "groups": "The groups and periods, with their distinct documents.",
    "group_topics": "Topic shares by group and period, with 95% intervals.",
    "group_terms": "The terms that set each group and period apart.",
    "synonyms": "Pairs of terms that may be synonyms. They are suggestions, and have not been merged.",
    "hierarchy": "Each term's broader terms.",
    "documents": "The documents and their metadata.",
    "document_topics": "Each document's topic shares.",
    "definitions": "Acronyms defined in brackets.",
    "mentions": "Every mention of a term or concept, with its place, its flags and the cue that set them.",
    "values": "Every measurement, dose, route and frequency, and the patients' ages and sexes. Units are UCUM codes.",
    "acronym_mentions": "Every use of an abbreviation, with its sense if it has one.",
    "sections": "Each heading, with the extent and kind of its section.",
}


def write_workbook(result: Result, folder: Path) -> None:
    """Write `termloom.xlsx`: a sheet about the run, and one for each of its tables."""
    import xlsxwriter

    content = io.BytesIO()
    literal = {"strings_to_formulas": False, "strings_to_urls": False, "default_date_format": "yyyy-mm-dd"}
    with xlsxwriter.Workbook(content, literal | {"in_memory": True}) as book:
        styles = {
            "header": book.add_format({"bold": True, "bg_color": "#DDE6EE", "bottom": 1}),
            "share": book.add_format({"num_format": "0.0%"}),
            "real": book.add_format({"num_format": "0.000"}),
        }
        about = book.add_worksheet("about")  # it comes first, but is filled last
        rows = [*describe(result), *(("Warning", text) for text in result.warnings), _BLANK_ROW]
        names = dict(result.table("terms")["term_id", "term"].rows()) if result.has("terms") else {}
        for name in filter(result.has, _SHEETS):
            table, remark = _rows_that_fit(result.scan(name))
            _write_sheet(book.add_worksheet(name), _with_names(table, names), styles)
            rows.append((f"Sheet {name}", _SHEETS[name] + remark))
        rows.append(_BLANK_ROW)
        rows += [(name, str(value)) for name, value in result.settings.items() if value not in (None, [])]
        _write_sheet(about, pl.DataFrame(rows, schema=["termloom", result.versions["termloom"]], orient="row"), styles)
        about.set_column(1, 1, 110)
    write_atomically(folder / "termloom.xlsx", content.getbuffer())


def _rows_that_fit(table: pl.LazyFrame) -> tuple[pl.DataFrame, str]:
    """As many rows as a sheet should hold, and a sentence to add to its description if that is not all."""
    total = table.select(pl.len()).collect().item()
    limit = min(_MOST_ROWS, _MOST_CELLS // len(table.collect_schema()))
    remark = ""
    if total > limit:
        remark = f" Only the first {limit:,} of {total:,} rows are here; the CSV export has all."
    return table.head(limit).collect(), remark


def _with_names(table: pl.DataFrame, names: dict[int, str]) -> pl.DataFrame:
    """A reader should not have to look an id up."""
    if "duplicate_of" in table:  # the documents, whose columns are the user's own
        return table
    for column, named in ("term_id", "term"), ("broader_id", "broader_term"), ("other_id", "other_term"):
        if column in table and named not in table:
            spelled = table[column].replace_strict(names, default=None, return_dtype=pl.String).alias(named)
            table = table.insert_column(table.get_column_index(column) + 1, spelled)
    return table


def _write_sheet(sheet: Any, table: pl.DataFrame, styles: dict[str, Any]) -> None:
    for at, column in enumerate(table):
        sheet.set_column(at, at, _width(column), _number_style(column, styles))
        sheet.write_string(0, at, column.name, styles["header"])
        # The general `write` would still take "{=...}" for a formula.
        write = sheet.write_string if column.dtype == pl.String else sheet.write
        for row, value in enumerate(column, 1):
            if value is not None:
                write(row, at, _within_limit(value))
    sheet.freeze_panes(1, 0)
    if sheet.name != "about":
        sheet.autofilter(0, 0, table.height, table.width - 1)


def _width(column: pl.Series) -> int:
    """In characters: room for the name with its filter button, and for the first cells of text."""
    texts = [cell for cell in column.head(200) if isinstance(cell, str)]
    wanted = max([len(column.name) + 4, *(len(text) + 2 for text in texts)])
    return min(max(wanted, _NARROWEST), _WIDEST)


def _number_style(column: pl.Series, styles: dict[str, Any]) -> Any:
    """Percentages for shares, three decimals for other real numbers, and None for the rest."""
    if not column.dtype.is_float():
        return None
    is_share = column.name in ("share", "new_share", "low", "high") or column.name.startswith("topic_")
    return styles["share" if is_share else "real"]


def _within_limit(value: Any) -> Any:
    if isinstance(value, str) and len(value) > _LONGEST_CELL:
        return value[: _LONGEST_CELL - 1] + "…"
    return value

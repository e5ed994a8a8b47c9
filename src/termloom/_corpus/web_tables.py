"""A table in a web page, which is what many reporting tools save under the ending .xls."""

from __future__ import annotations

from typing import Any

from termloom._corpus.files import File
from termloom._corpus.guards import check_html
from termloom._corpus.header import Grid
from termloom._corpus.records import Log, Unreadable
from termloom._corpus.web_page import html_text


def read_web_table(file: File, log: Log) -> Grid:
    """The rows of the table with the most text in cells of its own. Others hold titles, or place it on the page."""
    from selectolax.lexbor import LexborHTMLParser

    source = file.read_text()
    check_html(source, file.name)
    tables = [_rows(table) for table in LexborHTMLParser(source).css("table")]
    tables = [rows for rows in tables if len(rows) > 1]
    if not tables:
        raise Unreadable(
            f"{file.name} is a web page without a table. Open it in Excel and save it as .xlsx.",
            "documents in other formats",
        )
    rows = max(tables, key=lambda rows: sum(len(c.text()) for row in rows for c in row if not c.css_first("table")))
    if len(tables) > 1:
        log.skip("other tables of a web page", file.name, len(tables) - 1)
    above: dict[int, tuple[str, int]] = {}  # by column: a cell that spans rows, and the last row that it reaches
    for number, row in enumerate(rows, 1):
        cells = {column: text for column, (text, last) in above.items() if last >= number}
        column = 0
        for cell in row:
            text = html_text(cell.inner_html or "", file.name)
            for step in range(_span(cell, "colspan")):
                while column in cells:
                    column += 1
                cells[column] = "" if step else text
                above[column] = cells[column], number + _span(cell, "rowspan") - 1
        if any(cells.values()):
            yield number, [cells.get(column, "") for column in range(max(cells) + 1)]


def _rows(table: Any) -> list[list[Any]]:
    rows = (row for part in table.iter() for row in part.iter() if row.tag == "tr")
    return [[cell for cell in row.iter() if cell.tag in ("td", "th")] for row in rows]


def _span(cell: Any, name: str) -> int:
    span = cell.attributes.get(name) or ""
    return max(int(span), 1) if span.isdecimal() and len(span) < 4 else 1

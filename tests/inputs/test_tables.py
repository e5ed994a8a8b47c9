"""Tables as databases, spreadsheets, pandas and Spark write them."""

import json
from datetime import datetime
from decimal import Decimal

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from helpers import terms_run
from inputs.saved import ANKLE, HIP, KNEE, read

import termloom

NOTES = [KNEE, HIP, ANKLE]


@pytest.mark.parametrize("rows_before", [0, 700])
@pytest.mark.parametrize("last", ['A scar of 3"', 'A scar of 3" is seen', "No quote"])
@pytest.mark.parametrize("separator", "\t|")
def test_stray_quotes_join_no_rows(write, rows_before, last, separator):
    texts = [KNEE] * rows_before + ['"It hurts, he says.', HIP, last, ANKLE]
    content = f"id{separator}text\n" + "".join(f"{n}{separator}{text}\n" for n, text in enumerate(texts))
    assert read(write("a.tsv", content)).texts == texts


def test_a_quoted_cell_of_a_tsv_may_hold_line_breaks(write):
    assert read(write("a.tsv", 'id\ttext\tward\n1\t"One.\nTwo."\tA\n')).texts == ["One.\nTwo."]


CELLS = {
    r"Hip:\nNo fracture.\r\nKnee:\tswollen": "Hip:\nNo fracture.\nKnee:\tswollen",
    r"A:\nNo fracture": "A:\nNo fracture",
    "Hip:\\.br\\No fracture": "Hip:\nNo fracture",
    "Hip:_x000D_\nNo fracture": "Hip:\nNo fracture",
    '<p style="margin:0">No <b>hip</b> fracture</p><p>Size<normal</p>': "No hip fracture\n\nSize<normal",
    "Hip:\nNo <b>fracture</b>": "Hip:\nNo fracture",
    "Hip<br>\nKnee\nAnkle": "Hip\nKnee\nAnkle",
    "Hip<BR>Knee": "Hip\nKnee",
    "&lt;p&gt;D&amp;amp;C&lt;/p&gt;": "D&C",
    "No&nbsp;D&amp;C, Crohn&#39;s, &lt;5 mm": "No D&C, Crohn's, <5 mm",
    r"{\rtf1\ansi No hip fracture\par Caf\'e9}": "No hip fracture\nCafé",
}
UNTOUCHED = [
    r"See C:\notes\new.txt",
    "BP <90 and >60, <NAME> seen",
    "I&D; R&reg",
    "One\\nline\nand another",
    "a <b and c> d",
]


@pytest.mark.parametrize("cell", [*CELLS, *UNTOUCHED])
def test_markup_in_cells(cell):
    found = read([{"text": cell}])
    assert found.texts == [CELLS.get(cell, cell)]
    assert ("extracted text" in found.warnings) == (cell in CELLS)


def test_a_list_of_texts_keeps_its_offsets():
    assert read(list(CELLS)).texts == list(CELLS)


def test_an_escaped_line_break_hides_no_negation(write):
    run = terms_run(write("a.tsv", "id\ttext\n1\tHip:\\nNo joint effusion.\n2\tKnee:\\nNo joint effusion.\n3\t\\N\n"))
    denied = "joint effusion", True
    assert run.mentions["text", "negated"].rows() == [("Hip", False), denied, ("Knee", False), denied]
    assert "1 empty" in repr(run)


def test_hidden_sheets_are_counted_and_number_formats_not_applied(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        for note in (KNEE, HIP):
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["id", "text"])
            sheet.write_row(1, 0, [7, note], book.add_format({"num_format": "0000"}))
        sheet.hide()
    found = read(tmp_path / "a.xlsx")
    assert (found.ids, found.texts, found.log.skipped) == (["7"], [KNEE], {"hidden worksheets": 1})


@pytest.mark.parametrize("index", [None, [4, 9, 2], ["x", "y", "z"]])
@pytest.mark.parametrize("layout", ["split", "records", "index", "columns", "table", "lists"])
def test_the_json_layouts_of_pandas(write, layout, index):
    frame = pd.DataFrame({"id": [11, 12, 13], "text": NOTES}, index=index)
    content = json.dumps(frame.to_dict("list")) if layout == "lists" else frame.to_json(orient=layout)
    found = read(write("a.json", content))
    assert (found.ids, found.texts) == (["11", "12", "13"], NOTES)


def test_a_nested_record_is_no_table(write):
    assert read(write("a.json", json.dumps({"note": {"text": KNEE}, "patient": {"age": 7}}))).texts == [KNEE]


def test_a_spark_folder(write, tmp_path):
    for ward, note in zip(["A%2FE", "B", "__HIVE_DEFAULT_PARTITION__"], NOTES, strict=True):
        pl.DataFrame({"text": [note]}).write_parquet(write(f"t.parquet/ward={ward}/part-0.parquet", ""))
    write("t.parquet/_SUCCESS", "")
    found = read(tmp_path / "t.parquet")
    assert (found.texts, found.warnings) == (NOTES, "")
    assert found.metadata == [{"ward": "A/E"}, {"ward": "B"}, {"ward": None}]


@pytest.mark.parametrize("column", ["note_text", "note"])
def test_a_long_title_does_not_outdo_a_short_note(column):
    assert read([{"note_title": "MRI of the left knee without any contrast", column: "Torn."}]).texts == ["Torn."]


HEADERLESS = [
    "40117,Secret Smith,knee pain\n40118,Ann Jones,hip pain\n",
    f"Secret Smith,01/02/1950,Note,knee pain\nAnn Jones,02/03/1960,Letter,{HIP}\n",
    f"Secret Smith,knee pain\nAnn Jones,{HIP}\n",
    f"Secret Smith,F,Normal\nAnn Jones,F,{HIP}\n",
    f"Secret has knee pain\n{HIP}\n",
    "RX40117,Secret Smith,knee pain\n",
]


@pytest.mark.parametrize("options", [{}, {"text_column": "findings"}, {"group_by": "ward"}])
@pytest.mark.parametrize("content", HEADERLESS)
def test_a_table_without_a_header_is_refused_and_not_quoted(write, content, options):
    with pytest.raises(termloom.TermloomError, match="row 1: expected a header") as refusal:
        read(write("a.csv", content), **options)
    assert "Secret" not in str(refusal.value)


@pytest.mark.parametrize(
    "content", ["Befund\n{}\n", "Clinical notes\n{}\n", "Case no,What the nurse saw\n7,{}\n", "2021,text\n5,{}\n"]
)
def test_unfamiliar_headers(write, content):
    assert read(write("a.csv", content.format(KNEE))).texts == [KNEE]


def test_decimal_ids_lose_their_padding():
    ids = pl.Series([Decimal(100), Decimal(0), Decimal("2.5")], dtype=pl.Decimal(20, 10))
    assert read(pl.DataFrame({"id": ids, "text": NOTES})).ids == ["100", "0", "2.5"]


@pytest.mark.parametrize("rows_before", [0, 600])
@pytest.mark.parametrize("separator", ",\t")
def test_quotes_that_are_escaped_by_backslashes(write, separator, rows_before):
    texts = [KNEE] * rows_before + ['"It aches", he says,\nat night.', 'A scar of 3"', HIP]
    rows = [("id", "text"), *((at, text.replace('"', '\\"')) for at, text in enumerate(texts))]
    assert read(write("a.csv", "".join(f'"{at}"{separator}"{text}"\n' for at, text in rows))).texts == texts


def test_dates_are_not_taken_for_the_text(tmp_path):
    pl.DataFrame({"id": [1, 2], "seen": [datetime(2023, 5, 17, 9)] * 2}).write_excel(tmp_path / "a.xlsx")
    for source in tmp_path / "a.xlsx", [{"seen": "17 May 2023"}]:
        with pytest.raises(termloom.TermloomError, match="no column of prose"):
            read(source)


def test_a_space_after_each_separator_is_no_part_of_a_cell(write):
    assert read(write("a.csv", f'id, text\n1, "Sore, hot knee."\n2, {HIP}\n')).texts == ["Sore, hot knee.", HIP]


def test_a_group_is_one_however_its_accents_are_stored():
    notes = [{"site": "Orléans", "text": KNEE}, {"site": "Orle\u0301ans", "text": HIP}]
    assert terms_run(notes, group_by="site").groups["value", "documents"].rows() == [("Orléans", 2)]

"""One small corpus, saved in every way that people save it."""

import base64
import csv
import gzip
import io
import json
import subprocess
import textwrap
from datetime import date

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from helpers import COMMAND, terms_run

import termloom

HEADER = ["id", "text", "seen"]
ROWS = [
    ["007", 'Sjögren’s syndrome, "dry eyes";\nand chest pain since last week.', "2024-01-31"],
    ["008", "She has chest pain with Sjögren’s syndrome – worse at night.", "2024-02-01"],
    ["009", "", "2024-02-13"],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def table(separator=",", header=HEADER, rows=ROWS, above=(), ending="\n"):
    content = io.StringIO()
    csv.writer(content, delimiter=separator, lineterminator=ending).writerows([*above, header, *rows])
    return content.getvalue()


def dated(*dates):
    return table(rows=[[*row[:2], spelled] for row, spelled in zip(ROWS, dates, strict=True)])


def workbook():
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "dd/mm/yyyy"}) as book:
        sheet = book.add_worksheet()
        rows = [["Ward export"], [], HEADER, *([*row[:2], date.fromisoformat(row[2])] for row in ROWS)]
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return content.getvalue()


def parquet():
    content = io.BytesIO()
    pl.DataFrame(RECORDS).with_columns(pl.col("seen").str.to_date()).write_parquet(content)
    return content.getvalue()


FILES = {
    "plain.csv": table(),
    "marked.csv": table().encode("utf-8-sig"),
    "wide.csv": table().encode("utf-16"),
    "windows.CSV": table(";", ending="\r\n").encode("cp1252"),
    "fenced.csv": f"```csv\n{table()}```\n",
    "hinted.csv": "sep=;\n" + table(";"),
    "tabs.tsv": table("\t"),
    "titled.csv": table(above=[["Ward export, March"], []], rows=[ROWS[0], [], ["", "", ""], *ROWS[1:]]),
    "capitals.csv": table(header=[" ID", "Text ", "seen"]),
    "packed.csv.gz": gzip.compress(table().encode()),
    "british.csv": dated("31/01/2024", "01/02/2024", "13/02/2024"),
    "american.csv": dated("1/31/24", "2/1/24", "2/13/24 10:30"),
    "weekdays.csv": dated("Wed 31/01/2024", "10:30 01.02.2024", "13-02-24"),
    "worded.csv": dated("31 Jan 2024", "February 1, 2024", "20240213"),
    "lines.jsonl": "\n\n".join(map(json.dumps, RECORDS)),
    "lines.ndjson.gz": gzip.compress("\r\n".join(map(json.dumps, RECORDS)).encode()),
    "list.jsonl": json.dumps(RECORDS, indent=1),
    "list.json": json.dumps(RECORDS, indent=1).encode("utf-16"),
    "wrapped.json": json.dumps({"notes": RECORDS}),
    "book.xlsx": workbook(),
    "columns.parquet": parquet(),
}


@pytest.fixture(scope="module")
def clean():
    run = terms_run(RECORDS, date_column="seen")
    assert run.documents.rows() == [(row[0], None, date.fromisoformat(row[2])) for row in ROWS]
    assert set(run.terms["term"]) == {"chest pain", "Sjögren’s syndrome"}
    return run


def assert_same(run, clean):
    assert run.documents.equals(clean.documents)
    assert run.mentions.equals(clean.mentions)


@pytest.mark.parametrize("name", FILES)
def test_every_file_gives_the_same_result(write, clean, name):
    assert_same(terms_run(write(name, FILES[name]), date_column="Seen"), clean)


@pytest.mark.parametrize("frame", [pl.DataFrame, pd.DataFrame])
def test_frames(clean, frame):
    assert_same(terms_run(frame(RECORDS), date_column="seen"), clean)


@pytest.mark.parametrize("name", ["plain.csv", "lines.ndjson.gz"])
def test_standard_input(write, clean, tmp_path, name):
    arguments = ["terms", "-", "--date-column", "seen", "-o", tmp_path / "run"]
    subprocess.run([*COMMAND, *arguments], input=write(name, FILES[name]).read_bytes(), check=True)
    assert_same(termloom.load(tmp_path / "run"), clean)


def test_another_encoding_can_be_named(write, clean):
    assert_same(
        terms_run(write("mac.csv", table().encode("mac_roman")), encoding="mac_roman", date_column="seen"), clean
    )


def test_folders_are_recursive_and_count_what_they_skip(write, tmp_path):
    write("in/a.txt", ROWS[0][1])
    write("in/ward/b.txt.gz", gzip.compress(ROWS[1][1].encode("cp1252")))
    write("in/.hidden", "secret")
    write("in/scan.pdf", b"%PDF")
    write("in/failed.csv", "")
    write("in/blob", bytes(range(256)) * 4)
    run = terms_run(tmp_path / "in")
    assert run.documents["document_id", "folder"].rows() == [("a.txt", None), ("ward/b.txt", "ward")]
    assert run.terms["frequency"].to_list() == [2, 2]
    assert "hidden files: 1, binary files: 1, tables without rows: 1, damaged files: 1" in repr(run)


def test_medline(write):
    content = (
        "PMID- 11\nDP  - 2020 Mar-Apr\nTI  - On chest pain.\nAB  - We studied chest\n      pain in adults.\n"
        "MH  - Adult\nMH  - Pain\n\nPMID- 12\nDP  - 2021\nTI  - A title alone.\n"
    )
    run = terms_run(write("pubmed.nbib", content), date_column="date")
    assert run.documents["document_id", "date", "mesh"].rows() == [
        ("11", date(2020, 3, 1), "Adult; Pain"),
        ("12", date(2021, 1, 1), None),
    ]
    assert run.terms["term", "frequency"].rows() == [("chest pain", 2)]


@pytest.mark.parametrize("bundled", [False, True])
def test_fhir(write, clean, bundled):
    def resource(name, text, seen):
        attachment = {"contentType": "text/plain; charset=utf-8", "data": base64.b64encode(text.encode()).decode()}
        return {"resourceType": "DocumentReference", "id": name, "date": seen, "content": [{"attachment": attachment}]}

    resources = [*(resource(*row) for row in ROWS), {"resourceType": "Patient", "id": "p"}]
    resources[2]["content"] = [{"attachment": {"contentType": "application/pdf", "url": "Binary/1"}}]
    bundle = {"resourceType": "Bundle", "entry": [{"resource": one} for one in resources]}
    path = write("b.json", json.dumps(bundle)) if bundled else write("b.ndjson", "\n".join(map(json.dumps, resources)))
    run = terms_run(path)
    assert run.mentions.equals(clean.mentions)
    assert len([warning for warning in run.warnings if "FHIR" in warning]) == 2


def test_empty_and_repeated_notes_keep_their_rows_and_count_once():
    run = terms_run(["Chest pain.", " ", "Chest pain.", None, "More chest pain."])
    assert run.documents["duplicate_of"].to_list() == [None, None, "1", None, None]
    assert run.terms["frequency", "document_frequency"].rows() == [(2, 2)]
    assert "5 (2 distinct, 1 repeated, 2 empty)" in repr(run)


@pytest.mark.parametrize("change", ["wrapped", "capitals"])
def test_hard_wraps_and_capitals_lose_few_terms(demo, notes, change):
    def wrapped(text):
        return "\r\n".join("\r\n".join(textwrap.wrap(line, 60)) for line in text.split("\n"))

    run = terms_run([(wrapped if change == "wrapped" else str.upper)(note["text"]) for note in notes])
    found = set(run.variants["variant"].str.to_lowercase())
    assert demo.terms["term"].head(50).str.to_lowercase().is_in(found).mean() >= 0.9


def test_one_very_large_document(write, notes, tmp_path):
    text = "\n\n".join(note["text"] for note in notes)
    text *= 2_500_000 // len(text) + 1
    run = termloom.fit(write("all.txt", text), tmp_path / "run")
    last = run.mentions.row(-1, named=True)
    assert last["start"] > 2_400_000
    assert text[last["start"] : last["end"]] == last["text"]


def test_text_that_is_not_english_gets_a_warning(demo):
    german = "Die Patientin klagt seit gestern über starke Schmerzen im rechten Oberbauch, begleitet von Übelkeit."
    assert any("English" in warning for warning in terms_run([german, "Chest pain."]).warnings)
    assert demo.warnings == []


def test_a_cell_that_reads_like_a_column_name_is_no_header(write):
    rows = [["1", "Letter", ROWS[0][1]], ["2", "Report", ROWS[1][1]], ["3", "Note", "No change"]]
    assert terms_run(write("a.csv", table(header=["mrn", "kind", "findings"], rows=rows))).documents.height == 3


def test_a_legend_after_a_long_sheet_is_skipped(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["text", "ward"], *([f"Chest pain on day {n}.", "A"] for n in range(600))]):
            sheet.write_row(number, 0, row)
        book.add_worksheet().write_column(0, 0, ["code", "A is for acute " * 99])
    run = terms_run(tmp_path / "book.xlsx")
    assert run.documents.height == 600
    assert "worksheets" in run.warnings[0]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_a_short_record_is_not_replaced_by_a_list_inside_it(write, name):
    path = write(name, json.dumps({"note": "Chest pain, more chest pain.", "codes": [{"code": "R07"}]}))
    assert terms_run(path, text_column="note").terms["term"].to_list() == ["chest pain"]


def test_names_of_files_that_exist_are_paths(write, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    write("ward notes.csv", table())
    assert terms_run(["ward notes.csv"]).documents.height == len(ROWS)

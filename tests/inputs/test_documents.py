"""Word, PDF, RTF, HTML and XML files."""

import gzip
import io
import subprocess
import tracemalloc

import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from helpers import COMMAND, terms_run
from inputs.saved import ANKLE, HIP, KNEE, PICTURE, pdf, read, word

import termloom

TEXT = f"{KNEE}\n{HIP}"
RTF = r"{\rtf1\ansi{\fonttbl{\f0 Courier New;}}\f0 " + KNEE + r"\par " + HIP + "}"
HTML = f"<!DOCTYPE html><html><head><title>T</title><style>p {{}}</style></head><body>{KNEE}<br>\n {HIP}<!-- x -->"
FILES = {
    "a.docx": word(TEXT),
    "word.doc": word(TEXT),
    "word.gz": gzip.compress(word(TEXT)),
    "a.pdf": pdf(TEXT),
    "a.pdf.gz": gzip.compress(pdf(TEXT)),
    "pdf": pdf(TEXT),
    "a.rtf": RTF,
    "rtf.txt": RTF,
    "rtf.doc": RTF,
    "a.html": HTML,
    "wide.htm": HTML.encode("utf-16"),
    "html.txt": HTML,
    "a.xml": f"<note><a><b>The <i>left</i> knee is swollen today.</b></a>\n<c><![CDATA[{HIP}]]></c></note>",
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_text(write, name):
    assert read(write(name, FILES[name])).texts == [TEXT]


@pytest.mark.parametrize("name", ["a.docx", "a.pdf"])
def test_standard_input(tmp_path, name):
    arguments = ["terms", "-", "--min-frequency", "1", "-o", tmp_path / "run"]
    subprocess.run([*COMMAND, *arguments], input=FILES[name], check=True)
    assert "hip fracture" in termloom.load(tmp_path / "run").terms["term"]


def test_word_tables_tracked_changes_fields_and_headers(write):
    def change(document):
        table = document.add_table(2, 2)
        table.cell(0, 0).merge(table.cell(0, 1)).text = "Joints"
        table.cell(1, 0).text, table.cell(1, 1).text = "Hip", "normal"
        edited = (
            "<w:del><w:r><w:delText>A </w:delText></w:r></w:del><w:ins><w:r><w:t>No </w:t></w:r></w:ins>"
            "<w:sdt><w:sdtContent><w:r><w:t>tear</w:t></w:r></w:sdtContent></w:sdt>"
        )
        document.element.body.insert(0, parse_xml(f"<w:p {nsdecls('w')}>{edited}</w:p>"))
        document.sections[0].header.paragraphs[0].text = "Joint clinic\nAllergies: latex\nPage 1 of 2"

    assert read(write("a.docx", word(KNEE, change=change))).texts == [
        f"No tear\n\n{KNEE}\n\nJoints\nHip | normal\n\nAllergies: latex"
    ]


def test_html_layout(write):
    page = "<h1>Hip</h1><table><tr><td>Pain</td><td>none</td><tr><td>Gait</table><ul><li>A<li>B</ul><pre>C\n D</pre>E"
    assert read(write("a.html", page)).texts == ["Hip\n\nPain | none\nGait\n\n- A\n- B\n\nC\n D\n\nE"]


def test_no_term_runs_across_a_table_row(write):
    run = terms_run(write("a.html", "<table><tr><td>left knee</td><td>hip fracture</td></table>"), min_frequency=1)
    assert set(run.terms["term"]) == {"left knee", "hip fracture"}


def test_pdf_pages_hyphens_and_scanned_pages(write):
    found = read(write("a.pdf", pdf("Pain that is left-\nsided today.", None, "", ANKLE)))
    assert found.texts == [f"Pain that is left-sided today.\n\n{ANKLE}"]
    assert "scanned pages without text: 1 (a.pdf)" in found.warnings


def picture(document):
    gif = b"GIF89a\1\0\1\0\x80\0\0\0\0\0\xff\xff\xff,\0\0\0\0\1\0\1\0\0\2\2D\1\0;"
    document.add_picture(io.BytesIO(gif))


OLD_OFFICE = b"\xd0\xcf\x11\xe0" + bytes(600)
UNREADABLE = {
    "scan.pdf": (pdf(None), "scans without text", "OCR"),
    "stamped.pdf": (pdf(PICTURE + b"BT /F 9 Tf 50 400 Td (Received 3 May) Tj ET"), "scans without text", "OCR"),
    "scan.rtf": (r"{\rtf1{\pict\pngblip 89504e47}}", "scans without text", "OCR"),
    "scan.docx": (word(change=picture), "scans without text", "OCR"),
    "locked.pdf": (pdf(KNEE, encrypted=True), "encrypted files", "password"),
    "locked.docx": (OLD_OFFICE, "encrypted files", "password"),
    "locked.xlsx": (OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), "encrypted files", "password"),
    "cut.pdf": (pdf(KNEE)[:60], "damaged files", "damaged"),
    "cut.docx": (word(KNEE)[:-500], "damaged files", "damaged"),
    "cut.rtf": (RTF[:-9], "damaged files", "incomplete"),
    "cut.xml": ("<note><a>Text", "damaged files", "incomplete"),
    "old.doc": (OLD_OFFICE, "documents in other formats", ".docx"),
    "fhir.xml": ('<Bundle xmlns="http://hl7.org/fhir"/>', "FHIR files in XML, not JSON", "JSON"),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_what_has_no_text_is_refused_alone_and_named_among_others(write, tmp_path, name):
    content, kind, remedy = UNREADABLE[name]
    with pytest.raises(termloom.TermloomError, match=remedy):
        read(write(f"in/{name}", content))
    write("in/good.txt", KNEE)
    found = read(tmp_path / "in")
    assert (found.texts, found.warnings) == ([KNEE], f"Skipped {kind}: 1 ({name}).")


def test_a_table_that_breaks_off_is_not_skipped(write, tmp_path):
    rows = "".join(f"Visit {number * 7919}.\n" for number in range(300_000))
    write("in/a.csv.gz", gzip.compress(f"text\n{rows}".encode(), 1)[:-99])
    with pytest.raises(termloom.TermloomError, match="incomplete"):
        read(tmp_path / "in")


def test_too_many_pages(write):
    with pytest.raises(termloom.TermloomError, match="5,000 pages"):
        read(write("a.pdf", pdf(*[""] * 5001)))


@pytest.mark.parametrize(("name", "megabytes"), [("a.pdf", 200), ("a.txt", 200), ("a.json", 2048), ("a.xlsx", 2048)])
def test_a_file_past_its_limit_is_refused_unread(write, name, megabytes):
    path = write(name, "[" + " " * 9000)
    with path.open("r+b") as file:
        file.truncate((megabytes << 20) + 1)
    tracemalloc.start()
    try:
        with pytest.raises(termloom.TermloomError, match=f"limit of {megabytes:,} MB"):
            read(path)
        assert tracemalloc.get_traced_memory()[1] < 50 << 20
    finally:
        tracemalloc.stop()
        path.unlink()

"""Small files that unpack or nest without bound are refused, by a process with little memory and time."""

import gzip
import io
import subprocess
import sys
import zipfile
import zlib

import pytest
import xlsxwriter
from inputs.saved import KNEE, pdf, read, word

_CHILD = """
import resource, sys
from pathlib import Path
from termloom import TermloomError
from termloom._corpus.records import Log
from termloom._corpus.sources import read_source
from termloom._settings.reading import ReadSettings
resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for path in sorted(Path(sys.argv[1]).iterdir()):
    try:
        list(read_source(path, ReadSettings(), Log(), path.parent, ".termloom"))
    except TermloomError as error:
        print(error)
"""


def workbook(row, column, value):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["text", KNEE])
        sheet.write(row, column, value, book.add_format({"bold": True}))
    return content.getvalue()


def word_with(body):
    content = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(word(KNEE))) as old, zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"<w:body>", b"<w:body>" + body), compresslevel=1)
    return content.getvalue()


def pdf_with(header, stream):
    return pdf(KNEE) + b"9 0 obj\n<<%b/Length %d>>stream\n%b\nendstream\nendobj\n" % (header, len(stream), stream)


@pytest.fixture(scope="module")
def packed():
    return zlib.compress(b"q Q " * (5 << 20), 1)  # 20 MB


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_files_past_a_limit_are_refused_by_name(write, tmp_path, packed):
    deep = 100_000
    files = {
        "stray.xlsx": workbook(1_048_575, 16_383, "x"),
        "streams.pdf": pdf_with(b"/Filter/FlateDecode", packed) * 15,
        "twice.pdf": pdf_with(b"/Filter[/FlateDecode/FlateDecode]", zlib.compress(packed)) * 15,
        "deep.html": "<div>" * deep + KNEE,
        "lists.html": "<ul><li>" * deep + KNEE,
        "cell.csv": f"text\n{'<div>' * deep}{KNEE}</div>\n",
        "deep.xml": "<a>" * deep + KNEE + "</a>" * deep,
        "deep.json": "[" * deep + "]" * deep,
        "deep.rtf": "{\\rtf1" + "{" * deep + KNEE + "}" * (deep + 1),
        "deep.docx": word_with(b"<w:sdt>" * deep + b"</w:sdt>" * deep),
        "large.docx": word_with(b"<w:p/>" * (12 << 20)),
        "large.txt.gz": gzip.compress(b"a note " * (1 << 20)) * 43,
    }
    for name, content in files.items():
        write(name, content)
    done = subprocess.run([sys.executable, "-c", _CHILD, tmp_path], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    for name, message in zip(sorted(files), done.stdout.splitlines(), strict=True):
        assert name in message
        assert "limit" in message


def test_large_and_untidy_files_are_still_read(write, packed):
    files = {
        "formatted.xlsx": workbook(1_048_575, 16_383, None),
        "pictures.pdf": pdf(KNEE) + pdf_with(b"/Subtype/Image/Filter/FlateDecode", packed)[len(pdf(KNEE)) :] * 4,
        "unclosed.html": "<p><font size=2><br>" * 11_000 + KNEE,
        "rows.html": "<table>" + "<tr><td><div><b></div>" * 11_000 + "</table>" + KNEE,
        "wide.xml": "<a>" + "<b/><c></c><!-- <d> -->" * 300 + f"<e>{KNEE}</e></a>",
        "groups.rtf": "{\\rtf1" + "{}" * 11_000 + KNEE + "}",
    }
    for name, content in files.items():
        assert read(write(name, content)).texts == [KNEE], name

import gzip

import polars as pl
import pytest
from helpers import terms_run
from inputs.saved import KNEE, read

import termloom
from termloom._corpus.files import File


@pytest.mark.parametrize("symbol", ["PaO₂", "≤", "µg", "→", "β", "½", "°C", "×", "🙂", "한"])
@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_valid_utf_8_is_utf_8(write, name, symbol):
    found = read(write(name, f"text\nLevel {symbol} 9.\n"))
    assert symbol in found.texts[0]
    assert found.log.encodings == {"UTF-8"}


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_line_ends_stay_and_marks_go(write, encoding, pack):
    text = "Café-au-lait spots\r\nat 38 °C.\n" * 900
    assert read(write("a.txt", pack(text.encode(encoding)))).texts == [text]


def test_a_stray_byte_spoils_no_other_row_and_is_reported(write):
    run = terms_run(
        write("a.csv", "text\nBehçet’s disease.\n".encode() + "Behçet’s disease at 38°.\n".encode("cp1252"))
    )
    assert run.mentions["text"].to_list() == ["Behçet’s disease"] * 2
    assert "UTF-8, Windows-1252" in repr(run)
    assert "mix encodings" in run.warnings[0]


def test_a_late_byte_of_windows_1252(write):
    assert read(write("a.csv", ("text\n" + f"{KNEE}\n" * 5000 + "38°\n").encode("cp1252"))).texts[-1] == "38°"


def test_old_macintosh_line_ends(write):
    assert read(write("a.csv", "id,text\r1,café\r2,b\r".encode("mac_roman"))).texts == ["café", "b"]


def test_utf_16_without_a_mark_asks_for_its_name(write):
    path = write("a.csv", f"text\n{KNEE}\n".encode("utf-16-le"))
    with pytest.raises(termloom.TermloomError, match="--encoding"):
        read(path)
    assert read(path, encoding="utf-16-le").texts == [KNEE]


def test_a_named_encoding_that_is_wrong(write):
    with pytest.raises(termloom.TermloomError, match="not utf-8 throughout"):
        read(write("a.txt", "café".encode("cp1252")), encoding="utf-8")


def test_a_column_of_bytes():
    assert read(pl.DataFrame({"text": ["38°".encode("cp1252"), "38°".encode(), b""]})).texts == ["38°", "38°", ""]


def test_a_last_line_of_one_character_after_a_lone_carriage_return(tmp_path):
    path = tmp_path / "lexicon.txt"
    path.write_bytes(b"potassium\rK")
    assert list(File(path, path.name).lines()) == ["potassium\r", "K"]

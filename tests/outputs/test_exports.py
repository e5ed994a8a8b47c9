import csv
import json
import shutil
import subprocess
import zipfile

import fastexcel
import polars as pl
import pytest
from helpers import sentences, tables

import termloom

IDS = ["=1+1", "../../escape", "/etc/absolute", "CON", "a b\tc", "A_b_c", "@sum", "x" * 300, "{=2}", "-3"]
TEXTS = [f"🙂 {text}\r\nNo hip\nfracture was seen by the team." for text in sentences("hip fracture", "chest pain")]


@pytest.fixture(scope="module")
def awkward():
    frame = pl.DataFrame({"id": IDS, "text": TEXTS, "=ward": ["+east wing", "west"] * 5})
    return termloom.fit(frame, group_by="=ward", topics=2, iterations=5)


def rows(path, **options):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, **options))


def test_csv_has_every_table_and_mentions_slice_the_notes(demo, notes, cli, tmp_path):
    assert cli("export", demo.path, "--format", "csv", "-o", tmp_path).status == 0
    for name, table in tables(demo).items():
        assert len(rows(tmp_path / f"{name}.csv")) == table.height
    texts, mentions = {note["id"]: note["text"] for note in notes}, rows(tmp_path / "mentions.csv")
    assert all(texts[row["document_id"]][int(row["start"]) : int(row["end"])] == row["text"] for row in mentions)
    assert {row["negated"] for row in mentions} == {"true", "false"}


def test_formulas_stay_text_in_csv_and_exact_in_parquet(awkward, tmp_path):
    first = rows(awkward.export(tmp_path) / "documents.csv")[0]
    assert first == {"document_id": "'=1+1", "duplicate_of": "", "'=ward": "'+east wing"}
    awkward.export(tmp_path, "parquet")
    for name, table in tables(awkward).items():
        assert pl.read_parquet(tmp_path / f"{name}.parquet").equals(table)


def test_the_workbook_explains_itself_and_holds_no_formula(awkward, tmp_path):
    path = awkward.export(tmp_path, "xlsx") / "termloom.xlsx"
    book = fastexcel.read_excel(path)
    assert book.sheet_names[:3] == ["about", "terms", "concepts"]
    assert book.load_sheet("documents").to_polars()["document_id"].to_list() == IDS
    assert "hip fracture" in book.load_sheet("variants").to_polars()["term"]
    with zipfile.ZipFile(path) as archive:
        assert not any(b"<f>" in archive.read(name) or b"<f " in archive.read(name) for name in archive.namelist())


def test_bags_are_the_models_tokens(demo, tmp_path):
    lines = [
        line.split("\t") for line in (demo.export(tmp_path, "mallet") / "bags.txt").read_text("utf-8").splitlines()
    ]
    assert [line[0] for line in lines] == demo.documents["document_id"].to_list()
    counts = pl.Series([token for line in lines for token in line[2].split()]).value_counts()
    assert dict(counts.rows()) == dict(demo.vocabulary["token", "frequency"].rows())
    assert not demo.vocabulary.filter(pl.col("term_id").is_null())["token"].str.contains("_").any()


@pytest.mark.skipif(not shutil.which("mallet"), reason="MALLET is not installed")
def test_mallet_imports_the_bags(awkward, tmp_path):
    bags = awkward.export(tmp_path, "mallet") / "bags.txt"
    importing = ["import-file", "--input", bags, "--keep-sequence", "--token-regex", r"\S+", "--output", tmp_path / "m"]
    subprocess.run(["mallet", *importing], check=True)
    listing = ["mallet", "info", "--input", tmp_path / "m", "--print-feature-counts"]
    counts = [line.split() for line in subprocess.check_output(listing, text=True).splitlines()]
    assert {token: int(float(count)) for token, count, _ in counts} == dict(
        awkward.vocabulary["token", "frequency"].rows()
    )


def test_brat_files_stay_in_their_folder_and_their_spans_hold(awkward, tmp_path):
    folder = awkward.export(tmp_path / "deep" / "out", "brat")
    assert {path.parent for path in tmp_path.rglob("*.*")} == {folder}
    files = rows(folder / "files.csv")
    assert len({row["file"].lower() for row in files}) == len(IDS)
    for row, text in zip(files, TEXTS, strict=True):
        assert (folder / f"{row['file']}.txt").read_bytes().decode() == text
        lines = (folder / f"{row['file']}.ann").read_text("utf-8").splitlines()
        for _, where, covered in (line.split("\t") for line in lines if line[0] == "T"):
            spans = [map(int, span.split()) for span in where.removeprefix("Term ").split(";")]
            assert " ".join(text[start:end] for start, end in spans) == covered
        assert any(line[0] == "T" for line in lines)


def test_flexiterms_files_and_displacy_renders_them(demo, tmp_path):
    from spacy import displacy

    demo.export(tmp_path, "flexiterm")
    terminology = rows(tmp_path / "terminology.csv", delimiter="\t")
    assert list(terminology[0]) == ["id", "variant", "c", "f", "df", "c_idf"]
    assert len(terminology) == demo.variants.height
    annotations = json.loads((tmp_path / "annotations.json").read_text("utf-8"))
    page = displacy.render(annotations, style="ent", manual=True, jupyter=False)
    assert page.count("<mark") == demo.mentions.drop_nulls("term_id")["longest"].sum()


def test_a_model_applies_without_the_notes(demo, notes, tmp_path):
    model = termloom.load(demo.export(tmp_path / "model", "model", floor=1))
    assert model.apply(notes).document_topics.equals(demo.document_topics)
    with pytest.raises(termloom.TermloomError, match="without its notes"):
        _ = model.mentions
    saved = "".join(pl.read_parquet(path).write_json() for path in model.path.rglob("*.parquet"))
    assert not [note["id"] for note in notes if note["id"] in saved or note["text"][20:70] in saved]


def test_a_run_without_topics_has_no_bags(refused, tmp_path):
    termloom.fit(TEXTS, tmp_path / "run", topics=False)
    assert "termloom run" in refused("export", tmp_path / "run", "--format", "mallet", "-o", tmp_path / "out")


@pytest.mark.parametrize(
    ("file_format", "name"), [("csv", "documents.csv"), ("parquet", "terms.parquet"), ("brat", "sum.txt")]
)
def test_an_export_replaces_its_own_files_but_not_the_users(awkward, write, tmp_path, file_format, name):
    mine = write(f"mine/{name}", "id,text\n1,My only copy\n")
    with pytest.raises(termloom.TermloomError, match="left alone"):
        awkward.export(mine.parent, file_format)
    assert mine.read_text() == "id,text\n1,My only copy\n"
    assert (awkward.export(awkward.export(tmp_path / "ours", file_format), file_format) / name).is_file()

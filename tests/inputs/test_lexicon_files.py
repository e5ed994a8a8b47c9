"""Lexicons in each format. The rows are model-written, and their codes are made up."""

import gzip

import polars as pl
import pytest
import xlsxwriter
from inputs.saved import KNEE, pdf

import termloom
from termloom._corpus.config import read_config
from termloom._corpus.lexicons import lexicon_files, read_lexicons
from termloom._corpus.word_lists import read_abbreviations


def entries(*paths):
    return pl.concat(read_lexicons(paths)).drop("normalised").rows()


def tabs(*rows):
    return "".join("\t".join(map(str, row)) + "\r\n" for row in rows)


def atom(cui, name, language="ENG", suppress="N"):
    return f"{cui}|{language}|P|L1|PF|S1|Y|A1||||SRC|PT|1|{name}|0|{suppress}||\n"


MRCONSO = (
    atom("C01", '"Tennis" elbow') + atom("C01", "coude", "FRE") + atom("C02", "old", suppress="O") + atom("C03", "gout")
)
MRSTY = "C01|T047|B2|Disease or Syndrome|AT1||\nC01|T033|A2|Finding|AT2||\n"


def test_umls(write):
    names = write("META/MRCONSO.RRF", MRCONSO)
    assert entries(names) == [('"Tennis" elbow', "C01", None), ("gout", "C03", None)]
    typed = [('"Tennis" elbow', "C01", "Disease or Syndrome"), ("gout", "C03", None)]
    assert entries(write("types.txt", MRSTY), names) == typed
    beside = write("META/MRSTY.RRF.gz", gzip.compress(MRSTY.encode()))
    assert entries(names) == entries(names, beside) == typed
    assert lexicon_files([names]) == [names, beside]


def test_snomed(write):
    def description(number, concept, term, active=1, time=20200131, kind=900000000000013009, language="en"):
        return number, time, active, 1, concept, language, kind, term, 1

    rows = tabs(
        "id effectiveTime active moduleId conceptId languageCode typeId term caseSignificanceId".split(),
        description(1, 10, "Gout (acute) (disorder)", kind=900000000000003001),
        description(2, 10, "Podagra (foot)"),
        description(3, 10, "Withdrawn", active=0, time=20210131),
        description(3, 10, "Withdrawn"),
        description(4, 10, "Gota", language="es"),
        description(5, 11, "Retired concept"),
    )
    concepts = tabs("id effectiveTime active moduleId definitionStatusId".split(), (10, 1, 1, 1, 1), (11, 1, 0, 1, 1))
    write("sct2_Concept_Full_INT_20210131.txt", concepts)
    assert entries(write("sct2_Description_Full-en_INT_20210131.txt", rows)) == [
        ("Gout (acute)", "10", "disorder"),
        ("Podagra (foot)", "10", "disorder"),
    ]


@pytest.mark.parametrize("separator", "\t,")
def test_omop(write, separator):
    header = "concept_id concept_name domain_id vocabulary_id invalid_reason".split()
    rows = tabs(header, ("07", 'Needle 2" long', "Device", "V", ""), (8, "Replaced", "Drug", "V", "U"))
    concepts = write("CONCEPT.csv", "Our export\n\n" + rows.replace("\t", separator) + " \n")
    assert entries(concepts) == [('Needle 2" long', "07", "Device")]
    header = "concept_id concept_synonym_name language_concept_id".split()
    rows = tabs(header, ("07", "Long needle", 4180186), ("07", "Aguja", 4182511), (8, "Gone", 4180186))
    synonyms = write("CONCEPT_SYNONYM.csv", rows.replace("\t", separator))
    both = [('Needle 2" long', "07", "Device"), ("Long needle", "07", "Device")]
    assert entries(concepts) == entries(synonyms) == entries(synonyms, concepts) == both


def test_batches_are_bounded(write):
    batches = read_lexicons([write("MRCONSO.RRF", atom("C01", "gout") * 200_001)])
    assert [batch.height for batch in batches] == [200_000, 1]


def test_obo_syntax(write):
    content = r"""format-version: 1.2
default-namespace: joints

[Term] ! the first
id: J:1 {made="today!"}
name: tennis elbow {source="a"} ! a comment
exact_synonym: "sore\Welbow" []
synonym: "the \"bad\" elbow!" EXACT layperson [] {source="b"}
synonym: "arm pain" []

[Term]
id: J:2
name: gout\, acute!comment

[Term]
id: J:3
name: withdrawn

[Term]
id: J:3
is_obsolete: true ! in a second stanza

[Typedef]
id: part_of
name: part of
"""
    names = [("tennis elbow", "J:1"), ("sore elbow", "J:1"), ('the "bad" elbow!', "J:1"), ("gout, acute", "J:2")]
    assert entries(write("a.obo", content)) == [(*name, "joints") for name in names]


def test_only_medtagger_keys_are_normalised(write):
    files = (
        write("a.dict", "pain\tknee|S|1|Finding|2\rgout|S|3|Finding|1\r"),
        write("b.txt", "knee pain\n"),
        write("c.txt", "term|id|group\nx|2|G"),
    )
    assert pl.concat(read_lexicons(files)).rows() == [
        ("pain knee", "1", "Finding", True),
        ("gout", "3", "Finding", True),
        ("knee pain", None, None, False),
        ("x", "2", "G", False),
    ]


REFUSED = {
    "a.owl": ('<?xml version="1.0"?>\n<rdf:RDF></rdf:RDF>', "no format"),
    "a.ttl": ("@prefix skos: <x> .\n", "no format"),
    "a.json": ('{"gout": 1}', "no format"),
    "a.pdf": (pdf("gout"), "no format"),
    "notes.txt": (f"{KNEE} " * 5, "no format"),
    "MRREL.RRF": ("C01|A1|SCUI|RB|C02|A2|SCUI||R1||SRC|SRC|||N||\n", "no format"),
    "CONCEPT_ANCESTOR.csv": (tabs(("concept_id_1", "concept_id_2"), (1, 2), (3, 4)), "no format"),
    "sct2_Relationship.txt": (tabs(("id", "effectiveTime", "active"), (1, 2, 1)), "no format"),
    "MRSTY.RRF": (MRSTY, "Give MRCONSO"),
    "MRCONSO.RRF": (MRCONSO[:-20], "line 4: the row is cut short"),
    "french.RRF": (atom("C01", "coude", "FRE"), "in English"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refusals(write, name):
    content, message = REFUSED[name]
    with pytest.raises(termloom.TermloomError, match=message):
        entries(write(name, content))


def test_a_run_sees_a_file_that_is_put_beside_its_lexicon(write, tmp_path):
    names = write("MRCONSO.RRF", atom("C01", "left knee"))
    for group in (None, "Disease or Syndrome"):
        run = termloom.fit([KNEE], tmp_path / "run", topics=False, lexicon=names)
        assert run.terms["concept_id", "concept_group"].rows() == [("C01", group)]
        write("MRSTY.RRF", MRSTY)


@pytest.mark.parametrize(
    "content",
    [
        "concept_name,concept_code\nGout,M10\n",
        "Code;Long Description\nM10;Gout\n",
        "Our codes\n\nICD-10\tTerm\nM10\tGout\n",
        "term,id\nGout,M10\nterm,id\n",
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_the_usual_names_of_columns(write, name, content):
    assert entries(write(name, content)) == [("Gout", "M10", None)]


def test_the_standard_clinical_concept_comes_first(write):
    rows = tabs(
        "concept_id concept_name domain_id concept_class_id standard_concept".split(),
        (1, "Gout", "Meas Value", "Answer", "S"),
        (2, "Gout", "Condition", "Code", ""),
        (3, "Gout", "Observation", "Answer", "S"),
        (4, "Gout", "Condition", "Disorder", "S"),
    )
    assert [concept for _, concept, _ in entries(write("CONCEPT.csv", rows))][:2] == ["4", "2"]
    tags = "qualifier value", "morphologic abnormality", "disorder"
    rows = tabs(
        "id effectiveTime active conceptId languageCode typeId term".split(),
        *((at, 1, 1, at, "en", 900000000000003001, f"Cyst ({tag})") for at, tag in enumerate(tags)),
    )
    assert [tag for _, _, tag in entries(write("names.txt", rows))] == list(reversed(tags))


@pytest.mark.parametrize(
    "content",
    [
        '# Ward 4, 2023\nacronym,long form\n#DR,"fractured radius, distal"\nT-max,peak fever\n',
        "#DR - fractured radius, distal\nT-max \u2013 peak fever\n",
        "Our list\n#comment\n#DR = fractured radius, distal\nT-max: peak fever\n",
        "Abbreviations\n\nMeaning;Abbreviation\nfractured radius, distal;#DR\npeak fever;T-max\n",
        "#DR\t-\tfractured radius, distal\nT-max\t-\tpeak fever\n",
    ],
)
def test_abbreviations_as_people_list_them(write, content):
    assert read_abbreviations(write("a.txt", content)) == [("#DR", "fractured radius, distal"), ("T-max", "peak fever")]


def test_a_list_is_read_from_all_its_sheets_and_the_rest_is_named(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        book.add_worksheet("Cover").write_row(0, 0, ["Approved by", "The committee"])
        for pair in ("LK", "left knee"), ("RH", "right hip"):
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["Abbreviation", "Meaning", "Ward"])
            sheet.write_row(1, 0, pair)
    assert read_abbreviations(path) == [("LK", "left knee"), ("RH", "right hip")]
    warnings = " ".join(termloom.fit([KNEE], topics=False, abbreviations=path).warnings)
    assert "sheet Cover" in warnings
    assert "'Ward'" in warnings


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (r'lexicon = ["D:\Work\a.csv"]', "backslashes"),
        (r'stoplist = "D:\temp\new.txt"', "backslashes"),
        ("stoplist = \u201ca.txt\u201d", "curly quotes"),
        ("glossary\xa0= false", "no-break spaces"),
        ("```toml", "Delete the lines"),
        ("min-score = 1\nmin_score = 2", "twice"),
    ],
)
def test_a_settings_file_is_refused_with_the_cause(write, line, cause):
    with pytest.raises(termloom.TermloomError, match=cause):
        read_config(write("a.toml", f"# Ours\n{line}\n"))


def test_a_settings_file_may_have_any_line_ends(write):
    assert read_config(write("a.toml", "min_score = 1\rglossary = false\r")) == {"min_score": 1, "glossary": False}


def test_lists_are_read_without_the_marks_of_other_programs(write):
    lexicon = write("a.csv", "term,code,group\nSjo\u0308gren,83901.0,Disorder\ngout,274.0,DISORDER\n")
    assert entries(lexicon) == [("Sjögren", "83901", "Disorder"), ("gout", "274.0", "Disorder")]
    pairs = read_abbreviations(write("b.csv", "SF,synovial\xa0fluid\nSS,Sjo\u0308gren syndrome\n"))
    assert pairs == [("SF", "synovial fluid"), ("SS", "Sjögren syndrome")]
    pairs = read_abbreviations(write("c.txt", "LK left knee\nRH right hip\nDM diabetes - type 2\n"))
    assert pairs[2] == ("DM", "diabetes - type 2")

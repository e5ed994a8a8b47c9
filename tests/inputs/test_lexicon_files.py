"""Lexicons in each format. The rows are model-written, and their codes are made up."""

import gzip

import polars as pl
import pytest
from inputs.saved import KNEE, pdf

import termloom
from termloom._corpus.lexicons import lexicon_files, read_lexicons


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

"""The terminology and the mentions in other people's formats, read back by other people's libraries."""

import csv
import json
import re
import sqlite3
from xml.etree import ElementTree

import polars as pl
import pytest
import rdflib
import skosify.check
import tbxtools
from helpers import sentences, terms_run
from rdflib.namespace import RDF, SKOS

from termloom._export.excerpts import excerpt

TEXTS = [
    *sentences("heart failure", "acute heart failure", "β blocker", "chest pain"),
    "No chest pains. Known heart failure (HF). The HF is stable.",
    "Her mother has heart failure. Past medical history: chest pain.",
]
TBX = {"": "urn:iso:std:iso:30042:ed-2"}
NAME = "<pain> & \x01'ache'"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lists")
    (folder / "CONCEPT.csv").write_text("concept_id\tconcept_name\tdomain_id\n316139\tHeart failure\tCondition\n")
    (folder / "edits.toml").write_text(
        f'[rename]\n"chest pain" = {json.dumps(NAME)}\n[kinds]\n"heart failure" = "device"'
    )
    notes = pl.DataFrame({"id": range(101, 101 + len(TEXTS)), "text": TEXTS})
    return terms_run(notes, lexicon=folder / "CONCEPT.csv", edits=folder / "edits.toml", min_score=0)


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_glossary_has_a_readable_row_for_each_term(run, tmp_path):
    sheet = {row["term"]: row for row in rows(run.export(tmp_path, "glossary") / "glossary.csv")}
    assert list(sheet) == run.terms["term"].to_list()
    assert (sheet["heart failure"]["abbreviations"], sheet["heart failure"]["concept_id"]) == ("HF", "316139")
    assert sheet["heart failure"]["kind"] == "device"
    assert sheet["acute heart failure"]["broader_terms"] == "heart failure"
    assert sheet[NAME]["variants"] == "chest pain; chest pains"
    assert sheet[NAME]["example"] == "The team considered the chest pain at length."


def test_skos_is_sound_for_rdflib_and_skosify(run, demo, tmp_path, caplog):
    for one in (demo, run):
        graph = rdflib.Graph().parse(one.export(tmp_path, "skos") / "terms.rdf")
        assert len(set(graph.subjects(RDF.type, SKOS.Concept))) == one.terms.height + one.concepts.height
        assert not skosify.check.hierarchy_cycles(graph)
        skosify.check.disjoint_relations(graph)
        skosify.check.preflabel_uniqueness(graph, "shortest")
        skosify.check.label_overlap(graph)
        assert caplog.records == []  # skosify logs what it finds
    key = run.terms.filter(term="heart failure")["key"].item()
    failure = rdflib.URIRef(f"urn:termloom:term:{key}")
    assert set(graph.objects(failure, SKOS.altLabel)) == {rdflib.Literal("HF", lang="en")}
    assert (rdflib.URIRef("urn:termloom:kind:device"), SKOS.member, failure) in graph
    assert str(graph.value(graph.value(None, SKOS.broader, failure), SKOS.prefLabel)) == "acute heart failure"


def test_tbx_is_tbx_basic_for_tbxtools_and_has_the_terms(run, tmp_path):
    path = run.export(tmp_path, "tbx") / "terms.tbx"
    assert "(v3) file with dialect: 'TBX-Basic'" in tbxtools.TBX(path.read_text("utf-8")).check_tbx_version(path.suffix)
    concepts = ElementTree.parse(path).findall("text/body/conceptEntry", TBX)
    entries = {concept.findtext("langSec/termSec/term", namespaces=TBX): concept for concept in concepts}
    assert list(entries) == [term.replace("\x01", " ") for term in run.terms["term"]]
    assert all(re.fullmatch(r"[A-Za-z][\w.-]*", concept.get("id"), re.ASCII) for concept in concepts)
    abbreviation = [part.text for part in entries["heart failure"].findall("langSec/termSec", TBX)[1]]
    assert abbreviation == ["HF", "noun", "admittedTerm-admn-sts", "abbreviation"]
    assert entries["heart failure"].findtext("descrip[@type='subjectField']", namespaces=TBX) == "device"
    assert entries["acute heart failure"].find("ref", TBX).get("target") == entries["heart failure"].get("id")


def test_a_run_with_no_terms_has_empty_exports_but_no_tbx(refused, tmp_path):
    empty = terms_run(["It is so."])
    assert rows(empty.export(tmp_path, "glossary") / "glossary.csv") == []
    assert rows(empty.export(tmp_path, "omop") / "NOTE_NLP.csv") == []
    assert "no terms" in refused("export", empty.path, "--format", "tbx", "-o", tmp_path)


def test_note_nlp_fits_its_table_and_has_the_flags(run, tmp_path):
    found = rows(run.export(tmp_path, "omop") / "NOTE_NLP.csv")
    database = sqlite3.connect(":memory:")
    database.execute(
        "CREATE TABLE note_nlp (note_nlp_id INT PRIMARY KEY, note_id INT NOT NULL, section_concept_id INT, "
        'snippet TEXT, "offset" TEXT, lexical_variant TEXT NOT NULL, note_nlp_concept_id INT, '
        "note_nlp_source_concept_id INT, nlp_system TEXT, nlp_date TEXT NOT NULL, nlp_datetime TEXT, "
        "term_exists TEXT, term_temporal TEXT, term_modifiers TEXT) STRICT"
    )
    database.executemany(
        f"INSERT INTO note_nlp VALUES ({'?, ' * 13}?)", [[v or None for v in r.values()] for r in found]
    )
    assert list(found[0]) == [column[1] for column in database.execute("PRAGMA table_info(note_nlp)")]
    assert len(found) == run.mentions.height
    assert all(
        TEXTS[int(row["note_id"]) - 101][int(row["offset"]) :].startswith(row["lexical_variant"]) for row in found
    )

    columns = "note_nlp_concept_id, term_exists, term_temporal, term_modifiers"
    query = f"SELECT snippet, {columns} FROM note_nlp WHERE term_modifiers NOT LIKE '%Nested=true%'"
    by_snippet = {row[0]: (*row[1:-1], row[-1].partition(";Meaning=")[0]) for row in database.execute(query)}
    database.close()
    assert by_snippet["No chest pains."] == (0, "N", "present", "Negation=true")
    assert by_snippet["Her mother has heart failure."] == (316139, "N", "present", "Subject=other;Concept=316139")
    assert by_snippet["Past medical history: chest pain."] == (0, "Y", "past", "Section=past")
    assert not (tmp_path / "note_ids.csv").exists()


def test_note_nlp_points_into_the_cells_and_loads_beside_another_export(tmp_path):
    cells = {
        "-3": "BP &gt; 150 &amp; heart failure. Heart failure &lt; 1 year.",
        "4": '<p title="heart failure">Known <b>heart failure</b></p>',
        "5": r"Plan:\nheart failure clinic",
        "6": "Mild heart failure.",
    }
    notes = [{"note_id": key, "note_text": cell} for key, cell in cells.items()]
    first = terms_run(notes[:2])
    found = rows(first.export(tmp_path / "a", "omop") / "NOTE_NLP.csv")
    both = first.update(notes[2:])
    found += rows(both.export(tmp_path / "b", "omop") / "NOTE_NLP.csv")
    assert len({row["note_nlp_id"] for row in found}) == len(found)
    assert all(0 < int(row["note_nlp_id"]) < 2**31 for row in found)
    assert {row["note_id"] for row in found} == set(cells)
    assert all(cells[row["note_id"]][int(row["offset"]) :].startswith(row["lexical_variant"]) for row in found)
    assert {row["offset"] for row in found if row["note_id"] == "4"} == {"34"}
    assert "-3" in {row["document_id"] for row in rows(both.export(tmp_path / "c", "csv") / "documents.csv")}


def test_other_ids_and_concepts_are_not_passed_off_as_omops(write, tmp_path):
    lexicon = write("snomed.csv", "term,concept_id\nheart failure,84114007\n")
    run = terms_run([{"id": name, "text": f"Heart failure in {name}."} for name in ("7", "007")], lexicon=lexicon)
    found = rows(run.export(tmp_path / "out", "omop") / "NOTE_NLP.csv")
    assert [(row["note_id"], row["note_nlp_concept_id"]) for row in found] == [("1", "0"), ("2", "0")]
    assert rows(tmp_path / "out" / "note_ids.csv")[1] == {"note_id": "2", "document_id": "007"}


@pytest.mark.parametrize(
    ("text", "longest", "expected"),
    [
        ("It rained. Dr. Rao saw a\nRASH. It spread.", 100, "Dr. Rao saw a RASH."),
        ("alpha beta gamma RASH delta epsilon zeta", 24, "gamma RASH delta"),
        ("a RASH b", 3, "RAS"),
    ],
)
def test_an_excerpt_is_whole_words_of_one_sentence(text, longest, expected):
    assert excerpt(text, text.index("RASH"), text.index("RASH") + 4, longest) == expected


def test_the_extracted_texts_are_those_that_the_offsets_point_into(write, tmp_path):
    page = write("notes/letter.html", "<p>=Chest&nbsp;pain, <b>then</b> more chest pain.</p>")
    run = terms_run(page, min_score=0, single_words=False)
    [note] = map(json.loads, (run.export(tmp_path / "out", "texts") / "texts.jsonl").read_bytes().splitlines())
    assert [note["text"][start:end] for start, end in run.mentions["start", "end"].rows()] == list(run.mentions["text"])
    assert run.mentions["document_id"].to_list() == [note["document_id"]] * 2
    assert not (run.export(tmp_path / "out") / "texts.csv").exists()

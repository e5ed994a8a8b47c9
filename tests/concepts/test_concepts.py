"""Concepts in the tables, in searches, in edits and in the exports."""

import polars as pl
import pytest
import rdflib
from helpers import sentences, terms_run

import termloom

NOTES = [
    *sentences("warfarin", "Coumadin", "pulmonary hypertension", "hypertension", "brittle hypertension", times=3),
    *sentences("renal failure", "chronic kidney disease", "pressure wobble", times=3),
    "She vomited, and has sarcoidosis.",
]


def fitted(**settings):
    return terms_run(NOTES, glossary="clinical", **settings)


@pytest.fixture(scope="module")
def run():
    return fitted()


def having(run, name, **more):
    cells = run.cohort({"x": {"terms": [name], **more}}).documents["x"]
    return [note for note, cell in zip(NOTES, cells, strict=True) if cell == "present"]


def concept_of(run, term):
    return run.terms.filter(term=term)["concept", "broader_concept"].row(0)


def test_terms_are_wordings_or_kinds_of_concepts(run):
    assert concept_of(run, "Coumadin") == concept_of(run, "warfarin") == ("warfarin", None)
    assert concept_of(run, "brittle hypertension") == (None, "hypertension")
    ids = dict(run.terms["term", "term_id"].rows())
    links = dict(run.hierarchy.filter(broader_id=ids["hypertension"])["term_id", "relation"].rows())
    assert (links[ids["brittle hypertension"]], links[ids["pulmonary hypertension"]]) == ("head", "nested")


def test_the_table_has_all_above_a_concept_and_counts_as_a_cohort_does(demo):
    concepts = demo.concepts
    broader = concepts["broader"].str.split("; ").explode(empty_as_null=False).drop_nulls()
    assert broader.is_in(concepts["concept"].implode()).all()
    assert concepts.filter(name="heart failure")["source_id"].item().startswith("MONDO:")
    some = concepts.filter(pl.col("concept").str.contains("_")).head(60)
    cells = demo.cohort(some["concept"].to_list()).documents
    assert [(cells[key] == "present").sum() for key in some["concept"]] == some["present_documents"].to_list()


def test_a_concept_is_marked_once_in_a_corpus_and_in_new_notes(run):
    assert dict(run.mentions.filter(pl.col("term_id").is_null())["text", "concept"].rows()).items() >= {
        ("vomited", "vomiting"),
        ("sarcoidosis", "sarcoidosis"),
    }
    applied = run.apply(["No Xarelto.", "Takes Eliquis."])
    assert applied.mentions["concept", "negated"].rows() == [("rivaroxaban", True), ("apixaban", False)]
    assert applied.cohort(["anticoagulant"]).documents["anticoagulant"].to_list() == ["absent", "present"]


def test_a_concordance_has_every_wording_unless_it_is_exact(run):
    assert set(run.concordance("anticoagulant")["text"]) == {"warfarin", "Coumadin"}
    assert set(run.concordance("warfarin", exact=True)["text"]) == {"warfarin"}
    assert run.concordance("hypertension").height == 6
    assert len(having(run, "hypertension", exact=True)) == 9


def test_the_wordings_say_what_was_left_out_and_what_may_be_missed(run):
    wordings = run.cohort(["hypertension", "anticoagulant", "chronic renal failure"]).wordings
    reasons = {row[:3]: row[3] for row in wordings["condition", "wording", "counted", "reason"].rows()}
    assert reasons["hypertension", "pulmonary hypertension", False] == "names another thing than hypertension"
    assert reasons["anticoagulant", "coumadin", True] == "warfarin is a kind of anticoagulant"
    assert reasons["chronic renal failure", "renal failure", False].startswith("perhaps missed")


def test_an_exception_takes_out_a_kind_or_a_word_and_never_the_whole(run):
    assert len(having(run, "warfarin", **{"except": ["Coumadin"]})) == 3
    assert not having(run, "anticoagulant", **{"except": ["warfarin"]})
    assert having(run, "hypertension", except_wordings=["hypertension"]) == sentences("brittle hypertension", times=3)


def test_a_misspelt_name_gets_the_nearest(run):
    [warning] = run.cohort(["warfrin"]).warnings
    assert "Did you mean warfarin" in warning


def test_an_edit_puts_a_term_in_a_concept_or_takes_it_out():
    edits = {
        "pressure wobble": "high blood pressure",
        "Coumadin": "",
        "brittle hypertension": "",
        "warfarin": "wrfarin",
    }
    run = fitted(edits={"concepts": edits})
    assert concept_of(run, "pressure wobble") == ("hypertension", None)
    assert having(run, "hypertension") == sentences("hypertension", "pressure wobble", times=3)
    assert having(run, "anticoagulant") == sentences("warfarin", times=3)
    assert run.concepts.filter(concept="warfarin")["present_documents"].item() == 3
    assert any("names no one concept: wrfarin. Did you mean warfarin" in warning for warning in run.warnings)


def test_a_rejected_term_leaves_the_mentions_but_still_means_what_it_did():
    run = fitted(edits={"reject": ["Coumadin"]})
    assert "Coumadin" not in run.mentions["text"]
    assert len(having(run, "warfarin")) == 6


def test_a_users_lexicon_wins(write):
    lexicon = "term,concept_id\nwarfarin,W\nCoumadin,C\nrenal failure,K\npressure wobble,K\n"
    run = fitted(lexicon=write("lexicon.csv", lexicon))
    assert [len(having(run, name)) for name in ("warfarin", "Coumadin", "W", "C")] == [3, 3, 3, 3]
    assert set(sentences("pressure wobble", times=3)) <= set(having(run, "kidney failure"))


def test_text_that_is_not_clinical_has_no_concepts():
    run = terms_run(sentences("rotor blade fatigue", "gearbox failure", "tower arm"))
    assert run.mentions["concept"].is_null().all()
    with pytest.raises(termloom.TermloomError, match="without the clinical glossary"):
        _ = run.concepts


def test_the_exports_show_concepts(run, tmp_path):
    graph = rdflib.Graph().parse(run.export(tmp_path / "skos", "skos") / "terms.rdf")
    warfarin = rdflib.URIRef("urn:termloom:concept:warfarin")
    assert len(list(graph.subjects(rdflib.SKOS.exactMatch, warfarin))) == 2
    assert rdflib.URIRef("urn:termloom:concept:anticoagulant") in graph.transitive_objects(
        warfarin, rdflib.SKOS.broader
    )
    assert "A wording of: warfarin (MESH:" in (run.export(tmp_path / "tbx", "tbx") / "terms.tbx").read_text("utf-8")
    glossary = pl.read_csv(run.export(tmp_path / "glossary", "glossary") / "glossary.csv").filter(term="Coumadin")
    assert glossary["concept", "broader_concepts"].row(0) == ("warfarin", "vitamin K antagonist")
    rows = pl.read_csv(run.export(tmp_path / "omop", "omop") / "NOTE_NLP.csv").filter(lexical_variant="sarcoidosis")
    assert "Meaning=sarcoidosis;Source=MONDO:" in rows["term_modifiers"].item()


@pytest.mark.parametrize(
    ("notes", "status"),
    [
        ([("2020-01-01", "Takes digoxin."), ("2021-01-01", "Digoxin was stopped.")], None),
        ([("2021-01-01", "Takes digoxin."), ("2020-01-01", "Digoxin was stopped.")], "present"),
        ([("2020-01-01", "Takes digoxin."), ("2021-01-01", "His wife is on digoxin.")], "present"),
        ([("2020-01-01", "Takes digoxin."), ("2021-01-01", "He is not taking digoxin.")], "absent"),
        ([("2020-01-01", "Takes digoxin."), (None, "Digoxin was stopped.")], "uncertain"),
    ],
)
def test_now_goes_by_a_patients_latest_word(run, notes, status):
    applied = run.apply(
        [{"patient": "p", "date": date, "text": text} for date, text in notes],
        patient_column="patient",
        date_column="date",
    )
    cells = applied.cohort({"now": {"terms": ["digoxin"], "historical": False}, "ever": ["digoxin"]}).patients
    assert cells.row(0) == ("p", status, "present")

import polars as pl
import pytest
from helpers import mention, sentences, term_id, terms_run

PHRASES = ["low back pain", "loss of consciousness", "type 1 diabetes", "hepatitis C", "displaced fracture"]


@pytest.mark.parametrize("phrase", PHRASES)
def test_candidates_are_broad(phrase):
    assert phrase in terms_run(sentences(*PHRASES)).terms["term"]


def test_a_fragment_of_a_longer_term_is_no_term():
    terms = terms_run(sentences("end stage liver disease")).terms["term"]
    assert terms[0] == "end stage liver disease"
    assert "stage liver disease" not in terms


def test_the_letter_after_a_slash_opens_no_term():
    run = terms_run([f"A {age} y/o smoker with leg swelling." for age in range(50, 56)])
    assert run.terms["term"][0] == "leg swelling"
    assert not run.terms["term"].str.starts_with("o ").any()


def test_specific_phrases_outrank_general_ones_of_equal_frequency(notes):
    run = terms_run([note["text"] for note in notes] + sentences("long time", "subdural haematoma"), min_score=0)
    assert term_id(run, "subdural haematoma") < term_id(run, "long time")


def test_single_words_and_rare_terms_come_on_request():
    texts = sentences("pneumothorax") + sentences("flail chest", times=1)
    assert terms_run(texts, single_words=False).terms.is_empty()
    assert {"pneumothorax", "flail chest"} <= set(terms_run(texts, single_words=True, min_frequency=1).terms["term"])


def test_floors_are_absolute(demo, notes):
    expected = demo.terms.filter(pl.col("score") >= 20)
    assert terms_run(notes, min_score=20).terms["term"].to_list() == expected["term"].to_list() != []
    assert terms_run(notes, min_frequency=4).terms["frequency"].min() == 4


def test_headings_and_boilerplate_are_no_terms(notes):
    footer = "This electronic transmission contains privileged patient material for the named recipient."
    run = terms_run([f"PRESENTING COMPLAINT: unwell.\n{note['text']}\n{footer}" for note in notes])
    terms = set(run.terms["term"].str.to_lowercase())
    assert "chest pain" in terms
    assert not terms & {"presenting complaint", "electronic transmission", "privileged patient material"}


def test_terms_link_to_their_nearest_broader_terms():
    run = terms_run(sentences("femoral artery", "left femoral artery", "femoral artery aneurysm"))
    broader = term_id(run, "femoral artery")
    assert (term_id(run, "left femoral artery"), broader, "head") in run.hierarchy.rows()
    assert (term_id(run, "femoral artery aneurysm"), broader, "nested") in run.hierarchy.rows()


def test_a_position_or_a_grading_alone_makes_no_broader_term():
    phrases = "posterior communicating artery", "posterior artery", "type 2 diabetes", "type 2"
    run = terms_run(sentences(*phrases), min_score=0)
    narrow, position, _, grading = (term_id(run, phrase) for phrase in phrases)
    assert narrow and position and grading
    assert {position, grading}.isdisjoint(run.hierarchy["broader_id"])


MARKED = {
    "🩺🩺 A CT shows a bowel   \r\nobstruction, and the rest of this line runs on.": "bowel   \r\nobstruction",
    "Bowel obstruction.": "Bowel obstruction",
}
PARTED = "Gas in the bowel\n \nObstruction is unlikely"


def test_mentions_survive_spacing_emoji_and_short_sentences_but_not_paragraph_breaks():
    lead = "She came in overnight and was seen by the surgical team at once. "
    marked = {lead * ("\r" in text) + text: spelling for text, spelling in MARKED.items()}
    texts = [*sentences("bowel obstruction"), *marked, PARTED]
    run = terms_run(texts)
    for text, spelling in marked.items():
        assert mention(run, texts, text, spelling)["term"] == "bowel obstruction"
    assert mention(run, texts, PARTED, "bowel\n \nObstruction") is None

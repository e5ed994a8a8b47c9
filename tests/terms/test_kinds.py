"""Kinds, one-word terms, what is left out, and suggested synonyms."""

import pytest
from helpers import sentences, term_id, terms_run

import termloom

KINDS = {
    "hypertension": "problem",
    "enlarged spleen": "problem",
    "pseudopolyarthritis": "problem",
    "diabetes type 2": "problem",
    "warfarin": "drug",
    "fluvoxastatin": "drug",
    "hip replacement": "procedure",
    "hemithyroidectomy": "procedure",
    "heart rate": "test",
    "range of motion": "test",
    "left main coronary artery": "anatomy",
    "lumbar region": "anatomy",
    "urinary catheter": "device",
}


def kind_of(run, spelling):
    return run.terms.filter(term_id=term_id(run, spelling))["kind"].item()


@pytest.fixture(scope="module")
def run():
    return terms_run(sentences(*KINDS, "patient", "waiting room", "XXXX fracture", "shortness of breath"))


@pytest.mark.parametrize("phrase", KINDS)
def test_each_term_has_its_kind(run, phrase):
    assert kind_of(run, phrase) == KINDS[phrase]


@pytest.mark.parametrize("phrase", ["patient", "shortness", "XXXX", "XXXX fracture", "colleague"])
def test_what_names_no_clinical_thing_is_left_out(run, phrase):
    assert term_id(run, phrase) is None


def test_the_corpus_shows_the_kind_of_an_unknown_word():
    frames = "Medications: {} 20 mg daily.", "The patient was started on {} 10 mg.", "She takes {} 5 mg for pain."
    texts = [frame.format(drug) for frame in frames for drug in ("Zorblex", "aspirin", "codeine", "Lasix", "warfarin")]
    texts += sentences("knee", "fever", "cough", "biopsy", "catheter", "liver", "rash")
    assert kind_of(terms_run(texts), "Zorblex") == "drug"


def test_text_that_is_not_clinical_has_no_kinds():
    run = terms_run(sentences("rotor blade", "cooling pump", "gearbox failure"))
    assert run.terms["kind"].to_list() == [None] * 3


@pytest.mark.parametrize(
    ("setting", "listed"), [(None, {"pneumonia"}), (False, set()), (True, {"pneumonia", "quorum"})]
)
def test_which_one_word_terms_are_listed(setting, listed):
    run = terms_run(sentences("pneumonia", "quorum", "chest pain"), single_words=setting)
    assert set(run.terms["term"]) & {"pneumonia", "quorum"} == listed


def test_a_weak_modifier_stays_only_in_a_set_phrase():
    run = terms_run(sentences("last menstrual period", "chest film") + sentences("last chest film", times=3))
    assert term_id(run, "last menstrual period")
    assert term_id(run, "last chest film") is None


@pytest.mark.parametrize(
    "pair", [("open gastrostomy", "open gastrotomy"), ("Klebsiella pneumonia", "Klebsiella pneumoniae")]
)
def test_a_meaningful_ending_is_no_typo_or_plural(pair):
    texts = [f"On day {day} the patient had {pair[0]}." for day in range(9)] + sentences(pair[1], times=2)
    run = terms_run(texts, min_score=0)
    assert len({term_id(run, phrase) for phrase in pair} - {None}) == 2


def test_an_edit_corrects_a_kind(write):
    edits = write("edits.toml", '[kinds]\n"heart rate" = ""\nwarfarin = "test"\nquorum = "device"')
    run = terms_run(sentences("heart rate", "warfarin", "quorum"), edits=edits)
    assert [kind_of(run, phrase) for phrase in ("heart rate", "warfarin", "quorum")] == [None, "test", "device"]
    with pytest.raises(termloom.TermloomError, match="write kinds like this"):
        terms_run(["A note."], edits=write("edits.toml", '[kinds]\nwarfarin = "poison"'))


def test_synonyms_are_suggested_and_siblings_are_not(write):
    alike = [
        {"Lasix", "furosemide"},
        {"dyspnea", "shortness of breath"},
        {"renal failure", "kidney failure"},
        {"coronary bypass", "coronary artery bypass grafting"},
        {"Zorbastatin", "fluvoxastatin"},
    ]
    texts = sentences(*sorted(set().union(*alike)), "left knee", "right knee", "hypertension", "hypotension")
    texts += [f"Zorbastatin (fluvoxastatin) was begun on day {day}." for day in (1, 2)]

    def suggested(run):
        names = dict(run.terms["term_id", "term"].rows())
        return sorted(sorted((names[one], names[other])) for one, other in run.synonyms["term_id", "other_id"].rows())

    assert [pair for pair in suggested(terms_run(texts)) if "coronary artery bypass" not in pair] == sorted(
        map(sorted, alike)
    )
    accepted = terms_run(texts, edits=write("edits.toml", 'merge = [["furosemide", "Lasix"]]'))
    assert not any("furosemide" in pair for pair in suggested(accepted))


def test_no_term_opens_with_the_second_half_of_a_compound():
    terms = terms_run(sentences("right sided weakness", "left sided weakness"), min_score=0).terms["term"]
    assert not terms.str.starts_with("sided").any()


def test_a_listed_word_that_could_be_a_verb_is_found_in_a_list():
    run = terms_run(["No murmurs, rubs or gallops.", "She rubs her eyes."], lexicon=["rub"])
    assert run.mentions.filter(text="rubs")["document_id", "negated"].rows() == [("1", True)]

"""A cue is no part of a term, but for fixed names."""

import polars as pl
import pytest
from helpers import demo_notes, mention, sentences, terms_run

# A sentence, the phrase in it that must be no term, the term that is left, and that term's flag.
STATEMENTS = [
    ("Cardiac: Denies chest pain.", "Denies chest pain", "chest pain", "negated"),
    ("Patient denied fever.", "denied fever", "fever", "negated"),
    ("Negative night sweats, negative rash.", "Negative night sweats", "night sweats", "negated"),
    ("The resection ended with negative lymph nodes.", "negative lymph nodes", "lymph nodes", "negated"),
    ("Following negative aspiration, the drug went in.", "negative aspiration", "aspiration", "negated"),
    ("Urine culture negative.", "Urine culture negative", "Urine culture", "negated"),
    ("The goal is being seizure free.", "seizure free", "seizure", "negated"),
    ("The left foot has absent pedal pulses.", "absent pedal pulses", "pedal pulses", "negated"),
    ("Abdomen without tenderness.", "Abdomen without tenderness", "tenderness", "negated"),
    ("He has no known food allergies.", "known food allergies", "food allergies", "negated"),
    ("We treated presumptive cellulitis.", "presumptive cellulitis", "cellulitis", "uncertain"),
    ("She is status post appendectomy.", "status post appendectomy", "appendectomy", "historical"),
    ("He has a history of gout.", "history of gout", "gout", "historical"),
    ("The scan shows an old rib fracture.", "old rib fracture", "rib fracture", "historical"),
    ("There is a risk of bleeding.", "risk of bleeding", "bleeding", "hypothetical"),
]
NAMES = [
    "negative pressure",
    "gram-negative rods",
    "gram negative sepsis",
    "free air",
    "gluten-free diet",
    "no-touch technique",
    "migraine without aura",
    "smoking history",
    "influenza vaccine",
    "screening mammogram",
    "remote memory",
]
TEXTS = [note["text"] for note in demo_notes()] + [case[0] for case in STATEMENTS] + sentences(*NAMES, times=1)
EVERY_CANDIDATE = {"min_frequency": 1, "min_score": 0, "single_words": True}


@pytest.fixture(scope="module")
def run():
    return terms_run(TEXTS, **EVERY_CANDIDATE)


@pytest.mark.parametrize(("text", "statement", "term", "flag"), STATEMENTS)
def test_a_cue_flags_a_term_and_is_no_part_of_it(run, text, statement, term, flag):
    assert mention(run, TEXTS, text, statement) is None
    assert mention(run, TEXTS, text, term)[flag]


@pytest.mark.parametrize("name", NAMES)
def test_a_fixed_name_stays_whole_and_present(run, name):
    found = mention(run, TEXTS, sentences(name)[0], name)
    assert not found["negated"]
    assert not found["historical"]


def test_no_term_opens_within_a_fixed_name(run):
    assert not {"negative rods", "negative sepsis"} & set(run.mentions["text"])


def test_a_cohort_counts_the_denial(run):
    cells = run.cohort({"c": ["chest pain"]}).documents
    assert cells["c"][TEXTS.index("Cardiac: Denies chest pain.")] == "absent"


def test_a_participle_after_a_denial_is_denied_with_its_term(tmp_path):
    (tmp_path / "lexicon.txt").write_text("associated nausea\n")
    run = terms_run(["There was no associated nausea."], lexicon=tmp_path / "lexicon.txt")
    assert run.mentions.filter(text="associated nausea")["negated"].to_list() == [True]


def test_a_lexicon_keeps_its_terms(tmp_path):
    (tmp_path / "lexicon.txt").write_text("denies fever\nabsent reflexes\nlack of coordination\n")
    texts = ["Patient denies fever.", "He has absent reflexes.", "She has a lack of coordination."]
    found = terms_run(texts, lexicon=tmp_path / "lexicon.txt").mentions.filter(pl.col("longest"))
    expected = {"denies fever": True, "absent reflexes": False, "lack of coordination": False}
    assert dict(found["text", "negated"].rows()) == expected


@pytest.mark.parametrize("phrase", ["negative torque", "query language", "remote sensor"])
def test_other_text_keeps_words_that_are_cues_in_notes(phrase):
    assert phrase in terms_run(sentences(phrase)).terms["term"]

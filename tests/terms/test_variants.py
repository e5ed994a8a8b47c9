import polars as pl
import pytest
from helpers import sentences, term_id, terms_run

from termloom._terms.keys import term_key

SAME = [
    ("rectal hemorrhage", "rectal haemorrhage", "spelling"),
    ("esophageal stricture", "oesophageal stricture", "spelling"),
    ("color vision", "colour vision", "spelling"),
    ("optic disc", "optic disk", "spelling"),
    ("Meniere disease", "Ménière's disease", "spelling"),
    ("alpha thalassemia", "α-thalassaemia", "spelling"),
    ("rotator cuff tear", "rotator-cuff tear", "punctuation"),
    ("thoracic vertebra", "thoracic vertebrae", "inflection"),
    ("renal calculus", "renal calculi", "inflection"),
    ("platelet aggregation", "aggregation of platelets", "word order"),
    ("abdominal wall", "abdomen wall", "derivation"),
    ("gallbladder wall", "gall bladder wall", "spacing"),
    ("Crohn's disease", "Crohn’s disease", "punctuation"),
]
DIFFERENT = [
    ("renal artery", "renal arteritis"),
    ("terminal ileum", "terminal ileus"),
    ("peroneal nerve", "perineal nerve"),
    ("shoulder abduction", "shoulder adduction"),
    ("oral hydralazine", "oral hydroxyzine"),
    ("microcytic anemia", "macrocytic anemia"),
    ("vitamin A", "vitamin D"),
    ("stage 3 cancer", "stage 4 cancer"),
    ("left atrium", "right atrium"),
    ("third molar", "first molar"),
    ("acute pain", "acute neck pain"),
    ("migraine with aura", "migraine without aura"),
    ("small cell carcinoma", "non-small cell carcinoma"),
    ("postural hypotension", "postural hypertension"),
]


@pytest.fixture(scope="module")
def run():
    texts = sentences(*(usual for usual, _, _ in SAME), *(phrase for pair in DIFFERENT for phrase in pair))
    texts += sentences(*(other for _, other, _ in SAME), times=3)
    texts += sentences("cardiac catheterization", "MITRAL VALVE PROLAPSE", "mitral valve prolapse")
    return terms_run(texts + sentences("cardiac cathaterization", times=1), min_score=0.5)


@pytest.mark.parametrize(("usual", "other", "reason"), SAME)
def test_variants_merge_and_say_why(run, usual, other, reason):
    assert term_id(run, usual) == term_id(run, other) is not None
    assert reason in run.variants.filter(variant=other)["reason"].item()


@pytest.mark.parametrize(("one", "other"), DIFFERENT)
def test_things_that_a_clinician_tells_apart_stay_apart(run, one, other):
    assert len({term_id(run, one), term_id(run, other)} - {None}) == 2


def test_a_rare_typo_joins_the_usual_spelling(run):
    assert term_id(run, "cardiac cathaterization") == term_id(run, "cardiac catheterization")
    assert run.variants.filter(variant="cardiac cathaterization")["reason"].item() == "typo"


def test_a_term_is_not_named_by_its_typo():
    run = terms_run(sentences("internal fixation") * 2 + ["An interanl capsule.", "The internal capsule."], min_score=0)
    assert run.terms.filter(term_id=term_id(run, "interanl capsule"))["term"].item() == "internal capsule"


def test_a_word_of_the_vocabulary_is_no_typo():
    texts = [f"He had military tuberculosis screening {day}." for day in range(9)]
    run = terms_run(texts + sentences("miliary tuberculosis", times=2), min_score=0)
    assert term_id(run, "miliary tuberculosis") not in (None, term_id(run, "military tuberculosis"))


def test_a_term_in_capitals_still_counts(run):
    assert run.terms.filter(pl.col("term") == "mitral valve prolapse")["frequency"].item() == 10


@pytest.mark.parametrize(
    ("words", "key"),
    [
        ("chest pain", "chest_pain"),
        ("loss of blood", "blood_loss"),
        ("base of the tongue", "tongue_base"),
        ("abdominal pain", "abdomen_pain"),
        ("type ii diabetes", "2_type_diabetes"),
        ("hepatitis b", "b_hepatitis"),
        ("upper left lobe", "left_upper_lobe"),
        ("pain on exertion", "on_pain_exertion"),
        ("il2 receptor", "2_il_receptor"),
    ],
)
def test_a_terms_key_never_changes(words, key):
    """Edits files and SKOS concepts go by it."""
    assert term_key(words) == key

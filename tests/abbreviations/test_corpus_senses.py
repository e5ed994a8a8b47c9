"""What a corpus says of its own short forms, without the glossary."""

from functools import partial

import helpers
import polars as pl
import pytest
from helpers import mention, sentences, term_id

terms_run = partial(helpers.terms_run, glossary="none")

DEFINITIONS = {
    "The left ventricle (LV) and the right atrium (RA) are dilated.": {"LV": "left ventricle", "RA": "right atrium"},
    "CKD (chronic kidney disease) is stable.": {"CKD": "chronic kidney disease"},
    "Her body mass index (BMI; 31) and heart rate [HR] rose.": {"BMI": "body mass index", "HR": "heart rate"},
    "The thrombin time (TT) was long.": {"TT": "thrombin time"},
    "We grew natural killer cells (NK cells) overnight.": {"NK cells": "natural killer cells"},
    "We assayed lactate dehydrogenase (EC 1.1.1.27; LDH) twice.": {"LDH": "lactate dehydrogenase"},
    "(ECG) was lost. It is visible (vi). As shown before (Smith et al., 1999). () (": {},
    "We applied an Ace bandage (an elasticized bandage).": {},
}


def senses(run, acronym):
    return run.acronyms.filter(acronym=acronym)["long_form"].to_list()


@pytest.mark.parametrize("text", DEFINITIONS)
def test_bracketed_definitions(text):
    assert dict(terms_run([text]).definitions["acronym", "long_form"].rows()) == DEFINITIONS[text]


def test_a_definition_holds_for_its_own_document():
    texts = [
        "She has multiple sclerosis (MS) with relapses. The MS is quiet.",
        "He has mitral stenosis (MS) with a murmur. The MS is severe.",
    ]
    run = terms_run(texts)
    assert [mention(run, texts, text, "MS")["term"] for text in texts] == ["multiple sclerosis", "mitral stenosis"]
    assert set(run.acronyms["source"]) == {"defined"}


def test_elsewhere_context_decides_or_the_acronym_stays_unresolved():
    nerves = "with optic neuritis, demyelinating plaques and relapses"
    valves = "with a diastolic murmur, calcified leaflets and a high gradient"
    texts = [f"Case {n}: multiple sclerosis (MS) {nerves}." for n in range(3)]
    texts += [f"Case {n}: mitral stenosis (MS) {valves}." for n in range(3)]
    asked = [f"Known MS {nerves}.", f"Known MS {valves}.", "Her aunt wrote about MS yesterday."]
    run = terms_run(texts + asked)
    found = [mention(run, texts + asked, text, "MS") for text in asked]
    assert [one and one["term"] for one in found] == ["multiple sclerosis", "mitral stenosis", None]
    assert None in senses(run, "MS")


def test_definitions_that_agree_leave_nothing_unresolved():
    texts = ["Tumour necrosis factor (TNF) rose.", "Tumour necrosis factor alpha (TNF) fell.", "Her aunt read of TNF."]
    assert None not in senses(terms_run(texts), "TNF")


def test_an_acronym_that_spells_a_word_leaves_the_word_alone():
    text = "She has amyloid light-chain deposits and a serious adverse drug event (SAD). Her SAD made her sad."
    texts = ["Seasonal affective disorder (SAD) recurs. The SAD makes her sad.", text]
    run = terms_run(texts)
    assert mention(run, texts, texts[0], "SAD")["term"].lower() == "seasonal affective disorder"
    assert mention(run, texts, texts[0], "sad") is None


UNDEFINED = {
    "MRI": ("magnetic resonance imaging", 1, "Contrast {} of the brain shows enhancing periventricular lesions"),
    "EF": ("ejection fraction", 4, "The echocardiogram estimates a reduced {} with hypokinetic apical segments"),
    "SOB": ("shortness of breath", 4, "Climbing stairs provokes {} with audible wheeze and sputum"),
    "HTN": ("hypertension", 4, "Amlodipine and ramipril keep the essential {} controlled at home"),
    "GI": ("gastrointestinal", 4, "Melaena suggests upper {} bleeding from a duodenal ulcer"),
    "LFT": ("liver function tests", 4, "Jaundice came with deranged {} and raised bilirubin"),
}


@pytest.fixture(scope="module")
def inferred(notes):
    texts = sentences("QZV", "ABC")
    for acronym, (long_form, spelled, frame) in UNDEFINED.items():
        uses = [long_form] * spelled + [acronym + "s" * (acronym == "LFT")] * 2 + [acronym] * 3
        texts += [f"{frame.format(use)}. Visit {number}." for number, use in enumerate(uses)]
    obstetric = [note["text"] for note in notes if note["specialty"].lower().startswith("obst")]
    return terms_run([*texts, "They give an antibiotic.", *obstetric])


@pytest.mark.parametrize("acronym", UNDEFINED)
def test_undefined_acronyms_are_inferred_with_evidence(inferred, acronym):
    [sense] = inferred.acronyms.filter(acronym=acronym).drop_nulls("long_form").to_dicts()
    assert (sense["long_form"], sense["source"]) == (UNDEFINED[acronym][0], "inferred")
    assert 0.5 <= sense["confidence"] <= 1
    assert "context similarity" in sense["evidence"]


def test_plurals_join_their_acronym(inferred):
    assert term_id(inferred, "LFTs") == term_id(inferred, "LFT") == term_id(inferred, "liver function tests")


def test_no_expansion_is_guessed(inferred):
    assert senses(inferred, "QZV") == [None]
    assert senses(inferred, "ABC") == []
    assert senses(terms_run(sentences("ECG")), "ECG") == [None]


def test_an_acronym_that_only_modifies_is_no_phrase_that_stands_alone():
    texts = [f"The tracing from lead {n} shows ST segment depression after exercise." for n in range(8)]
    texts += [f"The tracing from lead {n} shows sinus tachycardia after exercise." for n in range(8)]
    texts += [f"Visit {n} needed {phrase} today." for n in range(2) for phrase in ("speech therapy", "skin tests")]
    confident = terms_run(texts).acronyms.filter(pl.col("confidence") > 0.5, acronym="ST")
    assert confident.is_empty()


@pytest.mark.parametrize("content", ["ECG,electrocardiogram\n", "Abbreviation\tMeaning\nECG\telectrocardiogram\n"])
def test_the_users_own_list(write, content):
    run = terms_run(sentences("ECG"), abbreviations=write("ours.csv", content))
    assert run.acronyms["acronym", "long_form", "source"].rows() == [("ECG", "electrocardiogram", "list")]


def test_a_list_whose_long_forms_cannot_be_found_is_refused(write):
    with pytest.raises(ValueError, match="name the columns"):
        terms_run(sentences("ECG"), abbreviations=write("ours.csv", "spelled,acronym\nelectrocardiogram,ECG\n"))

"""In each case, {X=long form} must be so expanded, {X?} unresolved, and {word} no short form."""

import re

import polars as pl
import pytest
from helpers import senses, sentences, term_id, terms_run

import termloom
from termloom._english.glossary import glossary
from termloom._settings.cues import SECTION_KINDS

CASES = """
An {EKG=electrocardiogram} and a {CXR=chest X-ray} were normal.
{Pt=patient} has a {h/o=history of} {copd=chronic obstructive pulmonary disease} and {abd=abdominal} pain.
Take one {t.i.d.=three times a day} {w/=with}food.
Repeat the {LFTs=liver function test} in 2{wks=week}.
81{YOM=year-old male} {HIT} {HIS} {ARM} {ON} A {CAN}, {FX=fracture} WRIST
A 54{y/o=year old} with {n/v=nausea and vomiting}.
Sats 97% on {RA=room air}.
Her {RA=rheumatoid arthritis} flared despite methotrexate.
{PT=prothrombin time} 14.2, {INR=international normalized ratio} 1.3.
Home {PT=physical therapy} for gait and mobility.
Intraocular pressure 14 {OD=right eye}, with good vision.
Amlodipine 5 mg {od=once a day}.
He {has} a {pet} {or} two, and told {us} that {all} is well.
Stage {IV} disease, given {IV=intravenous} fluids.
We {re}-admitted her for a {T}-cell count.
The {ST} segment is flat.
Seen at the {QXZV?} with {h/k?}.
Severe organic burnout. He is {SOB=shortness of breath} on stairs.
A liver flap test (LFT) was done. The {LFT=liver flap test} hurt.
Bypass graft study (or BGS) was read. The {BGS=bypass graft study} was clear.
Coronary artery bypass graft (CABG x4) in May. The {CABG=coronary artery bypass graft} held.
Tablets {PRN=as needed} (patient ran out in November).
Checked by Paula Okafor (PO). Give it {PO=by mouth}.
Blood pressure (BP 120) fell, and the {BP=blood pressure} stayed low.
""".strip().splitlines()
MARK = re.compile(r"\{([^=?}]+)([=?]?)([^}]*)\}")


def plain(case):
    return MARK.sub(r"\1", case)


@pytest.fixture(scope="module")
def run():
    return terms_run([{"text": plain(case)} for case in CASES], glossary="clinical")


@pytest.mark.parametrize("case", CASES)
def test_each_use_has_its_sense(run, case):
    uses = run.acronym_mentions.filter(document_id=str(CASES.index(case) + 1))
    assert all(plain(case)[start:end] == text for start, end, text in uses["start", "end", "text"].rows())
    for mark in MARK.finditer(case):
        found = uses.filter(start=len(plain(case[: mark.start()])))["text", "long_form"].rows()
        assert found == {"=": [(mark[1], mark[3])], "?": [(mark[1], None)], "": []}[mark[2]]


def test_the_glossary_is_well_formed():
    entries = pl.DataFrame(list(glossary()), orient="row")
    assert entries["short_form"].str.to_lowercase().n_unique() >= 2500
    types = {"problem", "drug", "procedure", "test", "anatomy", "device", "noun", "adjective", "unit", "other", "-"}
    assert set(entries["type"]) == types
    totals = entries.group_by("short_form").agg(pl.sum("american", "british"))
    assert totals.filter(pl.max_horizontal("american", "british") > 0.995).is_empty()
    assert set(entries["cues"].str.extract_all(r"@\w+").explode().drop_nulls().str.slice(1)) <= set(SECTION_KINDS)


@pytest.mark.parametrize(
    ("text", "settings", "long_form"),
    [
        ("The patient with chest pain had an MI.", {}, "myocardial infarction"),
        ("The turbine and its blades passed the MI.", {}, None),
        ("The turbine and its blades passed the MI.", {"glossary": "clinical"}, "myocardial infarction"),
        ("The patient with chest pain had an MI.", {"glossary": "none"}, None),
        ("The patient with chest pain had an MI.", {"preset": "published"}, None),
    ],
)
def test_the_glossary_applies_to_clinical_text_and_the_summary_says_so(text, settings, long_form):
    run = terms_run([text], **settings)
    assert senses(run, "MI") == [long_form]
    assert ("with the clinical glossary" in repr(run)) == bool(long_form)


def test_british_spelling_brings_british_priors():
    american, british = (
        "The patient has anemia, edema and diarrhea. NAD.",
        "The patient has anaemia, oedema and diarrhoea. NAD.",
    )
    assert senses(terms_run([american * 3]), "NAD")[0] == "no acute distress"
    assert senses(terms_run([british * 3]), "NAD")[0] == "no abnormality detected"


def test_a_doubtful_sense_is_only_a_suggestion_and_no_term():
    texts = [f"The patient spoke of MS on day {day}." for day in range(3)]
    doubting, trusting = terms_run(texts), terms_run(texts, min_confidence=0.2)
    assert doubting.acronyms["long_form", "source", "suggestion"].rows() == [(None, "unresolved", "multiple sclerosis")]
    assert "multiple sclerosis" not in doubting.terms["term"]
    assert "multiple sclerosis" in trusting.terms["term"]


def test_short_forms_of_one_sense_meet_in_one_term():
    run = terms_run(sentences("resting EKG", "resting ECG", "resting electrocardiogram"), glossary="clinical")
    assert term_id(run, "resting EKG") == term_id(run, "resting ECG") == term_id(run, "resting electrocardiogram")


def test_a_model_reads_short_forms_that_it_never_met():
    run = terms_run(sentences("atrial fibrillation"), glossary="clinical")
    new = run.apply(["Known afib. A wrist flexion angle (WFA) was taken, and the WFA is low."])
    assert new.mentions.drop_nulls("term_id")["text"].to_list() == ["afib"]
    assert senses(new, "WFA") == ["wrist flexion angle"] * 2


def test_numbered_codes_stay_apart():
    texts = [f"Complement (C{n}) is low in case {case}, so C{n} deficiency is likely." for n in (2, 7) for case in "ab"]
    run = terms_run(texts, min_score=0)
    assert len({term_id(run, "C2 deficiency"), term_id(run, "C7 deficiency")} - {None}) == 2


def test_a_local_clipping_is_learnt():
    frames = ["The rash was {} with steroid cream overnight.", "Her eczema was {} by ointment and bandages."]
    texts = [f"Day {n}. {frame.format(word)}" for frame in frames for word in ("suppressed", "suppr") for n in range(3)]
    assert set(senses(terms_run(texts), "suppr")) == {"suppressed"}


def test_the_users_list_is_obeyed_except_where_a_note_defines_otherwise(write):
    listed = write("ours.csv", "pt,participant\nPE,pulmonary embolism\n")
    texts = ["The pt had a physical examination (PE). The PE was normal.", "Pt had a normal PE, with vitals. PT 13."]
    run = terms_run(texts, abbreviations=listed, glossary="clinical")
    assert run.acronym_mentions["text", "long_form", "source"].rows() == [
        ("pt", "participant", "list"),
        ("PE", "physical examination", "defined"),
        ("PE", "physical examination", "defined"),
        ("Pt", "participant", "list"),
        ("PE", "pulmonary embolism", "list"),
        ("PT", "prothrombin time", "glossary"),
    ]


def test_an_edit_can_correct_one_sense_or_only_the_unresolved(write):
    texts = ["The patient has mitral stenosis (MS).", "She has multiple sclerosis (MS).", "We spoke of MS."]

    def after(*corrections):
        edits = "".join(f'[[senses]]\nacronym = "MS"\nwas = "{was}"\nmeans = "{means}"\n' for was, means in corrections)
        run = terms_run(texts, glossary="none", edits=write("edits.toml", edits))
        return senses(run, "MS"), run.warnings

    assert after(("", "morphine")) == (["mitral stenosis", "multiple sclerosis", "morphine"], [])
    assert after(("Mitral stenosis", "mitral sclerosis")) == (["mitral sclerosis", "multiple sclerosis", None], [])
    assert after(("multiple sclerosis", ""))[0] == ["mitral stenosis", None, None]
    assert after(("muscle spasm", "cramp"))[1] == ["An edit matches no sense: MS as muscle spasm."]


def test_the_audit_marks_several_senses_and_forms_not_to_use():
    texts = ["Aspirin 81 mg q.d. for the patient.", "MS Contin 30 mg prn pain.", "Relapsing MS with optic neuritis."]
    table = terms_run(texts).acronyms
    assert set(table.filter("ambiguous")["long_form"]) == {"morphine sulfate", "multiple sclerosis"}
    assert set(table.drop_nulls("do_not_use")["acronym", "do_not_use"].rows()) == {
        ("q.d.", "write daily"),
        ("MS", "write morphine sulfate or magnesium sulfate"),
    }


def test_the_published_preset_refuses_the_glossary():
    with pytest.raises(termloom.TermloomError, match="never uses the glossary"):
        terms_run(["A note."], preset="published", glossary="clinical")


def test_a_definition_that_opens_a_sentence_does_not_capitalise_its_term():
    run = terms_run(["Electrocardiogram (ECG) was normal.", *sentences("ECG")], glossary="clinical")
    assert run.acronyms["long_form"].to_list() == ["electrocardiogram"]

"""A site's own short forms. In each case {X=long form} must be so expanded, and {X} left unresolved."""

import re

import pytest
from helpers import senses, terms_run

CASES = """
He was transferred to {TSH} overnight.
Discharged from {CRP} on Friday. {CRP} will send the letter.
Admitted to {LDH} with pneumonia. {LDH=lactate dehydrogenase} 450.
Records came from {UTI} Medical Center.
44YOF SEEN AT {CBC} YESTERDAY AFTER A FALL
Discussed with {ALT} who will review.
{MVA} was notified.
Dr. {SOB} read the films.
Given 20 mg of {DVT} at night.
The dose of {ACTH=adrenocorticotropic hormone} was doubled.
She takes Tussin {CF} for a cold.
14YOM HURT KNEE PLAYING {BB} AT SCHOOL
We drilled with the {PO}-12 burr.
12YOF TWISTED ANKLE IN {PE=physical education} CLASS AT SCHOOL
She was admitted to the {ICU=intensive care unit} and seen by {ENT=ear, nose and throat}.
He admitted to {SI=suicidal ideation}.
Taken to {CT=computed tomography}, then transferred to {SNF=skilled nursing facility}.
Referred to the {CHF=congestive heart failure} clinic.
Her son with {COPD=chronic obstructive pulmonary disease} was informed.
Takes Lasix {PO=by mouth} daily.
Pain referred to {LUE=left upper extremity}.
Pine Street Annex (PSA) rang. She was admitted to {PSA=Pine Street Annex}.
A Brief Worry Scale® (BWS) was scored. The {BWS=Brief Worry Scale} was low.
Her {T-max=maximum temperature} was 101.
""".strip().splitlines()
MARK = re.compile(r"\{([^=}]+)=?([^}]*)\}")


def plain(case):
    return MARK.sub(r"\1", case)


@pytest.fixture(scope="module")
def run():
    return terms_run([{"text": plain(case)} for case in CASES], glossary="clinical")


@pytest.mark.parametrize("case", CASES)
def test_a_sense_must_fit_its_role(run, case):
    uses = run.acronym_mentions.filter(document_id=str(CASES.index(case) + 1))
    for mark in MARK.finditer(case):
        found = uses.filter(start=len(plain(case[: mark.start()])))["text", "long_form"].rows()
        assert found == [(mark[1], mark[2] or None)]


def test_what_a_corpus_shows_of_a_form_holds_where_a_note_shows_nothing():
    places = ["She was admitted to ESR.", "He was discharged from ESR.", "They arrived at ESR by taxi."]
    uncued = [f"Slipped on day {day}, cause NS." for day in range(24)]
    texts = [*places, "ESR will send a letter.", "Today ESR 40.", *uncued, "Gave a bolus of NS, 500 ml IV."]
    run = terms_run(texts, glossary="clinical")
    assert senses(run, "ESR") == [None] * 4 + ["erythrocyte sedimentation rate"]
    assert senses(run, "NS") == [None] * 24 + ["normal saline"]
    assert senses(run.apply(["ESR rang back."]), "ESR") == [None]


def test_no_role_overrules_the_users_list(write):
    texts = ["She was admitted to TSH.", "He was admitted to TSH too."]
    run = terms_run(texts, abbreviations=write("ours.csv", "TSH,Tall Spruce\n"), glossary="clinical")
    assert senses(run, "TSH") == ["Tall Spruce"] * 2


def test_a_remark_among_capitals_is_no_definition():
    run = terms_run(["9YOM FELL AT A MALL (FALL).", "HAD A FACE ARM SPEECH TEST (FAST) AT HOME."])
    assert run.definitions["acronym"].to_list() == ["FAST"]

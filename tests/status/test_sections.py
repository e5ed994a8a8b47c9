import polars as pl
import pytest
from helpers import sentences, terms_run

import termloom

CASES = {
    "Presenting complaint: cough\nPast Medical History: gout\nPlan: rest": "complaint past plan",
    "HPI: , Cough.,FAMILY HISTORY:,  Gout.,IMPRESSION: , Cold.": "history family assessment",
    "PREOPERATIVE DIAGNOSIS,Gout.,PROCEDURE PERFORMED,Washout.": "assessment procedure",
    "Cough for days. O/E chest clear. Imp viral. Plan fluids": "examination assessment plan",
    "no fever PMH: gout DH: allopurinol": "past medications",
    "Social History\nLives alone.\n\n## Medications\nNone.": "social medications",
    "REVIEW OF SYSTEMS: LUNGS: No cough. VITAL SIGNS: Stable. LUNGS: Clear.": "systems systems examination examination",
    "SOCIAL HISTORY: Smokes. ABDOMEN: Soft.": "social examination",
    "SOCIAL HISTORY: Smokes. ABDOMEN: Denies pain.": "social systems",
    "FAMILY HISTORY: Little known. MOTHER: Gout. INSURANCE DETAILS: None.": "family family other",
    "FAMILY AND SOCIAL HISTORY: Smokes.": "social",
    "ASSESSMENT: Two problems. HYPERTENSION: Stable.": "assessment",
    "Indications for surgery: pain. Discharge medications: none.": "complaint medications",
    "FH: gout\nShe has a cough.": "family other",
    "Pulse: 80. Seen at 10:30 with these findings: none. Plan to review.": "",
}


@pytest.fixture(scope="module")
def run():
    return terms_run(list(CASES))


@pytest.mark.parametrize("text", CASES)
def test_each_heading_has_its_kind_and_extent(run, text):
    rows = run.sections.filter(document_id=str(list(CASES).index(text) + 1))
    assert rows["section"].to_list() == CASES[text].split()
    assert all(text[start:].startswith(heading or "") for start, heading in rows["start", "heading"].rows())
    gaps = zip(rows["end"], [*rows["start"][1:], len(text)], strict=False)
    assert not any(text[end:start].strip() for end, start in gaps)


NOTES = [f"Seen on day {day}.\nHistory: knee pain\nImpression: hip fracture" for day in range(4)]


def test_only_the_chosen_sections_count_and_offsets_stay():
    run = terms_run(NOTES, sections="Assessment,plan")
    assert run.terms["term"].to_list() == ["hip fracture"]
    assert {(NOTES[0][start:end], kind) for start, end, kind in run.mentions["start", "end", "section"].rows()} == {
        ("hip fracture", "assessment")
    }
    assert run.apply(["History: hip fracture\nPlan: fix hip fracture"]).mentions["section"].to_list() == ["plan"]


@pytest.mark.parametrize(
    ("sections", "message"), [("findings", "no section 'findings'"), ("family", "They have history, assessment")]
)
def test_a_section_that_is_unknown_or_absent_is_refused(sections, message):
    with pytest.raises(termloom.TermloomError, match=message):
        terms_run(NOTES, sections=sections)


def test_several_text_columns_are_sections_under_their_names():
    frame = pl.DataFrame({"family_hx": sentences("hip fracture"), "NurseRemarks": sentences("knee pain")})
    run = terms_run(frame, text_column=["family_hx", "NurseRemarks"])
    assert set(run.sections["heading", "section"].rows()) == {("family_hx", "family"), ("NurseRemarks", "other")}
    assert set(run.mentions["text", "other_person"].rows()) == {("hip fracture", True), ("knee pain", False)}


def test_users_can_add_headings_and_a_model_keeps_them(write):
    run = terms_run(sentences("hip fracture"), cues=write("cues.toml", '[headings]\nfamily = ["kith and kin"]'))
    assert run.apply(["Kith and kin: hip fracture"]).mentions["section", "other_person"].rows() == [("family", True)]

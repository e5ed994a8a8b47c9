"""No rerun, `apply` or `update` destroys a run, an edit, a note or a column in silence."""

from datetime import date

import pytest

import termloom
from termloom import TermloomError
from termloom._store import save_live_edits

TEXTS = [f"{problem} was seen in bay {bay}." for problem in ("Chest pain", "Hip fracture") for bay in "ABC"]
NOTES = [
    {"id": f"n{n}", "patient": f"p{n % 3}", "ward": "AB"[n % 2], "seen": f"2023-01-1{n}", "text": text}
    for n, text in enumerate(TEXTS)
]
COLUMNS = {"patient_column": "patient", "group_by": "ward", "date_column": "seen", "topics": False}
NEW = [NOTES[0] | {"id": "new", "text": "Chest pain and hip fracture."}]


@pytest.fixture(scope="module")
def plain():
    return termloom.fit(NOTES, **COLUMNS)


@pytest.fixture
def edited(tmp_path, write):
    return termloom.fit(NOTES, tmp_path / "run", edits=write("e.toml", 'rename = {"chest pain" = "CP"}'), **COLUMNS)


def test_only_the_same_command_from_the_same_run_writes_over_a_run(plain, edited, tmp_path):
    applied, updated = tmp_path / "applied", tmp_path / "updated"
    for _ in range(2):
        plain.apply(NEW, applied)
        plain.update(NEW, updated)
    mistakes = (plain.apply, edited.path), (plain.update, edited.path), (plain.apply, updated), (plain.update, applied)
    for command, out in *mistakes, (edited.apply, applied), (edited.update, updated):
        before = (out / "termloom.json").read_bytes()
        with pytest.raises(TermloomError, match="left alone"):
            command(NEW, out)
        assert (out / "termloom.json").read_bytes() == before


def test_edits_that_a_stopped_server_saved_are_carried_on(edited):
    save_live_edits(edited.path, {"rename": {"chest pain": "CP"}, "reject": ["hip fracture"]})
    assert "not yet in the run that was applied: 1" in edited.apply(NEW).warnings[-1]
    for run in edited.update(NEW), termloom.fit(NOTES, edited.path, **COLUMNS):
        assert "CP" in run.terms["term"]
        assert "hip fracture" not in run.terms["term"]


def test_an_update_counts_the_edits_that_its_file_lacks(edited, write):
    run = edited.update(NEW, edits=write("other.toml", 'reject = ["hip fracture"]'))
    assert "that was updated that the edits file lacks, and that no longer apply: 1" in run.warnings[-1]


def test_an_update_that_is_made_again_has_the_edits_of_both_runs(edited, tmp_path):
    out = edited.update(NEW, tmp_path / "next").path
    save_live_edits(out, {"rename": {"chest pain": "CP"}, "reject": ["hip fracture"]})
    save_live_edits(edited.path, {"rename": {"chest pain": "angina"}})
    terms = edited.update(NEW, out).terms["term"]
    assert ("angina" in terms, "hip fracture" in terms) == (True, False)


def test_each_batch_has_its_own_names_for_the_columns(plain):
    batch = [{"key": "x", "mrn": "p9", "unit": "C", "day": "2024-02-03", "ward": "other", "body": "Chest pain."}]
    names = {"text_column": "body", "id_column": "key", "patient_column": "mrn", "group_by": "unit"}
    run = plain.update(batch, date_column="day", **names)
    assert run.documents.head(6).drop("input_ward").equals(plain.documents)
    shown = "document_id", "patient", "ward", "seen", "input_ward"
    assert run.documents.select(shown).row(6) == ("x", "p9", "C", date(2024, 2, 3), "other")
    again = run.update(NEW, text_column="text", id_column="id")
    assert again.documents.select(shown).row(7) == ("new", "p0", "A", date(2023, 1, 10), None)


def test_a_column_that_a_batch_lacks_is_named(plain):
    warnings = " ".join(plain.update(["Chest pain."]).warnings)
    assert all(f"no column {name!r}" in warnings for name in ("id", "patient", "ward", "seen"))
    with pytest.raises(TermloomError, match="no column 'mrn'"):
        plain.update(NEW, patient_column="mrn")


def test_corrections_and_withdrawals_equal_a_fit_to_the_notes_that_stand(monkeypatch):
    monkeypatch.setattr("termloom._corpus.shards.SHARD_CHARACTERS", 50)  # two notes, so that a whole shard goes
    repeat = NOTES[0] | {"id": "repeat"}
    corrected, blank = NOTES[0] | {"text": "No chest pain today."}, NOTES[1] | {"text": ""}
    run = termloom.fit([*NOTES, repeat], **COLUMNS).update([corrected, blank, NOTES[2], *NEW])
    whole = termloom.fit([*NOTES[2:], repeat, corrected, *NEW], **COLUMNS)
    for table in "documents", "terms", "mentions", "groups":
        assert getattr(run, table).equals(getattr(whole, table))
    assert run.novelty["document_id"].to_list() == ["n0", "new"]
    assert "1 replaced, 1 withdrawn or superseded, 1 already in the run" in repr(run)


def test_every_note_can_be_corrected_and_keeps_the_columns_that_the_batch_lacks(plain, tmp_path):
    batch = [{"id": one["id"], "patient": one["patient"], "text": f"No {one['text']}"} for one in NOTES]
    run = plain.update(batch, tmp_path / "next")
    assert run.documents.equals(plain.documents)
    assert run.mentions["negated"].any()


def test_an_id_that_may_be_another_note_replaces_nothing(plain):
    with pytest.raises(TermloomError, match="not its patient"):
        plain.update([NOTES[0] | {"patient": "someone else"}])
    with pytest.raises(TermloomError, match="only the number of its row"):
        termloom.fit(TEXTS, topics=False).update([{"id": "1", "text": "Knee pain."}])


def test_a_cohort_says_that_the_run_skipped_files(tmp_path):
    (tmp_path / "note.txt").write_text(" ".join(TEXTS))
    (tmp_path / "letter.docx").write_bytes(b"PK\x03\x04 cut short")
    run = termloom.fit(tmp_path, topics=False)
    for one in run, run.update(["Chest pain."]):
        assert "skipped some of its input" in one.cohort({"pain": ["chest pain"]}).warnings[0]

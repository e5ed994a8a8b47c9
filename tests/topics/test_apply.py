import polars as pl
import pytest
from helpers import shares

import termloom


def test_applying_a_run_to_its_own_notes_changes_nothing(demo, notes):
    again = demo.apply(notes)
    assert again.mentions.equals(demo.mentions)
    assert again.document_topics.equals(demo.document_topics)


def test_a_document_has_one_result_alone_in_any_batch_and_after_reloading(demo, notes):
    batch = demo.apply(notes[::-7])
    for note in notes[::-7][:4]:
        alone = termloom.load(demo.path).apply([note])
        assert alone.mentions.equals(batch.mentions.filter(document_id=note["id"]))
        assert alone.document_topics.equals(batch.document_topics.filter(document_id=note["id"]))


def test_a_document_with_no_known_tokens_gets_no_topics_and_a_flag(demo):
    new = demo.apply(["", "Zyzzyva quokka.", "Chest pain."])
    assert new.document_topics["no_known_tokens"].to_list() == [True, True, False]
    assert shares(new).sum(axis=1) == pytest.approx([0, 0, 1])


def test_apply_cannot_change_the_model_or_overwrite_it(demo, refused):
    with pytest.raises(termloom.TermloomError, match="settled"):
        demo.apply(["Chest pain."], topics=3)
    assert "new folder" in refused("apply", demo.path, __file__, "-o", demo.path)


def test_groups_have_shares_with_intervals_and_distinctive_terms(demo, notes):
    rows = demo.group_topics.filter(by="group")
    specialty = notes[0]["specialty"]
    expected = shares(demo)[[note["specialty"] == specialty for note in notes]].mean(axis=0)
    assert rows.filter(value=specialty)["share"].to_list() == pytest.approx(expected, abs=1e-5)
    assert rows.select(((pl.col("low") <= pl.col("share")) & (pl.col("share") <= pl.col("high"))).all()).item()
    assert 0.001 < (rows["high"] - rows["low"]).max() < 0.5
    assert demo.groups.filter(by="period")["documents"].sum() == len(notes)
    assert "atrial fibrillation" in demo.group_terms.filter(value=specialty)["term"].head(20)


def test_a_repeated_text_counts_once_in_each_of_its_groups(demo):
    wards = ["east", "east", "West", "west"]
    frame = pl.DataFrame({"text": ["Chest pain."] * 3 + ["Knee pain."], "ward": wards})
    new = demo.apply(frame, group_by="ward")
    assert new.groups["value", "documents"].rows() == [("West", 2), ("east", 1)]
    assert new.terms.filter(term="chest pain")["frequency"].item() == 1
    assert new.mentions.filter(text="Chest pain").height == 3


def test_a_batch_of_blank_notes_has_no_groups(demo):
    assert demo.apply([{"text": "", "ward": "east"}], group_by="ward").groups.is_empty()

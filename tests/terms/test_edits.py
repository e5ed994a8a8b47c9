"""Every edit does what it says, or says why not."""

import polars as pl
import pytest
from helpers import mention, sentences, term_id, terms_run

import termloom

TEXTS = sentences("renal failure", "kidney failure", "blood loss", "loss of blood", "bed rest", "leg ulcer", "PE")
TEXTS += ["A pleural effusion (PE) was seen.", "We feared a pulmonary embolism."]
EDITS = """
reject = ["bed rest", "absent phrase"]
merge = [["renal failure", "kidney failures"]]
split = ["loss of blood"]

[rename]
"leg ulcers" = "venous ulcer"

[acronyms]
PE = "pulmonary embolism"
"""


@pytest.fixture
def edited(write):
    return lambda edits, texts=TEXTS: terms_run(texts, edits=write("edits.toml", edits))


def name_of(run, spelling):
    number = term_id(run, spelling)
    return number and run.terms.filter(term_id=number)["term"].item()


def reasons(run, term):
    return dict(run.variants.join(run.terms.filter(term=term), on="term_id")["variant", "reason"].rows())


@pytest.mark.parametrize("more", [[], sentences("hip fracture", "wrist drop")])
def test_edits_hold_whatever_else_the_notes_have(edited, more):
    before = terms_run(more + TEXTS)
    assert term_id(before, "blood loss") == term_id(before, "loss of blood")
    assert term_id(before, "bed rest") is not None

    run = edited(EDITS, more + TEXTS)
    assert term_id(run, "bed rest") is None
    assert term_id(run, "renal failure") == term_id(run, "kidney failure")
    assert len({term_id(run, "blood loss"), term_id(run, "loss of blood")} - {None}) == 2
    assert name_of(run, "leg ulcer") == "venous ulcer"
    assert term_id(run, "PE") == term_id(run, "pulmonary embolism")
    assert run.warnings == ["An edit matches no term: absent phrase."]
    assert run.terms["term_id"].to_list() == list(range(1, run.terms.height + 1))


def test_a_key_is_the_same_whatever_the_corpus_and_the_edits(edited):
    def key(run, spelling):
        return run.terms.filter(term_id=term_id(run, spelling))["key"].item()

    other = terms_run(sentences("loss of blood", "leg ulcers", "hip fracture"))
    renamed = edited('rename = {"leg ulcer" = "sore"}')
    assert key(renamed, "blood loss") == key(other, "loss of blood") == "blood_loss"
    assert key(renamed, "leg ulcer") == key(other, "leg ulcers")
    assert term_id(edited('reject = ["blood_loss"]'), "blood loss") is None


@pytest.mark.parametrize(
    ("edits", "names", "warning"),
    [
        ('merge = [["kidney failure", "renal failure"]]', {"renal failure": "kidney failure"}, None),
        ('merge = [["renal failure", "kidney failure"]]', {"kidney failure": "renal failure"}, None),
        ('merge = [["loss of blood", "bed rest"]]', {"bed rest": "loss of blood", "blood loss": "loss of blood"}, None),
        (
            'merge = [["bed rest", "leg ulcer"], ["leg ulcer", "blood loss"]]',
            {"blood loss": "bed rest", "leg ulcer": "bed rest"},
            None,
        ),
        ('merge = [["pleural effusion", "pulmonary embolism"]]', {"pulmonary embolism": "pleural effusion"}, None),
        ('merge = [["bed rest", "deep sleep"]]', {"bed rest": "bed rest"}, "matches no term: deep sleep"),
        (
            'reject = ["kidney failure"]\nmerge = [["renal failure", "kidney failure"]]',
            {"renal failure": "renal failure", "kidney failure": None},
            "rejected, so it takes no part in its merge: kidney failure",
        ),
        (
            'reject = ["renal failure", "kidney failure"]\nmerge = [["renal failure", "kidney failure"]]',
            {"renal failure": None, "kidney failure": None},
            None,
        ),
        (
            'split = ["kidney failure"]\nmerge = [["renal failure", "kidney failure"]]',
            {"renal failure": "renal failure", "kidney failure": "kidney failure"},
            None,
        ),
        ('split = ["bed rest"]', {"bed rest": "bed rest"}, "no variant of another term: bed rest"),
        ('split = ["leg ulcers"]', {"leg ulcer": "leg ulcer"}, "differs from its term only in number"),
        ('split = ["deep sleep"]', {}, "matches no term: deep sleep"),
        ('rename = {"bed rest" = "Leg ulcer"}', {"bed rest": "bed rest"}, "Another term is called Leg ulcer"),
        (
            'rename = {"bed rest" = "care", "leg ulcer" = "care"}',
            {"bed rest": "care", "leg ulcer": "leg ulcer"},
            "so leg ulcer keeps its name",
        ),
        (
            'rename = {"bed rest" = "leg ulcer", "leg ulcer" = "bed rest"}',
            {"bed rest": "leg ulcer", "leg ulcer": "bed rest"},
            None,
        ),
        ('reject = ["bed rest"]\nrename = {"bed rest" = "care"}', {"bed rest": None}, "its new name is unused"),
        (
            'merge = [["sore", "bed rest"]]\nrename = {"leg ulcer" = "sore"}',
            {"bed rest": "sore", "leg ulcer": "sore"},
            None,
        ),
        ('rename = {"pulmonary embolism" = "clot"}', {"pulmonary embolism": "clot"}, None),
    ],
)
def test_an_edit_does_what_it_says_or_says_why_not(edited, edits, names, warning):
    run = edited(edits)
    assert {spelling: name_of(run, spelling) for spelling in names} == names
    assert [warning in text for text in run.warnings] == ([True] if warning else [])
    assert run.terms["term"].str.to_lowercase().is_unique().all()


def test_a_merge_gives_the_true_reason_for_each_variant(edited):
    run = edited('merge = [["blood loss", "bed rest"]]')
    expected = {"blood loss": "preferred form", "loss of blood": "word order", "bed rest": "your edits"}
    assert reasons(run, "blood loss") == expected


def test_an_acronym_can_be_split_from_its_long_form(edited):
    texts = [
        *sentences("pleural effusion", "PE"),
        "A pleural effusion (PE) was seen.",
        "It is a pleural effusion (PE).",
    ]
    assert name_of(terms_run(texts), "PE") == "pleural effusion"
    run = edited('split = ["PE"]', texts)
    assert (name_of(run, "PE"), name_of(run, "pleural effusion"), run.warnings) == ("PE", "pleural effusion", [])


def test_a_supposed_typo_can_be_split_off(edited):
    texts = [*sentences("pulmonary embolism"), "It was a pulmonray embolism."]
    assert name_of(terms_run(texts), "pulmonray embolism") == "pulmonary embolism"
    run = edited('split = ["pulmonray embolism"]', texts)
    assert (name_of(run, "pulmonray embolism"), run.warnings) == ("pulmonray embolism", [])


def test_a_rejection_lets_the_term_within_be_the_longest(edited):
    texts = sentences("acute renal failure", "renal failure")
    assert not mention(terms_run(texts), texts, texts[0], "renal failure")["longest"]
    assert mention(edited('reject = ["acute renal failure"]', texts), texts, texts[0], "renal failure")["longest"]


def test_merging_a_term_with_one_within_it_counts_each_place_once(edited):
    run = edited(
        'merge = [["renal failure", "acute renal failure"]]', sentences("acute renal failure", "renal failure")
    )
    assert run.terms["term", "frequency"].rows() == [("renal failure", 10)]


def test_a_model_keeps_its_edits(edited):
    run = edited('reject = ["bed rest"]\nmerge = [["leg ulcer", "pulmonary embolism"]]')
    new = run.apply(["Bed rest for a pulmonary embolism."])
    assert new.mentions.join(new.terms, on="term_id")["text", "term"].rows() == [("pulmonary embolism", "leg ulcer")]


def test_terms_that_are_written_alike_have_distinct_names_and_can_be_merged(edited):
    texts = [
        f"The {long_form} (PE) was noted. The PE study was {result}."
        for long_form in ("pleural effusion", "pulmonary embolism")
        for result in ("long", "short", "dull", "clear")
    ]
    listed = terms_run(texts, min_score=0).terms.filter(pl.col("term").str.starts_with("PE study"))
    assert sorted(listed["term"]) == ["PE study (pleural effusion study)", "PE study (pulmonary embolism study)"]


@pytest.mark.parametrize(
    ("content", "message"),
    [('reject = "one"', "write reject like this"), ("remove = []", "no edit 'remove'"), ("reject = [", "not valid")],
)
def test_a_malformed_file_says_how_to_write_it(edited, content, message):
    with pytest.raises(termloom.TermloomError, match=message):
        edited(content)


def test_warnings_about_a_merge_come_in_its_order():
    rejected = ["leg ulcer", "chest pain", "bed rest", "hip fracture", "blood loss"]
    edits = {"reject": rejected, "merge": [["renal failure", *rejected]]}
    run = terms_run(sentences("renal failure", *rejected), edits=edits)
    assert [warning for warning in run.warnings if "no part in its merge" in warning] == [
        f"This is rejected, so it takes no part in its merge: {phrase}." for phrase in rejected
    ]

import pytest
from helpers import sentences, term_id, terms_run

import termloom

TEXTS = sentences("heart attack", "myocardial infarction", "gout", "ankle oedema", times=2)
OBO = """format-version: 1.2
default-namespace: disease

[Term]
id: X:1
name: myocardial infarction
synonym: "heart attack" EXACT []
synonym: "ankle oedema" RELATED []

[Term]
id: X:2
name: gout

[Term]
id: X:3
name: ankle oedema
is_obsolete: true
"""
WITH_CONCEPTS = {
    "a.obo": OBO,
    "a.csv": "Term,Concept ID,Group\nmyocardial infarction,X:1,disease\nheart attack,X:1,disease\ngout,X:2,disease\n",
    "b.csv": "Our list;;\n\ngroup;code;term\r\ndisease;X:1;Myocardial Infarction\r\ndisease;X:1;heart attacks\r\n"
    "disease;X:2;gout\r\n",
    "a.tsv": "myocardial infarction\tX:1\tdisease\nheart attack\tX:1\tdisease\ngout\tX:2\tdisease\n",
    "new.dict": "myocardial\tinfarction|s|X:1|disease|\nheart\tattack|s|X:1|disease|\ngout|s|X:2|disease|\n",
    "old.dict": "myocardial\tinfarction|X:1|disease\nheart\tattack|X:1|disease\ngout|X:2|disease\n",
}


@pytest.mark.parametrize("name", WITH_CONCEPTS)
def test_synonyms_share_a_term_and_concepts_reach_the_tables(write, name):
    run = terms_run(TEXTS, lexicon=write(name, WITH_CONCEPTS[name]))
    assert term_id(run, "heart attack") == term_id(run, "myocardial infarction")
    assert set(run.terms["concept_id", "concept_group", "in_lexicon", "frequency"].rows()) == {
        ("X:1", "disease", True, 4),
        ("X:2", "disease", True, 2),
        (None, None, False, 2),
    }


def test_a_plain_list_adds_phrases_that_no_pattern_would_find(write):
    run = terms_run(["He is hard of hearing.", *TEXTS], lexicon=write("list.txt", "hard of hearing\nabsent entry\n"))
    assert run.terms.filter("in_lexicon")["term"].to_list() == ["hard of hearing"]


def test_an_empty_lexicon_is_refused(write):
    with pytest.raises(termloom.TermloomError, match="no entries"):
        terms_run(TEXTS, lexicon=write("list.txt", "\n"))


NOTES = [
    "The patient has AIDS and HIV, and uses hearing aids.",
    "An old MI. The CT scan showed GI bleeding and an AV block.",
    "She has NIDDM. A wee boy with fever was tested for WEE.",
    "He has a swollen ankle, shortness of breath and copd.",
]


@pytest.mark.parametrize(
    ("name", "content", "found"),
    [
        ("a.txt", "AIDS\nHIV\nMI\nfever", ["AIDS", "HIV", "MI", "fever"]),
        ("a.txt", "CT scan\nGI bleeding\nAV block", ["CT scan", "GI bleeding", "AV block"]),
        ("a.txt", "WEE\nNIDDM\nkidney stone", ["NIDDM", "WEE"]),
        ("a.txt", "myocardial infarction\nCOPD", ["MI", "copd"]),
        ("a.txt", "SHORTNESS OF BREATH\nFEVER", ["fever", "shortness of breath"]),
        ("a.txt", "Fever (finding)", ["fever"]),
        (
            "a.dict",
            "swell\tankle|s|1|finding|\nbreath\tshortness|s|2|finding|",
            ["swollen ankle", "shortness of breath"],
        ),
    ],
)
def test_entries_are_found_as_the_notes_write_them(write, name, content, found):
    run = terms_run(NOTES, lexicon=write(name, content))
    assert run.mentions.join(run.terms.filter("in_lexicon"), on="term_id", how="semi")["text"].to_list() == found


def test_a_listed_acronym_takes_no_guessed_sense(write):
    frame = "The patient's {} was controlled by tablets and diet on day {}."
    texts = [frame.format(words, day) for day in range(6) for words in ("QRD", "quiet renal disease")]
    assert term_id(run := terms_run(texts), "QRD") == term_id(run, "quiet renal disease")
    run = terms_run(texts, lexicon=write("a.csv", "term,concept_id\nQRD,X:9\n"))
    assert run.variants.join(run.terms.filter(concept_id="X:9"), on="term_id")["variant"].to_list() == ["QRD"]


def test_a_runs_own_terms_are_all_found_in_it(demo, notes, write):
    run = terms_run(notes, lexicon=write("own.txt", "\n".join(demo.terms["term"])))
    assert run.terms.filter(~run.terms["in_lexicon"])["term"].to_list() == []


def test_a_lexicon_that_matches_nothing_is_warned_of(write):
    assert "No entry of the lexicon" in terms_run(TEXTS, lexicon=write("a.txt", "rotor blade\n")).warnings[0]

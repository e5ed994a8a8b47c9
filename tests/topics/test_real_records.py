"""Copied passages, denials, noise and stop words."""

import base64
import random

import polars as pl
import pytest
from helpers import shares

import termloom

QUICK = {"iterations": 30, "topics": 6}
STORY = [
    "She keeps a tame marmoset and was bitten on the thumb while cleaning its cage.",
    "The marmoset bite was washed at home, and a poultice of comfrey was put on it.",
    "Her sister brought the comfrey poultice from an allotment behind the old brewery.",
    "The thumb stayed swollen for a fortnight, and she could not hold her knitting needles.",
    "She had chest pain once while waiting for the bus, and she blamed the marmoset bite.",
    "The district nurse changed the comfrey poultice and drew around the redness.",
    "She would like to go back to the allotment before the frost comes.",
]


@pytest.fixture(scope="module")
def texts(notes):
    return [note["text"] for note in notes]


@pytest.fixture(scope="module")
def visits():
    return [" ".join([f"This is visit {number}.", *STORY]) for number in range(15)]


@pytest.fixture(scope="module")
def copied(texts, visits):
    return termloom.fit(texts + visits, **QUICK)


def test_copies_count_once_in_terms_and_topics(texts, visits, copied):
    once = termloom.fit(texts + visits[:1], **QUICK)
    for run in once, copied:
        assert run.terms.filter(term="marmoset bite")["frequency", "document_frequency"].row(0) == (2, 1)
    assert len(set(copied.terms["term"].head(100)) - set(once.terms["term"].head(100))) <= 1
    assert not copied.topic_terms.filter(pl.col("rank") <= 10)["term"].str.contains("marmoset|poultice").any()


def test_every_copy_keeps_its_mentions_and_shares(copied, visits):
    assert copied.mentions.filter(text="marmoset bite")["document_id"].n_unique() == len(visits)
    assert not copied.document_topics["no_known_tokens"].any()
    alone = copied.apply(visits[-1:])
    assert shares(alone)[0].tolist() == shares(copied)[-1].tolist()
    assert alone.mentions.drop("document_id").equals(copied.mentions.filter(document_id="165").drop("document_id"))


def test_the_summary_says_how_much_was_copied(copied, demo):
    assert f"{14 * len(' '.join(STORY).split()):,} words" in repr(copied)
    assert "in 14 documents; each passage counts once" in repr(copied)
    assert "counts once" not in repr(demo)


def test_copies_are_found_across_shards_and_line_wraps(texts, visits, monkeypatch):
    monkeypatch.setattr("termloom._corpus.shards.SHARD_CHARACTERS", 5_000)
    rewrapped = visits[1].replace(". ", ".\n")
    run = termloom.fit([visits[0], *texts[:40], rewrapped], topics=False)
    assert run.terms.filter(term="marmoset bite")["frequency"].item() == 2


def test_a_stock_sentence_and_a_notes_own_repeats_are_no_copies():
    stock = [f"Film {number} was read today. There is a small pleural effusion." for number in range(4)]
    run = termloom.fit([*stock, " ".join(STORY * 2)], topics=False)
    assert dict(run.terms["term", "frequency"].rows())["comfrey poultice"] == 6
    assert run.terms.filter(pl.col("term").str.ends_with("pleural effusion"))["frequency"].max() == 4


def test_the_published_preset_counts_every_copy(visits):
    run = termloom.fit(visits, topics=False, preset="published")
    assert run.terms.filter(term="comfrey poultice")["frequency"].item() == 45


def test_texts_that_differ_only_in_white_space_are_repeats(demo):
    texts = ["Chest pain today.", " Chest\u00a0 pain\r\ntoday.\n", "Chest paintoday."]
    run = demo.apply(texts)
    assert run.documents["duplicate_of"].to_list() == [None, "1", None]
    start, end = run.mentions.filter("longest", document_id="2")["start", "end"].row(0)
    assert texts[1][start:end] == "Chest\u00a0 pain"


@pytest.fixture(scope="module")
def films():
    generator, findings = random.Random(0), ["pleural effusion", "pneumothorax", "rib fracture", "consolidation"]
    return [
        " ".join(frame.format(one) for one in generator.sample(findings, 3)) + f" Film {number}."
        for number in range(30)
        for frame in ("There is no {}.", "There is a {}.")
    ]


def test_a_denied_finding_is_a_token_of_its_own(films):
    run = termloom.fit(films, topics=2, iterations=50)
    rows = run.vocabulary.filter(pl.col("term").str.ends_with("pleural effusion")).sort("negated")
    assert rows["token", "term"].rows() == [
        ("pleural_effusion", "pleural effusion"),
        ("no-pleural_effusion", "no pleural effusion"),
    ]
    assert rows["term_id"].n_unique() == 1
    main = shares(run).argmax(axis=1)
    assert set(main[::2]) == {main[0]} and set(main[1::2]) == {1 - main[0]}
    assert run.topics["label"].str.contains("no pleural effusion").to_list() == [main[0] == 0, main[0] == 1]
    assert all(one.startswith("no-") == other.startswith("no-") for one, other in run.neighbours[:, :2].rows())
    assert "no pleural effusion" in run.report(text=False).read_text("utf-8")


@pytest.mark.parametrize("settings", [{"drop_negated": True}, {"preset": "published", "drop_commonest": 0}], ids=str)
def test_denials_can_be_dropped_or_ignored(films, settings):
    run = termloom.fit(films, topics=2, iterations=1, promotion="none", **settings)
    assert not run.vocabulary["negated"].any()
    found = run.vocabulary.filter(token="pneumothorax")["frequency"].item()
    assert found == sum(
        text.count("a pneumothorax" if "drop_negated" in settings else "pneumothorax") for text in films
    )


NOISE = [
    "See https://portal.example.org/viewer/study?accession={n} or www.example.org/leaflets/wound.",
    "Write to records.office@example.org about {n}.",
    '<div class="banner" style="color: teal"><span>{n}</span>&nbsp;<br/></div><style>td {{ margin: auto }}</style>',
    r"{{\rtf1\ansi{{\fonttbl{{\f0 Courier;}}}}\pard\plain {n}\par}}",
    "[**Known lastname {n}**] [PATIENT_NAME] [redacted] <PERSON> {{{{ signature }}}} XXXX XXXX @PROVIDER@",
]


def test_links_markup_placeholders_and_attachments_make_no_token_or_term(texts):
    attachment = base64.encodebytes(random.Random(0).randbytes(570) * 8).decode()
    noisy = [f"{text}\n{NOISE[n % len(NOISE)].format(n=n)}" for n, text in enumerate(texts)]
    noisy[0] += f"\n\n{attachment}"
    plain, run = (termloom.fit(some, iterations=1, promotion="none", drop_commonest=0) for some in (texts, noisy))
    added = set(run.vocabulary["token"]) - set(plain.vocabulary["token"])
    assert {token for token in added if token.split("_")[0] in (" ".join(NOISE) + attachment).lower()} <= {"write"}
    assert not run.terms["term"].str.contains("(?i)xxxx|lastname").any()


def test_comparisons_and_slashes_are_not_noise(demo, tmp_path):
    text = "Sodium <130 with chest pain and >2 falls. Nausea/vomiting/headache/fever/cough/wheeze/asthma."
    text += " <unclosed" + ' size="1"' * 60  # a careless pattern would never finish
    bags = (demo.apply([text]).export(tmp_path, "mallet") / "bags.txt").read_text().split()
    assert {"chest_pain", "fever", "cough"} <= set(bags)


def test_turns_of_speech_are_no_tokens(texts):
    formulas = [
        f"{text} The pt complaint was noted in the hospital clinic. We gave the patient-controlled pump."
        for text in texts[:8]
    ]
    run = termloom.fit(formulas + texts[8:], iterations=1, promotion="none", min_score=0)
    assert {"pt complaint", "hospital clinic"} <= set(run.terms["term"])
    assert not {"pt_complaint", "hospital_clinic"} & set(run.vocabulary["token"])
    assert {"complaint", "patient_controlled_pump"} <= set(run.vocabulary["token"])


def test_extra_stop_words_add_to_ours_and_reach_inside_phrases(demo, texts, write, tmp_path):
    run = termloom.fit(texts, iterations=1, extra_stoplist=write("more.txt", "Pains\nfibrillation\n"))
    assert {"chest_pain", "atrial_fibrillation"} <= set(demo.vocabulary["token"])
    assert not run.vocabulary["token"].str.contains(r"(^|[_-])(pain|fibrillation|af|the|patient)($|_)").any()
    assert "chest pain" in run.terms["term"]
    assert (run.apply(["Chest pain."]).export(tmp_path, "mallet") / "bags.txt").read_text().split()[2:] == ["chest"]


def test_extra_stop_words_that_never_occur_are_reported(texts, write):
    [warning] = termloom.fit(texts[:50], iterations=1, extra_stoplist=write("more.txt", "quokka")).warnings
    assert "--extra-stoplist changes nothing" in warning

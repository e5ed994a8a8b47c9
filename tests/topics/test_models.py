import random

import numpy as np
import polars as pl
import pytest
from helpers import sentences, shares

import termloom

THEMES = [
    "apple pear plum cherry melon lemon mango grape".split(),
    "hammer chisel wrench screwdriver anvil mallet shovel ladder".split(),
    "violin cello flute trumpet oboe piano guitar banjo".split(),
    "tiger zebra giraffe monkey otter rabbit camel donkey".split(),
]


def planted(count=120):
    generator = random.Random(0)
    mixes = [generator.sample(range(4), 2) for _ in range(count)]
    words = [generator.choices(THEMES[main], k=21) + generator.choices(THEMES[other], k=9) for main, other in mixes]
    return [" ".join(f"The {word}." for word in generator.sample(some, 30)) for some in words], mixes


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"promotion": "none"},
        {"promotion": "local", "embedding": "skipgram"},
        {"promotion": "cooccurrence"},
        {"embedding": "fasttext", "top_neighbours": 3},
        {"preset": "published", "drop_commonest": 0, "promotion": "none"},
    ],
    ids=str,
)
def test_planted_topics_are_recovered(settings):
    texts, mixes = planted()
    run = termloom.fit(texts, topics=4, iterations=200, **settings)
    found = [set(run.topic_terms.filter(topic_id=topic)["term"].head(8)) for topic in range(1, 5)]
    topic_of = [found.index(set(theme)) for theme in THEMES]
    assert shares(run).argmax(axis=1).tolist() == [topic_of[main] for main, _ in mixes]
    assert shares(run).max(axis=1).mean() == pytest.approx(0.7, abs=0.05)


def test_auto_finds_the_planted_number_and_keeps_the_curve():
    run = termloom.fit(planted()[0], topics="auto", iterations=100)
    assert run.topic_choice.height > 3
    assert run.topic_choice.filter("chosen")["topics"].item() == run.topics.height == 4


def test_auto_widens_its_search_while_the_score_rises():
    generator, words = random.Random(0), [word for theme in THEMES for word in theme]
    pairs = [words[at : at + 2] for at in range(0, 28, 2)]
    texts = [" ".join(f"The {word}." for word in generator.choices(pair, k=12)) for pair in pairs * 5]
    run = termloom.fit(texts, topics="auto", iterations=50)  # its first sizes end at 12
    assert run.topics.height == len(pairs)
    assert "still rising" in run.warnings[-1]


def test_auto_keeps_its_held_out_documents_out_of_the_urn(monkeypatch):
    from termloom._pipeline import context

    sizes, links = [], context.promotion_links
    monkeypatch.setattr(context, "promotion_links", lambda bags, *more: sizes.append(len(bags)) or links(bags, *more))
    termloom.fit(planted()[0], topics="auto", iterations=5)
    assert sorted(sizes) == [96, 120]


def test_the_demos_topics_are_its_specialties(demo, notes):
    pairs = pl.DataFrame({"specialty": [note["specialty"] for note in notes], "topic": shares(demo).argmax(axis=1)})
    usual = pairs.group_by("specialty").agg(pl.col("topic").mode().first())
    assert usual["topic"].n_unique() == demo.topics.height == 6
    assert pairs.join(usual, on=["specialty", "topic"]).height > 0.85 * len(notes)


def test_the_tables_are_in_order_and_whole(demo):
    topics = demo.topics
    assert topics["topic_id"].to_list() == [1, 2, 3, 4, 5, 6]
    assert topics["share"].is_sorted(descending=True)
    assert topics["label"].is_unique().all()
    assert np.isfinite(topics["umass", "npmi"].to_numpy()).all()
    assert demo.topic_terms["topic_id"].value_counts()["count"].min() >= 20
    assert shares(demo).sum(axis=1) == pytest.approx(1)
    assert 400 <= demo.trace["iteration"][-1] < 1000  # it stopped once it had settled


def test_a_term_its_variants_and_its_acronym_are_one_token(demo):
    token = demo.vocabulary.filter(token="pulmonary_embolism").row(0, named=True)
    spellings = demo.variants.filter(term_id=token["term_id"])
    assert "PE" in spellings["variant"]
    assert token["frequency"] > spellings["frequency"].max()


def test_phrases_and_their_words_promote_each_other(demo, cli):
    pairs = demo.neighbours["token", "neighbour"].rows()
    assert ("chest_pain", "chest") in pairs
    assert ("chest", "chest_pain") in pairs
    assert " chest\n" in cli("show", demo.path, "--neighbours", "Chest pain").out


def test_the_published_model_runs_and_warns_when_it_is_just_lda(notes):
    assert termloom.fit(notes, preset="published", iterations=20).neighbours["weight"].unique().to_list() == [1]
    lonely = termloom.fit(notes, preset="published", iterations=20, local_threshold=1, global_threshold=1)
    assert any("close to plain LDA" in warning for warning in lonely.warnings)


def test_token_filters_are_configurable(notes, write):
    def tokens(**settings):
        return termloom.fit(notes, iterations=1, promotion="none", **settings).vocabulary

    usual = tokens()
    assert "patient" not in usual["token"]
    assert "patient" in tokens(clinical_stoplist=False, drop_commonest=0)["token"]
    assert "knee" in usual["token"]
    assert "knee" not in tokens(topic_stoplist=write("stop.txt", "knees"))["token"]
    assert tokens(min_token_frequency=6)["frequency"].min() == 6
    assert tokens(drop_commonest=20)["token"].equals(tokens(drop_commonest=0)["token"][20:])


def test_stability_is_high_for_real_topics_and_lower_for_spare_ones():
    texts = planted()[0]
    right, too_many = (termloom.fit(texts, topics=k, iterations=150, stability_seeds=2).topics for k in (4, 12))
    assert right["stability"].min() > 0.9
    assert too_many["stability"].min() < 0.7


def test_weak_topics_are_flagged():
    rare = [" ".join(f"The {word}." for word in ["sapphire", "ruby", "opal", "jade"] * 20) + f" {n}" for n in range(3)]
    run = termloom.fit(planted(40)[0] + rare, topics=5, iterations=100)
    gems = run.topic_terms.filter(rank=1).filter(pl.col("term").is_in(["sapphire", "ruby", "opal", "jade"]))
    assert run.topics.filter(topic_id=gems["topic_id"].item())["flags"].item() == "few documents"


def test_a_name_stays_with_its_topic_or_is_reported(write):
    edits = f'[[topics]]\nname = "Music"\ntokens = {THEMES[2]}\n[[topics]]\nname = "Sky"\ntokens = ["cloud", "piano"]'
    for seed, count in (1, 120), (2, 90):
        run = termloom.fit(planted(count)[0], topics=4, iterations=50, seed=seed, edits=write("edits.toml", edits))
        named = run.topics.filter(label="Music")["topic_id"].item()
        assert run.topic_terms.filter(topic_id=named, rank=1)["term"].item() in THEMES[2]
        assert [warning for warning in run.warnings if "Sky" in warning]


def test_past_the_sample_size_topics_are_fitted_on_a_sample_and_inferred_for_all():
    run = termloom.fit(planted()[0], topics=4, iterations=50, fit_sample=60)
    assert run.document_topics.height == 120
    assert "fitted on a sample of 60 documents" in repr(run)


def test_too_little_text_gives_terms_only_unless_topics_were_asked_for():
    texts = [" ".join(sentences("chest pain"))]
    assert "terms only" in termloom.fit(texts).warnings[-1]
    with pytest.raises(termloom.TermloomError, match="more than this corpus can bear"):
        termloom.fit(texts, topics=5)

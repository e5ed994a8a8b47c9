"""What holds for any text at all."""

import polars as pl
import pytest
from helpers import differences, sentences, shares
from hypothesis import given, settings
from hypothesis import strategies as st

import termloom

PIECES = st.sampled_from(["chest pain", "Chest-pains", "deep vein thrombosis (DVT)", "DVT", "no ", " ", ". ", "\r\n"])
ODD = st.sampled_from(
    ["🙂", "İ", "ß", "e\u0301", "\u200b", "\xad", "\0", "(", ")", "'s", "-", "=", "#1", "ﬁ", "\u2028"]
)
TEXTS = st.lists(st.lists(PIECES | ODD | st.text(max_size=6), max_size=25).map("".join), min_size=1, max_size=30)


@pytest.mark.parametrize("preset", ["default", "published"])
@settings(max_examples=4)
@given(texts=TEXTS)
def test_offsets_slice_the_original_and_counts_agree(tmp_path_factory, texts, preset):
    texts = [*sentences("chest pain", "hip joint"), *texts]
    folder = tmp_path_factory.mktemp("any") / "run"
    run = termloom.fit(texts, folder, preset=preset, min_frequency=1, single_words=True, iterations=5, embedding="ppmi")

    assert run.documents.height == len(texts)
    for document, start, end, text in run.mentions["document_id", "start", "end", "text"].rows():
        assert texts[int(document) - 1][start:end] == text

    of_terms = run.mentions.drop_nulls("term_id")
    distinct = of_terms.join(run.documents.filter(pl.col("duplicate_of").is_null()), on="document_id")
    counted = distinct.group_by("term_id").agg(pl.len(), pl.col("document_id").n_unique(), pl.col("negated").sum())
    assert set(counted.rows()) == set(
        run.terms["term_id", "frequency", "document_frequency", "negated_frequency"].rows()
    )
    by_variant = run.variants.group_by("term_id").agg(pl.col("frequency").sum())
    assert set(by_variant.rows()) == set(distinct.filter(~pl.col("in_abbreviation")).group_by("term_id").len().rows())

    longest = run.mentions.filter("longest")
    assert longest.select((pl.col("start") >= pl.col("end").shift().over("document_id")).all()).item()
    assert differences(run, termloom.load(folder)) == []


@settings(max_examples=5)
@given(TEXTS)
def test_any_text_can_be_given_to_a_model(demo, texts):
    new = demo.apply(texts)
    has_topics = ~new.document_topics["no_known_tokens"].to_numpy()
    assert abs(shares(new).sum(axis=1) - has_topics).max() < 1e-6
    for document, start, end, text in new.mentions["document_id", "start", "end", "text"].rows():
        assert texts[int(document) - 1][start:end] == text

"""Under a fitted model, no note changes how another is read."""

import polars as pl
from helpers import tables
from hypothesis import example, given, settings
from hypothesis import strategies as st

PIECES = [
    *["NO CHEST PAIN.", "Seen today and is well", "no", "No", "NO", "chest pain", "heart failure", "AF", "PE", "pt"],
    *["denies", "was not seen", "ruled out", "?", "possible", "Dr", "type", "IV", "non-", "-", "'s", ":", ".", ","],
    *[
        "FAMILY HISTORY:",
        "Plan",
        "mother",
        "if",
        "history of",
        "atrial fibrillation (AF)",
        "(",
        "5",
        "mg",
        "\n",
        "\n\n",
    ],
]
NOTES = st.lists(st.lists(st.sampled_from(PIECES), max_size=6).map(" ".join), min_size=2, max_size=6, unique=True)


def by_document(run, number):
    about_the_batch = "documents", "novelty"  # which notes repeat another, and which words have become common
    with_ids = (table for name, table in tables(run).items() if "document_id" in table and name not in about_the_batch)
    return [table.filter(pl.col("document_id") == str(number)).drop("document_id").rows() for table in with_ids]


@settings(max_examples=6)
@given(NOTES)
@example(["Seen today and is well", "NO CHEST PAIN.", "Denies", "heart failure", "was not seen"])
def test_a_batch_equals_its_notes_taken_singly(demo, notes):
    batch = demo.apply([{"text": note} for note in notes])
    for number, note in enumerate(notes, 1):
        assert by_document(batch, number) == by_document(demo.apply([{"text": note}]), 1)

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
NOTES = st.lists(st.lists(st.sampled_from(PIECES), max_size=6).map(" ".join), min_size=30, max_size=30, unique=True)


def by_document(model, notes):
    """Each note's rows of each table."""
    about_the_batch = "documents", "novelty"  # which notes repeat another, and which words have become common
    found = tables(model.apply([{"text": note} for note in notes]))
    with_ids = [table for name, table in found.items() if "document_id" in table and name not in about_the_batch]
    return [
        [table.filter(pl.col("document_id") == str(number)).drop("document_id").rows() for table in with_ids]
        for number in range(1, len(notes) + 1)
    ]


@settings(max_examples=2)
@given(NOTES)
@example(["Seen today and is well", "NO CHEST PAIN.", "Denies", "heart failure", "was not seen"])
def test_a_note_is_read_alike_beside_other_notes(demo, notes):
    batch = by_document(demo, notes)
    for first in 0, 1:
        assert batch[first::2] == by_document(demo, notes[first::2])
    assert batch[1:2] == by_document(demo, notes[1:2])

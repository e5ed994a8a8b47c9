"""A document's subjects: the concepts that it names and does not deny, put down to someone else or only foresee."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from termloom._concepts import vocabulary
from termloom._topics.bags import Bags

if TYPE_CHECKING:
    from scipy.sparse import csr_array

NOT_SUBJECTS = "negated", "other_person", "hypothetical"  # the flags


def rows_of(concepts: pl.Series) -> pl.Series:
    """Each key's row in the vocabulary. It is null for a key that only another release has."""
    rows = vocabulary().concepts.select("concept").with_row_index("row")
    return concepts.to_frame("concept").join(rows, on="concept", how="left", maintain_order="left")["row"]


def subject_bags(subjects: pl.DataFrame, documents: int) -> Bags | None:
    """The `document` and `concept` of mentions in reading order, as bags of the vocabulary's rows, if there are any."""
    if subjects.is_empty():
        return None
    known = subjects.select("document", row=rows_of(subjects["concept"])).drop_nulls()
    bounds = np.searchsorted(known["document"].to_numpy(), np.arange(documents + 1))
    return Bags(known["row"].to_numpy().astype(np.int32), bounds, len(vocabulary().kinds))


def with_broader(counts: csr_array) -> csr_array:
    """Documents by the vocabulary's rows, with each concept's `counts` added to those of all above it."""
    from scipy.sparse import csr_array

    pairs = vocabulary().ancestry(pl.Series(np.flatnonzero(np.bincount(counts.indices))))
    places = pairs["row"].to_numpy(), pairs["above"].to_numpy()
    return counts @ csr_array((np.ones(pairs.height, np.float32), places), (counts.shape[1], counts.shape[1]))

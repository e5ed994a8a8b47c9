"""The notes that reviewers are to read, and how right termloom is by their verdicts.

Each note has a fixed random number for each condition, and a stratum's sample is its notes with the smallest. So a
sample stays a random one, and keeps most of its notes, when the definition changes or notes are added.
"""

from __future__ import annotations

import zlib

import numpy as np
import polars as pl

from termloom._model import IS_NAMED
from termloom._query.cohorts.accuracy import Estimate, Stratum, agreement, estimates
from termloom._query.cohorts.judging import PRESENT, STATUSES, is_in_period
from termloom._query.cohorts.verdicts import digest_of, settled
from termloom._query.result import Result
from termloom._settings.conditions import Condition
from termloom._store import StoredShard

SAMPLED = 20  # notes of each stratum
# The notes that were not flagged are in two strata. Most misses are among the few that are like the flagged ones.
ALIKE, OTHER = "alike", "other"
STRATA = *STATUSES, ALIKE, OTHER
_FEWEST_SHARING, _TELLING = 2, 3  # flagged notes that have a concept; a note's concepts that make it alike


def concepts_by_document(result: Result) -> pl.DataFrame:
    """Each distinct `concept` and `document`, which is numbered within the run."""

    def read(shard: StoredShard) -> pl.DataFrame:
        pairs = shard["concept_spans"].filter(IS_NAMED).select("concept", "document").unique()
        return pairs.with_columns(pl.col("concept").hash(), pl.col("document") + shard.start)

    none = pl.DataFrame(schema={"concept": pl.UInt64, "document": pl.Int32})
    return pl.concat(result.map_shards(read)) if result.has("concept_spans") else none


def stratified(
    condition: Condition, cells: pl.DataFrame, mentioning: pl.Series, concepts: pl.DataFrame, seed: int
) -> pl.DataFrame:
    """Each `document_id` of a condition's dates, with its `status`, `stratum` and `place` in the order of drawing.

    `cells` has every note of the run in order, with its `date` and `status`. `mentioning` has the ids of the notes with
    any trace of the condition, even one that does not count.
    """
    notes = cells.with_row_index("document").cast({"document": pl.Int32}).filter(is_in_period(condition)).drop("date")
    is_alike = pl.col("document_id").is_in(mentioning.implode()) | pl.col("document").is_in(_alike(notes, concepts))
    stratum = pl.coalesce("status", pl.when(is_alike).then(pl.lit(ALIKE)).otherwise(pl.lit(OTHER)))
    salt = zlib.crc32(f"{seed} {condition.name}".encode())
    digests = np.fromiter((digest_of(one) ^ salt for one in notes["document_id"]), np.uint64, notes.height)
    for _ in range(2):  # ids that differ in one digit have digests that are far from independent
        digests *= np.uint64(0x9E3779B97F4A7C15)
        digests ^= digests >> np.uint64(31)
    notes = notes.with_columns(stratum=stratum.cast(pl.Enum(STRATA)), chance=digests).sort("stratum", "chance")
    return notes.with_columns(place=pl.int_range(pl.len()).over("stratum")).drop("document")


def _alike(notes: pl.DataFrame, concepts: pl.DataFrame) -> list[int]:
    """As many unflagged notes as there are flagged ones: those whose concepts are most typical of the flagged."""
    pairs = concepts.join(notes.select("document", flagged=pl.col("status").eq_missing(PRESENT)), on="document")
    flagged = int((notes["status"] == PRESENT).sum())
    shares = pairs.group_by("concept").agg(sharing=pl.sum("flagged"), share=pl.sum("flagged") / (pl.len() + 2))
    pairs = pairs.join(shares.filter(pl.col("sharing") >= _FEWEST_SHARING), on="concept")
    pairs = pairs.join(notes.filter(pl.col("status").is_null()), on="document", how="semi")
    scores = pairs.group_by("document").agg(pl.col("share").top_k(_TELLING).sort().sum().round(6))
    return scores.sort(-pl.col("share"), "document")["document"].head(flagged).to_list()


def accuracy_of(strata: pl.DataFrame, verdicts: pl.DataFrame, size: int) -> list[Estimate]:
    """One condition's figures. A verdict counts if its note is in the sample, or in a larger one that is mostly read.

    Others were drawn for an earlier definition, with other chances.
    """
    truth = settled(verdicts).filter(~pl.col("disputed")).select("document_id", has=pl.col("verdict") == PRESENT)
    notes = strata.join(truth, on="document_id", how="left", maintain_order="left")
    is_read = pl.col("document_id").is_in(verdicts.drop_nulls("verdict")["document_id"].implode())
    mostly_read = is_read & (2 * is_read.cum_sum() > pl.col("place"))
    last = pl.max_horizontal(size - 1, pl.col("place").filter(mostly_read).max())
    has = pl.col("has").filter(pl.col("place") <= last)
    counts = notes.group_by("stratum").agg(pl.len(), reviewed=has.count(), having=has.sum())
    found = {stratum: Stratum(*figures) for stratum, *figures in counts.sort("stratum").rows()}
    figures = estimates(found.pop(PRESENT, Stratum(0, 0, 0)), list(found.values()))
    given = verdicts.filter(pl.col("verdict").is_in(STATUSES)).sort("reviewer")
    return figures + agreement(given.with_columns(has=pl.col("verdict") == PRESENT))

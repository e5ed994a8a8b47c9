"""Each group's mean share of each topic, with an interval that allows for one patient's many notes."""

from __future__ import annotations

import numpy as np
import polars as pl


class ShareSums:
    """Sums over clusters of documents. A cluster is one patient's documents in one group, or else a lone document.

    `members` has `group`, `document_id` and `patient`, which is null where it is not known.
    """

    def __init__(self, members: pl.DataFrame, groups: int, topics: int) -> None:
        several = members.drop_nulls("patient").group_by("group", "patient").len().filter(pl.col("len") > 1)
        self._clusters = several.sort("group", "patient").select("group", "patient").with_row_index("cluster")
        self._cluster_shares = np.zeros((several.height, topics))
        self._cluster_sizes = np.zeros(several.height)
        # By group: the clusters, their sizes n and n²; and by topic too, their summed shares s, s² and n·s.
        self._counts = np.zeros((3, groups))
        self._sums = np.zeros((3, groups, topics))

    def add(self, document_topics: pl.DataFrame, members: pl.DataFrame) -> None:
        """Count one shard."""
        known = document_topics.filter(~pl.col("no_known_tokens"))
        rows = members.join(known, on="document_id", maintain_order="left")
        rows = rows.join(self._clusters, on=["group", "patient"], how="left", maintain_order="left")
        shares, alone = rows.select(r"^topic_\d+$").to_numpy(), rows["cluster"].is_null().to_numpy()
        self._add_clusters(rows["group"].to_numpy()[alone], np.ones(alone.sum()), shares[alone])
        cluster = rows["cluster"].drop_nulls().to_numpy()
        np.add.at(self._cluster_shares, cluster, shares[~alone])
        np.add.at(self._cluster_sizes, cluster, 1)

    def _add_clusters(self, group: np.ndarray, sizes: np.ndarray, shares: np.ndarray) -> None:
        for power in range(3):
            np.add.at(self._counts[power], group, sizes**power)
        for sums, values in zip(self._sums, (shares, shares**2, sizes[:, None] * shares), strict=True):
            np.add.at(sums, group, values)

    def table(self, groups: pl.DataFrame) -> pl.DataFrame:
        """The group_topics table, with 95% t intervals from cluster-robust errors. One cluster gives 0 to 1."""
        from scipy.special import stdtrit

        seen = self._cluster_sizes > 0
        group = self._clusters["group"].to_numpy()
        self._add_clusters(group[seen], self._cluster_sizes[seen], self._cluster_shares[seen])
        clusters, documents, squared_sizes = self._counts[:, :, None]
        total, squares, weighted = self._sums
        mean, freedom = total / np.maximum(documents, 1), np.maximum(clusters - 1, 1)
        residuals = np.maximum(squares - 2 * mean * weighted + mean**2 * squared_sizes, 0)  # the sum of (s - n·mean)²
        error = np.sqrt(residuals * clusters / freedom) / np.maximum(documents, 1)
        margin = np.where(clusters > 1, stdtrit(freedom, 0.975) * error, 1)

        group, topic = np.indices(mean.shape).reshape(2, -1)
        table = groups[group].with_columns(
            documents=documents[group, 0],
            topic_id=topic + 1,
            share=mean.ravel(),
            low=(mean - margin).clip(0).ravel(),
            high=(mean + margin).clip(max=1).ravel(),
        )
        return table.filter(pl.col("documents") > 0).with_columns(pl.col("share", "low", "high").round(6))

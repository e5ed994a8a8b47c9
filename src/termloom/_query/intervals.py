"""Each group's mean share of each topic, with an interval that allows for one patient's many notes."""

from __future__ import annotations

import numpy as np
import polars as pl


class ShareSums:
    """Sums over clusters of documents. A cluster is one patient's documents in one group, or else a lone document.

    `members` has `group` and `patient`, which is null where it is not known.
    """

    def __init__(self, members: pl.DataFrame, groups: int, topics: int) -> None:
        several = members.drop_nulls("patient").group_by("group", "patient").len().filter(pl.col("len") > 1)
        self._clusters = several.sort("group", "patient").select("group", "patient").with_row_index("cluster")
        self._cluster_shares = np.zeros((several.height, topics))
        self._cluster_sizes = np.zeros(several.height)
        # By group, sums over its clusters. A cluster has n documents, whose shares of a topic come to s.
        self._cluster_count = np.zeros((groups, 1))
        self._sum_n = np.zeros((groups, 1))
        self._sum_n_squared = np.zeros((groups, 1))
        self._sum_s = np.zeros((groups, topics))
        self._sum_s_squared = np.zeros((groups, topics))
        self._sum_n_times_s = np.zeros((groups, topics))

    def add(self, shares_by_document: pl.DataFrame, members: pl.DataFrame) -> None:
        """Count one shard. A lone document is a whole cluster; a patient's others may be in shards to come."""
        known = shares_by_document.with_columns(document=pl.int_range(pl.len(), dtype=pl.Int32))
        known = known.filter(~pl.col("no_known_tokens"))
        rows = members.join(known, on="document", maintain_order="left")
        rows = rows.join(self._clusters, on=["group", "patient"], how="left", maintain_order="left")
        shares, alone = rows.select(r"^topic_\d+$").to_numpy(), rows["cluster"].is_null().to_numpy()
        self._add_clusters(rows["group"].to_numpy()[alone], np.ones(alone.sum()), shares[alone])
        cluster = rows["cluster"].drop_nulls().to_numpy()
        np.add.at(self._cluster_shares, cluster, shares[~alone])
        np.add.at(self._cluster_sizes, cluster, 1)

    def _add_clusters(self, group: np.ndarray, sizes: np.ndarray, shares: np.ndarray) -> None:
        """Add whole clusters, given each one's group, its documents, and their summed shares of each topic."""
        sizes = sizes[:, None]
        np.add.at(self._cluster_count, group, 1.0)
        np.add.at(self._sum_n, group, sizes)
        np.add.at(self._sum_n_squared, group, sizes**2)
        np.add.at(self._sum_s, group, shares)
        np.add.at(self._sum_s_squared, group, shares**2)
        np.add.at(self._sum_n_times_s, group, sizes * shares)

    def table(self, groups: pl.DataFrame) -> pl.DataFrame:
        """The group_topics table, with 95% t intervals from cluster-robust errors. One cluster gives 0 to 1.

        Call it once, after the last shard: it adds the patients' clusters to the sums.
        """
        from scipy.special import stdtrit

        seen = self._cluster_sizes > 0
        group = self._clusters["group"].to_numpy()
        self._add_clusters(group[seen], self._cluster_sizes[seen], self._cluster_shares[seen])
        clusters, documents = self._cluster_count, self._sum_n
        mean = self._sum_s / np.maximum(documents, 1)
        freedom = np.maximum(clusters - 1, 1)
        # The sum of (s - n·mean)², multiplied out.
        residuals = np.maximum(self._sum_s_squared - 2 * mean * self._sum_n_times_s + mean**2 * self._sum_n_squared, 0)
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

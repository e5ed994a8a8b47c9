"""What edits may change of the documents: their topics, and the marks of rejected and merged terms."""

from __future__ import annotations

import json
from collections.abc import Iterator

import numpy as np
import polars as pl

from termloom._query import Result, marks
from termloom._query.groups import group_values
from termloom._query.novelty import UNUSUAL
from termloom._query.topic_edits import main_topics, shown_shares
from termloom._report.chunks import INDEX_ROWS, Chunk, by_column
from termloom._store import StoredShard

_BEST_DOCUMENTS, _TOPICS_SHOWN = 30, 7
_LEAST_SHARE = 0.05  # of a topic, in one of its best documents
_SHARE_UNITS = 1_000_000  # as in notes.js; so fine that the page alone rounds a share


class Documents:
    """After `chunks`, `best` has each topic's best documents."""

    def __init__(self, result: Result, ids: pl.DataFrame) -> None:
        """`ids` has the page's `id` for each `term_id`."""
        self._result, self._ids = result, ids
        self._mapping = result.table("topic_map") if result.has("mixtures") else None
        self.best = pl.DataFrame(
            schema={"topic_id": pl.Int64, "number": pl.Int64, "share": pl.Float64, "id": pl.String}
        )

    def chunks(self) -> Iterator[Chunk]:
        model, shards, index = self._result.model, self._result.shards, []
        numbers, edited = marks.key_numbers(model), marks.edited_keys(model)
        for shard, start in zip(shards, shards.starts, strict=False):
            if len(edited) and (changed := marks.edited_marks(shard, edited, numbers, self._ids)).height:
                yield f"edited-{shard.number}", json.dumps(dict(changed.rows()), separators=(",", ":"))
            if self._mapping is not None:
                yield f"mixes-{shard.number}", by_column(self._mix(shard, start, self._mapping).to_frame("mix"))
            index.append(self._index(shard, start))
        for page, part in enumerate(self._with_groups(pl.concat(index)).iter_slices(INDEX_ROWS)):
            yield f"document-index-{page}", by_column(part)

    def _mix(self, shard: StoredShard, start: int, mapping: pl.DataFrame) -> pl.Series:
        """Each document's largest topics and their shares, in turn. Also notes each topic's best documents."""
        shares = shown_shares(shard["mixtures"], mapping)
        values = shares.select(r"^topic_\d+$").to_numpy() * ~shares["no_known_tokens"].to_numpy()[:, None]
        own = values * shard["documents"]["duplicate_of"].is_null().to_numpy()[:, None]
        leading = np.argsort(-own, axis=0, kind="stable")[:_BEST_DOCUMENTS]
        topics = np.broadcast_to(np.arange(own.shape[1]), leading.shape)
        found = {"topic_id": topics + 1, "number": leading + start, "share": own[leading, topics]}
        here = pl.DataFrame({name: column.ravel() for name, column in found.items()})
        best = pl.concat([self.best, here.with_columns(shard.ids.alias("id").gather(leading.ravel()))])
        best = best.filter(pl.col("share") >= _LEAST_SHARE).sort("share", "number", descending=[True, False])
        self.best = best.filter(pl.int_range(pl.len()).over("topic_id") < _BEST_DOCUMENTS)
        largest = np.argsort(-values, axis=1, kind="stable")[:, :_TOPICS_SHOWN]
        units = (_SHARE_UNITS * np.take_along_axis(values, largest, 1)).round().astype(np.int64)
        return pl.Series(np.stack([largest + 1, units], 2).reshape(len(values), -1)).arr.to_list()

    def _index(self, shard: StoredShard, start: int) -> pl.DataFrame:
        corpus, rows = self._result.summary["corpus"], shard["documents"]
        columns = {role: corpus[f"{role}_column"] for role in ("patient", "group", "date", "precision")}
        roles = {role: rows[name] for role, name in columns.items() if name}
        if self._result.has("novelty"):  # an update's earlier shards have no rows
            novelty = shard["novelty"]["novelty"]
            if len(novelty):  # only the documents that the summary counts as unusual keep their score
                novelty = novelty.set((novelty < UNUSUAL).fill_null(True) | ~pl.Series(shard.originals), None)
            roles["novelty"] = novelty.extend_constant(None, rows.height - len(novelty))
        return rows.select(
            number=pl.int_range(pl.len()) + start,
            id="document_id",
            repeats="duplicate_of",
            length=shard["texts"]["text"].str.len_chars(),
            topic=None if self._mapping is None else main_topics(shard["mixtures"], self._mapping),
            **roles,
        )

    def _with_groups(self, index: pl.DataFrame) -> pl.DataFrame:
        """The index with the numbers of each document's `group` and `period`, and of the `original` that it repeats."""
        roles = [role if role in index.columns else None for role in ("group", "date", "precision")]
        for by, values in group_values(index, *roles).items():
            known = self._result.table("groups").with_row_index("number").filter(by=by)
            numbers = values.replace_strict(known["value"], known["number"], default=None, return_dtype=pl.UInt32)
            index = index.with_columns(numbers.alias(by))
        originals = index.select(repeats="id", original="number")
        return index.join(originals, on="repeats", how="left", maintain_order="left").drop(
            "repeats", "precision", strict=False
        )

"""The documents' part of a report's data, made a shard at a time."""

from __future__ import annotations

import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl

from termloom._present.groups import group_values
from termloom._report import marks, words
from termloom._report.chunks import INDEX_ROWS, Chunk, by_column, ranges
from termloom._report.content import Content
from termloom._report.postings import Postings
from termloom._report.senses import SenseUses
from termloom._store.result import Result

_CHUNK_CHARACTERS = 120_000  # a concordance opens a chunk for each of its lines
_BEST_DOCUMENTS, _TOPICS_SHOWN = 30, 7
_LEAST_SHARE = 0.05  # of a topic, in one of its best documents
_SHARE_UNITS = 1_000_000  # as in notes.js; so fine that the page alone rounds a share


class Documents:
    """Documents go by their place in the input. After `chunks`, the attributes say where to find which."""

    def __init__(self, result: Result, content: Content) -> None:
        self._result, self._content = result, content
        self._terms = Postings("term", marks.POSTED_BITS)
        self._senses = Postings("sense")
        self._uses = SenseUses(result, content.acronyms) if result.has("uses") else None
        self._words = words.WordIndex() if result.summary["text"]["words"] >= words.FEWEST_WORDS else None
        self.best = pl.DataFrame(
            schema={"topic_id": pl.Int64, "number": pl.Int64, "share": pl.Float64, "id": pl.String}
        )
        self.starts: list[int] = []  # each chunk's first document
        self.count = 0

    @property
    def posting_starts(self) -> dict[str, list[int]]:
        """For each kind of postings that the report has, the first id of each chunk."""
        kinds = [self._terms]
        if self._uses:
            kinds.append(self._senses)
        if self._words:
            kinds.append(self._words.postings)
        return {postings.name: postings.starts for postings in kinds}

    def chunks(self) -> Iterator[Chunk]:
        index = []
        with ThreadPoolExecutor(1) as thread:
            for shard in range(self._result.shards):
                rows = self._read("documents", shard)
                texts = rows.select("document_id", "duplicate_of", number=pl.int_range(pl.len()) + self.count)
                texts = texts.with_columns(self._read("texts", shard)["text"])
                indexing = thread.submit(self._index_words, texts)  # it takes as long as all the rest
                table = self._notes(shard, texts.with_columns(metadata=_metadata(rows)))
                yield from self._cut(table)
                index.append(self._index(shard, table, rows))
                indexing.result()
                self.count += table.height
        for page, part in enumerate(self._with_groups(pl.concat(index)).iter_slices(INDEX_ROWS)):
            yield f"document-index-{page}", by_column(part)
        yield from self._terms.chunks()
        yield from self._senses.chunks()
        if self._words:
            yield from self._words.chunks()

    def _read(self, table: str, shard: int) -> pl.DataFrame:
        return self._result.require(table).read(table, shard)

    def _index_words(self, texts: pl.DataFrame) -> None:
        if self._words:
            self._words.add(texts.filter(pl.col("duplicate_of").is_null()))

    def _notes(self, shard: int, table: pl.DataFrame) -> pl.DataFrame:
        """A shard's documents, with all else that the page shows of them. Also adds the shard to the postings."""
        numbers, distinct = table.select("document_id", "duplicate_of", "number"), pl.col("duplicate_of").is_null()
        mentions = self._read("mentions", shard).join(numbers, on="document_id", maintain_order="left")
        mentions = mentions.with_columns(id="term_id", flags=marks.flag_bits())
        posted = (pl.col("flags") % marks.POSTED_BITS).bitwise_or()
        self._terms.add(mentions.filter(distinct).group_by("id", "number").agg(posted))
        marked = [marks.flattened(mentions, "marks", "id", "flags")]
        if self._uses:
            uses = self._uses.of_shard(shard, numbers)
            self._senses.add(uses.filter(distinct).select("id", "number").unique())
            marked.append(marks.flattened(uses, "abbreviations", "id"))

        table = table.rename({"document_id": "id", "duplicate_of": "repeats"})
        table = table.with_columns(mix=self._mix(shard, table))
        for some in marked + marks.stretches(self._result, shard, numbers):
            table = table.join(some, on="number", how="left", maintain_order="left")
        return table

    def _mix(self, shard: int, table: pl.DataFrame) -> pl.Series:
        """Each document's largest topics and their shares, in turn. Also notes each topic's best documents."""
        if not self._result.has("document_topics"):
            return pl.repeat([], table.height, dtype=pl.List(pl.Int64), eager=True)
        shares = self._read("document_topics", shard)
        values = shares.select(r"^topic_\d+$").to_numpy() * ~shares["no_known_tokens"].to_numpy()[:, None]
        own = values * table["repeats"].is_null().to_numpy()[:, None]
        leading = np.argsort(-own, axis=0, kind="stable")[:_BEST_DOCUMENTS]
        topics = np.broadcast_to(np.arange(own.shape[1]), leading.shape)
        found = {"topic_id": topics + 1, "number": leading + self.count, "share": own[leading, topics]}
        here = pl.DataFrame({name: column.ravel() for name, column in found.items()})
        best = pl.concat([self.best, here.with_columns(table["id"].gather(leading.ravel()))])
        best = best.filter(pl.col("share") >= _LEAST_SHARE).sort("share", "number", descending=[True, False])
        self.best = best.filter(pl.int_range(pl.len()).over("topic_id") < _BEST_DOCUMENTS)
        largest = np.argsort(-values, axis=1, kind="stable")[:, :_TOPICS_SHOWN]
        units = (_SHARE_UNITS * np.take_along_axis(values, largest, 1)).round().astype(np.int64)
        return pl.Series(np.stack([largest + 1, units], 2).reshape(len(values), -1)).arr.to_list()

    def _cut(self, table: pl.DataFrame) -> Iterator[Chunk]:
        sizes = table["text"].str.len_chars().to_numpy() + 200
        for start, stop in ranges(sizes, _CHUNK_CHARACTERS):
            yield f"documents-{len(self.starts)}", table[start:stop].write_json()
            self.starts.append(self.count + start)

    def _index(self, shard: int, table: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
        corpus = self._result.summary["corpus"]
        roles = {role: rows[name] for role in ("group", "date", "precision") if (name := corpus[f"{role}_column"])}
        share = pl.col("mix").list.get(1, null_on_oob=True)
        if self._result.has("novelty"):  # an update's earlier shards have no rows
            novelty = self._read("novelty", shard)["novelty"]
            roles["novelty"] = novelty.extend_constant(None, table.height - len(novelty))
        return table.select(
            "number",
            "id",
            "repeats",
            length=pl.col("text").str.len_chars(),
            topic=pl.when(share > 0).then(pl.col("mix").list.first()),
            **roles,
        )

    def _with_groups(self, index: pl.DataFrame) -> pl.DataFrame:
        """The index with the numbers of each document's `group` and `period`, and of the `original` that it repeats."""
        roles = [role if role in index.columns else None for role in ("group", "date", "precision")]
        groups = self._content.groups.with_row_index("number")
        for by, values in group_values(index, *roles).items():
            known = groups.filter(by=by)
            numbers = values.replace_strict(known["value"], known["number"], default=None, return_dtype=pl.UInt32)
            index = index.with_columns(numbers.alias(by))
        originals = index.select(repeats="id", original="number")
        return index.join(originals, on="repeats", how="left", maintain_order="left").drop(
            "repeats", "precision", strict=False
        )


def _metadata(rows: pl.DataFrame) -> pl.Series:
    """As JSON text: the page reads it only for the document that is open."""
    names = rows.columns[2:]
    return pl.Series([json.dumps(list(zip(names, row[2:], strict=True)), default=str) for row in rows.iter_rows()])

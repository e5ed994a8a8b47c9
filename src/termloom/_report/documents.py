"""The documents' part of a report's data, made a shard at a time."""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import pairwise, repeat

import numpy as np
import polars as pl

from termloom._report.chunks import INDEX_ROWS, Chunk, by_column
from termloom._store.result import Result

_CHUNK_CHARACTERS = 120_000  # a concordance opens a chunk for each of its lines
_LISTED_DOCUMENTS = 300  # for each term, of each kind of mention
_BEST_DOCUMENTS, _TOPICS_SHOWN = 30, 7
_AFFIRMED, _NEGATED, _UNCERTAIN, _LONGEST = 1, 2, 4, 8  # as in data.js


class Documents:
    """Documents go by their place in the input. After `chunks`, the attributes say where to find which."""

    def __init__(self, result: Result, token_topics: pl.DataFrame, terms: int) -> None:
        self._result = result
        main = token_topics.drop_nulls("term_id").unique("term_id", keep="first").filter(pl.col("term_id") <= terms)
        self._topic_of_term = np.zeros(terms + 1, np.int64)
        self._topic_of_term[main["term_id"].to_numpy()] = main["topic_id"].to_numpy()
        self._listed = np.zeros((3, terms + 1), np.int64)
        self._postings: list[pl.DataFrame] = []
        self.best = pl.DataFrame(
            schema={"topic_id": pl.Int64, "number": pl.Int64, "share": pl.Float64, "id": pl.String}
        )
        self.starts: list[int] = []  # each chunk's first document
        self.count = 0

    @property
    def postings(self) -> pl.DataFrame:
        """By term, `places`: each is a document's number times 8, plus the kinds of mention that it has."""
        return pl.concat(self._postings).group_by("term_id").agg("places")

    def chunks(self) -> Iterator[Chunk]:
        result, index = self._result, []
        shares = result.parts("document_topics") if result.has("document_topics") else repeat(None)
        for rows, texts, mentions, mix in zip(
            *map(result.parts, ("documents", "texts", "mentions")), shares, strict=False
        ):
            table = rows.select(id="document_id", repeats="duplicate_of", number=pl.int_range(pl.len()) + self.count)
            mentions = mentions.join(table, left_on="document_id", right_on="id", maintain_order="left")
            mentions = mentions.with_columns(kind=_kind())
            self._note_postings(mentions.filter(pl.col("repeats").is_null()))
            table = table.with_columns(texts["text"], metadata=_metadata(rows), mix=self._mix(table, mix))
            table = table.join(self._marks(mentions), on="number", how="left", maintain_order="left")
            yield from self._cut(table)
            index.append(self._index(table, rows))
            self.count += table.height
        for page, part in enumerate(pl.concat(index).iter_slices(INDEX_ROWS)):
            yield f"document-index-{page}", by_column(part)

    def _marks(self, mentions: pl.DataFrame) -> pl.DataFrame:
        """Five numbers for each mention: start, end, term, kind, and the term's main topic."""
        kind = pl.col("kind") + _LONGEST * pl.col("longest")
        topic = pl.Series(self._topic_of_term[mentions["term_id"].to_numpy()])
        flat = mentions.select("start", "end", "term_id", kind, topic).to_numpy().ravel()
        numbers = np.repeat(mentions["number"].to_numpy(), 5)
        return pl.DataFrame({"number": numbers, "marks": flat}).group_by("number").agg("marks")

    def _note_postings(self, mentions: pl.DataFrame) -> None:
        places = mentions.group_by("term_id", "number").agg(pl.col("kind").bitwise_or()).sort("term_id", "number")
        term, wanted = places["term_id"].to_numpy(), np.zeros(places.height, bool)
        for listed, kind in zip(self._listed, (_AFFIRMED, _NEGATED, _UNCERTAIN), strict=True):
            at = np.flatnonzero(places["kind"].to_numpy() & kind)
            earlier = listed[term[at]] + np.arange(len(at)) - np.searchsorted(term[at], term[at])
            wanted[at[earlier < _LISTED_DOCUMENTS]] = True
            listed += np.bincount(term[at], minlength=len(listed))
        self._postings.append(places.filter(wanted).select("term_id", places=pl.col("number") * 8 + pl.col("kind")))

    def _mix(self, table: pl.DataFrame, shares: pl.DataFrame | None) -> pl.Series:
        """Each document's largest topics and their shares in thousandths, in turn. Also notes each topic's best."""
        if shares is None:
            return pl.repeat([], table.height, dtype=pl.List(pl.Int64), eager=True)
        values = shares.select(r"^topic_\d+$").to_numpy() * ~shares["no_known_tokens"].to_numpy()[:, None]
        own = values * table["repeats"].is_null().to_numpy()[:, None]
        leading = np.argsort(-own, axis=0, kind="stable")[:_BEST_DOCUMENTS]
        topics = np.broadcast_to(np.arange(own.shape[1]), leading.shape)
        found = {"topic_id": topics + 1, "number": leading + self.count, "share": own[leading, topics].round(3)}
        here = pl.DataFrame({name: column.ravel() for name, column in found.items()})
        best = pl.concat([self.best, here.with_columns(table["id"].gather(leading.ravel()))])
        best = best.filter(pl.col("share") >= 0.05).sort("share", "number", descending=[True, False])
        self.best = best.filter(pl.int_range(pl.len()).over("topic_id") < _BEST_DOCUMENTS)
        largest = np.argsort(-values, axis=1, kind="stable")[:, :_TOPICS_SHOWN]
        thousandths = (1000 * np.take_along_axis(values, largest, 1)).round().astype(np.int64)
        return pl.Series(np.stack([largest + 1, thousandths], 2).reshape(len(values), -1)).arr.to_list()

    def _cut(self, table: pl.DataFrame) -> Iterator[Chunk]:
        sizes = table["text"].str.len_chars().to_numpy() + 200
        chunk = np.cumsum(sizes) // _CHUNK_CHARACTERS
        for start, stop in pairwise([*np.flatnonzero(np.diff(chunk, prepend=-1)).tolist(), table.height]):
            yield f"documents-{len(self.starts)}", table[start:stop].write_json()
            self.starts.append(self.count + start)

    def _index(self, table: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
        corpus = self._result.summary["corpus"]
        named = {role: rows[name].cast(pl.String) for role in ("group", "date") if (name := corpus[f"{role}_column"])}
        share = pl.col("mix").list.get(1, null_on_oob=True)
        return table.select(
            "number",
            "id",
            repeated=pl.col("repeats").is_not_null(),
            length=pl.col("text").str.len_chars(),
            topic=pl.when(share > 0).then(pl.col("mix").list.first()),
            **named,
        )


def _kind() -> pl.Expr:
    negated, uncertain = pl.col("negated"), pl.col("uncertain")
    return (_AFFIRMED * ~(negated | uncertain) + _NEGATED * negated + _UNCERTAIN * uncertain).cast(pl.Int64)


def _metadata(rows: pl.DataFrame) -> pl.Series:
    """As JSON text: the page reads it only for the document that is open."""
    names = rows.columns[2:]
    return pl.Series([json.dumps(list(zip(names, row[2:], strict=True)), default=str) for row in rows.iter_rows()])

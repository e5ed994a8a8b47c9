"""The part of a report's data that no name, rejection or merge changes: the notes, their marks and their indexes."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import polars as pl

from termloom._query import Result, concept_marks, index, marks, value_marks
from termloom._report.chunks import Chunk, by_column
from termloom._report.postings import Postings
from termloom._report.values import value_series
from termloom._store import StoredShard
from termloom._store.layout import LAYOUT
from termloom._text.spans import ranges

# The stages that these chunks are made from.
STAGES = *list(LAYOUT)[: list(LAYOUT).index("values") + 1], "additions"
CONTENTS = "contents"  # the name of the last chunk, which says where to find what in the others
_CHUNK_CHARACTERS = 120_000  # a concordance opens a chunk for each of its lines


Keep = Callable[[str, str], None]  # takes a chunk's name and data
# Takes a task and its arguments, and yields `task(shard, *arguments)` for each shard in order.
MapShards = Callable[..., Iterable[Any]]


class _ShardNotes(NamedTuple):
    starts: list[int]  # the number of each of its chunks' first document
    terms: pl.DataFrame  # its postings
    senses: pl.DataFrame
    concepts: pl.DataFrame
    values: list[pl.DataFrame]  # its tally, if the run has values


class _Concepts(NamedTuple):
    numbers: pl.DataFrame
    keys: pl.DataFrame


def note_chunks(result: Result, keep: Keep, map_shards: MapShards | None = None) -> Iterator[Chunk]:
    """Documents go by their place in the input. Whoever works on a shard gives its documents' chunks to `keep`."""
    known = None
    if result.has("concept_spans"):
        known = _Concepts(concept_marks.concept_numbers(result), concept_marks.unedited_keys(result))
    arguments = keep, marks.key_numbers(result.model), marks.sense_numbers(result), known
    terms, senses, starts = Postings("term", marks.POSTED_BITS), Postings("sense"), list[int]()
    concepts, tallies = Postings("concept", marks.POSTED_BITS), list[pl.DataFrame]()
    for notes in (map_shards or result.map_shards)(_shard_notes, *arguments):
        starts += notes.starts
        terms.add(notes.terms)
        senses.add(notes.senses)
        concepts.add(notes.concepts)
        tallies += notes.values
    if tallies:
        yield "values", value_series(tallies, result)
    for some in terms, senses, concepts:
        yield from some.chunks()
    with_index = result.summary["text"]["words"] >= index.FEWEST_WORDS
    for table, part, pairs in index.index_of(result) if with_index else ():
        if part is None:
            yield table.replace("_", "-"), by_column(pairs)
        else:
            yield f"pairs-{part}", by_column(pairs.with_columns(pl.col("pair") - pl.col("pair").shift(fill_value=0)))
    postings = {some.name: some.starts for some in (terms, senses, concepts)}
    contents = {"documentStarts": starts, "postings": postings, "withIndex": with_index, "withValues": bool(tallies)}
    yield CONTENTS, json.dumps(contents)


def _shard_notes(
    shard: StoredShard, keep: Keep, numbers: pl.DataFrame, senses: pl.DataFrame, known: _Concepts | None
) -> _ShardNotes:
    rows, start = shard["documents"], shard.start
    table = rows.select(id="document_id", repeats="duplicate_of", document=pl.int_range(pl.len(), dtype=pl.Int32))
    table = table.with_columns(shard["texts"]["text"], number=pl.col("document") + start, metadata=_metadata(rows))
    mentions, uses = marks.mention_marks(shard, numbers), marks.sense_marks(shard, senses)
    marked = [marks.flattened(mentions, "marks", "id", "flags"), marks.flattened(uses, "abbreviations", "id")]
    concepts, tallies = mentions.clear(), []
    if known:
        concepts = concept_marks.concept_marks(shard, known.numbers, keys=known.keys)
        marked.append(marks.flattened(concepts, "concepts", "id", "flags"))
    if known and "value_spans" in shard:
        values = value_marks.unedited_values(shard, known.keys)
        marked += value_marks.value_marks(values)
        tallies.append(value_marks.tally(values, shard))
    for some in marked + marks.stretches(shard):
        table = table.join(some, on="document", how="left", maintain_order="left")

    def posted(spans: pl.DataFrame, *figures: pl.Expr) -> pl.DataFrame:
        distinct = spans.filter(shard.counted[spans["document"].to_numpy()])
        return distinct.group_by("id", number=pl.col("document") + start).agg(figures)

    starts = []
    for first, stop in ranges(table["text"].str.len_chars().to_numpy() + 200, _CHUNK_CHARACTERS):
        keep(f"documents-{start + first}", table[first:stop].drop("document").write_json())
        starts.append(start + first)
    flags = (pl.col("flags") % marks.POSTED_BITS).bitwise_or()
    return _ShardNotes(starts, posted(mentions, flags), posted(uses), posted(concepts, flags), tallies)


def _metadata(rows: pl.DataFrame) -> pl.Series:
    """As JSON text: the page reads it only for the document that is open."""
    names = rows.columns[2:]
    return pl.Series([json.dumps(list(zip(names, row[2:], strict=True)), default=str) for row in rows.iter_rows()])

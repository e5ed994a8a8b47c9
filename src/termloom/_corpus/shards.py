"""Cutting a stream of documents into shards, and noting its repeats."""

from __future__ import annotations

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import polars as pl

from termloom._corpus.names import column_key
from termloom._corpus.records import LONGEST_DOCUMENT, Document, too_long
from termloom._errors import TermloomError

# Characters of distinct text, so that repeats do not move the cuts; and bounds on a shard of repeats or blanks.
SHARD_CHARACTERS, _MOST_CHARACTERS, _MOST_DOCUMENTS = 2_000_000, 8_000_000, 20_000
_OWN_COLUMNS = ("document_id", "duplicate_of")
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass
class Sharder:
    date_column: str | None
    counts: Counter[str] = field(default_factory=Counter)
    columns: dict[str, str] = field(default_factory=dict)  # metadata, by key, as first spelled
    date_places: dict[str, str] = field(default_factory=dict)
    digest: hashlib.blake2b = field(default_factory=hashlib.blake2b)
    sizes: list[int] = field(default_factory=list)  # by shard: its documents
    text_digests: list[str] = field(default_factory=list)  # by shard: of its texts, and which of them are repeats
    _text_digest: hashlib.blake2b = field(default_factory=hashlib.blake2b)
    _ids: set[str] = field(default_factory=set)
    _first_with: dict[bytes, str] = field(default_factory=dict)
    _spellings: dict[str, str] = field(default_factory=dict)

    def shards(self, documents: Iterable[Document]) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
        """Each shard's documents and texts. Metadata columns met only in later shards are missing from it."""
        rows: list[dict[str, str | None]] = []
        texts: list[str] = []
        distinct = total = 0
        for document in documents:
            if distinct >= SHARD_CHARACTERS or total >= _MOST_CHARACTERS or len(rows) >= _MOST_DOCUMENTS:
                yield self._frames(rows, texts)
                rows, texts, distinct, total = [], [], 0, 0
            if len(document.text) > LONGEST_DOCUMENT:
                raise too_long(document.place)
            texts.append(self._storable(document.text))
            rows.append(self._row(document, texts[-1]))
            total += len(document.text)
            self.counts["characters"] += len(document.text)
            distinct += 0 if rows[-1]["duplicate_of"] else len(document.text)
        if rows:
            yield self._frames(rows, texts)

    def recount(self, rows: pl.DataFrame, texts: pl.Series) -> pl.DataFrame:
        """Take a shard that is cut already. Gives its `rows` with the `duplicate_of` that each now has."""
        originals = pl.Series("duplicate_of", list(map(self._original, rows["document_id"], texts)), pl.String)
        self.counts["documents"] += rows.height
        self.digest.update(rows.write_ndjson().encode())
        self._end_shard(rows.height)
        return rows.insert_column(1, originals)

    def has(self, identifier: str) -> bool:
        return identifier in self._ids

    def _row(self, document: Document, text: str) -> dict[str, str | None]:
        self.counts["documents"] += 1
        identifier = self._storable(document.id or str(self.counts["documents"]))
        if identifier in self._ids:
            raise TermloomError(
                f"{document.place}: this id is repeated from an earlier document. Choose a unique --id-column, "
                "or rename the column and the rows will be numbered."
            )
        self._ids.add(identifier)
        row = {"document_id": identifier, "duplicate_of": self._original(identifier, text)}
        for name, value in document.metadata.items():
            row[self._column(name)] = value and self._storable(value)
        if self.date_column and (date := row.get(self.columns.get(column_key(self.date_column), ""))):
            self.date_places.setdefault(date, document.place)
        self.digest.update(json.dumps(row).encode())
        return row

    def _original(self, identifier: str, text: str) -> str | None:
        """Count a text, and give the id of the earlier document that it repeats, if there is one."""
        fingerprint = hashlib.blake2b(text.encode(), digest_size=16).digest()
        respaced = hashlib.blake2b(" ".join(text.split()).encode(), digest_size=16).digest()
        original = self._first_with.setdefault(respaced, identifier) if text.strip() else identifier
        kind = "empty" if not text.strip() else "distinct" if original == identifier else "duplicates"
        self.counts[kind] += 1
        self.digest.update(fingerprint)
        self._text_digest.update(fingerprint + kind.encode())
        return original if kind == "duplicates" else None

    def _column(self, name: str) -> str:
        if name not in self._spellings:
            # Polars would read a name such as "^a$" or "*" as a selection of columns.
            taken = name.lower() in _OWN_COLUMNS or name.startswith("^") or name in ("*", "")
            self._spellings[name] = self.columns.setdefault(
                column_key(name), self._storable(f"input_{name}" if taken else name)
            )
        return self._spellings[name]

    def _storable(self, text: str) -> str:
        """Half a surrogate pair is no character. Its stand-in has the same length, so offsets hold."""
        if text.isascii():
            return text
        text, replaced = _SURROGATE.subn("\ufffd", text)
        self.counts["broken_characters"] += replaced
        return text

    def _end_shard(self, size: int) -> None:
        self.counts["shards"] += 1
        self.sizes.append(size)
        self.text_digests.append(self._text_digest.hexdigest())
        self._text_digest = hashlib.blake2b()

    def _frames(self, rows: list[dict[str, str | None]], texts: list[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
        self._end_shard(len(rows))
        documents = pl.DataFrame(rows, schema=dict.fromkeys([*_OWN_COLUMNS, *self.columns.values()], pl.String))
        return documents, documents.select("document_id", text=pl.Series(texts, dtype=pl.String))

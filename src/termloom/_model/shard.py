"""Some documents, with what a model has found in them so far."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from termloom._abbreviations.integration import integrate
from termloom._abbreviations.senses import Odds
from termloom._lazy import lazy
from termloom._terms.matching import in_reading_order
from termloom._text.copies import in_passages
from termloom._text.sections import only_sections
from termloom._text.sentences import sentences_around
from termloom._text.spans import Spans
from termloom._text.tokens import BOILERPLATE, Tokens

if TYPE_CHECKING:
    from termloom._model.model import Model


class Shard:
    """Its tables know a `document` by its place in the shard. This one keeps them in memory; a run's are files."""

    counted_items: pl.DataFrame | None = None  # kept from counting the vocabulary until the bags are filled

    def __init__(self, model: Model, texts: Sequence[str] = ()) -> None:
        self.model = model
        self._tables = {
            "texts": pl.DataFrame({"text": texts}, {"text": pl.String}),
            "documents": pl.DataFrame({"duplicate_of": [None] * len(texts)}, {"duplicate_of": pl.String}),
            "passages": pl.DataFrame(schema=dict.fromkeys(("document", "start", "end"), pl.Int32)),
        }

    def __getitem__(self, table: str) -> pl.DataFrame:
        return self._tables[table]

    def __contains__(self, table: str) -> bool:
        return table in self._tables

    def keep(self, tables: Mapping[str, pl.DataFrame]) -> None:
        self._tables |= tables

    @lazy
    def texts(self) -> list[str]:
        return self["texts"]["text"].to_list()

    @lazy
    def tagged(self) -> Tokens:
        """The tokens as they were tagged."""
        return Tokens.from_frames(self["tokens"], self["types"])

    @lazy
    def spelled(self) -> Tokens:
        """Those with bases for lemmas, and with boilerplate flagged."""
        return self.model.with_bases(self.tagged)

    @lazy
    def odds(self) -> Odds:
        """The evidence for each sense at each short form. Learning the senses and resolving them both need it."""
        return self.model.senses.weigh(self.spelled, self.texts)

    @lazy
    def tokens(self) -> Tokens:
        """The tokens of the chosen sections, in which a resolved abbreviation is one token with its sense's key."""
        return only_sections(integrate(self.spelled, self["uses"]), self.model.rules["sections"])

    def tokens_near(self, places: pl.DataFrame) -> Tokens:
        """Of those, the sentences around some rows with a `document` and a `start`. It is far quicker than all."""
        held = sentences_around(self.tagged, self.tagged.at(places))
        uses = Spans.of(self["uses"])
        first, stop = np.searchsorted(held, [uses.first, uses.stop])
        near = self["uses"].with_columns(first=first, stop=stop).filter(stop - first == uses.stop - uses.first)
        spelled = self.model.with_bases(self.tagged.where(held).without_unused_types())
        return only_sections(integrate(spelled, near), self.model.rules["sections"])

    @property
    def spans(self) -> pl.DataFrame:
        """Where each key stands, in reading order: the dictionary's, and those that only an edit made terms."""
        if "added_spans" not in self:
            return self["spans"]
        return in_reading_order([self["spans"], self["added_spans"]])

    @lazy
    def counted(self) -> np.ndarray:
        """Which documents count in statistics: those with words that repeat no other."""
        return self["sizes"]["counted"].to_numpy()

    @property
    def originals(self) -> np.ndarray:
        """Which documents are counted, and are not mostly copied."""
        return self.counted & ~self["copied_sizes"]["mostly"].to_numpy()

    def copied(self, places: pl.DataFrame) -> np.ndarray:
        """For each row with a `document` and a `start`, whether it is in a passage that an earlier document has."""
        return in_passages(places["document"].to_numpy(), places["start"].to_numpy(), self["passages"])

    def is_counted(self, places: pl.DataFrame) -> np.ndarray:
        """For each such row, whether it counts in statistics: its document does, and it is not copied."""
        return self.counted[places["document"].to_numpy()] & ~self.copied(places)

    def noise(self, tokens: Tokens) -> np.ndarray:
        """For each token, whether it is in a link, markup, a placeholder or an attachment."""
        return in_passages(tokens.document, tokens.start, self["noise"])

    @lazy
    def counted_tokens(self) -> Tokens:
        """The tokens that count in statistics. Noise is flagged as boilerplate, which makes no term."""
        tokens = self.tokens.with_flag(BOILERPLATE, self.noise(self.tokens))
        return tokens.where(self.is_counted(pl.DataFrame({"document": tokens.document, "start": tokens.start})))

    @property
    def prose(self) -> Tokens:
        """The tagged tokens of the chosen sections, without noise."""
        return only_sections(self.tagged.where(~self.noise(self.tagged)), self.model.rules["sections"])

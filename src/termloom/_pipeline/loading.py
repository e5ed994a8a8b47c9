"""What shard tasks read back from earlier stages. Each process keeps the last few that it used."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import lru_cache

import numpy as np
import polars as pl

from termloom._abbreviations.contexts import Profiles
from termloom._abbreviations.integration import integrate
from termloom._abbreviations.resolving import Resolver
from termloom._abbreviations.senses import Senses
from termloom._store.stage import Stage
from termloom._terms.matching import Matcher
from termloom._text.boilerplate import flag_boilerplate
from termloom._text.copies import in_passages
from termloom._text.sections import only_sections
from termloom._text.spelling import Speller
from termloom._text.tokens import BOILERPLATE, Tokens

_SHARDS_KEPT = 6  # a corpus of a few shards is read several times over


@dataclass(frozen=True)
class Shards:
    """The documents, as every stage from the dictionary on sees them."""

    corpus: Stage
    rules: Stage
    text: Stage
    screen: Stage
    words: Stage
    senses: Stage
    abbreviations: Stage

    @classmethod
    def of(cls, stages: Mapping[str, Stage]) -> Shards:
        return cls(*(stages[one.name] for one in fields(cls)))

    def texts(self, shard: int) -> list[str]:
        return self.corpus.read("texts", shard, ["text"]).to_series().to_list()

    def counted(self, shard: int) -> np.ndarray:
        return load_counted(self.text, shard)

    def originals(self, shard: int) -> np.ndarray:
        return load_originals(self.text, self.screen, shard)

    def uses(self, shard: int) -> pl.DataFrame:
        """The abbreviations. Their places are among the tokens as they were tagged."""
        return self.abbreviations.read("uses", shard)

    def copied(self, shard: int, places: pl.DataFrame) -> np.ndarray:
        """For each row with a `document` and a `start`, whether it is in a passage that an earlier document has."""
        passages = self.screen.read("passages", shard)
        return in_passages(places["document"].to_numpy(), places["start"].to_numpy(), passages)

    def counts(self, shard: int, places: pl.DataFrame) -> np.ndarray:
        """For each such row, whether it counts in statistics: its document does, and it is not copied."""
        return self.counted(shard)[places["document"].to_numpy()] & ~self.copied(shard, places)

    def noise(self, shard: int, tokens: Tokens) -> np.ndarray:
        """For each of a shard's tokens, whether it is in a link, markup, a placeholder or an attachment."""
        return in_passages(tokens.document, tokens.start, self.screen.read("noise", shard))

    def tokens(self, shard: int) -> Tokens:
        """Those of the chosen sections, with bases for lemmas. A resolved abbreviation's base is its sense's key."""
        return _resolved_tokens(self, shard)

    def counted_tokens(self, shard: int) -> Tokens:
        """Those that count in statistics. Noise is flagged as boilerplate, which makes no term."""
        tokens = self.tokens(shard)
        tokens = tokens.with_flag(BOILERPLATE, self.noise(shard, tokens))
        return tokens.where(self.counts(shard, pl.DataFrame({"document": tokens.document, "start": tokens.start})))


@lru_cache(maxsize=_SHARDS_KEPT)
def _resolved_tokens(shards: Shards, shard: int) -> Tokens:
    tokens = with_bases(load_tokens(shards.text, shard), shards.words)
    return only_sections(integrate(tokens, shards.uses(shard)), shards.rules.summary["sections"])


@lru_cache(maxsize=_SHARDS_KEPT)
def load_tokens(text: Stage, shard: int) -> Tokens:
    """A shard's tokens, as they were tagged."""
    return Tokens.from_frames(text.read("tokens", shard), text.read("types", shard))


def load_counted(text: Stage, shard: int) -> np.ndarray:
    """Which of a shard's documents count in statistics: those with words that repeat no other."""
    return text.read("sizes", shard, ["counted"]).to_series().to_numpy()


def load_originals(text: Stage, screen: Stage, shard: int) -> np.ndarray:
    """Which of a shard's documents are counted, and are not mostly copied."""
    return load_counted(text, shard) & ~screen.read("copied_sizes", shard)["mostly"].to_numpy()


def with_bases(tokens: Tokens, words: Stage) -> Tokens:
    """Tagged tokens with what the words stage learnt: bases for lemmas, and boilerplate flagged."""
    tokens = flag_boilerplate(tokens, _load_boilerplate(words))
    return replace(tokens, lemmas=load_speller(words).bases(tokens.lemmas))


@lru_cache(maxsize=2)
def _load_boilerplate(words: Stage) -> np.ndarray:
    return words.read_array("boilerplate")


@lru_cache(maxsize=2)
def load_speller(words: Stage) -> Speller:
    return Speller.from_table(words.read("corrections"), words.summary["spelling_rules"])


@dataclass(frozen=True)
class _SenseStages:
    """They are compared by content, so that each `apply`, which copies them, need not index the senses again."""

    content: str
    words: Stage = field(compare=False)
    senses: Stage = field(compare=False)


def load_resolver(words: Stage, senses: Stage) -> Resolver:
    return _resolver_of(_SenseStages(repr([senses.path.name, words.record, senses.record]), words, senses))


@lru_cache(maxsize=2)
def _resolver_of(stages: _SenseStages) -> Resolver:
    senses, summary = stages.senses, stages.senses.summary
    known = Senses(senses.read("senses"), Profiles(senses.read("profiles")), load_speller(stages.words))
    return Resolver(known, summary["min_confidence"], summary["reads_definitions"], summary["corrections"])


@lru_cache(maxsize=2)
def load_matcher(dictionary: Stage) -> Matcher:
    forms = dictionary.read("forms", columns=["form", "key"])
    return Matcher(forms["form"], forms["key"])


def forget_tokens() -> None:
    load_tokens.cache_clear()
    _resolved_tokens.cache_clear()

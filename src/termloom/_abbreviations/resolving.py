"""Settling each use of a short form: the user's edits, then a definition in its document, then the odds."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from termloom._abbreviations.definitions import as_senses
from termloom._abbreviations.names import meaning, name_of, names_of, singular, squeezed
from termloom._abbreviations.senses import Odds, Senses
from termloom._abbreviations.shapes import Finder
from termloom._text.tokens import Tokens

_SENSE = "long_form", "words", "type", "source", "evidence", "confidence"
_LEAST_SUGGESTION = 0.2
UNRESOLVED = "unresolved"


@dataclass(frozen=True)
class Resolver:
    senses: Senses
    weights: np.ndarray  # by sense: how much commoner than usual it is in the fitted corpus
    min_confidence: float
    reads_definitions: bool
    # The user's: `acronym`, `was` and `means`. One that has only `acronym` says that it is not an abbreviation.
    corrections: Sequence[Mapping[str, str]]

    def resolve(self, tokens: Tokens, texts: Sequence[str], definitions: pl.DataFrame, odds: Odds) -> pl.DataFrame:
        """The uses table. `tokens` have bases for lemmas. `definitions` and `odds` are of the same documents."""
        local = self._local_senses(definitions if self.reads_definitions else definitions.clear())
        unseen = set(local["spelling"]) - set(self.senses.table["acronym"].to_list())
        uses = self.senses.likeliest(odds, self.weights)
        if unseen:
            uses = _with_unseen(uses, Finder(unseen).find(tokens, texts), local)
        uses = self._corrected(self._without_doubtful(_with_definitions(uses, local)))
        return uses.with_columns(
            source=pl.col("source").fill_null(UNRESOLVED), confidence=pl.col("confidence").fill_null(0)
        )

    def _local_senses(self, definitions: pl.DataFrame) -> pl.DataFrame:
        """Each document's first definition of each short form, in the table's wording if it has that sense."""
        defined = as_senses(definitions)
        defined = defined.with_columns(spelling="acronym", squeezed=_mapped(defined["acronym"], squeezed))
        defined = defined.unique(["document", "squeezed"], keep="first", maintain_order=True)
        known = self.senses.table.drop_nulls("long_form")
        known = known.filter(names_of(known["acronym"]).is_in(defined["squeezed"].str.to_lowercase().implode()))
        by_meaning = {
            (name_of(acronym), one): sense
            for acronym, meanings, *sense in known.select("acronym", "meanings", "long_form", "words", "type").rows()
            for one in meanings.split(" ")
        }
        senses = []
        for short, long_form, words in zip(
            defined["squeezed"],
            defined["long_form"],
            self.senses.speller.bases_of(defined["long_form"].to_list()),
            strict=True,
        ):
            senses.append(by_meaning.get((short.lower(), meaning(words)), (long_form, " ".join(words), "noun")))
        found = pl.DataFrame(senses, dict.fromkeys(_SENSE[:3], pl.String), orient="row")
        stated = {"source": pl.lit("defined"), "evidence": pl.lit("defined in brackets"), "confidence": pl.lit(1.0)}
        return defined.select("document", "spelling", "squeezed").hstack(found).with_columns(**stated)

    def _without_doubtful(self, uses: pl.DataFrame) -> pl.DataFrame:
        """Ordinary words go, and a sense below the least confidence becomes a `suggestion`."""
        sure = pl.col("long_form").is_not_null() & (pl.col("confidence") >= self.min_confidence)
        suggested = ~sure & (pl.col("confidence") >= _LEAST_SUGGESTION)
        in_doubt = (pl.col("text").str.len_chars() == 1) | pl.col("attached")  # it needs a sense to be listed at all
        uses = uses.filter(sure | ((pl.col("word") < 0.5) & ~in_doubt))
        return uses.with_columns(
            *(pl.when(sure).then(name) for name in _SENSE), suggestion=pl.when(suggested).then("long_form")
        )

    def _corrected(self, uses: pl.DataFrame) -> pl.DataFrame:
        """`correction` is the place of the one that applied. Each sees the senses as they were before any."""
        ordinary = [name_of(singular(edit["acronym"])) for edit in self.corrections if "means" not in edit]
        uses = uses.filter(~pl.col("name").is_in(ordinary)).with_columns(correction=pl.lit(None, pl.Int64))
        was = uses["words"].fill_null("")
        for number, edit in enumerate(self.corrections):
            if "means" not in edit:
                continue
            old, new = self.senses.speller.forms_of([edit["was"], edit["means"]])
            meant = (was == old) & (uses["name"] == name_of(singular(edit["acronym"])))
            sense = edit["means"].strip(), new, type_of(self.senses.table, new), "edit", "set by your edits", 1.0
            values = dict(zip(_SENSE, sense if new else [None] * len(_SENSE), strict=True))
            values |= {"suggestion": None, "correction": number}
            uses = uses.with_columns(
                pl.when(meant).then(pl.lit(value)).otherwise(name).alias(name) for name, value in values.items()
            )
        return uses


def type_of(senses: pl.DataFrame, words: str) -> str:
    """The type that the table gives a long form under any short form; or else that of a plain noun."""
    types = senses.filter(words=words)["type"]
    return types[0] if len(types) else "noun"


def _mapped(texts: pl.Series, function: Callable[[str], str]) -> pl.Series:
    distinct = texts.unique().to_list()
    return texts.replace(distinct, list(map(function, distinct)))


def _with_unseen(uses: pl.DataFrame, found: pl.DataFrame, local: pl.DataFrame) -> pl.DataFrame:
    """Add the short forms that only their own document defines, and drop the other uses that lie within them."""
    found = found.with_columns(acronym=_mapped(found["text"], singular), word=0.0)
    found = found.with_columns(squeezed=_mapped(found["acronym"], squeezed)).join(
        local, on=["document", "squeezed"], how="semi"
    )
    found = found.with_columns(name=pl.col("squeezed").str.to_lowercase()).drop("squeezed")
    both = pl.concat([uses, found], how="diagonal").sort("first", -pl.col("stop"), maintain_order=True)
    return both.filter(pl.col("first") >= pl.col("stop").cum_max().shift(fill_value=0))


def _with_definitions(uses: pl.DataFrame, local: pl.DataFrame) -> pl.DataFrame:
    uses = uses.with_columns(squeezed=_mapped(uses["acronym"], squeezed))
    uses = uses.join(local, on=["document", "squeezed"], how="left", suffix="_here", maintain_order="left")
    defined = pl.col("source_here").is_not_null() & pl.col("source").ne_missing("edit")
    return uses.with_columns(pl.when(defined).then(f"{name}_here").otherwise(name).alias(name) for name in _SENSE)

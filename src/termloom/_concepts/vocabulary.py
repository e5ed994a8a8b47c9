"""The built-in concepts, as the tables that scripts/concepts/build.py writes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import compress
from pathlib import Path

import numpy as np
import polars as pl
from rapidfuzz import process
from rapidfuzz.distance import OSA

from termloom._concepts.index import (
    AMBIGUOUS,
    BASE,
    DENIAL,
    NONE,
    NOUN,
    VERBAL,
    Index,
    Wording,
    step,
    turned_round,
    without_articles,
)
from termloom._english.words import fold, zipf
from termloom._lazy import lazy
from termloom._settings.edits import KINDS
from termloom._text.hashing import hash_strings
from termloom._text.spelling import Speller, respellings

TABLES = Path(__file__).with_name("table")
# The tables hold the places of these. An exception is a phrase such as "stroke volume", which only hides a concept.
CONCEPT_KINDS = (*KINDS, "other", "exception")
_MAY_DIFFER = r"^[a-z]{5,}(s|ae|i)$|^[a-z]*(ae|oe)[a-z]+$"
_PLURALS = ("ies", "y"), ("s", ""), ("ses", "sis"), ("es", ""), ("ae", "a"), ("i", "us")
_RARE_WORD = 3.0  # a Zipf frequency
_NEAR = 0.72  # the similarity from which a name may be what was meant


class Vocabulary:
    """Its arrays are mapped. A concept goes by its row here, and by its key everywhere else."""

    def __init__(self, folder: Path) -> None:
        def mapped(name: str) -> np.ndarray:
            return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))

        self._folder = folder
        self.index = Index(mapped("keys"), mapped("rows"))
        self._words = mapped("words")  # the hashes of all the bases in its wordings, in order
        self.kinds = mapped("kinds")  # by concept: a place in CONCEPT_KINDS
        # In order, as one number each: a concept, and one whose wording means something else inside the first's.
        self.hiding = mapped("hiding")

    @lazy
    def concepts(self) -> pl.DataFrame:
        """Each `concept` with its `name`, `kind` and `source_id`, its `parents` by row, and whether it is `listed`."""
        kinds = pl.Series("kind", CONCEPT_KINDS).gather(self.kinds)
        return pl.read_ipc(self._folder / "concepts.arrow").with_columns(kinds)

    @lazy
    def names(self) -> pl.DataFrame:
        """Each `name` that a user may type, with its concept's `row` and whether it is a `short_form`; best first."""
        return pl.read_ipc(self._folder / "names.arrow")

    def are(self, concepts: np.ndarray, *kinds: str) -> np.ndarray:
        """For each row, or NONE, whether it is of one of some kinds."""
        wanted = np.array([kind in kinds for kind in CONCEPT_KINDS])
        return wanted[self.kinds[concepts]] & (concepts != NONE)

    def respelled(self, bases: Sequence[str]) -> list[str]:
        """The bases, with our spelling for the plurals and British forms of words too rare for the dictionary."""
        bases = list(bases)
        may_differ = pl.Series(bases, dtype=pl.String).str.contains(_MAY_DIFFER).to_numpy()
        unknown = np.flatnonzero(may_differ & ~self._knows(bases)).tolist()
        others = [(at, other) for at in unknown if zipf(bases[at]) < _RARE_WORD for other in _spellings_of(bases[at])]
        for at, other in reversed(list(compress(others, self._knows([other for _, other in others])))):
            bases[at] = other
        return bases

    def _knows(self, words: Sequence[str]) -> np.ndarray:
        hashes = hash_strings(words)
        return self._words[np.minimum(np.searchsorted(self._words, hashes), len(self._words) - 1)] == hashes

    def name_drugs(self, bases: Sequence[str]) -> np.ndarray:
        """For each base, whether it is by itself the name of a drug."""
        return self.are(self.index.concepts_at(self.index.find(step(BASE, hash_strings(bases)))), "drug")

    def named(self, phrase: str) -> list[str]:
        """The key of the concept that a phrase names, in any wording. A short form may name several."""
        phrase = " ".join(phrase.split())
        short_forms = self.names.filter("short_form")
        rows = short_forms.filter(name=phrase)["row"].to_list() or self._worded(phrase)["concept"].tolist()
        rows = rows or short_forms.filter(pl.col("name").str.to_lowercase() == phrase.lower())["row"].to_list()
        return self.concepts["concept"].gather(list(dict.fromkeys(rows))).to_list()

    def kind_if_ambiguous(self, phrase: str) -> str | None:
        """The kind of the concept that a phrase names for users, if the phrase is not counted where a note has it."""
        rows = self._worded(phrase)
        return next((CONCEPT_KINDS[self.kinds[row]] for row in rows["concept"][rows["use"] == AMBIGUOUS]), None)

    def _worded(self, phrase: str) -> np.ndarray:
        """The index's row for a phrase that names a concept; or else no row."""
        words = without_articles(self.respelled(Speller({}, True).bases_of([phrase])[0]))
        readings = [words, turned_round(words), [word for word in words if word[0].isalnum()]]
        if "," in words:  # "hernia, inguinal"
            readings.append([*words[words.index(",") + 1 :], *words[: words.index(",")]])
        wordings = [Wording(some, NONE, NOUN) for some in readings if some]
        rows = self.index.rows_of([*wordings, Wording([fold(phrase)], NONE, VERBAL)])
        found = self.index.rows[rows[self.index.concepts_at(rows) != NONE]][:1]
        return found[(found["use"] != DENIAL) & ~self.are(found["concept"], "exception")]

    def nearest(self, phrase: str, most: int) -> list[tuple[str, str]]:
        """The names that are spelt most like a phrase, each with its concept's key."""
        names = self.names.filter(~pl.col("short_form"))
        near = process.extract(
            phrase, names["name"].to_list(), scorer=OSA.normalized_similarity, processor=str.lower, score_cutoff=_NEAR
        )
        found = names[[at for _, _, at in near]].unique("row", keep="first", maintain_order=True).head(most)
        return list(zip(found["name"], self.concepts["concept"].gather(found["row"]), strict=True))

    def tells_apart(self, corrections: Mapping[str, str]) -> set[str]:
        """Those of some supposed typos that are words of its own, as "miliary" is beside "military".

        It lists some common slips too, but each beside the right spelling of the same name.
        """
        names = self.names.select("row", pl.col("name").str.to_lowercase())
        found = names.filter(pl.col("name").str.contains_any(list(corrections)))
        siblings = set(names.join(found, on="row", how="semi").rows())
        uses = [
            (word, row, name) for row, name in found.rows() for word in re.findall(r"\w+", name) if word in corrections
        ]
        slips = {word for word, row, name in uses if (row, name.replace(word, corrections[word])) in siblings}
        return {word for word, _, _ in uses} - slips

    def names_of(self, keys: Sequence[str]) -> list[str]:
        return self.concepts.filter(pl.col("concept").is_in(keys))["name"].to_list()

    def nearest_broader(self, key: str) -> list[str]:
        parents = self.concepts.filter(concept=key)["parents"].explode(empty_as_null=False)
        return self.concepts["concept"].gather(parents).to_list()

    def ancestry(self, rows: pl.Series) -> pl.DataFrame:
        """Each of some distinct rows beside itself and beside each one that is `above` it."""
        parts = [newest := pl.DataFrame({"row": rows, "above": rows}).cast(pl.UInt32)]
        while newest.height:
            parents = self.concepts["parents"].gather(newest["above"])
            newest = newest.with_columns(above=parents).explode("above", empty_as_null=False).cast(pl.UInt32).unique()
            parts.append(newest)
        return pl.concat(parts).unique()

    def kinds_of(self, keys: Sequence[str]) -> pl.DataFrame:
        """Each `concept` that is one of some keys or below it, beside the key that it is `under`; the nearest last."""
        parts = [newest := pl.DataFrame({"concept": keys, "under": keys})]
        while newest.height:
            newest = self._links.join(newest, left_on="parent", right_on="concept", maintain_order="left_right")
            parts.append(newest := newest.drop("parent").unique(maintain_order=True))
        return pl.concat(reversed(parts))

    @lazy
    def _links(self) -> pl.DataFrame:
        links = self.concepts.select("concept", parent="parents").explode("parent", empty_as_null=False)
        return links.with_columns(parent=self.concepts["concept"].gather(links["parent"]))

    def with_broader(self, rows: pl.Series) -> pl.DataFrame:
        """The concepts in these rows and all above them, each with its `row` and the keys of the nearest `broader`."""
        found = self.concepts.with_row_index("row")[self.ancestry(rows)["above"].unique().sort()]
        key = pl.element().replace_strict(found["row"], found["concept"], return_dtype=pl.String)
        return found.with_columns(broader=pl.col("parents").list.eval(key)).drop("parents")


def _spellings_of(word: str) -> Iterator[str]:
    for spelled in word, *respellings(word):
        yield spelled
        yield from (
            spelled.removesuffix(plural) + singular for plural, singular in _PLURALS if spelled.endswith(plural)
        )


@cache
def vocabulary() -> Vocabulary:
    return Vocabulary(TABLES)

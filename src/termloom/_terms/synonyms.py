"""Pairs of terms that may be synonyms, for the user to accept. Likeness of use is no evidence: siblings share it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import combinations

import polars as pl

from termloom._english.lists import data_file, phrases_in
from termloom._terms.kinds.lists import bases_of

PAIRS = {"key": pl.String, "other_key": pl.String, "score": pl.Float64, "evidence": pl.String}
_LISTED, _SWAPPED, _SHORTER, _GLOSSED = 0.95, 0.9, 0.7, 0.6
_FEWEST_GLOSSES = 2


@cache
def _groups(name: str) -> list[list[str]]:
    lines = [phrases_in(line) for line in data_file("synonyms")[name].strip().splitlines()]
    bases = iter(bases_of([phrase for line in lines for phrase in line]))
    return [[next(bases) for _ in line] for line in lines]


def by_wording(forms: pl.DataFrame, entries: pl.DataFrame) -> pl.DataFrame:
    """PAIRS, given the `words` and `key` of every form, and each term's `key` and `kind`."""
    key_of = dict(forms.select("words", "key").unique("words", keep="first").rows())
    kinds = dict(entries["key", "kind"].rows())
    pairs = [*_listed(key_of), *_swapped(key_of), *_shortened(key_of, kinds)]
    return pl.DataFrame(pairs, PAIRS, orient="row")


def _listed(key_of: Mapping[str, str]) -> Iterator[tuple[str, str, float, str]]:
    for group in _groups("terms"):
        for one, other in combinations([key_of[words] for words in group if words in key_of], 2):
            yield one, other, _LISTED, "in termloom's list of synonyms"


def _swapped(key_of: Mapping[str, str]) -> Iterator[tuple[str, str, float, str]]:
    """Phrases that differ only in words that mean the same."""
    groups = [*_groups("words"), *_groups("terms")]
    usual = {word: group[0] for group in groups for word in group if " " not in word}
    alike = defaultdict(list)
    swappable = set(usual)
    for phrase in sorted(phrase for phrase in key_of if not swappable.isdisjoint(phrase.split(" "))):
        if len(words := phrase.split(" ")) > 1:
            alike[tuple(usual.get(word, word) for word in words)].append(phrase)
    for phrases in alike.values():
        for one, other in combinations(phrases, 2):
            differing = (f"{a} and {b}" for a, b in zip(one.split(" "), other.split(" "), strict=True) if a != b)
            yield key_of[one], key_of[other], _SWAPPED, f"the same words but for {', '.join(differing)}"


def _shortened(key_of: Mapping[str, str], kinds: Mapping[str, str | None]) -> Iterator[tuple[str, str, float, str]]:
    """Terms of one kind, where one only leaves out words that go without saying."""
    optional = set(data_file("synonyms")["optional"].split())
    for phrase in sorted(phrase for phrase in key_of if not optional.isdisjoint(phrase.split(" "))):
        key, words = key_of[phrase], phrase.split(" ")
        places = [at for at, word in enumerate(words) if at and word in optional] if kinds[key] else []
        for dropped in (some for count in (1, 2) for some in combinations(places, count)):
            other = key_of.get(" ".join(word for at, word in enumerate(words) if at not in dropped))
            # "Femoral artery" is more than its adjective, and "the carotid" only in a longer phrase.
            if other and kinds[other] == kinds[key] and (kinds[key] != "anatomy" or words[-1] != "artery"):
                yield key, other, _SHORTER, f"the same words but for {' and '.join(words[at] for at in dropped)}"


def count_glosses(spans: pl.DataFrame, texts: Sequence[str]) -> pl.DataFrame:
    """The `documents` in which one term stands alone in brackets after another: "Lasix (furosemide)"."""
    longest = spans.filter("longest").select("document", "end", "key")
    following = spans.filter("longest").select(other_key="key", start="start", stop="end", there="document").shift(-1)
    near = longest.hstack(following).filter(pl.col("document") == pl.col("there"), pl.col("start") - pl.col("end") == 2)
    bracketed = [
        texts[document][end:start] == " (" and texts[document][stop : stop + 1] == ")"
        for document, end, start, stop in near["document", "end", "start", "stop"].rows()
    ]
    pairs = near.filter(pl.Series(bracketed, dtype=pl.Boolean)).select(
        "document", key=pl.min_horizontal("key", "other_key"), other_key=pl.max_horizontal("key", "other_key")
    )
    return pairs.group_by("key", "other_key").agg(documents=pl.col("document").n_unique())


def by_glosses(counts: pl.DataFrame, entries: pl.DataFrame) -> pl.DataFrame:
    """PAIRS from the counts of `count_glosses`. One gloss alone is as often an example as a synonym."""
    kinds = entries.select("key", "kind")
    pairs = counts.join(kinds, on="key").join(kinds.rename({"key": "other_key"}), on=["other_key", "kind"])
    pairs = pairs.filter(pl.col("documents") >= _FEWEST_GLOSSES).sort("key", "other_key")
    evidence = pl.format("one stands in brackets after the other in {} documents", "documents")
    return pairs.select("key", "other_key", score=_GLOSSED, evidence=evidence)


def between_terms(pairs: pl.DataFrame, members: pl.DataFrame) -> pl.DataFrame:
    """The synonyms table, surest and then highest ranked first. Terms that are already merged are no suggestion."""
    ids = members.select("key", "term_id")
    pairs = pairs.join(ids, on="key", maintain_order="left")
    pairs = pairs.join(ids.select(other_key="key", other_id="term_id"), on="other_key", maintain_order="left")
    pairs = pairs.filter(pl.col("term_id") != pl.col("other_id")).with_columns(
        term_id=pl.min_horizontal("term_id", "other_id"), other_id=pl.max_horizontal("term_id", "other_id")
    )
    pairs = pairs.sort("score", "other_id", "term_id", descending=[True, False, False], maintain_order=True)
    return pairs.unique(["term_id", "other_id"], keep="first", maintain_order=True)

"""One base for each word, whatever its number, its side of the Atlantic or a slip of the finger."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import polars as pl
from rapidfuzz import process
from rapidfuzz.distance import OSA, JaroWinkler, Postfix, Prefix

from termloom._english.lists import data_file
from termloom._english.words import LONGEST_WORD, in_dictionary, zipf
from termloom._text.analyse import lemmas_of
from termloom._text.spans import expand

_ALTERNATIONS = [(re.compile(british), american) for british, american in data_file("spelling")["alternations"]]
_ANY_ALTERNATION = re.compile("|".join(pattern.pattern for pattern, _ in _ALTERNATIONS))
_ENDINGS = data_file("spelling")["meaningful_endings"]
_SHORTEST_TYPO, _TYPO_RATIO, _RAREST_TARGET = 7, 4, 3
_RARE_WORD, _COMMONEST_TYPO, _TYPO_GAP = 2.5, 2.8, 1.5  # Zipf frequencies


@dataclass(frozen=True)
class Speller:
    """Gives a lemma its base: the one spelling that stands for all of a word's."""

    corrections: Mapping[str, str]  # what only the corpus could tell, by lemma
    regular: bool  # whether to apply the regular alternations

    @classmethod
    def from_table(cls, corrections: pl.DataFrame, regular: bool) -> Speller:
        """`corrections` has `lemma` and `base`."""
        return cls(dict(corrections["lemma", "base"].rows()), regular)

    def bases(self, lemmas: Iterable[str]) -> list[str]:
        lemmas = list(lemmas)
        return list(map(self.corrections.get, lemmas, map(american, lemmas) if self.regular else lemmas))

    def bases_of(self, phrases: Sequence[str]) -> list[list[str]]:
        """The bases of the words of each phrase, cut as a document's would be."""
        return [self.bases(words) for words in lemmas_of(phrases)]

    def forms_of(self, phrases: Sequence[str]) -> list[str]:
        """The same, parted by spaces."""
        return [" ".join(bases) for bases in self.bases_of(phrases)]


@lru_cache(maxsize=1 << 18)
def american(word: str) -> str:
    for respelled in respellings(word):
        if zipf(respelled) and zipf(respelled) > zipf(word) - 1 and (len(word) > 4 or respelled[0] in "dg"):
            return respelled
    return word


def respellings(word: str) -> Iterator[str]:
    """With every alternation that applies, then with each alone."""
    if len(word) > LONGEST_WORD or not _ANY_ALTERNATION.search(word):
        return
    combined = word
    for pattern, replacement in _ALTERNATIONS:
        combined = pattern.sub(replacement, combined)
    yield combined
    yield from (pattern.sub(replacement, word) for pattern, replacement in _ALTERNATIONS if pattern.search(word))


def learn_corrections(frequency: Mapping[str, int]) -> list[tuple[str, str, str]]:
    """(lemma, base, reason) for the plurals, spellings and typos of words that no dictionary settles."""
    bases: dict[str, int] = defaultdict(int)
    for word, count in frequency.items():
        if word.isalpha() and len(word) <= LONGEST_WORD:
            bases[american(word)] += count
    found: dict[str, tuple[str, str]] = {}
    for word in bases:
        if _is_unlisted_plural(word) and word[:-1] in bases:
            found[word] = word[:-1], "inflection"
        elif zipf(word) < _RARE_WORD and (other := next((w for w in respellings(word) if w in bases), None)):
            found[word] = other, "spelling"
    long_words = [word for word in bases if len(word) >= _SHORTEST_TYPO and word not in found]
    common = [word for word in long_words if bases[word] >= _RAREST_TARGET]
    suspects = [word for word in long_words if zipf(word) < _COMMONEST_TYPO and not in_dictionary(word)]
    for word, target in sorted(one_edit_apart(suspects, common), key=lambda pair: (bases[pair[1]], pair)):
        rarer_here = bases[target] >= _TYPO_RATIO * bases[word]
        rarer_in_english = not zipf(word) or zipf(target) > zipf(word) + _TYPO_GAP
        if rarer_here and rarer_in_english and _could_be_slip(word, target):
            found[word] = target, "typo"
    return [(word, found.get(base, (base,))[0], reason) for word, (base, reason) in sorted(found.items())]


def _is_unlisted_plural(word: str) -> bool:
    """As "stents" would be, if the dictionary lacked it. "Stenosis" and "bolus" are singulars."""
    return len(word) > 4 and word[-1] == "s" and word[-2] not in "siu" and not in_dictionary(word)


def similar_words(
    frequency: Mapping[str, int], threshold: float, stem: Callable[[str], str]
) -> list[tuple[str, str, str]]:
    """The published corrections: each stem gives way to the shortest that is as similar by Jaro-Winkler."""
    words: dict[str, list[str]] = defaultdict(list)
    for word in sorted(frequency, key=lambda word: (-frequency[word], word)):
        if word.isalpha() and 3 < len(word) <= LONGEST_WORD:
            words[stem(word)].append(word)
    # Stems this similar either begin alike or differ by one edit.
    blocks: dict[str, list[str]] = defaultdict(list)
    for root in words:
        blocks[root[:3]].append(root)
    pairs = {pair for pair in one_edit_apart(list(words), list(words)) if JaroWinkler.similarity(*pair) >= threshold}
    for root in words:
        near = process.extract(
            root, blocks[root[:3]], scorer=JaroWinkler.similarity, score_cutoff=threshold, limit=None
        )
        pairs.update((root, other) for other, _, _ in near)
    shortest: dict[str, str] = {}
    for root, other in sorted(pairs, key=lambda pair: (len(pair[0]), pair[0], len(pair[1]), pair[1])):
        if root not in shortest and shortest.get(other, root) == other:
            shortest[root] = other
    moved = ((root, other) for root, other in shortest.items() if root != other)
    return sorted((word, words[other][0], "spelling") for root, other in moved for word in words[root])


def _could_be_slip(word: str, target: str) -> bool:
    """A word's ends carry the meaning in technical English: ab- and ad-, -ase and -ose, -ine and -ide."""
    endings = [next((ending for ending in _ENDINGS if one.endswith(ending)), None) for one in (word, target)]
    if all(endings) and endings[0] != endings[1]:  # gastrotomy and gastrostomy
        return False
    if sorted(word) == sorted(target) or re.sub(r"(.)\1", r"\1", word) == re.sub(r"(.)\1", r"\1", target):
        return word[0] == target[0]
    if Prefix.similarity(word, target) < 2 or Postfix.similarity(word, target) < 3:
        return False
    # Two rare names that differ in a consonant, such as two drugs, may well be two things.
    differing = set(word) ^ set(target)
    return zipf(target) >= 3 or len(word) != len(target) or differing <= set("aeiouy")


def one_edit_apart(words: Sequence[str], targets: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Pairs that differ by one insertion, deletion, substitution or swap, found through their deletions."""
    near = _deletions(words, "word").join(_deletions(targets, "target"), on="shortened").select("word", "target")
    pairs = near.unique().sort("word", "target").collect().rows()
    return ((word, target) for word, target in pairs if OSA.distance(word, target) == 1)


def _deletions(words: Sequence[str], name: str) -> pl.LazyFrame:
    """Each word beside itself, and beside what is left of it without each of its letters."""
    word, at = pl.col(name), pl.col("at")
    owner, places = expand(np.zeros(len(words), np.int64), np.fromiter(map(len, words), np.int64, len(words)) + 1)
    rows = pl.LazyFrame({name: pl.Series(words, dtype=pl.String).gather(owner), "at": places})
    return rows.select(word, shortened=word.str.slice(0, at) + word.str.slice(at + 1))

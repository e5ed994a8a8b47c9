"""What is known of a word without looking at a corpus: its plain form, its singular, how common it is."""

from __future__ import annotations

import gzip
import re
import threading
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import repeat

import numpy as np

from termloom._english.lists import FOLDER, data_file

FREQUENCIES = FOLDER / "word_frequencies.txt.gz"
LONGEST_WORD = 40
COMMON_WORD = 3.9  # the Zipf frequency from which any reader knows a word
GREEK = {chr(code): unicodedata.name(chr(code)).split()[-1].lower() for code in range(ord("α"), ord("ω") + 1)}
GREEK["λ"] = "lambda"  # Unicode spells it "lamda"
_PLAIN = str.maketrans(GREEK | {"’": "'", "ʼ": "'", "\xad": None, "æ": "ae", "œ": "oe", "ø": "o"})
_PLURAL_ENDINGS = tuple(data_file("spelling")["plural_endings"])
_NO_PLURALS = frozenset(data_file("spelling")["no_plurals"])
_ACRONYM_PLURAL = re.compile(r"[A-Z][A-Z0-9]+s")
_LOADING = threading.Lock()  # or each thread would load the lemmatiser's dictionary


def fold(text: str) -> str:
    """Lower case, without accents, with Greek letters spelled out."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN)
    return "".join(c for c in decomposed if not unicodedata.combining(c) and not c.isspace()) or text


@lru_cache(maxsize=1 << 18)
def lemma(text: str) -> str:
    """The folded singular. Verb forms stay as they are: "left" and "wound" are rarely verbs in a term."""
    word = fold(text)
    if _ACRONYM_PLURAL.fullmatch(text):
        return word[:-1]
    if not (3 < len(word) <= LONGEST_WORD and word.isalpha() and word.endswith(_PLURAL_ENDINGS)) or word in _NO_PLURALS:
        return word
    import simplemma  # a rerun that only presents has no need of it

    with _LOADING:
        singular = fold(simplemma.lemmatize(word, lang="en"))
    if len(word) > 5 and word.endswith("ses"):  # the lemmatiser reads "diagnoses" and "lenses" as verbs
        singular = max((singular, word[:-2] + "is", word[:-2]), key=zipf)
    return singular if singular.isalpha() else word


@lru_cache(maxsize=1 << 16)
def any_lemma(word: str) -> str:
    """The dictionary form of a folded word, of a verb too: "swollen" gives "swell"."""
    import simplemma

    with _LOADING:
        return fold(simplemma.lemmatize(word, lang="en")) if word.isalpha() and len(word) <= LONGEST_WORD else word


def in_dictionary(word: str) -> bool:
    import simplemma

    with _LOADING:
        return len(word) <= LONGEST_WORD and simplemma.is_known(word, lang="en")


def is_proper_noun(word: str) -> bool:
    """Whether the dictionary has a folded word with a capital, as it has Smith and London."""
    import simplemma

    if not in_dictionary(word.title()):
        return False
    with _LOADING:
        return simplemma.lemmatize(word.title(), lang="en")[0].isupper()


def zipf(word: str) -> float:
    """log10 of a folded word's occurrences per billion words of general English; 0 if it is not listed."""
    return general_frequencies().get(word, 0.0)


def zipfs(words: Sequence[str]) -> np.ndarray:
    return np.fromiter(map(general_frequencies().get, words, repeat(0.0)), np.float64, len(words))


@cache
def general_frequencies() -> dict[str, float]:
    """Each word's Zipf frequency. scripts/write_word_frequencies.py makes the file, and explains it."""
    _, *lines = gzip.decompress(FREQUENCIES.read_bytes()).split(b"\n")
    frequencies: dict[str, float] = {}
    for centibels, line in enumerate(lines):
        if line:
            frequencies.update(zip(line.decode().split(" "), repeat((900 - centibels) / 100)))
    return frequencies

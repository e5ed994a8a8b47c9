"""Phrases and words that an undefined acronym could stand for, judged by their letters alone."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, pairwise

import numpy as np

from termloom._english.lists import word_list
from termloom._english.words import zipf
from termloom._jit import kernel
from termloom._text import tags
from termloom._text.hashing import bounds_of, code_points
from termloom._text.spans import Spans
from termloom._text.tokens import JOINED, SENTENCE_START, Tokens

_PREFIXES = re.compile("|".join(sorted(word_list("abbreviations.prefixes"))))
_MODIFIERS = (*tags.NOUNS, tags.JJ, tags.VBN, tags.VBG, tags.FW)
_LINK = re.compile("o")  # the vowel that joins Greek and Latin roots
_SHORTEST_COMPOUND = 7  # letters
_LONGEST, _MOST_PATHS = 9, 32
# Contractions: the initials of a word's parts and its last letter; its first letters; any of its letters in order.
REGULAR, CLIPPED, LOOSE = -1, -2, -3


def part_initials(word: str) -> list[str]:
    """The letters that a word may lend: its initial, alone or with those of its parts (gastro|intestinal)."""
    if len(word) < _SHORTEST_COMPOUND or word.endswith("ing"):  # not develo|ping
        return [word[0]]
    cuts = {found.end() for found in _LINK.finditer(word, 3, len(word) - 4) if _is_root(word[found.end() :])}
    if len(word) < 11 and zipf(word) < 4.1:  # head|ache, but not mode|rate
        cuts.update([at for at in range(3, len(word) - 3) if zipf(word[at:]) > 3.4 and zipf(word[:at]) > 3.4])
    if (prefix := _PREFIXES.match(word)) and len(word) > prefix.end() + 4:
        cuts.add(prefix.end())
    if not cuts:
        return [word[0]]
    if len(cuts) == 1:
        return [word[0], word[0] + word[cuts.pop()]]
    chosen = (some for count in range(3) for some in combinations(sorted(cuts)[:4], count))
    spread = (some for some in chosen if all(b - a > 2 for a, b in pairwise(some)))
    return sorted({word[0] + "".join(word[at] for at in some) for some in spread}, key=lambda s: (len(s), s))


def _is_root(rest: str) -> bool:
    return len(rest) > 5 or zipf(rest) > 3


def initialisms(tokens: Tokens, acronyms: Sequence[str], excluded: np.ndarray) -> tuple[Spans, np.ndarray, np.ndarray]:
    """Runs of words that spell an acronym, valued by its number; the inner letters used; the words skipped."""
    children, ending = _trie(acronyms)
    skippable = tokens.among(word_list("abbreviations.skippable")) | tokens.among({"'s"})
    in_compound = tokens.flagged(JOINED) | tokens.after(tokens.flagged(JOINED))
    lends = (
        tokens.tagged(*_MODIFIERS) | in_compound | tokens.among(word_list("abbreviations.negations")) | skippable
    ) & ~excluded
    opens = lends & ~skippable & ~tokens.flagged(JOINED)
    closes = tokens.tagged(*_MODIFIERS) & ~tokens.after(tokens.flagged(JOINED))
    lending = np.flatnonzero(np.bincount(tokens.type[lends])).tolist()
    bases = {tokens.lemmas[kind] for kind in lending}
    options = {base: part_initials(base) for base in bases if base.isascii() and base.isalpha()}
    by_type = [options.get(base, ()) for base in tokens.lemmas]
    flat = [option for some in by_type for option in some]
    letters = code_points("".join(flat).lower()).astype(np.int64) - ord("a")
    found = _spell(
        tokens.type, opens, lends, closes, skippable, tokens.flagged(SENTENCE_START),
        bounds_of(by_type), bounds_of(flat), letters, children, ending,
    )  # fmt: skip
    return Spans(found[:, 0], found[:, 1], found[:, 2]), found[:, 3], found[:, 4]


def contractions(acronyms: Sequence[str], frequency: Mapping[str, int]) -> Iterator[tuple[int, str, int]]:
    """(acronym's number, word, kind) where the acronym is squeezed out of the word: HTN, TEMP, and Dx with its x."""
    by_initial = defaultdict(list)
    for word, count in frequency.items():
        if count >= 3 and len(word) >= 6 and word.isalpha():
            by_initial[word[0]].append(word)
    lines = {initial: "\n".join(sorted(words)) for initial, words in by_initial.items()}
    for number, acronym in enumerate(acronyms):
        letters = acronym.lower()
        if letters[1:] == "x":
            pattern = letters[0]
        elif len(letters) > 2 and not re.search("[aeiou]", letters[1:]):
            pattern = "".join(f"{letter}[^\n{following}]*" for letter, following in pairwise(letters)) + letters[-1]
        elif len(letters) > 2:
            pattern = letters + "..."
        else:
            continue
        for word in re.findall(f"^{pattern}.*", lines.get(letters[0], ""), re.MULTILINE):
            regular = len(letters) > 2 and word[-1] == letters[-1] and letters[:-1] in part_initials(word)
            yield number, word, REGULAR if regular else CLIPPED if word.startswith(letters) else LOOSE


def _trie(acronyms: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    size = sum(map(len, acronyms)) + 1
    children, ending, nodes = np.zeros((size, 26), np.int64), np.full(size, -1, np.int64), 1
    for number, acronym in enumerate(acronyms):
        node = 0
        for letter in acronym.lower():
            if not children[node, ord(letter) - ord("a")]:
                children[node, ord(letter) - ord("a")] = nodes
                nodes += 1
            node = children[node, ord(letter) - ord("a")]
        ending[node] = number
    return children, ending


@kernel
def _spell(
    types: np.ndarray,
    opens: np.ndarray,
    lends: np.ndarray,
    closes: np.ndarray,
    skippable: np.ndarray,
    starts: np.ndarray,
    options: np.ndarray,
    option_bounds: np.ndarray,
    letters: np.ndarray,
    children: np.ndarray,
    ending: np.ndarray,
) -> np.ndarray:
    found = [(0, 0, 0, 0, 0)]
    paths = np.zeros((2, _MOST_PATHS + 8, 3), np.int64)  # trie node, inner letters, words skipped
    for first in range(len(types)):
        if not opens[first]:
            continue
        paths[first % 2, 0, :] = 0
        count = 1
        for at in range(first, min(first + _LONGEST, len(types))):
            if not count or (at > first and starts[at]):
                break
            old, new, grown = paths[at % 2], paths[(at + 1) % 2], 0
            for path in range(count):
                if grown >= _MOST_PATHS - 8:
                    break
                if skippable[at] and at > first:
                    new[grown, 0], new[grown, 1], new[grown, 2] = old[path, 0], old[path, 1], old[path, 2] + 1
                    grown += 1
                for option in range(options[types[at]], options[types[at] + 1] if lends[at] else 0):
                    node, inner = old[path, 0], old[path, 1] + option_bounds[option + 1] - option_bounds[option] - 1
                    for letter in range(option_bounds[option], option_bounds[option + 1]):
                        node = children[node, letters[letter]]
                        if not node:
                            break
                    if node:
                        new[grown, 0], new[grown, 1], new[grown, 2] = node, inner, old[path, 2]
                        grown += 1
                        if ending[node] >= 0 and closes[at] and not skippable[at]:
                            found.append((first, at + 1, ending[node], inner, old[path, 2]))
            count = grown
    table = np.empty((len(found) - 1, 5), np.int64)
    for row in range(1, len(found)):
        table[row - 1, 0], table[row - 1, 1], table[row - 1, 2], table[row - 1, 3], table[row - 1, 4] = found[row]
    return table

"""Each term's nearest broader terms."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import combinations

from termloom._english.lists import word_list
from termloom._terms.candidates import LONGEST
from termloom._terms.kinds.deciding import head_of

_OPPOSING = word_list("variants.opposing")


def broader_terms(
    words: Mapping[str, Sequence[str]], known: Mapping[tuple[str, ...], str]
) -> Iterator[tuple[str, str, str]]:
    """(key, broader term's key, relation), given each term's words and the key of every form's words.

    By "head", the broader term has the same head noun and fewer modifiers. A "nested" one is a run of its
    words elsewhere, as coronary artery is in coronary artery disease.
    """
    for term, phrase in words.items():
        head = head_of(phrase)
        found: list[tuple[set[int], str, str]] = []
        for places in _parts(len(phrase), head):
            other = known.get(tuple(phrase[at] for at in places))
            if other is None or other == term:
                continue
            drops_an_opposite = any(at and at - 1 not in places and phrase[at - 1] in _OPPOSING for at in places)
            has_a_nearer = any(set(places) < wider or other == seen for wider, seen, _ in found)
            if not drops_an_opposite and not has_a_nearer:
                found.append((set(places), other, "head" if head in places else "nested"))
        yield from ((term, other, relation) for _, other, relation in found)


@cache
def _parts(size: int, head: int) -> list[tuple[int, ...]]:
    """Largest first: the runs of a phrase, and whatever else keeps its head."""
    counts = range(size - 1, 0, -1)
    if size > LONGEST:
        return [tuple(range(start, start + count)) for count in counts for start in range(size - count + 1)]
    return [p for n in counts for p in combinations(range(size), n) if p[-1] == head or p[-1] - p[0] == n - 1]

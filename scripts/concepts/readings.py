"""The words by which the product follows a wording that a list or an ontology gives."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice, product

from termloom._abbreviations.names import sense_key, singular, spelled_out
from termloom._concepts.index import NOUN, VERBAL, roots_of, turned_round, without_articles
from termloom._english.glossary import glossary
from termloom._english.words import fold, lemma
from termloom._text.analyse import words_of
from termloom._text.spelling import Speller

Reading = tuple[str, ...]  # the roots of several words, a lone base, or a lone verb's spelling after a tilde
_MOST_READINGS = 8
_SPELLER = Speller({}, True)


class Readings:
    def __init__(self, texts: Iterable[str]) -> None:
        self.long_forms: dict[str, list[str]] = defaultdict(list)  # by short form, as the glossary writes it
        for entry in glossary():
            if entry.wordings and entry.type not in ("unit", "other"):
                self.long_forms[entry.short_form].append(entry.wordings[0])
        self._words: dict[str, list[str]] = {}
        self.add([*texts, *(one for some in self.long_forms.values() for one in some)])

    def add(self, texts: Iterable[str]) -> None:
        """Cut some texts into words, which is quickest for many at once. The other methods need that done."""
        distinct = list(set(texts))
        self._words.update(zip(distinct, words_of(distinct), strict=True))

    def bases(self, text: str) -> list[str]:
        return _SPELLER.bases(map(lemma, self._words[text]))

    def straight(self, text: str, use: int = NOUN) -> Reading:
        """A wording just as it is given."""
        words = self._words[text]
        return ("~" + fold(words[0]),) if use == VERBAL and len(words) == 1 else _reading(self.bases(text))

    def all_of(self, text: str, use: int = NOUN) -> list[Reading]:
        """That; then with its short forms spelled out, as they are in a note once resolved; and turned round."""
        if len(self._words[text]) == 1:
            return [self.straight(text, use)]
        choices = [
            [base, *(sense_key(" ".join(self.bases(long))) for long in self.long_forms.get(singular(word), ()))]
            for word, base in zip(self._words[text], self.bases(text), strict=True)
        ]
        phrases = [spelled_out(some) for some in islice(product(*choices), _MOST_READINGS)]
        turned = [some for some in map(turned_round, phrases) if some and use != VERBAL]
        return list(dict.fromkeys(map(_reading, phrases + turned)))


def _reading(bases: list[str]) -> Reading:
    words = without_articles(bases)
    words = words if len(words) > 1 else bases  # "HIS deficiency" is no wording for every deficiency
    return tuple(roots_of(words) if len(words) > 1 else words)

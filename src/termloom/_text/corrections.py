"""The corrections table: the words whose base only their corpus can tell."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence

import polars as pl
import Stemmer

from termloom._settings.presets import WordMethod
from termloom._text.analyse import lemmas_of
from termloom._text.spelling import learn_corrections, similar_words


def corrections_of(
    words: pl.DataFrame,
    similarity: float | None,
    method: WordMethod,
    split: Sequence[str],
    real_words: Callable[[Mapping[str, str]], Collection[str]],
) -> pl.DataFrame:
    """`lemma`, `base` and `reason`, given the `count` of each `lemma`. `similarity` replaces our spelling rules.

    A word in one of the user's `split` phrases is no typo: it is given itself as its base. `real_words` takes the
    supposed typos with their corrections, and gives those that are words after all.
    """
    frequency = dict(words.group_by("lemma").agg(pl.col("count").sum()).sort("lemma").rows())
    if similarity is None:
        found = learn_corrections(frequency)
        if typos := {word: base for word, base, reason in found if reason == "typo"}:
            real = real_words(typos)
            found = [row for row in found if row[0] not in real]
    else:
        stem = Stemmer.Stemmer("english").stemWord if method.compares_stems else str
        found = similar_words(frequency, similarity, stem)
    kept_apart = {word for phrase in lemmas_of(split) for word in phrase}
    rows = [
        (word, word if word in kept_apart and reason != "inflection" else base, reason) for word, base, reason in found
    ]
    return pl.DataFrame(rows, schema=dict.fromkeys(("lemma", "base", "reason"), pl.String), orient="row")

"""What kind of English a corpus is in, which decides whether the glossary suits it."""

from __future__ import annotations

from typing import NamedTuple

import polars as pl

from termloom._english.lists import word_list

_CLINICAL_SHARE = 0.008  # of all words. Clinical text has over twice this, and other technical text under a quarter.


class Register(NamedTuple):
    clinical: bool  # or biomedical
    british: float  # from 0 to 1
    research: bool  # papers coin their own acronyms, where notes use the customary ones

    @property
    def is_of_notes(self) -> bool:
        """Whether the documents are clinical notes, and not papers or other technical text."""
        return self.clinical and not self.research


def register_of(words: pl.DataFrame) -> Register:
    """`words` has the corpus's `count` of each `lemma`."""
    words = words.filter(pl.col("lemma").str.contains(r"^\p{L}"))

    def count(name: str) -> int:
        return int(words.filter(pl.col("lemma").is_in(word_list(f"register.{name}")))["count"].sum())

    british, american = count("british"), count("american")
    return Register(
        clinical=count("clinical") + count("biomedical") >= _CLINICAL_SHARE * max(int(words["count"].sum()), 1),
        british=(british + 0.5) / (british + american + 2),
        research=count("research") + count("biomedical") > count("clinical") / 2,
    )

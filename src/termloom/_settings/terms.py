"""Settings of tagging and term recognition."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from termloom._settings.spec import setting

PUBLISHED_PATTERN = "((NN|JJ) )*NN (IN|POS) ((NN|JJ) )*NN|((NN|JJ) )+NN"


@dataclass(frozen=True)
class TermSettings:
    """Terms"""

    min_frequency: int | None = setting(
        None, "The least frequency of a term. Default: 2, or 1 for a lexicon's entry.", published=3, minimum=1
    )
    min_score: float | None = setting(
        None,
        "The least score of a term. Default: 1; less for long forms, lexicon entries and clinical terms.",
        published=1.0,
    )
    single_words: bool | None = setting(
        None, "List all one-word terms, or none. Default: those of a clinical kind.", published=False
    )
    lexicon: tuple[Path, ...] = setting(
        (), "Known terms: a list or table, or an OBO, MedTagger, UMLS, SNOMED CT or OMOP file. Repeatable."
    )
    abbreviations: Path | None = setting(None, "Your own acronyms and their long forms, in two columns.")
    stoplist: Path | None = setting(None, "Words that are no part of a term, in place of ours.")
    pattern: str | None = setting(
        None, "Candidates, as a regular expression over tags.", metavar="REGEX", published=PUBLISHED_PATTERN
    )
    acronyms: Literal["both", "explicit", "implicit"] = setting(
        "both", "Resolve acronyms defined in brackets, undefined ones, or both.", published="explicit"
    )
    glossary: Literal["auto", "clinical", "none"] = setting(
        "auto",
        "Use the built-in abbreviations and concepts; auto does so on clinical and biomedical text only.",
        published="none",
    )
    min_confidence: float = setting(0.6, "Below this, a sense is only a suggestion.", minimum=0, maximum=1)
    min_acronym_frequency: int = setting(2, "The least frequency of an undefined acronym.", published=6, minimum=1)
    token_similarity: float | None = setting(
        None,
        "Merge words at this Jaro-Winkler similarity, in place of our spelling rules.",
        published=0.962,
        minimum=0.9,
        maximum=1,
    )
    idf: bool = setting(False, "Multiply the score by log10(documents / document frequency).")
    spacy: str | None = setting(None, "Tag with this spaCy pipeline instead of ours.", metavar="MODEL")

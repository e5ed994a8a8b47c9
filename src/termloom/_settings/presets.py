"""The components that each preset chooses. No other module knows which preset is in use.

Each class is part of the key of the stage that takes it.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class WordMethod:
    compares_stems: bool  # for --token-similarity, in place of whole words
    finds_boilerplate: bool
    screens_text: bool  # a copied passage counts once, and links, markup and the like not at all


@dataclass(frozen=True)
class SenseMethod:
    inference: Literal["contexts", "verbs"]  # what ties an undefined acronym to a phrase
    one_sense_in_a_corpus: bool


@dataclass(frozen=True)
class TermMethod:
    variant_key: Literal["head and modifiers", "stem set"]
    score: Literal["termhood", "c_value"]
    counts_headings: bool  # and boilerplate, towards a term's least frequency
    reads_long_forms: bool  # CHF is also a mention of heart failure


@dataclass(frozen=True)
class BagMethod:
    content_words_only: bool  # nouns, adjectives and verbs, outside headings and boilerplate
    denials_apart: bool  # "no fever" is a token of its own


@dataclass(frozen=True)
class ContextMethod:
    dimensions: int | None  # None follows the size of the corpus
    lsa_of: Literal["tf-idf", "counts"]
    centres_vectors: bool
    most_neighbours: int
    mutual_neighbours: bool  # each must be among the other's nearest, and in several documents
    links_concepts: bool  # tokens that name one concept, or a concept and the next above it, are neighbours
    scales_weights: bool  # by similarity and by the two tokens' frequencies


@dataclass(frozen=True)
class TopicMethod:
    totals: Literal["promoted mass", "tokens"]
    start: Literal["clusters", "random"]
    averages_states: bool
    ranking: Literal["appeal", "probability"]


@dataclass(frozen=True)
class Preset:
    words: WordMethod
    senses: SenseMethod
    terms: TermMethod
    bags: BagMethod
    context: ContextMethod
    topics: TopicMethod


PRESETS = {
    "default": Preset(
        WordMethod(compares_stems=False, finds_boilerplate=True, screens_text=True),
        SenseMethod(inference="contexts", one_sense_in_a_corpus=False),
        TermMethod(variant_key="head and modifiers", score="termhood", counts_headings=False, reads_long_forms=True),
        BagMethod(content_words_only=True, denials_apart=True),
        ContextMethod(
            dimensions=None,
            lsa_of="tf-idf",
            centres_vectors=True,
            most_neighbours=10,
            mutual_neighbours=True,
            links_concepts=True,
            scales_weights=True,
        ),
        TopicMethod(totals="promoted mass", start="clusters", averages_states=True, ranking="appeal"),
    ),
    "published": Preset(
        WordMethod(compares_stems=True, finds_boilerplate=False, screens_text=False),
        SenseMethod(inference="verbs", one_sense_in_a_corpus=True),
        TermMethod(variant_key="stem set", score="c_value", counts_headings=True, reads_long_forms=False),
        BagMethod(content_words_only=False, denials_apart=False),
        ContextMethod(
            dimensions=300,
            lsa_of="counts",
            centres_vectors=False,
            most_neighbours=200,
            mutual_neighbours=False,
            links_concepts=False,
            scales_weights=False,
        ),
        TopicMethod(totals="tokens", start="random", averages_states=False, ranking="probability"),
    ),
}

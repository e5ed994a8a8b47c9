"""All that has been learnt from a corpus, and the one function that applies it to documents."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
import polars as pl

from termloom._abbreviations.contexts import Profiles
from termloom._abbreviations.resolving import Resolver
from termloom._abbreviations.senses import Senses
from termloom._english.lists import word_list
from termloom._errors import TermloomError
from termloom._model.shard import Shard
from termloom._model.steps import STEPS
from termloom._terms.matching import Matcher
from termloom._text.boilerplate import flag_boilerplate
from termloom._text.headings import Headings
from termloom._text.spacy_tags import load_pipeline
from termloom._text.spelling import Speller
from termloom._text.tokens import Tokens
from termloom._topics.context.encoders import load_encoder

if TYPE_CHECKING:
    from termloom._topics.inference import FittedTopics


class Part(Protocol):
    """The tables, arrays and figures that one pass over the corpus learnt."""

    @property
    def summary(self) -> dict[str, Any]: ...
    def holds(self, table: str) -> bool: ...
    def read(self, table: str) -> pl.DataFrame: ...
    def read_array(self, name: str) -> np.ndarray: ...


@dataclass(frozen=True, eq=False)
class Model:
    """Its `parts` go by the names of their stages. While it is being fitted, it has only the earlier ones."""

    parts: Mapping[str, Part]
    tagger: str | None = None  # a spaCy pipeline to tag with, in place of ours
    encoder: str | None = None  # the sentence encoder that its topics rest on
    text_columns: tuple[str, ...] = ()  # the names that head the parts of each text

    def annotate(self, shard: Shard, steps: Collection[str] | None = None) -> dict[str, pl.DataFrame]:
        """Take a shard through some steps, or through all that this model has. It keeps the tables that are returned.

        Every way in calls this, so that a note has the same mentions in a run, an update, a vectorizer and spaCy.
        """
        found: dict[str, pl.DataFrame] = {}
        for name, step in STEPS.items():
            if name in (self.steps if steps is None else steps):
                tables = step(self, shard)
                shard.keep(tables)
                found |= tables
        return found

    @property
    def steps(self) -> list[str]:
        """The names of the steps that this model has a use for."""
        with_topics = "topics" in self.parts
        optional = {
            "concepts": self.has_concepts,
            "values": self.has_concepts,
            "additions": "names" in self.parts and self.added_phrases.height > 0,
            "bags": with_topics,
            "vectors": with_topics and self.parts["topics"].holds("probe"),
            "shares": with_topics,
        }
        return [name for name in STEPS if optional.get(name, True)]

    @property
    def has_concepts(self) -> bool:
        """The built-in concepts are on whenever the clinical glossary is."""
        return bool(self.parts["senses"].summary["glossary"])

    @property
    def rules(self) -> dict[str, Any]:
        """The user's `cues` and chosen `sections`, and whether it `screens_text`."""
        return self.parts["rules"].summary

    @cached_property
    def headings(self) -> Headings:
        return Headings(self.rules["cues"].get("headings", {}), self.text_columns)

    @cached_property
    def speller(self) -> Speller:
        words = self.parts["words"]
        return Speller.from_table(words.read("corrections"), words.summary["spelling_rules"])

    def with_bases(self, tokens: Tokens) -> Tokens:
        """Tagged tokens with bases for lemmas, and with boilerplate flagged."""
        return replace(flag_boilerplate(tokens, self._boilerplate), lemmas=self.speller.bases(tokens.lemmas))

    @cached_property
    def _boilerplate(self) -> np.ndarray:
        return self.parts["words"].read_array("boilerplate")

    @cached_property
    def senses(self) -> Senses:
        """What weighs the evidence for each sense. It is needed before the senses' own weights are learnt."""
        senses = self.parts["senses"]
        return Senses(senses.read("senses"), Profiles(senses.read("profiles")), self.speller)

    @cached_property
    def resolver(self) -> Resolver:
        weights, summary = self.parts["senses"].read("senses")["weight"].to_numpy(), self.parts["senses"].summary
        return Resolver(
            self.senses, weights, summary["min_confidence"], summary["reads_definitions"], summary["corrections"]
        )

    @cached_property
    def forms(self) -> pl.DataFrame:
        return self.parts["dictionary"].read("forms")

    @cached_property
    def kinds(self) -> pl.DataFrame:
        """Each `key` with the `kind` that was found for it."""
        return self.parts["dictionary"].read("entries").select("key", "kind")

    @cached_property
    def matcher(self) -> Matcher:
        reads_long_forms = self.parts["dictionary"].summary["reads_long_forms"]
        words = self.forms["words"] if reads_long_forms else None
        return Matcher(self.forms["form"], self.forms["key"], words, self.hyphenated_denials["key"].to_list())

    @cached_property
    def hyphenated_denials(self) -> pl.DataFrame:
        """The forms of the terms that open with a denial and a hyphen."""
        entries = self.parts["dictionary"].read("entries")
        opening = pl.col("term").str.to_lowercase().str.extract(r"^(\w+)-")
        return self.forms.join(entries.filter(opening.is_in(word_list("abbreviations.negations"))), "key", "semi")

    @cached_property
    def terms(self) -> pl.DataFrame:
        """Each term's id, key and name, with the user's edits."""
        return self.parts["names"].read("named_terms")

    @cached_property
    def members(self) -> pl.DataFrame:
        """The term that each key belongs to."""
        return self.parts["names"].read("members")

    @cached_property
    def key_concepts(self) -> pl.DataFrame:
        """The `concept` that each key belongs to, and those that it has `overruled` by the user's word."""
        return self.parts["names"].read("key_concepts")

    @property
    def added_phrases(self) -> pl.DataFrame:
        """The `key` and `words` of the phrases that only an edit made terms."""
        return self.members.select("key", words="added").drop_nulls("words")

    @cached_property
    def items(self) -> pl.DataFrame:
        """The topic model's vocabulary."""
        return self.parts["vocabulary"].read("items")

    @cached_property
    def topics(self) -> FittedTopics:
        from termloom._topics.guide import Guide  # these load SciPy
        from termloom._topics.inference import FittedTopics

        part, guide = self.parts["topics"], None
        phi, alpha = part.read_array("phi"), part.read_array("alpha")
        # The kernels check no bounds.
        sound = phi.shape == (self.items.height, part.summary["topics"]) and alpha.shape == phi.shape[1:]
        if part.holds("guide"):
            try:
                guide = Guide.from_tables(part.read("token_features"), part.read("guide"), part.summary["leaning"])
                sound &= (guide.features.of_tokens.shape[0], guide.weights.shape[1]) == phi.shape
            except ValueError:
                sound = False
        if not (sound and (alpha > 0).all()):
            raise TermloomError("The saved run is damaged: its topics are altered. Restore it, or make the run again.")
        return FittedTopics(phi, alpha, guide)


def forget_outside_models() -> None:
    """Have the spaCy pipeline and the sentence encoder loaded afresh when they are next used."""
    load_pipeline.cache_clear()
    load_encoder.cache_clear()

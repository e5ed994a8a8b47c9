"""A model's terms in a few texts, without a run folder."""

from __future__ import annotations

from functools import lru_cache

import polars as pl

from termloom._abbreviations.definitions import definitions_in
from termloom._abbreviations.integration import integrate
from termloom._pipeline.loading import load_matcher, load_resolver, with_bases
from termloom._present.mentions import added_phrases, named_mentions
from termloom._qualify.qualifiers import find_scopes
from termloom._qualify.scopes import with_flags
from termloom._store.result import Result
from termloom._store.stage import Stage
from termloom._terms.search import find_phrases
from termloom._text.analyse import analyse
from termloom._text.headings import Headings
from termloom._text.sections import only_sections, section_names, with_sections
from termloom._text.spans import Spans


def find_mentions(model: Result, texts: list[str], spacy_model: str | None) -> pl.DataFrame:
    """The mentions that `apply` would find, with each one's `term` and `concept_id`. `document` is its text's place."""
    stages = model.stages
    rules = stages["rules"].summary
    tagged = analyse(texts, spacy_model or model.settings["spacy"])
    tagged, sections = with_sections(tagged, texts, Headings(rules["cues"].get("headings", {})))
    tokens = with_bases(tagged, stages["words"])
    uses = load_resolver(stages["words"], stages["senses"]).resolve(tokens, texts, definitions_in(texts))
    scopes = find_scopes(
        tagged, texts, sections, Spans.of(uses.drop_nulls("long_form")).covers(len(tagged)), rules["cues"]
    )
    tokens = only_sections(integrate(tokens, uses), rules["sections"])

    members, names = _load_names(stages["names"])
    spans = [load_matcher(stages["dictionary"]).mark_up(tokens, texts)]
    if (phrases := added_phrases(members)).height:
        spans.append(find_phrases(tokens, texts, phrases))
    mentions = with_flags(named_mentions(spans, members), scopes)
    return mentions.with_columns(section_names(mentions["section"])).join(names, on="term_id", maintain_order="left")


@lru_cache(maxsize=2)
def _load_names(names: Stage) -> tuple[pl.DataFrame, pl.DataFrame]:
    return names.read("members"), names.read("named_terms", columns=["term_id", "term", "concept_id"])

"""The settings as keywords, for editors and type checkers. scripts/write_settings.py writes this file."""

from os import PathLike
from typing import Any, Literal, TypedDict


class ApplySettings(TypedDict, total=False):
    config: str | PathLike[str] | None
    text_column: Any
    id_column: str | None
    patient_column: str | None
    where: Any
    group_by: str | None
    date_column: str | None
    date_order: Literal["day-first", "month-first", "year-first"] | None
    encoding: str | None
    spacy: str | PathLike[str] | None
    encoder: str | PathLike[str] | None
    workers: int | None
    scheduler: Any


class UpdateSettings(ApplySettings, total=False):
    edits: Any
    cues: Any
    lexicon: Any
    abbreviations: Any
    stoplist: Any
    topic_stoplist: Any
    extra_stoplist: Any
    vectors: Any


class FitSettings(UpdateSettings, total=False):
    preset: Literal["default", "published"] | None
    seed: int | None
    sections: Any
    min_frequency: int | None
    min_score: float | None
    single_words: bool | None
    pattern: str | None
    acronyms: Literal["both", "explicit", "implicit"] | None
    glossary: Literal["auto", "clinical", "none"] | None
    min_confidence: float | None
    min_acronym_frequency: int | None
    token_similarity: float | None
    idf: bool | None
    topics: int | Literal["auto"] | None
    themes: Any
    iterations: int | None
    stability_seeds: int | None
    fit_sample: int | None
    clinical_stoplist: bool | None
    drop_commonest: int | None
    min_token_frequency: int | None
    drop_negated: bool | None
    promotion: Literal["context", "local", "cooccurrence", "none"] | None
    embedding: Literal["fasttext", "skipgram", "ppmi"] | None
    local_threshold: float | None
    global_threshold: float | None
    top_neighbours: int | None
    promotion_weight: float | None

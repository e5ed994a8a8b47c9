"""The run folder's format, as data: each stage's tables with their columns, its arrays, and its summary."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TypeVar

import polars as pl

from termloom._settings.cues import FLAGS

Frame = TypeVar("Frame", pl.DataFrame, pl.LazyFrame)

FORMAT = 2
MANIFEST = "termloom.json"
LOCK = ".termloom"  # marks the folder as ours before there is a manifest
STAGES = "stages"
STAGE_RECORD = "stage.json"
REPORT = "report"
REPORT_WITHOUT_TEXT = "report-no-text"
EDITS = "edits"
LIVE_EDITS = "edits/live.toml"  # what `termloom serve` was last asked for

_TEXT, _COUNT, _REAL, _FLAG = pl.String(), pl.Int64(), pl.Float64(), pl.Boolean()
_PLACE, _BYTE = pl.Int32(), pl.UInt8()  # a place is an offset, or the number of a token or document in its shard


@dataclass(frozen=True)
class Table:
    columns: dict[str, pl.DataType]
    sharded: bool = False
    public: bool = False
    further: str | None = None  # a pattern for columns whose names depend on the run


@dataclass(frozen=True)
class StageLayout:
    tables: dict[str, Table]
    summary: tuple[str, ...] = ()  # the names of its figures
    arrays: tuple[str, ...] = ()
    in_model: bool = False  # `apply` needs it. Such a stage holds no document, id or metadata.


_CORPUS = StageLayout(
    {
        # The input's metadata follows these columns, as text; the date column holds dates.
        "documents": Table({"document_id": _TEXT, "duplicate_of": _TEXT}, sharded=True, public=True, further=".*"),
        "texts": Table({"document_id": _TEXT, "text": _TEXT}, sharded=True),
    },
    summary=(
        "documents",
        "distinct",
        "duplicates",
        "empty",
        "shards",
        "files",
        "left_out",  # by --where
        "skipped",
        "encodings",
        "text_column",
        "text_columns",  # the headings of the text, if it is joined from several columns
        "id_column",
        "patient_column",
        "group_column",
        "date_column",
        "precision_column",  # says "day", "month", "quarter" or "year", if any date lacks a month
    ),
)

_RULES = StageLayout({}, summary=("cues", "sections"), in_model=True)

_TOKENS = StageLayout(
    {
        "tokens": Table(
            {
                "document": _PLACE,
                "start": _PLACE,
                "end": _PLACE,
                "type": _PLACE,
                "tag": _BYTE,
                "flags": _BYTE,
                "section": _BYTE,
            },
            sharded=True,
        ),
        # `in_prose` counts uses outside headings and runs of capitals.
        "types": Table({"text": _TEXT, "lemma": _TEXT, "count": _COUNT, "in_prose": _COUNT}, sharded=True),
        "brackets": Table({"document": _PLACE, "acronym": _TEXT, "long_form": _TEXT}, sharded=True),
        "headings": Table(
            {"document": _PLACE, "first": _PLACE, "start": _PLACE, "end": _PLACE, "heading": _TEXT, "section": _TEXT},
            sharded=True,
        ),
        # A row for each document. It is `counted` in statistics if it has words and repeats no other.
        "sizes": Table({"counted": _FLAG, "words": _COUNT, "foreign": _FLAG}, sharded=True),
    },
    summary=("words", "sections", "not_english", "shard_keys"),
)

_SCREEN = StageLayout(
    {
        # The stretches that an earlier document has word for word, in order.
        "passages": Table({"document": _PLACE, "start": _PLACE, "end": _PLACE}, sharded=True),
        # Links, markup, placeholders and encoded attachments, in order.
        "noise": Table({"document": _PLACE, "start": _PLACE, "end": _PLACE}, sharded=True),
        # The copied passages' part of the text stage's `types`.
        "copied_types": Table({"text": _TEXT, "lemma": _TEXT, "count": _COUNT, "in_prose": _COUNT}, sharded=True),
        # A row for each document.
        "copied_sizes": Table({"words": _COUNT, "mostly": _FLAG}, sharded=True),
    },
    summary=("words", "documents"),
)

_WORDS = StageLayout(
    {
        "corrections": Table({"lemma": _TEXT, "base": _TEXT, "reason": _TEXT}),
    },
    summary=("spelling_rules", "screens_text"),
    arrays=("boilerplate",),
    in_model=True,
)

_LEXICON = StageLayout(
    {
        # An entry is `possible` if the documents have all its words. The others are synonyms of those.
        "relevant_entries": Table(
            {"entry": _TEXT, "concept_id": _TEXT, "concept_group": _TEXT, "normalised": _FLAG, "possible": _FLAG}
        ),
    }
)

_SENSES = StageLayout(
    {
        # _abbreviations/senses.py explains these columns.
        "senses": Table(
            dict.fromkeys(("acronym", "long_form", "words", "meanings", "type", "source", "evidence", "cues"), _TEXT)
            | {"prior": _REAL, "weight": _REAL}
        ),
        "profiles": Table({"key": pl.UInt64(), "weight": pl.Float32()}),
    },
    summary=("glossary", "min_confidence", "min_frequency", "reads_definitions", "corrections"),
    in_model=True,
)

_SENSE = dict.fromkeys(("acronym", "long_form", "words", "type", "source"), _TEXT)
_ABBREVIATIONS = StageLayout(
    {
        # Each use of a short form, with its sense. One that is `attached` to a number is only part of its token.
        "uses": Table(
            dict.fromkeys(("document", "first", "stop", "start", "end"), _PLACE)
            | {"text": _TEXT, "attached": _FLAG, **_SENSE, "confidence": _REAL},
            sharded=True,
        ),
        "sense_counts": Table(
            {"name": _TEXT, **_SENSE, "evidence": _TEXT, "suggestion": _TEXT}
            | dict.fromkeys(("frequency", "document_frequency", "thousandths"), _COUNT)
        ),
    }
)

_PAIRS = {"key": _TEXT, "other_key": _TEXT, "score": _REAL, "evidence": _TEXT}  # possible synonyms
_DICTIONARY = StageLayout(
    {
        # The terms as found, best first.
        "entries": Table(
            {
                "key": _TEXT,
                "term": _TEXT,
                "score": _REAL,
                "c_value": _REAL,
                "concept_id": _TEXT,
                "concept_group": _TEXT,
                "in_lexicon": _FLAG,
                "kind": _TEXT,
            }
        ),
        # A term's own form comes first.
        "forms": Table({"form": _TEXT, "words": _TEXT, "key": _TEXT, "reason": _TEXT}),
        "broader": Table({"key": _TEXT, "broader_key": _TEXT, "relation": _TEXT}),
        "alike_pairs": Table(_PAIRS),
        # The splits that undo a merge, and change nothing else.
        "unmerged": Table({"phrase": _TEXT, "key": _TEXT}),
    },
    in_model=True,
)

_MARKUP = StageLayout(
    {
        "spans": Table(
            {
                "document": _PLACE,
                "first": _PLACE,
                "stop": _PLACE,
                "start": _PLACE,
                "end": _PLACE,
                "key": _TEXT,
                "text": _TEXT,
                "sentence": _PLACE,
                "section": _BYTE,
                "longest": _FLAG,
            },
            sharded=True,
        ),
        "glosses": Table({"key": _TEXT, "other_key": _TEXT, "documents": _COUNT}, sharded=True),
        "glossed_pairs": Table(_PAIRS),
        "found_variants": Table({"key": _TEXT, "variant": _TEXT, "frequency": _COUNT, "reason": _TEXT}),
    }
)

_QUALIFY = StageLayout(
    {
        # The stretches of text in which a mention takes a flag. It must also end within one that is `closed`.
        "scopes": Table(
            {"document": _PLACE, "start": _PLACE, "end": _PLACE, "flag": _TEXT, "cue": _TEXT, "closed": _FLAG},
            sharded=True,
        ),
    }
)

_VOCABULARY = StageLayout(
    {
        # Row i describes token id i. It has a term's `key`, or else a `word`'s base.
        "items": Table(
            {
                "token": _TEXT,
                "term": _TEXT,
                "key": _TEXT,
                "word": _TEXT,
                "negated": _FLAG,
                "frequency": _COUNT,
                "document_frequency": _COUNT,
            }
        ),
        # The terms that may be tokens.
        "phrases": Table({"key": _TEXT}),
    },
    summary=("size", "phrases", "drop_negated", "content_words_only", "denials_apart", "extra_stop_words"),
    in_model=True,
)

_BAGS = StageLayout(
    {
        "bags": Table({"tokens": pl.List(pl.UInt32()), "copied": pl.List(_FLAG)}, sharded=True),
    },
    summary=("documents",),
)

_CONTEXT = StageLayout(
    {
        "links": Table(
            {"source": _COUNT, "target": _COUNT, "weight": _REAL, "local_similarity": _REAL, "global_similarity": _REAL}
        ),
        "neighbours": Table(
            {
                "token": _TEXT,
                "neighbour": _TEXT,
                "weight": _REAL,
                "local_similarity": _REAL,
                "global_similarity": _REAL,
            },
            public=True,
        ),
    },
    summary=("embedding", "tokens_with_neighbours"),
    in_model=True,
)

_VECTORS = StageLayout(
    {"document_vectors": Table({"vector": pl.List(pl.Float32())}, sharded=True)},
    summary=("shard_keys",),
)

_TOPICS = StageLayout(
    {
        "quality": Table(
            {
                "topic_id": _COUNT,
                "share": _REAL,
                "umass": _REAL,
                "npmi": _REAL,
                "stability": _REAL,
                "flags": _TEXT,
                "x": _REAL,
                "y": _REAL,
                "place": pl.List(_REAL),  # similar topics have similar vectors
            }
        ),
        "best_tokens": Table({"topic_id": _COUNT, "token": _TEXT, "weight": _REAL, "frequency": _REAL}),
        "token_counts": Table({"id": _COUNT, "topic_id": _COUNT, "count": _REAL}),
        # The linear model of documents' leanings, if the fit had one. Row i has the features of token id i.
        "token_features": Table({"features": pl.List(pl.UInt32())}),
        # A row for each feature, scaled by its IDF; then one for each of an encoder's dimensions, with its mean.
        "guide": Table({"from_encoder": _FLAG, "scale": pl.Float32(), "weights": pl.List(pl.Float32())}),
        # The encoder's vector of a fixed sentence, if it read the documents.
        "probe": Table({"value": pl.Float32()}),
        "trace": Table({"iteration": _COUNT, "log_likelihood": _REAL}, public=True),
        # Empty unless the number of topics was chosen by comparison.
        "topic_choice": Table({"topics": _COUNT, "score": _REAL, "chosen": _FLAG}, public=True),
    },
    summary=(
        "topics",
        "fitted_documents",
        "sampled",
        "umass",
        "npmi",
        "themes",  # each one's topic id, by name
        "carried",  # how many of the topics come from the run that this one updates
        "leaning",  # the guide's worth
        "encoder_is_folder",
        "blank_gets_prior",  # as in format 1; otherwise a document with no known tokens has shares of 0
    ),
    arrays=("phi", "alpha"),
    in_model=True,
)

_SHARES = StageLayout(
    {
        "mixtures": Table({"no_known_tokens": _FLAG}, sharded=True, further="topic_\\d+"),
    },
    summary=("no_known_tokens",),
)

_BASELINE = StageLayout(
    {
        # The fitted documents that have each word (by its hash), affirm each term, and are mainly about each topic.
        "word_documents": Table({"word": pl.UInt64(), "documents": _COUNT}),
        "term_documents": Table({"key": _TEXT, "documents": _COUNT}),
        "topic_documents": Table({"topic_id": _COUNT, "documents": _COUNT}),
    },
    summary=("documents", "unknown_share"),
    in_model=True,
)

_NAMES = StageLayout(
    {
        # `written` is the term's name before any rename.
        "named_terms": Table(
            {
                "term_id": _COUNT,
                "key": _TEXT,
                "term": _TEXT,
                "written": _TEXT,
                "score": _REAL,
                "c_value": _REAL,
                "concept_id": _TEXT,
                "concept_group": _TEXT,
                "in_lexicon": _FLAG,
                "kind": _TEXT,
            }
        ),
        # The term that each key belongs to; a rejected one has no row. `merged` says that it joined another.
        # `added` has the words of a phrase that only an edit made a term.
        "members": Table({"key": _TEXT, "term_id": _COUNT, "written": _TEXT, "merged": _FLAG, "added": _TEXT}),
        "hierarchy": Table({"term_id": _COUNT, "broader_id": _COUNT, "relation": _TEXT}, public=True),
        "synonyms": Table({"term_id": _COUNT, "other_id": _COUNT, "score": _REAL, "evidence": _TEXT}, public=True),
        # Row i describes token id i. `term` is the token as users see it; `term_id` is null for a plain word.
        "vocabulary": Table(
            {
                "token": _TEXT,
                "term": _TEXT,
                "term_id": _COUNT,
                "frequency": _COUNT,
                "document_frequency": _COUNT,
                "negated": _FLAG,
            },
            public=True,
        ),
        "topics": Table(
            {
                "topic_id": _COUNT,
                "label": _TEXT,
                "share": _REAL,
                "umass": _REAL,
                "npmi": _REAL,
                "stability": _REAL,
                "flags": _TEXT,
                "x": _REAL,
                "y": _REAL,
                "new_share": _REAL,  # filled from `new_shares` as it is read
            },
            public=True,
        ),
        # The shown topic that each fitted one is part of. A hidden one has no row.
        "topic_map": Table({"fitted_id": _COUNT, "topic_id": _COUNT}),
        "topic_tree": Table({"node_id": _COUNT, "parent_id": _COUNT, "label": _TEXT, "topic_id": _COUNT}, public=True),
        "topic_terms": Table(
            {
                "topic_id": _COUNT,
                "rank": _COUNT,
                "term": _TEXT,
                "token": _TEXT,
                "weight": _REAL,
                "frequency": _REAL,
                "term_id": _COUNT,
            },
            public=True,
        ),
        "token_topics": Table({"token": _TEXT, "term_id": _COUNT, "topic_id": _COUNT, "share": _REAL}, public=True),
    },
    # For an update: our own label for each fitted topic, and the fitted topic that each text in the edits meant.
    summary=("named_topics", "topic_labels", "topic_references"),
    in_model=True,
)

_PRESENT = StageLayout(
    {
        "terms": Table(
            {
                "term_id": _COUNT,
                "term": _TEXT,
                "score": _REAL,
                "c_value": _REAL,
                "frequency": _COUNT,
                "document_frequency": _COUNT,
                "affirmed_frequency": _COUNT,
                "negated_frequency": _COUNT,
                "uncertain_frequency": _COUNT,
                "concept_id": _TEXT,
                "concept_group": _TEXT,
                "in_lexicon": _FLAG,
                "key": _TEXT,
                "present_frequency": _COUNT,
                "patient_frequency": _COUNT,
                "present_patients": _COUNT,
                "kind": _TEXT,
            },
            public=True,
        ),
        "variants": Table(
            {"term_id": _COUNT, "variant": _TEXT, "frequency": _COUNT, "document_frequency": _COUNT, "reason": _TEXT},
            public=True,
        ),
        "acronyms": Table(
            {
                "acronym": _TEXT,
                "long_form": _TEXT,
                "term_id": _COUNT,
                "source": _TEXT,
                "confidence": _REAL,
                "frequency": _COUNT,
                "document_frequency": _COUNT,
                "evidence": _TEXT,
                "suggestion": _TEXT,
                "ambiguous": _FLAG,
                "do_not_use": _TEXT,
            },
            public=True,
        ),
        "acronym_mentions": Table(
            {
                "document_id": _TEXT,
                "start": _COUNT,
                "end": _COUNT,
                "text": _TEXT,
                "long_form": _TEXT,
                "source": _TEXT,
                "confidence": _REAL,
            },
            sharded=True,
            public=True,
        ),
        "definitions": Table({"document_id": _TEXT, "acronym": _TEXT, "long_form": _TEXT}, sharded=True, public=True),
        # In document order, then by start, longer first.
        "mentions": Table(
            {
                "document_id": _TEXT,
                "start": _COUNT,
                "end": _COUNT,
                "term_id": _COUNT,
                "text": _TEXT,
                "negated": _FLAG,
                "uncertain": _FLAG,
                "longest": _FLAG,
                **dict.fromkeys(FLAGS, _FLAG),
                "cue": _TEXT,
                "section": _TEXT,
            },
            sharded=True,
            public=True,
        ),
        "sections": Table(
            {"document_id": _TEXT, "start": _COUNT, "end": _COUNT, "heading": _TEXT, "section": _TEXT},
            sharded=True,
            public=True,
        ),
        # topic_1 … topic_K stand between these two columns.
        "document_topics": Table(
            {"document_id": _TEXT, "no_known_tokens": _FLAG}, sharded=True, public=True, further="topic_\\d+"
        ),
        "groups": Table({"by": _TEXT, "value": _TEXT, "documents": _COUNT, "patients": _COUNT}, public=True),
        "group_topics": Table(
            {
                "by": _TEXT,
                "value": _TEXT,
                "documents": _COUNT,
                "topic_id": _COUNT,
                "share": _REAL,
                "low": _REAL,
                "high": _REAL,
            },
            public=True,
        ),
        "group_terms": Table(
            {
                "by": _TEXT,
                "value": _TEXT,
                "documents": _COUNT,
                "term_id": _COUNT,
                "term": _TEXT,
                "document_frequency": _COUNT,
                "z_score": _REAL,
            },
            public=True,
        ),
    },
    summary=("terms", "mentions", "acronyms_resolved", "acronyms_unresolved", "patients"),
)

_CHANGES = StageLayout(
    {
        "novelty": Table({"document_id": _TEXT, "novelty": _REAL}, sharded=True, public=True),
        "changes": Table(
            {
                "kind": _TEXT,
                "change": _TEXT,
                "name": _TEXT,
                "term_id": _COUNT,
                "topic_id": _COUNT,
                "documents": _COUNT,
                "before": _REAL,
                "after": _REAL,
                "z_score": _REAL,
            },
            public=True,
        ),
        "new_shares": Table({"topic_id": _COUNT, "new_share": _REAL}),
        # The terms of the run that an update began with.
        "earlier_terms": Table({"key": _TEXT}),
    },
    summary=("documents", "unusual", "earlier_shards", "earlier_topics"),
)

# In the order in which they are made. docs/inputs-and-outputs.md explains the public tables' columns.
LAYOUT = {
    "corpus": _CORPUS,
    "rules": _RULES,
    "text": _TOKENS,
    "screen": _SCREEN,
    "words": _WORDS,
    "lexicon": _LEXICON,
    "senses": _SENSES,
    "abbreviations": _ABBREVIATIONS,
    "dictionary": _DICTIONARY,
    "markup": _MARKUP,
    "qualify": _QUALIFY,
    "vocabulary": _VOCABULARY,
    "bags": _BAGS,
    "context": _CONTEXT,
    "vectors": _VECTORS,
    "topics": _TOPICS,
    "shares": _SHARES,
    "baseline": _BASELINE,
    "names": _NAMES,
    "present": _PRESENT,
    "changes": _CHANGES,
}
TABLES = {name: table for stage in LAYOUT.values() for name, table in stage.tables.items()}
STAGE_OF = {table: name for name, stage in LAYOUT.items() for table in stage.tables}
MODEL_STAGES = tuple(name for name, stage in LAYOUT.items() if stage.in_model)
TOPIC_STAGES = ("vocabulary", "bags", "context", "topics", "shares")
OPTIONAL_STAGES = ("vectors", "baseline", "changes")


def table_file(table: str, shard: int | None) -> str:
    return f"{table}.parquet" if shard is None else f"{table}-{shard:06}.parquet"


def conform(name: str, frame: Frame) -> Frame:
    """A frame with just the declared columns of a table, with their types. It fails if one is missing."""
    table = TABLES[name]
    declared = [pl.col(column).cast(kind) for column, kind in table.columns.items()]
    if table.further is None:
        return frame.select(declared)
    names = frame.collect_schema().names()
    kept = [column for column in names if column in table.columns or re.fullmatch(table.further, column, re.DOTALL)]
    return frame.with_columns(declared).select(kept)


def empty(name: str) -> pl.DataFrame:
    return pl.DataFrame(schema=TABLES[name].columns)

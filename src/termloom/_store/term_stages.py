"""The stages from the documents to their terms and flags."""

from __future__ import annotations

import polars as pl

from termloom._store.schema import BYTE, COUNT, FLAG, PLACE, REAL, TEXT, StageLayout, Table, leaving

CORPUS = StageLayout(
    {
        # The input's metadata follows these columns, as text; the date column holds dates.
        "documents": Table({"document_id": TEXT, "duplicate_of": TEXT}, sharded=True, further=".*"),
        "texts": Table({"document_id": TEXT, "text": TEXT}, sharded=True),
        # Only if markup was taken out of a `note_text`: what an offset from `start` to `end` gains in the user's cell.
        "shifts": Table({"document_id": TEXT, "start": pl.Int32(), "end": pl.Int32(), "shift": pl.Int32()}),
    },
    summary=(
        "documents",
        "distinct",
        "duplicates",
        "empty",
        "shards",
        "read_from",  # a digest of the files and the settings, if the input was only files
        "characters",  # that were read
        "sizes",  # each shard's documents
        "text_digests",  # by shard
        "may_be_empty",  # documents with no words are no mistake when a model is applied
        "inputs",  # the first few names of the paths that were given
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
        "numbered",  # the first and last of each range of ids that are only the numbers of rows
        "earlier_shards",  # in an update, the shards that hold the earlier run's documents
        "replaced",  # earlier documents, by a new one with their id
        "unchanged",  # new documents that the earlier run had already
        "withdrawn",  # documents that were withdrawn or superseded
    ),
)

RULES = StageLayout(
    {},
    summary=("cues", "sections", "screens_text"),
    in_model=True,
    leaves=leaving(rebuilt="cues", plain="sections screens_text"),
)

TOKENS = StageLayout(
    {
        # One row, with each array's bytes. A row for each token would be larger, and far slower to read.
        "tokens": Table(
            dict.fromkeys(("document", "gap", "type", "tag", "flags", "section"), pl.Binary()), sharded=True
        ),
        # `in_prose` counts uses outside headings and runs of capitals.
        "types": Table({"text": TEXT, "lemma": TEXT, "count": COUNT, "in_prose": COUNT}, sharded=True),
        "brackets": Table({"document": PLACE, "acronym": TEXT, "long_form": TEXT}, sharded=True),
        "headings": Table(
            {"document": PLACE, "first": PLACE, "start": PLACE, "end": PLACE, "heading": TEXT, "section": TEXT},
            sharded=True,
        ),
        # A row for each document. It is `counted` in statistics if it has words and repeats no other.
        "sizes": Table({"counted": FLAG, "words": COUNT, "foreign": FLAG}, sharded=True),
    },
    summary=("words", "sections", "not_english", "shard_keys"),
)

SCREEN = StageLayout(
    {
        # The stretches that an earlier document has word for word, in order.
        "passages": Table({"document": PLACE, "start": PLACE, "end": PLACE}, sharded=True),
        # Links, markup, placeholders and encoded attachments, in order.
        "noise": Table({"document": PLACE, "start": PLACE, "end": PLACE}, sharded=True),
        # The copied passages' part of the text stage's `types`.
        "copied_types": Table({"text": TEXT, "lemma": TEXT, "count": COUNT, "in_prose": COUNT}, sharded=True),
        # A row for each document.
        "copied_sizes": Table({"words": COUNT, "mostly": FLAG}, sharded=True),
    },
    summary=("words", "documents"),
    after=("text",),
)

WORDS = StageLayout(
    {
        "corrections": Table(
            {"lemma": TEXT, "base": TEXT, "reason": TEXT}, leaves=leaving(words="lemma base", plain="reason")
        ),
    },
    summary=("spelling_rules",),
    arrays=("boilerplate",),
    in_model=True,
    after=("screen",),
    leaves=leaving(rebuilt="boilerplate", plain="spelling_rules"),
)

LEXICON = StageLayout(
    {
        # An entry is `possible` if the documents have all its words. The others are synonyms of those.
        "relevant_entries": Table(
            {"entry": TEXT, "concept_id": TEXT, "concept_group": TEXT, "normalised": FLAG, "possible": FLAG}
        ),
    },
    after=("words",),
)

SENSES = StageLayout(
    {
        # _abbreviations/senses.py explains these columns.
        "senses": Table(
            dict.fromkeys(("acronym", "long_form", "words", "meanings", "type", "source", "evidence", "cues"), TEXT)
            | {"prior": REAL, "weight": REAL},
            leaves=leaving(rebuilt="acronym long_form words meanings type evidence cues", plain="source prior weight"),
        ),
        "profiles": Table({"key": pl.UInt64(), "weight": pl.Float32()}, leaves=leaving(rebuilt="key", plain="weight")),
    },
    summary=("glossary", "min_confidence", "min_frequency", "reads_definitions", "corrections"),
    in_model=True,
    after=("lexicon",),
    leaves=leaving(rebuilt="corrections", plain="glossary min_confidence min_frequency reads_definitions"),
)

_SENSE = dict.fromkeys(("acronym", "long_form", "words", "type", "source"), TEXT)
ABBREVIATIONS = StageLayout(
    {
        # Each use of a short form, with its sense. One that is `attached` to a number is only part of its token.
        "uses": Table(
            dict.fromkeys(("document", "first", "stop", "start", "end"), PLACE)
            | {"text": TEXT, "attached": FLAG, **_SENSE, "confidence": REAL},
            sharded=True,
        ),
        "sense_counts": Table(
            {"name": TEXT, **_SENSE, "evidence": TEXT, "suggestion": TEXT}
            | dict.fromkeys(("frequency", "document_frequency", "thousandths"), COUNT)
        ),
    },
    after=("text", "words", "senses"),
)

_PAIRS = {"key": TEXT, "other_key": TEXT, "score": REAL, "evidence": TEXT}  # possible synonyms
DICTIONARY = StageLayout(
    {
        # The terms as found, best first.
        "entries": Table(
            {
                "key": TEXT,
                "term": TEXT,
                "score": REAL,
                "c_value": REAL,
                "concept_id": TEXT,
                "concept_group": TEXT,
                "in_lexicon": FLAG,
                "kind": TEXT,
            },
            leaves=leaving(key="key", words="term", plain="score c_value concept_id concept_group in_lexicon kind"),
        ),
        # A term's own form comes first.
        "forms": Table(
            {"form": TEXT, "words": TEXT, "key": TEXT, "reason": TEXT},
            leaves=leaving(form="form", words="words", key="key", plain="reason"),
        ),
        "broader": Table(
            {"key": TEXT, "broader_key": TEXT, "relation": TEXT},
            leaves=leaving(key="key broader_key", plain="relation"),
        ),
        "alike_pairs": Table(_PAIRS, leaves=leaving(key="key other_key", plain="score evidence")),
        # The splits that undo a merge, and change nothing else.
        "unmerged": Table({"phrase": TEXT, "key": TEXT}, leaves=leaving(words="phrase", key="key")),
    },
    summary=("reads_long_forms",),  # whether a term is also marked inside abbreviations
    in_model=True,
    after=("abbreviations", "rules"),
    leaves=leaving(plain="reads_long_forms"),
)

SPANS = Table(
    dict.fromkeys(("document", "first", "stop", "start", "end"), PLACE)
    | {"key": TEXT, "sentence": PLACE, "section": BYTE, "longest": FLAG, "in_abbreviation": FLAG},
    sharded=True,
    stepwise=("first", "stop", "start", "end", "sentence"),
)
CONCEPTS = StageLayout(
    {
        # _concepts/marking.py explains `use`.
        "concept_spans": Table(
            dict.fromkeys(("document", "first", "stop", "start", "end"), PLACE)
            | {"concept": TEXT, "use": TEXT, "sentence": PLACE, "section": BYTE, "in_abbreviation": FLAG},
            sharded=True,
            stepwise=SPANS.stepwise,
        ),
    },
    after=("abbreviations", "rules"),
)

MARKUP = StageLayout(
    {
        "spans": SPANS,
        # _model/concepts.py explains these.
        "found_concepts": Table(dict.fromkeys(("key", "concept", "broader_concept", "other_thing"), TEXT)),
        "glossed_pairs": Table(_PAIRS),
        # A key's uses inside abbreviations have no `variant`.
        "found_variants": Table({"key": TEXT, "variant": TEXT, "frequency": COUNT, "reason": TEXT}),
    },
    after=("abbreviations", "screen", "concepts", "dictionary"),
)

VALUES = StageLayout(
    {
        # `concept` may be "age" or "sex". An `earlier` value began a change, and a `conditional` one follows "if".
        "value_spans": Table(
            dict.fromkeys(("document", "first", "stop", "start", "end", "subject_start", "subject_end"), PLACE)
            | dict.fromkeys(("attribute", "concept", "key", "comparator", "unit", "category"), TEXT)
            | {"number": REAL, "high": REAL, "earlier": FLAG, "conditional": FLAG, "section": BYTE},
            sharded=True,
        ),
    },
    after=("screen", "concepts", "markup"),
)

QUALIFY = StageLayout(
    {
        # The stretches of text in which a mention takes a flag. It must also end within one that is `closed`.
        "scopes": Table(
            {"document": PLACE, "start": PLACE, "end": PLACE, "flag": TEXT, "cue": TEXT, "closed": FLAG},
            sharded=True,
        ),
    },
    after=("abbreviations", "rules"),
)

INDEX = StageLayout(
    {
        # _query/index.py explains these. Only a large corpus has them, and `pairs` is cut by pair, not by document.
        "pairs": Table({"pair": COUNT, "steps": pl.List(pl.UInt32())}, sharded=True, stepwise=("pair",)),
        "pair_ranges": Table({"part": COUNT, "low": COUNT, "high": COUNT}),
        "written_words": Table({"word": TEXT, "first": COUNT, "last": COUNT, "documents": COUNT}),
    },
    after=("abbreviations", "rules"),
)

"""The stages that hold what users see, under their names."""

from __future__ import annotations

from termloom._settings.cues import FLAGS
from termloom._store.schema import COUNT, FLAG, REAL, TEXT, StageLayout, Table

NAMES = StageLayout(
    {
        # `written` is the term's name before any rename.
        "named_terms": Table(
            {
                "term_id": COUNT,
                "key": TEXT,
                "term": TEXT,
                "written": TEXT,
                "score": REAL,
                "c_value": REAL,
                "concept_id": TEXT,
                "concept_group": TEXT,
                "in_lexicon": FLAG,
                "kind": TEXT,
            }
        ),
        # The term that each key belongs to; a rejected one has no row. `merged` says that it joined another.
        # `added` has the words of a phrase that only an edit made a term.
        "members": Table({"key": TEXT, "term_id": COUNT, "written": TEXT, "merged": FLAG, "added": TEXT}),
        "hierarchy": Table({"term_id": COUNT, "broader_id": COUNT, "relation": TEXT}, public=True),
        "synonyms": Table({"term_id": COUNT, "other_id": COUNT, "score": REAL, "evidence": TEXT}, public=True),
        # Row i describes token id i. `term` is the token as users see it; `term_id` is null for a plain word.
        "vocabulary": Table(
            {
                "token": TEXT,
                "term": TEXT,
                "term_id": COUNT,
                "frequency": COUNT,
                "document_frequency": COUNT,
                "negated": FLAG,
            },
            public=True,
        ),
        "topics": Table(
            {
                "topic_id": COUNT,
                "label": TEXT,
                "share": REAL,
                "umass": REAL,
                "npmi": REAL,
                "stability": REAL,
                "flags": TEXT,
                "x": REAL,
                "y": REAL,
                "new_share": REAL,  # filled from `new_shares` as it is read
            },
            public=True,
        ),
        # The shown topic that each fitted one is part of. A hidden one has no row.
        "topic_map": Table({"fitted_id": COUNT, "topic_id": COUNT}),
        "topic_tree": Table({"node_id": COUNT, "parent_id": COUNT, "label": TEXT, "topic_id": COUNT}, public=True),
        "topic_terms": Table(
            {
                "topic_id": COUNT,
                "rank": COUNT,
                "term": TEXT,
                "token": TEXT,
                "weight": REAL,
                "frequency": REAL,
                "term_id": COUNT,
            },
            public=True,
        ),
        "token_topics": Table({"token": TEXT, "term_id": COUNT, "topic_id": COUNT, "share": REAL}, public=True),
    },
    # For an update: our own label for each fitted topic, and the fitted topic that each text in the edits meant.
    summary=("named_topics", "topic_labels", "topic_references"),
    in_model=True,
)

PRESENT = StageLayout(
    {
        "terms": Table(
            {
                "term_id": COUNT,
                "term": TEXT,
                "score": REAL,
                "c_value": REAL,
                "frequency": COUNT,
                "document_frequency": COUNT,
                "affirmed_frequency": COUNT,
                "negated_frequency": COUNT,
                "uncertain_frequency": COUNT,
                "concept_id": TEXT,
                "concept_group": TEXT,
                "in_lexicon": FLAG,
                "key": TEXT,
                "present_frequency": COUNT,
                "patient_frequency": COUNT,
                "present_patient_frequency": COUNT,
                "kind": TEXT,
            },
            public=True,
        ),
        "variants": Table(
            {"term_id": COUNT, "variant": TEXT, "frequency": COUNT, "document_frequency": COUNT, "reason": TEXT},
            public=True,
        ),
        "acronyms": Table(
            {
                "acronym": TEXT,
                "long_form": TEXT,
                "term_id": COUNT,
                "source": TEXT,
                "confidence": REAL,
                "frequency": COUNT,
                "document_frequency": COUNT,
                "evidence": TEXT,
                "suggestion": TEXT,
                "ambiguous": FLAG,
                "do_not_use": TEXT,
            },
            public=True,
        ),
        "acronym_mentions": Table(
            {
                "document_id": TEXT,
                "start": COUNT,
                "end": COUNT,
                "text": TEXT,
                "long_form": TEXT,
                "source": TEXT,
                "confidence": REAL,
            },
            sharded=True,
            public=True,
        ),
        "definitions": Table({"document_id": TEXT, "acronym": TEXT, "long_form": TEXT}, sharded=True, public=True),
        # In document order, then by start, longer first.
        "mentions": Table(
            {
                "document_id": TEXT,
                "start": COUNT,
                "end": COUNT,
                "term_id": COUNT,
                "text": TEXT,
                "negated": FLAG,
                "uncertain": FLAG,
                "longest": FLAG,
                **dict.fromkeys(FLAGS, FLAG),
                "cue": TEXT,
                "section": TEXT,
            },
            sharded=True,
            public=True,
        ),
        "sections": Table(
            {"document_id": TEXT, "start": COUNT, "end": COUNT, "heading": TEXT, "section": TEXT},
            sharded=True,
            public=True,
        ),
        # topic_1 … topic_K stand between these two columns.
        "document_topics": Table(
            {"document_id": TEXT, "no_known_tokens": FLAG}, sharded=True, public=True, further="topic_\\d+"
        ),
        "groups": Table({"by": TEXT, "value": TEXT, "documents": COUNT, "patients": COUNT}, public=True),
        "group_topics": Table(
            {
                "by": TEXT,
                "value": TEXT,
                "documents": COUNT,
                "topic_id": COUNT,
                "share": REAL,
                "low": REAL,
                "high": REAL,
            },
            public=True,
        ),
        "group_terms": Table(
            {
                "by": TEXT,
                "value": TEXT,
                "documents": COUNT,
                "term_id": COUNT,
                "term": TEXT,
                "document_frequency": COUNT,
                "z_score": REAL,
            },
            public=True,
        ),
    },
    summary=("terms", "mentions", "acronyms_resolved", "acronyms_unresolved", "patients"),
)

CHANGES = StageLayout(
    {
        "novelty": Table({"document_id": TEXT, "novelty": REAL}, sharded=True, public=True),
        "changes": Table(
            {
                "about": TEXT,
                "change": TEXT,
                "name": TEXT,
                "term_id": COUNT,
                "topic_id": COUNT,
                "documents": COUNT,
                "before": REAL,
                "after": REAL,
                "z_score": REAL,
            },
            public=True,
        ),
        "new_shares": Table({"topic_id": COUNT, "new_share": REAL}),
        # The terms of the run that an update began with.
        "earlier_terms": Table({"key": TEXT}),
    },
    summary=("documents", "unusual", "earlier_shards", "earlier_topics"),
)

"""The stages that edits change. All are small, and only `names` knows a term's name and rank."""

from __future__ import annotations

import polars as pl

from termloom._store.schema import COUNT, FLAG, REAL, TEXT, StageLayout, Table, leaving
from termloom._store.term_stages import SPANS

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
                "concept": TEXT,
                "broader_concept": TEXT,
            },
            leaves=leaving(
                term_id="term_id",
                key="key",
                name="term",
                plain="written score c_value concept_id concept_group in_lexicon kind concept broader_concept",
            ),
        ),
        # The term that each key belongs to; a rejected one has no row. `merged` says that it joined another.
        # `added` has the words of a phrase that only an edit made a term.
        "members": Table(
            {"key": TEXT, "term_id": COUNT, "written": TEXT, "merged": FLAG, "added": TEXT},
            leaves=leaving(key="key", term_id="term_id", plain="written merged added"),
        ),
        # The concept that a key's spans belong to, and those whose own spans inside them the user has `overruled`.
        "key_concepts": Table(
            {"key": TEXT, "concept": TEXT, "overruled": pl.List(TEXT)},
            leaves=leaving(key="key", plain="concept overruled"),
        ),
        "hierarchy": Table(
            {"term_id": COUNT, "broader_id": COUNT, "relation": TEXT},
            leaves=leaving(term_id="term_id broader_id", plain="relation"),
        ),
        "synonyms": Table(
            {"term_id": COUNT, "other_id": COUNT, "score": REAL, "evidence": TEXT},
            leaves=leaving(term_id="term_id other_id", plain="score evidence"),
        ),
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
            leaves=leaving(token="token", name="term", plain="term_id frequency document_frequency negated"),
        ),
        "topics": Table(
            {
                "topic_id": COUNT,
                "label": TEXT,
                "title": TEXT,
                "share": REAL,
                "umass": REAL,
                "npmi": REAL,
                "stability": REAL,
                "flags": TEXT,
                "x": REAL,
                "y": REAL,
                "new_share": REAL,  # filled from `new_shares` as it is read
            },
            leaves=leaving(rebuilt="label title", plain="topic_id share umass npmi stability flags x y new_share"),
        ),
        # The shown topic that each fitted one is part of. A hidden one has no row.
        "topic_map": Table({"fitted_id": COUNT, "topic_id": COUNT}, leaves=leaving(plain="fitted_id topic_id")),
        "topic_tree": Table(
            {"node_id": COUNT, "parent_id": COUNT, "label": TEXT, "topic_id": COUNT, "title": TEXT},
            leaves=leaving(rebuilt="node_id parent_id label topic_id title"),
        ),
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
            leaves=leaving(
                token="token", term_id="term_id", name="term", rebuilt="rank", plain="topic_id weight frequency"
            ),
        ),
        "token_topics": Table(
            {"token": TEXT, "term_id": COUNT, "topic_id": COUNT, "share": REAL},
            leaves=leaving(token="token", term_id="term_id", plain="topic_id share"),
        ),
    },
    # For an update: our own label for each fitted topic, and the fitted topic that each text in the edits meant.
    summary=("named_topics", "topic_labels", "topic_references"),
    in_model=True,
    after=("markup", "shares"),
    leaves=leaving(rebuilt="named_topics topic_labels topic_references"),
)

# Where the phrases stand that only an edit made terms.
ADDITIONS = StageLayout({"added_spans": SPANS}, after=("abbreviations", "rules"))

# A term goes by the key of its first member here.
COUNTS = StageLayout(
    {
        "term_counts": Table(
            {"key": TEXT}
            | dict.fromkeys(("frequency", "document_frequency", "affirmed_frequency", "negated_frequency"), COUNT)
            | dict.fromkeys(("uncertain_frequency", "present_frequency"), COUNT)
            | dict.fromkeys(("patient_frequency", "present_patient_frequency"), COUNT)
        ),
        "variant_counts": Table(
            {"key": TEXT, "variant": TEXT, "frequency": COUNT, "document_frequency": COUNT, "reason": TEXT}
        ),
        "acronym_counts": Table(
            {
                "acronym": TEXT,
                "long_form": TEXT,
                "key": TEXT,
                "source": TEXT,
                "confidence": REAL,
                "frequency": COUNT,
                "document_frequency": COUNT,
                "evidence": TEXT,
                "suggestion": TEXT,
                "ambiguous": FLAG,
                "do_not_use": TEXT,
            }
        ),
        # `group` is a row of the groups table.
        "group_counts": Table({"group": COUNT, "key": TEXT, "document_frequency": COUNT}),
        "distinctive_terms": Table(
            {"by": TEXT, "value": TEXT, "documents": COUNT, "key": TEXT, "document_frequency": COUNT, "z_score": REAL}
        ),
        # The members that were counted, so that after an edit only the terms that it changes need counting again.
        "counted_members": Table(
            {"key": TEXT, "term_id": COUNT, "merged": FLAG, "added": TEXT, "leader": TEXT, "name": TEXT}
        ),
    },
    summary=("terms", "mentions", "acronyms_resolved", "acronyms_unresolved", "patients", "counted_in"),
    after=("corpus", "markup", "qualify", "additions"),
)

CONCEPT_COUNTS = StageLayout(
    {
        # `frequency` and `denials` count a concept's own spans. The others take in all that is below it.
        "concepts": Table(
            dict.fromkeys(("concept", "name", "kind", "source_id", "broader"), TEXT)
            | dict.fromkeys(("frequency", "denials", "present_documents", "present_patients"), COUNT)
            | {"specific": FLAG}  # as _query/concept_levels.py explains
        ),
    },
    after=("corpus", "concepts", "markup", "qualify", "additions"),
)

GROUPS = StageLayout(
    {
        "groups": Table({"by": TEXT, "value": TEXT, "documents": COUNT, "patients": COUNT}),
        "group_topics": Table(
            {"by": TEXT, "value": TEXT, "documents": COUNT, "topic_id": COUNT, "share": REAL, "low": REAL, "high": REAL}
        ),
    },
    after=("corpus", "text", "shares"),
)

CHANGES = StageLayout(
    {
        "novelty": Table({"document_id": TEXT, "novelty": REAL}, sharded=True),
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
        ),
        "new_shares": Table({"topic_id": COUNT, "new_share": REAL}),
        # The terms of the run that an update began with.
        "earlier_terms": Table({"key": TEXT}),
    },
    summary=("documents", "unusual", "earlier_shards", "earlier_topics"),
    after=("corpus", "markup", "qualify", "shares", "names", "baseline"),
)

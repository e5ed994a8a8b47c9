"""The stages of the topic model."""

from __future__ import annotations

import polars as pl

from termloom._store.schema import COUNT, FLAG, PLACE, REAL, TEXT, StageLayout, Table, leaving

VOCABULARY = StageLayout(
    {
        # Row i describes token id i. It has a term's `key`, or else a `word`'s base; and perhaps a `concept`.
        "items": Table(
            {
                "token": TEXT,
                "term": TEXT,
                "key": TEXT,
                "word": TEXT,
                "negated": FLAG,
                "frequency": COUNT,
                "document_frequency": COUNT,
                "concept": TEXT,
                "noun": FLAG,  # in most of its uses
            },
            leaves=leaving(token="token", plain="term key word negated frequency document_frequency concept noun"),
        ),
        # The terms that may be tokens.
        "phrases": Table({"key": TEXT}, leaves=leaving(key="key")),
    },
    summary=(
        "size",
        "phrases",
        "dropped_commonest",
        "drop_negated",
        "content_words_only",
        "denials_apart",
        "extra_stop_words",
    ),
    in_model=True,
    after=("markup", "qualify"),
    leaves=leaving(
        rebuilt="size phrases extra_stop_words", plain="dropped_commonest drop_negated content_words_only denials_apart"
    ),
)

BAGS = StageLayout(
    {
        "bags": Table({"tokens": pl.List(pl.UInt32()), "copied": pl.List(FLAG)}, sharded=True),
        # The mentions of concepts that say what a document is about, in reading order.
        "subjects": Table({"document": PLACE, "concept": TEXT, "copied": FLAG}, sharded=True),
    },
    summary=("documents",),
    after=("markup", "qualify", "vocabulary"),
)

CONTEXT = StageLayout(
    {
        "links": Table(
            {"source": COUNT, "target": COUNT, "weight": REAL, "local_similarity": REAL, "global_similarity": REAL},
            leaves=leaving(token_id="source target", plain="weight local_similarity global_similarity"),
        ),
        "neighbours": Table(
            {
                "token": TEXT,
                "neighbour": TEXT,
                "weight": REAL,
                "local_similarity": REAL,
                "global_similarity": REAL,
            },
            leaves=leaving(token="token neighbour", plain="weight local_similarity global_similarity"),
        ),
    },
    summary=("embedding", "tokens_with_neighbours"),
    in_model=True,
    after=("bags",),
    leaves=leaving(rebuilt="tokens_with_neighbours", plain="embedding"),
)

VECTORS = StageLayout(
    {"document_vectors": Table({"vector": pl.List(pl.Float32())}, sharded=True)},
    summary=("shard_keys",),
)

TOPICS = StageLayout(
    {
        "quality": Table(
            {
                "topic_id": COUNT,
                "share": REAL,
                "umass": REAL,
                "npmi": REAL,
                "stability": REAL,
                "flags": TEXT,
                "x": REAL,
                "y": REAL,
                "place": pl.List(REAL),  # similar topics have similar vectors
            },
            leaves=leaving(plain="topic_id share umass npmi stability flags x y place"),
        ),
        "best_tokens": Table(
            {"topic_id": COUNT, "token": TEXT, "weight": REAL, "frequency": REAL},
            leaves=leaving(token="token", plain="topic_id weight frequency"),
        ),
        "token_counts": Table(
            {"id": COUNT, "topic_id": COUNT, "count": REAL}, leaves=leaving(token_id="id", plain="topic_id count")
        ),
        # The linear model of documents' leanings, if the fit had one. Row i has the features of token id i.
        "token_features": Table({"features": pl.List(pl.UInt32())}, leaves=leaving(plain="features"), by_token=True),
        # A row for each feature and then each `concept`, with its weight; then one for each of an encoder's
        # dimensions, with its mean.
        "guide": Table(
            {"from_encoder": FLAG, "concept": TEXT, "scale": pl.Float32(), "weights": pl.List(pl.Float32())},
            leaves=leaving(concept="concept", plain="from_encoder scale weights"),
        ),
        # What each topic could be called: a concept or a token, perhaps with another beside it. A concept is one
        # `among_others` if it covers only the topic's best documents.
        "title_choices": Table(
            {"topic_id": COUNT, "score": REAL, "among_others": FLAG}
            | dict.fromkeys(("concept", "token", "and_concept", "and_token"), TEXT),
            leaves=leaving(concept="concept and_concept", token="token and_token", plain="topic_id score among_others"),
        ),
        # The encoder's vector of a fixed sentence, if it read the documents.
        "probe": Table({"value": pl.Float32()}, leaves=leaving(plain="value")),
        "trace": Table({"iteration": COUNT, "log_likelihood": REAL}, leaves=leaving(plain="iteration log_likelihood")),
        # Empty unless the number of topics was chosen by comparison.
        "topic_choice": Table(
            {"topics": COUNT, "score": REAL, "chosen": FLAG}, leaves=leaving(plain="topics score chosen")
        ),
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
        "encoder_prompt",
        "blank_gets_prior",  # otherwise a document with no known tokens has shares of 0
    ),
    arrays=("phi", "alpha"),
    in_model=True,
    after=("context", "vectors"),
    leaves=leaving(
        rebuilt="phi themes",
        plain="alpha topics fitted_documents sampled umass npmi carried leaning encoder_is_folder encoder_prompt "
        "blank_gets_prior",
    ),
)

SHARES = StageLayout(
    {
        "mixtures": Table({"no_known_tokens": FLAG}, sharded=True, further="topic_\\d+"),
    },
    summary=("no_known_tokens",),
    after=("bags", "vectors", "topics"),
)

BASELINE = StageLayout(
    {
        # The fitted documents that have each word (by its hash), affirm each term, and are mainly about each topic.
        "word_documents": Table(
            {"word": pl.UInt64(), "documents": COUNT}, leaves=leaving(word_hash="word", plain="documents")
        ),
        "term_documents": Table({"key": TEXT, "documents": COUNT}, leaves=leaving(key="key", plain="documents")),
        "topic_documents": Table({"topic_id": COUNT, "documents": COUNT}, leaves=leaving(plain="topic_id documents")),
    },
    summary=("documents", "unknown_share"),
    in_model=True,
    after=("markup", "qualify", "shares"),
    leaves=leaving(plain="documents unknown_share"),
)

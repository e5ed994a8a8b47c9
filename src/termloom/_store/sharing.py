"""What may leave in a report without notes. Whatever is not listed here stays behind, a new column or figure too."""

SHARED_COLUMNS = {
    "terms": (
        "term_id",
        "key",
        "term",
        "written",
        "score",
        "c_value",
        "frequency",
        "document_frequency",
        "affirmed_frequency",
        "negated_frequency",
        "uncertain_frequency",
        "present_frequency",
        "patient_frequency",
        "present_patients",
        "concept_id",
        "concept_group",
        "in_lexicon",
    ),
    "variants": ("term_id", "variant", "frequency", "document_frequency", "reason"),
    "hierarchy": ("term_id", "broader_id", "relation"),
    "acronyms": (
        "acronym",
        "long_form",
        "term_id",
        "source",
        "confidence",
        "frequency",
        "document_frequency",
        "evidence",
    ),
    "vocabulary": ("token", "term", "term_id", "frequency", "document_frequency"),
    "topics": ("topic_id", "label", "share", "umass", "npmi", "stability", "flags", "x", "y"),
    "topic_terms": ("topic_id", "rank", "term", "token", "weight", "frequency", "term_id"),
    "token_topics": ("token", "term_id", "topic_id", "share"),
    "groups": ("by", "value", "documents", "patients"),
    "group_topics": ("by", "value", "documents", "topic_id", "share", "low", "high"),
    "group_terms": ("by", "value", "documents", "term_id", "term", "document_frequency", "z_score"),
}
# The titles of the summary's lines.
SHARED_SUMMARY = ("Documents", "Patients", "Sections", "Skipped", "Model", "Terms", "Acronyms", "Topics", "Tokens")

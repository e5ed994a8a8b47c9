"""All that a report's first view needs, and where the rest is."""

from __future__ import annotations

from typing import Any

import polars as pl

from termloom._english.lists import data_file
from termloom._query import Content, Result, index, marks, topic_layout
from termloom._query.periods import stray_periods
from termloom._report import catalogue, concepts
from termloom._report.chunks import INDEX_ROWS
from termloom._report.documents import Documents
from termloom._report.methods import methods

_LEADING_TERMS, _LEADING_TOKENS, _NAMING_DOCUMENTS = 20, 10, 15


def overview(result: Result, content: Content, documents: Documents | None) -> dict[str, Any]:
    """The page's `run`. `documents` has given its chunks, or is None for a report without text."""
    paragraph, references = methods(result, content.groups)
    changes = result.summary["changes"] if result.has("changes") else None
    has_tree = result.has("topic_tree") and _has_themes(result.table("topic_tree"))
    about_edits = [w for name, s in result.stages.items() if name != "corpus" for w in s.record["private_warnings"]]
    shown = {
        "kind": result.kind,
        "summary": content.summary,
        "warnings": content.warnings,
        "settings": content.settings,
        "edits": content.edits,
        "editWarnings": [warning for warning in content.warnings if warning in about_edits + result.own_warnings],
        "methods": paragraph,
        "references": references,
        "withText": documents is not None,
        "withTree": _has_themes(content.topic_tree),
        "treeWithheld": has_tree and not _has_themes(content.topic_tree),
        "newDocuments": changes and {name: changes[name] for name in ("documents", "unusual")},
        "terms": content.terms.height,
        "concepts": 0 if content.concepts is None else content.concepts.height,
        "leadingConcepts": {} if content.concepts is None else concepts.leading(content.concepts),
        "totals": {
            "documents": result.summary["corpus"]["documents"],
            "patients": result.summary["counts"]["patients"],
        },
        "synonyms": content.synonyms.height,
        "sizes": {"index": INDEX_ROWS, "terms": catalogue.TERMS_TOGETHER, "groups": catalogue.GROUPS_TOGETHER},
        "secondWords": index.SECOND_WORDS,
        "alternations": data_file("spelling")["alternations"],
        "bits": marks.BITS,
        "leadingTerms": content.terms.head(_LEADING_TERMS).to_dicts(),
        "topics": _topics(content, documents).to_dicts(),
        "map": {
            "wide": _map(content.topics, narrow=False),
            "narrow": _map(content.topics, narrow=True),
            "nameWidth": topic_layout.NAME_WIDTH,
        },
        "strayPeriods": stray_periods(content.groups),
        "groups": content.groups.with_row_index("group").to_dicts(),
        "documents": 0,
    }
    for name in ("trace", "topic_choice"):
        shown[name] = result.table(name).rows() if result.has(name) else []
    if documents:
        shown |= {
            "corpus": result.stages["corpus"].path.name,
            "documents": result.shards.starts[-1],
            "shardStarts": result.shards.starts[:-1],
            "sections": list(result.summary["text"]["sections"]),
        }
    return shown


def _has_themes(tree: pl.DataFrame) -> bool:
    return tree["topic_id"].null_count() > 1  # the root is no theme


def _map(topics: pl.DataFrame, narrow: bool) -> dict[str, Any]:
    height, discs = topic_layout.lay_out_topics(topics, narrow)
    return {
        "width": topic_layout.NARROW_WIDTH if narrow else topic_layout.WIDTH,
        "height": height,
        "caption": topic_layout.NARROW_CAPTION if narrow else topic_layout.CAPTION,
        "discs": discs.to_dicts(),
    }


def _topics(content: Content, documents: Documents | None) -> pl.DataFrame:
    leading = content.topic_terms.group_by("topic_id").agg(leading=pl.col("term").head(_LEADING_TOKENS))
    topics = content.topics.join(leading, on="topic_id", how="left", maintain_order="left")
    if documents:  # so that a topic's name can follow its documents
        best = documents.best.group_by("topic_id").agg(documents=pl.col("id").head(_NAMING_DOCUMENTS))
        topics = topics.join(best, on="topic_id", how="left", maintain_order="left")
    return topics.with_columns(pl.col("leading").fill_null([]))

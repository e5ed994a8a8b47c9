"""What is left of a report that holds no note text: only what several documents have in common."""

from __future__ import annotations

import polars as pl

from termloom._bags.vocabulary import denied
from termloom._english.words import lemma
from termloom._present.labels import label_topics
from termloom._report.content import Content
from termloom._settings.resolve import options
from termloom._store.result import Result
from termloom._store.sharing import SHARED_COLUMNS, SHARED_SUMMARY
from termloom._text.spelling import american

FEWEST_DOCUMENTS = 5
_COMMON = pl.col("document_frequency") >= FEWEST_DOCUMENTS


def shareable(result: Result, content: Content) -> Content:
    """The rows of `content` that enough documents share, with only the columns that may leave."""
    variants = content.variants.filter(_COMMON)
    terms = _named_by_common_variants(content.terms, variants)
    names = terms.select("term_id", safe="term")
    vocabulary = (
        _without_rare_long_forms(content).filter(_COMMON).join(names, on="term_id", how="left", maintain_order="left")
    )
    vocabulary = vocabulary.filter(pl.col("term_id").is_null() | pl.col("safe").is_not_null())
    vocabulary = vocabulary.with_columns(term=pl.coalesce(denied(pl.col("safe")), "term")).drop("safe")
    topic_terms = content.topic_terms.drop("term").join(vocabulary["token", "term"], on="token", maintain_order="left")
    group_terms = content.group_terms.filter(_COMMON).join(names, on="term_id", maintain_order="left")
    large = content.groups.filter(pl.col("documents") >= FEWEST_DOCUMENTS)
    spelled = pl.concat([variants["variant"], vocabulary["term"]]).str.to_lowercase().implode()
    known = pl.col("long_form").is_null() | pl.col("long_form").str.to_lowercase().is_in(spelled)
    given = content.topics.filter(pl.col("label").is_in(result.summary["names"]["named_topics"]))
    tables = {
        "terms": terms.with_columns(key=pl.col("term_id").cast(pl.String)),  # a key may spell out a rare long form
        "variants": variants,
        "hierarchy": content.hierarchy,
        "acronyms": content.acronyms.filter(_COMMON).with_columns(long_form=pl.when(known).then("long_form")),
        "vocabulary": vocabulary,
        "topics": label_topics(content.topics, topic_terms, dict(given["topic_id", "label"].rows())),
        "topic_terms": topic_terms,
        "token_topics": content.token_topics,
        "groups": large,
        "group_topics": content.group_topics.filter(pl.col("documents") >= FEWEST_DOCUMENTS),
        "group_terms": group_terms.with_columns(term="safe"),
    }
    shared_settings = {option.name for option in options() if not option.holds_names}
    return Content(
        summary=[row for row in content.summary if row[0] in SHARED_SUMMARY],
        warnings=result.stage_warnings,
        settings={name: value for name, value in content.settings.items() if name in shared_settings},
        edits={},
        **{name: table.select(SHARED_COLUMNS[name]) for name, table in tables.items()},
    )


def _without_rare_long_forms(content: Content) -> pl.DataFrame:
    """A word's token also counts its acronym. If that is what makes it common, it goes by the acronym."""

    def bases(words: pl.Series) -> pl.Series:
        return pl.Series([american(lemma(word)) for word in words], dtype=pl.String)

    senses = content.acronyms.drop_nulls("long_form")
    senses = senses.with_columns(base=bases(senses["long_form"]))
    uses = senses.group_by("base").agg(pl.col("acronym").first(), abbreviated=pl.col("document_frequency").sum())
    words = content.vocabulary["term"].str.split(" ").list.last()  # a denied word has "no" before it
    table = content.vocabulary.with_columns(base=bases(words))
    table = table.join(uses, on="base", how="left", maintain_order="left")
    rare = pl.col("term_id").is_null() & (pl.col("document_frequency") - pl.col("abbreviated") < FEWEST_DOCUMENTS)
    table = table.filter(~rare.fill_null(False) | (pl.col("abbreviated") >= FEWEST_DOCUMENTS))
    return table.with_columns(term=pl.when(rare).then(denied(pl.col("acronym"))).otherwise("term")).select(
        content.vocabulary.columns
    )


def _named_by_common_variants(terms: pl.DataFrame, variants: pl.DataFrame) -> pl.DataFrame:
    """A common term may go by a spelling that only one note has, such as the long form of its acronym."""
    spellings = variants.group_by("term_id").agg(
        common=pl.col("variant").first(), spellings=pl.col("variant").str.to_lowercase()
    )
    table = terms.join(spellings, on="term_id", maintain_order="left")
    written = (
        pl.when(pl.col("spellings").list.contains(pl.col("written").str.to_lowercase()))
        .then("written")
        .otherwise("common")
    )
    renamed = pl.col("term") != pl.col("written")
    return table.with_columns(term=pl.when(renamed).then("term").otherwise(written), written=written).drop(
        "common", "spellings"
    )

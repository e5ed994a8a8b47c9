"""What is left of a report that holds no note text: only what several people's notes have in common."""

from __future__ import annotations

import polars as pl

from termloom._query.content import Content
from termloom._query.floor import Floor, without_any
from termloom._query.labels import label_topics
from termloom._query.result import Result
from termloom._settings.resolve import options
from termloom._store.sharing import SHARED_COLUMNS, SHARED_SUMMARY
from termloom._topics.vocabulary import denied

FEWEST_DOCUMENTS = 5  # and patients, where they are known
_COMMON = pl.col("document_frequency") >= FEWEST_DOCUMENTS


def shareable(result: Result, content: Content) -> Content:
    """The rows of `content` that are common and look like no identifier, with only the columns that may leave."""
    floor = Floor(result, FEWEST_DOCUMENTS)
    variants = _clear(content.variants.filter(_COMMON), "variant", floor)
    variants = variants.with_columns(folded=pl.col("variant").str.to_lowercase())
    variants = variants.join(floor.variants(), on=["term_id", "folded"], how="semi", maintain_order="left")
    terms = _named_by_common_variants(content.terms, variants)
    names = terms.select("term_id", safe="term")
    vocabulary = _common_tokens(content.vocabulary, names, floor)
    topic_terms = content.topic_terms.drop("term").join(vocabulary["token", "term"], on="token", maintain_order="left")
    shown = terms["term_id"].implode()
    given = content.topics.filter(pl.col("label").is_in(result.summary["names"]["named_topics"]))
    tables = {
        "terms": terms.with_columns(key=pl.col("term_id").cast(pl.String)),  # a key may spell out a rare long form
        "variants": variants,
        "hierarchy": content.hierarchy.filter(pl.col("term_id").is_in(shown), pl.col("broader_id").is_in(shown)),
        "acronyms": _common_senses(content.acronyms, pl.concat([variants["variant"], vocabulary["term"]]), floor),
        "vocabulary": vocabulary,
        "topics": label_topics(content.topics, topic_terms, dict(given["topic_id", "label"].rows())),
        "topic_terms": topic_terms,
        "token_topics": content.token_topics.filter(pl.col("token").is_in(vocabulary["token"].implode())),
    } | _large_groups(content, names, floor)
    shared_settings = {option.name for option in options() if not option.holds_names}
    return Content(
        summary=[row for row in content.summary if row[0] in SHARED_SUMMARY],
        warnings=result.stage_warnings,
        settings={name: value for name, value in content.settings.items() if name in shared_settings},
        edits={},
        **{name: table.select(SHARED_COLUMNS[name]) for name, table in tables.items()},
    )


def _clear(table: pl.DataFrame, column: str, floor: Floor) -> pl.DataFrame:
    """The rows with no withheld word in a column."""
    return table.filter(without_any(table[column], floor.withheld_words))


def _common_tokens(vocabulary: pl.DataFrame, names: pl.DataFrame, floor: Floor) -> pl.DataFrame:
    """Common words, and the terms that have a `safe` name in `names`, under that."""
    table = vocabulary.filter(_COMMON).join(names, on="term_id", how="left", maintain_order="left")
    common_word = pl.col("term_id").is_null() & without_any(table["term"], floor.withheld_words)
    table = table.filter(common_word | pl.col("safe").is_not_null())
    return table.with_columns(term=pl.coalesce(denied(pl.col("safe")), "term"))


def _common_senses(acronyms: pl.DataFrame, spelled: pl.Series, floor: Floor) -> pl.DataFrame:
    """A common short form may have a long form that only one note gives. It must be ours, or among the `spelled`."""
    senses = _clear(acronyms.filter(_COMMON), "acronym", floor)
    long_form = pl.col("long_form")
    senses = senses.filter(long_form.is_null() | long_form.is_in(floor.long_forms["long_form"].implode()))
    known = (pl.col("source") == "glossary") | long_form.str.to_lowercase().is_in(spelled.str.to_lowercase().implode())
    return senses.with_columns(long_form=pl.when(known).then(long_form))


def _large_groups(content: Content, names: pl.DataFrame, floor: Floor) -> dict[str, pl.DataFrame]:
    """The three tables of groups."""
    groups, topics, terms = content.groups, content.group_topics, content.group_terms
    if groups.height:
        large, common = floor.groups()
        groups, topics = (
            one.join(large, on=large.columns, how="semi", maintain_order="left") for one in (groups, topics)
        )
        terms = terms.filter(_COMMON).join(common, on=common.columns, how="semi", maintain_order="left")
    terms = terms.join(names, on="term_id", maintain_order="left").with_columns(term="safe")
    return {"groups": groups, "group_topics": topics, "group_terms": terms}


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

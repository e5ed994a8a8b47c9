"""What is left of a report that holds no note text: only what several people's notes have in common."""

from __future__ import annotations

from collections.abc import Iterator

import polars as pl

from termloom._query.concepts import LIST_MARK, broader_keys
from termloom._query.content import TERMS_CONCEPTS, Content, read_content
from termloom._query.floor import CountedFloor, Floor
from termloom._query.groups import NO_VALUE
from termloom._query.labels import label_topics
from termloom._query.titles import choices_of_shown, title_topics, without_concepts, worded_choices
from termloom._settings.resolve import options
from termloom._store import empty
from termloom._store.sharing import SHARED_COLUMNS, SHARED_SUMMARY
from termloom._topics.vocabulary import denied


def shareable(floor: CountedFloor) -> Content:
    """The rows of a run's content that its floor allows, with only the columns that may leave."""
    result, content = floor.result, read_content(floor.result)
    tables = {name: getattr(content, name) for name in SHARED_COLUMNS} if floor.keeps_all else _allowed(content, floor)
    # A key may spell out a rare long form.
    tables["terms"] = tables["terms"].with_columns(key=pl.col("term_id").cast(pl.String))
    withheld = how_much_withheld(floor, tables["terms"].height, content.terms.height)
    shared_settings = {option.name for option in options() if not option.holds_names}
    return Content(
        summary=[*(row for row in content.summary if row[0] in SHARED_SUMMARY), ("Withheld", withheld)],
        warnings=result.stage_warnings,
        settings={name: value for name, value in content.settings.items() if name in shared_settings},
        edits={},
        **{name: table.select(SHARED_COLUMNS[name]) for name, table in tables.items() if table is not None},
    )


def how_much_withheld(floor: Floor, kept: int, terms: int) -> str:
    own = f" and {len(wording):,} of your own names, cues or senses" if (wording := withheld_wording(floor)) else ""
    return f"{terms - kept:,} of {terms:,} terms{own}, with a floor of {floor.least:,}"


def withheld_wording(floor: Floor) -> list[str]:
    """What the user wrote and may not leave: names of terms, topics and groups, cues, stop words and senses."""
    result, summary = floor.result, floor.result.summary
    own = [
        summary["names"]["named_topics"],
        result.edits.get("rename"),
        summary["rules"]["cues"],
        summary["senses"]["corrections"],
        summary.get("vocabulary", {}).get("extra_stop_words"),
        result.table("senses").filter(pl.col("source").is_in(["list", "edit"]))["long_form"].to_list(),
    ]
    if result.has("groups"):
        own.append(result.table("groups").filter(pl.col("value") != NO_VALUE, by="group")["value"].to_list())
    phrases = sorted(set(_phrases_in(own)))
    return [phrase for phrase, kept in zip(phrases, floor.harmless(phrases), strict=True) if not kept]


def _phrases_in(given: object) -> Iterator[str]:
    if isinstance(given, str):
        yield given
    elif isinstance(given, dict | list):
        for part in given.values() if isinstance(given, dict) else given:
            yield from _phrases_in(part)


def _allowed(content: Content, floor: CountedFloor) -> dict[str, pl.DataFrame]:
    """An applied run's topics answer to the notes that they were fitted on, and its terms to those and to its own."""
    terms, variants = _common_terms(content, floor)
    names = fitted_names = terms.select("term_id", safe="term")
    fitted = floor.fitted
    if fitted is not floor:
        fitted_names = _fitted_names(fitted)
        terms = terms.filter(pl.col("term_id").is_in(fitted_names["term_id"].implode()))
        names, variants = (one.join(terms, "term_id", "semi", maintain_order="left") for one in (names, variants))
    vocabulary = _common_tokens(content.vocabulary, fitted_names, fitted)
    topic_terms = content.topic_terms.drop("term").join(vocabulary["token", "term"], on="token", maintain_order="left")
    shown = terms["term_id"].implode()
    concepts = {}
    if content.concepts is not None:
        concepts["concepts"] = common = _common_concepts(content.concepts, floor)
        is_common = pl.col(TERMS_CONCEPTS).is_in(common["concept"].implode())
        terms = terms.with_columns(pl.when(is_common).then(pl.col(TERMS_CONCEPTS)))
    return (
        {
            "terms": terms,
            "variants": variants,
            "hierarchy": content.hierarchy.filter(pl.col("term_id").is_in(shown), pl.col("broader_id").is_in(shown)),
            "acronyms": _common_senses(content.acronyms, pl.concat([variants["variant"], vocabulary["term"]]), floor),
            "vocabulary": vocabulary,
            "topics": shared_topics(content.topics, topic_terms, _common_choices(fitted), fitted),
            "topic_terms": topic_terms,
            "token_topics": content.token_topics.filter(pl.col("token").is_in(vocabulary["token"].implode())),
        }
        | concepts
        | _large_groups(content, names, floor)
    )


def _common_concepts(concepts: pl.DataFrame, floor: CountedFloor) -> pl.DataFrame:
    """Their other names are the vocabulary's, and say nothing of the notes. Those that look like a person's go."""
    kept = floor.concepts.implode()
    common = concepts.filter(pl.col("concept").is_in(kept))
    names = common["other_names"].explode().drop_nulls().unique()
    plain = names.filter(Floor(floor.result, floor.least).harmless(names)).implode()
    broader = broader_keys().list.filter(pl.element().is_in(kept))
    return common.with_columns(
        broader.list.join(LIST_MARK).replace("", None), pl.col("other_names").list.filter(pl.element().is_in(plain))
    )


def shared_topics(topics: pl.DataFrame, topic_terms: pl.DataFrame, choices: pl.DataFrame, floor: Floor) -> pl.DataFrame:
    """`topics`, with labels and titles made of the `topic_terms`, title `choices` and user's names that may leave."""
    if topics.is_empty():
        return topics
    names, own = given_topic_names(floor), dict(topics["topic_id", "title"].rows())
    worded = worded_choices(choices_of_shown(choices, floor.result.table("topic_map")), topic_terms)
    return title_topics(label_topics(topics, topic_terms, names), worded, names, own)


def _common_choices(floor: Floor) -> pl.DataFrame:
    if not floor.result.has("topics"):
        return empty("title_choices")
    rejected = floor.result.model.items.drop_nulls("key").join(floor.result.model.members, on="key", how="anti")
    choices = without_concepts(floor.result.table("title_choices"), rejected["concept"])
    return choices.filter(floor.common_concepts(choices["concept"]) & floor.common_concepts(choices["and_concept"]))


def given_topic_names(floor: Floor) -> dict[int, str]:
    """By topic id, the names that the user gave and that may leave."""
    if not floor.result.has("topics"):
        return {}
    given = floor.result.stored("topics").filter(pl.col("label").is_in(floor.result.summary["names"]["named_topics"]))
    return dict(given.filter(floor.harmless(given["label"]))["topic_id", "label"].rows())


def _often(floor: Floor) -> pl.Expr:
    return pl.col("document_frequency") >= floor.least


def _common_terms(content: Content, floor: CountedFloor) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The terms and the variants."""
    variants = content.variants.filter(_often(floor))
    variants = variants.filter(floor.clear(variants["variant"]))
    variants = variants.with_columns(folded=pl.col("variant").str.to_lowercase())
    variants = variants.join(floor.variants(), on=["term_id", "folded"], how="semi", maintain_order="left")
    # A term that is only mentioned inside abbreviations has no variant, and so no rare spelling.
    unspelled = floor.term_ids.filter(~floor.term_ids.is_in(content.variants["term_id"].implode()))
    is_common = pl.col("term_id").is_in(pl.concat([variants["term_id"], unspelled]).implode())
    return _named_by_common_variants(_harmlessly_named(content.terms.filter(is_common), floor), variants), variants


def _harmlessly_named(terms: pl.DataFrame, floor: Floor) -> pl.DataFrame:
    """A term whose new name may not leave goes by its own words."""
    return terms.with_columns(term=terms["term"].zip_with(pl.Series(floor.harmless(terms["term"])), terms["written"]))


def _fitted_names(fitted: Floor) -> pl.DataFrame:
    """The `safe` name of each term that the fit allows."""
    if isinstance(fitted, CountedFloor):
        terms, _ = _common_terms(read_content(fitted.result), fitted)
    else:
        terms = _harmlessly_named(fitted.result.model.terms, fitted)
        terms = terms.filter(pl.col("term_id").is_in(fitted.term_ids.implode()))
    return terms.select("term_id", safe="term")


def _common_tokens(vocabulary: pl.DataFrame, names: pl.DataFrame, floor: Floor) -> pl.DataFrame:
    """Common words, and the terms that have a `safe` name in `names`, under that."""
    table = vocabulary.filter(_often(floor)).join(names, on="term_id", how="left", maintain_order="left")
    table = table.filter((pl.col("term_id").is_null() & floor.clear(table["term"])) | pl.col("safe").is_not_null())
    return table.with_columns(term=pl.coalesce(denied(pl.col("safe")), "term"))


def _common_senses(acronyms: pl.DataFrame, spelled: pl.Series, floor: Floor) -> pl.DataFrame:
    """A common short form may have a long form that only one note gives. It must be ours, or among the `spelled`."""
    senses = acronyms.filter(_often(floor), floor.clear(acronyms["acronym"]))
    long_form = pl.col("long_form")
    senses = senses.filter(long_form.is_null() | long_form.is_in(floor.long_forms.implode()))
    known = (pl.col("source") == "glossary") | long_form.str.to_lowercase().is_in(spelled.str.to_lowercase().implode())
    return senses.with_columns(long_form=pl.when(known).then(long_form))


def _large_groups(content: Content, names: pl.DataFrame, floor: CountedFloor) -> dict[str, pl.DataFrame]:
    """The three tables of groups. A group whose name may not leave goes by a number."""
    groups, topics, terms = content.groups, content.group_topics, content.group_terms
    if groups.height:
        large, common = floor.groups()
        groups, topics = (
            one.join(large, on=large.columns, how="semi", maintain_order="left") for one in (groups, topics)
        )
        terms = terms.filter(_often(floor)).join(common, on=common.columns, how="semi", maintain_order="left")
        values = groups.filter(pl.col("value") != NO_VALUE, by="group")["value"]
        numbered = {value: f"(group {n})" for n, value in enumerate(values.filter(~floor.harmless(values)), 1)}
        value = pl.when(by="group").then(pl.col("value").replace(numbered)).otherwise("value")
        groups, topics, terms = (one.with_columns(value=value) for one in (groups, topics, terms))
    terms = terms.join(names, on="term_id", maintain_order="left").with_columns(term="safe")
    return {"groups": groups, "group_topics": topics, "group_terms": terms}


def _named_by_common_variants(terms: pl.DataFrame, variants: pl.DataFrame) -> pl.DataFrame:
    """A common term may go by a spelling that only one note has, such as the long form of its acronym."""
    spellings = variants.group_by("term_id").agg(
        common=pl.col("variant").first(), spellings=pl.col("variant").str.to_lowercase()
    )
    table = terms.join(spellings, on="term_id", how="left", maintain_order="left")
    written = (
        pl.when(pl.col("spellings").list.contains(pl.col("written").str.to_lowercase()))
        .then("written")
        .otherwise(pl.coalesce("common", "written"))
    )
    renamed = pl.col("term") != pl.col("written")
    return table.with_columns(term=pl.when(renamed).then("term").otherwise(written), written=written).drop(
        "common", "spellings"
    )

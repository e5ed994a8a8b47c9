"""The steps by which a model annotates a shard. Each gives its tables, and may read those of the steps before it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from termloom._abbreviations.definitions import definitions_in
from termloom._concepts import NAMES_LACK, find_concepts, vocabulary
from termloom._model.concepts import IS_NAMED
from termloom._model.shard import Shard
from termloom._qualify.qualifiers import find_scopes
from termloom._qualify.scopes import is_negated
from termloom._terms.search import find_phrases
from termloom._text.analyse import analyse
from termloom._text.copies import in_passages
from termloom._text.counts import count_words, document_sizes
from termloom._text.noise import find_noise
from termloom._text.sections import with_sections
from termloom._text.spans import Spans
from termloom._text.tokens import BOILERPLATE, HEADING, count_in
from termloom._topics.bags import Bags
from termloom._topics.context.encoders import load_encoder
from termloom._topics.items import bags_of, items_of, listed_tokens
from termloom._topics.subjects import NOT_SUBJECTS, subject_bags
from termloom._values import find_values

if TYPE_CHECKING:
    from termloom._model.model import Model

Tables = dict[str, pl.DataFrame]
_SHARE_UNITS = 1_000_000  # finer digits say nothing, and would be most of the table's size on disk


def _tag(model: Model, shard: Shard) -> Tables:
    """Cut the texts into tokens, sentences and sections."""
    distinct = shard["documents"]["duplicate_of"].is_null().to_numpy()
    tokens, headings = with_sections(analyse(shard.texts, model.tagger), shard.texts, model.headings)
    return {
        "headings": headings,
        "tokens": tokens.frame(),
        "types": count_words(tokens.where(distinct[tokens.document])),
        "brackets": definitions_in(shard.texts),
        "sizes": document_sizes(tokens, distinct),
    }


def _find_noise(model: Model, shard: Shard) -> Tables:
    """Find links, markup and placeholders."""
    return {"noise": find_noise(shard.texts if model.rules["screens_text"] else [])}


def _resolve(model: Model, shard: Shard) -> Tables:
    """Give each use of a short form its sense."""
    return {"uses": model.resolver.resolve(shard.spelled, shard.texts, shard["brackets"], shard.odds)}


def _qualify(model: Model, shard: Shard) -> Tables:
    """Find the stretches of text that take each flag, whatever terms they hold."""
    abbreviated = Spans.of(shard["uses"].drop_nulls("long_form")).covers(len(shard.tagged))
    foreign, cues = shard["sizes"]["foreign"].to_numpy(), model.rules["cues"]
    drugs = vocabulary().name_drugs(shard.spelled.lemmas)[shard.tagged.type]
    return {"scopes": find_scopes(shard.tagged, shard.texts, shard["headings"], abbreviated, drugs, foreign, cues)}


def _mark_concepts(model: Model, shard: Shard) -> Tables:
    return {"concept_spans": find_concepts(shard.tokens)}


def _mark_terms(model: Model, shard: Shard) -> Tables:
    return {"spans": model.matcher.mark_up(shard.tokens)}


def _read_values(model: Model, shard: Shard) -> Tables:
    """Find the measurements, doses and ages, and what each is of."""
    tokens, terms = shard.tokens, shard["spans"].join(model.kinds, on="key", how="left", maintain_order="left")
    return {"value_spans": find_values(tokens, shard.texts, shard["concept_spans"], terms, shard.noise(tokens))}


def _mark_added_phrases(model: Model, shard: Shard) -> Tables:
    return {"added_spans": find_phrases(shard.tokens, model.added_phrases)}


def _fill_bags(model: Model, shard: Shard) -> Tables:
    """Write each document as the topic model's tokens, and list its subjects."""
    vocabulary = model.parts["vocabulary"]
    items, shard.counted_items = shard.counted_items, None
    if items is None:
        items = items_in(shard, vocabulary.read("phrases")["key"], vocabulary.summary)
    return {"bags": bags_of(items, model.items, len(shard.counted)), "subjects": _subjects(shard, vocabulary.summary)}


def _subjects(shard: Shard, rules: Mapping[str, Any]) -> pl.DataFrame:
    """The `document` and `concept` of each mention that says what its document is about, and whether it is `copied`."""
    if "concept_spans" not in shard:
        return pl.DataFrame(schema={"document": pl.Int32, "concept": pl.String, "copied": pl.Boolean})
    spans = shard["concept_spans"].filter(IS_NAMED)
    barred = _barred(shard, rules) | shard.tokens.flagged(HEADING | BOILERPLATE)
    kept = count_in(barred, spans["first"].to_numpy(), spans["stop"].to_numpy()) == 0
    for flag in NOT_SUBJECTS:
        flagged = in_passages(
            spans["document"].to_numpy(), spans["start"].to_numpy(), shard["scopes"].filter(flag=flag)
        )
        if flag == "negated":  # the "no" of "no appetite" is the concept's own
            flagged &= (spans["use"] != NAMES_LACK).to_numpy()
        kept &= ~flagged
    return spans.with_columns(copied=shard.copied(spans)).filter(kept).select("document", "concept", "copied")


def _barred(shard: Shard, rules: Mapping[str, Any]) -> np.ndarray:
    """For each token, whether it is noise or one of the user's extra stop words."""
    return listed_tokens(shard.tokens, frozenset(rules["extra_stop_words"])) | shard.noise(shard.tokens)


def items_in(shard: Shard, phrases: pl.Series, rules: Mapping[str, Any]) -> pl.DataFrame:
    """A shard's terms and words, each with whether it is `negated` and `copied`.

    Only the terms whose keys are among `phrases` stay whole. `rules` are as the vocabulary's summary keeps them.
    """
    spans = shard["spans"].filter(pl.col("key").is_in(phrases.implode()), ~pl.col("in_abbreviation"))
    items = items_of(shard.tokens, spans, rules["content_words_only"], _barred(shard, rules))
    items = items.with_columns(copied=shard.copied(items))
    if not (rules["drop_negated"] or rules["denials_apart"]):
        return items.with_columns(negated=False)
    items = items.with_columns(negated=is_negated(items, shard["scopes"]))
    if rules["drop_negated"]:
        return items.filter(~pl.col("negated"))
    return items.filter(~pl.col("negated") | pl.col("noun"))  # "no focal" and "no identified" name nothing


def _embed(model: Model, shard: Shard) -> Tables:
    """Give each document the sentence encoder's vector."""
    from threadpoolctl import threadpool_limits

    encoder, texts = load_encoder(str(model.encoder)), _prose(shard)
    # Fitted topics keep to the prompt that they were fitted with, which an older release did not give.
    prompt = (model.parts["topics"].summary["encoder_prompt"] or "") if "topics" in model.parts else encoder.prompt
    with threadpool_limits(1):  # how BLAS splits a sum must not depend on the machine's cores
        by_text = {text: encoder.document(prompt + text) for text in set(texts)}
    vectors = pl.Series("vector", np.array([by_text[text] for text in texts]))
    return {"document_vectors": vectors.arr.to_list().to_frame()}


def _prose(shard: Shard) -> list[str]:
    """Each document's text in the chosen sections, without its links, markup and the like."""
    tokens, kept = shard.tagged, shard.prose
    number = tokens.at(pl.DataFrame({"document": kept.document, "start": kept.start}))
    first, last = kept.runs(np.diff(number, prepend=-1) > 1)
    stretches: list[list[str]] = [[] for _ in shard.texts]
    for at in np.unique(first):
        stretches[kept.document[at]].append(shard.texts[kept.document[at]][kept.start[at] : kept.end[last[at]]])
    return [" ".join(some) for some in stretches]


def as_matrix(document_vectors: pl.DataFrame) -> np.ndarray:
    return document_vectors["vector"].explode().to_numpy().reshape(document_vectors.height, -1)


def _infer_shares(model: Model, shard: Shard) -> Tables:
    """Give each document its share of each fitted topic, in rows that sum to 1."""
    lists = shard["bags"]["tokens"]
    encoded = as_matrix(shard["document_vectors"]) if "document_vectors" in shard else None
    bags = Bags.from_lists(lists, model.items.height, subject_bags(shard["subjects"], len(lists)))
    shares = model.topics.shares(bags, encoded)
    units = np.round(shares.astype(np.float64) * _SHARE_UNITS)
    units[np.arange(len(units)), units.argmax(axis=1)] += _SHARE_UNITS - units.sum(axis=1)
    blank = lists.list.len().to_numpy() == 0
    if not model.parts["topics"].summary["blank_gets_prior"]:
        units[blank] = 0
    columns = {f"topic_{topic}": column / _SHARE_UNITS for topic, column in enumerate(units.T, 1)}
    return {"mixtures": pl.DataFrame(columns | {"no_known_tokens": blank})}


# In their order, each under the name of the stage in which a run keeps its tables.
STEPS: dict[str, Callable[[Model, Shard], Tables]] = {
    "text": _tag,
    "screen": _find_noise,
    "abbreviations": _resolve,
    "qualify": _qualify,
    "concepts": _mark_concepts,
    "markup": _mark_terms,
    "values": _read_values,
    "additions": _mark_added_phrases,
    "bags": _fill_bags,
    "vectors": _embed,
    "shares": _infer_shares,
}

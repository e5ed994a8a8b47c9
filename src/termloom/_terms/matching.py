"""Looking a dictionary's forms up in tokens."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import polars as pl

from termloom._english.lists import word_list
from termloom._text import tags
from termloom._text.phrases import PhraseIndex
from termloom._text.spans import Spans
from termloom._text.tokens import BOILERPLATE, HEADING, JOINED, SENTENCE_START, Tokens, count_in


class Matcher:
    def __init__(self, forms: pl.Series, keys: pl.Series) -> None:
        """Each of `forms` is some bases parted by spaces. `keys` says which term each stands for."""
        self._index = PhraseIndex([form.split(" ") for form in forms.to_list()])
        self._term_numbers = keys.rank("dense").to_numpy()
        self.keys = keys

    def find(self, tokens: Tokens) -> Spans:
        """Every match, nested ones too, valued by its form's row; by start, longer first."""
        spans = self._index.find(tokens.hashed(tokens.lemmas), tokens.flagged(SENTENCE_START))
        # "Non-small cell" holds no "small cell", nor "5-fluorouracil level" a "fluorouracil level".
        prefix = tokens.among(word_list("grammar.reversing_prefixes")) | tokens.written(str.isdigit)
        bound = tokens.before(prefix) & tokens.flagged(JOINED)
        # "We will dress the wound" mentions no dress.
        no_noun = tokens.tagged(tags.VB, tags.VBD, tags.MD, tags.IN, tags.DT, tags.PRP) & ~tokens.written(str.isupper)
        # But an item of a list has neither subject nor object: "no murmurs, rubs or gallops".
        joint = tokens.among({",", "or", "nor", "no"})
        no_noun &= ~(tokens.tagged(tags.VB) & tokens.before(joint) & tokens.after(joint | tokens.among({".", ";"})))
        lone_word = spans.stop - spans.first == 1
        spans = spans.where(~bound[spans.first] & ~(lone_word & no_noun[spans.first]))
        spans = spans.where(np.argsort((spans.first << 32) - spans.stop, kind="stable"))
        # "Knee joint" and the "knee" in it may be one term, by a lexicon: that is one mention.
        return spans.where(~spans._replace(value=self._term_numbers[spans.value]).repeated())

    def count(self, tokens: Tokens) -> pl.DataFrame:
        """By `key`: its `frequency` and `document_frequency`, and its matches in `headings` and in the `body`."""
        spans = self.find(tokens)
        heading = count_in(tokens.flagged(HEADING), spans.first, spans.stop) > 0
        boilerplate = count_in(tokens.flagged(BOILERPLATE), spans.first, spans.stop) > 0
        found = pl.DataFrame(
            {
                "key": self.keys.gather(spans.value),
                "document": tokens.document[spans.first],
                "headings": heading,
                "body": ~heading & ~boilerplate,
            }
        )
        return found.group_by("key").agg(
            pl.col("headings", "body").sum(), frequency=pl.len(), document_frequency=pl.col("document").n_unique()
        )

    def mark_up(self, tokens: Tokens, texts: Sequence[str]) -> pl.DataFrame:
        """The matches as `describe_spans` gives them, with each one's `key` and the row of its `form`."""
        spans = self.find(tokens)
        return describe_spans(tokens, spans, texts).with_columns(key=self.keys.gather(spans.value), form=spans.value)


def describe_spans(tokens: Tokens, spans: Spans, texts: Sequence[str]) -> pl.DataFrame:
    """Bare mentions: `document`, tokens `first` to `stop`, offsets `start` to `end`, and more.

    The others are `text`, the numbers of its `sentence` and `section`, and whether it is the `longest`.
    """
    mentions = pl.DataFrame(
        {
            "document": tokens.document[spans.first],
            "first": spans.first.astype(np.int32),
            "stop": spans.stop.astype(np.int32),
            "start": tokens.start[spans.first],
            "end": tokens.end[spans.stop - 1],
            "sentence": tokens.sentence[spans.first],
            "section": tokens.section[spans.first],
            "longest": spans.longest(),
        }
    )
    return with_text(mentions, texts)


def with_text(mentions: pl.DataFrame, texts: Sequence[str]) -> pl.DataFrame:
    """Add the `text` that stands from each row's `start` to its `end` in its `document`."""
    places = zip(*(mentions[name].to_list() for name in ("document", "start", "end")), strict=True)
    return mentions.with_columns(
        text=pl.Series([texts[number][start:end] for number, start, end in places], dtype=pl.String)
    )

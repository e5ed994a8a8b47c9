"""Looking a dictionary's forms up in tokens."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import polars as pl

from termloom._abbreviations.names import spelled_out
from termloom._english.lists import word_list
from termloom._text import tags
from termloom._text.phrases import PhraseIndex
from termloom._text.spans import Spans, expand
from termloom._text.tokens import ABBREVIATION, BOILERPLATE, HEADING, JOINED, SENTENCE_START, Tokens, count_in


class Matcher:
    def __init__(
        self, forms: pl.Series, keys: pl.Series, words: pl.Series | None = None, hyphenated: Sequence[str] = ()
    ) -> None:
        """Each of `forms` is some bases parted by spaces. `keys` says which term each stands for.

        Given each form's `words`, with its abbreviations spelled out, `mark_up` also looks inside long forms. The
        terms with `hyphenated` keys need their first hyphen: "no-reflow" is a name, but "no reflow" a denial.
        """
        self._index = PhraseIndex([form.split(" ") for form in forms.to_list()])
        self._term_numbers = keys.rank("dense").to_numpy()
        self._row_of_words = (
            {} if words is None else dict(zip(words.reverse(), reversed(range(len(keys))), strict=True))
        )
        self._needs_hyphen = keys.is_in(hyphenated).to_numpy()
        self.keys = keys

    def find(self, tokens: Tokens) -> Spans:
        """Every match, nested ones too, valued by its form's row; by start, longer first."""
        spans = self._index.find(tokens.hashed(tokens.lemmas), tokens.flagged(SENTENCE_START))
        # "Non-small cell" holds no "small cell", nor "5-fluorouracil level" a "fluorouracil level".
        prefix = tokens.among(word_list("grammar.reversing_prefixes")) | tokens.written(str.isdigit)
        bound = tokens.before(prefix) & tokens.flagged(JOINED)
        no_noun = cannot_be_nouns(tokens)
        lone_word = spans.stop - spans.first == 1
        unjoined = self._needs_hyphen[spans.value] & ~lone_word & ~tokens.after(tokens.flagged(JOINED))[spans.first]
        spans = spans.where(~bound[spans.first] & ~(lone_word & no_noun[spans.first]) & ~unjoined)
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

    def mark_up(self, tokens: Tokens) -> pl.DataFrame:
        """The matches as `describe_spans` gives them, in reading order, with each one's `key` and its `form`'s row."""
        found = self.find(tokens)
        both = Spans.joined([found, self._inside_long_forms(tokens)])
        inside = np.arange(len(both.first)) >= len(found.first)
        order = np.argsort((both.first << 32) - both.stop, kind="stable")
        order = order[~both._replace(value=self._term_numbers[both.value]).where(order).repeated()]
        spans = both.where(order)
        described = describe_spans(tokens, spans, inside[order])
        return in_reading_order([described.with_columns(key=self.keys.gather(spans.value), form=spans.value)])

    def _inside_long_forms(self, tokens: Tokens) -> Spans:
        """A note with CHF mentions heart failure, just as one that spells it out does."""
        at = np.flatnonzero(tokens.flagged(ABBREVIATION) & tokens.tagged(*tags.NOUNS) & bool(self._row_of_words))
        types, of_use = np.unique(tokens.type[at], return_inverse=True)
        rows = [self._rows_within(spelled_out([tokens.lemmas[number]])) for number in types.tolist()]
        sizes = np.array(list(map(len, rows)), np.int64)
        use, place = expand((np.cumsum(sizes) - sizes)[of_use], sizes[of_use])
        return Spans(at[use], at[use] + 1, np.array([row for some in rows for row in some], np.int64)[place])

    def _rows_within(self, words: list[str]) -> list[int]:
        """The forms that are a part of a long form, longer first."""
        parts = (
            " ".join(words[start : start + size])
            for size in range(len(words) - 1, 0, -1)
            for start in range(len(words) - size + 1)
            if not is_ruled_out(words[:start])
        )
        return [self._row_of_words[part] for part in parts if part in self._row_of_words]


def cannot_be_nouns(tokens: Tokens) -> np.ndarray:
    """The tokens that are no mention on their own: "We will dress the wound" mentions no dress."""
    no_noun = tokens.tagged(tags.VB, tags.VBD, tags.MD, tags.IN, tags.DT, tags.PRP) & ~tokens.written(str.isupper)
    # But an item of a list has neither subject nor object: "no murmurs, rubs or gallops".
    joint = tokens.among({",", "or", "nor", "no"})
    return no_noun & ~(tokens.tagged(tags.VB) & tokens.before(joint) & tokens.after(joint | tokens.among({".", ";"})))


def is_ruled_out(before: Sequence[str]) -> bool:
    """Whether the earlier words of a long form deny what follows: "no acute distress", "non-insulin-dependent"."""
    denying = word_list("abbreviations.negations") | {"without"}
    return bool(before) and (before[-1] in word_list("grammar.reversing_prefixes") or not denying.isdisjoint(before))


def describe_spans(tokens: Tokens, spans: Spans, in_abbreviation: np.ndarray) -> pl.DataFrame:
    """A row for each span: `document`, tokens `first` to `stop`, offsets `start` to `end`, and more.

    The others are the numbers of its `sentence` and `section`, and whether it is the `longest` and `in_abbreviation`.
    """
    longest = ~in_abbreviation
    longest[~in_abbreviation] = spans.where(~in_abbreviation).longest()
    return pl.DataFrame(
        {
            "document": tokens.document[spans.first],
            "first": spans.first.astype(np.int32),
            "stop": spans.stop.astype(np.int32),
            "start": tokens.start[spans.first],
            "end": tokens.end[spans.stop - 1],
            "sentence": tokens.sentence[spans.first],
            "section": tokens.section[spans.first],
            "longest": longest,
            "in_abbreviation": in_abbreviation,
        }
    )


def in_reading_order(parts: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """Spans by start, longer first. At one place an abbreviation's own term comes last, after those inside it."""
    spans = pl.concat(parts, how="diagonal_relaxed")
    order = pl.col("first").cast(pl.Int64) * 2**32 - 2 * pl.col("stop").cast(pl.Int64) - pl.col("in_abbreviation")
    return spans.sort(order, maintain_order=True)


def with_text(mentions: pl.DataFrame, texts: Sequence[str]) -> pl.DataFrame:
    """Add the `text` that stands from each row's `start` to its `end` in its `document`."""
    places = zip(*(mentions[name].to_list() for name in ("document", "start", "end")), strict=True)
    return mentions.with_columns(
        text=pl.Series([texts[number][start:end] for number, start, end in places], dtype=pl.String)
    )

"""Each token's role in its clause, as far as the scope of a cue depends on it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from termloom._english.lists import word_list
from termloom._text import layout, tags
from termloom._text.cues import grammar_phrases, grammar_words
from termloom._text.tokens import HEADING, JOINED, LINE_START, SENTENCE_START, Tokens, opens_with_digit

(
    WORD,  # a noun, or anything else that can be part of a noun phrase
    CARRIER,  # "evidence", "signs"
    CHANGE,  # "relief", "increase"
    AFFIRMING,  # "normal", "mild"
    DEFINITE,  # "the", "her"
    ADVERB,
    MARK,  # punctuation with no role of its own
    COMMA,
    AND,
    OR,
    OPEN,
    CLOSE,
    COLON,
    BULLET,
    OF,
    PREPOSITION,
    LINK,  # "consistent with"
    REASON,  # "due to"
    THAT,
    SUBJECT,
    VERB,  # a finite one
    END,  # "but", "which"
) = range(22)
FURTHEST = 150  # tokens. It keeps the time linear in text that has no sentence ends.
NOUNS = frozenset((WORD, CARRIER, CHANGE))
NOMINAL = NOUNS | {AFFIRMING}


@dataclass(frozen=True)
class Clauses:
    """A batch of tokens as plain sequences, which rules walk a token at a time."""

    roles: bytes
    words: list[str]  # folded
    starts: bytes  # opens a sentence. There is one more, which is true, after the last token.
    tokens: Tokens
    texts: Sequence[str]
    opens_line: bytes
    in_heading: bytes
    is_verb: bytes  # finite or not

    def role(self, at: int) -> int:
        """The role of the token that follows another: END if it is in the next sentence."""
        return END if at >= len(self.roles) or self.starts[at] else self.roles[at]

    def role_before(self, at: int) -> int:
        return END if self.starts[at] else self.roles[at - 1]

    def is_capitalised(self, at: int) -> bool:
        return self.tokens.texts[self.tokens.type[at]][0].isupper()

    def opens_block(self, at: int) -> bool:
        return layout.opens_block(self.tokens, self.texts, at)

    def indent(self, at: int) -> int:
        return len(layout.gap_before(self.tokens, self.texts, at).rpartition("\n")[2]) if self.opens_line[at] else 0

    def sentence(self, first: int, stop: int) -> range:
        """The sentence around some tokens, or as much of it as a cue can reach."""
        low, high = max(first - FURTHEST, 0), min(stop + FURTHEST, len(self.roles))
        end = self.starts.find(1, stop, high)
        return range(max(self.starts.rfind(1, low, first + 1), low), high if end < 0 else end)

    def has(self, name: str, tokens: range) -> bool:
        """Whether one of the tokens is in a list of the grammar."""
        return not grammar_words(name).isdisjoint(self.words[tokens.start : tokens.stop])

    def same_document(self, at: int, other: int) -> bool:
        return 0 <= other < len(self.roles) and self.tokens.document[at] == self.tokens.document[other]


def read_clauses(tokens: Tokens, texts: Sequence[str], hashes: np.ndarray) -> Clauses:
    """`hashes` comes from `cue_hashes`. A later role below replaces an earlier one."""

    def listed(name: str) -> np.ndarray:
        return tokens.among(grammar_words(name))

    def phrases(name: str) -> np.ndarray:
        return grammar_phrases(name).find(hashes, tokens).covers(len(tokens))

    compound = tokens.flagged(JOINED) | tokens.after(tokens.flagged(JOINED))
    slash = tokens.among({"/"})
    letter = tokens.written(lambda text: len(text) == 1)
    in_shorthand = letter & (tokens.before(slash) | tokens.after(slash))  # the letters of "h/a" or "n/v"
    graded = tokens.tagged(tags.JJ) | listed("affirming")
    in_range = tokens.among({"to"}) & tokens.before(graded) & tokens.after(graded)  # "moderate to large"
    rules = [
        (MARK, tokens.written(lambda text: not text[0].isalnum() and text[0] not in "'’")),
        (ADVERB, tokens.tagged(tags.RB)),
        (PREPOSITION, tokens.tagged(tags.IN, tags.TO) & tokens.commoner_than(4.5) | tokens.among({"@"})),
        (OF, tokens.among({"of"})),
        (CARRIER, listed("carriers")),
        (CHANGE, listed("changes")),
        (AFFIRMING, listed("affirming")),
        (DEFINITE, listed("definite")),
        (COMMA, tokens.among({","})),
        (AND, tokens.among({"and", "&"})),
        (OR, tokens.among({"or", "nor"}) | (slash & ~tokens.before(letter) & ~tokens.before(_numbers(tokens)))),
        (OPEN, tokens.among({"(", "["})),
        (CLOSE, tokens.among({")", "]"})),
        (COLON, tokens.among({":", "="}) & ~(tokens.before(_numbers(tokens)) & tokens.after(_numbers(tokens)))),
        (THAT, tokens.among({"that"})),
        (SUBJECT, listed("subjects") & ~tokens.after(tokens.among({"'s"}))),
        (VERB, listed("verbs") & ~_is_noun_too(tokens) | _verbs_with_objects(tokens)),
        (WORD, compound | in_shorthand | in_range),
        (END, phrases("ends") & ~compound),
        (REASON, phrases("reasons")),
        (LINK, phrases("links") & ~compound),
        (BULLET, _bullets(tokens) | layout.boxes(tokens).covers(len(tokens))),
        (MARK, layout.page_lines(tokens).covers(len(tokens))),
    ]
    roles = np.full(len(tokens), WORD, np.uint8)
    for role, chosen in rules:
        roles[chosen] = role
    return Clauses(
        roles.tobytes(),
        np.array(tokens.words, object)[tokens.type].tolist(),
        np.append(tokens.flagged(SENTENCE_START), True).tobytes(),
        tokens,
        texts,
        tokens.flagged(LINE_START).tobytes(),
        tokens.flagged(HEADING).tobytes(),
        tokens.tagged(*tags.VERBS).tobytes(),
    )


def _numbers(tokens: Tokens) -> np.ndarray:
    return tokens.written(opens_with_digit)


def _is_noun_too(tokens: Tokens) -> np.ndarray:
    """The "reports" of "no reports of pain"."""
    return tokens.among(grammar_words("carriers")) & tokens.after(tokens.among({"of"}))


def _verbs_with_objects(tokens: Tokens) -> np.ndarray:
    """Any verb between a noun and an article: "the scan without contrast confirmed a bleed"."""
    subject = tokens.before(tokens.tagged(*tags.NOUNS, tags.PRP))
    return tokens.tagged(tags.VB, tags.VBD) & subject & tokens.after(tokens.tagged(tags.DT, tags.PRP))


def _bullets(tokens: Tokens) -> np.ndarray:
    """The marks that open an item of a list: "-", or the "1" and "." of "1."."""
    opens = tokens.flagged(LINE_START | SENTENCE_START) | tokens.before(tokens.among({",", ":"}))
    closer = tokens.among({".", ")"})
    number = opens & tokens.written(lambda text: text.isdigit() and len(text) < 3) & tokens.after(closer)
    return (tokens.flagged(LINE_START) & tokens.among(word_list("layout.bullets"))) | number | tokens.before(number)

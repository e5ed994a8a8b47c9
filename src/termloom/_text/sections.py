"""Each heading of a note, with the extent and kind of its section."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import numpy as np
import polars as pl

from termloom._english.lists import word_list
from termloom._settings.cues import SECTION_KINDS
from termloom._text.headings import PART, Headings, heading_words
from termloom._text.layout import opens_block
from termloom._text.spans import Spans
from termloom._text.tokens import (
    CELL_START,
    HEADING,
    LINE_START,
    SENTENCE_START,
    Tokens,
    opens_with_digit,
    opens_with_letter,
)

_LONGEST_HEADING = 9  # tokens
_LONGEST_TITLE_LINE = 100  # tokens, most of which are marks
_CONTENT_JUDGED = 120  # characters after a subheading
# These are often laid out under subheadings of their writer's own: organs, vessels, a list of problems.
_SUBDIVIDED = ("examination", "systems", "results", "procedure", "assessment", "plan", "course")
# These give a flag to all that they hold, so they must not run on into the rest of the note.
_FLAGGING = ("past", "family", "allergies")
_SCHEMA = {"document": pl.Int32, "first": pl.Int64, "body": pl.Int64, "heading": pl.String, "section": pl.String}


@dataclass
class _Heading:
    first: int  # token
    body: int  # the token after it
    text: str | None
    kind: str | None  # None if we do not know it; perhaps PART
    shorthand: bool = False
    has_colon: bool = True


def with_sections(tokens: Tokens, texts: Sequence[str], headings: Headings) -> tuple[Tokens, pl.DataFrame]:
    """The tokens with their sections; and a row for each section: `document`, `start`, `end`, `heading`, `section`."""
    finder = _Finder(tokens, texts, headings)
    found = {heading.first: heading for heading in finder.candidates()}
    rows = []
    for document, firsts in groupby(sorted(found), key=lambda first: tokens.document[first]):
        sections = finder.sections([found[first] for first in firsts])
        rows += [(document, one.first, one.body, one.text, one.kind) for one in sections]
    table = pl.DataFrame(rows, _SCHEMA, orient="row")

    first, body = table["first"].to_numpy(), table["body"].to_numpy()
    opens, kinds = np.zeros(len(tokens), bool), np.zeros(len(tokens), np.uint8)
    opens[first] = True
    kinds[first] = [SECTION_KINDS.index(kind) + 1 for kind in table["section"]]
    run_first, run_stop = tokens.run_bounds(opens)
    tokens = replace(tokens, section=np.repeat(kinds[run_first], run_stop - run_first)).with_flag(SENTENCE_START, opens)
    tokens = tokens.with_flag(HEADING, Spans(first, body, first).covers(len(tokens)))
    return tokens, table.with_columns(start=tokens.start[first], end=tokens.end[run_stop[opens[run_first]] - 1])


def section_names(numbers: pl.Series) -> pl.Series:
    """The kinds that tokens' section numbers stand for; null before the first heading."""
    return pl.Series(numbers.name, [None, *SECTION_KINDS], pl.String).gather(numbers)


def in_sections(tokens: Tokens, kinds: Sequence[str]) -> np.ndarray:
    return np.array([False, *(kind in kinds for kind in SECTION_KINDS)]).take(tokens.section)


def only_sections(tokens: Tokens, kinds: Sequence[str]) -> Tokens:
    """The tokens in some kinds of section; or all, if none is named."""
    return tokens.where(in_sections(tokens, kinds)) if kinds else tokens


class _Finder:
    def __init__(self, tokens: Tokens, texts: Sequence[str], headings: Headings) -> None:
        self._tokens, self._texts, self._headings = tokens, texts, headings
        self._word = tokens.written(opens_with_letter)
        self._line_start, self._sentence_start = tokens.flagged(LINE_START), tokens.flagged(SENTENCE_START)
        self._cell_start, self._bar = tokens.flagged(CELL_START), tokens.among({"|"})
        self._bullet = tokens.among(word_list("layout.bullets")) | tokens.written(opens_with_digit)
        self._colon = tokens.among({":"})
        # Where line breaks became commas, a heading follows ".,".
        self._opens = self._line_start | self._sentence_start | tokens.before(self._sentence_start & ~self._word)
        inside = self._word | tokens.among({"/", "&", "'s"})
        self._run_first, self._run_last = tokens.runs(self._opens | ~inside | ~tokens.before(inside))

    def candidates(self) -> Iterator[_Heading]:
        """Of two at one place, the later is the better."""
        yield from self._shorthand()
        yield from self._titles()
        yield from self._labels()
        yield from self._columns()

    def _text(self, first: int, stop: int) -> str:
        tokens = self._tokens
        return self._texts[tokens.document[first]][tokens.start[first] : tokens.end[stop - 1]]

    def _labels(self) -> Iterator[_Heading]:
        """Headings before a colon."""
        tokens = self._tokens
        lasts = np.flatnonzero(self._word & tokens.after(self._colon))
        for last, run_first in zip(lasts.tolist(), self._run_first[lasts].tolist(), strict=True):
            if heading := self._label(run_first, last + 1):
                yield heading

    def _label(self, run_first: int, stop: int) -> _Heading | None:
        for first in range(max(run_first, stop - _LONGEST_HEADING), stop):
            text = self._text(first, stop)
            kind, whole = self._headings.read(text)
            shorthand = text.lower() in self._headings.shorthand
            # A heading may also end a run of words, where a line break was lost: "no fever PMH:".
            stands_out = first == run_first or shorthand or (text[0].isupper() and kind != PART and len(text) > 3)
            if whole and self._word[first] and stands_out:
                return _Heading(first, stop, text, kind, shorthand)
        text = self._text(run_first, stop)
        if self._opens[run_first] and stop - run_first <= _LONGEST_HEADING and (text.isupper() or text.istitle()):
            return _Heading(run_first, stop, text, self._headings.read(text).kind if text.isupper() else None)
        return None

    def _titles(self) -> Iterator[_Heading]:
        """Known headings with no colon: alone on their line, or before a dash, or in capitals before a comma."""
        tokens = self._tokens
        ends_line = tokens.after(self._line_start) | tokens.after(tokens.among({"-", "–", "—", "*"}))
        before_comma = tokens.written(str.isupper) & tokens.after(tokens.among({","}) & tokens.touches_previous)
        after_marks = tokens.before(tokens.among({"#", "*"}))  # "## Plan"
        whole_line = (self._line_start | after_marks) & ends_line[self._run_last]
        was_line = self._opens & before_comma[self._run_last] & tokens.after(tokens.touches_previous, 2)[self._run_last]
        opens_cell = (self._line_start | self._sentence_start) & ~self._bar
        own_cell = opens_cell & tokens.after(self._cell_start)[self._run_last]
        for first in [*np.flatnonzero(self._word & (whole_line | was_line | own_cell)).tolist(), *self._decorated()]:
            stop = int(self._run_last[first]) + 1
            if stop - first <= _LONGEST_HEADING:
                text = self._text(first, stop)
                kind, whole = self._headings.read(text)
                if whole and kind != PART and len(text) > 2 and text[0].isupper():
                    yield _Heading(first, stop, text, kind, text.lower() in self._headings.shorthand)

    def _decorated(self) -> list[int]:
        """The first words of lines such as "[Plan]", "== Plan ==" and "4. Plan", but not of the items of a list."""
        first, stop = self._tokens.run_bounds(self._line_start)
        numbered = self._tokens.written(opens_with_digit)[first]
        document = self._tokens.document[first]
        in_list = numbered[1:] & numbered[:-1] & (document[1:] == document[:-1])
        in_list = np.append(in_list, False) | np.append(False, in_list)
        found = []
        for line in np.flatnonzero(
            ~self._word[first] & (stop - first < _LONGEST_TITLE_LINE) & ~in_list[: len(first)]
        ).tolist():
            words = first[line] + np.flatnonzero(self._word[first[line] : stop[line]])
            one_run = len(words) and self._run_last[words[0]] >= words[-1]
            if (
                one_run
                and (numbered[line] or words[-1] < stop[line] - 1)
                and not self._is_item(first[line], stop[line])
            ):
                found.append(int(words[0]))
        return found

    def _is_item(self, first: int, stop: int) -> bool:
        """Whether a line opens with a lone bullet or a box, or ends as a sentence does."""
        tokens = self._tokens
        opening, closing = (tokens.words[tokens.type[at]] for at in (first, stop - 1))
        framed = closing == opening or (opening + closing) in ("[]", "<>", "【】")
        return not (framed or (opening[0].isdigit() and closing[0].isalpha()))

    def _shorthand(self) -> Iterator[_Heading]:
        """As in "O/E chest clear". "FH of diabetes" and "Plan to review" only open a sentence."""
        tokens = self._tokens
        goes_on = tokens.among(word_list("grammar.function_words") - {"a"})
        openers = tokens.among({heading_words(phrase)[0] for phrase in self._headings.shorthand})
        for first in np.flatnonzero(self._opens & openers).tolist():
            for stop in (first + 3, first + 1):  # "O/E" is three tokens
                if stop >= len(tokens) or tokens.document[stop] != tokens.document[first] or goes_on[stop]:
                    continue
                text = self._text(first, stop)
                if text.lower() in self._headings.shorthand:
                    yield _Heading(first, stop, text, self._headings.read(text).kind, True, has_colon=False)
                    break

    def _columns(self) -> Iterator[_Heading]:
        """Each of several text columns stands under its name, whatever that is."""
        tokens = self._tokens
        for name in self._headings.columns:
            kind = self._headings.read(name).kind
            pattern = re.compile(f"(?:\\A|(?<=\n\n)){re.escape(name)}(?=:\n)")
            for document, text in enumerate(self._texts):
                if found := pattern.search(text):
                    low, high = np.searchsorted(tokens.document, [document, document + 1])
                    first, stop = (low + np.searchsorted(tokens.start[low:high], found.span())).tolist()
                    yield _Heading(first, stop, name, kind or "other")

    def sections(self, candidates: list[_Heading]) -> Iterator[_Heading]:
        """Those of one document's candidates that open a section, each with its final kind."""
        parent: _Heading | None = None
        subdivided = False  # the parent has had a subheading, or has no text of its own before this one
        passed = 0
        for heading, following in zip(candidates, [*candidates[1:], None], strict=True):
            if heading.first < passed:
                continue
            passed = heading.body
            if parent:
                subdivided = subdivided or not self._word[parent.body : heading.first].any()
            inherits = parent is not None and (subdivided or parent.kind in _SUBDIVIDED)
            if heading.kind == PART and parent and (inherits or (parent.kind == "family" and self._is_kin(heading))):
                yield replace(heading, kind=parent.kind)
                continue
            if heading.kind == PART:
                heading = replace(heading, kind=self._kind_by_content(heading))
            elif heading.kind is None:
                if inherits or not self._is_styled_like(heading, parent):
                    continue
                heading = replace(heading, kind="other")
            parent, subdivided = heading, False
            yield heading
            if heading.kind in _FLAGGING and (rest := self._rest_after(heading, following)):
                parent = rest
                yield rest

    def _is_kin(self, heading: _Heading) -> bool:
        return (heading.text or "").lower() in word_list("grammar.relatives")

    def _kind_by_content(self, heading: _Heading) -> str:
        tokens = self._tokens
        start = tokens.end[heading.body - 1]
        content = self._texts[tokens.document[heading.first]][start : start + _CONTENT_JUDGED].partition(".")[0]
        if self._is_kin(heading):
            return "other"
        return "examination" if self._headings.asked.isdisjoint(heading_words(content)) else "systems"

    def _is_styled_like(self, heading: _Heading, parent: _Heading | None) -> bool:
        """Whether a label that we do not know looks like the note's main headings, and not like a field of a form."""
        text, tokens = heading.text or "", self._tokens
        if text.isupper():
            return len(text) > 5
        return bool(parent and opens_block(tokens, self._texts, heading.first) and not (parent.text or "").isupper())

    def _rest_after(self, heading: _Heading, following: _Heading | None) -> _Heading | None:
        """Where a section ends with no further heading.

        If its text starts on the heading's line, it ends at a blank line, or with its row in a table. After shorthand
        it ends with its line, or with its sentence if it has no colon.
        """
        tokens = self._tokens
        document = tokens.document[heading.first]
        stop = following.first if following else int(np.searchsorted(tokens.document, document + 1))
        words = heading.body + np.flatnonzero(self._word[heading.body : stop])
        if not len(words):
            return None
        if self._line_start[heading.body : words[0] + 1].any():
            return self._block_after(heading, int(words[0]), stop)
        starts = words[1:][self._sentence_start[words[1:]]]
        if heading.has_colon or not heading.shorthand:
            starts = starts[self._line_start[starts]]
        for at in starts.tolist():
            if heading.shorthand or self._bar[heading.body] or opens_block(tokens, self._texts, at):
                return _Heading(at, at, None, "other")
        return None

    def _block_after(self, heading: _Heading, first: int, stop: int) -> _Heading | None:
        """The first block below a heading's own that goes back to the patient's story."""
        tokens = self._tokens
        lines = first + 1 + np.flatnonzero(self._line_start[first + 1 : stop] & self._sentence_start[first + 1 : stop])
        blocks = [at for at in lines.tolist() if opens_block(tokens, self._texts, at)]
        for at, end in pairwise([*blocks, stop]):
            words = [tokens.words[kind] for kind in tokens.type[at:end]]
            words = words[: words.index(".")] if "." in words[3:] else words
            if self._bullet[at] or not words:
                continue
            narrates = words[0] in word_list("grammar.narrating")
            moves_on = not word_list("grammar.present").isdisjoint(words)
            if heading.kind == "family":
                moves_on = (moves_on or narrates) and word_list("grammar.kin").isdisjoint(words)
            elif heading.kind == "allergies":
                moves_on = (moves_on or narrates) and not any(word.startswith(("allerg", "react")) for word in words)
            if moves_on:
                return _Heading(at, at, None, "other")
        return None
